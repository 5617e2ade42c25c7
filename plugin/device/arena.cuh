// Device code: a thread's arena, which holds its large local arrays and then its blocks.
//
// Blocks lie in a stack, and a freed one is reused once those above it are freed too.  A thread
// that runs out says how much it needs, and the runtime starts the run again with larger arenas.

struct BlockHead {
    u64 size;
    u64 below; // the offset of the block before, or 0; plus 1 once this one is freed
};

// A block with fewer points than threads leaves the rest idle.
INLINE u32 active_threads(const offload_launch &launch)
{
    const u64 wanted = launch.block_points * launch.lanes;
    return wanted < OFFLOAD_BLOCK_THREADS ? wanted : OFFLOAD_BLOCK_THREADS;
}

INLINE ptr arena_of(const Context &c)
{
    const u64 block = u64(blockIdx.y) * gridDim.x + blockIdx.x;
    return ptr(c.launch.arena +
               (block * active_threads(c.launch) + threadIdx.x) * c.launch.arena_bytes);
}

INLINE bool is_in_arena(const Context &c, ptr address, u64 size)
{
    return c.arena_used && size <= c.arena_used &&
           u64(address) - u64(arena_of(c)) <= c.arena_used - size;
}

// Makes the used part end so many bytes after the offset.
INLINE void extend_arena(const Context &c, u64 offset, u64 size)
{
    if (size > c.launch.arena_bytes || offset + size > c.launch.arena_bytes)
        fault(c, OFFLOAD_FAULT_ARENA, offset + size < size ? size : offset + size);
    c.arena_used = (offset + size + 15) & ~15ULL;
}

INLINE u64 aligned_offset(const Context &c, u64 least, u64 align)
{
    return align <= 16 ? least : least + (-(u64(arena_of(c)) + least) & (align - 1));
}

// Until the thread ends.
INLINE ptr reserve_in_arena(const Context &c, u64 size, u64 align)
{
    const u64 offset = aligned_offset(c, c.arena_used, align);
    extend_arena(c, offset, size);
    return arena_of(c) + offset;
}

INLINE BlockHead &head_of(ptr block)
{
    return ((BlockHead *)block)[-1];
}

// The IR's heap is at address 0, so an offset is an address.
INLINE u64 primitive_offset_in_heap(ptr address)
{
    return u64(address);
}

INLINE u64 primitive_allocate(const Context &c, u64 size, u64 align)
{
    const u64 offset = aligned_offset(c, c.arena_used + sizeof(BlockHead), align);
    extend_arena(c, offset, size);
    head_of(arena_of(c) + offset) = {size, c.last_block};
    c.last_block = offset;
    c.live_blocks++;
    return u64(arena_of(c) + offset);
}

// A speculative run may have overwritten a head, which must still lead to a place in the arena.
INLINE void primitive_deallocate(const Context &c, ptr block)
{
    if (!c.to_host(block))
        return;
    head_of(block).below |= 1;
    c.live_blocks--;
    for (u64 below; c.last_block && (below = head_of(arena_of(c) + c.last_block).below) & 1;) {
        c.arena_used = c.last_block - sizeof(BlockHead);
        c.last_block = below <= c.arena_used + 1 ? below & ~15ULL : 0;
    }
}

INLINE void check_block(const Context &c, ptr block)
{
    if (u64(block) % 16 || !is_in_arena(c, block - sizeof(BlockHead), sizeof(BlockHead)))
        fault(c, OFFLOAD_FAULT_VETO);
}

INLINE void primitive_free(const Context &c, ptr block)
{
    if (c.to_host(block))
        check_block(c, block);
    primitive_deallocate(c, block);
}

INLINE u64 primitive_realloc(const Context &c, ptr old, u64 size, u64 align)
{
    if (!c.to_host(old))
        return primitive_allocate(c, size, align);
    check_block(c, old);
    const u64 kept = head_of(old).size < size ? head_of(old).size : size;
    if (!size || !is_in_arena(c, old, kept))
        fault(c, OFFLOAD_FAULT_VETO);
    if (old == arena_of(c) + c.last_block) {
        extend_arena(c, c.last_block, size);
        head_of(old).size = size;
        return u64(old);
    }
    const u64 fresh = primitive_allocate(c, size, align);
    copy_bytes<8>(ptr(fresh), old, (kept + 7) & ~7ULL);
    primitive_deallocate(c, old);
    return fresh;
}

INLINE void primitive_check_freed(const Context &c)
{
    if (c.live_blocks)
        fault(c, OFFLOAD_FAULT_VETO);
}
