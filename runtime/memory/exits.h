/* Whether any of the program's code runs after it exits. */
#ifndef OFL_EXITS_H
#define OFL_EXITS_H

#include <stdbool.h>

/* Whether the program certainly has no exit handler, destructor, signal handler or stream of its
 * own making, so that its memory is dead.  It has no other thread.
 * `return_address` is main's, or null for a call to exit. */
bool ofl_nothing_follows_exit(const void *return_address);

#endif
