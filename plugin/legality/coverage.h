// Proves that an iteration has written the parts of an object that it reads.  Only then may it have
// a copy of its own.
#ifndef OFFLOAD_COVERAGE_H
#define OFFLOAD_COVERAGE_H

#include "analysis/dependence.h"

namespace offload {

// No more than the polynomial is at that place, and free of the loops' indices as far as can be.
Poly least_at(ScalarEvolution &evolution, Poly poly, const Block *place);

class Coverage {
public:
    // `accesses` are all that the loop makes to the object, whose size is `bytes`.
    Coverage(ScalarEvolution &evolution, const Loop *outer, vector<const Access *> accesses,
             Poly bytes, bool is_handed_on)
        : evolution(evolution), outer(outer), accesses(std::move(accesses)),
          bytes(std::move(bytes)), is_handed_on(is_handed_on)
    {
    }

    // Set once a proof counts on parts that no iteration writes.
    bool relies_on_contents = false;
    bool is_window = false; // on a larger object, so an access may go beyond it

    // The conditions under which `read` sees nothing that another iteration has written.
    std::optional<Conditions> prove_written(const Access &read);

    // The same, for all of the object, when `user` runs.
    std::optional<Conditions> prove_all_written(const Value *user);

    // The conditions under which every iteration writes what the access may write in any; or with
    // null, all of the object.
    std::optional<Conditions> prove_always_written(const Access *write);

private:
    struct Span {
        Poly lo, hi; // offsets
    };
    // A place in an iteration: just before a value, or at the end of a block.
    struct Point {
        const Block *block;
        const Value *value;
    };

    ScalarEvolution &evolution;
    const Loop *outer;
    vector<const Access *> accesses;
    Poly bytes;
    bool is_handed_on; // to code that may write any part

    vector<Span> written_in_trip(const Loop *loop, Point until);
    vector<Span> written_in_trips(const Loop *loop, const Poly &last);
    vector<Span> written_before(Point point);
    vector<Span> never_written();
    vector<Span> extents_of(const Access &access);
    std::optional<Conditions> prove_within(const vector<Span> &extents, const Block *place,
                                           vector<Span> spans);
    static void merge_runs(vector<Span> &spans);
    static void join(vector<Span> &spans);
};

} // namespace offload

#endif
