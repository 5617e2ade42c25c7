// Emits images and descriptors.
#include "codegen/descriptor.h"

#include "analysis/callees.h"
#include "analysis/readers.h"
#include "analysis/work.h"
#include "codegen/cpu.h"
#include "codegen/cpu_vectors.h"
#include "codegen/device_compiler.h"
#include "codegen/ptx.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "lift/lift.h"
#include "schedule/schedule.h"
#include "support/late_data.h"
#include "support/packing.h"
#include "support/weak_tables.h"
#include "transform/lanes.h"

namespace offload {

static bool calls_other_files(const Function &function, std::set<tree> &seen)
{
    return any_of(function.values(), [&](Value *value) {
        return value->op == Op::call && seen.insert(value->node).second &&
               (!has_body(value->node) ||
                calls_other_files(callee_for(value->node).function, seen));
    });
}

// What the vectoriser is told about a loop holds only under that version's conditions.
static bool are_same_on_cpu(const Region &region, const LoopVersion &a, const LoopVersion &b)
{
    return a.atomic_on_cpu == b.atomic_on_cpu &&
           all_of(region.nest->function.loops, [&](const Loop *loop) {
               return is_free_of_dependences(region, a, loop) ==
                      is_free_of_dependences(region, b, loop);
           });
}

// With all that it calls in this file.
bool Descriptors::is_printable(tree function, std::set<tree> &seen)
{
    if (!has_body(function) || !seen.insert(function).second)
        return true;
    Callee &callee = callee_for(function);
    if (!printable.count(function))
        printable[function] = can_print_ptx(callee);
    return printable[function] && all_of(callee.function.values(), [&](Value *value) {
               return value->op != Op::call || is_printable(value->node, seen);
           });
}

void Descriptors::export_function(tree function)
{
    Callee &callee = callee_for(function);
    std::set<tree> seen;
    if (!callee.problem && !find_unsupported(callee.function))
        (is_printable(function, seen) && !count_lanes(callee) ? printed : compiled)
            .export_function(function);
}

static void mark_fetched_output(const Region &region, Summary &summary)
{
    for (const Access &access : region.nest->accesses())
        if (access.writes() && !access.is_local() && host_reads_next(*region.nest, access))
            if (int index = summary.index_of(access); index != OFFLOAD_NONE)
                summary.accesses[index].flags |= OFFLOAD_FETCHED;
}

Descriptors::Image &Descriptors::image_for(const Region &region, bool tracks)
{
    std::set<tree> seen;
    return calls_other_files(region.nest->function, seen) ? linked : tracks ? tracking : whole;
}

static LoopVersion tracking_version(const Region &region, LoopVersion::Tracking tracking)
{
    LoopVersion version = general_version(*region.nest, region.legality);
    version.tracking = tracking;
    return version;
}

static bool has_kernels(const Region &region)
{
    const LoopRequest &request = region.nest->request;
    return (!request.is_ordered || request.has_wavefronts || request.shortcut) &&
           why_cpu_only(*region.nest).empty();
}

void Descriptors::add(const Launch &launch)
{
    for (const Region *region : launch.regions())
        add(*region);
    of(*launch.pieces[0]).has_stand_in = bool(launch.stand_in);
}

void Descriptors::add(const Fusion &fusion)
{
    add(fusion.launch);
    for (const Launch *member : fusion.members)
        of(*fusion.launch.pieces[0]).fused.push_back(member->pieces[0].get());
}

void Descriptors::add(const Region &region)
{
    for (const Inspector *inspector : {&region.tracking.inspector, &region.tracking.census})
        if (inspector->slice)
            add(*inspector->slice);
    Image &image = image_for(region, region.nest->request.is_inspector);
    EmittedRegion &emitted = regions.emplace_back(region);
    auto cpu_function = [&](const LoopVersion &version) {
        return data.point<offload_cpu_function>(
            build_fold_addr_expr(emit_cpu_function(emitted.interface, version)));
    };
    mark_fetched_output(region, emitted.interface.summary);
    for (const LoopVersion &version : region.schedule.versions) {
        offload_loop_version record = {};
        bool same_on_cpu = !emitted.versions.empty() &&
                           are_same_on_cpu(region, version, region.schedule.versions[0]);
        if (has_kernels(region))
            record.kernel = data.text(image.source.add_kernel(emitted.interface, version));
        record.cpu = same_on_cpu ? emitted.versions[0].cpu : cpu_function(version);
        emitted.versions.push_back(record);
    }
    for (const Scan &scan : region.nest->scans) {
        const Result *result = result_holding(*region.nest, scan.phi);
        emitted.scans.push_back({int(result - region.nest->results.data()), scan.combiner,
                                 runtime_type(scan.type), scan.scales, scan.modulus,
                                 data.point<offload_cpu_function>(build_fold_addr_expr(
                                     emit_cpu_probe(emitted.interface, scan)))});
    }
    if (region.tracking.speculates)
        emitted.speculative_kernel =
            data.text(image_for(region, true)
                          .source.add_kernel(emitted.interface,
                                             tracking_version(region, LoopVersion::speculative)));
    if (region.nest->request.is_vouched_for() && region.legality.tracks())
        emitted.audit = cpu_function(tracking_version(region, LoopVersion::audit));
}

static offload_function describe_function(Data &data, Callee &callee, DeviceSource &source)
{
    offload_function record = {};
    record.name = data.text(name_of(callee.decl));
    record.prints = any_of(callee.function.values(), is_print);
    record.lanes = (int16_t)count_lanes(callee);
    record.parameter_count =
        list_length(DECL_ARGUMENTS(callee.decl)) + is_composite(TREE_TYPE(TREE_TYPE(callee.decl)));
    record.mod_ref = data.plain_array(find_mod_ref(callee, record.parameter_count));

    Summary summary(callee.evolution, source.addresses, nullptr);
    summary.reserve_nodes(record.parameter_count + 1);
    for (Value *value : callee.function.values())
        if (value->op == Op::call)
            summary.add_call(value);
    vector<Access> accesses = find_accesses(callee.function, callee.evolution);
    summary.add_accesses(accesses);
    summary.add_escapes(callee.function);
    record.summary =
        summary.emit(data, [&](tree function) { return source.function_index(function); });
    return record;
}

// All but its code.  Its functions have been printed.
static offload_image describe_image(Data &data, DeviceSource &source)
{
    vector<offload_function> functions;
    for (tree decl : source.functions)
        functions.push_back(describe_function(data, callee_for(decl), source));
    vector<const void *> addresses;
    for (tree address : source.addresses.from_host) {
        if (DECL_P(TREE_OPERAND(address, 0)))
            TREE_ADDRESSABLE(TREE_OPERAND(address, 0)) = 1;
        addresses.push_back(data.point(address));
    }
    offload_image image = {};
    image.mover = data.text(source.own_name("mover"));
    image.address_table = data.text(source.own_name("addresses"));
    image.addresses = data.point<const uint64_t>(data.emit(addresses));
    image.address_count = (int)addresses.size();
    image.functions = data.array(functions);
    image.function_count = (int)functions.size();
    image.relocatable = source.relocatable;
    return image;
}

static tree emit_compiled_image(Data &data, DeviceSource &source)
{
    source.print_functions();
    offload_image image = describe_image(data, source);
    DeviceCode code = compile_device_source(source.text(), source.relocatable);
    vector<offload_cubin> cubins;
    for (const auto &[architecture, cubin] : code.cubins)
        cubins.push_back({data.point(emit_late_bytes(cubin)), architecture});
    if (code.ptx)
        image.ptx = data.point<const offload_packed>(
            emit_late_bytes([ptx = code.ptx] { return pack_ptx(ptx()); }));
    image.cubins = data.array(cubins);
    image.cubin_count = (int)cubins.size();
    return data.emit(image);
}

static tree emit_printed_image(Data &data, DeviceSource &source)
{
    PtxModule module(source);
    module.print_functions();
    offload_image image = describe_image(data, source);
    string ptx = module.text(), packed = pack_ptx(ptx);
    if (!options.keep.empty()) {
        source.print_functions();
        keep_device_code(source.text(), ptx);
    }
    image.ptx = data.point<const offload_packed>(Data::emit_bytes(packed.data(), packed.size()));
    return data.emit(image);
}

// For each function and variable, the exported functions whose device code may need its address.
static std::map<tree, vector<tree>> find_exported_users(const DeviceSource &source)
{
    std::map<tree, vector<tree>> users;
    for (size_t k = 0; k < source.export_count; k++) {
        vector<tree> waiting = {source.functions[k]};
        for (std::set<tree> seen; !waiting.empty();) {
            tree decl = waiting.back();
            waiting.pop_back();
            if (!seen.insert(decl).second)
                continue;
            users[decl].push_back(source.functions[k]);
            if (!contains(source.functions, decl))
                continue;
            for (const Value *value : callee_for(decl).function.values()) {
                if (value->op == Op::call)
                    waiting.push_back(value->node);
                for (const Value *arg : value->args)
                    if (object_of(arg))
                        waiting.push_back(object_of(arg));
            }
        }
    }
    return users;
}

offload_exports Descriptors::emit_exports(DeviceSource &source)
{
    Data packer(Data::packed);
    for (size_t k = 0; k < source.export_count; k++)
        packer.add_outer(own_address(source.functions[k]));
    auto [records, table] = packer.emit_packed(
        (&source == &printed ? emit_printed_image : emit_compiled_image)(packer, source));
    vector<const void *> addresses;
    for (tree address : table)
        addresses.push_back(data.point(address));
    tree words = data.emit(addresses);
    std::map<tree, vector<tree>> users = find_exported_users(source);
    weaken_table(words, [&, &table = table](size_t k) {
        tree address = tree_strip_nop_conversions(table[k]);
        return k < source.export_count           ? vector{source.functions[k]}
               : TREE_CODE(address) == ADDR_EXPR ? users[TREE_OPERAND(address, 0)]
                                                 : vector<tree>();
    });
    return {data.point<const offload_packed>(records), data.point<const void *const>(words),
            (int64_t)source.export_count, nullptr};
}

void Descriptors::describe(EmittedRegion &emitted)
{
    Interface &interface = emitted.interface;
    const Region &region = interface.region;
    vector<offload_loop_version> versions, speculative(1);
    for (size_t k = 0; k < region.schedule.versions.size(); k++)
        versions.push_back(
            interface.describe(data, region.schedule.versions[k], emitted.versions[k]));
    speculative[0].kernel = emitted.speculative_kernel;
    speculative[0] =
        interface.describe(data, general_version(*region.nest, region.legality), speculative[0]);
    speculative[0].flags |= region.tracking.key ? OFFLOAD_GROUPS : 0;
    offload_region record = interface.describe(data);
    record.scans = data.array(emitted.scans);
    record.scan_count = (int)emitted.scans.size();
    record.has_stand_in = emitted.has_stand_in;
    vector<offload_region *> fused;
    for (const Region *member : emitted.fused)
        fused.push_back(data.point<offload_region>(of(*member).descriptor));
    if (!fused.empty())
        fused.push_back(nullptr);
    record.fused = data.array(fused);
    auto emit = [&](Image &image, const vector<offload_loop_version> &own) {
        record.versions = data.array(own);
        record.version_count = (int)own.size();
        record.image = data.point<offload_image>(has_kernels(region) ? image.address
                                                                     : data.emit(offload_image{}));
        return interface.emit(data, record,
                              [&](tree function) { return image.source.function_index(function); });
    };
    auto descriptor_of = [&](const Inspector &inspector) {
        return data.point<offload_region>(inspector.slice ? of(*inspector.slice).descriptor
                                                          : NULL_TREE);
    };
    if (region.tracking.speculates)
        record.tracking.speculation =
            data.point<offload_region>(emit(image_for(region, true), speculative));
    record.tracking.inspector.region = descriptor_of(region.tracking.inspector);
    record.tracking.census.region = descriptor_of(region.tracking.census);
    record.tracking.audit = emitted.audit;
    emitted.descriptor = emit(image_for(region, region.nest->request.is_inspector), versions);
}

void Descriptors::finish()
{
    for (Image *image : {&whole, &linked, &tracking})
        if (!image->source.is_empty())
            image->address = emit_compiled_image(data, image->source);
    for (EmittedRegion &emitted : regions)
        describe(emitted);
    vector<offload_exports> exports;
    for (DeviceSource *source : {&compiled, &printed})
        if (!source->is_empty())
            exports.push_back(emit_exports(*source));
    if (!exports.empty()) {
        offload_file file = {};
        file.exports = data.point<offload_exports>(data.emit(exports));
        file.export_count = (int64_t)exports.size();
        data.emit_registration(file);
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
        return any_of(piece->nest->privates, [&](const PrivateCopy &copy) {
            return !copy.copied_back && object_of(copy.original.base) == variable;
        });
    });
}

tree Descriptors::of_whole(const Launch &launch, KernelArguments &kernel_args, tree replaced)
{
    const Nest &whole = *launch.whole;
    Summary summary(whole.evolution(), kernel_args, whole.loop());
    bool is_verified = !(launch.flags & OFFLOAD_RESUMES);
    if (is_verified)
        summary.add_accesses(whole.accesses());
    offload_region record = {};
    record.future_arg = record.awaited_arg = OFFLOAD_NONE;
    record.work = summary.expression(work_of_iteration(whole.evolution(), whole.loop()));
    vector<int32_t> temporaries;
    for (const Poly &bytes : launch.temporaries)
        temporaries.push_back(summary.expression(bytes));
    summary.expression(whole.evolution().count(whole.loop()).trips());
    vector<offload_check> checks = summary.checks_for(whole.required);
    for (const offload_check &check : summary.stability_checks(whole.accesses()))
        checks.push_back(check);
    for (const Access &access : whole.accesses())
        if (is_verified && is_discarded(launch, object_of(access.base))) {
            auto &flags = summary.accesses[summary.index_of(access)].flags;
            flags = (flags & ~OFFLOAD_WRITE) | OFFLOAD_READ;
        }
    vector<offload_region *> pieces;
    for (const auto &piece : launch.pieces)
        pieces.push_back(data.point<offload_region>(of(*piece).descriptor));
    record.split = {data.array(pieces),     data.plain_array(temporaries),
                    data.text(launch.stop), data.point<offload_region>(replaced),
                    (int)pieces.size(),     (int)temporaries.size(),
                    launch.refusable,       launch.flags};
    if (const Directive *directive = whole.request.source.directive)
        record.device = directive->device;
    record.file = data.text(file_of(whole.request.location()));
    record.line = LOCATION_LINE(whole.request.location());
    record.marked = whole.request.is_marked();
    record.has_team = whole.request.may_decline();
    record.checks = {data.plain_array(checks), (int64_t)checks.size()};
    record.summary = summary.emit(data);
    vector<offload_supplied> supplied = find_supplied(kernel_args);
    record.supplied = data.plain_array(supplied);
    record.supplied_count = (int)supplied.size();
    record.kernel_arg_count = (int)kernel_args.from_host.size();
    return data.emit(record);
}

tree Descriptors::of_host_loop(const SourceLoop &source)
{
    offload_region record = {};
    record.future_arg = record.awaited_arg = OFFLOAD_NONE;
    record.file = data.text(file_of(source.directive->location));
    record.line = LOCATION_LINE(source.directive->location);
    record.marked = true;
    return data.emit(record);
}

} // namespace offload
