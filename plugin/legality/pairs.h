// Asks the dependence test about many pairs of accesses, in as few questions as it can.
#ifndef OFFLOAD_PAIRS_H
#define OFFLOAD_PAIRS_H

#include "analysis/dependence.h"
#include "analysis/nest.h"

namespace offload {

class PairProver {
public:
    // The accesses must outlive this.
    PairProver(ScalarEvolution &evolution, const Loop *loop,
               const vector<const Access *> &accesses);

    enum class Aim {
        independent, // as prove_independent
        apart // as prove_apart; a load that is taken to be fixed must miss its own iteration's
              // writes too
    };
    std::optional<Conditions> prove(const Access &write, const Access &other, Aim aim = Aim::apart);

    // Counts the pair as prove does, but asks only about its groups.
    void foresee(const Access &write, const Access &other);

    // Whether it has refused a pair only because there were too many.
    bool has_given_up() const;

private:
    // Accesses that differ only by constants, as those to the members of one struct do.
    struct Group {
        Access hull;
        Value stand_in; // which makes it, and goes to no member in particular
        size_t size = 0;
    };

    ScalarEvolution &evolution;
    const Loop *loop;
    std::deque<Group> groups;
    std::map<const Access *, const Group *> group_of;
    std::map<std::pair<const Group *, const Group *>, std::optional<Conditions>> answers;
    int questions = 0;

    std::optional<Conditions> prove_groups(const Access &write, const Access &other);
};

// Refuses a loop that has too many pairs which must be proved one by one.
MaybeDiagnostic check_pairs(const Nest &nest);

// Whether it is a load that yields one value throughout the run.
bool is_fixed_load(ScalarEvolution &evolution, const Access &access);

} // namespace offload

#endif
