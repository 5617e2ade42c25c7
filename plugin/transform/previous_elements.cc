// Carries in a register the element that the iteration before has stored, if that makes a scan.
//
//     for (i = 1; i < n; i++)            last = a[0];
//         a[i] = a[i - 1] + x[i];   =>   for (i = 1; i < n; i++) a[i] = last = last + x[i];
#include "analysis/materialise.h"
#include "ir/graph.h"
#include "ir/inserter.h"
#include "ir/sources.h"
#include "transform/read_ahead.h"
#include "transform/transform.h"

namespace offload {
namespace {

// Returns whether it has changed the function.
bool carry(Nest &nest, const Access &read)
{
    Function &function = nest.function;
    ScalarEvolution &evolution = nest.evolution();
    const Loop *loop = nest.loop();
    Poly index = evolution.index(loop), stride = read.offset.coefficient(*index.as_atom());
    if (read.value->op != Op::load || read.is_local() || read.block()->loop != loop ||
        !evolution.count(loop).known ||
        !evolution.is_fixed(read.start + read.offset - stride * index) ||
        !(std::abs(stride.as_constant().value_or(0)) >= read.value->size))
        return false;
    vector<Value *> loads, stores;
    vector<const Block *> blocks;
    Conditions conditions;
    for (const Access &other : nest.accesses()) {
        Value *value = other.value;
        bool is_alike = other.start == read.start &&
                        (other.reads() || other.block()->loop == loop) &&
                        (value->op == Op::load || value->op == Op::store) &&
                        (other.reads() ? value : value->args[1])->type == read.value->type;
        if (is_alike && other.reads() && other.offset == read.offset) {
            loads.push_back(value);
        } else if (is_alike && other.writes() && other.offset == read.offset + stride) {
            stores.push_back(value);
            blocks.push_back(value->block);
        } else if (other.writes() && !other.is_local()) {
            auto proof = prove_apart(evolution, loop, other, read, Pairs::any);
            if (!proof)
                return false;
            conditions.add(*proof);
        }
    }
    bool always_stores = always_passes(loop, blocks);
    if (!any_of(stores,
                [&](Value *store) { return contains(sources(store->args[1]), read.value); }) ||
        (!always_stores && !can_recompute(evolution, loop, stores[0]->args[0])))
        return false;
    conditions.add_facts(evolution, read.offset);
    nest.required.add(nest.detached(conditions));

    Access first = read;
    first.offset = read.offset + stride * (evolution.count(loop).first - index);
    Value *local = function.make(Op::local, ptr_type_node), *before = read_before_loop(nest, first);
    local->size = read.value->size;
    local->name = read.name;
    Inserter(function, function.entry, read.value->location).store(local, before);
    Value *last =
        Inserter::at_start(function, loop->header, read.value->location).load(local, before->type);
    if (!always_stores) { // the next iteration then finds what was there
        Access own = read;
        own.offset = read.offset + stride;
        require_readable(nest, own);
        Inserter at = Inserter::at_start(function, loop->body, read.value->location);
        Value *found = function.copy(read.value, nullptr);
        found->args = {recompute(function, loop, at, stores[0]->args[0])};
        at.store(local, at.insert(found));
    }
    for (Value *store : stores)
        Inserter(function, store).store(local, store->args[1]);
    for (Value *load : loads)
        function.replace_uses(load, last);
    return true;
}

bool makes_scan(const Nest &nest, size_t access)
{
    std::unique_ptr<Nest> trial = nest.copy(nest.request);
    if (!trial->rewrite([&] { return carry(*trial, trial->accesses()[access]); }))
        return false;
    trial->rewrite([&] { return canonicalise_choices(trial->function, trial->loop()); });
    return any_of(trial->loop()->header->phis(), [&](Value *phi) {
        return trial->loop()->initial(phi) == trial->promoted_scalars[0].before &&
               find_scan(*trial, phi);
    });
}

bool is_behind_store(const Nest &nest, const Access &read)
{
    Poly stride = read.offset.coefficient(*nest.evolution().index(nest.loop()).as_atom());
    return read.reads() && stride != 0 && read.block()->loop == nest.loop() &&
           any_of(nest.accesses(), [&](const Access &write) {
               return write.writes() && write.start == read.start &&
                      write.offset == read.offset + stride;
           });
}

} // namespace

MaybeDiagnostic carry_elements(Nest &nest)
{
    if (any_of(nest.function.values(), [](Value *value) { return value->op == Op::call; }))
        return {};
    for (size_t k = 0; k < nest.accesses().size(); k++)
        if (is_behind_store(nest, nest.accesses()[k]) && makes_scan(nest, k) &&
            nest.rewrite([&] { return carry(nest, nest.accesses()[k]); }))
            k = -1;
    return {};
}

} // namespace offload
