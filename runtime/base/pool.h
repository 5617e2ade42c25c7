/* The persistent CPU threads, which both run regions and stage copies. */
#ifndef OFL_POOL_H
#define OFL_POOL_H

#include <stdbool.h>
#include <stddef.h>

typedef void ofl_task(void *job, int worker);

/* Calls `task` on up to `workers` threads, numbered from 0, which is the caller, and waits.
 * Only worker 0 is sure to be called: the pool may be busy with another thread's job, and a thread
 * that wakes after worker 0 has returned is left out.  So tasks take their work from a queue. */
void ofl_pool_run(int workers, ofl_task *task, void *job);

/* The same for a task that needs more than a small stack.  The pool's own threads have as much as
 * the caller, but OpenMP's stand in for them only if they have `stack` bytes. */
enum { OFL_SMALL_STACK = 1 << 20 };
void ofl_pool_run_with_stack(int workers, ofl_task *task, void *job, size_t stack);

void ofl_pool_start(void);

/* ---- Interrupting a job.  Its leader is the thread that called ofl_pool_run. ---- */

/* A task holds no lock here.  A worker waits while the job is paused; the leader makes the call
 * that a worker has asked for, if `may_call`. */
void ofl_pool_safepoint(bool may_call);

/* A worker waits until the leader has made the call.  Any other thread makes it itself. */
void ofl_pool_call_on_leader(void (*call)(void *), void *argument);

/* These do nothing unless this thread is the leader.  A paused job may be abandoned: the workers
 * drop their tasks, and the leader must not return to its own. */
bool ofl_pool_pause(void); /* whether all the workers are now at safepoints */
void ofl_pool_resume(void);
void ofl_pool_abandon(void);

#endif
