// Makes the exchanges that iterations may share atomic, each by a loop around a compare-and-swap.
//
//     old = *p;                 old = *p;
//     ...                =>     again: ...
//     *p = fresh;               seen = compare_and_swap(p, old, fresh);
//                               if (seen != old) { old = seen; goto again; }
#include "ir/graph.h"
#include "ir/inserter.h"
#include "ir/library.h"
#include "region/region.h"

namespace offload {
namespace {

void add_retries(Function &function, const Exchange &exchange)
{
    Value *load = exchange.load;
    tree word = scalar_type(build_nonstandard_integer_type(load->size * BITS_PER_UNIT, true));
    tree builtin = builtin_decl_explicit(
        built_in_function(BUILT_IN_SYNC_VAL_COMPARE_AND_SWAP_1 + exact_log2(load->size)));
    Op recast = is_real(load->type) ? Op::bitcast : Op::convert;
    Block *again = Inserter::after(function, load).split(), *latch = function.add_block();
    again->retries = true;
    connect(load->block, again);
    connect(latch, again);
    Value *old = function.add_phi(again, load->type), *seen = function.add_phi(latch, word);
    function.replace_uses(load, old);
    old->args = {load, Inserter(function, latch, load->location).add(recast, load->type, {seen})};

    for (Value *store : exchange.stores) {
        Block *block = store->block, *rest = Inserter::after(function, store).split();
        block->values.pop_back();
        Inserter at(function, block, store->location);
        Value *expected = at.add(recast, word, {old}),
              *fresh = at.add(recast, word, {store->args[1]}),
              *swap = at.add(Op::library, word, {store->args[0], expected, fresh});
        swap->node = builtin;
        swap->library = retried_swap_function();
        swap->name = store->name;
        swap->alias = store->alias;
        block->test = at.compare(NE_EXPR, swap, expected);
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
    if (Outcome problem = check_promise(region)) // which lets all that is atomic pass
        return problem;
    for (const Exchange &exchange : shared)
        add_retries(region.function, exchange);
    analyse_graph(region.function);
    region.reanalyse();
    return {};
}

} // namespace offload
