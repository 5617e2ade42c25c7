// Has counted loops around regions tell the runtime how far they have to go, so that it can start
// the driver as soon as a few trips show that the rest will repay it.
//
//     outer = offload_v2_remaining;
//     for (; t < steps; t++) {
//         if (outer < OUTER_ENDS_SOON) offload_v2_remaining = steps - t;
//         ...
//     }
//     offload_v2_remaining = outer;
//
// The outermost loop with many trips left is the one that speaks.  A wrong value costs only time.
#include "guards/guards.h"

namespace offload {
namespace {

enum { OUTER_ENDS_SOON = 8 };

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

bool holds_region(GccLoop *loop)
{
    std::set<tree> seen;
    return any_of(statements_of(loop), [&](gimple *statement) {
        return is_gimple_call(statement) && reaches_region(gimple_call_fndecl(statement), seen);
    });
}

// The loop's one way out, apart from those that stop the program.
edge only_exit(GccLoop *loop)
{
    vector<edge> exits;
    for (edge e : get_loop_exit_edges(loop))
        if (EDGE_COUNT(e->dest->succs))
            exits.push_back(e);
    return exits.size() == 1 && !(exits[0]->flags & EDGE_COMPLEX) ? exits[0] : nullptr;
}

// 1 for a variable of the loop that rises by a constant, -1 for one that falls, and else 0.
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
    if (!step || gimple_assign_rhs_code(step) != PLUS_EXPR || gimple_assign_rhs1(step) != counter ||
        TREE_CODE(gimple_assign_rhs2(step)) != INTEGER_CST)
        return 0;
    return tree_int_cst_sign_bit(gimple_assign_rhs2(step)) ? -1 : 1;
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
    edge entry, onward, exit;
    tree distance;
};

void add_countdown(const Countdown &countdown)
{
    tree remaining = runtime_decl(Entry::remaining);
    Builder before = Builder::on(countdown.entry, UNKNOWN_LOCATION);
    tree outer = before.value(remaining);
    tree speaks = before.value(build2(LT_EXPR, boolean_type_node, outer,
                                      build_int_cst(TREE_TYPE(outer), OUTER_ENDS_SOON)));
    Builder::on(countdown.onward, UNKNOWN_LOCATION)
        .unless_equal(speaks, boolean_false_node, Builder::Odds::even)
        .store(remaining, countdown.distance);
    Builder::on(countdown.exit, UNKNOWN_LOCATION).store(remaining, outer);
}

} // namespace

void add_countdowns(const HostCode &code)
{
    if (!code.may_launch || number_of_loops(cfun) <= 1)
        return;
    loop_optimizer_init(LOOPS_NORMAL);
    vector<Countdown> countdowns;
    for (GccLoop *loop : loops_list(cfun, 0)) {
        edge exit = holds_region(loop) ? only_exit(loop) : nullptr;
        auto *test =
            exit ? safe_dyn_cast<gcond *>(gsi_stmt(gsi_last_nondebug_bb(exit->src))) : nullptr;
        if (tree distance = test ? distance_to_bound(test, loop) : NULL_TREE)
            countdowns.push_back({loop_preheader_edge(loop),
                                  EDGE_SUCC(exit->src, EDGE_SUCC(exit->src, 0) == exit), exit,
                                  distance});
    }
    free_dominance_info(CDI_DOMINATORS);
    std::for_each(countdowns.begin(), countdowns.end(), add_countdown);
    loop_optimizer_finalize();
    if (!countdowns.empty())
        finish_rewriting();
}

} // namespace offload
