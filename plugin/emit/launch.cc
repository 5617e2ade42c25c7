// The loop stays as it was written, as the sequential version.
//
//     slots[0] = a; slots[1] = n; slots[2] = s;
//     if (offload_v1_run(&descriptor, slots)) {
//         s = slots[2];
//     } else {
//         for (i = 0; i < n; i++) s += a[i];
//         slots[2] = s;
//         offload_v1_ran_as_written(slots);
//     }
//
// If the host must compute the bound, the launch goes after the loop's first test instead.
#include "emit/launch.h"

#include "ir/lift.h"

namespace offload {
namespace {

// A new variable of the loop: `start` at first, and afterwards what `step` makes of it.
tree add_loop_variable(GccLoop *loop, tree start, const std::function<tree(Builder &, tree)> &step)
{
    tree variable = make_ssa_name(TREE_TYPE(start));
    Builder latch = Builder::on(loop_latch_edge(loop), UNKNOWN_LOCATION);
    tree next = step(latch, variable);
    gphi *phi = create_phi_node(variable, loop->header);
    for (edge e : loop->header->preds)
        add_phi_arg(phi, e->src == latch.block ? next : start, e, UNKNOWN_LOCATION);
    return variable;
}

void deliver_results(EmittedRegion &emitted, Builder &done, tree slots, edge exit)
{
    Interface &interface = emitted.interface;
    vector<std::pair<tree, tree>> values;
    for (size_t k = 0; k < interface.results.size(); k++)
        for (tree target : interface.region.results[k].targets)
            values.emplace_back(
                target, done.read_slot(slots, interface.results[k].slot, TREE_TYPE(target)));
    for (const FinalValue &final : interface.region.finals) {
        tree type = TREE_TYPE(final.target);
        values.emplace_back(final.target,
                            !final.unchanged
                                ? done.read_slot(slots, interface.slot_of(final.value), type)
                                : done.value(final.unchanged->node
                                                 ? fold_convert(type, final.unchanged->node)
                                                 : build_zero_cst(type)));
    }
    edge around = done.leave_with(exit);
    for (auto [target, value] : values)
        SET_PHI_ARG_DEF(as_a<gphi *>(SSA_NAME_DEF_STMT(target)), around->dest_idx, value);
}

// OFFLOAD_VERIFY takes the loop as written for its reference.
void show_results(Interface &interface, tree slots, edge exit)
{
    vector<std::pair<int, tree>> values;
    for (size_t k = 0; k < interface.results.size(); k++)
        if (const vector<tree> &targets = interface.region.results[k].targets; !targets.empty())
            values.emplace_back(interface.results[k].slot,
                                PHI_ARG_DEF_FROM_EDGE(SSA_NAME_DEF_STMT(targets[0]), exit));
    Builder after = Builder::on(exit, interface.region.source.location);
    for (auto [slot, value] : values)
        after.write_slot(slots, slot, value);
    after.call(Entry::ran_as_written, {build_fold_addr_expr(slots)});
}

} // namespace

std::function<void()> plan_launch(EmittedRegion &emitted)
{
    Region &region = emitted.interface.region;
    edge exit = main_exit(region.host_loop);
    return [&emitted, &region, exit] {
        GccLoop *loop = region.host_loop;
        edge place = region.given_bound ? EDGE_SUCC(exit->src, EDGE_SUCC(exit->src, 0) == exit)
                                        : loop_preheader_edge(loop);
        Builder launch = Builder::on(place, region.source.location);
        if (region.given_bound)
            launch = launch.unless_equal(
                add_loop_variable(loop, boolean_true_node,
                                  [](Builder &, tree) { return boolean_false_node; }),
                boolean_false_node);
        tree slots = launch.fill_slots(emitted.interface.slots.from_host);
        tree taken = launch.call(Entry::run, {emitted.descriptor, build_fold_addr_expr(slots)});
        Builder done = launch.unless_equal(taken, integer_zero_node, Builder::Odds::even);
        deliver_results(emitted, done, slots, exit);
        show_results(emitted.interface, slots, exit);
    };
}

void count_iterations(GccLoop *loop, tree descriptor)
{
    tree type = long_unsigned_type_node;
    calculate_dominance_info(CDI_DOMINATORS);
    auto_vec<edge> exits = get_loop_exit_edges(loop);
    free_dominance_info(CDI_DOMINATORS);
    tree count = add_loop_variable(loop, build_zero_cst(type), [&](Builder &latch, tree before) {
        return latch.value(build2(PLUS_EXPR, type, before, build_one_cst(type)));
    });
    for (edge e : exits)
        if (!(e->flags & EDGE_COMPLEX))
            Builder::on(e, UNKNOWN_LOCATION).call(Entry::ran_on_host, {descriptor, count});
}

void remove_markers()
{
    basic_block block;
    FOR_EACH_BB_FN(block, cfun)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at);) {
            gimple *statement = gsi_stmt(at);
            if (!is_marker_call(statement)) {
                gsi_next(&at);
                continue;
            }
            unlink_stmt_vdef(statement);
            gsi_remove(&at, true);
            release_defs(statement);
        }
}

} // namespace offload
