// What a loop must be like, whatever it computes, to be a region.
#ifndef OFFLOAD_SHAPE_H
#define OFFLOAD_SHAPE_H

#include "analysis/nest.h"

namespace offload {

// Whether it is still a loop, after a rewrite.
MaybeDiagnostic check_repeats(const Nest &nest);

// Whether it has one test, and a number of trips that is known when it starts.
MaybeDiagnostic check_shape(const Nest &nest);

// Whether the reduction clauses agree with the nest's results.  In clauses.cc.
MaybeDiagnostic check_reductions_in_place(const Nest &nest);
MaybeDiagnostic check_clauses(const Nest &nest);

} // namespace offload

#endif
