// The stages from a loop request to a region.
#ifndef OFFLOAD_PIPELINE_H
#define OFFLOAD_PIPELINE_H

#include "region/region.h"

namespace offload {

using Planned = Expected<std::unique_ptr<const Region>>;

// Lifts and simplifies the loop.  Fails if it has what a GPU cannot do.
Expected<std::unique_ptr<Nest>> lift_nest(const LoopRequest &request);

// The rest of the stages.  On failure the nest stays with the caller, as far as it was transformed.
Planned plan_region(std::unique_ptr<Nest> &nest);

// Lifts the loop afresh, and applies the change before the rest.  Null if a stage objects.
std::unique_ptr<const Region> plan_piece(const LoopRequest &request,
                                         const std::function<bool(Nest &)> &change);

// For a nest that is a piece already.  Null too if it could fail once it has started.
std::unique_ptr<const Region> plan_piece(std::unique_ptr<Nest> nest);

} // namespace offload

#endif
