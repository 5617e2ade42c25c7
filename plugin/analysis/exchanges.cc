// Recognises exchanges.
#include "analysis/exchanges.h"

#include "analysis/carried.h"
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/library.h"

namespace offload {
namespace {

// Adding and multiplying in turn would depend on the order, so the promise rules out sharing.
bool may_commute(const vector<Value *> &steps)
{
    bool adds = false, multiplies = false;
    for (const Value *step : steps) {
        bool computes = step->op >= Op::unary && step->op <= Op::select;
        bool limits = step->op == Op::library &&
                      (combiner_of(step, 0) || step->library->device_name.rfind("fmod", 0) == 0);
        if (!computes && !limits && (step->op != Op::phi || is_header(step->block)))
            return false;
        adds |= step->code == PLUS_EXPR || step->code == MINUS_EXPR;
        multiplies |=
            step->code == MULT_EXPR || step->code == RDIV_EXPR || step->code == TRUNC_DIV_EXPR;
    }
    return !(adds && multiplies);
}

bool has_effect_between(const Value *load, const Value *store)
{
    std::set<const Block *> seen;
    std::function<bool(const Block *, const Value *)> precedes_effect = [&](const Block *block,
                                                                            const Value *end) {
        auto at = std::find(block->values.begin(), block->values.end(), end);
        while (at != block->values.begin() && *--at != load)
            if (has_visible_effect(*at))
                return true;
        return block != load->block && any_of(block->predecessors, [&](Block *before) {
                   return seen.insert(before).second && precedes_effect(before, nullptr);
               });
    };
    return precedes_effect(store->block, store);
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
        vector<Value *> stores = users[load->args[0]];
        erase_if(stores, [&](Value *store) {
            return store->op != Op::store || store->args[0] != load->args[0] ||
                   store->args[1]->type != load->type || !precedes(load, store);
        });
        if (stores.empty())
            continue;
        vector<Value *> steps = dependents(users, {load}, stores);
        bool is_used =
            any_of(stores, [&](Value *store) { return contains(steps, store->args[1]); });
        steps.erase(steps.begin());
        if (is_used && may_commute(steps) && all_of(stores, [&](Value *store) {
                return !updates.count(store) && store->block->loop == load->block->loop &&
                       !has_effect_between(load, store);
            }))
            found.push_back({load, stores});
    }
    return found;
}

} // namespace offload
