// What becomes of each scalar that passes from one iteration of a loop to the next.
#ifndef OFFLOAD_CARRIED_H
#define OFFLOAD_CARRIED_H

#include "analysis/scalar_evolution.h"

namespace offload {

enum class Role {
    counter,   // a function of the iteration's number
    combined,  // a reduction, or a value that is only assigned
    scanned,   // iterations use it, and a probe can tell what each does to it
    dependence // an iteration uses what an earlier one left
};

struct Carried {
    Value *phi;
    Role role = Role::dependence;
    offload_combiner combiner = OFFLOAD_LAST;
    vector<Value *> chain = {}; // the values that stand for the variable, from the phi on
    Value *key = nullptr;       // of a payload: the phi of the minimum or maximum that it goes with
    Value *use = nullptr;       // of a dependence: a value that uses the variable
    bool feeds_itself = false;  // of a dependence: the new value is computed from the old
    tree type = phi->type;      // in which partial results are combined; its sign may differ
    bool may_truncate = false;  // a minimum or maximum of values that need not fit the variable
    vector<Value *> comparisons = {}; // of a minimum or maximum, with the candidates
    bool takes_nan = false;  // a minimum or maximum that assigns when its test is unordered
    bool takes_ties = false; // or when the two are equal

    vector<Value *> tie_chain = {}; // of the first of several keys: the last one's chain

    bool has_position() const { return combiner >= OFFLOAD_LAST && combiner != OFFLOAD_CARRIED; }
    // The values that are assigned to the variable, as (user, argument number).
    vector<std::pair<Value *, size_t>> assignments() const;
};

// Whether the phi follows from the number of the loop's trip.  One whose step comes from data is a
// sum.
bool is_counter(ScalarEvolution &evolution, Value *phi, const Loop *loop);

// Whether the phi only records which iteration last assigned another variable.
bool is_position(const Value *phi);

// One for each phi of the loop's header.  A key comes just before its payloads.
vector<Carried> classify_carried(const Function &function, ScalarEvolution &evolution,
                                 const Loop *loop);

// For each member of a chain, a value that follows the same choices but is `assigned` wherever the
// member takes something from outside the chain.
std::map<const Value *, Value *> shadow_chain(Function &function, const vector<Value *> &chain,
                                              Value *assigned);

// Whether the operand at `position` is one of those that a phi or a select chooses among.
bool is_choice(const Value *value, size_t position);

// How an operation combines its operand at `position` with the other, if that is a reduction's
// step.
std::optional<offload_combiner> combiner_of(const Value *operation, size_t position);

// Whether one value is the other, converted or not.
bool is_same_quantity(const Value *a, const Value *b);

// Whether a variable of this type can pass through the conversion and still be reduced.
bool keeps_variable(const Value *conversion, tree type);

// Whether all values of the operand are values of the type too.
bool fits_type(const Value *operand, tree type);

// Whether a comparison has this outcome if an operand is a NaN.
bool holds_for_nan(const Value *test, bool outcome);

// For `test`, which compares `old` with something: the combiner if that something replaces `old`
// when the test has the given outcome.
std::optional<offload_combiner> extremum_of(const Value *test, size_t old_position, bool outcome);

} // namespace offload

#endif
