// Turns sums into memory that iterations may share into plain updates, which can then be atomic.
//
//     d[k] = d[k] + a - b                  =>   d[k] += a - b
//     d[k] = c ? d[k] + 1 : d[k] - 1       =>   d[k] += c ? 1 : -1
//
// That changes the order of a floating-point sum, so memory that only one iteration has is left
// alone.
#include "analysis/carried.h"
#include "analysis/split_stores.h"
#include "ir/alias.h"
#include "ir/common_subexpressions.h"
#include "ir/graph.h"
#include "ir/inserter.h"
#include "ir/sources.h"
#include "legality/legality.h"
#include "transform/transform.h"
#include "transform/verdict.h"

namespace offload {
namespace {

// Whether the value is the sum of one member of the chain and other things, or a choice of members.
bool adds_to_chain(const Value *value, const vector<Value *> &chain, tree type)
{
    size_t members = 0;
    for (size_t k = 0; k < value->args.size(); k++) {
        if (!contains(chain, value->args[k])) {
            if (is_choice(value, k))
                return false;
        } else if (!is_choice(value, k) && (members++ || (combiner_of(value, k) != OFFLOAD_SUM &&
                                                          !keeps_variable(value, type)))) {
            return false;
        }
    }
    return true;
}

// The loads and all that is computed from them, if that is only the sum which the store writes.
vector<Value *> chain_of(Nest &nest, const vector<Value *> &loads, Value *store)
{
    vector<Value *> chain = dependents(find_users(nest.function), loads, {store});
    bool is_sum =
        contains(chain, store->args[1]) && all_of(chain, [&](Value *member) {
            return (contains(loads, member) || (adds_to_chain(member, chain, loads[0]->type) &&
                                                member->block != store->block->loop->header)) &&
                   !any_of(nest.loop()->blocks,
                           [&](Block *block) { return block->test == member; });
        });
    return is_sum ? chain : vector<Value *>();
}

// The loads of the store's own place from which its value is computed.
vector<Value *> old_values(Nest &nest, Value *store)
{
    auto users = find_users(nest.function);
    vector<const Value *> feeding = sources_in_iteration(store->args[1], store);
    vector<Value *> loads = nest.function.values();
    erase_if(loads, [&](Value *load) {
        if (load->op != Op::load || load->type != store->args[1]->type || !contains(feeding, load))
            return true;
        bool in_one_expression =
            !any_of(dependents(users, {load}, {store}), [](Value *step) { return step->is_kept; });
        return !are_equivalent(nest.function, load->args[0], store->args[0], store->block,
                               in_one_expression);
    });
    return loads;
}

// In `h[x[i]] = h[x[i]] + f(i)` and in `if (e < h[f(i)]) h[f(i)] = e`, GCC finds the address again
// after the call.
bool reuse_address(Nest &nest, Value *store)
{
    vector<Value *> olds = old_values(nest, store), values = nest.function.values();
    auto last = std::find_if(values.rbegin(), values.rend(), [&](Value *load) {
        return load->op == Op::load && precedes(load, store) &&
               (contains(olds, load) ||
                are_equivalent(nest.function, load->args[0], store->args[0], store->block));
    });
    return last != values.rend() &&
           std::exchange(store->args[0], (*last)->args[0]) != (*last)->args[0];
}

// What it takes for a load to yield the same just before the store.
struct Sinking {
    Conditions conditions;
    vector<std::pair<Value *, Value *>> to_compare; // the load, and a store that must go elsewhere
};

bool can_sink(Nest &nest, Value *load, Value *store, Sinking &sinking)
{
    ScalarEvolution &evolution = nest.evolution();
    Access read = describe_access(evolution, load, load->args[0], load->size, OFFLOAD_READ);
    auto keeps_old = [&](Value *value) {
        return value->is_kept && contains(sources_in_iteration(value, store), load);
    };
    return !any_between(load, store, [&](Value *other) {
        if (!may_clobber(other, load))
            return false;
        if (other->op == Op::call) // within one expression, C leaves the order open
            return load->is_kept || any_between(load, other, keeps_old);
        if (other->op != Op::store)
            return true;
        Access write =
            describe_access(evolution, other, other->args[0], other->size, OFFLOAD_WRITE);
        auto proof = prove_independent(evolution, nest.loop(), write, read, Pairs::same);
        sinking.conditions.add(proof.value_or(Conditions()));
        if (!proof)
            sinking.to_compare.emplace_back(load, other);
        return !proof && !(nest.request.may_speculate() && nest.updates().count(other) &&
                           other->args[0] != load->args[0] && other->size == load->size &&
                           !is_packed(other) && !is_packed(load));
    });
}

bool canonicalise_sum(Nest &nest, Value *store)
{
    Function &function = nest.function;
    tree type = store->args[1]->type;
    vector<Value *> loads = old_values(nest, store);
    Sinking sinking;
    if (loads.empty() || !(is_real(type) || (is_integer(type) && type != bool_type())) ||
        any_of(loads, [&](Value *load) {
            return load->block->loop != store->block->loop || !can_sink(nest, load, store, sinking);
        }))
        return false;
    vector<Value *> chain = chain_of(nest, loads, store);
    if (chain.empty() || contains(loads, store->args[1]))
        return false;

    REAL_VALUE_TYPE minus_zero = real_value_negate(&dconst0);
    Value *zero =
        is_real(type) ? function.constant(build_real(type, minus_zero)) : function.integer(type, 0);
    for (Value *member : chain)
        std::replace_if(
            member->args.begin(), member->args.end(),
            [&](Value *arg) { return contains(loads, arg); }, zero);
    Inserter at(function, store);
    Value *old = at.load(store->args[0], type);
    old->node = loads[0]->node;
    old->align = loads[0]->align;
    old->alias = loads[0]->alias;
    old->name = loads[0]->name;
    store->args[1] = at.binary(PLUS_EXPR, old, store->args[1]);
    nest.required.add(sinking.conditions);
    for (auto [load, other] : sinking.to_compare)
        veto_unless(nest, Inserter(function, other).compare(NE_EXPR, other->args[0], load->args[0]),
                    other,
                    "an iteration updates an element of '" + name_of_pointer(load->args[0]) +
                        "' while it holds its old value");
    return true;
}

bool split(Nest &nest, Value *store)
{
    return split_store(nest.function, store);
}

bool is_candidate(Nest &nest, const Access &access)
{
    auto meets = [&](const Access &other) {
        return nest.updates().count(other.value) && other.start == access.start
                   ? !prove_apart(nest.evolution(), nest.loop(), access, other)
                   : other.writes() &&
                         certain_distance(nest.evolution(), nest.loop(), access, other);
    };
    auto reads_same_array = [&](const Access &other) {
        return other.reads() && other.name == access.name;
    };
    return access.value->op == Op::store && access.block()->loop && !access.is_local() &&
           !nest.updates().count(access.value) && any_of(nest.accesses(), reads_same_array) &&
           (may_be_shared(nest, access) || any_of(nest.accesses(), meets));
}

} // namespace

MaybeDiagnostic canonicalise_shared_sums(Nest &nest)
{
    enum { ROUNDS = 4 }; // a step may open the way for another
    bool has_changed = !nest.request.is_vouched_for();
    for (int round = 0; round < ROUNDS && std::exchange(has_changed, false); round++)
        for (auto canonicalise : {reuse_address, canonicalise_sum, split}) {
            vector<Value *> stores;
            for (const Access &access : nest.accesses())
                if (is_candidate(nest, access))
                    stores.push_back(access.value);
            has_changed |= nest.rewrite([&] {
                bool is_rewritten = false;
                for (Value *store : stores)
                    is_rewritten |= nest.patch([&] { return canonicalise(nest, store); });
                return is_rewritten;
            });
        }
    return {};
}

} // namespace offload
