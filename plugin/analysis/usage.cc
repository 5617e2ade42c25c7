// Gathers a variable's accesses, and looks for its other uses.
#include "analysis/usage.h"

#include "analysis/flow.h"
#include "ir/alias.h"
#include "ir/graph.h"

namespace offload {

Usage::Usage(const Nest &nest, Value *object) : object(object), nest(nest)
{
    ScalarEvolution &evolution = nest.evolution();
    for (const Access &access : nest.accesses())
        if (access.base == object)
            accesses.push_back(&access);
    for (Value *user : nest.function.values())
        for (size_t k = 0; k < user->args.size(); k++) {
            Value *arg = user->args[k];
            if (!is_pointer(arg->type) || evolution.base_of(arg) != object)
                continue;
            // What is reached through a pointer that only steps is among the accesses.
            bool is_followed = user->op == Op::compare ||
                               (is_pointer(user->type) && user->op != Op::load &&
                                evolution.base_of(user) == object) ||
                               (!(user->op == Op::store && k) && !is_pointer(user->type) &&
                                user->op >= Op::load && user->op <= Op::library) ||
                               user->op == Op::load;
            if (user->op == Op::call || user->op == Op::library || is_choice(user, k)) {
                if (!is_followed)
                    takers.push_back(user);
            } else {
                escapes |= !is_followed;
            }
        }
}

// The offsets that the access stays between.
static std::pair<int64_t, int64_t> extent_of(const Access &access)
{
    auto start = access.offset.as_constant(), width = access.width.as_constant();
    Place place = place_of(access.address);
    if (start && width)
        return {*start, *start + *width};
    if (width && place.base == access.base)
        return {place.least, place.most + *width};
    return {INT64_MIN, INT64_MAX};
}

bool may_overlap(const Access &a, const Access &b)
{
    auto first = extent_of(a), second = extent_of(b);
    return first.first < second.second && second.first < first.second && may_alias(a, b);
}

bool Usage::has_neighbours(const Access &access) const
{
    return any_of(accesses, [&](const Access *other) {
        auto distance = (other->offset - access.offset).as_constant();
        return distance && other->width == access.width && access.width.as_constant()
                   ? distance != 0 && std::abs(*distance) < access.width.as_constant()
                   : may_overlap(access, *other);
    });
}

gcall *variable_array_at(const Value *address)
{
    tree name = address->op == Op::input ? address->node : NULL_TREE;
    auto *call =
        name && TREE_CODE(name) == SSA_NAME ? dyn_cast<gcall *>(SSA_NAME_DEF_STMT(name)) : nullptr;
    return call && gimple_alloca_call_p(call) && gimple_call_alloca_for_var_p(call) ? call
                                                                                    : nullptr;
}

bool is_unshared_variable_array(const Nest &nest, const Value *address)
{
    use_operand_p use;
    imm_use_iterator at;
    FOR_EACH_IMM_USE_FAST(use, at, address->node)
    if (!is_gimple_debug(USE_STMT(use)) &&
        !flow_bb_inside_loop_p(nest.request.host_loop, gimple_bb(USE_STMT(use))))
        return false;
    return true;
}

bool may_leave_last_value(const Nest &nest, const Access &write)
{
    ScalarEvolution &evolution = nest.evolution();
    if ((write.value->op == Op::store || write.value->op == Op::fill) &&
        is_uniform(evolution, write.value->args[1]))
        return false;
    bool by_counter = false, by_data = false;
    for (const Block *branch = write.block()->dominator; branch; branch = branch->dominator) {
        const Value *test = branch->test;
        if (!test || branch == nest.loop()->test ||
            (!is_under(branch, true, write.block()) && !is_under(branch, false, write.block())))
            continue;
        bool compares_counter = test->op == Op::compare && any_of(test->args, [&](Value *side) {
                                    return evolution.value(side).coefficient(
                                               *evolution.index(nest.loop()).as_atom()) != 0;
                                });
        if (compares_counter && (test->code == EQ_EXPR || test->code == NE_EXPR) &&
            is_under(branch, test->code == EQ_EXPR, write.block()))
            return false;
        (compares_counter ? by_counter : by_data) = true;
    }
    return by_data || !by_counter;
}

bool Usage::is_read_elsewhere() const
{
    tree variable = object_of(object);
    if (variable_array_at(object))
        return !is_unshared_variable_array(nest, object);
    if (!variable || is_global_var(variable))
        return true;
    walk_stmt_load_store_addr_fn is_it = [](gimple * /*unused*/, tree base, tree /*unused*/,
                                            void *wanted) {
        return get_base_address(base) == wanted;
    };
    basic_block block;
    FOR_EACH_BB_FN(block, cfun) {
        if (flow_bb_inside_loop_p(nest.request.host_loop, block))
            continue;
        for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
            if (walk_stmt_load_store_addr_ops(at.phi(), variable, nullptr, nullptr, is_it))
                return true;
        for (gimple_stmt_iterator at = gsi_start_nondebug_bb(block); !gsi_end_p(at);
             gsi_next_nondebug(&at))
            if (gimple *statement = gsi_stmt(at);
                !gimple_call_internal_p(statement, IFN_ASAN_MARK) && !gimple_clobber_p(statement) &&
                walk_stmt_load_store_addr_ops(statement, variable, is_it, nullptr, is_it))
                return true;
    }
    return false;
}

} // namespace offload
