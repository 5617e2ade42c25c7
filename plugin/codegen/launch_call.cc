// Fills the kernel arguments, calls the runtime, and reads what the run has left in them.
#include "codegen/cpu_primitives.h"
#include "codegen/launch_parts.h"
#include "ir/supplied.h"

namespace offload {
namespace {

void read_results(Interface &interface, Builder &done, tree kernel_args, Deliveries &values)
{
    for (size_t k = 0; k < interface.results.size(); k++)
        for (tree target : interface.region.nest->results[k].targets)
            values.emplace_back(target,
                                done.read_kernel_arg(kernel_args, interface.results[k].kernel_arg,
                                                     TREE_TYPE(target)));
    for (const FinalValue &final : interface.region.nest->finals) {
        tree type = TREE_TYPE(final.target);
        values.emplace_back(
            final.target,
            !final.unchanged
                ? done.read_kernel_arg(kernel_args, interface.arg_of(final.value), type)
                : done.value(final.unchanged->node
                                 ? as_declared(type, unshare_expr(final.unchanged->node))
                                 : build_zero_cst(type)));
    }
}

// The parts of a vector or a 128-bit integer come one by one.
Deliveries join_parts(Builder &done, const Deliveries &values)
{
    Deliveries joined;
    for (const auto &[target, value] : values) {
        if (TREE_CODE(target) != BIT_FIELD_REF) {
            joined.emplace_back(target, value);
            continue;
        }
        tree whole = TREE_OPERAND(target, 0), type = TREE_TYPE(whole);
        auto known = std::find_if(joined.begin(), joined.end(),
                                  [&](const auto &delivery) { return delivery.first == whole; });
        tree &so_far =
            (known == joined.end() ? joined.emplace_back(whole, build_zero_cst(type)) : *known)
                .second;
        so_far = done.value(build3(BIT_INSERT_EXPR, type, so_far, value, TREE_OPERAND(target, 2)));
    }
    return joined;
}

vector<tree> from_host(const KernelArguments &kernel_args)
{
    vector<tree> values = kernel_args.from_host;
    std::replace_if(values.begin(), values.end(), supplied_as, NULL_TREE);
    return values;
}

// The kernel arguments of its inspectors come first, since its own point to them.
tree fill_kernel_args(Builder &builder, Descriptors &descriptors, const Region &region)
{
    Interface &interface = descriptors.of(region).interface;
    vector<tree> values = from_host(interface.kernel_args);
    // The runtime compares an inspector's kernel arguments with those of earlier runs, to the last
    // bit.
    for (size_t k = 0; region.nest->request.is_inspector && k < values.size(); k++)
        if (values[k] && TYPE_MODE(TREE_TYPE(values[k])) == SFmode)
            values[k] = build1(VIEW_CONVERT_EXPR, unsigned_type_node, values[k]);
    if (region.tracking.inspector.slice)
        values[interface.inspector_arg] = build_fold_addr_expr(
            fill_kernel_args(builder, descriptors, *region.tracking.inspector.slice));
    if (region.tracking.census.slice)
        values[interface.census_arg] = build_fold_addr_expr(
            fill_kernel_args(builder, descriptors, *region.tracking.census.slice));
    return builder.fill_kernel_args(values);
}

} // namespace

Builder if_true(Builder &builder, tree test)
{
    return builder.unless_equal(test, build_zero_cst(TREE_TYPE(test)), Builder::Odds::even);
}

RuntimeCall call_runtime(Builder &builder, const Launch &launch, Descriptors &descriptors,
                         tree progress, tree replaced)
{
    vector<tree> kernel_args; // of each piece
    for (const auto &piece : launch.pieces)
        kernel_args.push_back(fill_kernel_args(builder, descriptors, *piece));
    tree descriptor = descriptors.of(*launch.pieces[0]).descriptor, own_args = kernel_args[0];
    tree cell = launch.future ? make_cell(builder, *launch.future) : NULL_TREE;
    if (cell)
        builder.write_kernel_arg(own_args, descriptors.of(*launch.pieces[0]).interface.future_arg,
                                 cell);
    if (launch.whole) {
        KernelArguments whole_args;
        for (tree piece_args : kernel_args)
            whole_args.add(1, build_fold_addr_expr(piece_args));
        if (progress)
            whole_args.add(1, build_fold_addr_expr(progress));
        descriptor = descriptors.of_whole(launch, whole_args, replaced);
        own_args = builder.fill_kernel_args(from_host(whole_args));
    }
    Builder done =
        if_true(builder, builder.call(Entry::run, {descriptor, build_fold_addr_expr(own_args)}));
    Deliveries values;
    for (size_t k = 0; k < kernel_args.size(); k++)
        read_results(descriptors.of(*launch.pieces[k]).interface, done, kernel_args[k], values);
    values = join_parts(done, values);
    if (cell && launch.future->handle)
        values.emplace_back(launch.future->handle, done.read_kernel_arg(TREE_OPERAND(cell, 0), 0,
                                                                        long_unsigned_type_node));
    return {done, values, own_args};
}

} // namespace offload
