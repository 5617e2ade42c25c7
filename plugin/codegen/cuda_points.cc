// Prints a version whose threads each run whole points.
//
//     s_in = 0;
//     fetch = [&](place) { <the early loads> };
//     run = [&](place, early) { <the outer loop's blocks; each flat loop makes one trip> };
//     for_each_point(launch, team, locate, fetch, run);
//     reduce(launch, {s_in}, merge);
#include "codegen/cuda_points.h"

#include "codegen/cuda_results.h"

namespace offload {

enum {
    ARRAY_REDUCTION_BYTES = 16 << 10, // of shared memory; with more, fewer blocks would be resident
    ALL_ARRAY_REDUCTIONS_BYTES = 24 << 10
};

KernelCode PointsPrinter::print()
{
    print_team();
    print_opening();
    print_own_variables();
    start_array_reductions();
    text += start_results(source, interface, version);
    print_points();
    finish_array_reductions();
    text += finish_results(source, interface, version);
    // A scan waits on memory, so its speed follows from how many tiles are under way.
    return {text,
            !region.nest->scans.empty() && version.points_ahead == MOST_SCANNED_POINTS ? 4 : 0};
}

void PointsPrinter::print_team()
{
    line(only_calls(region, version) ? "const Team team(arguments.launch.lanes);"
                                     : "const Team team(1);");
}

void PointsPrinter::print_own_variables()
{
    line("u64 iteration;");
    for (const Value *value : function.values())
        if (is_checked_late(value) || is_append_checked_late(value))
            line(format("ptr missed%d = nullptr;", value->id));
    for (const Value *store : version.held)
        line(format("%s held%d; ptr where%d;", cuda_type(store->args[1]->type).c_str(), store->id,
                    store->id));
    for (auto [load, store] : version.forwarded)
        line(format("%s last%d; bool has_last%d;", cuda_type(load->type).c_str(), load->id,
                    load->id));
    for (const Value *stamps : region.nest->stamps)
        line(format("u32 %s[%" PRId64 "] = {};", name(stamps).c_str(), stamps->size / 4));
    for (const PrivateCopy &copy : region.nest->privates) {
        line(declare_local(copy.local));
        line(copy.needs_contents
                 ? "if (threadIdx.x < active_threads(launch)) " + copy_private(copy, false)
                 : "");
    }
}

bool PointsPrinter::stores(const Value *value) const
{
    return writes_memory(value) && !contains(version.held, value);
}

// A check that may end the thread keeps the loads after it waiting.  So a short-lived loop that
// only computes a value notes its misses, and they are raised when it ends.
bool PointsPrinter::is_checked_late(const Value *load)
{
    const Loop *loop = load->block->loop;
    return load->op == Op::load && !version.tracking && !region.legality.forms.of(load) &&
           interface.bounds_of(load) && load->align >= load->size && loop &&
           !contains(version.flat, loop) && loop->children.empty() && !loop->has_other_exits &&
           evolution.count(loop).known && all_of(loop->blocks, [&](Block *block) {
               return !any_of(block->values, [&](Value *value) {
                   return (has_effect(value) && !contains(version.held, value)) ||
                          (value->op == Op::load && is_pointer(value->type));
               });
           });
}

// The same for the stores of a scan's many points, whose misses are raised after the last.
bool PointsPrinter::is_append_checked_late(const Value *store)
{
    return store->op == Op::store && !region.nest->scans.empty() && version.points_ahead > 1 &&
           !version.tracking && interface.bounds_of(store) && store->align >= store->size &&
           region.legality.class_of(store).kind == StoreClass::proved &&
           !region.legality.forms.of(store) && !is_pointer(store->args[1]->type) &&
           all_of(function.values(), [](const Value *value) {
               return value->op == Op::store || value->op == Op::output || !has_effect(value);
           });
}

string PointsPrinter::raise_miss(const Value *access) const
{
    return format("raise_miss(c, missed%d, %d);", access->id, interface.bounds_of(access)->first);
}

string PointsPrinter::copying_arguments(const PrivateCopy &copy, bool back)
{
    unsigned align = std::min<unsigned>(
        {copy.align, 8U, (unsigned)least_bit_hwi(copy.original.width.content() | 8)});
    return format("<u%u, %d>(%s, c.to_global(%s), %s", align * BITS_PER_UNIT, back,
                  use(copy.local).c_str(),
                  fixed(copy.original.start + copy.original.offset).c_str(),
                  fixed(copy.original.width).c_str());
}

string PointsPrinter::copy_private(const PrivateCopy &copy, bool back)
{
    return "copy_private" + copying_arguments(copy, back) + ");";
}

string PointsPrinter::origin_of_array_reduction(const Value *store)
{
    const Access &access = access_of(*region.nest, store);
    if (!evolution.is_fixed(access.start))
        return "nullptr";
    return passed_in(access.base).value_or("c.to_global(" + fixed(access.start) + ")");
}

void PointsPrinter::start_array_reductions()
{
    for (const Value *store : version.reduced_arrays) {
        int64_t bytes = std::min<int64_t>(ARRAY_REDUCTION_BYTES, ALL_ARRAY_REDUCTIONS_BYTES /
                                                                     version.reduced_arrays.size());
        if (int64_t size = object_size(access_of(*region.nest, store).base))
            bytes = std::min(bytes,
                             std::max(size, store->size) * std::max<int64_t>(4 / store->size, 1));
        bool has_origin = evolution.is_fixed(access_of(*region.nest, store).start);
        line(format("__shared__ %sReduction<%s, %" PRId64
                    "> array_reduction%d; array_reduction%d.clear();",
                    has_origin ? "Array" : "Keyed", cuda_type(store->args[1]->type).c_str(), bytes,
                    store->id, store->id));
    }
    line(version.reduced_arrays.empty() ? "" : "__syncthreads();");
}

void PointsPrinter::finish_array_reductions()
{
    line(version.reduced_arrays.empty() ? "" : "__syncthreads();");
    for (const Value *store : version.reduced_arrays)
        line(format("array_reduction%d.flush(%s, [&](ptr address, auto total) { %s });", store->id,
                    origin_of_array_reduction(store).c_str(),
                    RegionPrinter::add_to_memory(store, "address", "total").c_str()));
}

string PointsPrinter::add_to_memory(const Value *store, const string &address, const string &amount)
{
    string direct = RegionPrinter::add_to_memory(store, address, amount);
    return !contains(version.reduced_arrays, store)
               ? direct
               : format("if (!array_reduction%d.add(%s, %s, %s)) %s", store->id,
                        origin_of_array_reduction(store).c_str(), address.c_str(), amount.c_str(),
                        direct.c_str());
}

string PointsPrinter::start_held(const Loop *loop)
{
    string code;
    for (auto [load, store] : version.forwarded)
        if (load->block->loop == loop)
            code += format("has_last%d = false; ", load->id);
    for (const Value *store : version.held)
        if (version.holder_of(store) == loop)
            code += format("held%d = neutral<%s, %s>(); where%d = nullptr; ", store->id,
                           cuda_combiner(updates.at(store).combiner).c_str(),
                           cuda_type(store->args[1]->type).c_str(), store->id);
    return code;
}

string PointsPrinter::add_held(const Value *store)
{
    string where = format("where%d", store->id);
    return "if (" + where + ") { " + add_to_memory(store, where, format("held%d", store->id)) +
           " }";
}

string PointsPrinter::leave(const Loop *loop)
{
    string code;
    for (const Block *block : loop->blocks)
        for (const Value *load : block->values)
            if (block->loop == loop && is_checked_late(load))
                code += raise_miss(load) + " ";
    for (const Value *store : version.held)
        if (version.holder_of(store) == loop)
            code += finish_held(store) + " ";
    return code;
}

// An atomic sum or a held update does not need the old value, nor the check of its address.
bool PointsPrinter::is_unused_load(const Value *load) const
{
    const Form *form = region.legality.forms.of(load);
    return load->op == Op::load && belongs_to_update(updates, load) &&
           !(form && form->needs_cas_loop) &&
           all_of(region.nest->accesses(), [&](const Access &other) {
               const Value *store = other.value;
               return !other.writes() || other.address != load->args[0] ||
                      contains(version.held, store) ||
                      (updates.count(store) && updates.at(store).combiner == OFFLOAD_SUM &&
                       version.atomic_on_gpu.count(store));
           });
}

// As one thread would run it.
string PointsPrinter::own_statement(const Value *value)
{
    if (is_unused_load(value))
        return name(value) + " = {};";
    if (contains(version.early, value))
        return name(value) + " = early." + name(value) + ";";
    if (is_checked_late(value))
        return format("%s = load_if_inside<%s>(c, %s, arguments.kernel_args + %d, missed%d);",
                      name(value).c_str(), cuda_type(value->type).c_str(),
                      use(value->args[0]).c_str(), interface.bounds_of(value)->second, value->id);
    if (is_append_checked_late(value))
        return format("store_if_inside<%s>(c, %s, %s, arguments.kernel_args + %d, missed%d);",
                      cuda_type(value->args[1]->type).c_str(), use(value->args[0]).c_str(),
                      use(value->args[1]).c_str(), interface.bounds_of(value)->second, value->id);
    if (version.read_only.count(value))
        return format("%s = __ldg((const %s *)(%s));", name(value).c_str(),
                      cuda_type(value->type).c_str(), checked_address(value).c_str());
    if (contains(version.held, value))
        return format("held%d = add_to<%s>(held%d, %s); where%d = %s;", value->id,
                      cuda_combiner(updates.at(value).combiner).c_str(), value->id,
                      operand_of(value).c_str(), value->id, use(value->args[0]).c_str());
    if (contains(version.reduced_arrays, value))
        return add_to_memory(value, use(value->args[0]), operand_of(value));
    return RegionPrinter::statement(value);
}

string PointsPrinter::with_forwarding(const Value *value, string plain)
{
    if (version.forwarded.count(value))
        return format("if (has_last%d) %s = last%d; else { %s }", value->id, name(value).c_str(),
                      value->id, plain.c_str());
    for (auto [load, store] : version.forwarded)
        if (store == value)
            plain += format(" last%d = %s; has_last%d = true;", load->id,
                            use(store->args[1]).c_str(), load->id);
    return plain;
}

int PointsPrinter::direction_of(const Loop *loop) const
{
    return (int)*evolution.progression(evolution.count(loop).counter, loop)->step.as_constant();
}

// The wave's number, less what this point's flat loops and `own` add to it.
string PointsPrinter::rest_of_wave(Poly own)
{
    string code = "launch.wave";
    for (size_t k = 0; k < version.flat.size(); k++) {
        const Loop *loop = version.flat[k];
        Poly index = evolution.index(loop);
        int64_t slope = *own.coefficient(*index.as_atom()).as_constant();
        own = own - index * slope;
        code += format(" - i64(%" PRId64 ") * i64(%s)",
                       (version.waves.slopes[k] + slope) * direction_of(loop),
                       name(evolution.count(loop).counter).c_str());
    }
    return "(" + code + " - i64(" + fixed(own) + "))";
}

// The loop's own test sees to the far end of its range.
string PointsPrinter::enter_cell(const Block *from, const Loop *cell)
{
    const Value *counter = evolution.count(cell).counter;
    string wanted = format("(%d * %s)", direction_of(cell), rest_of_wave(0).c_str());
    return pass_phis(from, cell->header) +
           format("if (%d * (%s - i64(%s)) < 0 || i64(%s(%s)) != %s) goto b%d; %s = %s; goto b%d;",
                  direction_of(cell), wanted.c_str(), incoming(counter).c_str(),
                  cuda_type(counter->type).c_str(), wanted.c_str(), wanted.c_str(), cell->exit->id,
                  incoming(counter).c_str(), wanted.c_str(), cell->header->id);
}

string PointsPrinter::statement(const Value *value)
{
    auto moment = version.waves.moments.find(value);
    string code = point_statement(value);
    return moment == version.waves.moments.end()
               ? code
               : "if (" + rest_of_wave(moment->second) + " == 0) { " + code + " }";
}

string PointsPrinter::point_statement(const Value *value)
{
    string plain = with_forwarding(value, own_statement(value));
    return version.tracking == LoopVersion::speculative ? speculation_for(value) + plain : plain;
}

string PointsPrinter::is_last_point(size_t first_level)
{
    string code;
    for (size_t k = first_level; k < version.flat.size(); k++)
        code += (code.empty() ? "" : " && ") + number_of(version.flat[k]) +
                " + 1 == " + fixed(evolution.count(version.flat[k]).trips());
    return code;
}

// If every point assigns a result, only an iteration's last point may claim to have done so.
string PointsPrinter::finish_trip(const Loop *loop)
{
    if (loop != region.nest->loop())
        return RegionPrinter::finish_trip(loop);
    string code;
    for (const PrivateCopy &copy : region.nest->privates)
        if (copy.copied_back)
            code += "if (" + is_last_point(0) + ") " + copy_private(copy, true) + " ";
    for (const Result &result : region.nest->results)
        if (any_of(result.variable.chain, [&](const Value *member) {
                return version.last_values.count(member) &&
                       contains(version.flat, member->block->loop);
            }))
            code += "if (!(" + is_last_point(1) + ")) " + incoming(result.position) + " = 0; ";
    return code + deliver_scans(source, interface, version) + RegionPrinter::finish_trip(loop);
}

string PointsPrinter::jump(const Block *from, const Block *to)
{
    const Loop *left = from->loop, *loop = to->loop;
    string code =
        version.tracking && needs_polling(evolution, from, to) ? "poll_conflicts(c); " : "";
    if (left && from == left->test && to == left->exit)
        code += leave(left);
    if (contains(version.waves.cells, loop) && loop->header == to)
        return code + (loop->contains(from) ? format("goto b%d;", loop->exit->id)
                                            : enter_cell(from, loop));
    if (!loop || loop->header != to || version.is_numbered(loop))
        return code + RegionPrinter::jump(from, to);
    return code + pass_phis(from, to) + (loop->contains(from) ? "" : start_held(loop)) +
           format("goto b%d;", to->id);
}

string PointsPrinter::branch(const Block *block)
{
    if (version.tracking && block->successors.empty()) // a value read too early may lead here
        return "fault(c, OFFLOAD_FAULT_ABORT);";
    return RegionPrinter::branch(block);
}

std::optional<string> PointsPrinter::passed_in(const Value *value)
{
    return names_unaliased && contains(version.unaliased, value) ? name(value)
                                                                 : RegionPrinter::passed_in(value);
}

// The device compiler heeds `__restrict__` only in parameters.
void PointsPrinter::print_run(const string &parameters, const char *iteration)
{
    string head = "[&](const " + place_type() + " &place, " + parameters, declared, passed;
    for (const Value *base : version.unaliased) {
        declared += ", const ptr __restrict__ " + name(base);
        passed += ", " + use(base);
    }
    names_unaliased = true;
    open_lambda((passed.empty() ? "run = " : "run_on = ") + head + declared + ")");
    line(format("iteration = %s;", iteration));
    line(version.tracking ? "c.in(iteration).trips = 0;" : "");
    line(number_point());
    line(set_counters(region.nest->loop(), "place.number[0]"));
    for (const Block *block : region.nest->loop()->blocks)
        print_block(block);
    line("};");
    names_unaliased = false;
    line(passed.empty()
             ? ""
             : "auto run = " + head + ") INLINED { run_on(place, early" + passed + "); };");
}

// Any origin gives the same results.
string PointsPrinter::rows_of_stencil()
{
    string origin = "0";
    for (const Access &store : region.nest->accesses()) {
        Poly address = store.start + store.offset;
        if (!store.writes() || !store.width.as_constant().value_or(0) ||
            address.coefficient(*evolution.index(version.flat.back()).as_atom()) != store.width)
            continue;
        for (const Loop *loop : version.flat) {
            Poly index = evolution.index(loop);
            address = address +
                      (evolution.count(loop).first - index) * address.coefficient(*index.as_atom());
        }
        if (evolution.is_fixed(address)) {
            origin = fixed(address) + " / " + fixed(store.width);
            break;
        }
    }
    return "Rows{" + fixed(evolution.count(version.flat.back()).trips()) + ", " + origin + "}";
}

void PointsPrinter::print_points()
{
    if (version.tracking && region.tracking.key) {
        text += print_key(source, interface, version);
        line("if (sort_by(launch, key)) return;");
        print_run("u64 group", "group");
        line("for_each_group(c, run);");
        return;
    }
    print_record("Early", version.early);
    print_run(region.nest->scans.empty() ? "const Early &early"
                                         : "const Early &early, bool may_be_last",
              "place.number[0]");
    if (!region.nest->scans.empty()) {
        text += print_scans(source, interface, version);
        for (const Value *store : function.values())
            if (is_append_checked_late(store))
                line(raise_miss(store));
        return;
    }
    print_locate(version.flat.size());
    print_fetch("fetch = [&](const " + place_type() + " &place)", "Early", version.early);
    line(version.has_bands
             ? format("for_each_point<%d, %zu>(launch, team, %s, locate, fetch, run);",
                      version.points_ahead, version.flat.size() - 2, rows_of_stencil().c_str())
             : format("for_each_point<%d>(launch, team, locate, fetch, run);",
                      version.points_ahead));
}

} // namespace offload
