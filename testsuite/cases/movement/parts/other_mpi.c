/* Stands for an MPI that has no thread, and whose network card fills a buffer when it likes. */
#include <signal.h>

static int *posted;

static void deliver(int number)
{
    *posted = number;
}

int MPI_Init(void)
{
    return signal(SIGUSR1, deliver) == SIG_ERR;
}

void MPI_Irecv(int *buffer)
{
    posted = buffer;
}

void MPI_Wait(void) {}
