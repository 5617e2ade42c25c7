/* A message arrives after a region has uploaded its buffer, and written all around it.
 * The MPI is linked in statically, and in the second build the program exports none of its symbols.
 * flags: -O2
 * flags: -O2 -DHIDDEN
 * plain: parts/other_mpi.c
 * run: OFFLOAD_DEVICE=gpu
 */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#ifdef HIDDEN
#pragma GCC visibility push(hidden)
#endif
int MPI_Init(void);
void MPI_Irecv(int *buffer);
void MPI_Wait(void);
#ifdef HIDDEN
#pragma GCC visibility pop
#endif

enum { SIDE = 32 };

static int cells[SIDE][SIDE];

int main(void)
{
    MPI_Init();
    MPI_Irecv(&cells[5][0]);
#pragma offload
    for (int i = 0; i < SIDE; i++)
        for (int j = 1; j < SIDE; j++)
            cells[i][j] += i + j;
    kill(getpid(), SIGUSR1);
    MPI_Wait();
    printf("%d %d\n", cells[5][0], cells[5][1]);
    return 0;
}
