/* Each cell updates only its own slots, and later two cells share one.  The simulated GPU would see
 * a plain update of a shared slot as a race.
 * flags: -O2 -fplugin-arg-offload-report
 */
#include <stdio.h>

enum { CELLS = 600, ROOM = 8 };
static int first[CELLS];
static long force[CELLS * ROOM];

static void push(void)
{
#pragma offload
    for (int c = 0; c < CELLS; c++) /* note: whether its updates need to be atomic */
        for (int mine = first[c]; mine < first[c] + ROOM; mine++)
            for (int b = 0; b < 40; b++)
                if ((mine * b + c) % 3)
                    force[mine] += b;
}

int main(void)
{
    for (int c = 0; c < CELLS; c++)
        first[c] = c * 7 % CELLS * ROOM;
    push();
    push();
    first[5] = first[500] + 2;
    push();
    long check = 0;
    for (int k = 0; k < CELLS * ROOM; k++)
        check += force[k] * (k % 11);
    printf("%ld\n", check);
    return 0;
}
