// Device code: runs a contraction in tiles, each thread with a rectangle of sums in registers.
//
// The kernel supplies `Sums`, locate and finish as for an inner reduction, and:
//   left(place, trip), right(place, trip)    the operands that a row, or a column, has in common
//   step(left, right, sums)                  one trip
//   expect(place)                            prefetches what finish will load
// `Sign` is 1 if the step only adds left * right to a float or a double, and may fuse the two
// operations; -1 if it subtracts that; and else 0.
//
// While a block works through the stage of trips that it has in shared memory, it fetches the next.
// Every kind of tile makes a point's trips in order, so the choice of one never shows in a result.

enum { TILE = OFFLOAD_TILE, TILE_THREADS = 16 };

INLINE void prefetch(ptr address)
{
    asm volatile("prefetch.L2 [%0];" : : "l"(address));
}

// One side's operands for a stage.
template <class Operands, int Items, int Trips> struct alignas(16) Panel {
    Operands at[Trips][Items + 4]; // the surplus spreads the trips over the banks
};

// What a thread brings to a panel.  Adjacent threads fetch DEEP trips of an item, then of the next.
template <class Operands, int Items, int Trips, bool AlongDepth> struct Fetched {
    enum {
        COUNT = Items * Trips / OFFLOAD_BLOCK_THREADS,
        // More would collide in the banks, which matters less to a small tile than its loads do.
        DEEPEST = Items >= TILE ? 8 : 64 / sizeof(Operands),
        DEEP = !AlongDepth       ? 1
               : DEEPEST < Trips ? DEEPEST
                                 : Trips
    };
    Operands operands[COUNT];

    // Both add up over the thread and k, which leaves constants to the unrolled loops.
    INLINE i32 item_of(u32 n) { return n / DEEP % Items; }
    INLINE i32 trip_of(u32 n) { return n / (DEEP * Items) * DEEP + n % DEEP; }

    template <class Visit> INLINE void for_each(Visit visit)
    {
        const u32 thread = threadIdx.x;
#pragma unroll
        for (u32 k = 0; k < COUNT; k++)
            visit(k, item_of(thread) + item_of(k * OFFLOAD_BLOCK_THREADS),
                  trip_of(thread) + trip_of(k * OFFLOAD_BLOCK_THREADS));
    }

    // Trips before `least` get its operands.
    template <class Get> __device__ __forceinline__ Fetched(i32 base, i32 least, Get get)
    {
        for_each([&](u32 k, i32 item, i32 trip) INLINED {
            operands[k] = get(item, base + trip < least ? least : base + trip);
        });
    }

    __device__ __forceinline__ void put(Panel<Operands, Items, Trips> &panel) const
    {
        for_each([&](u32 k, i32 item, i32 trip) INLINED { panel.at[trip][item] = operands[k]; });
    }
};

// What one of `Threads` threads takes from one trip of a panel, in runs of up to 16 bytes.
template <class Operands, int Items, int Threads> struct Taken {
    enum {
        COUNT = Items / Threads,
        LONGEST = sizeof(Operands) <= 4 ? 4 : 16 / sizeof(Operands),
        RUN = COUNT < LONGEST ? COUNT : LONGEST
    };
    struct alignas(RUN * sizeof(Operands)) Run {
        Operands items[RUN];
    };
    Operands operands[COUNT];

    INLINE u32 item(u32 thread, u32 k) { return (k / RUN * Threads + thread) * RUN + k % RUN; }

    __device__ __forceinline__ void take(const Operands *trip, u32 thread)
    {
#pragma unroll
        for (u32 k = 0; k < COUNT; k += RUN) {
            const Run run = *(const Run *)(trip + item(thread, k));
#pragma unroll
            for (u32 m = 0; m < RUN; m++)
                operands[k + m] = run.items[m];
        }
    }
};

template <class Left, class Right, int Height, int Width> struct Stage {
    enum {
        HEIGHT = Height,
        WIDTH = Width,
        // Two stages must fit in the 48 KiB that a block gets without asking.
        TRIPS = (sizeof(Left) + sizeof(Right) <= 16 ? 8 * TILE : 4 * TILE) / Height
    };
    typedef Taken<Left, Height, TILE_THREADS> Lefts;
    template <int Threads> using Rights = Taken<Right, Width, Threads>;

    Panel<Left, Height, TRIPS> lefts;
    Panel<Right, Width, TRIPS> rights;
};

// A thread's part of a tile, for any step.  The block is a square of threads.
template <class Sums, class Stage> struct SteppedTile {
    typedef typename Stage::Lefts Lefts;
    typedef typename Stage::template Rights<TILE_THREADS> Rights;
    enum { ROWS = Lefts::COUNT, COLUMNS = Rights::COUNT };

    Sums sums[ROWS][COLUMNS];

    // A trip is taken before the one before it is made, so that there is work after a barrier.
    Lefts lefts;
    Rights rights;
    bool has_taken = false; // a product could start from zeros, but that is 10% slower

    // Shared memory serves 16 bytes a lane twice as fast if lanes 1 or 2 apart want the same.
    INLINE u32 down() { return threadIdx.x / 64 * 4 + threadIdx.x / 16 % 2 * 2 + threadIdx.x % 2; }
    INLINE u32 across() { return threadIdx.x / 32 % 2 * 8 + threadIdx.x / 2 % 8; }
    INLINE u32 column(u32 k) { return Rights::item(across(), k); }

    template <class Step>
    __device__ __forceinline__ void advance(const Stage &stage, u32 trip, Step step)
    {
        Lefts next_lefts;
        Rights next_rights;
        next_lefts.take(stage.lefts.at[trip % Stage::TRIPS], down());
        next_rights.take(stage.rights.at[trip % Stage::TRIPS], across());
        if (has_taken)
#pragma unroll
            for (u32 k = 0; k < ROWS * COLUMNS; k++)
                step(lefts.operands[k / COLUMNS], rights.operands[k % COLUMNS],
                     sums[k / COLUMNS][k % COLUMNS]);
        lefts = next_lefts;
        rights = next_rights;
        has_taken = true;
    }

    template <class Step> __device__ __forceinline__ void run(const Stage &stage, Step step)
    {
#pragma unroll
        for (u32 trip = 0; trip < Stage::TRIPS; trip++)
            advance(stage, trip, step);
    }

    template <class Step>
    __device__ __forceinline__ void run_last(const Stage &stage, u32 first, Step step)
    {
#pragma unroll 1
        for (u32 trip = first; trip <= Stage::TRIPS; trip++)
            advance(stage, trip, step);
    }
};

#if __CUDA_ARCH__ >= 900
// A warp adds to 16 by 8 sums the products of four trips, each as a fused multiply-add.  Lane
// 4 * g + t gives trip t of rows g and g + 8 and of column g.  It has columns 2 * t and 2 * t + 1
// of those rows.
INLINE void multiply_add(double &c0, double &c1, double &c2, double &c3, double a0, double a1,
                         double b)
{
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
        : "d"(a0), "d"(a1), "d"(b));
}

// A thread's part of a tile on the tensor cores, for a step that adds the product of two doubles,
// or with a Sign of -1 subtracts it.  The block is 2 by 4 warps.
template <class Sums, class Stage, int Sign> struct TensorTile {
    typedef typename Stage::Lefts Lefts;
    typedef typename Stage::template Rights<2 * TILE_THREADS> Rights;
    enum { ROWS = Lefts::COUNT, COLUMNS = 2 * Rights::COUNT, AT_ONCE = 4 };

    Sums sums[ROWS][COLUMNS];

    // Taken and not yet multiplied, so that there is work to do straight after a barrier.
    Lefts lefts;
    Rights rights;

    INLINE u32 down() { return threadIdx.x / 128 * 8 + threadIdx.x / 4 % 8; }
    INLINE u32 across(u32 in_warp) { return threadIdx.x / WARP % 4 * 8 + in_warp; }
    INLINE u32 column(u32 k) { return Rights::item(across(threadIdx.x % 4 * 2 + k % 2), k / 2); }

    template <class Record> INLINE double &only(Record &record) { return (double &)record; }

    __device__ __forceinline__ TensorTile() { leave_out(); }

    // Makes this lane's trip add -0.0, which changes no sum, not even the sign of a zero.
    __device__ __forceinline__ void leave_out()
    {
#pragma unroll
        for (auto &left : lefts.operands)
            left = {Sign * -0.0};
#pragma unroll
        for (auto &right : rights.operands)
            right = {0.0};
    }

    __device__ __forceinline__ void multiply()
    {
#pragma unroll
        for (u32 k = 0; k < ROWS * COLUMNS / 4; k++) {
            const u32 i = k / Rights::COUNT * 2, j = k % Rights::COUNT * 2;
            multiply_add(only(sums[i][j]), only(sums[i][j + 1]), only(sums[i + 1][j]),
                         only(sums[i + 1][j + 1]), Sign * only(lefts.operands[i]),
                         Sign * only(lefts.operands[i + 1]), only(rights.operands[j / 2]));
        }
    }

    __device__ __forceinline__ void advance(const Stage &stage, u32 first)
    {
#pragma unroll
        for (u32 base = 0; base < Stage::TRIPS; base += AT_ONCE) {
            const u32 trip = base + threadIdx.x % AT_ONCE;
            Lefts next_lefts;
            Rights next_rights;
            next_lefts.take(stage.lefts.at[trip], down());
            next_rights.take(stage.rights.at[trip], across(threadIdx.x / 4 % 8));
            multiply();
            lefts = next_lefts;
            rights = next_rights;
            if (trip < first)
                leave_out();
        }
    }

    template <class Step> __device__ __forceinline__ void run(const Stage &stage, Step)
    {
        advance(stage, 0);
    }

    template <class Step>
    __device__ __forceinline__ void run_last(const Stage &stage, u32 first, Step)
    {
        advance(stage, first);
        multiply();
    }
};
#else
template <class Sums, class Stage, int Sign> using TensorTile = SteppedTile<Sums, Stage>;
#endif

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

template <class Sums, class Left, class Right, bool LeftAlongDepth, bool RightAlongDepth, int Sign>
struct Tiles {
    // The step is short, and the registers hold twice as many sums, each operand serving more.
    enum { MAY_BE_WIDE = Sign != 0 && sizeof(Sums) == sizeof(float) };

    template <int Height, int Width = Height> union Shared {
        Stage<Left, Right, Height, Width> stages[2];
        Sums band[TILE_THREADS][Width + 4];
    };

    template <class Stage> INLINE auto make_tile()
    {
        if constexpr (Sign != 0 && sizeof(Sums) == sizeof(double))
            return TensorTile<Sums, Stage, Sign>();
        else
            return SteppedTile<Sums, Stage>();
    }

    // left and right take an item of the tile and a trip.  The last stage ends with the last trip,
    // so it may begin with some that have been made, or that there are not.
    template <class Stage, class GetLeft, class GetRight, class Step>
    INLINE auto sum(Stage *stages, i32 trips, GetLeft left, GetRight right, Step step)
    {
        enum { ANY = -0x7fffffff - 1 };
        typedef Fetched<Left, Stage::HEIGHT, Stage::TRIPS, LeftAlongDepth> Lefts;
        typedef Fetched<Right, Stage::WIDTH, Stage::TRIPS, RightAlongDepth> Rights;
        auto tile = make_tile<Stage>();
#pragma unroll
        for (u32 k = 0; k < tile.ROWS * tile.COLUMNS; k++)
            tile.sums[k / tile.COLUMNS][k % tile.COLUMNS].clear();

        const i32 last = trips - Stage::TRIPS;
        i32 base = combine<OFFLOAD_MIN>(0, last);
        u32 now = 0;
        auto put = [&](const Lefts &lefts, const Rights &rights) INLINED {
            lefts.put(stages[now].lefts);
            rights.put(stages[now].rights);
        };
        put(Lefts(base, 0, left), Rights(base, 0, right));
#pragma unroll 1
        while (base < last) {
            base = combine<OFFLOAD_MIN>(base + Stage::TRIPS, last);
            const Lefts lefts(base, ANY, left);
            const Rights rights(base, ANY, right);
            __syncthreads(); // after the loads, or ptxas would put them off to save registers
            tile.run(stages[now], step);
            now ^= 1;
            put(lefts, rights);
        }
        __syncthreads();
        tile.run_last(stages[now], u32(-trips) % Stage::TRIPS, step);
        __syncthreads();
        return tile;
    }

    // Calls expect(row, column) and finish(row, column, sums), with adjacent columns on adjacent
    // threads.  The sums get there through shared memory, in bands of one row from each thread.
    template <int Height, int Width, class Tile, class Expect, class Finish>
    INLINE void deliver(Shared<Height, Width> &shared, const Tile &tile, Expect expect,
                        Finish finish)
    {
        enum { AT_ONCE = OFFLOAD_BLOCK_THREADS / Width };
        const u32 first = threadIdx.x / Width, column = threadIdx.x % Width;
#pragma unroll 1
        for (u32 band = 0; band < Tile::ROWS; band++) {
#pragma unroll 1
            for (u32 k = 0; k < TILE_THREADS; k += AT_ONCE)
                expect(Tile::Lefts::item(first + k, band), column);
#pragma unroll
            for (u32 row = 0; row < Tile::ROWS; row++) // registers have no variable index
                if (row == band)
#pragma unroll
                    for (u32 k = 0; k < Tile::COLUMNS; k++)
                        shared.band[Tile::down()][Tile::column(k)] = tile.sums[row][k];
            __syncthreads();
#pragma unroll 2
            for (u32 k = 0; k < TILE_THREADS; k += AT_ONCE)
                finish(Tile::Lefts::item(first + k, band), column, shared.band[first + k][column]);
            __syncthreads();
        }
    }
};

// Where a tile lies.
template <int Loops> struct Frame {
    Place<Loops> plane;
    i64 top, bottom, start, end;

    __device__ __forceinline__ Place<Loops> at(i64 i, i64 j) const
    {
        Place<Loops> place = plane;
        place.number[Loops - 2] = i;
        place.number[Loops - 1] = j;
        return place;
    }

    __device__ __forceinline__ Place<Loops> nearest(u32 row, u32 column) const
    {
        return at(combine<OFFLOAD_MIN>(top + row, bottom),
                  combine<OFFLOAD_MIN>(start + column, end));
    }
};

// With two flat loops, the rows are the launch's iterations.  With more, each iteration has
// `planes` planes of `rows` rows.  Past an edge, a tile fetches the edge's operands again.
template <class Tiles, int Loops, class Columns, class Locate, class Left, class Right, class Step,
          class Expect, class Finish>
INLINE void contract(const offload_launch &launch, u64 planes, u64 rows, Columns columns, i32 trips,
                     Locate locate, Left left, Right right, Step step, Expect expect, Finish finish)
{
    const i64 first_row = Loops == 2 ? launch.first : 0,
              last_row = (Loops == 2 ? launch.last : rows) - 1;
    const u64 height = last_row - first_row + 1,
              width = columns.last(first_row, last_row) - columns.first(first_row, last_row) + 1,
              all_planes = Loops == 2 ? 1 : planes * (launch.last - launch.first);
    __shared__ Frame<Loops> posted; // in registers, it would crowd the sums

    auto run_tile = [&](auto &shared, const Frame<Loops> &frame) INLINED {
        if (threadIdx.x == 0)
            posted = frame;
        const auto tile = Tiles::sum(
            shared.stages, trips,
            [&](u32 row, i32 trip) INLINED { return left(frame.nearest(row, 0), trip); },
            [&](u32 column, i32 trip) INLINED { return right(frame.nearest(0, column), trip); },
            step);
        const Frame<Loops> again = posted;
        auto if_inside = [&](auto &visit) INLINED {
            return [&](u32 row, u32 column, const auto &...sums) INLINED {
                const i64 i = again.top + row, j = again.start + column;
                if (i <= again.bottom && j >= columns.first(i, i) && j <= columns.last(i, i))
                    visit(again.at(i, j), sums...);
            };
        };
        Tiles::deliver(shared, tile, if_inside(expect), if_inside(finish));
    };
    auto run_tiles = [&](auto &shared) INLINED {
        const i64 tall = shared.stages[0].HEIGHT, broad = shared.stages[0].WIDTH;
        const u64 down = (height - 1) / tall + 1, across = (width - 1) / broad + 1;
        for (u64 number = blockIdx.x; number < down * across * all_planes; number += gridDim.x) {
            u64 rest = number;
            const i64 skipped = broad * split(rest, across),
                      top = first_row + tall * split(rest, down),
                      bottom = combine<OFFLOAD_MIN>(top + tall - 1, last_row),
                      start = columns.first(top, bottom) + skipped, end = columns.last(top, bottom);
            if (start <= end)
                run_tile(shared, {locate(rest, launch.first, 0), top, bottom, start, end});
        }
    };

    // The runtime has chosen a side that gives the GPU enough tiles, and half a tile's points for a
    // block.  A tile that would be half empty is too large all the same.
    auto suits = [&](u64 side) {
        return 2 * launch.block_points >= side * side && 2 * height > side && 2 * width > side;
    };
    // Wide tiles are a little faster.  With fewer or narrower planes, what is idle costs more.
    enum { WIDE_POINTS = 3 << 22, WIDE_COLUMNS = 16 * TILE };
    __shared__ union {
        typename Tiles::template Shared<TILE, Tiles::MAY_BE_WIDE ? 2 * TILE : TILE> wide;
        typename Tiles::template Shared<TILE> large;
        typename Tiles::template Shared<TILE / 2> medium;
        typename Tiles::template Shared<TILE / 4> small;
    } shared;
    if constexpr (Tiles::MAY_BE_WIDE)
        if (suits(TILE) && width >= WIDE_COLUMNS && height * width * all_planes >= WIDE_POINTS)
            return run_tiles(shared.wide);
    if (suits(TILE))
        run_tiles(shared.large);
    else if (suits(TILE / 2))
        run_tiles(shared.medium);
    else
        run_tiles(shared.small);
}
