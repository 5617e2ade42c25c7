// Has the small functions that host loops call inlined early, where GCC would do it only after the
// guards are in.  One guard then stands for the loop and its helpers, and the loop still
// vectorises.
#include "guards/guards.h"
#include "host/statements.h"
#include "ir/library.h"
#include "tree-inline.h"

namespace offload {
namespace {

// In statements before any optimisation, which about halves them: near GCC's limit for a function
// that is declared inline.
enum { LARGEST_HELPER = 150, LARGEST_SOLE_CALLEE = 1500 };

// A helper is inlined at every call, in a loop or not.  A small one costs about what its call does.
enum { SIZE_OF_CALL = 15, MOST_GROWTH = 1500 };

std::set<unsigned> forced; // by DECL_UID

bool may_be_inlined(cgraph_node *node)
{
    tree decl = node->decl;
    return is_defined_here(decl) && !is_ours(decl) && !DECL_DISREGARD_INLINE_LIMITS(decl) &&
           opt_for_fn(decl, flag_inline_small_functions) && !opt_for_fn(decl, optimize_size) &&
           !lookup_attribute("cold", DECL_ATTRIBUTES(decl)) && !DECL_UNINLINABLE(decl) &&
           tree_inlinable_function_p(decl);
}

// Whether its first test compares a variable that goes up or down by steps.
bool looks_counted(GccLoop *loop)
{
    auto is_counter = [&](tree value) {
        auto *phi = safe_dyn_cast<gphi *>(source_of_value(value));
        if (!phi || gimple_bb(phi) != loop->header || !loop->latch)
            return phi != nullptr;
        auto *step = safe_dyn_cast<gassign *>(
            source_of_value(PHI_ARG_DEF_FROM_EDGE(phi, loop_latch_edge(loop))));
        return step && contains(vector{PLUS_EXPR, MINUS_EXPR, POINTER_PLUS_EXPR},
                                gimple_assign_rhs_code(step));
    };
    auto *test = safe_dyn_cast<gcond *>(gsi_stmt(gsi_last_nondebug_bb(loop->header)));
    return test && (is_counter(gimple_cond_lhs(test)) || is_counter(gimple_cond_rhs(test)));
}

// No guard could stand for a search, and nothing with a switch vectorises.
bool is_regular(function *code)
{
    for (GccLoop *loop : loops_list(code, 0))
        if (!looks_counted(loop))
            return false;
    return !any_of(statements_in(code),
                   [](gimple *statement) { return is_a<gswitch *>(statement); });
}

// The function's size with its callees inlined, if all of them can be and none may launch.
std::optional<int> inlined_size(cgraph_node *node,
                                std::map<cgraph_node *, std::optional<int>> &sizes)
{
    if (auto [known, fresh] = sizes.insert({node, {}}); !fresh) // nothing yet, if it is recursive
        return known->second;
    if (!may_be_inlined(node) || node->indirect_calls || !is_regular(node->get_fun()))
        return {};
    int size = estimate_num_insns_fn(node->decl, &eni_size_weights);
    for (cgraph_edge *call = node->callees; call; call = call->next_callee) {
        if (is_system_function(call->callee->decl))
            continue;
        std::optional<int> more = inlined_size(call->callee, sizes);
        if (!more || *more > LARGEST_HELPER)
            return {};
        size += *more;
    }
    int growth = 0;
    for (cgraph_edge *call = node->callers; call && growth <= MOST_GROWTH; call = call->next_caller)
        growth += std::max(size - SIZE_OF_CALL, 0);
    return sizes[node] = growth <= MOST_GROWTH ? std::optional(size) : std::nullopt;
}

void force(cgraph_node *node)
{
    if (is_system_function(node->decl) || !forced.insert(DECL_UID(node->decl)).second)
        return;
    DECL_DISREGARD_INLINE_LIMITS(node->decl) = 1;
    for (cgraph_edge *call = node->callees; call; call = call->next_callee)
        force(call->callee);
}

bool is_in_loop(const cgraph_edge *call)
{
    basic_block block = call->call_stmt ? gimple_bb(call->call_stmt) : nullptr;
    return block && block->loop_father && loop_outer(block->loop_father) &&
           !is_ours(call->caller->decl);
}

} // namespace

void inline_helpers_early()
{
    std::map<cgraph_node *, std::optional<int>> sizes;
    vector<cgraph_node *> helpers;
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node) {
        bool hot = false;
        for (cgraph_edge *call = node->callers; call; call = call->next_caller)
            hot |= is_in_loop(call);
        std::optional<int> size = hot ? inlined_size(node, sizes) : std::nullopt;
        bool sole = hot && !node->callers->next_caller && !has_unknown_callers(node->decl);
        if (size && *size <= (sole ? LARGEST_SOLE_CALLEE : LARGEST_HELPER))
            helpers.push_back(node);
    }
    std::for_each(helpers.begin(), helpers.end(), force);
}

void restore_inline_limits()
{
    cgraph_node *node;
    FOR_EACH_FUNCTION(node)
    if (forced.count(DECL_UID(node->decl)))
        DECL_DISREGARD_INLINE_LIMITS(node->decl) = 0;
}

} // namespace offload
