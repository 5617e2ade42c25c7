/* A range may be a whole allocation with guard pages inside.  What cannot be read counts as zeros.
 */
#include "memory/checkpoint.h"

#include <stdlib.h>

#include "base/parts.h"
#include "base/raw.h"
#include "memory/peek.h"
#include "memory/protection.h"

#define PART_BYTES (256 * OFL_KIB)
enum { PEEKED_AT_ONCE = 2 * OFL_PAGE }; /* onto a stack that may be small */

struct pairing {
    uintptr_t distance; /* from a byte to its copy */
    bool needs_peek;
    _Atomic bool differs;
};

static bool for_each_part(const ofl_ranges *ranges, struct ofl_checkpoint checkpoint,
                          ofl_part_task *task)
{
    struct pairing pairing = {0};
    const char *copy = checkpoint.bytes;
    for (size_t k = 0; k < ranges->count; copy += ofl_size(ranges->items[k++])) {
        pairing.distance = (uintptr_t)copy - ranges->items[k].lo;
        pairing.needs_peek =
            checkpoint.may_vanish || !ofl_is_empty(ofl_first_protected(ranges->items[k], false));
        ofl_for_parts(ranges->items[k], PART_BYTES, task, &pairing);
    }
    return !pairing.differs;
}

static char *copy_of(uintptr_t address, const struct pairing *pairing)
{
    return (char *)(address + pairing->distance);
}

static void save(struct ofl_range part, void *argument)
{
    const struct pairing *pairing = argument;
    if (pairing->needs_peek)
        ofl_peek(copy_of(part.lo, pairing), part);
    else
        ofl_raw_copy(copy_of(part.lo, pairing), (const void *)part.lo, ofl_size(part));
}

static const char *contents_of(struct ofl_range piece, const struct pairing *pairing, char *buffer)
{
    if (!pairing->needs_peek)
        return (const char *)piece.lo;
    ofl_peek(buffer, piece);
    return buffer;
}

static void compare(struct ofl_range part, void *argument)
{
    struct pairing *pairing = argument;
    char buffer[PEEKED_AT_ONCE];
    for (uintptr_t at = part.lo; at < part.hi && !pairing->differs; at += sizeof buffer) {
        struct ofl_range piece = {at, ofl_min(at + sizeof buffer, part.hi)};
        if (ofl_raw_compare(contents_of(piece, pairing, buffer), copy_of(at, pairing),
                            ofl_size(piece)) != 0)
            pairing->differs = true;
    }
}

static void restore(struct ofl_range part, void *pairing)
{
    char buffer[PEEKED_AT_ONCE];
    for (uintptr_t at = part.lo; at < part.hi; at += sizeof buffer) {
        struct ofl_range piece = {at, ofl_min(at + sizeof buffer, part.hi)};
        const char *now = contents_of(piece, pairing, buffer), *before = copy_of(at, pairing);
        for (size_t k = 0; k < ofl_size(piece); k++)
            if (ofl_raw_compare(now + k, before + k, 1) != 0)
                ofl_raw_copy((char *)at + k, before + k, 1);
    }
}

struct ofl_checkpoint ofl_take_checkpoint(const ofl_ranges *ranges, bool may_vanish)
{
    struct ofl_checkpoint checkpoint = {ofl_try_reallocate(NULL, ofl_ranges_size(ranges) + 1, 1),
                                        may_vanish};
    if (checkpoint.bytes)
        for_each_part(ranges, checkpoint, save);
    return checkpoint;
}

bool ofl_matches_checkpoint(const ofl_ranges *ranges, struct ofl_checkpoint checkpoint)
{
    return for_each_part(ranges, checkpoint, compare);
}

void ofl_restore_checkpoint(const ofl_ranges *ranges, struct ofl_checkpoint checkpoint)
{
    for_each_part(ranges, checkpoint, restore);
}
