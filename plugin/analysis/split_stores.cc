// Splits stores by parts and by arms.
#include "analysis/split_stores.h"

#include "analysis/carried.h"
#include "ir/alias.h"
#include "ir/common_subexpressions.h"
#include "ir/inserter.h"
#include "ir/sources.h"

namespace offload {
namespace {

// `access`, but of one part.
Value *add_part(const Inserter &at, const Value *access, int part, Value *stored = nullptr)
{
    Value *address = at.offset(access->args[0], part * access->size / 2);
    Value *made =
        stored ? at.store(address, stored) : at.load(address, scalar_type(TREE_TYPE(access->type)));
    made->align = std::min<unsigned>(access->align, made->size);
    made->alias = access->alias;
    made->name = access->name;
    made->is_kept = access->is_kept;
    return made;
}

Value *part_of(const Inserter &at, Value *value, int part)
{
    return at.add(Op::unary, scalar_type(TREE_TYPE(value->type)), {value},
                  part ? IMAGPART_EXPR : REALPART_EXPR);
}

// Whether the value is the load's own part.
bool is_part(const Value *value, const Value *load, int part)
{
    return value->is(Op::unary, part ? IMAGPART_EXPR : REALPART_EXPR) && value->args[0] == load;
}

bool is_complex_sum(const Value *value)
{
    return is_complex(value->type) &&
           (value->is(Op::binary, PLUS_EXPR) || value->is(Op::binary, MINUS_EXPR));
}

// The load of the store's place, or of its start, from which the value is computed.
Value *find_old(const Function &function, const Value *value, const Value *store)
{
    vector<const Value *> feeding = sources_in_iteration(value, store);
    for (Value *load : function.values())
        if (load->op == Op::load && contains(feeding, load) &&
            are_equivalent(function, load->args[0], store->args[0], store->block))
            return load;
    return nullptr;
}

// Whether storing the value, which is that of the load, would change nothing.
bool is_still_there(Value *load, const Value *store)
{
    return !any_between(load, store, [&](Value *other) { return may_clobber(other, load); });
}

void remove(Value *store)
{
    erase_if(store->block->values, [&](Value *value) { return value == store; });
}

bool split_by_parts(Function &function, Value *store)
{
    Value *stored = store->args[1];
    bool is_put_together = stored->is(Op::binary, COMPLEX_EXPR);
    Value *load =
        is_put_together || is_complex_sum(stored) ? find_old(function, stored, store) : nullptr;
    if (!load)
        return false;
    vector<const Value *> feeding = sources_in_iteration(stored, store);
    bool may_skip = is_put_together && load->type == stored->type && is_still_there(load, store);
    Inserter before(function, load), at(function, store);
    for (int part : {0, 1})
        if (!may_skip || !is_part(stored->args[part], load, part))
            add_part(at, store, part, part_of(at, stored, part));
    remove(store);
    if (is_complex(load->type))
        load->replacement =
            before.add(Op::binary, load->type,
                       {add_part(before, load, 0), add_part(before, load, 1)}, COMPLEX_EXPR);
    for (Value *sum : function.values())
        if (is_complex_sum(sum) && contains(feeding, sum)) {
            Inserter here(function, sum);
            auto add = [&](int part) {
                return here.binary(sum->code, part_of(here, sum->args[0], part),
                                   part_of(here, sum->args[1], part));
            };
            sum->replacement = here.add(Op::binary, sum->type, {add(0), add(1)}, COMPLEX_EXPR);
        }
    function.apply_replacements();
    return true;
}

bool split_by_arms(Function &function, Value *store)
{
    Value *stored = store->args[1], *phi = stored->op == Op::convert ? stored->args[0] : stored;
    Block *join = store->block;
    if (phi->op != Op::phi || phi->block != join || is_header(join))
        return false;
    // The store moves above what comes before it here, and its old address dies.
    vector<const Value *> for_address = sources(store->args[0]);
    Users users = find_users(function);
    auto is_in_the_way = [&](Value *other) {
        return has_effect(other) || other->op == Op::library ||
               (other->op == Op::load && may_clobber(store, other) &&
                !all_of(dependents(users, {other}, {store}),
                        [&](Value *use) { return contains(for_address, use); }));
    };
    if (any_between(phi, store, is_in_the_way))
        return false;
    vector<Value *> addresses; // by arm; null where a store would change nothing
    for (size_t k = 0; k < phi->args.size(); k++) {
        Value *old = find_old(function, phi->args[k], store);
        if (!old || old->type != stored->type || !dominates(old->block, join->predecessors[k]) ||
            join->predecessors[k]->test || old->block->order <= join->dominator->order)
            return false;
        Value *fresh = phi->args[k];
        bool is_unchanged = (keeps_variable(fresh, stored->type) ? fresh->args[0] : fresh) == old &&
                            is_still_there(old, store);
        addresses.push_back(is_unchanged ? nullptr : old->args[0]);
    }
    for (size_t k = 0; k < addresses.size(); k++) {
        if (!addresses[k])
            continue;
        Inserter at(function, join->predecessors[k], store->location);
        Value *converted = at.convert(phi->args[k], stored->type);
        at.insert(function.copy(store, nullptr))->args = {addresses[k], converted};
    }
    remove(store);
    return true;
}

} // namespace

bool split_store(Function &function, Value *store)
{
    return place_of(store->args[0]).base->op != Op::local &&
           (split_by_parts(function, store) || split_by_arms(function, store));
}

} // namespace offload
