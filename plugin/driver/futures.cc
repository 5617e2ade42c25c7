//     for (i ...) d += p[i] * q[i];
//     alpha = rho / d;                     the glue
//     for (i ...) x[i] += alpha * p[i];
//
// The second region takes over the glue and reads `d` on the device, so both are launched at once.
#include "driver/futures.h"

#include "ir/graph.h"
#include "ir/library.h"
#include "lift/lift.h"
#include "restructure/launch_plan.h"

namespace offload {
namespace {

enum { MOST_GLUE = 16, MOST_CONSUMERS = 4, MOST_BLOCKS_BETWEEN = 200 };

const LoopRequest &request_of(const Launch &launch)
{
    return launch.pieces[0]->nest->request;
}

bool is_plain(const Launch &launch)
{
    const Region &region = *launch.pieces[0];
    return !launch.whole && !launch.stand_in && !request_of(launch).given_bound &&
           !request_of(launch).may_decline() && !region.tracking.inspector.slice &&
           !region.tracking.census.slice && !region.tracking.speculates &&
           region.nest->scans.empty();
}

bool is_root(const gimple *statement)
{
    return gimple_call_builtin_p(statement, BUILT_IN_SQRT) ||
           gimple_call_builtin_p(statement, BUILT_IN_SQRTF);
}

bool is_arithmetic(gimple *statement)
{
    tree target = gimple_get_lhs(statement);
    return target && TREE_CODE(target) == SSA_NAME && is_real(scalar_type(TREE_TYPE(target))) &&
           !stmt_could_throw_p(cfun, statement) &&
           (is_root(statement) || (is_gimple_assign(statement) && !gimple_vuse(statement)));
}

class Finder {
public:
    Finder(const vector<Launch *> &launches, Launch &producer)
        : launches(launches), producer(producer)
    {
    }

    bool find(Future &future)
    {
        future.value = producer.pieces[0]->nest->results[0].targets[0];
        if (!follow(future.value, future.glue) || consumers.empty() ||
            consumers.size() > MOST_CONSUMERS)
            return false;
        order(future);
        // Glue that no consumer takes over would be lost.
        if (!all_of(future.glue, [&](gimple *statement) {
                return any_of(consumers, [&](const Launch *consumer) {
                    return contains(glue_for(future, request_of(*consumer).host_loop), statement);
                });
            }))
            return false;
        // A root may set errno, so it must still be taken exactly where it was.
        if (any_of(future.glue, [&](gimple *statement) {
                return is_root(statement) &&
                       (consumers.size() > 1 || !leads_straight_to_consumer(statement));
            }))
            return false;
        vector<Launch> planned;
        for (const Launch *consumer : consumers) {
            LoopRequest request = request_of(*consumer);
            request.awaited = &future;
            if (may_call_before(request.host_loop) ||
                !suits(planned.emplace_back(plan_loop(request).value), *consumer, future))
                return false;
        }
        future.slot = make_ssa_name(long_unsigned_type_node);
        for (size_t k = 0; k < consumers.size(); k++) {
            planned[k].future = consumers[k]->future;
            *consumers[k] = std::move(planned[k]);
        }
        producer.future = &future;
        return true;
    }

private:
    const vector<Launch *> &launches;
    Launch &producer;
    vector<Launch *> consumers;

    bool add_consumer(gimple *user)
    {
        vector<Launch *> around = launches;
        erase_if(around, [&](Launch *launch) {
            return !flow_bb_inside_loop_p(request_of(*launch).host_loop, gimple_bb(user));
        });
        if (around.size() != 1 || !is_plain(*around[0]) || request_of(*around[0]).awaited ||
            flow_bb_inside_loop_p(request_of(*around[0]).host_loop,
                                  request_of(producer).host_loop->header) ||
            any_of(launches, [&](Launch *other) {
                return flow_loop_nested_p(request_of(*around[0]).host_loop,
                                          request_of(*other).host_loop);
            }))
            return false;
        if (!contains(consumers, around[0]))
            consumers.push_back(around[0]);
        return true;
    }

    bool follow(tree name, vector<gimple *> &glue)
    {
        use_operand_p use;
        imm_use_iterator uses;
        vector<gimple *> users;
        FOR_EACH_IMM_USE_FAST(use, uses, name)
        users.push_back(USE_STMT(use));
        return all_of(users, [&](gimple *user) {
            if (is_gimple_debug(user) || contains(glue, user) ||
                (!is_a<gphi *>(user) && add_consumer(user)))
                return true;
            glue.push_back(user);
            return glue.size() <= MOST_GLUE && is_arithmetic(user) &&
                   follow(gimple_get_lhs(user), glue);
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
        basic_block block = loop_preheader_edge(request_of(*consumers[0]).host_loop)->src;
        while (block != gimple_bb(statement) && single_pred_p(block) &&
               single_succ_p(single_pred(block)))
            block = single_pred(block);
        if (block != gimple_bb(statement))
            return false;
        // What comes after it must not be able to see errno.
        for (gimple_stmt_iterator at = gsi_for_stmt(const_cast<gimple *>(statement));;) {
            for (gsi_next(&at); gsi_end_p(at); at = gsi_start_bb(block)) {
                if (block == loop_preheader_edge(request_of(*consumers[0]).host_loop)->src)
                    return true;
                block = single_succ(block);
            }
            if (gimple *later = gsi_stmt(at);
                gimple_vuse(later) && !is_root(later) && !is_marker_call(later))
                return false;
        }
    }

    // A call could come back to the producer, and so overwrite its slot.
    bool may_call_before(GccLoop *loop) const
    {
        basic_block start =
            gimple_bb(SSA_NAME_DEF_STMT(producer.pieces[0]->nest->results[0].targets[0]));
        vector<basic_block> between = {loop->header};
        for (size_t k = 0; k < between.size() && k <= MOST_BLOCKS_BETWEEN; k++) {
            for (gimple_stmt_iterator at = gsi_start_bb(between[k]); !gsi_end_p(at); gsi_next(&at))
                if (gimple *call = gsi_stmt(at);
                    is_gimple_call(call) && !is_marker_call(call) &&
                    !gimple_call_internal_p(call) &&
                    !(gimple_call_builtin_p(call, BUILT_IN_NORMAL) &&
                      find_library_function(library_name(gimple_call_fndecl(call)))))
                    return true;
            for (edge e : between[k]->preds)
                if (between[k] != start && !contains(between, e->src))
                    between.push_back(e->src);
        }
        return between.size() > MOST_BLOCKS_BETWEEN;
    }

    // The glue must be needed only in the body, and must cost the loop none of its parallelism.
    static bool suits(const Launch &planned, const Launch &before, const Future &future)
    {
        if (planned.pieces.size() != 1 || !is_plain(planned))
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

} // namespace

void find_futures(const vector<Launch *> &launches, std::deque<Future> &futures)
{
    for (Launch *launch : launches)
        if (is_plain(*launch) && can_leave_future(*launch->pieces[0]->nest) &&
            !any_of(launches,
                    [&](Launch *other) {
                        return flow_loop_nested_p(request_of(*other).host_loop,
                                                  request_of(*launch).host_loop);
                    }) &&
            !Finder(launches, *launch).find(futures.emplace_back()))
            futures.pop_back();
}

} // namespace offload
