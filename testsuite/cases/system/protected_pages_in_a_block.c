/* Regions index by data a heap block and a global that have guard pages and read-only pages in
 * them.  Then the pages are opened again, and used.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, CELLS = PAGE / sizeof(int), PAGES = 5 };

static _Alignas(PAGE) int global[PAGES * CELLS];
static int places[2 * CELLS];

static void scatter(int *table, int one_page, int other_page)
{
    long sum = 0;
    for (int i = 0; i < 2 * CELLS; i++)
        places[i] = (i < CELLS ? one_page : other_page) * CELLS + i * 7 % CELLS;
#pragma offload
    for (int i = 0; i < 2 * CELLS; i++)
        table[places[i]] += i;
#pragma offload
    for (int i = 0; i < 2 * CELLS; i++)
        sum += (long)table[places[i]] * i;
    printf("%ld\n", sum);
}

static void try_out(int *table)
{
    for (int i = 0; i < PAGES * CELLS; i++)
        table[i] = i;
    mprotect(table + 1 * CELLS, PAGE, PROT_NONE);
    mprotect(table + 3 * CELLS, PAGE, PROT_READ);
    mprotect(table + 4 * CELLS, PAGE, PROT_NONE);
    scatter(table, 0, 2);
    mprotect(table, PAGES * PAGE, PROT_READ | PROT_WRITE);
    scatter(table, 1, 4);
    printf("%d %d\n", table[CELLS + 1], table[2 * CELLS + 1]);
}

int main(void)
{
    try_out(aligned_alloc(PAGE, PAGES * PAGE));
    try_out(global);
    return 0;
}
