/* Threads take parts from one counter. */
#include "base/parts.h"

#include <stdatomic.h>

#include "base/pool.h"

struct job {
    _Atomic uintptr_t next;
    uintptr_t end;
    size_t size;
    ofl_part_task *task;
    void *argument;
};

static void take_parts(void *argument, int worker)
{
    (void)worker;
    struct job *job = argument;
    for (uintptr_t at; (at = atomic_fetch_add(&job->next, job->size)) < job->end;)
        job->task((struct ofl_range){at, ofl_min(at + job->size, job->end)}, job->argument);
}

void ofl_for_parts(struct ofl_range range, size_t size, ofl_part_task *task, void *argument)
{
    ofl_pool_run((int)ofl_min(ofl_divide_up(ofl_size(range), size), INT32_MAX), take_parts,
                 &(struct job){range.lo, range.hi, size, task, argument});
}
