// A glue kernel does on the GPU what a loop of the host's would need the GPU's data for.  If its
// iterations are independent each gets a thread, and otherwise one thread takes them all.  Nobody
// has asked for it, so its arithmetic must be the host's.
#include "analysis/work.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "ir/sources.h"
#include "restructure/launch_plan.h"
#include "restructure/restructure.h"
#include "support/steps.h"

namespace offload {
namespace {

enum {
    MOST_VALUES = 400,
    MOST_WORK_IN_ORDER = 1 << 15 // operations; one GPU thread takes longer than any copy by then
};

bool is_floating(const Value *value)
{
    return is_real(value->type) || is_complex(value->type);
}

bool is_power_of_two(const Value *value)
{
    if (value->op != Op::constant)
        return false;
    REAL_VALUE_TYPE inverse = TREE_REAL_CST(value->node);
    return exact_real_inverse(TYPE_MODE(value->type), &inverse);
}

// Whether GCC may round it and a product as one.  Its later passes decide that.
bool may_be_contracted(const Value *sum)
{
    auto passes_on = [&](const Value *source) {
        return source == sum || source->op == Op::phi || source->op == Op::select ||
               source->op == Op::unary;
    };
    return (sum->is(Op::binary, PLUS_EXPR) || sum->is(Op::binary, MINUS_EXPR)) &&
           is_real(sum->type) && may_contract(sum->type) &&
           any_of(sources(sum, passes_on), [](const Value *source) {
               return source->is(Op::binary, MULT_EXPR) && is_real(source->type) &&
                      !any_of(source->args, is_power_of_two);
           });
}

bool is_exact_call(const Value *call)
{
    static const vector<string> exact = words_of("sqrt sqrtf floor floorf ceil ceilf trunc truncf");
    return call->library->effects.empty() &&
           (contains(exact, call->library->device_name) ||
            (!is_floating(call) && !any_of(call->args, is_floating)));
}

bool gives_host_bits(const Value *value)
{
    if (value->op == Op::library)
        return is_exact_call(value);
    return value->op != Op::call && !shows_order(value) && !is_complex(value->type) &&
           !may_be_contracted(value);
}

// The guards have the mover do that, which needs no kernel of its own.
bool only_copies_or_clears(const Nest &nest)
{
    return all_of(nest.accesses(), [&](const Access &access) {
        const Value *stored = access.value->op == Op::store ? access.value->args[1] : nullptr;
        return nest.evolution().is_fixed(access.start) &&
               !nest.evolution().is_from_data(access.offset) &&
               is_certain(nest.evolution(), nest.loop(), {access.block()}) &&
               (!stored || stored->op == Op::load ||
                (stored->op == Op::constant && initializer_zerop(stored->node)));
    });
}

bool is_counted(const Nest &nest, const Loop *loop)
{
    const Count &count = nest.evolution().count(loop);
    return count.known && !nest.evolution().is_from_data(count.trips());
}

// For a value that outlives the loop, the host would wait all the same.
bool suits_glue(const Nest &nest)
{
    vector<Value *> values = nest.function.values();
    return values.size() <= MOST_VALUES && all_of(values, gives_host_bits) &&
           !any_of(values, [](Value *value) { return value->op == Op::output; }) &&
           all_of(nest.function.loops, [&](Loop *loop) { return is_counted(nest, loop); }) &&
           any_of(nest.accesses(),
                  [](auto &access) { return access.writes() && !access.is_local(); });
}

bool is_short_in_order(const Nest &nest)
{
    return work_of_iteration(nest.evolution(), nest.loop()).as_constant().value_or(0) <=
           MOST_WORK_IN_ORDER;
}

} // namespace

Launch plan_glue_kernel(LoopRequest request)
{
    request.shortcut = OFFLOAD_GLUE_KERNEL;
    request.may_inspect = false;
    std::unique_ptr<Nest> nest = lift_nest(request).value;
    if (!nest || !suits_glue(*nest) || only_copies_or_clears(*nest))
        return {};
    std::unique_ptr<const Region> region = plan_piece(std::move(nest));
    if (!region || !is_proved_parallel(*region) || !region->nest->results.empty()) {
        request.is_ordered = true;
        region = plan_piece(request, is_short_in_order);
    }
    Launch launch;
    if (region)
        launch.pieces.push_back(std::move(region));
    return launch;
}

} // namespace offload
