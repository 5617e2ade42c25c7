// Device code: how threads share a launch's points, and combine what they found.
// runtime/exec/combine.c has the same combiners for the host.

enum { WARP = 32, WARPS = OFFLOAD_BLOCK_THREADS / WARP };

template <class T> struct IsInteger {
    enum { value = T(0.5) == T(0) };
};
template <class T> struct IsInteger<Complex<T>> {
    enum { value = false };
};

template <int Combiner, class T> INLINE T combine(T a, T b)
{
    if constexpr (Combiner == OFFLOAD_SUM && IsInteger<T>::value)
        return T(u64(a) + u64(b));
    else if constexpr (Combiner == OFFLOAD_PRODUCT && IsInteger<T>::value)
        return T(u64(a) * u64(b));
    else if constexpr (Combiner == OFFLOAD_SUM)
        return a + b;
    else if constexpr (Combiner == OFFLOAD_PRODUCT)
        return a * b;
    else if constexpr (Combiner == OFFLOAD_MIN)
        return b < a ? b : a;
    else if constexpr (Combiner == OFFLOAD_MAX)
        return b > a ? b : a;
    else if constexpr (Combiner == OFFLOAD_FMIN)
        return fmin(a, b);
    else if constexpr (Combiner == OFFLOAD_FMAX)
        return fmax(a, b);
    else if constexpr (Combiner == OFFLOAD_BIT_AND)
        return a & b;
    else if constexpr (Combiner == OFFLOAD_BIT_OR)
        return a | b;
    else if constexpr (Combiner == OFFLOAD_BIT_XOR)
        return a ^ b;
    else if constexpr (Combiner == OFFLOAD_ALL)
        return !a || !b ? 0 : b == 1 ? b : a;
    else
        return b == 1 || !a ? b : a;
}

// For the lambdas that kernels hand to the skeletons here.
#define INLINED __attribute__((always_inline))

INLINE u32 log_of(u32 power_of_two)
{
    return __popc(power_of_two - 1);
}

// The lanes that share a point: a power of two up to a warp, or the whole block.
struct Team {
    u32 size, lane;

    __device__ explicit Team(u32 size) : size(size), lane(threadIdx.x & (size - 1)) {}
    __device__ Team(u32 size, u32 lane) : size(size), lane(lane) {}
    __device__ bool leads() const { return lane == 0; }
    __device__ bool takes_last(u64 trips) const
    {
        return !trips || ((trips - 1) & (size - 1)) == lane;
    }

    // This lane's part, for a loop whose every trip can keep `useful` lanes busy and wants `least`.
    __device__ Team part(u64 trips, u64 least, u64 useful) const
    {
        u32 lanes = 1;
        while (lanes < size && lanes < useful &&
               (2 * lanes * trips <= size || (lanes < least && lanes < WARP)))
            lanes *= 2;
        return Team(lanes <= WARP ? lanes : useful >= size || lanes == size ? size : u32(WARP));
    }

    // The parts as if each were a lane.  They can deal out trips, but not combine or wait.
    __device__ Team parts(const Team &part) const
    {
        return Team(size >> log_of(part.size), lane >> log_of(part.size));
    }

    __device__ u32 mask() const
    {
        return size >= WARP ? ~0U : ((1U << size) - 1) << (threadIdx.x % WARP - lane);
    }

    __device__ void sync() const
    {
        if (size > WARP)
            __syncthreads();
        else if (size > 1)
            __syncwarp(mask());
    }

    // Gives every lane the same result.
    template <int Combiner, class T> __device__ T combine_all(T value) const
    {
        __shared__ u64 of_warp[WARPS][2];
        u64 words[2] = {0, 0};
        for (u32 distance = 1; distance < size && distance < WARP; distance *= 2) {
            to_words(words, value);
            for (u32 k = 0; 8 * k < sizeof value; k++)
                words[k] = sizeof value <= 4 ? __shfl_xor_sync(mask(), u32(words[k]), distance)
                                             : __shfl_xor_sync(mask(), words[k], distance);
            T other = from_words<T>(words);
            value =
                lane & distance ? combine<Combiner>(other, value) : combine<Combiner>(value, other);
        }
        if (size <= WARP)
            return value;
        __syncthreads();
        if (lane % WARP == 0)
            to_words(of_warp[lane / WARP], value);
        __syncthreads();
        value = from_words<T>(of_warp[0]);
        for (u32 warp = 1; warp < WARPS; warp++)
            value = combine<Combiner>(value, from_words<T>(of_warp[warp]));
        return value;
    }

    // The lanes that have it must agree.
    template <class T> __device__ T take_from(bool has_it, T value) const
    {
        u64 word;
        to_words(&word, value);
        return from_word<T>(combine_all<OFFLOAD_BIT_OR>(has_it ? word : 0));
    }
};

// How many of a loop's trips fall to this lane.
INLINE u64 share_of(u64 trips, const Team &team)
{
    return trips > team.lane ? ((trips - team.lane - 1) >> log_of(team.size)) + 1 : 0;
}

// In a loop that a team shares, each lane keeps its last error, and the team's last is noted after.
INLINE u64 error_in_trip(const Team &team, u64 trips, u64 left, MathError error)
{
    return (team.lane + (share_of(trips, team) - left) * team.size) << 2 | error;
}

// A point, as the number of each flat loop's trip.
template <int Loops> struct Place {
    u64 number[Loops];
};

// Of this block, as the launch counts.
INLINE u32 block_x(const offload_launch &launch)
{
    return launch.is_reversed ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
}

INLINE u32 block_y(const offload_launch &launch)
{
    return launch.is_reversed ? gridDim.y - 1 - blockIdx.y : blockIdx.y;
}

// A team's points.
struct Points {
    u64 first, end;
    u32 step;
};

// A stencil's rows.  The first point's result goes to the element with the number `origin`,
// counting from address 0.
struct Rows {
    u64 length, origin;
};

// A thread takes one point of each of `height` rows, so that its neighbours in a stencil are in its
// processor's cache.  The columns are rotated until each warp writes whole cache lines.  Beyond the
// last whole band of rows, it takes points that lie side by side.
INLINE Points points_in_band(u32 thread, u32 height, u32 row, u32 origin, u64 all)
{
    const u32 band = thread / row, before = band * row,
              rotated = thread - before + (row < WARP ? 0 : (before - origin) % WARP);
    const u64 first = u64(before) * height + (rotated < row ? rotated : rotated - row);
    if ((u64(before) + row) * height <= all)
        return {first, first + u64(height - 1) * row + 1, row};
    return {u64(thread) * height, combine<OFFLOAD_MIN>((thread + 1ULL) * height, all), 1};
}

// The rows of this block's group.
struct Group {
    u64 first, rows, points;

    explicit Group(const offload_launch &launch)
        : first(launch.first + block_y(launch) * launch.group_rows),
          rows(combine<OFFLOAD_MIN>(launch.group_rows, launch.last - first)),
          points(rows * launch.width)
    {
    }
};

INLINE Points points_of_team(const offload_launch &launch, const Team &team, u64 all)
{
    const u64 begin = block_x(launch) * launch.block_points;
    return {begin + (threadIdx.x >> log_of(team.size)),
            combine<OFFLOAD_MIN>(begin + launch.block_points, all),
            u32(OFFLOAD_BLOCK_THREADS) >> log_of(team.size)};
}

// For Ahead points at a time, all the early loads come first.  That lasts as long as `locate_ahead`
// finds their places.
template <int Ahead, class LocateAhead, class Locate, class Fetch, class Run>
INLINE void run_points(Group group, Points own, LocateAhead locate_ahead, Locate locate,
                       Fetch fetch, Run run)
{
    const u64 end = own.end, step = own.step;
    u64 point = own.first;
    if constexpr (Ahead > 1) {
#pragma unroll 1
        for (; point + (Ahead - 1) * step < end; point += Ahead * step) {
            decltype(locate(0, 0, 0)) places[Ahead];
            decltype(fetch(places[0])) early[Ahead];
            if (!locate_ahead(point, places))
                break;
#pragma unroll
            for (u32 k = 0; k < Ahead; k++)
                early[k] = fetch(places[k]);
#pragma unroll
            for (u32 k = 0; k < Ahead; k++)
                run(places[k], early[k]);
        }
    }
#pragma unroll 1
    for (; point < end; point += step) {
        const auto place = locate(point, group.first, group.rows);
        run(place, fetch(place));
    }
}

// Runs this team's points.
template <int Ahead, class Locate, class Fetch, class Run>
INLINE void for_each_point(const offload_launch &launch, const Team &team, Locate locate,
                           Fetch fetch, Run run)
{
    const Group group(launch);
    const Points own = points_of_team(launch, team, group.points);
    auto locate_ahead = [&](u64 point, auto *places) INLINED {
#pragma unroll
        for (u32 k = 0; k < Ahead; k++)
            places[k] = locate(point + k * u64(own.step), group.first, group.rows);
        return true;
    };
    run_points<Ahead>(group, own, locate_ahead, locate, fetch, run);
}

// The same for a stencil, whose rows the loop at Level counts.  The places of a band need no
// division, and the compiler can tell which of their loads are the same.
template <int Ahead, int Level, class Locate, class Fetch, class Run>
INLINE void for_each_point(const offload_launch &launch, const Team &team, Rows rows, Locate locate,
                           Fetch fetch, Run run)
{
    enum { FEWEST_BANDS = 16 };
    const Group group(launch);
    const u64 height = launch.block_points / OFFLOAD_BLOCK_THREADS;
    const bool has_bands = rows.length && !(group.points >> 32) &&
                           launch.block_points % OFFLOAD_BLOCK_THREADS == 0 &&
                           FEWEST_BANDS * height * rows.length <= group.points;
    const Points own =
        has_bands ? points_in_band(block_x(launch) * OFFLOAD_BLOCK_THREADS + threadIdx.x,
                                   u32(height), u32(rows.length), u32(rows.origin), group.points)
                  : points_of_team(launch, team, group.points);
    auto locate_ahead = [&](u64 point, auto *places) INLINED {
        places[0] = locate(point, group.first, group.rows);
#pragma unroll
        for (u32 k = 1; k < Ahead; k++)
            (places[k] = places[0]).number[Level] += k;
        return own.step == rows.length &&
               (Level == 0 ||
                locate(point + (Ahead - 1) * rows.length, group.first, group.rows).number[Level] ==
                    places[Ahead - 1].number[Level]);
    };
    run_points<Ahead>(group, own, locate_ahead, locate, fetch, run);
}

// A team's threads deal out the lanes of the function that they have all called.
template <class Run> INLINE void for_each_lane(const offload_launch &launch, i32 count, Run run)
{
#pragma unroll 1
    for (i32 lane = i32(Team(launch.lanes).lane); lane < count; lane += i32(launch.lanes))
        run(lane);
}

// Divides `point` by `trips`, and returns the remainder.
INLINE u64 split(u64 &point, u64 trips)
{
    u64 whole = point;
    point = whole / trips;
    return whole - point * trips;
}

// The reciprocal is exact for 32-bit numbers, and is 0 if trips is 1.
INLINE u64 split(u64 &point, u64 trips, u64 reciprocal)
{
    if ((point | trips) >> 32 || !reciprocal)
        return split(point, trips);
    u32 whole = u32(point), quotient = u32(__umul64hi(whole, reciprocal));
    point = quotient;
    return whole - quotient * u32(trips);
}

template <class T, bool Inclusive> INLINE u64 count_trips(T low, T high, u64 step)
{
    return low < high || (Inclusive && low == high) ? (u64(high) - u64(low) - !Inclusive) / step + 1
                                                    : 0;
}

template <int Words> struct Partial {
    u64 words[Words];
};

// Of another block.
template <int Words> INLINE Partial<Words> read_partial(const Partial<Words> *partial)
{
    Partial<Words> copy;
    for (int word = 0; word < Words; word++)
        copy.words[word] = ((const volatile u64 *)partial->words)[word];
    return copy;
}

// 1 if `from` is better by this key, -1 if it is worse, and else what the later keys say.
template <int Combiner, class T> INLINE int break_tie(const u64 *into, const u64 *from, int later)
{
    T a = from_words<T>(into), b = from_words<T>(from);
    return !(a < b || b < a) ? later : (b < a) == (Combiner == OFFLOAD_TIE_MIN) ? 1 : -1;
}

// Whether the sequential loop would end with `from`'s value.  If so, takes its position.
template <int Combiner, class T>
INLINE bool take_position(u64 *into, const u64 *from, int word, int position, int tie)
{
    bool wins = !into[position] || !from[position] ? from[position] != 0
                : tie                              ? tie > 0
                                                   : (from[position] < into[position]) ==
                            (Combiner == OFFLOAD_FIRST_MIN || Combiner == OFFLOAD_FIRST_MAX);
    if constexpr (Combiner != OFFLOAD_LAST) {
        T a = from_words<T>(into + word), b = from_words<T>(from + word);
        if (into[position] && from[position] && (a < b || b < a))
            wins = (b < a) == (Combiner == OFFLOAD_FIRST_MIN || Combiner == OFFLOAD_LAST_MIN);
    }
    if (wins)
        into[position] = from[position];
    return wins;
}

template <int Combiner, class T> INLINE void merge(u64 *into, const u64 *from, bool wins)
{
    if constexpr (Combiner < OFFLOAD_LAST)
        to_words(into, combine<Combiner>(from_words<T>(into), from_words<T>(from)));
    else if (wins)
        to_words(into, from_words<T>(from));
}

// Leaves the block's result in thread 0.
template <int Words, class Merge> INLINE void reduce_block(Partial<Words> &mine, Merge merge)
{
    __shared__ Partial<Words> of_warp[WARPS];
    for (int distance = WARP / 2; distance > 0; distance /= 2) {
        Partial<Words> other;
        for (int k = 0; k < Words; k++)
            other.words[k] = __shfl_xor_sync(~0U, mine.words[k], distance);
        merge(mine.words, other.words);
    }
    if (threadIdx.x % WARP == 0)
        of_warp[threadIdx.x / WARP] = mine;
    __syncthreads();
    for (int warp = 1; threadIdx.x == 0 && warp < WARPS; warp++)
        merge(mine.words, of_warp[warp].words);
}

// Where blocks leave their partial results, and this one's number.
struct Partials {
    u64 address;
    u32 own;
};

INLINE Partials partials_in_scratch(const offload_launch &launch)
{
    return {launch.scratch + sizeof(offload_scratch),
            launch.first_partial + block_y(launch) * gridDim.x + block_x(launch)};
}

// Every step's order is fixed, so the result does not depend on which block ends last.
template <int Words, class Merge>
INLINE void reduce(const offload_launch &launch, Partials place, Partial<Words> mine,
                   const Partial<Words> &identity, Merge merge)
{
    __shared__ bool is_last;
    offload_scratch *scratch = (offload_scratch *)launch.scratch;
    Partial<Words> *partials = (Partial<Words> *)place.address;
    reduce_block(mine, merge);
    if (threadIdx.x == 0) {
        u32 blocks = gridDim.x * gridDim.y;
        partials[place.own] = mine;
        __threadfence();
        is_last = launch.partials && atomicInc(&scratch->blocks_done, blocks - 1) == blocks - 1;
    }
    __syncthreads();
    if (!is_last)
        return;
    mine = identity;
#pragma unroll 4
    for (u32 k = threadIdx.x; k < launch.partials; k += OFFLOAD_BLOCK_THREADS)
        merge(mine.words, read_partial(partials + k).words);
    reduce_block(mine, merge);
    offload_mailbox *mailbox = (offload_mailbox *)launch.mailbox;
    if (threadIdx.x == 0)
        *(Partial<Words> *)mailbox->results = mine;
    if constexpr (Words == 1)
        if (threadIdx.x == 0 && launch.future) {
            u64 total = launch.future_start;
            merge(&total, mine.words);
            mailbox->futures[launch.future] = scratch->futures[launch.future] = total;
        }
}

template <class T> INLINE T await_value(const offload_launch &launch, u64 value)
{
    const offload_awaited &awaited = launch.awaited;
    if (!awaited.slot)
        return from_word<T>(value);
    value = ((const offload_scratch *)launch.scratch)->futures[awaited.slot];
    return T(offload_take_steps(
        awaited.is_single ? from_word<float>(value) : from_word<double>(value), awaited.steps));
}
