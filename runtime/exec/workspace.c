/* Keeps the workspaces that were returned, since mapping memory costs more than most runs. */
#include "exec/workspace.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum { KEPT = 4 }; /* a run takes at most two at once */

/* The system may take back the pages of a larger one while it is idle. */
#define LARGEST_HELD (64 * OFL_MIB)

/* The page before each holds its size. */
static size_t *_Atomic idle[KEPT];

static struct ofl_range range_of(const size_t *head)
{
    return ofl_range_at((const char *)head + OFL_PAGE, *head);
}

static void release(size_t *head)
{
    if (head)
        ofl_unmap_pages(head, OFL_PAGE + *head);
}

struct ofl_range ofl_take_workspace(size_t size)
{
    size_t *head = NULL;
    for (int k = 0; k < KEPT && !head; k++)
        head = atomic_exchange(&idle[k], NULL);
    if (head && *head >= size)
        return range_of(head);
    release(head);
    size = ofl_widen((struct ofl_range){0, size + size / 8}, OFL_MIB).hi;
    if (!(head = ofl_try_pages(OFL_PAGE + size)))
        return (struct ofl_range){0, 0};
    *head = size;
    return range_of(head);
}

void ofl_return_workspace(struct ofl_range workspace)
{
    if (ofl_is_empty(workspace))
        return;
    size_t *head = (size_t *)(workspace.lo - OFL_PAGE);
    if (*head > LARGEST_HELD)
        madvise((void *)workspace.lo, *head, MADV_FREE);
    for (int k = 0; k < KEPT; k++)
        if (atomic_compare_exchange_strong(&idle[k], &(size_t *){NULL}, head))
            return;
    release(head);
}
