// Writes that all iterations, or all calls, make to the same place: the sign of scratch space.
#ifndef OFFLOAD_REWRITES_H
#define OFFLOAD_REWRITES_H

#include "analysis/accesses.h"
#include "analysis/exchanges.h"

namespace offload {

// Whether the access's address is the same in every iteration of `outer`.  If that is null, whether
// its offset is the same in every call of the function.
bool is_at_one_place(Evolution &evolution, const Loop *outer, const Access &access);

// The same, for the first or the last trips of the inner loops around the access.
bool starts_at_one_place(Evolution &evolution, const Loop *outer, const Access &access);

// Whether the access writes, and is neither atomic nor an update.
bool is_plain_write(const Updates &updates, const vector<Exchange> &exchanges,
                    const Access &access);

// Of a function's accesses, those that would make calls with the same pointer depend on each other.
vector<const Access *> find_rewrites(Evolution &evolution, const Updates &updates,
                                     const vector<Exchange> &exchanges,
                                     const vector<Access> &accesses);

// A bit for each argument of the call that points to one place in a variable throughout the run.
uint64_t common_arguments(Evolution &evolution, Value *call);

} // namespace offload

#endif
