// Asks the dependence test about many pairs of accesses, in as few questions as it can.
#ifndef OFFLOAD_PAIRS_H
#define OFFLOAD_PAIRS_H

#include "analysis/dependence.h"

namespace offload {

class PairProver {
public:
    // The accesses must outlive this.
    PairProver(Evolution &evolution, const Loop *loop, const vector<const Access *> &accesses);

    // As prove_apart.  A load that is taken to be fixed must miss its own iteration's writes too.
    std::optional<Conditions> prove(const Access &write, const Access &other);

private:
    // Accesses that differ only by constants, as those to the members of one struct do.
    struct Group {
        Access hull;
        Value stand_in; // which makes it, and goes to no member in particular
        size_t size = 0;
    };

    Evolution &evolution;
    const Loop *loop;
    std::deque<Group> groups;
    std::map<const Access *, const Group *> group_of;
    std::map<std::pair<const Group *, const Group *>, std::optional<Conditions>> answers;
    int questions = 0;
};

// Whether it is a load that yields one value throughout the run.
bool is_fixed_load(Evolution &evolution, const Access &access);

} // namespace offload

#endif
