// The rewrites that bring a nest into the form that can run in parallel.
#ifndef OFFLOAD_TRANSFORM_H
#define OFFLOAD_TRANSFORM_H

#include "analysis/nest.h"

namespace offload {

// Each returns what stops the loop from being a region, if anything.
MaybeDiagnostic unroll_short_loops(Nest &nest);       // unroll.cc
MaybeDiagnostic coalesce_loops(Nest &nest);           // coalesce.cc
MaybeDiagnostic split_base_choices(Nest &nest);       // base_choices.cc
MaybeDiagnostic expand_payloads(Nest &nest);          // payloads.cc
MaybeDiagnostic privatize_arrays(Nest &nest);         // privatize.cc
MaybeDiagnostic carry_elements(Nest &nest);           // previous_elements.cc
MaybeDiagnostic promote_scalars(Nest &nest);          // promote_scalars.cc
MaybeDiagnostic manage_heap(Nest &nest);              // heap.cc
MaybeDiagnostic hoist_bounds(Nest &nest);             // hoist.cc
MaybeDiagnostic canonicalise_shared_sums(Nest &nest); // sums.cc
MaybeDiagnostic find_results(Nest &nest);             // results.cc
MaybeDiagnostic bound_variable_arrays(Nest &nest);    // variable_arrays.cc

MaybeDiagnostic probe_scans(Nest &nest); // probes.cc

// For one that has turned out to need itself.
Diagnostic describe_scan_as_dependence(const Nest &nest, const Value *phi); // results.cc

// Whether the variable's loop is worth a scan, and the variable is one.
std::optional<Scan> find_scan(const Nest &nest, Value *phi); // scans.cc

// Puts choices between compared values into the form that scans have, and says if there were any.
bool canonicalise_choices(Function &function, const Loop *loop);

// Adds the vetoes and the conditions that make the scans exact, and finds their directions.
void guard_scans(Nest &nest);

// The bytes of a variable-length array that is declared before the loop.
Poly size_of_variable_array(Nest &nest, const Value *address);

// A local of so many bytes.  Unless they are constant, they join `array_sizes`.
Value *make_variable_local(Nest &nest, const Poly &bytes);

// In bytes.  With more, a loop that was only found does better to leave its inner loops parallel.
inline int64_t largest_private(const Nest &nest)
{
    return nest.request.is_marked() ? 64 << 20 : 256 << 10;
}

// scans.cc: a pointer that only advances stays in its array.
void note_origin(ScalarEvolution &evolution, const Scan &scan);

} // namespace offload

#endif
