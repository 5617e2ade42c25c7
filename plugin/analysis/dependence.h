// Whether two accesses can touch the same byte in different iterations of a loop.
#ifndef OFFLOAD_DEPENDENCE_H
#define OFFLOAD_DEPENDENCE_H

#include "analysis/accesses.h"

namespace offload {

// What a called function may touch through an argument.
struct Allowance {
    Value *call;
    size_t argument;
    offload_mod_ref mod_ref;
};

// Two accesses that may also have one base, if `margin` is not negative.
struct InPlace {
    Access a, b;
    Poly margin;
};

// What the runtime must confirm for a proof to hold.
struct Conditions {
    vector<Poly> not_negative;
    vector<std::pair<Access, Access>> disjoint;

    vector<InPlace> disjoint_or_same = {};
    // The addresses of some entries of a table of pointers, and the offsets of the bytes that are
    // touched through each.  No two entries may lead to the same byte.
    vector<std::pair<Poly, Poly>> rows_apart = {};
    vector<Allowance> allowances = {};
    vector<Access> unseen_by_callees = {}; // writes that must miss the globals which callees read
    vector<Access> readable = {};          // wherever their bounds say that they may be
    vector<Poly> fit_on_stack = {};        // the bytes of an iteration's variable-length arrays
    bool callees_only_read = false;
    bool has_calls = false; // whose callees must keep to their mod/ref summaries
    bool doubtful = false;  // ordinary programs may well fail them

    bool empty() const
    {
        return not_negative.empty() && disjoint.empty() && disjoint_or_same.empty() &&
               rows_apart.empty() && readable.empty() && fit_on_stack.empty() && !has_calls &&
               !callees_only_read;
    }
    void add(const Conditions &more);
    void add_facts(const ScalarEvolution &evolution, const Poly &poly);
};

// Whether it is right without any fact that a run would have to check.
bool assumes_nothing(const ScalarEvolution &evolution, const Poly &poly);

// Which pairs of iterations are in question: any two different ones; those in which b's is before
// a's, or is not after it; an iteration and itself; or all.
enum class Pairs { different, b_before, b_not_after, same, any };

// The conditions under which no two different iterations of `loop`, within one iteration of the
// loops around it, touch a common byte through these accesses.  Nothing if that cannot be shown.
std::optional<Conditions> prove_independent(ScalarEvolution &evolution, const Loop *loop,
                                            const Access &a, const Access &b,
                                            Pairs pairs = Pairs::different);

// The same for a region's outer loop, where a check that fails only leaves the loop as it was
// written.  So this also offers checks that are likely to fail.
std::optional<Conditions> prove_apart(ScalarEvolution &evolution, const Loop *loop, const Access &a,
                                      const Access &b, Pairs pairs = Pairs::different);

// left < right, <= or ==.  Each side is seen by the access that it names: 0 for a, and 1 for b.
struct Relation {
    Poly left;
    int left_side;
    tree_code code;
    Poly right;
};

// The conditions under which the accesses do not meet in iterations that are so related.
std::optional<Conditions> prove_apart_if(ScalarEvolution &evolution, const Loop *loop,
                                         const Access &a, const Access &b,
                                         const vector<Relation> &relations);

// If b touches in every iteration what a touched a fixed number of iterations before or after, that
// number.
std::optional<int64_t> certain_distance(ScalarEvolution &evolution, const Loop *loop,
                                        const Access &a, const Access &b);

} // namespace offload

#endif
