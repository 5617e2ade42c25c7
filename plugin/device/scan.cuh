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
    enum { COUNT = 1 + Scales + Flags, PARTS = (COUNT * sizeof(T) + 3) / 4 };

    T members[COUNT]; // the term, and of the factor and the flag those that it needs

    __device__ static Transfer of(T term, T factor = T(), bool flag = false)
    {
        Transfer made;
        made.members[COUNT - 1] = flag;
        made.members[Scales] = factor;
        made.members[0] = term;
        return made;
    }

    __device__ T term() const { return members[0]; }
    __device__ T factor() const { return members[Scales]; }
    __device__ bool flag() const { return Flags && members[COUNT - 1] != 0; }

    __device__ T scale(T value) const
    {
        if constexpr (Modulus != 0)
            return factor() * (value % Modulus) % Modulus;
        else if constexpr (Scales)
            return combine<OFFLOAD_PRODUCT>(value, factor());
        else
            return value;
    }

    __device__ T apply(T value) const
    {
        if constexpr (Modulus != 0) {
            return flag() ? (scale(value) + term()) % Modulus : value;
        } else if constexpr (Combiner == OFFLOAD_LAST) {
            return flag() ? term() : value;
        } else {
            T scaled = scale(value), result = combine<Combiner>(scaled, term());
            if constexpr (Scales && !IsInteger<T>::value)
                if (fabs(factor()) > T(OFFLOAD_GROWTH) &&
                    fabs(scaled) > T(OFFLOAD_GROWTH) * fabs(result))
                    result = from_word<T>(~0ULL);
            return flag() ? term() : result;
        }
    }

    __device__ Transfer after(const Transfer &earlier) const
    {
        return of(apply(earlier.term()), scale(earlier.factor()), flag() || earlier.flag());
    }

    __device__ Transfer of_lane(u32 lane) const
    {
        Transfer other;
        for (int k = 0; k < COUNT; k++)
            other.members[k] = shuffle(members[k], lane);
        return other;
    }

    // Each word has 32 bits of it and the status, so a reader needs no fence.
    __device__ void publish(volatile u64 *words, u64 status) const
    {
        u32 parts[PARTS] = {};
        memcpy(parts, members, sizeof members);
        for (int k = 0; k < PARTS; k++)
            words[k] = status << 32 | parts[k];
    }

    // Returns the status, or 0 while it is changing.
    __device__ u32 read(const volatile u64 *words)
    {
        u32 parts[PARTS], status = 0;
        for (int k = 0; k < PARTS; k++) {
            u64 word = words[k];
            status = k == 0 || status == word >> 32 ? u32(word >> 32) : 0;
            parts[k] = u32(word);
        }
        memcpy(members, parts, sizeof members);
        return status;
    }
};

// A block waits only for those with earlier tickets, which have started.  A warp's iterations are
// adjacent, and so are those of its lanes in each of the Items rounds.
template <int Items> struct ScanTile {
    u32 scans, number;
    u64 first;
    bool is_inner; // the run goes on after this tile, so that its iterations need no tests

    __device__ ScanTile(const offload_launch &launch, u32 scans) : scans(scans)
    {
        __shared__ u32 ticket;
        if (threadIdx.x == 0)
            ticket = atomicAdd((u32 *)launch.workspace, 1U);
        __syncthreads();
        number = ticket;
        first = launch.first + u64(number) * (Items * OFFLOAD_BLOCK_THREADS) +
                (threadIdx.x / WARP * (Items * WARP) + threadIdx.x % WARP);
        is_inner = Items > 1 &&
                   launch.first + u64(number + 1) * (Items * OFFLOAD_BLOCK_THREADS) < launch.last;
    }

    // Calls `visit` for this thread's iterations, and says whether one may be the run's last.
    template <class Visit> __device__ void for_each(const offload_launch &launch, Visit visit) const
    {
        if (is_inner) {
#pragma unroll
            for (u32 k = 0; k < Items; k++)
                visit(Place<1>{{first + k * WARP}}, k, false);
            return;
        }
        const u32 left = first < launch.last
                             ? u32(combine<OFFLOAD_MIN>(launch.last - first, u64(Items * WARP)))
                             : 0;
#pragma unroll
        for (u32 k = 0; k < Items; k++)
            if (k * WARP < left)
                visit(Place<1>{{first + k * WARP}}, k, true);
    }

    // The same with no branch, so that all the loads can be under way together.  An iteration that
    // lies beyond the run's end is replaced by the last, and what comes of it is never used.
    template <class Visit>
    __device__ void for_each_or_last(const offload_launch &launch, Visit visit) const
    {
        if (is_inner) {
#pragma unroll
            for (u32 k = 0; k < Items; k++)
                visit(Place<1>{{first + k * WARP}}, k);
            return;
        }
        const u64 start = combine<OFFLOAD_MIN>(first, launch.last - 1);
        const u32 most = u32(combine<OFFLOAD_MIN>(launch.last - 1 - start, u64(Items * WARP)));
#pragma unroll
        for (u32 k = 0; k < Items; k++)
            visit(Place<1>{{start + combine<OFFLOAD_MIN>(k * WARP, most)}}, k);
    }

    __device__ static u64 part_of_workspace(const offload_launch &launch, u32 scan)
    {
        return launch.workspace + (1 + u64(scan) * gridDim.x) * OFFLOAD_TILE_STATE_BYTES;
    }

    __device__ Partials partials(const offload_launch &launch) const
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
    enum { NONE = OFFLOAD_BLOCK_THREADS, POLL_NANOSECONDS = 200, TRIES_PER_CHECK = 256 };
    __shared__ Change earlier[OFFLOAD_BLOCK_THREADS];
    __shared__ u32 nearest;
    Change seen = {};
    for (bool is_found = false; !is_found;) {
        if (threadIdx.x == 0)
            nearest = NONE;
        __syncthreads();
        u32 status = 0;
        for (u32 tries = 1;
             threadIdx.x < tile &&
             !(status = seen.read(states + u64(tile - 1 - threadIdx.x) * Change::PARTS));
             tries++) {
            __nanosleep(POLL_NANOSECONDS);
            if (tries % TRIES_PER_CHECK == 0) // all blocks read the one word
                leave_if_faulted(launch);
        }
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
    if (threadIdx.x >= WARP)
        return {};
    typename Change::T value = earlier[nearest].term();
    if constexpr (IsInteger<typename Change::T>::value) { // whose bits no order changes
        const u32 each = (nearest + WARP - 1) / WARP, used = each ? (nearest + each - 1) / each : 0;
        const u32 first = threadIdx.x * each;
        Change own = earlier[first < nearest ? first : 0];
        for (u32 k = first + 1; k < first + each && k < nearest; k++)
            own = own.after(earlier[k]);
        for (u32 distance = 1; distance < WARP; distance *= 2) {
            Change other = own.of_lane((threadIdx.x + distance) % WARP);
            if (threadIdx.x + distance < used)
                own = own.after(other);
        }
        return used ? own.apply(value) : value;
    } else {
#pragma unroll 8
        for (u32 k = nearest; k > 0; k--)
            value = earlier[k - 1].apply(value);
        return value;
    }
}

// `probe` gives an iteration's transfer.  Returns a function from an item to the value with which
// it starts.  That reads shared memory, which the next scan may reuse after a barrier.
// Iterations are probed in the order that suits memory, and composed by runs of Items.
template <class Change, bool MayFault, int Items, class Probe>
INLINE auto scan(const offload_launch &launch, const ScanTile<Items> &tile, u32 number,
                 typename Change::T start, Probe probe)
{
    typedef typename Change::T T;
    enum { ROW = Items + (Items > 1) }; // an odd length spreads a column over the banks
    __shared__ Change cells[OFFLOAD_BLOCK_THREADS * ROW], of_warp[WARPS];
    __shared__ T before_warp[WARPS];
    const u32 lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    Change *row = cells + threadIdx.x * ROW;
    Change *column = cells + (warp * WARP + lane / Items) * ROW + lane % Items;
    auto cell = [column](u32 round)
                    INLINED -> Change & { return column[round * (WARP / Items) * ROW]; };
    tile.for_each_or_last(launch,
                          [&](const Place<1> &place, u32 k) INLINED { cell(k) = probe(place, k); });
    __syncwarp();

    Change through = row[0];
#pragma unroll
    for (u32 k = 1; k < Items; k++)
        through = row[k].after(through);
#pragma unroll
    for (u32 distance = 1; distance < WARP; distance *= 2) {
        Change other = through.of_lane((lane - distance) % WARP);
        if (lane >= distance)
            through = through.after(other);
    }
    const Change before = through.of_lane((lane - 1) % WARP);
    if (lane == WARP - 1)
        of_warp[warp] = through;
    __syncthreads();

    u64 *states = (u64 *)tile.part_of_workspace(launch, number);
    if (threadIdx.x == 0) {
        through = of_warp[0];
        for (u32 k = 1; k < WARPS; k++)
            through = of_warp[k].after(through);
        if (tile.number)
            through.publish(states + u64(tile.number) * Change::PARTS, TILE_TRANSFER);
    }
    T value = tile.number ? look_back<Change>(launch, states, tile.number) : start;
    if (threadIdx.x == 0) {
        Change::of(through.apply(value))
            .publish(states + u64(tile.number) * Change::PARTS, TILE_VALUE);
        for (u32 k = 0; k < WARPS; k++)
            value = of_warp[k].apply(before_warp[k] = value);
    }
    __syncthreads();
    if (MayFault) { // what a thread that has ended left undone may have reached this tile
        __threadfence();
        leave_if_faulted(launch);
    }
    value = lane ? before.apply(before_warp[warp]) : before_warp[warp];
#pragma unroll
    for (u32 k = 0; k < Items; k++) {
        const Change own = row[k];
        row[k].members[0] = value;
        value = own.apply(value);
    }
    __syncwarp();
    return [cell](u32 item) INLINED { return cell(item).term(); };
}

template <class T> INLINE void deliver(const offload_launch &launch, int word, T value)
{
    to_words(((offload_mailbox *)launch.mailbox)->results + word, value);
}
