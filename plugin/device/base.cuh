// Device code: types, address translation, memory and faults.

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef char *ptr;

#define INLINE static __device__ __forceinline__

// For offload_tags.h, which comes next.
#define OFFLOAD_TAG_FUNCTION INLINE
#define OFFLOAD_LOAD_TAG(place) (*(volatile u64 *)(place))
#define OFFLOAD_SWAP_TAG(place, expected, fresh) atomicCAS(place, expected, fresh)

template <int KernelArguments> struct Arguments {
    offload_launch launch;
    u64 kernel_args[KernelArguments];
};

struct Context {
    const offload_launch &launch;
    u64 shift;
    mutable u64 iteration;    // for what is printed or tracked
    mutable u32 failures = 0; // of the CAS loop that is running
    mutable u32 trips = 0;    // of the iteration's loops, in a speculative run
    mutable u64 error = 0;    // the key of the last that this thread has noted
    mutable u64 point = 0;    // of its iteration, in the source's order, if that shows in errno
    mutable u64 arena_used = 0, last_block = 0, live_blocks = 0; // see arena.cuh

    __device__ explicit Context(const offload_launch &launch) : launch(launch), shift(launch.shift)
    {
    }

    __device__ const Context &in(u64 number) const
    {
        iteration = number;
        return *this;
    }

    __device__ ptr to_device(u64 host) const { return ptr((host ^ OFFLOAD_MIRROR_FLIP) + shift); }
    __device__ u64 to_host(ptr device) const { return (u64(device) - shift) ^ OFFLOAD_MIRROR_FLIP; }

    // For a pointer that cannot be to a local, which gives faster loads.
    __device__ ptr to_global(u64 host) const
    {
        return ptr(__cvta_global_to_generic((host ^ OFFLOAD_MIRROR_FLIP) + shift));
    }
};

template <class To, class From> INLINE To bit_cast(From from)
{
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// A value in kernel arguments or partial results: its bytes, from the start of a word.
template <class T> INLINE T from_words(const u64 *words)
{
    u64 copy[2] = {words[0], sizeof(T) > 8 ? words[1] : 0};
    T value;
    memcpy(&value, copy, sizeof value);
    return value;
}

template <class T> INLINE T from_word(u64 word)
{
    return from_words<T>(&word);
}

template <class T> INLINE void to_words(u64 *words, T value)
{
    u64 copy[2] = {0, 0};
    memcpy(copy, &value, sizeof value);
    words[0] = copy[0];
    if (sizeof(T) > 8)
        words[1] = copy[1];
}

// To an integer type of which only `Bits` bits count.
template <class T, int Bits, class From> INLINE T narrow(From value)
{
    if (Bits == 8 * sizeof(T))
        return T(value);
    u64 top = u64(i64(value)) << (64 - Bits);
    return T(-1) < T(0) ? T(i64(top) >> (64 - Bits)) : T(top >> (64 - Bits));
}

template <class T> INLINE T load(ptr address)
{
    return *(const T *)address;
}

// Of what other threads may be writing.
template <class T> INLINE T load_racing(ptr address)
{
    return *(const volatile T *)address;
}

template <class T> INLINE void store(ptr address, T value)
{
    *(T *)address = value;
}

template <class T> INLINE T load_packed(ptr address)
{
    T value;
    memcpy(&value, address, sizeof value);
    return value;
}

template <class T> INLINE void store_packed(ptr address, T value)
{
    memcpy(address, &value, sizeof value);
}

template <int Size> struct alignas(Size) Bytes {
    u8 bytes[Size];
};

// A small array may live in registers, if this loop is unrolled.  NVRTC would unroll it for one of
// kilobytes too, and then take many seconds over the kernel.
template <u64 Size, class Move> INLINE void for_each_piece(u64 size, Move move)
{
    enum { MOST_UNROLLED = 64 };
    if (size <= MOST_UNROLLED * Size) {
        for (u64 at = 0; at < size; at += Size)
            move(at);
        return;
    }
#pragma unroll 4
    for (u64 at = 0; at < size; at += Size)
        move(at);
}

// Both addresses and the size are multiples of Align.  The two may overlap.
template <int Align> INLINE void copy_bytes(ptr to, ptr from, u64 size)
{
    if (u64(to) - u64(from) >= size)
        for_each_piece<Align>(size, [&](u64 at) { store(to + at, load<Bytes<Align>>(from + at)); });
    else
        for_each_piece<Align>(size, [&](u64 done) {
            u64 at = size - done - Align;
            store(to + at, load<Bytes<Align>>(from + at));
        });
}

// The last iteration copies back while other threads may still copy in.  They write the bytes that
// it changes before they read them.
template <class T, bool Back> INLINE void copy_private(ptr own, ptr original, u64 size)
{
    for_each_piece<sizeof(T)>(size, [&](u64 at) {
        if (Back)
            *(volatile T *)(original + at) = bit_cast<T>(load<Bytes<sizeof(T)>>(own + at));
        else
            store(own + at, load<Bytes<sizeof(T)>>(original + at));
    });
}

template <int Align> INLINE void fill_bytes(ptr to, int byte, u64 size)
{
    for_each_piece<Align>(size, [&](u64 at) {
        store(to + at, from_word<Bytes<Align>>(u8(byte) * 0x0101010101010101ULL));
    });
}

// Tells the host, and ends this thread.  A trap would destroy the context, and the data with it.
static __device__ __noinline__ void post_fault(u64 scratch, u64 mailbox, u64 region, u64 kind,
                                               u64 a, u64 b, u64 c, u64 d)
{
    if (atomicExch(&((offload_scratch *)scratch)->faulted, 1U) != 0)
        return;
    offload_mailbox *box = (offload_mailbox *)mailbox;
    box->region = region;
    box->detail[0] = a;
    box->detail[1] = b;
    box->detail[2] = c;
    box->detail[3] = d;
    __threadfence_system();
    box->fault = kind;
}

INLINE void fault(const Context &context, int kind, u64 a = 0, u64 b = 0, u64 c = 0, u64 d = 0)
{
    post_fault(context.launch.scratch, context.launch.mailbox, context.launch.region, kind, a, b, c,
               d);
    asm volatile("exit;");
    __builtin_unreachable();
}

// Leaves this iteration, and all after it, to the host.
INLINE void stop(const Context &c, u64 iteration)
{
    u64 *first = &((offload_scratch *)c.launch.scratch)->stop;
    if (*(volatile u64 *)first < ~iteration && atomicMax(first, ~iteration) == 0)
        ((offload_mailbox *)c.launch.mailbox)->stop = 1;
}

INLINE bool has_faulted(const offload_launch &launch)
{
    return *(volatile u32 *)&((offload_scratch *)launch.scratch)->faulted;
}

// `bounds` holds the start and size of the host memory that was brought for this access.
INLINE ptr checked(const Context &c, ptr address, const u64 *bounds, int access)
{
    if (u64(address) - u64(c.to_device(bounds[0])) >= bounds[1])
        fault(c, OFFLOAD_FAULT_OUTSIDE, access, c.to_host(address));
    return address;
}

// The same check with no branch.  `missed` receives an address that is outside.
template <class T>
INLINE T load_if_inside(const Context &c, ptr address, const u64 *bounds, ptr &missed)
{
    bool inside = u64(address) - u64(c.to_device(bounds[0])) < bounds[1];
    missed = inside ? missed : address;
    return inside ? load<T>(address) : T();
}

template <class T>
INLINE void store_if_inside(const Context &c, ptr address, T value, const u64 *bounds, ptr &missed)
{
    if (u64(address) - u64(c.to_device(bounds[0])) < bounds[1])
        store<T>(address, value);
    else
        missed = address;
}

INLINE void raise_miss(const Context &c, ptr missed, int access)
{
    if (missed)
        fault(c, OFFLOAD_FAULT_OUTSIDE, access, c.to_host(missed));
}

// The context is in the kernel's frame, and the stack grows down from there.
INLINE void check_stack(const Context &c)
{
    enum { RESERVE = 8192 }; // for the kernel's own frame and the next callee's
    char here;
    if (c.launch.stack_bytes && u64(&c) - u64(&here) + RESERVE > c.launch.stack_bytes &&
        u64(&c) > u64(&here))
        fault(c, OFFLOAD_FAULT_STACK, c.launch.stack_bytes);
}

// The body of an image's mover kernel.  Each block takes one piece.
template <class T> INLINE void move_piece(const offload_move &move, const offload_piece &piece)
{
    u32 per_run = piece.size / sizeof(T), packed_size = (piece.size + 7) & ~7U;
    for (u32 k = threadIdx.x; k < per_run * piece.count; k += OFFLOAD_BLOCK_THREADS) {
        T *spread = (T *)(piece.address + u64(k / per_run) * piece.period) + k % per_run;
        T *packed = (T *)(move.packed + piece.packed_at + k / per_run * packed_size) + k % per_run;
        if (move.movement == OFFLOAD_UNPACK)
            *spread = *packed;
        else
            *packed = *spread;
    }
}

INLINE void expand_piece(const offload_move &move, const offload_piece &piece)
{
    u32 *__restrict__ words = (u32 *)piece.address;
    const u32 *__restrict__ values = (const u32 *)(move.packed + piece.packed_at);
#pragma unroll 1
    for (u32 k = threadIdx.x; k < piece.size / sizeof(u32); k += OFFLOAD_BLOCK_THREADS)
        words[k] = 0;
    __syncthreads();
#pragma unroll 4 // since each load crosses the bus
    for (u32 k = threadIdx.x; k < piece.count; k += OFFLOAD_BLOCK_THREADS)
        words[((const u16 *)(values + piece.count))[k]] = values[k];
}

INLINE void move_pieces(const offload_move &move)
{
    const offload_piece &piece = move.pieces[blockIdx.x];
    if (move.movement == OFFLOAD_EXPAND)
        expand_piece(move, piece);
    else if ((piece.address | piece.size | piece.period) % 8 == 0)
        move_piece<u64>(move, piece);
    else
        move_piece<u8>(move, piece);
}
