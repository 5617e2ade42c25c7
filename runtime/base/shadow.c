/* Memory that shadows the address space. */
#include "base/shadow.h"

unsigned char *ofl_shadow_make(struct ofl_shadow *shadow, uintptr_t address, int scale)
{
    if (address >= OFL_ADDRESS_END)
        ofl_die("the address %#lx is beyond the 47 bits that are supported", address);
    if (!ofl_shadow_find(shadow, address, scale)) {
        size_t size = (size_t)1 << (OFL_SHADOW_LEAF_BITS - scale);
        unsigned char *leaf = ofl_try_pages(size), *none = NULL;
        if (leaf && !atomic_compare_exchange_strong(
                        &shadow->leaves[address >> OFL_SHADOW_LEAF_BITS], &none, leaf))
            ofl_unmap_pages(leaf, size);
    }
    return ofl_shadow_find(shadow, address, scale);
}
