// Device code: sorts iterations by a key, and runs those with one key in order on one thread.
//
// The sort is a stable radix sort, a launch for each offload_phase.  The workspace has two arrays
// of keys and two of iterations, which take turns; then each digit's count in each tile; then the
// digits' totals.

enum { DIGITS = 1 << OFFLOAD_DIGIT_BITS, SORT_ROUNDS = OFFLOAD_SORT_TILE / OFFLOAD_BLOCK_THREADS };
static_assert(int(DIGITS) == int(OFFLOAD_BLOCK_THREADS), "a thread stands for a digit");

struct Sorting {
    const offload_launch &launch;

    __device__ u32 size() const { return u32(launch.last); }
    __device__ u32 tiles() const { return (size() + OFFLOAD_SORT_TILE - 1) / OFFLOAD_SORT_TILE; }
    __device__ u32 *array(u32 number) const
    {
        return (u32 *)launch.workspace + launch.last * number;
    }
    __device__ u32 *keys(u32 ahead = 0) const { return array((launch.digit + ahead) % 2); }
    __device__ u32 *order(u32 ahead = 0) const { return array(2 + (launch.digit + ahead) % 2); }
    __device__ u32 *counts(u32 digit) const { return array(4) + u64(digit) * tiles(); }
    __device__ u32 *totals() const { return counts(DIGITS); }
    __device__ u32 groups() const { return 1U << launch.digits * OFFLOAD_DIGIT_BITS; }
    __device__ u32 digit_of(u32 key) const
    {
        return key >> launch.digit * OFFLOAD_DIGIT_BITS & (DIGITS - 1);
    }

    // Of this thread's key in a round.  A warp's keys are adjacent.
    __device__ u32 place(u32 round) const
    {
        return blockIdx.x * OFFLOAD_SORT_TILE + (threadIdx.x / WARP * SORT_ROUNDS + round) * WARP +
               threadIdx.x % WARP;
    }
};

// The sum over the threads before this one.
INLINE u32 sum_before(u32 own, u32 &total)
{
    __shared__ u32 of_warp[WARPS];
    const u32 lane = threadIdx.x % WARP;
    u32 sum = own;
    for (u32 distance = 1; distance < WARP; distance *= 2) {
        u32 other = __shfl_sync(~0U, sum, (lane - distance) % WARP);
        sum += lane >= distance ? other : 0;
    }
    __syncthreads();
    if (lane == WARP - 1)
        of_warp[threadIdx.x / WARP] = sum;
    __syncthreads();
    total = 0;
    for (u32 warp = 0; warp < WARPS; warp++) {
        sum += warp < threadIdx.x / WARP ? of_warp[warp] : 0;
        total += of_warp[warp];
    }
    return sum - own;
}

// A block takes one digit's counts.
template <class Sort> INLINE void add_up_counts(const Sort &sort)
{
    u32 *counts = sort.counts(blockIdx.x), so_far = 0;
    for (u32 first = 0; first < sort.tiles(); first += OFFLOAD_BLOCK_THREADS) {
        u32 tile = first + threadIdx.x, total,
            before = sum_before(tile < sort.tiles() ? counts[tile] : 0, total);
        if (tile < sort.tiles())
            counts[tile] = so_far + before;
        so_far += total;
    }
    if (threadIdx.x == 0)
        sort.totals()[blockIdx.x] = so_far;
}

template <class Sort> INLINE void count_or_move(const Sort &sort, bool moves)
{
    __shared__ u32 of_warp[WARPS][DIGITS];
    u32 *own = of_warp[threadIdx.x / WARP], keys[SORT_ROUNDS], ranks[SORT_ROUNDS];
    for (u32 warp = 0; warp < WARPS; warp++)
        of_warp[warp][threadIdx.x] = 0;
#pragma unroll
    for (u32 k = 0; k < SORT_ROUNDS; k++)
        keys[k] = sort.place(k) < sort.size() ? sort.keys()[sort.place(k)] : 0;
    __syncthreads();
#pragma unroll
    for (u32 k = 0; k < SORT_ROUNDS; k++) {
        bool is_key = sort.place(k) < sort.size();
        u32 digit = sort.digit_of(keys[k]), peers = __match_any_sync(~0U, is_key ? digit : DIGITS);
        u32 ahead = __popc(peers & ((1U << threadIdx.x % WARP) - 1));
        ranks[k] = own[digit] + ahead;
        __syncwarp();
        if (is_key && ahead == 0)
            own[digit] += __popc(peers);
        __syncwarp();
    }
    u32 *count = sort.counts(threadIdx.x) + blockIdx.x, total;
    u32 next = sum_before(moves ? sort.totals()[threadIdx.x] : 0, total) + (moves ? *count : 0);
    for (u32 warp = 0; warp < WARPS; warp++) {
        u32 here = of_warp[warp][threadIdx.x];
        of_warp[warp][threadIdx.x] = next;
        next += here;
    }
    if (!moves) {
        *count = next;
        return;
    }
    __syncthreads();
#pragma unroll
    for (u32 k = 0; k < SORT_ROUNDS; k++)
        if (u32 from = sort.place(k), to = own[sort.digit_of(keys[k])] + ranks[k];
            from < sort.size()) {
            sort.keys(1)[to] = keys[k];
            sort.order(1)[to] = sort.launch.digit ? sort.order()[from] : from;
        }
}

// Returns whether this launch is one of the sort's.
template <class Key> INLINE bool sort_by(const offload_launch &launch, Key key)
{
    const Sorting sort = {launch};
    if (launch.phase == OFFLOAD_FIND_KEYS) {
#pragma unroll 1
        for (u32 k = 0; k < SORT_ROUNDS && sort.place(k) < sort.size(); k++)
            sort.keys()[sort.place(k)] = u32(key(Place<1>{{sort.place(k)}})) & (sort.groups() - 1);
    } else if (launch.phase == OFFLOAD_ADD_UP_COUNTS) {
        add_up_counts(sort);
    } else if (launch.phase != OFFLOAD_RUN_GROUPS) {
        count_or_move(sort, launch.phase == OFFLOAD_MOVE_KEYS);
    }
    return launch.phase != OFFLOAD_RUN_GROUPS || has_faulted(launch);
}

// `run` also gets the group's first iteration, which stands for all of them in the tags.
template <class Run> INLINE void for_each_group(const Context &c, Run run)
{
    const Sorting sort = {c.launch};
    const u32 *keys = sort.keys(), *order = sort.order();
    const u32 threads = gridDim.x * gridDim.y * OFFLOAD_BLOCK_THREADS;
    const u32 thread = (blockIdx.y * gridDim.x + blockIdx.x) * OFFLOAD_BLOCK_THREADS + threadIdx.x;
    for (u32 key = thread; key < sort.groups(); key += threads) {
        u32 first = 0;
        for (u32 end = sort.size(); first < end;) {
            u32 middle = first + (end - first) / 2;
            if (keys[middle] < key)
                first = middle + 1;
            else
                end = middle;
        }
        if (sort.size() - first > c.launch.longest_group &&
            keys[first + c.launch.longest_group] == key)
            fault(c, OFFLOAD_FAULT_SKEW);
#pragma unroll 1
        for (u32 at = first; at < sort.size() && keys[at] == key; at++)
            run(Place<1>{{order[at]}}, order[first]);
    }
}
