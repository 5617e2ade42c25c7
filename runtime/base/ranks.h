/* This process's place among those that an MPI launcher started on its node. */
#ifndef OFL_RANKS_H
#define OFL_RANKS_H

#include <stdbool.h>

/* Whether the program is linked with an MPI of any make, or has called one. */
extern _Atomic bool ofl_has_mpi;

/* 0 if there is no launcher. */
int ofl_local_rank(void);

/* How many of the `allowed` CPUs are this process's share, if the node's ranks together have the
 * time of `quota` CPUs. */
int ofl_share_of_cpus(int allowed, int quota);

#endif
