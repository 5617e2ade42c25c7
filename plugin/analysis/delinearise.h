// Recovers an array's rows from flat offsets.  These are guesses, which a run's checks confirm.
#ifndef OFFLOAD_DELINEARISE_H
#define OFFLOAD_DELINEARISE_H

#include "analysis/accesses.h"

namespace offload {

// The largest stride that is not a constant, among those of the atoms that vary with the loop.
std::optional<Poly> symbolic_stride(ScalarEvolution &evolution, const Loop *loop, const Poly &a,
                                    const Poly &b);

// The largest constant stride, if there is a smaller one too: the row of `double a[N][N]`.  One
// that is near it goes along a diagonal, so the row is the declared one, or else that of the offset
// with more terms.
std::optional<Poly> constant_stride(ScalarEvolution &evolution, const Value *base, const Poly &a,
                                    const Poly &b);

// Whether the stride is the step of a loop over blocks, which are likely to be shorter than a row.
bool is_block_within(ScalarEvolution &evolution, const Poly &stride, const Poly &row,
                     const Poly &offset);

// offset = first * stride + second.  Any such pair is sound; this one keeps the second in the row.
std::pair<Poly, Poly> split(ScalarEvolution &evolution, const Poly &offset, const Poly &stride);

// A polynomial whose interval holds a - b, taken in different iterations.
Poly spread(ScalarEvolution &evolution, const Loop *loop, const Poly &a, const Poly &b);

// Whether programs may choose the stride apart from the loops' bounds, as they do a leading
// dimension.  That of a VLA has no name.
bool is_free_stride(ScalarEvolution &evolution, const Access &access, const Poly &stride);

} // namespace offload

#endif
