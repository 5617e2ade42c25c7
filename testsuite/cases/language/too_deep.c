/* Recursion past a GPU thread's stack stops the program with a message.
 * run: OFFLOAD_DEVICE=gpu
 * fails: recursion in this region is too deep
 */
static unsigned descend(const unsigned *above, int depth)
{
    unsigned frame[8];
    for (int k = 0; k < 8; k++)
        frame[k] = above[(k + depth) % 8] * 31 + k;
    return depth ? frame[descend(frame, depth - 1) % 8] : 0;
}

int main(int argc, char **argv)
{
    static unsigned seed[8], results[4];
    int depth = argc > 1 && *argv ? 1000 : 50000;
#pragma offload
    for (int i = 0; i < 4; i++)
        results[i] = descend(seed, depth + i);
    return results[3] == 1;
}
