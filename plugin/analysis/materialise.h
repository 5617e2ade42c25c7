// Turns a polynomial back into values.
#ifndef OFFLOAD_MATERIALISE_H
#define OFFLOAD_MATERIALISE_H

#include "analysis/scalar_evolution.h"
#include "ir/inserter.h"

namespace offload {

// Whether it is fixed, and made of what the IR can compute.
bool can_materialise(const ScalarEvolution &evolution, const Poly &poly);

// As a signed 64-bit value.  Its loads are made afresh, so they must be safe at that place.
Value *materialise(const ScalarEvolution &evolution, const Inserter &at, const Poly &poly);

inline tree wide_type()
{
    return scalar_type(long_integer_type_node);
}

} // namespace offload

#endif
