/* Lets a signal handler in in the middle of a run. */
#ifndef OFL_SUSPEND_H
#define OFL_SUSPEND_H

#include <stdbool.h>

/* A run that lasts much longer than this is suspended for a handler.  A shorter one ends first. */
#define OFL_SIGNAL_SECONDS 0.1

/* Whether a signal has come for this thread, or another thread's handler wants its data. */
bool ofl_is_handler_waiting(void);

/* Makes the call on the thread that began the run, as if outside the runtime: the other threads
 * stand still, and all data is on the host.  The caller is in an iteration, or between two. */
void ofl_suspend_run(void (*call)(void *), void *argument);

/* The same on that thread, for the handlers of the postponed signals.  `prepare` comes before them,
 * unless an iteration is still under way. */
void ofl_suspend_for_postponed(void (*prepare)(void *), void *argument);

/* A handler is jumping out of the run, which will never go on.  Its memory is lost. */
void ofl_abandon_run(void);

#endif
