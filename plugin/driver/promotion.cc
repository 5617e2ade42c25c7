// The notes of -fplugin-arg-offload-report on how far a region's transfers are promoted: out of
// which loops, in its function and in the callers in this file, and which line stops them.
#include "driver/gates.h"
#include "driver/report.h"
#include "guards/guards.h"
#include "ir/library.h"

namespace offload {
namespace {

// From the weakest to the strongest.
enum class Stop { none, with_threads, if_unguarded, always };

struct Obstacle {
    Stop stop = Stop::none;
    gimple *statement = nullptr;
};

// The standard output and error do not, unless the program has redirected them.
bool synchronizes(const gcall *call, const Effect &effect)
{
    if (effect.kind != 'F' || effect.argument >= (int)gimple_call_num_args(call))
        return effect.kind == 'y' || (effect.kind == 'U' && effect.unit == STDIN_FILENO);
    tree stream = gimple_call_arg(call, effect.argument);
    if (TREE_CODE(stream) == SSA_NAME && gimple_assign_load_p(SSA_NAME_DEF_STMT(stream)))
        stream = gimple_assign_rhs1(SSA_NAME_DEF_STMT(stream));
    return !VAR_P(stream) || (name_of(stream) != "stdout" && name_of(stream) != "stderr");
}

// For a call that hands an OpenMP construct's body to GCC's runtime: where that construct stands.
std::optional<location_t> construct_run_by(const gimple *statement)
{
    if (!gimple_call_builtin_p(statement, BUILT_IN_NORMAL))
        return {};
    for (unsigned k = 0; k < gimple_call_num_args(statement); k++)
        if (tree arg = gimple_call_arg(statement, k); TREE_CODE(arg) == ADDR_EXPR)
            if (tree body = TREE_OPERAND(arg, 0);
                TREE_CODE(body) == FUNCTION_DECL && DECL_ARTIFICIAL(body))
                return DECL_SOURCE_LOCATION(body);
    return {};
}

class Promotion {
public:
    // Follows the data outward from a launch, or from a call that leads to one.
    void follow(cgraph_node *node, gimple *launch)
    {
        push_cfun(node->get_fun());
        GccLoop *loop = gimple_bb(launch)->loop_father;
        while (loop_outer(loop) && report_loop(cfun, loop))
            loop = loop_outer(loop);
        pop_cfun();
        if (loop_outer(loop) || !followed.insert(node).second)
            return;
        for (cgraph_edge *call = node->callers; call; call = call->next_caller)
            if (!is_ours(call->caller->decl))
                follow(call->caller, call->call_stmt);
        if (!node->callers && !MAIN_NAME_P(DECL_NAME(node->decl)) && !DECL_ARTIFICIAL(node->decl))
            entries[DECL_SOURCE_LOCATION(node->decl)] = node->decl;
    }

    // One note serves all the functions that only other files call.
    void report_entries() const
    {
        if (entries.empty())
            return;
        auto [location, function] = *entries.begin();
        inform(location,
               "data stays on the device when %qD%s returns, but only if its caller is built with "
               "the plugin too",
               function, entries.size() > 1 ? " or another function of this file" : "");
    }

private:
    std::map<location_t, tree> entries;
    std::map<tree, Obstacle> in_function;
    std::map<const GccLoop *, bool> reported, sequential_versions;
    std::set<cgraph_node *> followed;

    Obstacle obstacle_at(gimple *statement)
    {
        if (is_opaque_asm(statement))
            return {Stop::always, statement};
        auto *call = dyn_cast<gcall *>(statement);
        if (may_synchronize(statement) ||
            gimple_call_internal_p(statement, IFN_ATOMIC_COMPARE_EXCHANGE))
            return {Stop::with_threads, statement};
        // The loop ends at a call that does not return, so such a call costs nothing more.
        if (!call || gimple_call_internal_p(call) || gimple_call_noreturn_p(call))
            return {};
        // Neither runs where one thread stands for the team.
        if (auto construct = construct_run_by(call);
            construct ? is_reported_serial(*construct) : is_gate_call(call))
            return {};
        tree callee = gimple_call_fndecl(call);
        if (auto effects = effects_of(call))
            return {any_of(effects->list,
                           [&](const Effect &effect) { return synchronizes(call, effect); })
                        ? Stop::with_threads
                        : Stop::none,
                    call};
        if (callee && is_system_function(callee))
            return {gimple_vuse(call) ? Stop::always : Stop::none, call};
        if (callee && is_runtime_function(callee))
            return {};
        if (!callee || !is_defined_here(callee))
            return {Stop::if_unguarded, call};
        if (in_function.insert({callee, {}}).second)
            in_function[callee] = strongest(DECL_STRUCT_FUNCTION(callee), nullptr);
        return in_function[callee];
    }

    // In the loop, or with null, in the whole function.
    Obstacle strongest(function *body, const GccLoop *loop)
    {
        Obstacle found;
        basic_block block;
        FOR_EACH_BB_FN(block, body) {
            if ((loop && !flow_bb_inside_loop_p(loop, block)) ||
                is_sequential_version(body, block->loop_father))
                continue;
            for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
                if (Obstacle obstacle = obstacle_at(gsi_stmt(at)); obstacle.stop > found.stop)
                    found = obstacle;
        }
        return found;
    }

    static location_t location_of(function *body, GccLoop *loop)
    {
        location_t first = UNKNOWN_LOCATION;
        basic_block block;
        FOR_EACH_BB_FN(block, body) {
            gimple *test = flow_bb_inside_loop_p(loop, block)
                               ? gsi_stmt(gsi_last_nondebug_bb(block))
                               : nullptr;
            if (test && gimple_has_location(test) && loop_exits_from_bb_p(loop, block) &&
                (block == loop->header || first == UNKNOWN_LOCATION))
                first = gimple_location(test);
        }
        return first != UNKNOWN_LOCATION ? first : DECL_SOURCE_LOCATION(body->decl);
    }

    // Whether the loop is, or is in, one that a region normally runs in place of.
    bool is_sequential_version(function *body, GccLoop *loop)
    {
        if (!loop_outer(loop))
            return false;
        if (!sequential_versions.count(loop))
            sequential_versions[loop] = is_reported_parallel(location_of(body, loop)) ||
                                        is_sequential_version(body, loop_outer(loop));
        return sequential_versions[loop];
    }

    static void report_obstacle(const Obstacle &obstacle)
    {
        gimple *statement = obstacle.statement;
        if (auto construct = construct_run_by(statement)) {
            inform(
                *construct,
                "this construct runs on OpenMP%'s threads, which brings all data back to the host");
            return;
        }
        tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
        string what = callee                      ? "this call to " + quoted(library_name(callee))
                      : is_gimple_call(statement) ? "this call"
                                                  : "this statement";
        const char *when = obstacle.stop == Stop::with_threads ? " if the program has other threads"
                           : obstacle.stop == Stop::if_unguarded
                               ? " unless the callee is built with the plugin"
                               : "";
        string remedy = callee && obstacle.stop != Stop::with_threads
                            ? "; if it touches only what its arguments point to, declare it " +
                                  quoted("OFFLOAD_ARGUMENTS_ONLY")
                            : "";
        inform(gimple_location(statement), "%s brings all data back to the host%s%s", what.c_str(),
               when, remedy.c_str());
    }

    // Returns whether data may stay on the device.
    bool report_loop(function *body, GccLoop *loop)
    {
        if (reported.count(loop))
            return reported[loop];
        if (is_sequential_version(body, loop))
            return true;
        Obstacle obstacle = strongest(body, loop);
        location_t location = location_of(body, loop);
        inform(
            location,
            obstacle.stop == Stop::none
                ? "data stays on the device across this loop; only what the host touches is copied"
            : obstacle.stop == Stop::always
                ? "data is copied to the device and back in each iteration of this loop"
                : "data may stay on the device across this loop");
        if (obstacle.stop != Stop::none)
            report_obstacle(obstacle);
        return reported[loop] = obstacle.stop != Stop::always;
    }
};

} // namespace

void report_promotion()
{
    Promotion promotion;
    cgraph_node *run = cgraph_node::get(runtime_decl(Entry::run));
    for (cgraph_edge *call = run ? run->callers : nullptr; call; call = call->next_caller)
        if (!is_ours(call->caller->decl))
            promotion.follow(call->caller, call->call_stmt);
    promotion.report_entries();
}

} // namespace offload
