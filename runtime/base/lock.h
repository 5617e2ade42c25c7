/* A lock that a signal handler or a forked child may need too. */
#ifndef OFL_LOCK_H
#define OFL_LOCK_H

#include <pthread.h>

#include "base/signals.h"

/* Defines the mutex, and take_NAME and drop_NAME.  Those hold signals with it, and take no
 * argument, so that they serve as fork handlers. */
#define OFL_DEFINE_LOCK(name)          \
    static pthread_mutex_t name;       \
    static void take_##name(void)      \
    {                                  \
        ofl_hold_signals();            \
        pthread_mutex_lock(&(name));   \
    }                                  \
    static void drop_##name(void)      \
    {                                  \
        pthread_mutex_unlock(&(name)); \
        ofl_release_signals();         \
    }                                  \
    static pthread_mutex_t name = PTHREAD_MUTEX_INITIALIZER

#endif
