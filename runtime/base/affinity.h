/* The CPUs that the process was given, whatever has bound its main thread since. */
#ifndef OFL_AFFINITY_H
#define OFL_AFFINITY_H

#include <pthread.h>

int ofl_count_cpus(void);

/* As pthread_create.  But where OpenMP binds threads, this one gets all those CPUs, and does not
 * inherit the place of its creator. */
int ofl_create_unbound(pthread_t *thread, pthread_attr_t *attributes, void *(*run)(void *),
                       void *argument);

#endif
