/* The runtime's own threads, and whether the program has any. */
#ifndef OFL_THREADS_H
#define OFL_THREADS_H

#include <pthread.h>
#include <stdbool.h>

#include "base/range.h"

/* Starts a thread that takes no signals, and has as much stack as this one.  Neither it nor those
 * it starts count as the program's.  Returns 0, or an error number. */
int ofl_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* Makes the call on this thread, such that the threads which it starts are like that too. */
void ofl_call_as_own_thread(void (*run)(void *), void *argument);

/* Whether the caller is the only thread that can run the program until it lets another. */
bool ofl_is_only_thread(void);

/* All that this thread's stack may grow to. */
struct ofl_range ofl_own_stack(void);

static inline bool ofl_is_within_own_stack(const void *address)
{
    return ofl_contains(ofl_own_stack(), ofl_range_at(address, 1));
}

/* What a thread that works for this one needs. */
size_t ofl_stack_for_threads(void);

/* Seconds on a monotonic clock. */
double ofl_now(void);

#endif
