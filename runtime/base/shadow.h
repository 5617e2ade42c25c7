/* Memory that shadows the address space, made a gibibyte of addresses at a time. */
#ifndef OFL_SHADOW_H
#define OFL_SHADOW_H

#include <stdatomic.h>

#include "base/range.h"

enum { OFL_SHADOW_LEAF_BITS = 30 };

/* Empty when zeroed.  Any thread may use it.  Every call on one shadow passes the same `scale`:
 * a byte of shadow stands for 2^scale addresses. */
struct ofl_shadow {
    _Atomic(unsigned char *) leaves[OFL_ADDRESS_END >> OFL_SHADOW_LEAF_BITS];
};

/* Null if nothing near the address has a shadow yet. */
static inline unsigned char *ofl_shadow_find(struct ofl_shadow *shadow, uintptr_t address,
                                             int scale)
{
    if (address >= OFL_ADDRESS_END)
        return NULL;
    unsigned char *leaf = atomic_load_explicit(&shadow->leaves[address >> OFL_SHADOW_LEAF_BITS],
                                               memory_order_acquire);
    return leaf ? leaf + ((address & (((uintptr_t)1 << OFL_SHADOW_LEAF_BITS) - 1)) >> scale) : NULL;
}

/* Null if there is no memory for it. */
unsigned char *ofl_shadow_make(struct ofl_shadow *shadow, uintptr_t address, int scale);

#endif
