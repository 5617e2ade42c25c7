// Device code: what inspectors and speculative kernels do at an access.  offload_tags.h has the
// protocol.

INLINE const offload_tags *tags_of(const Context &c)
{
    return (const offload_tags *)c.launch.tags;
}

// For an inspector.  Returns its part of the verdict.
INLINE u32 inspect(const Context &c, ptr address, u64 size, u32 mode, u32 site)
{
    const u32 found = offload_track(tags_of(c), c.to_host(address), size, mode, c.iteration, false);
    return found & OFFLOAD_CONFLICT ? 1U << (OFFLOAD_FIRST_SITE + site) : found;
}

// A store that yields to those of later iterations, if the inspector has found any.
template <class T> INLINE void overwrite(const Context &c, ptr address, T value)
{
    offload_overwrite(tags_of(c), c.to_host(address), address, (const char *)&value, sizeof value,
                      c.iteration);
}

INLINE void overwrite_bytes(const Context &c, ptr to, ptr from, u64 size)
{
    offload_overwrite(tags_of(c), c.to_host(to), to, from, size, c.iteration);
}

static __device__ __noinline__ bool is_in_conflict(const offload_tags *tags, u64 host, u64 size,
                                                   u32 mode, u64 iteration)
{
    return offload_track(tags, host, size, mode, iteration, true) & OFFLOAD_CONFLICT;
}

// Comes before an access of a speculative run.  An iteration that has read a value too early may
// have computed any address from it, and a bad one would destroy the context.
INLINE void speculate(const Context &c, ptr address, u64 size, u32 align, u32 mode, int site)
{
    if (u64(address) % align ||
        (__isGlobal(address) && !is_in_arena(c, address, size) &&
         is_in_conflict(tags_of(c), c.to_host(address), size, mode, c.iteration)))
        fault(c, OFFLOAD_FAULT_CONFLICT, site);
}

INLINE void speculate_in_local(const Context &c, ptr address, u64 size, ptr local, u64 room)
{
    if (size > room || u64(address) - u64(local) > room - size)
        fault(c, OFFLOAD_FAULT_CONFLICT, OFFLOAD_MAX_SITES);
}

// For the read of a string, of which at most `limit` characters count.  Returns its length.
static __device__ __noinline__ u64 speculate_on_string(const Context &c, ptr text, u64 limit,
                                                       int site)
{
    u64 length = 0;
    for (; length < limit && c.to_host(text); length++) {
        speculate(c, text + length, 1, 1, OFFLOAD_MODE_READ, site);
        if (!text[length])
            break;
    }
    return length;
}

// Comes in each trip of a loop that such a value may keep from ending.
INLINE void poll_conflicts(const Context &c)
{
    enum { POLL_PERIOD = 1 << 10 };
    if (++c.trips % POLL_PERIOD == 0 &&
        (c.trips == OFFLOAD_MAX_SPECULATIVE_TRIPS || has_faulted(c.launch)))
        fault(c, OFFLOAD_FAULT_ENDLESS);
}
