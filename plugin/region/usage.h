// How a loop uses one variable that is declared outside it and lives in memory.
#ifndef OFFLOAD_USAGE_H
#define OFFLOAD_USAGE_H

#include "region/region.h"

namespace offload {

// Whether the value stored is the same in all iterations.  A write that is no store counts as such.
bool stores_one_value(Region &region, const Access &access);

// Whether it may matter which iteration makes the write last.  It does not if all store one value,
// under `i == 0`, or under tests of the counter alone, as in the `else` of `i > 0`.
bool may_leave_last_value(Region &region, const Access &write);

class Usage {
public:
    // `object` is the variable's address.  The region's accesses must outlive this.
    Usage(Region &region, Value *object);

    Value *object;
    vector<const Access *> accesses, reads, sets; // the last are the plain writes
    bool is_handed_on = false; // to a call that stays one, or to a choice between pointers

    // Whether another access may touch some of the bytes that this one does, other than as a whole.
    bool has_neighbours(const Access &access) const;

    // Whether the iterations write the same part, in a way that cells cannot express.
    bool is_scratch() const;

    // Whether the iterations write the same part and never read it, as in `if (c) found = row[i];`.
    bool holds_last_values() const;

    // Whether a part is iterations' common result.  A copy for each would lose it.
    bool has_common_part() const;

    // Whether an iteration writes the variable before anything in it reads that part.
    bool is_set_first() const;

    // Whether the last iteration writes every byte that any iteration does.
    bool is_written_alike() const;

    // Whether every iteration sets some of it, if its inner loops make trips.
    bool is_always_set() const;

    bool is_indexed_by_counter() const;

    // What the function around the loop does with it elsewhere.
    bool is_read_elsewhere() const { return is_used_elsewhere(false); }
    bool is_set_or_read_elsewhere() const { return is_used_elsewhere(true); }

private:
    Region &region;

    std::pair<int64_t, int64_t> extent(const Access &access) const;
    bool overlap(const Access &a, const Access &b) const;
    bool is_indexed_by_counter(const Access &write) const;
    bool marks(const Access &write) const;
    bool carries_contents() const;
    bool is_started_afresh(const Access &update) const;
    bool is_used_elsewhere(bool counts_stores) const;
};

} // namespace offload

#endif
