// What a promise would excuse, and a loop that was found must be free of.
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "ir/sources.h"
#include "region/found.h"

namespace offload {
namespace {

bool may_trap(const Value *value)
{
    bool divides = value->op == Op::binary && !(as_integer(value->args[1]) > 0) &&
                   (value->code == TRUNC_DIV_EXPR || value->code == TRUNC_MOD_EXPR);
    return divides || value->op == Op::load || value->op == Op::call ||
           (value->op == Op::library && !value->library->effects.empty());
}

// The update that the access belongs to, if it is one indivisible step as written: nothing else
// sees the old value, and nothing is stored between the load and the store.
const Update *clean_update(Region &region, const Access &access)
{
    auto entry = std::find_if(region.updates.begin(), region.updates.end(), [&](const auto &pair) {
        return pair.first == access.value || (access.reads() && pair.second.load == access.value);
    });
    if (entry == region.updates.end())
        return nullptr;
    const Update &update = entry->second;
    if (update.load->block != update.store->block || !update.is_clean)
        return nullptr;

    auto users = find_users(region.function);
    for (const Value *value = update.load; value != update.store; value = users[value][0])
        if (users[value].size() != 1 || users[value][0]->block != update.store->block ||
            users[value][0]->op == Op::phi || update.store->block->test == value)
            return nullptr;
    bool wraps_alike = update.combiner == OFFLOAD_SUM || update.operand->type == update.load->type;
    return wraps_alike ? &update : nullptr;
}

} // namespace

bool shows_order(const Value *value)
{
    if (value->op == Op::library)
        return value->library != reserve_function() &&
               value->library->effects.find_first_of("raf") != string::npos;
    return has_effect(value) && value->op != Op::store && value->op != Op::copy &&
           value->op != Op::fill && value->op != Op::call && value->op != Op::output;
}

// `ok = ok && *p[i] > 0` stops reading once ok is false, but a thread sees only its own ok.
Outcome check_speculation(Region &region, const Carried &variable)
{
    const Loop *loop = variable.phi->block->loop;
    vector<Value *> reached = dependents(find_users(region.function), variable.web);
    for (const Block *branch : loop->blocks) {
        if (!contains(reached, branch->test) || branch == loop->test)
            continue;
        for (const Block *block : controlled_by(branch, loop).blocks)
            if (is_header(block) || any_of(block->values, may_trap))
                return Problem{branch->test->location,
                               "what " + quoted(variable.phi->name) +
                                   " lets an iteration skip may not be safe to run"};
    }
    return {};
}

Outcome check_order_free(Region &region)
{
    for (const Value *value : region.function.values())
        if (shows_order(value))
            return Problem{value->location, "this must happen in order"};
    for (const Result &result : region.results)
        if (Outcome problem = check_speculation(region, result.variable))
            return problem;
    return {};
}

bool updates_commute(Region &region, const Access &write, const Access &other)
{
    const Update *a = clean_update(region, write), *b = a ? clean_update(region, other) : nullptr;
    return b && a->combiner == b->combiner && a->store->args[1]->type == b->store->args[1]->type;
}

bool is_from_inputs(const Value *value)
{
    return all_of(sources(value), [](const Value *source) {
        return source->op == Op::constant || (source->op == Op::input && source->node) ||
               (source->op >= Op::unary && source->op <= Op::subscript) ||
               (source->op == Op::library && source->library->effects.empty());
    });
}

} // namespace offload
