/* What CPU functions call to use tags. */
#define OFFLOAD_TAG_FUNCTION static inline
#define OFFLOAD_LOAD_TAG(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#define OFFLOAD_SWAP_TAG(place, expected, fresh) __sync_val_compare_and_swap(place, expected, fresh)

#include "entry/export.h"

#include <stdbool.h>

unsigned offload_v2_track(struct offload_control *control, const void *address, size_t size,
                          int mode, int site, uint64_t iteration)
{
    unsigned found = offload_track(control->tags, (uintptr_t)address, size, mode, iteration, false);
    if (!(found & OFFLOAD_CONFLICT))
        return found;
    found = 1U << (OFFLOAD_FIRST_SITE + site);
    if (!(__atomic_load_n(&control->verdict, __ATOMIC_RELAXED) & found))
        __atomic_fetch_or(&control->verdict, found, __ATOMIC_RELAXED);
    return found;
}

void offload_v2_overwrite(const struct offload_control *control, void *to, const void *from,
                          size_t size, uint64_t iteration)
{
    offload_overwrite(control->tags, (uintptr_t)to, to, from, size, iteration);
}
