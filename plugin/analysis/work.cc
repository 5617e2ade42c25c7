// Counts values, with a weight for those that take long.
#include "analysis/work.h"

namespace offload {

enum {
    LIBRARY_CALL = 20, // operations
    OWN_CALL = 100,
    TRACK = 100, // an atomic operation that mostly misses the cache
    TRIPS_FROM_DATA = 16
};

static int operations_of(const Value *value)
{
    return value->op == Op::phi || value->op == Op::convert ? 0
           : value->op == Op::call                          ? OWN_CALL
           : value->op == Op::track                         ? TRACK
           : value->op == Op::library                       ? LIBRARY_CALL
                                                            : 1;
}

int64_t own_operations(const Loop *loop)
{
    int64_t operations = 1;
    for (const Block *block : loop->blocks)
        for (const Value *value : block->values)
            operations += block->loop == loop ? operations_of(value) : 0;
    return operations;
}

double typical_work(ScalarEvolution &evolution, const Loop *loop,
                    const std::function<bool(const Value *)> &counts)
{
    double work = 0;
    for (const Block *block : loop->blocks)
        for (const Value *value : block->values)
            work += block->loop == loop && counts(value) ? operations_of(value) : 0;
    for (const Loop *child : loop->children) {
        const Count &count = evolution.count(child);
        auto trips = count.known ? count.trips().as_constant() : std::nullopt;
        work += typical_work(evolution, child, counts) * (double)trips.value_or(TRIPS_FROM_DATA);
    }
    return work;
}

Poly work_of_iteration(ScalarEvolution &evolution, const Loop *loop)
{
    Poly work = own_operations(loop);
    for (const Loop *child : loop->children) {
        const Count &count = evolution.count(child);
        bool known = count.known && !evolution.is_from_data(count.trips());
        work = work +
               work_of_iteration(evolution, child) *
                   (known ? evolution.apply(OFFLOAD_GREATER, count.trips(), 0) : TRIPS_FROM_DATA);
    }
    return work;
}

} // namespace offload
