// Writes that all iterations, or all calls, make to the same place.
#include "analysis/rewrites.h"

namespace offload {
namespace {

// Follows an address back to what it is computed from.  Control flow is not looked at.
class Sameness {
public:
    // With `first_trips`, a variable of a loop around the access has its initial value.
    Sameness(Evolution &evolution, const Loop *outer, const Access &access, bool first_trips)
        : evolution(evolution), outer(outer), access(access), first_trips(first_trips)
    {
    }

    bool holds_for(Value *value)
    {
        if (value->op == Op::parameter || (!outer && value == access.base))
            return value == access.base;
        if (!value->block || !seen.insert(value).second)
            return true;
        if (const Loop *loop = value->block->loop;
            value->op == Op::phi && loop && loop->header == value->block) {
            if (loop == outer)
                return false;
            if (first_trips && loop->preheader && loop->contains(access.value))
                return holds_for(loop->initial(value));
        }
        if (value->op == Op::load && evolution.fixed_load(value))
            return true;
        // A table such as perm[k] is the same for all.  A single variable may be a cursor.
        bool is_table = value->op == Op::load && first_trips &&
                        !evolution.is_fixed(evolution.at(value->args[0], value->block)) &&
                        evolution.base_of(value->args[0])->op == Op::input &&
                        !is_written(evolution.base_of(value->args[0]));
        return (value->op < Op::load || is_table) &&
               all_of(value->args, [&](Value *arg) { return holds_for(arg); });
    }

private:
    Evolution &evolution;
    const Loop *outer;
    const Access &access;
    bool first_trips;
    std::set<const Value *> seen;

    bool is_written(const Value *base) const
    {
        return any_of(evolution.function.values(), [&](Value *value) {
            return writes_memory(value) && !value->args.empty() &&
                   evolution.base_of(value->args[0]) == base;
        });
    }
};

Poly offset_in_trip(Evolution &evolution, const Loop *outer, const Access &access, bool last)
{
    Poly offset = access.offset;
    for (const Loop *loop = access.block()->loop; loop && loop != outer; loop = loop->parent)
        if (const Count &count = evolution.count(loop); count.known) {
            Poly index = evolution.index(loop);
            offset = offset + offset.coefficient(*index.as_atom()) *
                                  ((last ? count.last : count.first) - index);
        }
    return offset;
}

} // namespace

bool is_at_one_place(Evolution &evolution, const Loop *outer, const Access &access)
{
    return Sameness(evolution, outer, access, false).holds_for(access.address);
}

bool starts_at_one_place(Evolution &evolution, const Loop *outer, const Access &access)
{
    for (bool last : {false, true})
        if (evolution.is_fixed(offset_in_trip(evolution, outer, access, last)))
            return true;
    return Sameness(evolution, outer, access, true).holds_for(access.address);
}

bool is_plain_write(const Updates &updates, const vector<Exchange> &exchanges, const Access &access)
{
    return access.writes() && !(access.flags & OFFLOAD_UPDATE) &&
           !belongs_to_update(updates, access.value) &&
           !any_of(exchanges, [&](const Exchange &exchange) {
               return contains(exchange.stores, access.value);
           });
}

vector<const Access *> find_rewrites(Evolution &evolution, const Updates &updates,
                                     const vector<Exchange> &exchanges,
                                     const vector<Access> &accesses)
{
    vector<const Access *> rewrites;
    for (auto write = accesses.begin(); write != accesses.end(); ++write) {
        if ((write->base->op != Op::parameter && !object_of(write->base)) ||
            !is_plain_write(updates, exchanges, *write) ||
            !starts_at_one_place(evolution, nullptr, *write))
            continue;
        // All calls may store one constant, as in `*failed = 1`, unless they go on to use it.
        bool is_flag = (write->value->op == Op::store || write->value->op == Op::fill) &&
                       write->value->args[1]->op == Op::constant;
        if (!is_flag || std::any_of(write, accesses.end(), [&](const Access &later) {
                auto distance = (later.offset - write->offset).as_constant();
                return later.base == write->base && later.value != write->value &&
                       (distance
                            ? distance == 0
                            : write->offset.variable_part() != 0 || write->value->op == Op::fill) &&
                       (later.value->op != Op::store || later.value->args[1]->op != Op::constant);
            }))
            rewrites.push_back(&*write);
    }
    return rewrites;
}

uint64_t common_arguments(Evolution &evolution, Value *call)
{
    uint64_t common = 0;
    for (size_t k = 0; k < call->args.size() && k < 64; k++)
        if (object_of(evolution.base_of(call->args[k])) &&
            evolution.is_fixed(evolution.at(call->args[k], call->block)))
            common |= uint64_t(1) << k;
    return common;
}

} // namespace offload
