// Recognises exchanges.
#include "analysis/exchanges.h"

#include "analysis/carried.h"
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/inserter.h"
#include "ir/library.h"
#include "ir/sources.h"
#include "ir/twins.h"

namespace offload {
namespace {

// Adding and multiplying in turn would depend on the order, so the promise rules out sharing.
bool may_commute(const Value *load, const vector<Value *> &steps)
{
    bool adds = false, multiplies = false;
    for (const Value *step : steps) {
        bool computes = step->op >= Op::unary && step->op <= Op::select;
        bool limits = step->op == Op::library &&
                      (combiner_of(step, 0) || step->library->device_name.rfind("fmod", 0) == 0);
        if (!computes && !limits && (step->op != Op::phi || is_carried_to(step, load)))
            return false;
        adds |= step->code == PLUS_EXPR || step->code == MINUS_EXPR;
        multiplies |=
            step->code == MULT_EXPR || step->code == RDIV_EXPR || step->code == TRUNC_DIV_EXPR;
    }
    return !(adds && multiplies);
}

// Whether the store's value is computed from the old one, or ranked against it, as in
// `if (d[k] < 0 || e < d[k]) d[k] = e`.
bool follows_from(const Function &function, const vector<Value *> &steps, const Value *store)
{
    auto bare = [](Value *value) {
        while (value->op == Op::convert || value->op == Op::unary)
            value = value->args[0];
        return value;
    };
    auto is_stored = [&](Value *side) {
        return side->block && are_twins(function, bare(side), bare(store->args[1]), store->block);
    };
    return contains(steps, store->args[1]) || any_of(steps, [&](Value *test) {
               return test->op == Op::compare && extremum_of(test, 0, true) &&
                      any_of(test->args, is_stored);
           });
}

// The load and what is computed from it.  Anything may follow from a test of a count, as in
// `if (--waiting[k] == 0)`, so that is left out unless it is stored.
vector<Value *> steps_of(const Users &users, Value *load, const vector<Value *> &stores)
{
    vector<Value *> steps = dependents(users, {load}, stores), ends = stores;
    std::copy_if(steps.begin(), steps.end(), back_inserter(ends), [&](Value *step) {
        return step->op == Op::compare && is_integer(load->type) &&
               !any_of(stores, [&](Value *store) {
                   return contains(sources_in_iteration(store->args[1], store), step);
               });
    });
    steps = dependents(users, {load}, ends);
    steps.insert(steps.end(), ends.begin() + (long)stores.size(), ends.end());
    return steps;
}

// The stores to the load's place that have no other access to it before them.
vector<Value *> next_stores(const Users &users, Value *load)
{
    vector<Value *> later = users.at(load->args[0]), stores;
    erase_if(later, [&](Value *access) {
        return (access->op != Op::load && access->op != Op::store) ||
               access->args[0] != load->args[0] || !precedes(load, access);
    });
    std::copy_if(later.begin(), later.end(), back_inserter(stores), [&](Value *store) {
        return store->op == Op::store && store->args[1]->type == load->type &&
               !any_of(later, [&](Value *other) { return precedes(other, store); });
    });
    return stores;
}

// In `h[k] = (h[k] + f(i)) % m`, C lets the load come after the call.  Moves it there, with the
// steps.
void sink_below_calls(Function &function, const vector<Value *> &steps, Value *store)
{
    auto must_stay = [&](Value *step) {
        return step->is_kept || step->op == Op::phi || step->op == Op::compare ||
               !precedes(step, store) || step->block->loop != store->block->loop ||
               any_of(function.blocks, [&](Block *block) { return block->test == step; });
    };
    if (any_of(steps, must_stay) || any_between(steps[0], store, [](Value *other) {
            return other->op != Op::call && has_effect(other);
        }))
        return;
    for (Value *value : function.values())
        if (contains(steps, value)) {
            erase_if(value->block->values, [&](Value *other) { return other == value; });
            Inserter(function, store).insert(value);
        }
}

} // namespace

vector<Exchange> find_exchanges(Function &function, const Updates &updates)
{
    vector<Exchange> found;
    auto users = find_users(function);
    for (Value *load : function.values()) {
        if (load->op != Op::load || is_complex(load->type) || is_pointer(load->type) ||
            is_packed(load) || place_of(load->args[0]).base->op == Op::local)
            continue;
        vector<Value *> stores = next_stores(users, load);
        if (stores.empty())
            continue;
        vector<Value *> steps = steps_of(users, load, stores);
        if (!any_of(stores, [&](Value *store) { return follows_from(function, steps, store); }) ||
            !may_commute(load, {steps.begin() + 1, steps.end()}) ||
            any_of(stores, [&](Value *store) {
                return updates.count(store) || store->block->loop != load->block->loop;
            }))
            continue;
        auto is_interrupted = [&](Value *store) {
            return any_between(load, store, has_visible_effect);
        };
        if (stores.size() == 1 && is_interrupted(stores[0]))
            sink_below_calls(function, steps, stores[0]);
        if (!any_of(stores, is_interrupted))
            found.push_back({load, stores});
    }
    return found;
}

} // namespace offload
