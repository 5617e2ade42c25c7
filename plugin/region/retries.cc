// Makes the exchanges that iterations may share atomic, each by a loop around a compare-and-swap.
//
//     old = *p;                 old = *p;
//     ...                =>     again: ...
//     *p = fresh;               seen = compare_and_swap(p, old, fresh);
//                               if (seen != old) { old = seen; goto again; }
#include "ir/graph.h"
#include "ir/library.h"
#include "region/region.h"

namespace offload {
namespace {

// Moves what follows the value to a new block, which takes over the successors.
Block *split_after(Function &function, Value *value)
{
    Block *block = value->block, *rest = function.add_block();
    auto next = std::find(block->values.begin(), block->values.end(), value) + 1;
    rest->values.assign(next, block->values.end());
    block->values.erase(next, block->values.end());
    for (Value *moved : rest->values)
        moved->block = rest;
    rest->test = std::exchange(block->test, nullptr);
    rest->successors = std::exchange(block->successors, {});
    for (Block *after : rest->successors)
        after->predecessors[after->index_of(block)] = rest;
    return rest;
}

void add_retries(Function &function, const Exchange &exchange)
{
    Value *load = exchange.load;
    tree word = scalar_type(build_nonstandard_integer_type(load->size * BITS_PER_UNIT, true));
    tree builtin = builtin_decl_explicit(
        built_in_function(BUILT_IN_SYNC_VAL_COMPARE_AND_SWAP_1 + exact_log2(load->size)));
    Op recast = is_real(load->type) ? Op::bitcast : Op::convert;
    auto append = [&](Block *block, Op op, tree type, vector<Value *> args) {
        Value *made = function.make(op, type, std::move(args));
        made->block = block;
        block->values.push_back(made);
        return made;
    };

    Block *again = split_after(function, load), *latch = function.add_block();
    again->retries = true;
    connect(load->block, again);
    connect(latch, again);
    Value *old = function.add_phi(again, load->type), *seen = function.add_phi(latch, word);
    for (Value *value : function.values())
        std::replace(value->args.begin(), value->args.end(), load, old);
    for (Block *block : function.blocks)
        block->test = block->test == load ? old : block->test;
    old->args = {load, append(latch, recast, load->type, {seen})};

    for (Value *store : exchange.stores) {
        Block *block = store->block, *rest = split_after(function, store);
        block->values.pop_back();
        Value *expected = append(block, recast, word, {old}),
              *fresh = append(block, recast, word, {store->args[1]}),
              *swap = append(block, Op::library, word, {store->args[0], expected, fresh});
        swap->node = builtin;
        swap->library = retried_swap_function();
        swap->location = store->location;
        swap->name = store->name;
        swap->alias = store->alias;
        block->test = append(block, Op::compare, bool_type(), {swap, expected});
        block->test->code = NE_EXPR;
        connect(block, latch);
        connect(block, rest);
        seen->args.push_back(swap);
    }
}

} // namespace

Outcome retry_shared_exchanges(Region &region)
{
    vector<Exchange> shared =
        region.is_marked() ? find_exchanges(region.function, region.updates) : vector<Exchange>();
    erase_if(shared, [&](const Exchange &exchange) {
        return !is_in_body(region.loop, exchange.load->block) ||
               !any_of(region.accesses, [&](const Access &access) {
                   return contains(exchange.stores, access.value) && may_be_shared(region, access);
               });
    });
    if (shared.empty())
        return {};
    if (Outcome problem = check_memory(region)) // which lets all that is atomic pass
        return problem;
    for (const Exchange &exchange : shared)
        add_retries(region.function, exchange);
    analyse_graph(region.function);
    region.reanalyse();
    return {};
}

} // namespace offload
