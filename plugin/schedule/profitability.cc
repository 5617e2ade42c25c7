// Whether a found loop is large enough to gain from being a region.
#include "analysis/work.h"
#include "ir/graph.h"
#include "schedule/schedule.h"

namespace offload {
namespace {

enum {
    FEWEST_INTERCHANGED = 4096, // as written, a nest with shorter rows runs in vector registers
    FEWEST_POINTS = 64,         // with fewer, the loops inside keep more threads busy,
    LONG_ITERATION = 1 << 20    // if each iteration has this many operations
};

// Each trip of a loop without inner ones touches another element of an array that is small.
bool walks_small_array(const Nest &nest)
{
    int index = *nest.evolution().index(nest.loop()).as_atom();
    return nest.loop()->children.empty() && any_of(nest.accesses(), [&](const Access &access) {
               int64_t stride = access.offset.coefficient(index).as_constant().value_or(0);
               return stride && object_size(access.base) &&
                      always_passes(nest.loop(), {access.block()}) &&
                      object_size(access.base) / std::abs(stride) <
                          OFFLOAD_LEAST_WORK / own_operations(nest.loop());
           });
}

} // namespace

MaybeDiagnostic check_profitability(const Nest &nest)
{
    const Count &count = nest.evolution().count(nest.loop());
    const Directive *directive = nest.request.source.directive;
    if (nest.request.is_marked() || (directive && !directive->precedes_for) ||
        nest.request.is_part_of_range || nest.request.is_search || nest.request.shortcut ||
        !count.known)
        return {};
    auto work = (count.trips() * work_of_iteration(nest.evolution(), nest.loop())).as_constant();
    if ((work && work < OFFLOAD_LEAST_WORK) || walks_small_array(nest))
        return Diagnostic{nest.request.source.location,
                          "it has too little work to gain from threads"};
    return {};
}

std::optional<Poly> breadth_condition(const Nest &nest, const LoopVersion &version)
{
    ScalarEvolution &evolution = nest.evolution();
    Poly trips = evolution.count(nest.loop()).trips();
    if (nest.interchanged && !nest.request.source.directive && nest.function.loops.size() == 2)
        return trips - FEWEST_INTERCHANGED;
    if (nest.request.is_part_of_range || nest.request.is_search || version.flat.size() > 1 ||
        version.teams.empty() || trips.as_constant() >= FEWEST_POINTS)
        return {};
    return evolution.apply(OFFLOAD_GREATER, trips - FEWEST_POINTS,
                           Poly(LONG_ITERATION) - work_of_iteration(evolution, nest.loop()));
}

} // namespace offload
