// The steps that build a region's versions, and the questions that they share with the back end.
#ifndef OFFLOAD_SCHEDULE_H
#define OFFLOAD_SCHEDULE_H

#include "legality/legality.h"
#include "schedule/version.h"

namespace offload {

struct Schedule {
    vector<LoopVersion> versions; // the best first
    Conditions pays = {};         // without these, threads would be slower than the loop as written
};

// What a run finds out before it chooses a version.
struct Inspections {
    bool has_inspector, has_census;
};

// ---- schedule.cc ----

Schedule choose_schedule(const Nest &nest, const Legality &legality, Inspections inspections);

// The version that gives each iteration a thread, and assumes nothing.
LoopVersion general_version(const Nest &nest, const Legality &legality);

// Empty if a GPU can run it.
string why_cpu_only(const Nest &nest);

// Whether an iteration may stop, and ask for the loop as written.
bool may_veto(const Nest &nest, const Legality &legality, const LoopVersion &version);

// The most points that a thread of a scan takes.
enum { MOST_SCANNED_POINTS = 32 };

// ---- profitability.cc ----

// Why the loop could never gain from being a region.
MaybeDiagnostic check_profitability(const Nest &nest);

// If a few long iterations would leave most threads idle, the condition that there are enough.
std::optional<Poly> breadth_condition(const Nest &nest, const LoopVersion &version);

// ---- sharing.cc ----

enum { SHORTEST_SHARED = 16 }; // trips; shorter loops are better unrolled by one thread

const Result *result_holding(const Nest &nest, const Value *value);

// Whether the loop's trips are counted beforehand, and are enough to deal out.
bool is_shareable(const Nest &nest, const Loop *loop);

// Whether the loop's scalars allow its iterations on different threads.  Only `lanes` can reduce
// into a variable of the iteration around.  Given a version, which is spoilt on failure, they may
// also leave last values.
bool scalars_allow(const Nest &nest, const Loop *loop, bool lanes, LoopVersion *version = nullptr);

// Proves the loop parallel in memory, and takes on the conditions.  The locals that it writes must
// be its trips' own, or join `scratch` if there is one.  On failure the version is spoilt.
bool adopt_loop(const Nest &nest, const Legality &legality, LoopVersion &version, const Loop *loop,
                Atomics atomics, vector<Value *> *scratch = nullptr);

// Whether a minimum or maximum of the loop's own may end with the wrong zero if lanes share it.
bool zeros_need_order(const Nest &nest, const Loop *loop);

// The points in one iteration of the first of these loops, whose trips are fixed.
Poly width_of(const Nest &nest, const vector<const Loop *> &flat);

// Whether successive iterations of the loop make the access to adjacent memory.
bool is_adjacent(const Nest &nest, const Access &access, const Loop *loop);

// How many of the accesses within `scope` do.
int adjacency(const Nest &nest, const Loop *scope, const Loop *loop);

// Whether the accesses never meet, under the conditions, to which a check may be added.
bool keep_apart(const Nest &nest, const Access &write, const Access &other, Conditions &conditions);

// The access that a load or store makes.
const Access &access_of(const Nest &nest, const Value *value);

// Whether the value is a counter of a loop that the version numbers.
bool is_numbered_counter(const Nest &nest, const LoopVersion &version, Value *value);

// The roots and what they are computed from, in the function's order, as far back as `given`.  A
// numbered loop's counter comes from its first value alone, and its other phis from nothing.
vector<Value *> slice_of(const Nest &nest, const LoopVersion &version, vector<Value *> roots,
                         const vector<Value *> &given = {});

// Whether the value can be computed away from its place, given its arguments and unchanged memory.
bool is_movable(const Nest &nest, const LoopVersion &version, Value *value);

// Whether all that touches the local is among the accesses that name it.
bool is_confined(const Nest &nest, Value *local);

// Whether each trip of the loop can have the local that it accesses to itself.
bool is_local_to_trip(const Nest &nest, const Loop *loop, Value *local, Conditions &conditions);

// ---- teams.cc ----

// Has lanes share what they can of these loops and of those inside them.  It fails, and spoils the
// version, only `with_scratch`: if no team then has any.
bool choose_teams(const Nest &nest, const Legality &legality, LoopVersion &version,
                  const vector<Loop *> &loops, bool with_scratch);

// Whether errno may show which of the loop's trips came last.
bool has_ordered_errors(const Nest &nest, const Loop *loop);

// Whether the loop's trips can be found just before `outer`, which holds it.
bool is_counted_before(const Nest &nest, const Loop *loop, const Loop *outer);

// Whether the lanes that share the loop combine something when it ends.
bool combines_lanes(const Nest &nest, const LoopVersion &version, const Loop *loop);

// ---- wavefronts.cc ----

// A version with only its flat loops, its waves and the conditions for them.
std::optional<LoopVersion> find_wavefronts(const Nest &nest, const Legality &legality);

// ---- inner_reduction.cc ----

// Makes the loop inside the last flat one an inner reduction, if it can be.
bool choose_inner_reduction(const Nest &nest, const Legality &legality, LoopVersion &version);

// Takes `loop` as the inner reduction, with the sums that it holds.  On failure the version is
// spoilt.
bool adopt_inner_reduction(const Nest &nest, const Legality &legality, LoopVersion &version,
                           const Loop *loop);

// What one trip of the inner reduction must compute.
vector<Value *> inner_reduction_roots(const Nest &nest, const LoopVersion &version);

// ---- tiles.cc ----

// The tiled version of a version that has only its flat loops so far.
std::optional<LoopVersion> find_tiles(const Nest &nest, const Legality &legality,
                                      const LoopVersion &flat);

// ---- traffic.cc ----

// Holds the updates in the loop whose address does not change as it runs.
void hold_updates(const Nest &nest, const Legality &legality, LoopVersion &version,
                  const Loop *loop);
bool is_held(const Nest &nest, const LoopVersion &version, const Value *access);

// Whether it is a sum, and nothing in the loop can tell that it reaches memory late.
bool can_delay_sum(const Nest &nest, const Legality &legality, const Access &write,
                   const Loop *loop, Conditions &conditions);

void forward_stores(const Nest &nest, LoopVersion &version);
void choose_array_reductions(const Nest &nest, const Legality &legality, LoopVersion &version);
void choose_early_loads(const Nest &nest, const Legality &legality, LoopVersion &version);
void mark_read_only(const Nest &nest, const Legality &legality, Inspections inspections,
                    LoopVersion &version);
void mark_unaliased(const Nest &nest, const Legality &legality, Inspections inspections,
                    LoopVersion &version);

} // namespace offload

#endif
