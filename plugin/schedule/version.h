// One way to run a region: how its loops map to threads, and what it keeps close to them.
#ifndef OFFLOAD_VERSION_H
#define OFFLOAD_VERSION_H

#include "analysis/carried.h"
#include "analysis/dependence.h"

namespace offload {

// An inner loop that only reduces, and makes the same trips for every point.  It is taken out of
// the points' code and run first, so that a block's threads can divide it up as they like.
struct InnerReduction {
    const Loop *loop = nullptr;
    vector<Carried> reductions;
    vector<Value *> staged; // loads that all points make, passed through shared memory

    // The rest is for tiles, whose rows and columns are the last two flat loops.
    vector<const Loop *> columns;  // all loops that run over the columns
    vector<Value *> left, right;   // the operands: what a row, or a column, has in common
    bool left_along_depth = false; // successive trips' operands are adjacent in memory
    bool right_along_depth = false;
    int first_slope = 0, last_slope = 0; // how the columns' bounds move from one row to the next
    Poly first_row_columns;
};

// A point is in the wave whose number is the sum of its flat loops' indices, each times its slope,
// plus the index of a cell loop.  One launch runs a wave, in which a cell loop makes at most one
// trip.
struct Wavefronts {
    vector<int64_t> slopes;
    vector<const Loop *> cells;
    std::map<const Value *, Poly> moments; // for what lies between those: in place of that index
    Poly first, last;
};

// How the lanes of a point divide its code.  Outside these loops all run it, and the first stores.
struct Teams {
    vector<const Loop *> shared; // lanes deal out the iterations; outer ones come first
    vector<const Loop *> sunk;   // a lane runs all of one for each of its trips of the loop inside
    vector<const Loop *> solo;   // only the first lane runs them
    vector<Value *> scratch;     // locals that the lanes have in common
    Poly scratch_bytes = 0;

    bool empty() const { return shared.empty(); }

    // The innermost shared loop that holds this one or is this one, or null.
    const Loop *around(const Loop *loop) const
    {
        while (loop && !contains(shared, loop))
            loop = loop->parent;
        return loop;
    }

    // The shared loops that the lanes of one of its iterations divide.  With null, the outermost.
    vector<const Loop *> within(const Loop *loop) const
    {
        vector<const Loop *> inner = shared;
        erase_if(inner, [&](const Loop *other) { return around(other->parent) != loop; });
        return inner;
    }
};

// Good while its conditions hold.
struct LoopVersion {
    Conditions conditions;
    std::set<const Value *> atomic_on_cpu, atomic_on_gpu; // the updates that must be
    bool needs_census = false; // to have found that iterations share no update
    enum Tracking { untracked, speculative, audit } tracking = untracked;

    vector<const Loop *> flat;     // the outer loop and those under it that make up the points
    const Loop *fastest = nullptr; // the one of them on adjacent threads, if not the last
    Teams teams;
    std::set<const Value *> last_values; // phis of flat or shared loops, which every trip assigns
    InnerReduction inner_reduction;
    Wavefronts waves = {};
    Poly width = 1;      // the points in one outer iteration, at most
    Poly lane_trips = 0; // of the loops that lanes share
    bool lanes_coalesce = false;

    vector<Value *> held;           // updates kept in a register until their loop ends
    vector<Value *> reduced_arrays; // updates summed in shared memory until the block ends
    std::map<const Value *, const Value *>
        forwarded;                     // to a load, from the store in the trip before
    std::set<const Value *> read_only; // loads of what the region does not write
    vector<Value *> unaliased;         // inputs that are as good as `restrict`
    vector<Value *> early;             // loads made for several points before any of them runs
    int points_ahead = 1;              // with scans, all that a thread has
    bool has_bands = false;            // a thread's points lie in successive rows

    const Loop *fastest_loop() const { return fastest ? fastest : flat.back(); }
    bool has_waves() const { return !waves.cells.empty(); }
    bool has_tiles() const { return !inner_reduction.columns.empty(); }

    // The loop at whose end a held update reaches memory.
    const Loop *holder_of(const Value *store) const
    {
        const Loop *loop = store->block->loop;
        return contains(teams.sunk, loop->parent) ? loop->parent : loop;
    }

    // Whether a thread runs one trip of the loop at a time, found from its number.
    bool is_numbered(const Loop *loop) const
    {
        return loop && (contains(flat, loop) || contains(inner_reduction.columns, loop) ||
                        loop == inner_reduction.loop);
    }
};

} // namespace offload

#endif
