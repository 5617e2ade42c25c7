/* Staging, with the care that inexact writes need. */
#include "coherence/twin.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "base/raw.h"
#include "coherence/coherence.h"
#include "memory/peek.h"

bool ofl_make_twin(struct ofl_space *space, struct ofl_range range)
{
    const uintptr_t leaf = (uintptr_t)1 << OFL_SHADOW_LEAF_BITS;
    for (uintptr_t at = range.lo & -leaf; at < range.hi; at += leaf)
        if (!ofl_shadow_make(space->twin, at, 0)) {
            snprintf(ofl_device_error, sizeof ofl_device_error,
                     "out of host memory for a copy of the data that it writes");
            return false;
        }
    return true;
}

void ofl_stage_upload(struct ofl_space *space, struct ofl_span piece, char *buffer)
{
    if (piece.value & OFL_MAY_FAULT)
        ofl_peek(buffer, piece.range);
    else
        ofl_raw_copy(buffer, (const void *)piece.range.lo, ofl_size(piece.range));
    if (piece.value & OFL_TWIN)
        memcpy(ofl_shadow_find(space->twin, piece.range.lo, 0), buffer, ofl_size(piece.range));
}

static bool has_zero_byte(uint64_t word)
{
    return (word - 0x0101010101010101U) & ~word & 0x8080808080808080U;
}

static void store_changed_bytes(char *host, const char *twin, const char *fresh, size_t size)
{
    for (size_t k = 0; k < size; k++)
        if (fresh[k] != twin[k])
            host[k] = fresh[k];
}

static void store_changes(char *host, char *twin, const char *fresh, size_t size)
{
    size_t at = 0;
    for (uint64_t before, after; at + sizeof before <= size; at += sizeof before) {
        memcpy(&before, twin + at, sizeof before);
        memcpy(&after, fresh + at, sizeof after);
        if (!has_zero_byte(before ^ after))
            memcpy(host + at, &after, sizeof after);
        else if (before != after)
            store_changed_bytes(host + at, twin + at, fresh + at, sizeof after);
    }
    store_changed_bytes(host + at, twin + at, fresh + at, size - at);
    memcpy(twin, fresh, size);
}

static void store_changed_pages(struct ofl_range range, const char *fresh)
{
    while (range.lo < range.hi) {
        size_t size = ofl_min(range.hi, (range.lo | (OFL_PAGE - 1)) + 1) - range.lo;
        if (ofl_raw_compare((void *)range.lo, fresh, size) != 0)
            ofl_raw_copy((void *)range.lo, fresh, size);
        range.lo += size;
        fresh += size;
    }
}

void ofl_stage_download(struct ofl_space *space, struct ofl_span piece, char *buffer)
{
    char *host = (char *)piece.range.lo;
    if (piece.value & OFL_TWIN)
        store_changes(host, (char *)ofl_shadow_find(space->twin, piece.range.lo, 0), buffer,
                      ofl_size(piece.range));
    else if (piece.value & OFL_INEXACT)
        store_changed_pages(piece.range, buffer);
    else
        ofl_raw_copy(host, buffer, ofl_size(piece.range));
}

void ofl_drop_twin(struct ofl_space *space, struct ofl_range range)
{
    for (uintptr_t at = ofl_widen((struct ofl_range){0, range.lo}, OFL_SLICE).hi;
         at + OFL_SLICE <= range.hi; at += OFL_SLICE) {
        void *twin = ofl_shadow_find(space->twin, at, 0);
        if (twin)
            madvise(twin, OFL_SLICE, MADV_DONTNEED);
    }
}
