// The promise does not say whether iterations share an array or each use it as scratch space, so
// that is told from the accesses.  The members of a struct are told apart.
#include "region/usage.h"

#include "analysis/rewrites.h"
#include "analysis/witness.h"
#include "ir/alias.h"
#include "ir/graph.h"

namespace offload {
namespace {

// The sum of the constants that are added to the address, which leads into a member.
int64_t member_offset(const Value *address)
{
    int64_t offset = 0;
    for (; address->is(Op::binary, POINTER_PLUS_EXPR); address = address->args[0])
        offset += as_integer(address->args[1]).value_or(0);
    return offset;
}

// The outermost array or union that holds this offset: its start and its end.
std::optional<std::pair<int64_t, int64_t>> array_around(tree type, int64_t start, int64_t offset)
{
    int64_t end = start + int_size_in_bytes(type);
    if (!AGGREGATE_TYPE_P(type) || offset < start || offset >= end)
        return {};
    if (TREE_CODE(type) != RECORD_TYPE)
        return std::pair(start, end);
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
        if (TREE_CODE(field) == FIELD_DECL)
            if (auto found =
                    array_around(TREE_TYPE(field), start + int_byte_position(field), offset))
                return found;
    return {};
}

// Whether `write`, or an inner loop that holds it, has run when `read` does.
bool comes_first(const Access &write, const Access &read)
{
    const Loop *own = nullptr;
    for (const Loop *loop = write.block()->loop; loop && !loop->contains(read.value);
         loop = loop->parent)
        own = loop;
    return own ? dominates(own->header, read.block()) : precedes(write.value, read.value);
}

// How many adjacent bytes the inner loops around the access take it through.
Poly bytes_stepped_through(Evolution &evolution, const Loop *outer, const Access &access)
{
    Poly bytes = access.width;
    for (const Loop *loop = access.block()->loop; loop != outer; loop = loop->parent) {
        if (access.offset.coefficient(*evolution.index(loop).as_atom()) != bytes)
            break;
        bytes = bytes * evolution.count(loop).trips();
    }
    return bytes;
}

} // namespace

Usage::Usage(Region &region, Value *object) : object(object), region(region)
{
    for (const Access &access : region.accesses) {
        if (access.base != object)
            continue;
        accesses.push_back(&access);
        if (access.reads())
            reads.push_back(&access);
    }
    bool may_exchange = any_of(reads, [&](const Access *read) {
        return any_of(accesses, [&](const Access *write) {
            return write->address == read->address && is_plain_write(region.updates, {}, *write);
        });
    });
    auto exchanges =
        may_exchange ? find_exchanges(region.function, region.updates) : vector<Exchange>();
    std::copy_if(accesses.begin(), accesses.end(), back_inserter(sets), [&](const Access *access) {
        return is_plain_write(region.updates, exchanges, *access);
    });
    is_handed_on = any_of(region.function.values(), [&](Value *v) {
        // What is reached through a pointer that only steps is among the accesses.
        return (v->op == Op::call || v->op == Op::select ||
                (v->op == Op::phi && region.evolution.base_of(v) == v)) &&
               any_of(v->args, [&](Value *arg) { return place_of(arg).base == object; });
    });
}

std::pair<int64_t, int64_t> Usage::extent(const Access &access) const
{
    auto start = access.offset.as_constant(), width = access.width.as_constant();
    if (start && width)
        return {*start, *start + *width};
    int64_t offset = member_offset(access.address);
    // A pointer to the start may be one to the first member, or a view of the whole.
    bool is_in_member = object_of(object) && place_of(access.address).base == object &&
                        (offset || !access.value->name.empty());
    auto array =
        is_in_member ? array_around(TREE_TYPE(object_of(object)), 0, offset) : std::nullopt;
    return array.value_or(std::pair(INT64_MIN, INT64_MAX));
}

bool Usage::overlap(const Access &a, const Access &b) const
{
    auto first = extent(a), second = extent(b);
    return first.first < second.second && second.first < first.second;
}

bool Usage::has_neighbours(const Access &access) const
{
    return any_of(accesses, [&](const Access *other) {
        auto distance = (other->offset - access.offset).as_constant();
        return distance && other->width == access.width && access.width.as_constant()
                   ? distance != 0 && std::abs(*distance) < access.width.as_constant()
                   : overlap(access, *other);
    });
}

bool Usage::is_indexed_by_counter(const Access &write) const
{
    Evolution &evolution = region.evolution;
    return write.writes() && !evolution.is_from_data(write.offset) &&
           write.offset.coefficient(*evolution.index(region.loop).as_atom()) != 0 &&
           !starts_at_one_place(evolution, region.loop, write);
}

bool Usage::is_indexed_by_counter() const
{
    return any_of(accesses, [&](const Access *access) { return is_indexed_by_counter(*access); });
}

// Whether every iteration reads elements before it can have written any, and then writes them.
bool Usage::carries_contents() const
{
    auto first_write = std::find_if(accesses.begin(), accesses.end(),
                                    [](const Access *access) { return access->writes(); });
    return std::any_of(accesses.begin(), first_write, [&](const Access *read) {
        bool is_beside_write = any_of(accesses, [&](const Access *write) {
            const Loop *loop = read->block()->loop;
            while (loop && loop->parent && loop->parent != region.loop)
                loop = loop->parent;
            return write->writes() && loop && loop != region.loop && loop->contains(write->value);
        });
        return any_of(accesses, [&](const Access *write) {
            return write->writes() &&
                   ((write->offset == read->offset &&
                     is_certain(region.evolution, region.loop, {read->block()})) ||
                    certainly_meet(region.evolution, *write, *read,
                                   {1, is_beside_write ? Trips::first : Trips::any, false}));
        });
    });
}

bool stores_one_value(Region &region, const Access &access)
{
    std::function<bool(Value *, int)> is_uniform = [&](Value *value, int depth) {
        if (!value->block ||
            (is_integer(value->type) &&
             !region.evolution.mentions_index(region.evolution.value(value), region.loop) &&
             !region.evolution.is_from_data(region.evolution.value(value))))
            return true;
        // A load yields what the loop stores there, if that is to a local; else what came before.
        auto disturbs = [&](const Access &write) {
            return write.writes() && write.base == region.evolution.base_of(value->args[0]) &&
                   may_clobber(write.value, value) &&
                   !(write.is_local() && (write.value->op != Op::store || depth > 8 ||
                                          is_uniform(write.value->args[1], depth + 3)));
        };
        if (value->block == region.loop->header ||
            (value->op == Op::load && any_of(region.accesses, disturbs)))
            return false;
        return depth > 8 ||
               all_of(value->args, [&](Value *arg) { return is_uniform(arg, depth + 1); });
    };
    return access.value->op != Op::store || is_uniform(access.value->args[1], 0);
}

bool may_leave_last_value(Region &region, const Access &write)
{
    if (write.value->op == Op::store
            ? stores_one_value(region, write)
            : write.value->op == Op::fill && write.value->args[1]->op == Op::constant)
        return false;
    Evolution &evolution = region.evolution;
    bool by_counter = false, by_data = false;
    for (const Block *branch = write.block()->dominator; branch; branch = branch->dominator) {
        const Value *test = branch->test;
        if (!test || branch == region.loop->test ||
            (!is_under(branch, true, write.block()) && !is_under(branch, false, write.block())))
            continue;
        bool compares_counter = test->op == Op::compare && any_of(test->args, [&](Value *side) {
                                    return evolution.value(side).coefficient(
                                               *evolution.index(region.loop).as_atom()) != 0;
                                });
        if (compares_counter && (test->code == EQ_EXPR || test->code == NE_EXPR) &&
            is_under(branch, test->code == EQ_EXPR, write.block()))
            return false;
        (compares_counter ? by_counter : by_data) = true;
    }
    return by_data || !by_counter;
}

bool Usage::holds_last_values() const
{
    return reads.empty() && !is_indexed_by_counter() && any_of(sets, [&](const Access *write) {
               return may_leave_last_value(region, *write) &&
                      starts_at_one_place(region.evolution, region.loop, *write);
           });
}

// Whether the write marks some elements, as in `if (level[u] < 0) level[u] = depth;`, where scratch
// space would be filled.
bool Usage::marks(const Access &write) const
{
    const Loop *loop = write.block()->loop;
    if (write.value->op != Op::store || !loop || !loop->latch ||
        always_passes(loop, {write.block()}))
        return false;
    return (loop != region.loop && stores_one_value(region, write) && !is_set_first()) ||
           any_of(reads, [&](const Access *read) {
               return read->address == write.address && precedes(read->value, write.value);
           });
}

bool Usage::is_scratch() const
{
    return any_of(sets, [&](const Access *write) {
        auto meets = [&](const Access *other) { return overlap(*write, *other); };
        return starts_at_one_place(region.evolution, region.loop, *write) && !marks(*write) &&
               !any_of(accesses,
                       [&](const Access *other) {
                           return meets(other) && is_indexed_by_counter(*other);
                       }) &&
               (is_handed_on || (any_of(reads, meets) && !carries_contents()));
    });
}

// Whether each iteration sets what the update adds to.  A single `h[n] = x` beside `h[k]++` does
// not.
bool Usage::is_started_afresh(const Access &update) const
{
    int elements = 0;
    for (const Access *set : sets) {
        if (!overlap(*set, update))
            continue;
        if (!set->offset.as_constant() || set->value->op != Op::store ||
            set->offset == update.offset)
            return true;
        elements += comes_first(*set, update);
    }
    return elements > 1 || any_of(region.function.values(), [&](Value *call) {
               return call->op == Op::call && precedes(call, update.value) &&
                      any_of(call->args, [&](Value *arg) { return place_of(arg).base == object; });
           });
}

bool Usage::has_common_part() const
{
    return is_indexed_by_counter() || any_of(accesses, [&](const Access *access) {
               return access->writes() && !contains(sets, access) && !is_started_afresh(*access);
           });
}

bool Usage::is_set_first() const
{
    return all_of(reads, [&](const Access *read) {
        auto meets = [&](const Access *other) { return other->writes() && overlap(*other, *read); };
        return !any_of(accesses, meets) || any_of(sets, [&](const Access *set) {
            return meets(set) && comes_first(*set, *read);
        });
    });
}

bool Usage::is_written_alike() const
{
    Evolution &evolution = region.evolution;
    int64_t covered = 0;
    bool all_certain = true;
    for (const Access *access : accesses) {
        if (!access->writes())
            continue;
        bool certain = is_certain(evolution, region.loop, {access->block()}) &&
                       !evolution.is_from_data(access->offset + access->width) &&
                       is_at_one_place(evolution, region.loop, *access);
        if (certain && access->offset == covered && access->width.as_constant())
            covered += *access->width.as_constant();
        else if (certain &&
                 bytes_stepped_through(evolution, region.loop, *access) == object_size(object))
            covered = object_size(object);
        // What an iteration reads, it has written before.
        all_certain &=
            certain || any_of(reads, [&](const Access *read) {
                return read->address == access->address && precedes(read->value, access->value);
            });
    }
    return (all_certain && !is_handed_on) ||
           (covered >= object_size(object) && object_size(object));
}

bool Usage::is_always_set() const
{
    return any_of(sets, [&](const Access *set) {
        const Block *block = set->block();
        for (const Loop *loop = block->loop; loop; block = loop->header, loop = loop->parent)
            if (!loop->latch || !always_passes(loop, {block}))
                return false;
        return true;
    });
}

bool Usage::is_used_elsewhere(bool counts_stores) const
{
    tree variable = object_of(object);
    if (!variable || is_global_var(variable) || (counts_stores && TREE_CODE(variable) == PARM_DECL))
        return true;
    walk_stmt_load_store_addr_fn is_it = [](gimple * /*unused*/, tree base, tree /*unused*/,
                                            void *wanted) {
        return get_base_address(base) == wanted;
    };
    basic_block block;
    FOR_EACH_BB_FN(block, cfun) {
        if (flow_bb_inside_loop_p(region.host_loop, block))
            continue;
        for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
            if (walk_stmt_load_store_addr_ops(at.phi(), variable, nullptr, nullptr, is_it))
                return true;
        for (gimple_stmt_iterator at = gsi_start_nondebug_bb(block); !gsi_end_p(at);
             gsi_next_nondebug(&at))
            if (gimple *statement = gsi_stmt(at);
                !gimple_call_internal_p(statement, IFN_ASAN_MARK) && !gimple_clobber_p(statement) &&
                walk_stmt_load_store_addr_ops(statement, variable, is_it,
                                              counts_stores ? is_it : nullptr, is_it))
                return true;
    }
    return false;
}

} // namespace offload
