// Has counted loops around regions tell the runtime how far they have to go, so that it can start
// the driver as soon as a few trips show that the rest will repay it.
//
//     outer = offload_v2_remaining;
//     for (; t < steps; t++) {
//         if (outer < OUTER_ENDS_SOON) offload_v2_remaining = 2 * (steps - t);
//         ...
//     }
//     offload_v2_remaining = outer;
//
// The outermost loop with many trips left is the one that speaks.  It adds 1 if it may leave early.
// A wrong value costs only time.
#include "guards/guards.h"
#include "host/statements.h"

namespace offload {
namespace {

enum { OUTER_ENDS_SOON = 2 * 8 };

// Whether it is a launch, or a call that leads to one in this file.
bool reaches_region(tree callee, std::set<tree> &seen)
{
    if (callee == runtime_decl(Entry::run))
        return true;
    if (!callee || !function_may_launch(callee) || !seen.insert(callee).second)
        return false;
    for (cgraph_edge *call = cgraph_node::get(callee)->callees; call; call = call->next_callee)
        if (reaches_region(call->callee->decl, seen))
            return true;
    return false;
}

// A loop of main's is likely to be the time loop, whichever file its steps are in.
bool holds_region(GccLoop *loop)
{
    std::set<tree> seen;
    bool is_main = MAIN_NAME_P(DECL_NAME(current_function_decl)) && loop_depth(loop) == 1;
    return any_of(statements_of(loop), [&](gimple *statement) {
        tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
        return reaches_region(callee, seen) ||
               (is_main && callee && !has_body(callee) && !is_system_function(callee));
    });
}

// Apart from those that stop the program.
vector<edge> exits_of(GccLoop *loop)
{
    vector<edge> exits;
    for (edge e : get_loop_exit_edges(loop))
        if (EDGE_COUNT(e->dest->succs))
            exits.push_back(e);
    return any_of(exits, [](edge e) { return e->flags & EDGE_COMPLEX; }) ? vector<edge>() : exits;
}

// 1 for a variable of the loop that rises, -1 for one that falls, and else 0.  A step that is not a
// constant is taken to be positive.
int direction_of(tree counter, GccLoop *loop)
{
    auto *phi =
        TREE_CODE(counter) == SSA_NAME ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(counter)) : nullptr;
    if (!phi || gimple_bb(phi) != loop->header || !INTEGRAL_TYPE_P(TREE_TYPE(counter)))
        return 0;
    tree next = PHI_ARG_DEF_FROM_EDGE(phi, loop_latch_edge(loop));
    // FRE shares the step with `for (i = k + 1; ...)`, whose launch leaves a phi on the way.
    while (auto *join =
               TREE_CODE(next) == SSA_NAME ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(next)) : nullptr)
        if (join == phi || !(next = degenerate_phi_result(join)))
            return 0;
    auto *step =
        TREE_CODE(next) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(next)) : nullptr;
    if (!step || gimple_assign_rhs_code(step) != PLUS_EXPR ||
        (gimple_assign_rhs1(step) != counter && gimple_assign_rhs2(step) != counter))
        return 0;
    tree amount =
        gimple_assign_rhs1(step) == counter ? gimple_assign_rhs2(step) : gimple_assign_rhs1(step);
    if (TREE_CODE(amount) == INTEGER_CST)
        return tree_int_cst_sign_bit(amount) ? -1 : 1;
    basic_block origin = gimple_bb(SSA_NAME_DEF_STMT(amount));
    return !origin || !flow_bb_inside_loop_p(loop, origin);
}

// From the counter to the bound that the test compares it with, or null if it is no such test.
tree distance_to_bound(const gcond *test, GccLoop *loop)
{
    tree low = gimple_cond_lhs(test), high = gimple_cond_rhs(test), type = long_unsigned_type_node;
    int direction = direction_of(low, loop) - direction_of(high, loop);
    if (!direction)
        return NULL_TREE;
    if (direction < 0)
        std::swap(low, high);
    return build2(MINUS_EXPR, type, fold_convert(type, high), fold_convert(type, low));
}

struct Countdown {
    edge entry, onward;
    vector<edge> exits;
    tree distance;
};

void add_countdown(const Countdown &countdown)
{
    tree remaining = runtime_decl(Entry::remaining), type = long_unsigned_type_node;
    Builder before = Builder::on(countdown.entry, UNKNOWN_LOCATION);
    tree outer = before.value(remaining);
    tree speaks = before.value(build2(LT_EXPR, boolean_type_node, outer,
                                      build_int_cst(TREE_TYPE(outer), OUTER_ENDS_SOON)));
    Builder::on(countdown.onward, UNKNOWN_LOCATION)
        .unless_equal(speaks, boolean_false_node, Builder::Odds::even)
        .store(remaining,
               build2(PLUS_EXPR, type,
                      build2(MULT_EXPR, type, countdown.distance, build_int_cst(type, 2)),
                      build_int_cst(type, countdown.exits.size() > 1)));
    for (edge exit : countdown.exits)
        Builder::on(exit, UNKNOWN_LOCATION).store(remaining, outer);
}

} // namespace

void add_countdowns(const HostCode &code)
{
    if (!code.may_launch || number_of_loops(cfun) <= 1)
        return;
    loop_optimizer_init(LOOPS_NORMAL);
    vector<Countdown> countdowns;
    for (GccLoop *loop : loops_list(cfun, 0)) {
        vector<edge> exits = holds_region(loop) ? exits_of(loop) : vector<edge>();
        for (edge exit : exits) {
            auto *test = safe_dyn_cast<gcond *>(gsi_stmt(gsi_last_nondebug_bb(exit->src)));
            edge onward = test ? EDGE_SUCC(exit->src, EDGE_SUCC(exit->src, 0) == exit) : nullptr;
            tree distance =
                test && exit->src->loop_father == loop ? distance_to_bound(test, loop) : NULL_TREE;
            // An edge that leaves two loops could not be split for each.
            if (!distance || any_of(exits, [&](edge e) {
                    return e->dest->loop_father != loop_outer(loop) || e->src->loop_father != loop;
                }))
                continue;
            countdowns.push_back({loop_preheader_edge(loop), onward, exits, distance});
            break;
        }
    }
    free_dominance_info(CDI_DOMINATORS);
    std::for_each(countdowns.begin(), countdowns.end(), add_countdown);
    loop_optimizer_finalize();
    if (!countdowns.empty())
        finish_rewriting();
}

} // namespace offload
