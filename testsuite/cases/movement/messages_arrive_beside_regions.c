/* A message arrives after a region has uploaded its buffer, and written all around it.
 * flags: -O2 -rdynamic
 * plain: parts/other_mpi.c
 * run: OFFLOAD_DEVICE=gpu
 */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int MPI_Init(void);
void MPI_Irecv(int *buffer);
void MPI_Wait(void);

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
