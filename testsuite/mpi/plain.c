/* The part of messages.c that is built without the plugin. */
#include <mpi.h>

unsigned *plain_data;

void plain_receive(void *buffer, int count, int source, MPI_Request *request)
{
    MPI_Irecv(buffer, count, MPI_UNSIGNED, source, 0, MPI_COMM_WORLD, request);
}

void plain_wait(MPI_Request *request)
{
    MPI_Wait(request, MPI_STATUS_IGNORE);
}

#ifdef PLAIN_FREES
void plain_replace(void *buffer, int source, MPI_Request *request)
{
    MPI_Request_free(request);
    MPI_Recv_init(buffer, 1, MPI_UNSIGNED, source, 0, MPI_COMM_WORLD, request);
}
#endif

#ifndef NO_WINDOWS
void plain_expose(void *memory, MPI_Aint bytes, MPI_Win *window)
{
    MPI_Win_create(memory, bytes, sizeof(unsigned), MPI_INFO_NULL, MPI_COMM_WORLD, window);
}
#endif

void plain_add_first(void *from, void *to, int *count, MPI_Datatype *type)
{
    (void)count;
    (void)type;
    *(unsigned *)to += *(unsigned *)from + plain_data[0];
}
