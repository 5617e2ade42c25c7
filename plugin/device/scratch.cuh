// Device code: the arrays that a team's lanes have in common.

INLINE ptr scratch_of(const offload_launch &launch, const Team &team)
{
    __shared__ Bytes<16> of_block[OFFLOAD_SHARED_SCRATCH / 16];
    const u64 block = u64(blockIdx.y) * gridDim.x + blockIdx.x,
              teams = active_threads(launch) >> log_of(team.size);
    return (launch.arena ? ptr(launch.arena) + block * teams * launch.arena_bytes : ptr(of_block)) +
           (threadIdx.x >> log_of(team.size)) * launch.arena_bytes;
}

INLINE ptr carve(ptr &scratch, u64 size, u64 align)
{
    const ptr start = scratch + (-u64(scratch) & (align - 1));
    scratch = start + (i64(size) > 0 ? size : 0);
    return start;
}

// As copy_private.
template <class T, bool Back>
INLINE void copy_scratch(ptr own, ptr original, u64 size, const Team &team)
{
    team.sync();
    for (u64 at = team.lane * sizeof(T); at < size; at += team.size * sizeof(T))
        copy_private<T, Back>(own + at, original + at, sizeof(T));
    team.sync();
}
