/* Reading a page that has never been written, as an upload does, maps the system's page of zeros
 * there.  The download then replaces each one, and interrupts every thread to do so.  That takes
 * fifteen times as long as with huge pages. */
#include "memory/huge_pages.h"

#include <sys/mman.h>

#include "memory/files.h"
#include "memory/heap.h"

#define LARGE (8 * OFL_MIB)

/* Advice for a part would split a mapping, which mremap could then no longer move.  So the
 * program's own mappings get none, and a block gets it whole. */
void ofl_expect_dense_writes(struct ofl_range range)
{
    struct ofl_range block;
    if (ofl_size(range) < LARGE ||
        !(ofl_heap_block(range.lo, &block) || ofl_global_at(range.lo, &block)) ||
        ofl_size(range) < ofl_size(block) / 2)
        return;
    block = ofl_widen(block, OFL_PAGE);
    madvise((void *)block.lo, ofl_size(block), MADV_HUGEPAGE); /* if it fails, nothing is lost */
}
