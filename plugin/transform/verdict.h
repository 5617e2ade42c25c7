// The word in which a run tells the runtime what it has found: an offload_verdict.
#ifndef OFFLOAD_VERDICT_H
#define OFFLOAD_VERDICT_H

#include "analysis/nest.h"
#include "ir/inserter.h"

namespace offload {

// Once the function is simplified, this is a reduction like any other.
class VerdictWord {
public:
    VerdictWord(Function &function, location_t location);

    static tree type() { return scalar_type(unsigned_type_node); }
    void add(const Inserter &at, Value *bits) const;

private:
    Value *local;
};

// Splits the block at that place, and goes on only if the test holds.  Returns the fault.
Value *fault_unless(Function &function, Value *test, const Inserter &at, offload_fault kind);

// Stops the iteration before `user`, and asks for the loop as written, unless the test holds.
void veto_unless(Nest &nest, Value *test, Value *user, const string &reason);

void veto_negative_zero(Nest &nest, Value *value, Value *user, const string &reason);

// Has the run vetoed where a minimum or maximum meets a value for which the order matters.  Returns
// whether the function has changed.
bool watch_extrema(Nest &nest);

} // namespace offload

#endif
