/* Messages as a way for the threads of one process to synchronise. */
#ifndef OFL_MPI_THREADS_H
#define OFL_MPI_THREADS_H

#include <stdbool.h>

/* This thread is about to call MPI.  Returns whether another has done so too, and so may learn of
 * this call.  The caller has not entered its space. */
bool ofl_shares_mpi(const char *site);

#endif
