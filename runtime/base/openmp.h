/* libgomp's threads.  Between teams they run none of the program, and they keep spinning for
 * milliseconds.  So they do not count as the program's threads then, and they take the pool's jobs.
 */
#ifndef OFL_OPENMP_H
#define OFL_OPENMP_H

#include <stdbool.h>
#include <stddef.h>

#include "offload_openmp_abi.h"

/* For the thread that starts a team; and for each member, of which the result is the number. */
void ofl_team_opens(const struct offload_openmp *openmp);
void ofl_team_closes(void);
int ofl_note_team_member(void);

/* All other members of this thread's team wait for it, or no longer do. */
void ofl_set_team_waiting(bool waits);
bool ofl_is_team_waiting(void);

/* Whether some team is at work, and needs the cores. */
bool ofl_is_team_running(void);

/* Whether libgomp's threads are idle until this thread goes on; and whether a task is one of them.
 */
bool ofl_are_openmp_threads_idle(void);
bool ofl_is_openmp_thread(long task);

/* Has each of them call `run`, if there are as many as `threads` less this one.  If it returns
 * true, the second function must follow, and waits for them. */
bool ofl_borrow_openmp_threads(int threads, size_t stack, void (*run)(int number));
void ofl_return_openmp_threads(void);

#endif
