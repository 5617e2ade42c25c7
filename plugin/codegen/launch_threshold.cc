// A loop is launched only if it has enough work, unless it names its device.
#include "codegen/launch_parts.h"
#include "codegen/work_estimate.h"

namespace offload {
namespace {

tree is_resident()
{
    return build2(NE_EXPR, boolean_type_node, runtime_decl(Entry::resident), null_pointer_node);
}

tree work_of(Builder &builder, const Launch &launch)
{
    tree type = long_unsigned_type_node, work = build_zero_cst(type);
    for (const auto &piece : launch.pieces)
        work = fold_build2(PLUS_EXPR, type, work, fold_convert(type, estimate_work(*piece->nest)));
    return builder.value(work);
}

// With a call, or a loop that data prolongs, only a run can tell.
bool has_known_work(const Nest &nest)
{
    return !any_of(nest.function.values(), [](Value *value) { return value->op == Op::call; }) &&
           all_of(nest.function.loops, [&](const Loop *loop) {
               const Count &count = nest.evolution().count(loop);
               return count.known && !nest.evolution().is_from_data(count.trips());
           });
}

// However small it is, a marked loop may keep its data on the device.
Builder unless_tiny(Builder &builder, const Launch &launch)
{
    tree is_large = build2(GE_EXPR, boolean_type_node, work_of(builder, launch),
                           runtime_decl(Entry::least_marked_work));
    return builder.unless_equal(build2(BIT_IOR_EXPR, boolean_type_node, is_large, is_resident()),
                                boolean_false_node);
}

// A smaller loop is worth a launch if its data may be on the device.  The first test is all that a
// small loop pays for, and its odds keep the launch from taking the loop's registers.
Builder if_worthwhile(Builder &builder, const Launch &launch)
{
    enum { RESIDENT_SHIFT = 5 };
    tree type = long_unsigned_type_node, work = work_of(builder, launch);
    tree least = builder.value(runtime_decl(Entry::least_work));
    tree smaller = build2(RSHIFT_EXPR, type, least, build_int_cst(type, RESIDENT_SHIFT));
    Builder inside =
        builder.unless_equal(build2(GE_EXPR, boolean_type_node, work, smaller), boolean_false_node);
    return if_true(inside, build2(BIT_IOR_EXPR, boolean_type_node, is_resident(),
                                  build2(GE_EXPR, boolean_type_node, work, least)));
}

// Or if a setting may have chosen it.
Builder if_gpu_is_in_use(Builder &builder)
{
    tree is_chosen = build2(EQ_EXPR, boolean_type_node, runtime_decl(Entry::least_work),
                            build_zero_cst(long_unsigned_type_node));
    return if_true(builder, build2(BIT_IOR_EXPR, boolean_type_node, is_resident(), is_chosen));
}

} // namespace

Builder if_large_enough(Builder &builder, const Launch &launch)
{
    const LoopRequest &request = launch.request();
    if (request.shortcut == OFFLOAD_GLUE_KERNEL)
        return builder.if_resident();
    if (request.shortcut == OFFLOAD_FUSION)
        return if_gpu_is_in_use(builder);
    if (request.source.directive && request.source.directive->device != OFFLOAD_AUTO)
        return builder;
    if (!request.is_marked())
        return if_worthwhile(builder, launch);
    return all_of(launch.pieces, [](auto &piece) { return has_known_work(*piece->nest); })
               ? unless_tiny(builder, launch)
               : builder;
}

} // namespace offload
