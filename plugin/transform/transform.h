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

// The bytes of a variable-length array that is declared before the loop.
Poly size_of_variable_array(Nest &nest, const Value *address);

// A local of so many bytes.  Unless they are constant, they join `array_sizes`.
Value *make_variable_local(Nest &nest, const Poly &bytes);

// In bytes.  With more, a loop that was only found does better to leave its inner loops parallel.
inline int64_t largest_private(const Nest &nest)
{
    return nest.request.is_marked() ? 64 << 20 : 256 << 10;
}

} // namespace offload

#endif
