// Whether two accesses can touch the same byte in different iterations of a loop.
#ifndef OFFLOAD_DEPENDENCE_H
#define OFFLOAD_DEPENDENCE_H

#include "analysis/accesses.h"

namespace offload {

// What the runtime must confirm for a proof to hold.
struct Conditions {
    vector<Poly> not_negative;
    vector<std::pair<Access, Access>> disjoint;

    bool empty() const { return not_negative.empty() && disjoint.empty(); }
    void add(const Conditions &more);
    void add_facts(const Evolution &evolution, const Poly &poly);
};

// The conditions under which no two different iterations of `loop`, within one iteration of the
// loops around it, touch a common byte through these accesses.  Nothing if that cannot be shown.
std::optional<Conditions> prove_independent(Evolution &evolution, const Loop *loop, const Access &a,
                                            const Access &b);

// If b touches in every iteration what a touched a fixed number of iterations before or after, that
// number.
std::optional<int64_t> certain_distance(Evolution &evolution, const Loop *loop, const Access &a,
                                        const Access &b);

} // namespace offload

#endif
