// Builds a region's slots and descriptor.
#include "codegen/interface.h"

#include "analysis/limits.h"
#include "analysis/work.h"
#include "codegen/cpu_vectors.h"
#include "host/status.h"
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/library.h"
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
    : region(region), summary(region.nest->evolution(), slots, region.nest->loop())
{
    for (const Cell &cell : region.nest->cells)
        summary.cell_addresses[cell.before] = cell.access.start + cell.access.offset;
    if (any_of(region.nest->function.values(), is_print))
        output_slot = slots.add(1);
    if (region.tracking.inspector.slice)
        inspector_slot = slots.add(1);
    if (region.tracking.census.slice)
        census_slot = slots.add(1);
    for (Value *value : region.nest->function.values()) {
        if (value->op == Op::call)
            summary.add_call(value);
        if (writes_memory(value) && region.legality.class_of(value).kind == StoreClass::ordered)
            internal_error("offload: the loop at %s has a store with no class",
                           site_of(region.nest->request.source.location).c_str());
    }
    add_results();
    add_memory();
    add_tallies();
    mark_tracked();
    summary.add_escapes(region.nest->function);
}

int Interface::derived_slot(int expression)
{
    for (offload_derived known : derived)
        if (known.expression == expression && !any_of(results, [&](const offload_result &result) {
                return result.slot == known.slot;
            }))
            return known.slot;
    derived.push_back({slots.add(1), expression});
    return derived.back().slot;
}

int Interface::slot_of(const Poly &fixed)
{
    return derived_slot(summary.expression(fixed));
}

int Interface::cell_slot(const Cell &cell)
{
    int64_t size = int_size_in_bytes(cell.before->type);
    int first = slots.add(size > 8 ? 2 : 1);
    for (int64_t at = 0; at < size; at += 8)
        derived.push_back(
            {first + int(at / 8), summary.load_expression(summary.cell_addresses[cell.before] + at,
                                                          std::min<int64_t>(size, 8))});
    return first;
}

std::optional<int> Interface::slot_of(const Value *value)
{
    if (value->op == Op::input && value->node)
        return slots.of_host(value->node);
    for (const Cell &cell : region.nest->cells)
        if (cell.before == value && !value_slots.count(value))
            value_slots[value] = cell_slot(cell);
    return value_slots.count(value) ? std::optional(value_slots[value]) : std::nullopt;
}

void Interface::add_results()
{
    Block outside;
    for (const Cell &cell : region.nest->cells) {
        Access access = cell.access;
        Value anywhere = *access.value;
        anywhere.block = &outside;
        access.value = &anywhere;
        cell_accesses.push_back(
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
        record.slot = OFFLOAD_NONE;
        for (size_t k = 0; k < region.nest->cells.size(); k++) {
            if (region.nest->cells[k].before == before)
                record.slot = cell_slot(region.nest->cells[k]);
            if (&region.nest->cells[k] == result.cell)
                record.cell = cell_accesses[k];
        }
        if (record.slot == OFFLOAD_NONE)
            record.slot = slots.add(record.type == OFFLOAD_C64 ? 2 : 1,
                                    before->node ? before->node : build_zero_cst(phi->type));
        results.push_back(record);
    }
}

// A load that yields one value throughout is done by the runtime if addresses depend on it, or if
// it is of a variable or member: the host usually has those, and changes them between runs.
void Interface::add_memory()
{
    Evolution &evolution = region.nest->evolution();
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
            (access.offset.as_constant() && slots.from_host.size() < MAX_OPTIONAL_SLOTS)) {
            value_slots[access.value] = slot_of(Poly::of_atom(atom));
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
        if (entry.bounds_slot == OFFLOAD_NONE && slots.from_host.size() < MAX_OPTIONAL_SLOTS)
            entry.bounds_slot = slots.add(2);
        if (entry.bounds_slot != OFFLOAD_NONE)
            bounds[access.value] = {index, entry.bounds_slot};
    }
    for (const PrivateCopy &copy : region.nest->privates) {
        if (!copy.needs_contents)
            continue;
        Access whole = describe_access(evolution, region.nest->stand_in(UNKNOWN_LOCATION),
                                       copy.original, copy.bytes, OFFLOAD_READ);
        tree variable = object_of(copy.original);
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
    return found == region.tracking.watches.end() || value_slots.count(access.value)
               ? nullptr
               : &found->second;
}

void Interface::mark_tracked()
{
    for (const Access &access : region.nest->accesses()) {
        if (region.tracking.census.slice && access.writes() &&
            general_variant(*region.nest, region.legality).atomic_on_cpu.count(access.value))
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

int Interface::control_slot()
{
    return control != OFFLOAD_NONE ? control : control = slots.add(1);
}

// Tallies are merged in the type that is stored, which must have the order that the update compares
// in.
static bool can_have_tally(const Update *update)
{
    tree type = update->store->args[1]->type, wide = update->operand->type;
    bool compares = update->combiner == OFFLOAD_MIN || update->combiner == OFFLOAD_MAX;
    return !is_packed(update->store) && (!compares || is_real(type) ||
                                         (int_fits_type_p(TYPE_MIN_VALUE(type), wide) &&
                                          int_fits_type_p(TYPE_MAX_VALUE(type), wide)));
}

// An update gets a tally if its access stands for nothing but updates of one kind.
void Interface::add_tallies()
{
    std::map<int, vector<const Update *>> by_entry;
    for (const Access &access : region.nest->accesses())
        if (access.writes() && region.nest->updates().count(access.value) &&
            region.schedule.variants.back().atomic_on_cpu.count(access.value) &&
            !region.legality.forms.of(access.value)->is_exchange)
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
                   all_of(region.schedule.variants, [&](const Variant &variant) {
                       return variant.needs_census || variant.atomic_on_cpu.count(access.value);
                   });
        });
        if (!uniform || summary.accesses[index].base == OFFLOAD_NONE || type == bool_type() ||
            !all_of(updates, can_have_tally) || first->combiner >= OFFLOAD_ALL ||
            slots.from_host.size() >= MAX_OPTIONAL_SLOTS)
            continue;
        tallies.push_back({index, first->combiner, runtime_type(type), slots.add(1)});
        for (const Update *update : updates)
            tally_slots[update->store] = tallies.back().slot;
    }
    // The runtime must tell the reads that belong to updates from any others.
    std::set<int> plain_reads;
    for (const Access &access : region.nest->accesses())
        if (!access.writes() && !access.is_local() && !value_slots.count(access.value) &&
            !belongs_to_update(region.nest->updates(), access.value))
            plain_reads.insert(summary.index_of(access));
    for (const Access &access : region.nest->accesses())
        if (!access.writes() && !access.is_local() && !value_slots.count(access.value) &&
            !plain_reads.count(summary.index_of(access)))
            summary.accesses[summary.index_of(access)].flags |= OFFLOAD_UPDATE;
}

std::optional<std::pair<int, int>> Interface::bounds_of(const Value *access) const
{
    return bounds.count(access) ? std::optional(bounds.at(access)) : std::nullopt;
}

std::optional<int> Interface::tally_slot(const Value *store) const
{
    return tally_slots.count(store) ? std::optional(tally_slots.at(store)) : std::nullopt;
}

static uint32_t flags_of(const Region &region, const Variant &variant)
{
    bool has_short_points =
        region.nest->function.loops.size() == variant.flat.size() &&
        !any_of(region.nest->function.values(), [](Value *value) { return value->op == Op::call; });
    uint32_t legal = (may_veto(*region.nest, region.legality, variant) ? OFFLOAD_MAY_VETO : 0) |
                     (variant.needs_census ? OFFLOAD_NEEDS_CENSUS : 0);
    if (variant.has_tiles())
        return legal | OFFLOAD_TILES |
               (variant.flat.size() == 2 ? OFFLOAD_TILES_SPAN_ITERATIONS : 0);
    return legal | (variant.lanes_coalesce ? OFFLOAD_LANES_COALESCE : 0) |
           (variant.sweep.loop ? OFFLOAD_SWEEP : 0) |
           (has_short_points ? OFFLOAD_SHORT_POINTS : 0) |
           (variant.tallied.empty() ? 0 : OFFLOAD_BLOCK_TALLIES);
}

offload_checks Interface::describe(Data &data, const Conditions &conditions)
{
    vector<offload_check> checks = summary.checks_for(conditions);
    return {data.plain_array(checks), (int64_t)checks.size()};
}

offload_variant Interface::describe(Data &data, const Variant &variant, offload_variant record)
{
    record.checks = describe(data, variant.conditions);
    record.width = summary.expression(variant.width);
    record.lane_trips = summary.expression(variant.lane_trips);
    record.flags =
        flags_of(region, variant) | (row_loop_for_cpu(region) ? OFFLOAD_CPU_WALKS_ROWS : 0);
    return record;
}

offload_tracking Interface::describe_tracking(Data &data)
{
    const Legality &legality = region.legality;
    offload_tracking record = {};
    record.hopes = describe(data, legality.hoped);
    record.by_reach = describe(data, legality.by_reach.value_or(Conditions()));
    record.by_closure = describe(data, legality.by_closure.value_or(Conditions()));
    record.inspector = {nullptr, inspector_slot,
                        describe(data, region.tracking.inspector.inputs_unchanged)};
    record.census = {nullptr, census_slot, describe(data, region.tracking.census.inputs_unchanged)};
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
    for (const Access &access : region.nest->accesses())
        if (const Form *form = region.legality.forms.of(access.value);
            form && !form->at_least.empty() &&
            general_variant(*region.nest, region.legality).atomic_on_cpu.count(access.value))
            vetoes.insert("with these values, the updates of '" + access.name + "' on line " +
                          std::to_string(LOCATION_LINE(access.value->location)) +
                          " depend on their order");
    string text;
    for (const string &veto : vetoes)
        text += (text.empty() ? "" : ", or ") + veto;
    return text;
}

offload_region Interface::describe(Data &data)
{
    for (const FinalValue &final : region.nest->finals)
        if (!final.unchanged)
            slot_of(final.value);

    offload_region record = {};
    record.file = data.text(file_of(region.nest->request.location()));
    record.line = LOCATION_LINE(region.nest->request.location());
    record.device = region.nest->request.source.directive
                        ? region.nest->request.source.directive->device
                        : OFFLOAD_AUTO;
    record.marked = region.nest->request.is_marked();
    record.status = status_set_by(*region.nest);
    record.work =
        summary.expression(work_of_iteration(region.nest->evolution(), region.nest->loop()));
    record.prints = output_slot.has_value();
    record.output_slot = output_slot.value_or(OFFLOAD_NONE);
    Conditions required = region.legality.required;
    required.add(region.schedule.pays);
    record.checks = describe(data, required);
    record.tracking = describe_tracking(data);
    record.control_slot = control;
    record.verdict_word = OFFLOAD_NONE;
    for (const Result &result : region.nest->results)
        record.verdict_word = result.is_verdict ? result.word : record.verdict_word;
    if (string vetoes = describe_vetoes(region); !vetoes.empty())
        record.veto = data.text(vetoes);
    record.slot_count = (int)slots.from_host.size();
    record.result_words = region.nest->result_words;
    record.derived = data.plain_array(derived);
    record.derived_count = (int)derived.size();
    for (size_t k = 0; k < results.size(); k++)
        if (const Result &result = region.nest->results[k]; result.cell || !result.targets.empty())
            results[k].name = data.text(result.variable.phi->name);
    record.results = data.array(results);
    record.result_count = (int)results.size();
    record.tallies = data.plain_array(tallies);
    record.tally_count = (int)tallies.size();
    return record;
}

tree Interface::emit(Data &data, offload_region record,
                     const std::function<int(tree)> &function_index)
{
    record.summary = summary.emit(data, function_index);
    return data.emit(record);
}

} // namespace offload
