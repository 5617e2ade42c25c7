// Builds a region's kernel arguments and descriptor.
#include "codegen/interface.h"

#include "analysis/limits.h"
#include "analysis/work.h"
#include "codegen/cpu_vectors.h"
#include "host/status.h"
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "ir/supplied.h"
#include "legality/pairs.h"
#include "lift/lift.h"
#include "schedule/schedule.h"

namespace offload {

tree identity_of(const Carried &variable)
{
    tree type = variable.phi->type;
    if (variable.combiner == OFFLOAD_PRODUCT)
        return build_one_cst(type);
    if (variable.combiner != OFFLOAD_SUM && variable.combiner != OFFLOAD_BIT_XOR)
        return NULL_TREE;
    return is_integer(type) ? build_zero_cst(type)
                            : const_unop(NEGATE_EXPR, type, build_zero_cst(type)); // -0.0 + x is x
}

Interface::Interface(const Region &region)
    : region(region), summary(region.nest->evolution(), kernel_args, region.nest->loop())
{
    const LoopRequest &request = region.nest->request;
    summary.reads_tables =
        request.may_inspect && !request.is_inspector && request.resumption == Resumption::none;
    for (const PromotedScalar &promoted : region.nest->promoted_scalars)
        summary.promoted_addresses[promoted.before] =
            promoted.access.start + promoted.access.offset;
    if (any_of(region.nest->function.values(), is_print))
        output_arg = kernel_args.add(1);
    if (region.tracking.inspector.slice)
        inspector_arg = kernel_args.add(1);
    if (region.tracking.census.slice)
        census_arg = kernel_args.add(1);
    if (can_leave_future(*region.nest))
        future_arg = kernel_args.add(1, build_zero_cst(long_unsigned_type_node));
    if (const Future *awaited = region.nest->request.awaited) {
        awaited_arg = kernel_args.of_host(awaited->value);
        awaited_future_arg = kernel_args.add(1, awaited->handle);
    }
    for (Value *value : region.nest->function.values()) {
        if (value->op == Op::call)
            summary.add_call(value);
        if (writes_memory(value) && region.legality.class_of(value).kind == StoreClass::ordered)
            internal_error("offload: the loop at %s has a store with no class",
                           site_of(region.nest->request.source.location).c_str());
    }
    add_results();
    add_memory();
    add_array_reductions();
    mark_tracked();
    summary.add_escapes(region.nest->function);
}

int Interface::derived_arg(int expression)
{
    for (offload_derived known : derived)
        if (known.expression == expression && !any_of(results, [&](const offload_result &result) {
                return result.kernel_arg == known.kernel_arg;
            }))
            return known.kernel_arg;
    derived.push_back({kernel_args.add(1), expression});
    return derived.back().kernel_arg;
}

int Interface::arg_of(const Poly &fixed)
{
    return derived_arg(summary.expression(fixed));
}

int Interface::promoted_arg(const PromotedScalar &promoted)
{
    int64_t size = int_size_in_bytes(promoted.before->type);
    int first = kernel_args.add(size > 8 ? 2 : 1);
    for (int64_t at = 0; at < size; at += 8)
        derived.push_back({first + int(at / 8),
                           summary.load_expression(summary.promoted_addresses[promoted.before] + at,
                                                   std::min<int64_t>(size, 8))});
    return first;
}

std::optional<int> Interface::arg_of(const Value *value)
{
    if (value->op == Op::input && value->node)
        return kernel_args.of_host(value->node);
    if (const auto &computed = region.nest->evolution().computed_inputs; computed.count(value))
        return arg_of(computed.at(value));
    for (const PromotedScalar &promoted : region.nest->promoted_scalars)
        if (promoted.before == value && !value_args.count(value))
            value_args[value] = promoted_arg(promoted);
    return value_args.count(value) ? std::optional(value_args[value]) : std::nullopt;
}

void Interface::add_results()
{
    Block outside;
    for (const PromotedScalar &promoted : region.nest->promoted_scalars) {
        Access access = promoted.access;
        Value anywhere = *access.value;
        anywhere.block = &outside;
        access.value = &anywhere;
        promoted_accesses.push_back(
            summary.add_access(access, access.flags | OFFLOAD_READ | OFFLOAD_BY_VALUE));
    }
    for (const Result &result : region.nest->results) {
        const Value *phi = result.variable.phi, *before = region.nest->loop()->initial(phi);
        offload_result record = {result.variable.combiner,
                                 runtime_type(result.variable.type),
                                 0,
                                 result.word,
                                 result.position_word,
                                 OFFLOAD_NONE,
                                 nullptr,
                                 before->op == Op::undefined};
        record.kernel_arg = OFFLOAD_NONE;
        for (size_t k = 0; k < region.nest->promoted_scalars.size(); k++) {
            if (region.nest->promoted_scalars[k].before == before)
                record.kernel_arg = promoted_arg(region.nest->promoted_scalars[k]);
            if (&region.nest->promoted_scalars[k] == result.promoted)
                record.promoted = promoted_accesses[k];
        }
        if (record.kernel_arg == OFFLOAD_NONE)
            record.kernel_arg =
                kernel_args.add(record.type >= OFFLOAD_C64 ? 2 : 1,
                                before->node ? before->node : build_zero_cst(phi->type));
        results.push_back(record);
    }
}

// A load that yields one value throughout is done by the runtime if addresses depend on it, or if
// it is of a variable or member: the host usually has those, and changes them between runs.
void Interface::add_memory()
{
    ScalarEvolution &evolution = region.nest->evolution();
    vector<Access> moving, fixed;
    for (const Access &access : region.nest->accesses())
        (access.value->op == Op::load && !access.is_local() && evolution.fixed_load(access.value)
             ? fixed
             : moving)
            .push_back(access);
    summary.add_accesses(moving);
    summary.expression(evolution.count(region.nest->loop()).trips());
    for (const Access &access : fixed) {
        int atom = *evolution.fixed_load(access.value);
        if (summary.has_atom(atom) ||
            (access.offset.as_constant() && kernel_args.from_host.size() < MAX_OPTIONAL_ARGS)) {
            value_args[access.value] = arg_of(Poly::of_atom(atom));
            summary.passed_loads.insert(access.value);
        } else {
            summary.index_of(access);
        }
    }
    for (const Access &access : moving) {
        int index = access.is_local() ? OFFLOAD_NONE : summary.index_of(access);
        if (index == OFFLOAD_NONE ||
            (access.value->op != Op::load && access.value->op != Op::store))
            continue;
        offload_access &entry = summary.accesses[index];
        if (!(entry.flags & OFFLOAD_INDIRECT) || entry.base == OFFLOAD_NONE || entry.object_size)
            continue;
        if (entry.bounds_arg == OFFLOAD_NONE && kernel_args.from_host.size() < MAX_OPTIONAL_ARGS)
            entry.bounds_arg = kernel_args.add(2);
        if (entry.bounds_arg != OFFLOAD_NONE)
            bounds[access.value] = {index, entry.bounds_arg};
    }
    for (const PrivateCopy &copy : region.nest->privates) {
        if (!copy.needs_contents && !copy.copied_back)
            continue;
        const Access &whole = copy.original;
        tree variable = object_of(whole.base);
        bool pointers = variable && may_hold_pointer(TREE_TYPE(variable));
        summary.add_access(
            whole, OFFLOAD_READ |
                       (copy.copied_back ? OFFLOAD_WRITE | (pointers ? OFFLOAD_POINTERS : 0) : 0));
        if (pointers)
            summary.add_stored_contents(whole);
    }
}

const Watch *Interface::watch_on(const Access &access) const
{
    auto found = region.tracking.watches.find({access.value, access.address});
    return found == region.tracking.watches.end() || value_args.count(access.value)
               ? nullptr
               : &found->second;
}

void Interface::mark_tracked()
{
    for (const Access &access : region.nest->accesses()) {
        if (region.tracking.census.slice && access.writes() &&
            general_version(*region.nest, region.legality).atomic_on_cpu.count(access.value))
            summary.accesses[summary.index_of(access)].flags |= OFFLOAD_SHARED_UPDATE;
        bool is_pinned =
            region.legality.tracks() && is_fixed_load(region.nest->evolution(), access);
        if (access.is_local() || !(is_pinned || watch_on(access)))
            continue;
        int index = summary.index_of(access);
        summary.accesses[index].flags |=
            is_pinned
                ? OFFLOAD_PINNED
                : OFFLOAD_TRACKED |
                      (region.legality.tracking_of(access).is_unproved ? OFFLOAD_UNPROVED : 0);
    }
}

int Interface::control_arg()
{
    return control != OFFLOAD_NONE ? control : control = kernel_args.add(1);
}

// Array reductions are merged in the type that is stored, which must have the order that the update
// compares in.
static bool can_be_array_reduction(const Update *update)
{
    tree type = update->store->args[1]->type, wide = update->operand->type;
    bool compares = update->combiner == OFFLOAD_MIN || update->combiner == OFFLOAD_MAX;
    return !is_packed(update->store) && (!compares || is_real(type) ||
                                         (int_fits_type_p(TYPE_MIN_VALUE(type), wide) &&
                                          int_fits_type_p(TYPE_MAX_VALUE(type), wide)));
}

// An update gets an array reduction if its access stands for nothing but updates of one kind.
void Interface::add_array_reductions()
{
    std::map<int, vector<const Update *>> by_entry;
    for (const Access &access : region.nest->accesses())
        if (access.writes() && region.nest->updates().count(access.value) &&
            region.schedule.versions.back().atomic_on_cpu.count(access.value) &&
            !region.legality.forms.of(access.value)->needs_cas_loop)
            by_entry[summary.index_of(access)].push_back(&region.nest->updates().at(access.value));
    for (const auto &[index, updates] : by_entry) {
        const Update *first = updates[0];
        tree type = first->store->args[1]->type;
        bool uniform = all_of(region.nest->accesses(), [&, entry = index](const Access &access) {
            if (!access.writes() || access.is_local() || summary.index_of(access) != entry)
                return true;
            auto update = region.nest->updates().find(access.value);
            return update != region.nest->updates().end() &&
                   update->second.combiner == first->combiner &&
                   access.value->args[1]->type == type &&
                   all_of(region.schedule.versions, [&](const LoopVersion &version) {
                       return version.needs_census || version.atomic_on_cpu.count(access.value);
                   });
        });
        if (!uniform || summary.accesses[index].base == OFFLOAD_NONE || type == bool_type() ||
            !all_of(updates, can_be_array_reduction) || first->combiner >= OFFLOAD_ALL ||
            kernel_args.from_host.size() >= MAX_OPTIONAL_ARGS)
            continue;
        array_reductions.push_back(
            {index, first->combiner, runtime_type(type), kernel_args.add(1)});
        for (const Update *update : updates)
            array_reduction_args[update->store] = array_reductions.back().kernel_arg;
    }
    // The runtime must tell the reads that belong to updates from any others.
    std::set<int> plain_reads;
    for (const Access &access : region.nest->accesses())
        if (!access.writes() && !access.is_local() && !value_args.count(access.value) &&
            !belongs_to_update(region.nest->updates(), access.value))
            plain_reads.insert(summary.index_of(access));
    for (const Access &access : region.nest->accesses())
        if (!access.writes() && !access.is_local() && !value_args.count(access.value) &&
            !plain_reads.count(summary.index_of(access)))
            summary.accesses[summary.index_of(access)].flags |= OFFLOAD_UPDATE;
}

std::optional<std::pair<int, int>> Interface::bounds_of(const Value *access) const
{
    return bounds.count(access) ? std::optional(bounds.at(access)) : std::nullopt;
}

std::optional<int> Interface::array_reduction_arg(const Value *store) const
{
    return array_reduction_args.count(store) ? std::optional(array_reduction_args.at(store))
                                             : std::nullopt;
}

// As what is left of a search is.
static bool is_idle(const Nest &nest)
{
    return nest.function.limit && nest.results.empty() && nest.privates.empty() &&
           !status_set_by(nest) && all_of(nest.function.values(), [](Value *value) {
               return !has_effect(value) || value->op == Op::output;
           });
}

vector<offload_supplied> find_supplied(const KernelArguments &kernel_args)
{
    vector<offload_supplied> supplied;
    for (size_t k = 0; k < kernel_args.from_host.size(); k++)
        if (auto temporary = supplied_as(kernel_args.from_host[k]))
            supplied.push_back({(int)k, *temporary});
    return supplied;
}

static uint32_t flags_of(const Region &region, const LoopVersion &version)
{
    bool has_short_points =
        region.nest->function.loops.size() == version.flat.size() &&
        !any_of(region.nest->function.values(), [](Value *value) { return value->op == Op::call; });
    uint32_t legal =
        (may_veto(*region.nest, region.legality, version) ? OFFLOAD_MAY_VETO : 0) |
        (version.needs_census ? OFFLOAD_NEEDS_CENSUS : 0) |
        (any_of(region.nest->function.values(), is_stop) ? OFFLOAD_MAY_STOP : 0) |
        (region.nest->request.is_ordered && !region.nest->request.shortcut ? OFFLOAD_IN_ORDER : 0) |
        (version.has_waves() ? OFFLOAD_WAVES : 0) | (is_idle(*region.nest) ? OFFLOAD_IDLE : 0);
    if (version.has_tiles())
        return legal | OFFLOAD_TILES |
               (version.flat.size() == 2 ? OFFLOAD_TILES_SPAN_ITERATIONS : 0);
    return legal | (version.lanes_coalesce ? OFFLOAD_LANES_COALESCE : 0) |
           (version.inner_reduction.loop ? OFFLOAD_INNER_REDUCTION : 0) |
           (only_calls(region, version) ? OFFLOAD_ONLY_CALLS : 0) |
           (has_short_points ? OFFLOAD_SHORT_POINTS : 0) |
           (version.reduced_arrays.empty() ? 0 : OFFLOAD_BLOCK_ARRAY_REDUCTIONS);
}

offload_checks Interface::describe(Data &data, const Conditions &conditions)
{
    vector<offload_check> checks = summary.checks_for(conditions);
    return {data.plain_array(checks), (int64_t)checks.size()};
}

offload_loop_version Interface::describe(Data &data, const LoopVersion &version,
                                         offload_loop_version record)
{
    record.checks = describe(data, version.conditions);
    record.width = summary.expression(version.width);
    record.lane_trips = summary.expression(version.lane_trips);
    record.scratch = summary.expression(version.teams.scratch_bytes);
    record.first_wave = summary.expression(version.waves.first);
    record.last_wave = summary.expression(version.waves.last);
    record.tile = region.nest->scans.empty() ? 0 : version.points_ahead * OFFLOAD_BLOCK_THREADS;
    record.flags =
        flags_of(region, version) | (row_loop_for_cpu(region) ? OFFLOAD_CPU_WALKS_ROWS : 0);
    for (const Value *store : version.atomic_on_cpu)
        if (!array_reduction_arg(store))
            record.flags |= OFFLOAD_CPU_ATOMICS;
    return record;
}

offload_tracking Interface::describe_tracking(Data &data)
{
    const Legality &legality = region.legality;
    offload_tracking record = {};
    record.hopes = describe(data, legality.hoped);
    record.by_mod_ref = describe(data, legality.by_mod_ref.value_or(Conditions()));
    record.by_slices = describe(data, legality.by_slices.value_or(Conditions()));
    record.by_closure = describe(data, legality.by_closure.value_or(Conditions()));
    record.inspector = {nullptr, inspector_arg,
                        describe(data, region.tracking.inspector.inputs_unchanged)};
    record.census = {nullptr, census_arg, describe(data, region.tracking.census.inputs_unchanged)};
    vector<offload_site> sites;
    for (const auto &[name, location] : legality.sites)
        sites.push_back({data.text(name), LOCATION_LINE(location)});
    record.sites = data.array(sites);
    record.site_count = (int)sites.size();
    record.is_vouched_for = region.nest->request.is_vouched_for();
    record.has_unproved = legality.has_unproved() && !region.nest->request.is_vouched_for();
    return record;
}

static string describe_vetoes(const Region &region)
{
    std::set<string> vetoes = region.nest->vetoes;
    for (const Value *value : region.nest->function.values())
        if (is_veto(value) && !value->problem.empty())
            vetoes.insert(value->problem);
    for (const Access &access : region.nest->accesses())
        if (const Form *form = region.legality.forms.of(access.value);
            form && form->may_veto() &&
            general_version(*region.nest, region.legality).atomic_on_cpu.count(access.value))
            vetoes.insert("with these values, the updates of '" + access.name + "' on line " +
                          std::to_string(LOCATION_LINE(access.value->location)) +
                          " depend on their order");
    string text;
    for (const string &veto : vetoes)
        text += (text.empty() ? "" : ", or ") + veto;
    return text;
}

// The runtime passes an interval's least value, so this is that of the negated size.
std::optional<int> Interface::negated_size_arg(const Value *local)
{
    for (const auto &[array, bytes] : region.nest->array_sizes)
        if (array == local)
            return arg_of(Poly(0) - bytes);
    return {};
}

bool is_too_large_for_stack(const Value *local)
{
    enum { LARGEST = 32 << 10 }; // a GPU sets a stack aside for each of some 250,000 threads
    return local->op == Op::local && local->size > LARGEST;
}

int Interface::describe_arena()
{
    vector<Poly> sizes;
    for (const auto &[array, bytes] : region.nest->array_sizes)
        if (array)
            sizes.push_back(bytes);
    for (const Value *value : region.nest->function.values())
        for (const Value *arg : value->args)
            if (is_too_large_for_stack(arg) && !contains(sizes, Poly(arg->size)))
                sizes.emplace_back(arg->size);
    auto greater = [&](const Poly &a, const Poly &b) {
        return region.nest->evolution().apply(OFFLOAD_GREATER, a, b);
    };
    return sizes.empty() ? OFFLOAD_NONE
                         : summary.expression(
                               std::accumulate(sizes.begin() + 1, sizes.end(), sizes[0], greater));
}

offload_region Interface::describe(Data &data)
{
    for (const FinalValue &final : region.nest->finals)
        if (!final.unchanged)
            arg_of(final.value);

    offload_region record = {};
    record.file = data.text(file_of(region.nest->request.location()));
    record.line = LOCATION_LINE(region.nest->request.location());
    record.device = region.nest->request.source.directive
                        ? region.nest->request.source.directive->device
                        : OFFLOAD_AUTO;
    record.marked = region.nest->request.is_marked();
    record.shortcut = region.nest->request.shortcut;
    record.has_team = region.nest->request.may_decline();
    record.exclusive_line = LOCATION_LINE(region.nest->function.exclusion);
    record.status = status_set_by(*region.nest);
    record.work =
        summary.expression(work_of_iteration(region.nest->evolution(), region.nest->loop()));
    record.allocates = any_of(region.nest->function.values(), manages_heap);
    record.arena = describe_arena();
    record.future_arg = future_arg;
    record.awaited_arg = awaited_arg;
    record.awaited_future_arg = awaited_future_arg;
    record.prints = output_arg.has_value();
    record.output_arg = output_arg.value_or(OFFLOAD_NONE);
    Conditions required = region.legality.required;
    required.add(region.schedule.pays);
    record.checks = describe(data, required);
    record.tracking = describe_tracking(data);
    record.control_arg = control;
    record.verdict_word = OFFLOAD_NONE;
    for (const Result &result : region.nest->results)
        record.verdict_word = result.is_verdict ? result.word : record.verdict_word;
    if (string vetoes = describe_vetoes(region); !vetoes.empty())
        record.veto = data.text(vetoes);
    if (string why = why_cpu_only(*region.nest); !why.empty())
        record.needs_cpu = data.text(why);
    vector<offload_supplied> supplied = find_supplied(kernel_args);
    record.supplied = data.plain_array(supplied);
    record.supplied_count = (int)supplied.size();
    record.kernel_arg_count = (int)kernel_args.from_host.size();
    record.result_words = region.nest->result_words;
    record.derived = data.plain_array(derived);
    record.derived_count = (int)derived.size();
    for (size_t k = 0; k < results.size(); k++)
        if (const Result &result = region.nest->results[k];
            result.promoted || !result.targets.empty())
            results[k].name = data.text(result.variable.phi->name);
    record.results = data.array(results);
    record.result_count = (int)results.size();
    record.array_reductions = data.plain_array(array_reductions);
    record.array_reduction_count = (int)array_reductions.size();
    return record;
}

tree Interface::emit(Data &data, offload_region record,
                     const std::function<int(tree)> &function_index)
{
    record.summary = summary.emit(data, function_index);
    return data.emit(record);
}

} // namespace offload
