//     for (i ...) d += p[i] * q[i];
//     alpha = rho / d;                     the glue
//     for (i ...) x[i] += alpha * p[i];
//
// The second region takes over the glue and reads `d` on the device, so both are launched at once.
// Either loop may be in a function of its own, in any file.
#include "driver/futures.h"

#include "ir/graph.h"
#include "ir/library.h"
#include "lift/lift.h"
#include "restructure/launch_plan.h"
#include "support/runtime.h"
#include "support/steps.h"

namespace offload {
namespace {

enum { MOST_GLUE = 16, MOST_CONSUMERS = 4, MOST_BLOCKS_BETWEEN = 200 };

bool is_arithmetic(gimple *statement)
{
    tree target = gimple_get_lhs(statement);
    return target && TREE_CODE(target) == SSA_NAME && is_real(scalar_type(TREE_TYPE(target))) &&
           !stmt_could_throw_p(cfun, statement) &&
           (is_root(statement) || (is_gimple_assign(statement) && !gimple_vuse(statement)));
}

bool suits_slot(tree value)
{
    return TREE_CODE(value) == SSA_NAME && is_single_or_double(TREE_TYPE(value));
}

vector<gimple *> users_of(tree name)
{
    use_operand_p use;
    imm_use_iterator uses;
    vector<gimple *> users;
    FOR_EACH_IMM_USE_FAST(use, uses, name)
    if (!is_gimple_debug(USE_STMT(use)))
        users.push_back(USE_STMT(use));
    return users;
}

bool is_in_region(const vector<Launch *> &launches, basic_block block)
{
    return any_of(launches, [&](Launch *launch) {
        return flow_bb_inside_loop_p(launch->request().host_loop, block);
    });
}

// Whether it has one address, which a caller may take.
bool can_hand_over(tree function)
{
    return !DECL_COMDAT(function) && !DECL_FUNCTION_VERSIONED(function) &&
           !lookup_attribute("target_clones", DECL_ATTRIBUTES(function)) &&
           !decl_function_context(function) && !(has_body(function) && DECL_EXTERNAL(function)) &&
           !(flags_from_decl_or_type(function) & (ECF_CONST | ECF_PURE));
}

// A function of another file is taken to have a loop if it is given an array.
bool may_hold_region(const gimple *statement)
{
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    if (!callee || fndecl_built_in_p(callee) || is_system_function(callee) || is_ours(callee) ||
        is_marker_call(statement) || stdarg_p(TREE_TYPE(callee)) || !can_hand_over(callee))
        return false;
    if (has_body(callee))
        return number_of_loops(DECL_STRUCT_FUNCTION(callee)) > 1;
    for (unsigned k = 0; k < gimple_call_num_args(statement); k++)
        if (POINTER_TYPE_P(TREE_TYPE(gimple_call_arg(statement, k))))
            return true;
    return false;
}

// Whether the function returns the value whenever it has come from its loop, and only does that.
bool is_only_returned(tree value)
{
    vector<basic_block> path = {gimple_bb(SSA_NAME_DEF_STMT(value))};
    while (single_succ_p(path.back()) && !contains(path, single_succ(path.back())))
        path.push_back(single_succ(path.back()));
    for (vector<gimple *> users; path.back() == EXIT_BLOCK_PTR_FOR_FN(cfun) &&
                                 (users = users_of(value)).size() == 1 &&
                                 contains(path, gimple_bb(users[0]));) {
        auto *phi = dyn_cast<gphi *>(users[0]);
        auto place = std::find(path.begin(), path.end(), gimple_bb(users[0]));
        if (is_a<greturn *>(users[0]))
            return true;
        if (phi ? place == path.begin() ||
                      PHI_ARG_DEF_FROM_EDGE(phi, single_succ_edge(place[-1])) != value
                : !gimple_assign_ssa_name_copy_p(users[0]))
            return false;
        value = gimple_get_lhs(users[0]) ? gimple_get_lhs(users[0]) : gimple_phi_result(phi);
    }
    return false;
}

class Finder {
public:
    Finder(const vector<Launch *> &launches, const std::deque<Future> &known, Future &future)
        : launches(launches), known(known), future(future)
    {
    }

    bool find()
    {
        if (!follow(future.value) || (consumers.empty() && future.arguments.empty()) ||
            consumers.size() > MOST_CONSUMERS || (is_parameter() && !suits_parameter()) ||
            !std::all_of(future.arguments.begin(), future.arguments.end(),
                         [&](Future::Argument &argument) { return trace(argument); }))
            return false;
        order(future);
        // Glue that no consumer takes over would be lost.
        if (!all_of(future.glue, [&](gimple *statement) {
                return is_step(statement) || any_of(consumers, [&](const Launch *consumer) {
                           return contains(glue_for(future, consumer->request().host_loop),
                                           statement);
                       });
            }))
            return false;
        // A root may set errno, so it must still be taken exactly where it was.
        if (any_of(future.glue, [&](gimple *statement) {
                return is_root(statement) &&
                       (consumers.size() != 1 || !leads_straight_to_consumer(statement));
            }))
            return false;
        vector<Launch> planned;
        for (const Launch *consumer : consumers) {
            LoopRequest request = consumer->request();
            request.awaited = &future;
            if (!suits(planned.emplace_back(plan_loop(request).value), *consumer, future))
                return false;
        }
        future.handle = make_ssa_name(long_unsigned_type_node);
        for (size_t k = 0; k < consumers.size(); k++) {
            planned[k].future = consumers[k]->future;
            *consumers[k] = std::move(planned[k]);
        }
        return true;
    }

private:
    const vector<Launch *> &launches;
    const std::deque<Future> &known;
    Future &future;
    vector<Launch *> consumers;

    bool is_parameter() const { return SSA_NAME_IS_DEFAULT_DEF(future.value); }

    // Most parameters are never futures, so only light loops are asked to allow for one.
    bool suits_parameter() const
    {
        return future.glue.empty() && future.arguments.empty() &&
               all_of(consumers, [](const Launch *consumer) {
                   const Region &region = *consumer->pieces[0];
                   return region.schedule.versions[0].flat.size() ==
                          region.nest->function.loops.size();
               });
    }

    bool is_step(gimple *statement) const
    {
        return any_of(future.arguments, [&](const Future::Argument &argument) {
            return contains(argument.steps, statement);
        });
    }

    // A call takes one future at most.
    bool add_argument(gimple *user, tree name)
    {
        if (!may_hold_region(user) || is_in_region(launches, gimple_bb(user)) ||
            any_of(known, [&](const Future &other) {
                return any_of(other.arguments,
                              [&](const auto &argument) { return argument.call == user; });
            }))
            return false;
        unsigned number = 0;
        while (gimple_call_arg(user, number) != name)
            number++;
        future.arguments.push_back({as_a<gcall *>(user), number, {}});
        return true;
    }

    bool comes_from_future(tree name) const
    {
        return name && TREE_CODE(name) == SSA_NAME &&
               (name == future.value || contains(future.glue, SSA_NAME_DEF_STMT(name)));
    }

    bool trace(Future::Argument &argument) const
    {
        for (tree name = gimple_call_arg(argument.call, argument.number); name != future.value;) {
            auto *step = dyn_cast<gassign *>(SSA_NAME_DEF_STMT(name));
            if (!step || !suits_slot(name) || argument.steps.size() == OFFLOAD_MOST_STEPS)
                return false;
            tree first = gimple_assign_rhs1(step), second = gimple_assign_rhs2(step);
            name = comes_from_future(first) ? first : second;
            if (comes_from_future(first) == comes_from_future(second) || !kind_of_step(step, name))
                return false;
            argument.steps.insert(argument.steps.begin(), step);
        }
        return true;
    }

    bool add_consumer(gimple *user)
    {
        vector<Launch *> around = launches;
        erase_if(around, [&](Launch *launch) {
            return !flow_bb_inside_loop_p(launch->request().host_loop, gimple_bb(user));
        });
        if (around.size() != 1 || !around[0]->is_plain() || around[0]->request().awaited ||
            (!is_parameter() &&
             flow_bb_inside_loop_p(around[0]->request().host_loop,
                                   gimple_bb(SSA_NAME_DEF_STMT(future.value)))) ||
            any_of(launches, [&](Launch *other) {
                return flow_loop_nested_p(around[0]->request().host_loop,
                                          other->request().host_loop);
            }))
            return false;
        if (!contains(consumers, around[0]))
            consumers.push_back(around[0]);
        return true;
    }

    bool follow(tree name)
    {
        return all_of(users_of(name), [&](gimple *user) {
            if (contains(future.glue, user) || (!is_a<gphi *>(user) && add_consumer(user)) ||
                add_argument(user, name))
                return true;
            future.glue.push_back(user);
            return future.glue.size() <= MOST_GLUE && is_arithmetic(user) &&
                   follow(gimple_get_lhs(user));
        });
    }

    static void order(Future &future)
    {
        renumber_gimple_stmt_uids(cfun);
        std::sort(future.glue.begin(), future.glue.end(), [](gimple *a, gimple *b) {
            auto depth = [](const gimple *statement) {
                int above = 0;
                for (basic_block block = gimple_bb(statement); block;
                     block = get_immediate_dominator(CDI_DOMINATORS, block))
                    above++;
                return std::pair(above, gimple_uid(statement));
            };
            return depth(a) < depth(b);
        });
    }

    bool leads_straight_to_consumer(const gimple *statement) const
    {
        basic_block block = loop_preheader_edge(consumers[0]->request().host_loop)->src;
        while (block != gimple_bb(statement) && single_pred_p(block) &&
               single_succ_p(single_pred(block)))
            block = single_pred(block);
        if (block != gimple_bb(statement))
            return false;
        // What comes after it must not be able to see errno.
        for (gimple_stmt_iterator at = gsi_for_stmt(const_cast<gimple *>(statement));;) {
            for (gsi_next(&at); gsi_end_p(at); at = gsi_start_bb(block)) {
                if (block == loop_preheader_edge(consumers[0]->request().host_loop)->src)
                    return true;
                block = single_succ(block);
            }
            if (gimple *later = gsi_stmt(at);
                gimple_vuse(later) && !is_root(later) && !is_marker_call(later))
                return false;
        }
    }

    // The glue must be needed only in the body, and must cost the loop none of its parallelism.
    static bool suits(const Launch &planned, const Launch &before, const Future &future)
    {
        if (planned.pieces.size() != 1 || !planned.is_plain())
            return false;
        const Nest &nest = *planned.pieces[0]->nest;
        const LoopVersion &now = planned.pieces[0]->schedule.versions[0],
                          &then = before.pieces[0]->schedule.versions[0];
        return now.flat.size() == then.flat.size() && now.has_tiles() == then.has_tiles() &&
               !now.inner_reduction.loop == !then.inner_reduction.loop &&
               now.teams.shared.size() == then.teams.shared.size() &&
               all_of(nest.function.values(), [&](const Value *user) {
                   return all_of(user->args, [&](const Value *arg) {
                       return arg->op != Op::input || !arg->node ||
                              TREE_CODE(arg->node) != SSA_NAME ||
                              (arg->node == future.value
                                   ? is_in_body(nest.loop(), user->block) && user->op != Op::compare
                                   : !contains(future.glue, SSA_NAME_DEF_STMT(arg->node)));
                   });
               });
    }
};

bool add_future(const vector<Launch *> &launches, std::deque<Future> &futures, tree value)
{
    bool is_found = Finder(launches, futures, futures.emplace_back(Future{value})).find();
    if (!is_found)
        futures.pop_back();
    return is_found;
}

// Null unless it could stay on the device.
tree result_of(const vector<Launch *> &launches, const Launch &launch)
{
    return launch.is_plain() && can_leave_future(*launch.pieces[0]->nest) &&
                   !is_in_region(launches, loop_preheader_edge(launch.request().host_loop)->src)
               ? launch.pieces[0]->nest->results[0].targets[0]
               : NULL_TREE;
}

} // namespace

bool Futures::may_come_from(const gimple *statement)
{
    return may_hold_region(statement) && gimple_call_lhs(statement) &&
           suits_slot(gimple_call_lhs(statement));
}

void Futures::find_within(const vector<Launch *> &launches, std::deque<Future> &futures)
{
    for (Launch *launch : launches)
        if (tree result = result_of(launches, *launch);
            result && add_future(launches, futures, result))
            launch->future = &futures.back();
    basic_block block;
    FOR_EACH_BB_FN(block, cfun)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (may_come_from(gsi_stmt(at)) && !is_in_region(launches, block) &&
                add_future(launches, futures, gimple_call_lhs(gsi_stmt(at))))
                offered.insert(gimple_call_fndecl(gsi_stmt(at)));
    for (const Future &future : futures)
        for (const Future::Argument &argument : future.arguments)
            offered.insert(gimple_call_fndecl(argument.call));
}

void Futures::find_at_edges(const vector<Launch *> &launches, std::deque<Future> &futures) const
{
    tree function = current_function_decl;
    if (launches.empty() || !(TREE_PUBLIC(function) || offered.count(function)) ||
        !can_hand_over(function) || DECL_WEAK(function))
        return;
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
        if (tree value = is_gimple_reg(parameter) ? ssa_default_def(cfun, parameter) : NULL_TREE;
            value && suits_slot(value) && add_future(launches, futures, value))
            break;
    for (Launch *launch : launches)
        if (tree result = result_of(launches, *launch); result && is_only_returned(result)) {
            launch->future = &futures.emplace_back(
                Future{.value = result, .callers_cell = make_ssa_name(ptr_type_node)});
            break;
        }
}

} // namespace offload
