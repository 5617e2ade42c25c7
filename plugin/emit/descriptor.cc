// Emits images and descriptors.
#include "emit/descriptor.h"

#include "analysis/rewrites.h"
#include "emit/cpu.h"
#include "emit/cpu_vectors.h"
#include "emit/device_compiler.h"
#include "emit/late_data.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "ir/lift.h"
#include "region/found.h"
#include "region/readers.h"

namespace offload {

static bool calls_other_files(const Function &function, std::set<tree> &seen)
{
    return any_of(function.values(), [&](Value *value) {
        return value->op == Op::call && seen.insert(value->node).second &&
               (!has_body(value->node) ||
                calls_other_files(callee_for(value->node).function, seen));
    });
}

// What the vectoriser is told about a loop holds only under that variant's conditions.
static bool are_same_on_cpu(const Region &region, const Variant &a, const Variant &b)
{
    return a.atomic_on_cpu == b.atomic_on_cpu &&
           all_of(region.function.loops, [&](const Loop *loop) {
               return is_free_of_dependences(region, a, loop) ==
                      is_free_of_dependences(region, b, loop);
           });
}

void Descriptors::export_function(tree function)
{
    Callee &callee = callee_for(function);
    if (!callee.problem && !find_unsupported(callee.function))
        linked.source.function_index(function);
}

static void mark_fetched_output(const Region &region, Summary &summary)
{
    for (const Access &access : region.accesses)
        if (access.writes() && !access.is_local() && host_reads_next(region, access))
            if (int index = summary.index_of(access); index != OFFLOAD_NONE)
                summary.accesses[index].flags |= OFFLOAD_FETCHED;
}

void Descriptors::add(Region &region)
{
    std::set<tree> seen;
    Image &image = calls_other_files(region.function, seen) ? linked : whole;
    EmittedRegion &emitted = regions.emplace_back(region);
    image.regions.push_back(&emitted);
    mark_fetched_output(region, emitted.interface.summary);
    for (const Variant &variant : region.variants) {
        offload_variant record = {};
        bool same_on_cpu =
            !emitted.variants.empty() && are_same_on_cpu(region, variant, region.variants[0]);
        record.kernel = data.text(image.source.add_kernel(emitted.interface, variant));
        record.cpu = same_on_cpu ? emitted.variants[0].cpu
                                 : data.point<offload_cpu_function>(build_fold_addr_expr(
                                       emit_cpu_function(emitted.interface, variant)));
        emitted.variants.push_back(record);
    }
}

offload_function Descriptors::describe(Callee &callee, DeviceSource &source)
{
    offload_function record = {};
    record.name = data.text(name_of(callee.decl));
    record.address = data.point(TREE_PUBLIC(callee.decl) ? own_address(callee.decl) : NULL_TREE);
    record.prints = any_of(callee.function.values(), is_print);
    record.parameter_count = list_length(DECL_ARGUMENTS(callee.decl)) +
                             AGGREGATE_TYPE_P(TREE_TYPE(TREE_TYPE(callee.decl)));
    record.reach = data.plain_array(find_reach(callee, record.parameter_count));

    Summary summary(callee.evolution, source.addresses, nullptr);
    summary.reserve_nodes(record.parameter_count + 1);
    for (Value *value : callee.function.values())
        if (value->op == Op::call)
            summary.add_call(value, local_arguments(value));
    vector<Access> accesses = find_accesses(callee.function, callee.evolution);
    summary.add_accesses(accesses);
    for (const Access *write :
         find_rewrites(callee.evolution, callee.updates, callee.exchanges, accesses))
        summary.accesses[summary.index_of(*write)].flags |= OFFLOAD_REWRITE;
    summary.add_escapes(callee.function);
    record.summary =
        summary.emit(data, [&](tree function) { return source.function_index(function); });
    auto note_update = [&](const Value *store) {
        if (auto parameter = updated_parameter(store))
            record.updated_parameters |= uint64_t(1) << *parameter;
        else
            record.updates_elsewhere = true;
    };
    for (const auto &[store, update] : callee.updates)
        note_update(store);
    for (const Exchange &exchange : callee.exchanges)
        note_update(exchange.stores[0]);
    return record;
}

tree Descriptors::emit_image(DeviceSource &source)
{
    source.print_functions();
    vector<offload_function> functions;
    for (tree decl : source.functions)
        functions.push_back(describe(callee_for(decl), source));
    vector<const void *> addresses;
    for (tree address : source.addresses.from_host) {
        if (DECL_P(TREE_OPERAND(address, 0)))
            TREE_ADDRESSABLE(TREE_OPERAND(address, 0)) = 1;
        addresses.push_back(data.point(address));
    }

    DeviceCode code = compile_device_source(source.text(), source.relocatable);
    vector<offload_cubin> cubins;
    for (const auto &[architecture, cubin] : code.cubins)
        cubins.push_back({data.point(emit_late_bytes(cubin)), architecture});
    offload_image image = {};
    image.ptx = data.point<const char>(code.ptx ? emit_late_bytes(code.ptx) : NULL_TREE);
    image.mover = data.text(source.own_name("mover"));
    image.address_table = data.text(source.own_name("addresses"));
    image.addresses = data.point<const uint64_t>(data.emit(addresses));
    image.address_count = (int)addresses.size();
    image.functions = data.array(functions);
    image.function_count = (int)functions.size();
    image.cubins = data.array(cubins);
    image.cubin_count = (int)cubins.size();
    image.relocatable = source.relocatable;
    return data.emit(image);
}

void Descriptors::finish()
{
    for (Image *image : {&whole, &linked}) {
        if (image->regions.empty() && image->source.functions.empty())
            continue;
        tree address = emit_image(image->source);
        for (EmittedRegion *region : image->regions)
            region->descriptor =
                region->interface.emit(data, region->variants, address, [&](tree function) {
                    return image->source.function_index(function);
                });
        if (image == &linked) {
            offload_file file = {};
            file.image = data.point<offload_image>(address);
            data.emit_registration(file);
        }
    }
}

EmittedRegion &Descriptors::of(const Region &region)
{
    return *std::find_if(regions.begin(), regions.end(), [&](EmittedRegion &emitted) {
        return &emitted.interface.region == &region;
    });
}

// Whether a piece leaves the variable as it was, having used a copy.  OFFLOAD_VERIFY must not
// compare it.
static bool is_discarded(const Launch &launch, tree variable)
{
    return any_of(launch.pieces, [&](const auto &piece) {
        return any_of(piece->privates, [&](const PrivateCopy &copy) {
            return !copy.copied_back && object_of(copy.original) == variable;
        });
    });
}

tree Descriptors::of_whole(const Launch &launch, Slots &slots)
{
    Region &whole = *launch.whole;
    Summary summary(whole.evolution, slots, whole.loop);
    summary.add_accesses(whole.accesses);
    summary.expression(whole.evolution.count(whole.loop).trips());
    vector<offload_check> checks = summary.checks_for(whole.required);
    for (const offload_check &check : summary.stability_checks(whole.accesses, false))
        checks.push_back(check);
    for (const Access &access : whole.accesses)
        if (is_discarded(launch, object_of(access.base))) {
            auto &flags = summary.accesses[summary.index_of(access)].flags;
            flags = (flags & ~OFFLOAD_WRITE) | OFFLOAD_READ;
        }
    vector<offload_region *> pieces;
    for (const auto &piece : launch.pieces)
        pieces.push_back(data.point<offload_region>(of(*piece).descriptor));
    offload_region record = {};
    record.pieces = data.array(pieces);
    record.piece_count = (int64_t)pieces.size();
    record.file = data.text(file_of(whole.source.location));
    record.line = LOCATION_LINE(whole.source.location);
    record.checks = {data.plain_array(checks), (int64_t)checks.size()};
    record.summary = summary.emit(data);
    record.slot_count = (int)slots.from_host.size();
    return data.emit(record);
}

tree Descriptors::of_host_loop(const SourceLoop &source)
{
    offload_region record = {};
    record.file = data.text(file_of(source.directive->location));
    record.line = LOCATION_LINE(source.directive->location);
    record.marked = true;
    return data.emit(record);
}

} // namespace offload
