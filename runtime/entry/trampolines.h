/* Between the trampolines and the rest of the runtime. */
#ifndef OFL_TRAMPOLINES_H
#define OFL_TRAMPOLINES_H

#include "entry/export.h"

#include <stdbool.h>

#include "base/range.h"

/* The registers that tell what a guard stands before. */
struct ofl_guarded {
    char *address;
    uint64_t rcx, rdx;
    const char *return_address;
};

typedef struct offload_guard ofl_guard __attribute__((aligned(1)));

static inline const ofl_guard *ofl_guard_of(const struct ofl_guarded *guarded)
{
    enum { OPCODE_BYTES = 1 };
    return (const ofl_guard *)(guarded->return_address + OPCODE_BYTES);
}

static inline enum offload_guard_kind ofl_guard_kind(const ofl_guard *guard)
{
    return guard->is_for_bytes ? OFFLOAD_GUARD_BYTES : guard->detail;
}

static inline unsigned ofl_guard_flags(const ofl_guard *guard)
{
    unsigned flags = guard->flags << 1;
    return flags & OFFLOAD_CERTAIN ? flags : flags | OFFLOAD_READ;
}

static inline struct ofl_range ofl_guarded_range(const struct ofl_guarded *guarded)
{
    const ofl_guard *guard = ofl_guard_of(guarded);
    size_t size = guard->last_byte + 1U;
    if (guard->is_for_bytes)
        return ofl_range_at(guarded->address + guard->detail, size);
    if (guard->detail == OFFLOAD_GUARD_END)
        return ofl_range_at(guarded->address, size);
    return ofl_range_at(guarded->address,
                        size *
                            (guard->detail == OFFLOAD_GUARD_BLOCK ? guarded->rdx : guarded->rcx));
}

/* Only assembly code calls these. */
size_t ofl_saved_state_size(void);
bool ofl_guard_is_idle(const struct ofl_guarded *guarded);
__attribute__((used)) void ofl_serve_guard(const struct ofl_guarded *guarded);

#endif
