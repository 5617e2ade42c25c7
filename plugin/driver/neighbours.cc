// Regions are neighbours if only assignments to registers lie between them.  The host makes those
// after the fused run, but for the ones that the run needs, which move before the first loop.
#include "driver/neighbours.h"

#include "host/statements.h"
#include "lift/lift.h"
#include "restructure/launch_plan.h"

namespace offload {
namespace {

enum { MOST_MEMBERS = 8 };

GccLoop *loop_of(const Launch *launch)
{
    return launch->request().host_loop;
}

bool only_sets_register(gimple *statement)
{
    return is_gimple_debug(statement) || is_a<glabel *>(statement) ||
           gimple_code(statement) == GIMPLE_PREDICT || gimple_clobber_p(statement) ||
           (is_marker_call(statement) && !question_of(statement)) ||
           (is_gimple_assign(statement) && !gimple_vdef(statement) &&
            !gimple_has_side_effects(statement));
}

// The launch that always comes next, or null.  Adds the blocks up to it.
Launch *next_after(const vector<Launch *> &launches, const Launch *launch,
                   vector<basic_block> &between)
{
    if (get_loop_exit_edges(loop_of(launch)).length() != 1 || !main_exit(loop_of(launch)))
        return nullptr;
    for (basic_block block = main_exit(loop_of(launch))->dest;
         single_pred_p(block) && single_succ_p(block); block = single_succ(block)) {
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (!only_sets_register(gsi_stmt(at)))
                return nullptr;
        between.push_back(block);
        for (Launch *next : launches)
            if (loop_of(next)->header == single_succ(block))
                return get_loop_exit_edges(loop_of(next)).length() == 1 ? next : nullptr;
    }
    return nullptr;
}

bool may_change(const Fusion &fusion, gimple *load)
{
    return any_of(fusion.members, [&](const Launch *member) {
        return any_of(statements_of(loop_of(member)), [&](gimple *statement) {
            return gimple_vdef(statement) && !is_marker_call(statement) &&
                   stmt_may_clobber_ref_p(statement, gimple_assign_rhs1(load));
        });
    });
}

bool keeps_loads_between(const Fusion &fusion, const vector<basic_block> &between)
{
    for (basic_block block : between)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (gimple *load = gsi_stmt(at); gimple_assign_load_p(load) && may_change(fusion, load))
                return false;
    return true;
}

// Fails for what comes from a member.
bool hoist(Fusion &fusion, const vector<basic_block> &between, tree name)
{
    gimple *definition = SSA_NAME_DEF_STMT(name);
    if (!contains(between, gimple_bb(definition)) || contains(fusion.hoisted, definition))
        return true;
    if (!is_gimple_assign(definition))
        return false;
    tree operand;
    ssa_op_iter operands;
    FOR_EACH_SSA_TREE_OPERAND(operand, definition, operands, SSA_OP_USE) {
        if (!hoist(fusion, between, operand))
            return false;
    }
    fusion.hoisted.push_back(definition);
    return true;
}

bool hoist_inputs(Fusion &fusion, const vector<basic_block> &between)
{
    const Nest &nest = *fusion.launch.pieces[0]->nest;
    vector<Value *> used;
    for (const Block *block : nest.function.blocks) {
        used.push_back(block->test);
        for (const Value *value : block->values)
            used.insert(used.end(), value->args.begin(), value->args.end());
    }
    bool are_ready = true;
    auto need = [&](tree *node) {
        are_ready &= TREE_CODE(*node) != SSA_NAME || hoist(fusion, between, *node);
        return true;
    };
    for (Value *value : used)
        if (value && value->op == Op::input && value->node)
            visit_tree(&value->node, need);
    return are_ready &&
           (!nest.request.awaited ||
            !contains(between, gimple_bb(SSA_NAME_DEF_STMT(nest.request.awaited->value))));
}

std::unique_ptr<Fusion> fuse(const vector<Launch *> &members, const vector<basic_block> &between)
{
    const LoopRequest &first = members[0]->request();
    auto fusion = std::make_unique<Fusion>(
        Fusion{members, {Standing::candidate, first.location(), first.source.directive, {}}});
    bool is_fused = keeps_loads_between(*fusion, between) && plan_fusion(*fusion) &&
                    hoist_inputs(*fusion, between);
    return is_fused ? std::move(fusion) : nullptr;
}

// The longest that starts with the launch.  Two loops may share nothing but with a third.
std::unique_ptr<Fusion> fuse_from(const vector<Launch *> &launches, Launch *first)
{
    vector<Launch *> members = {first};
    vector<basic_block> between;
    std::unique_ptr<Fusion> longest;
    for (Launch *next; members.size() < MOST_MEMBERS &&
                       members.size() <= (longest ? longest->members.size() : 1) + 1 &&
                       (next = next_after(launches, members.back(), between)) && !next->fusion;) {
        members.push_back(next);
        if (std::unique_ptr<Fusion> fusion = fuse(members, between))
            longest = std::move(fusion);
    }
    return longest;
}

} // namespace

Fusions fuse_neighbours(const vector<Launch *> &launches)
{
    Fusions fusions;
    for (Launch *first : launches)
        if (std::unique_ptr<Fusion> fusion = first->fusion ? nullptr : fuse_from(launches, first)) {
            for (Launch *member : fusion->members)
                member->fusion = fusion.get();
            fusions.push_back(std::move(fusion));
        }
    return fusions;
}

} // namespace offload
