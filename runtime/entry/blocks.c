/* The blocks that an iteration allocates on a CPU thread.  They are listed, so that a run which is
 * undone can free them, and marked, so that it never frees one of the program's. */
#include "entry/export.h"

#include <stdlib.h>

#include "base/range.h"

struct head {
    _Alignas(16) struct head *older;
    struct head *newer;
    uintptr_t padding; /* before this, for an alignment */
    uintptr_t mark;
};

static uintptr_t mark_for(void **blocks, const void *block)
{
    return ~((uintptr_t)blocks * 0x9e3779b97f4a7c15 + (uintptr_t)block);
}

/* The word before another allocator's block may be on a page that cannot be read. */
static __attribute__((no_sanitize("address", "thread"))) struct head *head_of(void **blocks,
                                                                              void *block)
{
    struct head *head = (struct head *)((uintptr_t)block - sizeof *head), *listed = *blocks;
    if ((uintptr_t)block % OFL_PAGE >= sizeof head->mark &&
        (uintptr_t)block % _Alignof(struct head) == 0)
        return head->mark == mark_for(blocks, block) ? head : NULL;
    while (listed && listed != head)
        listed = listed->older;
    return listed;
}

static void *enlist(void **blocks, struct head *head, size_t padding)
{
    *head = (struct head){.older = *blocks, .padding = padding, .mark = mark_for(blocks, head + 1)};
    if (head->older)
        head->older->newer = head;
    *blocks = head;
    return head + 1;
}

static void unlist(void **blocks, struct head *head)
{
    if (head->older)
        head->older->newer = head->newer;
    if (head->newer)
        head->newer->older = head->older;
    else
        *blocks = head->older;
    *(volatile uintptr_t *)&head->mark = 0; /* though it is about to be freed */
}

void *offload_v2_reallocate(void **blocks, void *block, size_t size, size_t align)
{
    struct head *old = block ? head_of(blocks, block) : NULL;
    size_t padding = old ? old->padding : 0,
           spare = padding + align - ofl_min(align, _Alignof(struct head));
    if ((block && (!old || !size)) || size > PTRDIFF_MAX - sizeof *old - spare)
        return NULL;
    if (old)
        unlist(blocks, old);
    char *fresh = realloc(old ? (char *)old - padding : NULL, spare + sizeof *old + size);
    if (!fresh && old)
        enlist(blocks, old, padding);
    if (!block)
        padding = -((uintptr_t)fresh + sizeof *old) & (align - 1);
    return fresh ? enlist(blocks, (struct head *)(fresh + padding), padding) : NULL;
}

int offload_v2_release(void **blocks, void *block)
{
    struct head *head = block ? head_of(blocks, block) : NULL;
    if (!head)
        return !block;
    unlist(blocks, head);
    free((char *)head - head->padding);
    return 1;
}

void offload_v2_release_all(void **blocks)
{
    while (*blocks)
        offload_v2_release(blocks, (struct head *)*blocks + 1);
}
