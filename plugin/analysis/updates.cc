// Recognises updates.
#include "analysis/updates.h"

#include "analysis/carried.h"
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/sources.h"
#include "lift/lift.h"

namespace offload {
namespace {

class Finder {
public:
    explicit Finder(Function &function) : users(find_users(function)) {}

    std::optional<Update> match(Value *store)
    {
        Value *stored = store->args[1];
        if (is_pointer(stored->type) ||
            (is_integer(stored->type) &&
             TYPE_PRECISION(stored->type) != store->size * BITS_PER_UNIT &&
             stored->type != bool_type()))
            return {};
        Value *result = stored;
        while (result->op == Op::convert && keeps_variable(result, stored->type) &&
               is_only_for(result, store))
            result = result->args[0];
        if (is_only_for(result, store) && is_real(result->type) == is_real(stored->type))
            if (auto update = result->op == Op::select ? match_select(store, result)
                              : result->op == Op::phi  ? match_join(store, result)
                                                       : match_operation(store, result))
                return update;
        auto guarded = match_guarded(store);
        return guarded ? guarded : match_logical(store);
    }

private:
    Users users;
    std::map<std::pair<const Value *, const Value *>, bool> only_for; // by value and store

    // Whether the value has no use but on the way to this store.
    bool is_only_for(const Value *value, const Value *store)
    {
        auto [known, is_new] = only_for.insert({{value, store}, false});
        if (!is_new)
            return known->second;
        return known->second = all_of(users[value], [&](Value *user) {
                   if (user->op == Op::store)
                       return user == store;
                   return (user->op == Op::convert || user->op == Op::select ||
                           user->op == Op::compare || combiner_of(user, 0) ||
                           combiner_of(user, 1)) &&
                          !users[user].empty() && is_only_for(user, store);
               });
    }

    // The load of the old contents of the store's place, if this is its value, converted or not.
    Value *as_old(Value *value, const Value *store)
    {
        for (;; value = value->args[0]) {
            if (value->op == Op::load && value->args[0] == store->args[0] &&
                value->type == store->args[1]->type)
                return value->block->loop == store->block->loop ? value : nullptr;
            if (!keeps_variable(value, store->args[1]->type))
                return nullptr;
        }
    }

    std::optional<Update> match_operation(Value *store, Value *operation)
    {
        for (size_t k = 0; k < 2 && operation->args.size() == 2; k++) {
            auto combiner = combiner_of(operation, k);
            Value *old = combiner && operation->code != RDIV_EXPR
                             ? as_old(operation->args[k], store)
                             : nullptr;
            if (old && is_only_for(operation->args[k], store) && is_only_for(old, store) &&
                !depends_on(operation->args[1 - k], old) &&
                (!is_complex(operation->type) || combiner == OFFLOAD_SUM))
                return Update{store, old, operation->args[1 - k], *combiner,
                              operation->code == MINUS_EXPR};
        }
        return {};
    }

    bool depends_on(Value *value, Value *old) const
    {
        return contains(dependents(users, {old}), value);
    }

    // The operand is what is compared, so that the update compares in the same type.
    std::optional<Update> match_test(Value *store, const Value *test, bool outcome, Value *fresh)
    {
        for (size_t k = 0; k < 2 && test->op == Op::compare; k++) {
            Value *old = as_old(test->args[k], store), *rival = test->args[1 - k];
            auto kind = extremum_of(test, k, outcome);
            bool is_narrowed = fresh->op == Op::convert && is_same_quantity(rival, fresh->args[0]);
            if (old && kind && (is_same_quantity(rival, fresh) || is_narrowed) &&
                !depends_on(rival, old))
                return Update{store,
                              old,
                              rival,
                              kind == OFFLOAD_FIRST_MIN || kind == OFFLOAD_LAST_MIN ? OFFLOAD_MIN
                                                                                    : OFFLOAD_MAX,
                              false,
                              holds_for_nan(test, outcome),
                              kind == OFFLOAD_LAST_MIN || kind == OFFLOAD_LAST_MAX};
        }
        return {};
    }

    // d[u] = e < d[u] ? e : d[u]
    std::optional<Update> match_select(Value *store, Value *choice)
    {
        for (size_t k = 1; k <= 2; k++)
            if (as_old(choice->args[3 - k], store))
                return match_test(store, choice->args[0], k == 1, choice->args[k]);
        return {};
    }

    // The same, where an arm holds more than a select can stand for.
    std::optional<Update> match_join(Value *store, Value *phi)
    {
        const Block *join = phi->block, *branch = join->dominator;
        auto follows = [&](size_t k, bool outcome) {
            const Block *from = join->predecessors[k];
            return branch->successors[!outcome] == join ? from == branch
                                                        : is_under(branch, outcome, from);
        };
        for (size_t k = 0; k < 2 && phi->args.size() == 2 && branch->test; k++)
            for (bool outcome : {true, false})
                if (follows(k, outcome) && follows(1 - k, !outcome) &&
                    as_old(phi->args[1 - k], store))
                    return match_test(store, branch->test, outcome, phi->args[k]);
        return {};
    }

    // if (e < d[u]) d[u] = e;  The test stays, and only spares some atomic operations.
    std::optional<Update> match_guarded(Value *store)
    {
        for (const Block *block = store->block;
             block->dominator && block->loop == store->block->loop; block = block->dominator) {
            if (any_of(block->values, [&](Value *other) {
                    return other != store && other->op == Op::store &&
                           other->args[0] == store->args[0];
                }))
                break;
            if (const Block *branch = block->dominator;
                block->predecessors.size() == 1 && branch->test)
                if (auto update = match_part(store, branch->test, branch->successors[0] == block))
                    return update;
        }
        return {};
    }

    // The comparison may be one of several that must all hold.
    std::optional<Update> match_part(Value *store, const Value *test, bool outcome)
    {
        if (!test->is(Op::binary, outcome ? BIT_AND_EXPR : BIT_IOR_EXPR))
            return match_test(store, test, outcome, store->args[1]);
        auto update = match_part(store, test->args[0], outcome);
        return update ? update : match_part(store, test->args[1], outcome);
    }

    static bool is_truth_value(const Value *value, int depth = 0)
    {
        return value->type == bool_type() || as_integer(value) == 0 || as_integer(value) == 1 ||
               (depth < 8 &&
                (value->op == Op::convert || value->op == Op::phi || value->op == Op::select) &&
                all_of(value->args, [&](Value *arg) { return is_truth_value(arg, depth + 1); }));
    }

    // Whether the value is sure to be `wanted` if the store's place held `held`.  Sets `old`.
    bool is_decided(Value *value, bool wanted, const Value *store, bool held, Value *&old,
                    int depth = 0)
    {
        auto decided = [&](Value *part, bool as) {
            return depth < 8 && is_decided(part, as, store, held, old, depth + 1);
        };
        if (auto constant = as_integer(value))
            return (*constant != 0) == wanted;
        if (Value *read = as_old(value, store))
            return old = read, held == wanted;
        const vector<Value *> &args = value->args;
        if (value->op == Op::convert)
            return is_truth_value(args[0]) && decided(args[0], wanted);
        if (value->is(Op::compare, NE_EXPR) || value->is(Op::compare, EQ_EXPR))
            return as_integer(args[1]) == 0 && decided(args[0], wanted == (value->code == NE_EXPR));
        if (value->is(Op::binary, wanted ? BIT_IOR_EXPR : BIT_AND_EXPR))
            return decided(args[0], wanted) || decided(args[1], wanted);
        if (value->op == Op::select)
            return (decided(args[0], false) || decided(args[1], wanted)) &&
                   (decided(args[0], true) || decided(args[2], wanted));
        auto is_avoided = [&](const Block *block) {
            for (; block != value->block->dominator; block = block->dominator)
                if (const Block *branch = block->predecessors[0];
                    block->predecessors.size() == 1 && branch->test &&
                    decided(branch->test, branch->successors[0] != block))
                    return true;
            return false;
        };
        if (value->op != Op::phi || is_header(value->block))
            return false;
        for (size_t k = 0; k < args.size(); k++)
            if (!decided(args[k], wanted) && !is_avoided(value->block->predecessors[k]))
                return false;
        return true;
    }

    // seen[k] = seen[k] || c.  The new value stands in for c, since combining it again changes
    // nothing.
    std::optional<Update> match_logical(Value *store)
    {
        Value *stored = store->args[1];
        for (bool absorbing : {true, false})
            if (Value *old = nullptr; is_integer(stored->type) && is_truth_value(stored) &&
                                      is_decided(stored, absorbing, store, absorbing, old) && old)
                return Update{store, old, stored, absorbing ? OFFLOAD_ANY : OFFLOAD_ALL, false};
        return {};
    }
};

} // namespace

Updates find_updates(Function &function)
{
    Finder finder(function);
    Updates found;
    for (Value *value : function.values())
        if (value->op == Op::store)
            if (auto update = finder.match(value);
                update && !any_between(update->load, value, [&](Value *other) {
                    return may_clobber(other, update->load);
                }))
                found[value] = *update;
    return found;
}

bool belongs_to_update(const Updates &updates, const Value *access)
{
    return updates.count(access) ||
           any_of(updates, [&](const auto &entry) { return entry.second.load == access; });
}

} // namespace offload
