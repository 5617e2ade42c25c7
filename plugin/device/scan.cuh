// Device code: scans in one pass.  runtime/exec/scan.c has the same arithmetic for the host.
//
// A block takes a tile of iterations, probes what each does to the variable, and publishes what the
// whole tile does.  It then looks back for the nearest tile that has published its final value, and
// applies those between in order.  So the bits of a result do not depend on how far that was.
//
// The workspace has a ticket counter, each scan's states, and the tiles' partial results.

template <class T> INLINE T shuffle(T value, u32 lane)
{
    if constexpr (sizeof(T) < sizeof(u32))
        return T(__shfl_sync(~0U, u32(value), lane));
    else
        return __shfl_sync(~0U, value, lane);
}

// See struct offload_scan.
template <int Combiner, class Type, bool Scales, bool Flags, u64 Modulus> struct Transfer {
    typedef Type T;
    enum { TERM_PARTS = (sizeof(T) + 3) / 4, PARTS = TERM_PARTS * (1 + Scales) + Flags };

    T term, factor;
    u32 flag;

    __device__ T scale(T value) const
    {
        if constexpr (Modulus != 0)
            return factor * (value % Modulus) % Modulus;
        else if constexpr (Scales)
            return combine<OFFLOAD_PRODUCT>(value, factor);
        else
            return value;
    }

    __device__ T apply(T value) const
    {
        if constexpr (Modulus != 0) {
            return flag ? (scale(value) + term) % Modulus : value;
        } else if constexpr (Combiner == OFFLOAD_LAST) {
            return flag ? term : value;
        } else {
            T scaled = scale(value), result = combine<Combiner>(scaled, term);
            if constexpr (Scales && !IsInteger<T>::value)
                if (fabs(factor) > T(OFFLOAD_GROWTH) &&
                    fabs(scaled) > T(OFFLOAD_GROWTH) * fabs(result))
                    result = from_word<T>(~0ULL);
            return Flags && flag ? term : result;
        }
    }

    __device__ Transfer after(const Transfer &earlier) const
    {
        return {apply(earlier.term), Scales ? scale(earlier.factor) : T(),
                Flags ? flag | earlier.flag : 0};
    }

    __device__ Transfer of_lane(u32 lane) const
    {
        return {shuffle(term, lane), Scales ? shuffle(factor, lane) : T(),
                Flags ? shuffle(flag, lane) : 0};
    }

    // Each word has 32 bits of it and the status, so a reader needs no fence.
    __device__ void publish(volatile u64 *words, u64 status) const
    {
        u64 bits[2];
        to_words(bits, term);
        to_words(bits + 1, factor);
#pragma unroll
        for (u32 k = 0; k < PARTS; k++)
            words[k] = status << 32 | (Flags && k == PARTS - 1
                                           ? flag
                                           : u32(bits[k / TERM_PARTS % 2] >> k % TERM_PARTS * 32));
    }

    // Returns the status, or 0 while it is changing.
    __device__ u32 read(const volatile u64 *words)
    {
        u64 bits[2] = {0, 0};
        u32 status = 0;
        flag = 0;
#pragma unroll
        for (u32 k = 0; k < PARTS; k++) {
            u64 word = words[k];
            status = k == 0 || status == word >> 32 ? u32(word >> 32) : 0;
            if (Flags && k == PARTS - 1)
                flag = u32(word);
            else
                bits[k / TERM_PARTS % 2] |= u64(u32(word)) << k % TERM_PARTS * 32;
        }
        term = from_word<T>(bits[0]);
        factor = from_word<T>(bits[1]);
        return status;
    }
};

// A block waits only for those with earlier tickets, which have started.  A warp's iterations are
// adjacent, and so are those of its lanes in each of the Items rounds.
template <int Items> struct ScanTile {
    u32 number;
    u64 first;

    __device__ explicit ScanTile(const offload_launch &launch)
    {
        __shared__ u32 ticket;
        if (threadIdx.x == 0)
            ticket = atomicAdd((u32 *)launch.workspace, 1U);
        __syncthreads();
        number = ticket;
        first = launch.first + u64(number) * (Items * OFFLOAD_BLOCK_THREADS) +
                (threadIdx.x / WARP * (Items * WARP) + threadIdx.x % WARP);
    }

    // Calls `visit` for this thread's iterations.
    template <class Visit> __device__ void for_each(const offload_launch &launch, Visit visit) const
    {
        const u32 left = first < launch.last
                             ? u32(combine<OFFLOAD_MIN>(launch.last - first, u64(Items * WARP)))
                             : 0;
#pragma unroll
        for (u32 k = 0; k < Items; k++)
            if (k * WARP < left)
                visit(Place<1>{{first + k * WARP}}, k);
    }

    __device__ static u64 part_of_workspace(const offload_launch &launch, u32 scan)
    {
        return launch.workspace + (1 + u64(scan) * gridDim.x) * OFFLOAD_TILE_STATE_BYTES;
    }

    __device__ Partials partials(const offload_launch &launch, u32 scans) const
    {
        return {part_of_workspace(launch, scans), number};
    }
};

enum { TILE_TRANSFER = 1, TILE_VALUE = 2 };

INLINE void leave_if_faulted(const offload_launch &launch)
{
    if (has_faulted(launch))
        asm volatile("exit;");
}

// Returns the value before the tile, to thread 0.  Each thread reads one earlier tile.
template <class Change>
INLINE typename Change::T look_back(const offload_launch &launch, u64 *states, u32 tile)
{
    enum { NONE = OFFLOAD_BLOCK_THREADS };
    __shared__ Change earlier[OFFLOAD_BLOCK_THREADS];
    __shared__ u32 nearest;
    Change seen = {};
    for (bool is_found = false; !is_found;) {
        if (threadIdx.x == 0)
            nearest = NONE;
        __syncthreads();
        u32 status = 0;
        while (threadIdx.x < tile &&
               !(status = seen.read(states + u64(tile - 1 - threadIdx.x) * Change::PARTS)))
            leave_if_faulted(launch);
        earlier[threadIdx.x] = seen;
        u32 finals = __ballot_sync(~0U, status == TILE_VALUE);
        if (finals && threadIdx.x % WARP == 0)
            atomicMin(&nearest, threadIdx.x + __ffs(finals) - 1);
        __syncthreads();
        is_found = nearest != NONE;
        if (!is_found) {
            leave_if_faulted(launch);
            __syncthreads();
        }
    }
    if (threadIdx.x != 0)
        return {};
    typename Change::T value = earlier[nearest].term;
#pragma unroll 8
    for (u32 k = nearest; k > 0; k--)
        value = earlier[k - 1].apply(value);
    return value;
}

// `probe` gives an iteration's transfer, and `take` receives the value with which it starts.
template <class Change, bool MayFault, int Items, class Probe, class Take>
INLINE void scan(const offload_launch &launch, const ScanTile<Items> &tile, u32 number,
                 typename Change::T start, Probe probe, Take take)
{
    typedef typename Change::T T;
    __shared__ Change of_warp[WARPS];
    __shared__ T before_warp[WARPS];
    const u32 lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    Change own[Items] = {};
    tile.for_each(launch, [&](const Place<1> &place, u32 k) INLINED { own[k] = probe(place, k); });

    // Each becomes that of the warp's iterations before it.
    Change so_far = {};
#pragma unroll
    for (u32 k = 0; k < Items; k++) {
#pragma unroll
        for (u32 distance = 1; distance < WARP; distance *= 2) {
            Change other = own[k].of_lane((lane - distance) % WARP);
            if (lane >= distance)
                own[k] = own[k].after(other);
        }
        Change through = k ? own[k].after(so_far) : own[k];
        Change previous = through.of_lane((lane - 1) % WARP);
        own[k] = lane ? previous : so_far;
        so_far = through.of_lane(WARP - 1);
    }
    if (lane == 0)
        of_warp[warp] = so_far;
    __syncthreads();

    u64 *states = (u64 *)tile.part_of_workspace(launch, number);
    Change whole = so_far;
    if (threadIdx.x == 0) {
        for (u32 k = 1; k < WARPS; k++)
            whole = of_warp[k].after(whole);
        if (tile.number)
            whole.publish(states + u64(tile.number) * Change::PARTS, TILE_TRANSFER);
    }
    T value = tile.number ? look_back<Change>(launch, states, tile.number) : start;
    if (threadIdx.x == 0) {
        Change{whole.apply(value)}.publish(states + u64(tile.number) * Change::PARTS, TILE_VALUE);
        for (u32 k = 0; k < WARPS; k++)
            value = of_warp[k].apply(before_warp[k] = value);
    }
    __syncthreads();
    if (MayFault) { // what a thread that has ended left undone may have reached this tile
        __threadfence();
        leave_if_faulted(launch);
    }
    value = before_warp[warp];
#pragma unroll
    for (u32 k = 0; k < Items; k++)
        take(k, k || lane ? own[k].apply(value) : value);
    __syncthreads();
}

template <class T> INLINE void deliver(const offload_launch &launch, int word, T value)
{
    to_words(((offload_mailbox *)launch.mailbox)->results + word, value);
}
