// The rewrites that bring a nest into the form that can run in parallel.
#ifndef OFFLOAD_TRANSFORM_H
#define OFFLOAD_TRANSFORM_H

#include "analysis/nest.h"

namespace offload {

// Each returns what stops the loop from being a region, if anything.
MaybeDiagnostic expand_payloads(Nest &nest);          // payloads.cc
MaybeDiagnostic privatize_arrays(Nest &nest);         // privatize.cc
MaybeDiagnostic promote_scalars(Nest &nest);          // promote_scalars.cc
MaybeDiagnostic manage_heap(Nest &nest);              // heap.cc
MaybeDiagnostic hoist_bounds(Nest &nest);             // hoist.cc
MaybeDiagnostic canonicalise_shared_sums(Nest &nest); // sums.cc
MaybeDiagnostic find_results(Nest &nest);             // results.cc
MaybeDiagnostic bound_variable_arrays(Nest &nest);    // variable_arrays.cc

// For a variable-length array that is declared before the loop: its bytes, and a local to take its
// place, whose length joins `array_sizes`.
Poly size_of_variable_array(Nest &nest, const Value *address);
Value *privatize_variable_array(Nest &nest, const Value *address);

} // namespace offload

#endif
