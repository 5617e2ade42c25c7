// Device code: runs an inner reduction, an inner loop that only reduces, and then the rest of each
// point.
//
// The kernel supplies `Sums`, which has clear() and merge(), and these functions:
//   locate(point, first, rows)         the point's place
//   stage(trip)                        what all points load in that trip, if Staged
//   step(place, trip, staged, sums)    one trip
//   finish(place, sums)                the point's code, with the sums in place of the loop

// A value from which a reduction can start.
template <int Combiner, class T> INLINE T neutral()
{
    if constexpr (Combiner == OFFLOAD_SUM) {
        return T(-T()); // -0.0 + x is x
    } else if constexpr (Combiner == OFFLOAD_PRODUCT) {
        return T(1);
    } else if constexpr (!IsInteger<T>::value) {
        return T(from_word<float>(Combiner == OFFLOAD_MIN   ? 0x7f800000
                                  : Combiner == OFFLOAD_MAX ? 0xff800000
                                                            : 0x7fc00000));
    } else {
        const u64 least = T(-1) < T(0) ? 1ULL << (8 * sizeof(T) - 1) : 0;
        return T(Combiner == OFFLOAD_MAX       ? least
                 : Combiner == OFFLOAD_MIN     ? ~least
                 : Combiner == OFFLOAD_BIT_AND ? ~0ULL
                                               : 0);
    }
}

// sum + operand, computed in the operand's type.
template <int Combiner, class T, class Wide> INLINE T add_to(T sum, Wide operand)
{
    return T(combine<Combiner>(Wide(sum), operand));
}

template <int Combiner, class T> INLINE void add_in_place(T *address, T amount)
{
    *address = add_to<Combiner>(*address, amount);
}

template <class Sums> using Packed = Partial<(sizeof(Sums) + 7) / 8>;

template <class Sums> INLINE Packed<Sums> pack(const Sums &sums)
{
    Packed<Sums> packed = {};
    memcpy(&packed, &sums, sizeof sums);
    return packed;
}

// Leaves the total in a point's first lane.  Its lanes are `stride` threads apart.
template <class Sums> INLINE void merge_lanes(Sums &sums, u32 stride, u32 lanes)
{
    __shared__ Packed<Sums> posted[OFFLOAD_BLOCK_THREADS];
    for (u32 distance = stride; distance < stride * lanes; distance *= 2) {
        Packed<Sums> words = pack(sums);
        if (distance < WARP) {
            for (u64 &word : words.words)
                word = __shfl_xor_sync(~0U, word, distance);
        } else {
            __syncthreads();
            posted[threadIdx.x] = words;
            __syncthreads();
            words = posted[threadIdx.x ^ distance];
        }
        sums.merge(bit_cast<Sums>(words));
    }
}

// A thread's part in an inner reduction.  A block has `teams` points at a time, and `slices` blocks
// have the same points.
template <bool LanesAdjacent> struct InnerReducer {
    u32 lanes, teams, lane, team, slices, slice, group;

    __device__ explicit InnerReducer(const offload_launch &launch)
        : lanes(launch.lanes), teams(OFFLOAD_BLOCK_THREADS >> log_of(lanes)),
          lane(LanesAdjacent ? threadIdx.x & (lanes - 1) : threadIdx.x >> log_of(teams)),
          team(LanesAdjacent ? threadIdx.x >> log_of(lanes) : threadIdx.x & (teams - 1)),
          slices(launch.slices), slice(blockIdx.x & (slices - 1)),
          group(blockIdx.x >> log_of(slices))
    {
    }

    template <class Sums> __device__ void merge(Sums &sums) const
    {
        merge_lanes(sums, LanesAdjacent ? 1 : teams, lanes);
    }

    // Whether this block is the last of its group to end.  If so, it gets all their sums.
    template <class Sums> __device__ bool gather(const offload_launch &launch, Sums &sums) const
    {
        __shared__ bool is_last;
        offload_scratch *scratch = (offload_scratch *)launch.scratch;
        Packed<Sums> *partials = (Packed<Sums> *)(scratch + 1) + (group * teams + team) * slices;
        if (lane == 0)
            partials[slice] = pack(sums);
        __threadfence();
        __syncthreads();
        if (threadIdx.x == 0) {
            is_last = atomicInc(&scratch->slices_done[group], slices - 1) == slices - 1;
            __threadfence();
        }
        __syncthreads();
        if (!is_last)
            return false;
        sums.clear();
        for (u32 k = lane; k < slices; k += lanes)
            sums.merge(bit_cast<Sums>(read_partial(partials + k)));
        merge(sums);
        return true;
    }
};

// Calls visit(trip, staged) for this lane's trips in [begin, end), which the block stages in turns.
template <int Unroll, class Staged, class Lanes, class Stage, class Visit>
INLINE void visit_staged(const Lanes &me, bool has_point, u64 begin, u64 end, Stage stage,
                         Visit visit)
{
    enum { ROUNDS = sizeof(Staged) <= 16 ? 2 : 1, TRIPS = ROUNDS * OFFLOAD_BLOCK_THREADS };
    __shared__ Staged staged[TRIPS];
    for (; begin < end; begin += TRIPS) {
        const u32 count = u32(combine<OFFLOAD_MIN>(end - begin, u64(TRIPS))),
                  each = (count + me.lanes - 1) >> log_of(me.lanes),
                  stop = has_point ? combine<OFFLOAD_MIN>(count, (me.lane + 1) * each) : 0;
        __syncthreads();
        for (u32 k = threadIdx.x; k < count; k += OFFLOAD_BLOCK_THREADS)
            staged[k] = stage(begin + k);
        __syncthreads();
#pragma unroll Unroll
        for (u32 k = me.lane * each; k < stop; k++)
            visit(begin + k, Staged(staged[k]));
    }
}

template <class Sums, class Staged, bool LanesAdjacent, int Unroll, class Locate, class Stage,
          class Step, class Finish>
INLINE void inner_reduction(const offload_launch &launch, u64 trips, Locate locate, Stage stage,
                            Step step, Finish finish)
{
    const InnerReducer<LanesAdjacent> me(launch);
    const u64 rows = launch.last - launch.first, point = u64(me.group) * me.teams + me.team,
              length = (trips + me.slices - 1) >> log_of(me.slices),
              begin = combine<OFFLOAD_MIN>(me.slice * length, trips),
              end = combine<OFFLOAD_MIN>(begin + length, trips);
    const bool has_point = point < rows * launch.width;
    const auto place = locate(point, launch.first, rows);
    Sums sums;
    sums.clear();
    if constexpr (Staged::is_used) {
        visit_staged<Unroll, Staged>(me, has_point, begin, end, stage,
                                     [&](u64 trip, const Staged &staged)
                                         INLINED { step(place, trip, staged, sums); });
    } else {
        u64 trip = begin + me.lane;
#pragma unroll Unroll
        for (u64 left = has_point ? share_of(end - begin, Team(me.lanes, me.lane)) : 0; left;
             left--) {
            step(place, trip, Staged(), sums);
            trip += me.lanes;
        }
    }
    me.merge(sums);
    if ((me.slices == 1 || me.gather(launch, sums)) && has_point && me.lane == 0)
        finish(place, sums);
}
