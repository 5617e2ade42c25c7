// Prints a version whose threads, or teams of them, each run whole points.
//
//     s_in = 0;
//     fetch = [&](place) { <the early loads> };
//     run = [&](place, early) { <the outer loop's blocks; each flat loop makes one trip> };
//     for_each_point(launch, team, locate, fetch, run);
//     reduce(launch, {s_in}, merge);
//
// A team loop starts at the lane's number, steps by the number of lanes, and ends by combining its
// reductions over the lanes.
#include "codegen/cuda_region.h"
#include "codegen/cuda_results.h"
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/library.h"

namespace offload {
namespace {

enum {
    ARRAY_REDUCTION_BYTES = 16 << 10, // of shared memory; with more, fewer blocks would be resident
    ALL_ARRAY_REDUCTIONS_BYTES = 24 << 10
};

class PointsPrinter : RegionPrinter {
public:
    PointsPrinter(DeviceSource &source, Interface &interface, const LoopVersion &version)
        : RegionPrinter(source, interface, version)
    {
        for (const Loop *loop : version.team)
            for (const Carried &variable : classify_carried(function, evolution, loop))
                if (!result_holding(*region.nest, variable.phi) &&
                    !(variable.role == Role::combined && variable.has_position()))
                    shared[loop].push_back(variable);
    }

    KernelCode print()
    {
        print_opening();
        print_own_variables();
        start_array_reductions();
        text += start_results(source, interface, version);
        print_points();
        finish_array_reductions();
        text += finish_results(source, interface, version);
        // A scan waits on memory, so its speed follows from how many tiles are under way.
        return {text, !region.nest->scans.empty() && version.points_ahead == 32 ? 4 : 0};
    }

private:
    std::map<const Loop *, vector<Carried>> shared; // a team loop's counters and own reductions

    void print_own_variables()
    {
        line(has_teams() ? "const Team team(launch.lanes);" : "const Team team(1);");
        line("u64 iteration;");
        for (const Loop *loop : version.team)
            line(format("%s left%d;",
                        TYPE_PRECISION(evolution.count(loop).bound->type) > 32 ? "u64" : "u32",
                        loop->id));
        for (const Loop *loop : version.team)
            line(orders_errors(loop) ? format("u64 error%d = 0;", loop->id) : "");
        for (const Value *value : function.values())
            if (is_checked_late(value) || is_append_checked_late(value))
                line(format("ptr missed%d = nullptr;", value->id));
        for (const Value *store : version.held)
            line(format("%s held%d; ptr where%d;", cuda_type(store->args[1]->type).c_str(),
                        store->id, store->id));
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

    bool has_teams() const { return !version.team.empty(); }

    bool is_in_team_loop(const Value *value) const
    {
        return any_of(version.team, [&](const Loop *loop) { return loop->contains(value); });
    }

    bool stores(const Value *value) const
    {
        return writes_memory(value) && !contains(version.held, value);
    }

    // A check that may end the thread keeps the loads after it waiting.  So a short-lived loop that
    // only computes a value notes its misses, and they are raised when it ends.
    bool is_checked_late(const Value *load)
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
    bool is_append_checked_late(const Value *store)
    {
        return store->op == Op::store && !region.nest->scans.empty() && version.points_ahead > 1 &&
               !version.tracking && interface.bounds_of(store) && store->align >= store->size &&
               region.legality.class_of(store).kind == StoreClass::proved &&
               !region.legality.forms.of(store) && !is_pointer(store->args[1]->type) &&
               all_of(function.values(), [](const Value *value) {
                   return value->op == Op::store || value->op == Op::output || !has_effect(value);
               });
    }

    string raise_miss(const Value *access) const
    {
        return format("raise_miss(c, missed%d, %d);", access->id,
                      interface.bounds_of(access)->first);
    }

    string raise_misses(const Loop *loop)
    {
        string code;
        for (const Block *block : loop->blocks)
            for (const Value *load : block->values)
                if (block->loop == loop && is_checked_late(load))
                    code += raise_miss(load) + " ";
        return code;
    }

    string copy_private(const PrivateCopy &copy, bool back)
    {
        unsigned align = std::min<unsigned>(
            {copy.align, 8U, (unsigned)least_bit_hwi(copy.original.width.content() | 8)});
        return format("copy_private<u%u, %d>(%s, c.to_global(%s), %s);", align * BITS_PER_UNIT,
                      back, use(copy.local).c_str(),
                      fixed(copy.original.start + copy.original.offset).c_str(),
                      fixed(copy.original.width).c_str());
    }

    string origin_of_array_reduction(const Value *store)
    {
        const Access &access = access_of(*region.nest, store);
        if (!evolution.is_fixed(access.start))
            return "nullptr";
        return passed_in(access.base).value_or("c.to_global(" + fixed(access.start) + ")");
    }

    void start_array_reductions()
    {
        for (const Value *store : version.reduced_arrays) {
            int64_t bytes = std::min<int64_t>(
                ARRAY_REDUCTION_BYTES, ALL_ARRAY_REDUCTIONS_BYTES / version.reduced_arrays.size());
            if (int64_t size = object_size(access_of(*region.nest, store).base))
                bytes = std::min(bytes, std::max(size, store->size) *
                                            std::max<int64_t>(4 / store->size, 1));
            bool has_origin = evolution.is_fixed(access_of(*region.nest, store).start);
            line(format("__shared__ %sReduction<%s, %" PRId64
                        "> array_reduction%d; array_reduction%d.clear();",
                        has_origin ? "Array" : "Keyed", cuda_type(store->args[1]->type).c_str(),
                        bytes, store->id, store->id));
        }
        line(version.reduced_arrays.empty() ? "" : "__syncthreads();");
    }

    void finish_array_reductions()
    {
        line(version.reduced_arrays.empty() ? "" : "__syncthreads();");
        for (const Value *store : version.reduced_arrays)
            line(format("array_reduction%d.flush(%s, [&](ptr address, auto total) { %s });",
                        store->id, origin_of_array_reduction(store).c_str(),
                        RegionPrinter::add_to_memory(store, "address", "total").c_str()));
    }

    string add_to_memory(const Value *store, const string &address, const string &amount) override
    {
        string direct = RegionPrinter::add_to_memory(store, address, amount);
        return !contains(version.reduced_arrays, store)
                   ? direct
                   : format("if (!array_reduction%d.add(%s, %s, %s)) %s", store->id,
                            origin_of_array_reduction(store).c_str(), address.c_str(),
                            amount.c_str(), direct.c_str());
    }

    string start_held(const Loop *loop)
    {
        string code;
        for (auto [load, store] : version.forwarded)
            if (load->block->loop == loop)
                code += format("has_last%d = false; ", load->id);
        for (const Value *store : version.held)
            if (store->block->loop == loop)
                code += format("held%d = neutral<%s, %s>(); where%d = nullptr; ", store->id,
                               cuda_combiner(updates.at(store).combiner).c_str(),
                               cuda_type(store->args[1]->type).c_str(), store->id);
        return code;
    }

    string finish_held(const Loop *loop)
    {
        string code;
        for (const Value *store : version.held) {
            if (store->block->loop != loop)
                continue;
            string held = format("held%d", store->id), where = format("where%d", store->id);
            string add = "if (" + where + ") { " + add_to_memory(store, where, held) + " }";
            if (contains(version.team, loop))
                code += held + " = team.combine_all<" + cuda_combiner(updates.at(store).combiner) +
                        ">(" + held + "); ";
            if (contains(version.team, loop) && !always_passes(loop, {store->block}))
                code += where + " = ptr(team.combine_all<OFFLOAD_BIT_OR>(u64(" + where + "))); ";
            bool is_own = any_of(version.team,
                                 [&](const Loop *team) { return team->contains(loop->parent); });
            code += (has_teams() && !is_own ? by_leader(add) : add) + " ";
        }
        return code;
    }

    static string by_leader(const string &statement)
    {
        return "team.sync(); if (team.leads()) { " + statement + " } team.sync();";
    }

    // An atomic sum or a held update does not need the old value, nor the check of its address.
    bool is_unused_load(const Value *load) const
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
    string own_statement(const Value *value)
    {
        if (is_unused_load(value))
            return name(value) + " = {};";
        if (contains(version.early, value))
            return name(value) + " = early." + name(value) + ";";
        if (is_checked_late(value))
            return format("%s = load_if_inside<%s>(c, %s, arguments.kernel_args + %d, missed%d);",
                          name(value).c_str(), cuda_type(value->type).c_str(),
                          use(value->args[0]).c_str(), interface.bounds_of(value)->second,
                          value->id);
        if (is_append_checked_late(value))
            return format("store_if_inside<%s>(c, %s, %s, arguments.kernel_args + %d, missed%d);",
                          cuda_type(value->args[1]->type).c_str(), use(value->args[0]).c_str(),
                          use(value->args[1]).c_str(), interface.bounds_of(value)->second,
                          value->id);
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

    // `if (e < d[u]) d[u] = e` on shared memory: lanes may disagree on the test, so cannot meet in
    // it.
    bool is_racing_update(const Value *value) const
    {
        return version.atomic_on_gpu.count(value) && updates.count(value) &&
               (updates.at(value).combiner == OFFLOAD_MIN ||
                updates.at(value).combiner == OFFLOAD_MAX);
    }

    string with_forwarding(const Value *value, string plain)
    {
        if (version.forwarded.count(value))
            return format("if (has_last%d) %s = last%d; else { %s }", value->id,
                          name(value).c_str(), value->id, plain.c_str());
        for (auto [load, store] : version.forwarded)
            if (store == value)
                plain += format(" last%d = %s; has_last%d = true;", load->id,
                                use(store->args[1]).c_str(), load->id);
        return plain;
    }

    int direction_of(const Loop *loop) const
    {
        return (int)*evolution.progression(evolution.count(loop).counter, loop)->step.as_constant();
    }

    // The wave's number, less what this point's flat loops and `own` add to it.
    string rest_of_wave(Poly own)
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
    string enter_cell(const Block *from, const Loop *cell)
    {
        const Value *counter = evolution.count(cell).counter;
        string wanted = format("(%d * %s)", direction_of(cell), rest_of_wave(0).c_str());
        return pass_phis(from, cell->header) +
               format(
                   "if (%d * (%s - i64(%s)) < 0 || i64(%s(%s)) != %s) goto b%d; %s = %s; goto b%d;",
                   direction_of(cell), wanted.c_str(), incoming(counter).c_str(),
                   cuda_type(counter->type).c_str(), wanted.c_str(), wanted.c_str(), cell->exit->id,
                   incoming(counter).c_str(), wanted.c_str(), cell->header->id);
    }

    string statement(const Value *value) override
    {
        auto moment = version.waves.moments.find(value);
        string code = statement_for_team(value);
        return moment == version.waves.moments.end()
                   ? code
                   : "if (" + rest_of_wave(moment->second) + " == 0) { " + code + " }";
    }

    string statement_for_team(const Value *value)
    {
        string plain = with_forwarding(value, own_statement(value));
        if (version.tracking == LoopVersion::speculative)
            return speculation_for(value) + plain;
        if (!has_teams() || is_in_team_loop(value))
            return plain;
        if (is_racing_update(value))
            return "if (team.leads()) { " + plain + " }";
        if (stores(value) && place_of(value->args[0]).base->op != Op::local)
            return by_leader(plain);
        // Every lane runs this step of a sum, and only one may count it.
        const Result *result = result_holding(*region.nest, value);
        if (!result || !identity_of(result->variable) ||
            (value->op != Op::binary && value->op != Op::library))
            return plain;
        auto own = std::find_if(value->args.begin(), value->args.end(),
                                [&](Value *arg) { return contains(result->variable.chain, arg); });
        return name(value) + " = team.leads() ? " + expression(value) + " : " + use(*own) + ";";
    }

    string sync_around(const Loop *loop) const
    {
        return any_of(loop->blocks,
                      [&](Block *block) {
                          return any_of(block->values, [&](Value *v) { return stores(v); });
                      })
                   ? "team.sync(); "
                   : "";
    }

    bool orders_errors(const Loop *loop) const
    {
        return mixes_math_errors(function) && any_of(loop->blocks, [](Block *block) {
                   return any_of(block->values, may_set_errno);
               });
    }

    string note_error(const Value *call, const string &error) override
    {
        for (const Loop *loop : version.team)
            if (loop->contains(call) && orders_errors(loop))
                return format(
                    "if (MathError error = %s) error%d = error_in_trip(team.lane + "
                    "u64(share_of(%s, team.lane, team.size) - left%d) * team.size, error);",
                    error.c_str(), loop->id, trips_of(loop).c_str(), loop->id);
        return RegionPrinter::note_error(call, error);
    }

    string enter_team_loop(const Loop *loop)
    {
        string code = sync_around(loop);
        for (Value *value : slice_of(*region.nest, version, {evolution.count(loop).bound}))
            if (loop->contains(value))
                code += RegionPrinter::statement(value) + " ";
        code += format("left%d = share_of(%s, team.lane, team.size); ", loop->id,
                       trips_of(loop).c_str()) +
                set_counters(loop, "team.lane");
        for (const Carried &variable : shared[loop])
            if (tree identity = variable.role == Role::combined ? identity_of(variable) : NULL_TREE)
                code += "if (!team.leads()) " + incoming(variable.phi) + " = " +
                        cuda_literal(identity) + "; ";
        return code;
    }

    string leave_team_loop(const Loop *loop)
    {
        string code;
        for (const Carried &variable : shared[loop])
            if (variable.role == Role::combined)
                code +=
                    format("%s = team.combine_all<%s>(%s); ", name(variable.phi).c_str(),
                           cuda_combiner(variable.combiner).c_str(), name(variable.phi).c_str());
        if (orders_errors(loop))
            code += format("note_error(c, place.number[0], "
                           "MathError(team.combine_all<OFFLOAD_MAX>(error%d) & 3)); error%d = 0; ",
                           loop->id, loop->id);
        return code + sync_around(loop);
    }

    string trips_of(const Loop *loop)
    {
        const Count &count = evolution.count(loop);
        int64_t step = *evolution.progression(count.counter, loop)->step.as_constant();
        string start = use(loop->initial(count.counter)), bound = use(count.bound);
        return format(
            "count_trips<%s, %d>(%s, %s, %" PRIu64 ")", cuda_type(count.bound->type).c_str(),
            count.relation == LE_EXPR || count.relation == GE_EXPR,
            (step > 0 ? start : bound).c_str(), (step > 0 ? bound : start).c_str(), absu_hwi(step));
    }

    // The device compiler turns a signed counter into running addresses only if it cannot wrap.
    string next_team_trip(const Loop *loop)
    {
        enum { SMALL_STEP = 1 << 20 };
        string code = format("left%d--; ", loop->id);
        for (Value *phi : loop->header->phis()) {
            auto counter = evolution.progression(phi, loop);
            if (!is_counter(evolution, phi, loop) || result_holding(*region.nest, phi))
                continue;
            auto step = counter->step.as_constant();
            bool is_plain = is_integer(phi->type) && counter->stages.empty() && step &&
                            absu_hwi(*step) < SMALL_STEP;
            code += incoming(phi) + " = " +
                    (is_plain ? format("%s + %d * i32(team.size)", name(phi).c_str(), (int)*step)
                              : counter_at(phi, name(phi), counter->step, "team.size")) +
                    "; ";
        }
        return code;
    }

    string is_last_point()
    {
        string code;
        for (const Loop *loop : version.flat)
            code += (code.empty() ? "" : " && ") + number_of(loop) +
                    " + 1 == " + fixed(evolution.count(loop).trips());
        return code;
    }

    string finish_trip(const Loop *loop) override
    {
        string code;
        for (const PrivateCopy &copy : region.nest->privates)
            if (copy.copied_back && loop == region.nest->loop())
                code += "if (" + is_last_point() + ") " + copy_private(copy, true) + " ";
        if (loop == region.nest->loop())
            code += deliver_scans(source, interface, version);
        return code + RegionPrinter::finish_trip(loop);
    }

    string jump(const Block *from, const Block *to) override
    {
        const Loop *left = from->loop, *loop = to->loop;
        string code =
            version.tracking && needs_polling(evolution, from, to) ? "poll_conflicts(c); " : "";
        if (left && from == left->test && to == left->exit)
            code += raise_misses(left) +
                    (contains(version.team, left) ? leave_team_loop(left) : "") + finish_held(left);
        if (contains(version.waves.cells, loop) && loop->header == to)
            return code + (loop->contains(from) ? format("goto b%d;", loop->exit->id)
                                                : enter_cell(from, loop));
        if (!loop || loop->header != to || version.is_numbered(loop))
            return code + RegionPrinter::jump(from, to);
        bool repeats = loop->contains(from);
        code += pass_phis(from, to) + (repeats ? "" : start_held(loop));
        if (contains(version.team, loop))
            code += repeats ? next_team_trip(loop) : enter_team_loop(loop);
        return code + format("goto b%d;", to->id);
    }

    string branch(const Block *block) override
    {
        const Loop *loop = block->loop;
        if (version.tracking && block->successors.empty()) // a value read too early may lead here
            return "fault(c, OFFLOAD_FAULT_ABORT);";
        if (!contains(version.team, loop) || loop->test != block)
            return RegionPrinter::branch(block);
        return format("if (left%d) { ", loop->id) + jump(block, loop->body) + " } else { " +
               jump(block, loop->exit) + " }";
    }

    void print_run(const string &parameters, const char *iteration)
    {
        open_lambda("run = [&](const " + place_type() + " &place, " + parameters + ")");
        line(format("iteration = %s;", iteration));
        line(version.tracking ? "c.in(iteration).trips = 0;" : "");
        line(number_point());
        line(set_counters(region.nest->loop(), "place.number[0]"));
        for (const Block *block : region.nest->loop()->blocks)
            print_block(block);
        line("};");
    }

    void print_points()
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
        line(format("for_each_point<%d>(launch, team, locate, fetch, run);", version.points_ahead));
    }
};

} // namespace

KernelCode print_points(DeviceSource &source, Interface &interface, const LoopVersion &version)
{
    return PointsPrinter(source, interface, version).print();
}

} // namespace offload
