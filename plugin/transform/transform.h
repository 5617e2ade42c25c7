// The rewrites that bring a nest into the form that can run in parallel.
#ifndef OFFLOAD_TRANSFORM_H
#define OFFLOAD_TRANSFORM_H

#include "analysis/nest.h"

namespace offload {

// Each returns what stops the loop from being a region, if anything.
Outcome spell_out_payloads(Nest &nest);    // payloads.cc
Outcome privatize_arrays(Nest &nest);      // privatize.cc
Outcome promote_cells(Nest &nest);         // promote_scalars.cc
Outcome hoist_bounds(Nest &nest);          // hoist.cc
Outcome respell_shared_sums(Nest &nest);   // sums.cc
Outcome find_results(Nest &nest);          // results.cc
Outcome bound_variable_arrays(Nest &nest); // variable_arrays.cc

// For a variable-length array that is declared before the loop: its bytes, and a local to take its
// place, whose length joins `array_sizes`.
Poly size_of_variable_array(Nest &nest, const Value *address);
Value *privatize_variable_array(Nest &nest, const Value *address);

} // namespace offload

#endif
