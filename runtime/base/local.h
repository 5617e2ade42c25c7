/* Thread-local variables that take no static TLS.
 *
 * Guards read some of the runtime's variables in the initial-exec model, which puts all of its
 * _Thread_local variables in static TLS.  The libraries that dlopen loads share about a kilobyte of
 * that, so anything larger than a few words goes here.
 */
#ifndef OFL_LOCAL_H
#define OFL_LOCAL_H

#include <stddef.h>

struct ofl_local {
    size_t size;
    void (*clear)(void *value); /* if set, is called before an ending thread's value is freed */
    _Atomic unsigned key;       /* the pthread key plus 1, once there is one */
};

/* This thread's value, which is zeroed at first.  The first call allocates it. */
void *ofl_local(struct ofl_local *variable);

/* The same, but null if this thread has none yet.  It never allocates. */
void *ofl_local_if_any(const struct ofl_local *variable);

#endif
