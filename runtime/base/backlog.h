/* Keeps real-time signals in order when one is postponed, and so joins its queue again at the back.
 * All of this is safe in a handler. */
#ifndef OFL_BACKLOG_H
#define OFL_BACKLOG_H

#include <signal.h>

/* Takes a signal that is being postponed, and returns what to queue for it. */
siginfo_t ofl_join_backlog(const siginfo_t *info);

/* Takes a signal that has come for a handler, and leaves in its place the one that is due. */
void ofl_pass_through_backlog(siginfo_t *info);

/* The kernel has dropped the pending signals of this number. */
void ofl_drop_backlog(int number);

#endif
