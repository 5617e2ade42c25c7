// Device code: runs a contraction in square tiles, each thread with 8 by 8 sums in registers.
//
// The kernel supplies `Sums`, locate and finish as for an inner reduction, and:
//   left(place, trip), right(place, trip)    the operands that a row, or a column, has in common
//   step(left, right, sums)                  one trip
// While a block works through the trips that it has in shared memory, it fetches the next ones.

enum { TILE = OFFLOAD_TILE, TILE_THREADS = 16, TILE_EACH = TILE / TILE_THREADS };

// One side's operands for `Trips` trips of a tile.  Adjacent threads fetch adjacent trips if
// AlongDepth, and else adjacent items.  They read back runs of up to 16 bytes.
template <class Operands, int Trips, bool AlongDepth> struct Panel {
    enum {
        RUN = sizeof(Operands) <= 4 ? 4 : 16 / sizeof(Operands),
        FETCHES = TILE * Trips / OFFLOAD_BLOCK_THREADS
    };
    struct alignas(RUN * sizeof(Operands)) Run {
        Operands items[RUN];
    };
    Run runs[Trips][TILE / RUN + 1]; // one more, to spread the trips over the banks

    INLINE u32 fetched_item(u32 k)
    {
        return AlongDepth ? threadIdx.x / Trips + k * (OFFLOAD_BLOCK_THREADS / Trips)
                          : threadIdx.x % TILE;
    }
    INLINE u32 fetched_trip(u32 k)
    {
        return AlongDepth ? threadIdx.x % Trips
                          : threadIdx.x / TILE + k * (OFFLOAD_BLOCK_THREADS / TILE);
    }
    INLINE u32 owned_item(u32 thread, u32 k)
    {
        return (k / RUN * TILE_THREADS + thread) * RUN + k % RUN;
    }

    __device__ void put(const Operands *fetched)
    {
#pragma unroll
        for (u32 k = 0; k < FETCHES; k++)
            ((Operands *)runs[fetched_trip(k)])[fetched_item(k)] = fetched[k];
    }

    __device__ void take(u32 trip, u32 thread, Operands *owned) const
    {
#pragma unroll
        for (u32 k = 0; k < TILE_EACH; k += RUN) {
            const Run run = runs[trip][k / RUN * TILE_THREADS + thread];
#pragma unroll
            for (u32 m = 0; m < RUN; m++)
                owned[k + m] = run.items[m];
        }
    }
};

// Row r has the columns from FirstSlope * r to in_first_row - 1 + LastSlope * r.
template <int FirstSlope, int LastSlope> struct Columns {
    i64 in_first_row;

    // Of all rows from `top` to `bottom`.
    __device__ i64 first(i64 top, i64 bottom) const
    {
        return FirstSlope * (FirstSlope > 0 ? top : bottom);
    }
    __device__ i64 last(i64 top, i64 bottom) const
    {
        return in_first_row - 1 + LastSlope * (LastSlope > 0 ? bottom : top);
    }
};

template <class Sums, class Left, class Right, bool LeftAlongDepth, bool RightAlongDepth>
struct Tile {
    enum { TRIPS = sizeof(Left) + sizeof(Right) <= 16 ? 8 : 4 };
    typedef Panel<Left, TRIPS, LeftAlongDepth> Lefts;
    typedef Panel<Right, TRIPS, RightAlongDepth> Rights;

    Sums sums[TILE_EACH][TILE_EACH];

    template <class Step>
    __device__ __forceinline__ void make_trip(const Lefts &lefts, const Rights &rights, u32 trip,
                                              Step step)
    {
        Left left[TILE_EACH];
        Right right[TILE_EACH];
        lefts.take(trip, threadIdx.x / TILE_THREADS, left);
        rights.take(trip, threadIdx.x % TILE_THREADS, right);
#pragma unroll
        for (u32 k = 0; k < TILE_EACH * TILE_EACH; k++)
            step(left[k / TILE_EACH], right[k % TILE_EACH], sums[k / TILE_EACH][k % TILE_EACH]);
    }

    // left and right take an item of this tile and a trip.
    template <class GetLeft, class GetRight, class Step>
    __device__ __forceinline__ void sum(u32 trips, GetLeft left, GetRight right, Step step)
    {
        __shared__ Lefts lefts[2];
        __shared__ Rights rights[2];
        Left next_left[Lefts::FETCHES];
        Right next_right[Rights::FETCHES];
        auto fetch = [&](u32 base) INLINED {
#pragma unroll
            for (u32 k = 0; k < Lefts::FETCHES; k++) {
                next_left[k] = left(Lefts::fetched_item(k),
                                    combine<OFFLOAD_MIN>(base + Lefts::fetched_trip(k), trips - 1));
                next_right[k] =
                    right(Rights::fetched_item(k),
                          combine<OFFLOAD_MIN>(base + Rights::fetched_trip(k), trips - 1));
            }
        };
        auto put = [&](u32 buffer) INLINED {
            lefts[buffer].put(next_left);
            rights[buffer].put(next_right);
            __syncthreads();
        };
#pragma unroll
        for (u32 k = 0; k < TILE_EACH * TILE_EACH; k++)
            sums[k / TILE_EACH][k % TILE_EACH].clear();
        fetch(0);
        put(0);
        u32 buffer = 0;
#pragma unroll 1
        for (u32 next = TRIPS; next <= trips; next += TRIPS) {
            fetch(next);
#pragma unroll
            for (u32 trip = 0; trip < TRIPS; trip++)
                make_trip(lefts[buffer], rights[buffer], trip, step);
            put(buffer ^= 1);
        }
#pragma unroll 1
        for (u32 trip = 0; trip < trips % TRIPS; trip++)
            make_trip(lefts[buffer], rights[buffer], trip, step);
        __syncthreads();
    }

    // Calls finish(row, column, sums) for this thread's items.  The loop is not unrolled, so it
    // works on a copy, which leaves the sums themselves in registers.
    template <class Finish> __device__ __forceinline__ void deliver(Finish finish) const
    {
        Sums copy[TILE_EACH * TILE_EACH];
#pragma unroll
        for (u32 k = 0; k < TILE_EACH * TILE_EACH; k++)
            copy[k] = sums[k / TILE_EACH][k % TILE_EACH];
#pragma unroll 1
        for (u32 k = 0; k < TILE_EACH * TILE_EACH; k++)
            finish(Lefts::owned_item(threadIdx.x / TILE_THREADS, k / TILE_EACH),
                   Rights::owned_item(threadIdx.x % TILE_THREADS, k % TILE_EACH), copy[k]);
    }
};

// With two flat loops, the rows are the launch's iterations.  With more, each iteration has
// `planes` planes of `rows` rows.  Past an edge, a tile fetches the edge's operands again.
template <class Tile, int Loops, class Columns, class Locate, class Left, class Right, class Step,
          class Finish>
INLINE void contract(const offload_launch &launch, u64 planes, u64 rows, Columns columns, u32 trips,
                     Locate locate, Left left, Right right, Step step, Finish finish)
{
    const i64 first_row = Loops == 2 ? launch.first : 0,
              last_row = (Loops == 2 ? launch.last : rows) - 1;
    const u64 down = (last_row - first_row) / TILE + 1,
              across =
                  (columns.last(first_row, last_row) - columns.first(first_row, last_row)) / TILE +
                  1,
              count = down * across * (Loops == 2 ? 1 : planes * (launch.last - launch.first));
    for (u64 number = blockIdx.x; number < count; number += gridDim.x) {
        u64 rest = number;
        const i64 skipped = TILE * split(rest, across), top = first_row + TILE * split(rest, down),
                  bottom = combine<OFFLOAD_MIN>(top + TILE - 1, last_row),
                  start = columns.first(top, bottom) + skipped, end = columns.last(top, bottom);
        if (start > end)
            continue;
        const Place<Loops> plane = locate(rest, launch.first, 0);
        auto at = [&](u32 row, u32 column) INLINED {
            Place<Loops> place = plane;
            place.number[Loops - 2] = combine<OFFLOAD_MIN>(top + row, bottom);
            place.number[Loops - 1] = combine<OFFLOAD_MIN>(start + column, end);
            return place;
        };
        Tile tile;
        tile.sum(
            trips, [&](u32 row, u32 trip) INLINED { return left(at(row, 0), trip); },
            [&](u32 column, u32 trip) INLINED { return right(at(0, column), trip); }, step);
        tile.deliver([&](u32 row, u32 column, const auto &sums) INLINED {
            const i64 i = top + row, j = start + column;
            if (i <= bottom && j >= columns.first(i, i) && j <= columns.last(i, i))
                finish(at(row, column), sums);
        });
    }
}
