// What lets GCC vectorise or unroll the loops of a region's CPU version.
#ifndef OFFLOAD_CPU_VECTORS_H
#define OFFLOAD_CPU_VECTORS_H

#include "codegen/interface.h"

namespace offload {

// Whether no iteration of this innermost loop touches memory that another writes.
bool is_free_of_dependences(const Region &region, const LoopVersion &version, const Loop *loop);

// Whether one of its loops has hundreds of accesses that do not walk along memory.
bool is_too_large_to_vectorise(const Region &region);

// Whether the loop may also be marked `ivdep`.
bool may_promise_independence(const Region &region, const LoopVersion &version, const Loop *loop);

enum { FEWEST_IN_STRIPS = 128 }; // trips; with fewer, combining the lanes costs what they save

// Two kinds of innermost loop run faster in strips of a fixed number of trips:
//
//   GCC keeps a floating-point reduction in order, which makes it scalar.  It is spread over an
//   array of partial values instead, one for each trip of a strip.
//
//   A histogram cannot be vectorised, so the processor looks too few trips ahead to hide the
//   latency of memory.  A strip is unrolled, and prefetches the input.
struct Strips {
    const Loop *loop;
    int size = 0;
    vector<Carried> spread = {};
    vector<const Value *> reduced_arrays = {}; // all of the loop's updates that threads may share
    vector<std::pair<const Value *, int64_t>> streams = {}; // an address, and its stride
};

std::optional<Strips> plan_strips(Interface &interface, const LoopVersion &version,
                                  const Loop *loop);

// `a` combined with `b`, for floating-point variables, without a call.
tree combine_reals(offload_combiner combiner, tree a, tree b);

// The combiner that a call to fmin or fmax stands for.
std::optional<offload_combiner> extremum_called(const Value *value);

// The inner loop of a nest that was interchanged for the GPU's sake, if the CPU can change it back.
const Loop *row_loop_for_cpu(const Region &region);

} // namespace offload

#endif
