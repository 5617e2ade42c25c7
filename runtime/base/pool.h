/* The persistent CPU threads, which both run regions and stage copies. */
#ifndef OFL_POOL_H
#define OFL_POOL_H

typedef void ofl_task(void *job, int worker);

/* Calls `task` on up to `workers` threads, numbered from 0, which is the caller, and waits.
 * Only worker 0 is sure to be called: the pool may be busy with another thread's job, and a thread
 * that wakes after worker 0 has returned is left out.  So tasks take their work from a queue. */
void ofl_pool_run(int workers, ofl_task *task, void *job);

void ofl_pool_start(void);

#endif
