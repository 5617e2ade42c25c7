/* A destructor that no guarded code knows of still finds the results at exit.
 * plain: parts/plain_destructor.c
 * run: OFFLOAD_DEVICE=gpu
 */
int results[1000];

int main(void)
{
#pragma offload
    for (int i = 0; i < 1000; i++)
        results[i] = i * i;
    return 0;
}
