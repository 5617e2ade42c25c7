/* A search that finds nothing leaves the last iteration's answer, which a region does not have.
 * fails: stale_read_stops.c:\d+: main: .*sets at before reading it
 */
static int a[100][8], found[100];

int main(void)
{
    int at = 0;
    a[0][3] = 1;
#pragma offload
    for (int i = 0; i < 100; i++) {
        for (int j = 0; j < 8; j++)
            if (a[i][j])
                at = j;
        found[i] = at;
    }
    return found[99] != 3;
}
