// Prints a variant of a region as a kernel.
//
//     s_in = 0;
//     for (Points points(launch); points.any(); points.next()) {
//         j_in = split(point, <trips of j>);  iteration = points.row + point;  i_in = ...
//         <the outer loop's blocks, in which each flat loop makes exactly one trip>
//     }
//     reduce(launch, {s_in}, merge);
//
// A team loop starts at the lane's number, steps by the number of lanes, and ends by combining its
// reductions over the lanes.
#include "emit/cuda_printer.h"
#include "ir/alias.h"
#include "ir/graph.h"

namespace offload {
namespace {

class KernelPrinter : Printer {
public:
    KernelPrinter(DeviceSource &source, Interface &interface, const Variant &variant)
        : Printer(source, interface.region.function, interface.region.updates),
          interface(interface), region(interface.region), evolution(region.evolution),
          variant(variant)
    {
        for (const Loop *loop : variant.team)
            for (const Carried &variable : classify_carried(function, evolution, loop))
                if (!result_holding(variable.phi) &&
                    !(variable.role == Role::combined && variable.has_position()))
                    shared[loop].push_back(variable);
    }

    string print(const string &kernel)
    {
        line("const offload_launch &launch = arguments.launch;");
        line("const Context c(launch);");
        line(has_teams() ? "const Team team(launch.lanes);" : "const Team team(1);");
        line("u64 iteration;");
        print_variables();
        for (const Loop *loop : variant.team)
            line(format("%s left%d;",
                        TYPE_PRECISION(evolution.count(loop).bound->type) > 32 ? "u64" : "u32",
                        loop->id));
        for (const Value *value : function.values())
            if (is_checked_late(value))
                line(format("ptr missed%d = nullptr;", value->id));
        for (const PrivateCopy &copy : region.privates) {
            line(format("alignas(%u) char %s[%" PRId64 "];", std::max(copy.local->align, 8U),
                        name(copy.local).c_str(), copy.local->size));
            line(copy_private(copy, copy.local, copy.original));
        }
        start_results();
        print_points();
        finish_results();
        return format("extern \"C\" __global__ void "
                      "__launch_bounds__(OFFLOAD_BLOCK_THREADS)\n%s(const __grid_constant__ "
                      "Arguments<%s> arguments)\n{\n",
                      kernel.c_str(), (kernel + "_slots").c_str()) +
               text + "}\n\n";
    }

private:
    Interface &interface;
    Region &region;
    Evolution &evolution;
    const Variant &variant;
    std::map<const Loop *, vector<Carried>> shared; // a team loop's counters and own reductions

    bool has_teams() const { return !variant.team.empty(); }

    bool is_in_team_loop(const Value *value) const
    {
        return any_of(variant.team, [&](const Loop *loop) { return loop->contains(value); });
    }

    const Result *result_holding(const Value *value) const
    {
        for (const Result &result : region.results)
            if (contains(result.variable.web, value))
                return &result;
        return nullptr;
    }

    static string from_words(tree type, const string &words, int at, const char *translation)
    {
        return is_pointer(type)
                   ? format("c.%s(%s[%d])", translation, words.c_str(), at)
                   : format("from_words<%s>(%s + %d)", cuda_type(type).c_str(), words.c_str(), at);
    }

    string fixed(const Poly &poly)
    {
        return poly.as_constant() ? format("u64(%" PRIu64 "ULL)", (uint64_t)*poly.as_constant())
                                  : format("arguments.slots[%d]", interface.slot_of(poly));
    }

    std::optional<string> passed_in(const Value *value) override
    {
        auto slot = interface.slot_of(value);
        return slot ? std::optional(from_words(value->type, "arguments.slots", *slot, "to_global"))
                    : std::nullopt;
    }

    string exclusive_arguments(const Value *call) override
    {
        return format("%" PRIu64 "ULL", interface.exclusive_arguments(call));
    }

    string checked_address(const Value *access) override
    {
        auto bounds = interface.bounds_of(access);
        return !bounds ? use(access->args[0])
                       : format("checked(c, %s, arguments.slots + %d, %d)",
                                use(access->args[0]).c_str(), bounds->second, bounds->first);
    }

    // A check that may end the thread keeps the loads after it waiting.  So a short-lived loop that
    // only computes a value notes its misses, and they are raised when it ends.
    bool is_checked_late(const Value *load)
    {
        const Loop *loop = load->block->loop;
        return load->op == Op::load && interface.bounds_of(load) && load->align >= load->size &&
               loop && !contains(variant.flat, loop) && loop->children.empty() &&
               !loop->has_other_exits && evolution.count(loop).known &&
               all_of(loop->blocks, [](Block *block) {
                   return !any_of(block->values, [](Value *value) {
                       return has_effect(value) ||
                              (value->op == Op::load && is_pointer(value->type));
                   });
               });
    }

    string raise_misses(const Loop *loop)
    {
        string code;
        for (const Block *block : loop->blocks)
            for (const Value *load : block->values)
                if (block->loop == loop && is_checked_late(load))
                    code += format("raise_miss(c, missed%d, %d); ", load->id,
                                   interface.bounds_of(load)->first);
        return code;
    }

    string copy_private(const PrivateCopy &copy, const Value *to, const Value *from)
    {
        return format(
            "copy_bytes<%u>(%s, %s, %" PRId64 ");",
            std::min<unsigned>({copy.local->align, 8U, (unsigned)least_bit_hwi(copy.local->size)}),
            use(to).c_str(), use(from).c_str(), copy.local->size);
    }

    string statement(const Value *value) override
    {
        if (is_checked_late(value))
            return format("%s = load_if_inside<%s>(c, %s, arguments.slots + %d, missed%d);",
                          name(value).c_str(), cuda_type(value->type).c_str(),
                          use(value->args[0]).c_str(), interface.bounds_of(value)->second,
                          value->id);
        bool atomic = variant.atomic_on_gpu.count(value) && updates.count(value);
        string plain = atomic ? atomic_update(updates.at(value)) : Printer::statement(value);
        if (!has_teams() || is_in_team_loop(value))
            return plain;
        if (writes_memory(value) && place_of(value->args[0]).base->op != Op::local)
            return "team.sync(); if (team.leads()) { " + plain + " } team.sync();";
        // Every lane runs this step of a sum, and only one may count it.
        const Result *result = result_holding(value);
        if (!result || !identity_of(result->variable) ||
            (value->op != Op::binary && value->op != Op::library))
            return plain;
        auto own = std::find_if(value->args.begin(), value->args.end(),
                                [&](Value *arg) { return contains(result->variable.web, arg); });
        return name(value) + " = team.leads() ? " + expression(value) + " : " + use(*own) + ";";
    }

    // start + step * number, in the phi's type.
    string counter_at(const Value *phi, const string &start, const Poly &step, const string &number)
    {
        if (is_pointer(phi->type))
            return start + " + i64(" + fixed(step) + " * " + number + ")";
        return format("narrow<%s, %d>(u64(%s) + %s * %s)", cuda_type(phi->type).c_str(),
                      TYPE_PRECISION(phi->type), start.c_str(), fixed(step).c_str(),
                      number.c_str());
    }

    string set_counters(const Loop *loop, const string &number)
    {
        string code;
        for (Value *phi : loop->header->phis())
            if (auto counter = evolution.progression(phi, loop); counter && !result_holding(phi))
                code += incoming(phi) + " = " +
                        counter_at(phi, use(loop->initial(phi)), counter->step, number) + "; ";
        return code;
    }

    string sync_around(const Loop *loop) const
    {
        return any_of(loop->blocks,
                      [](Block *block) { return any_of(block->values, writes_memory); })
                   ? "team.sync(); "
                   : "";
    }

    string enter_team_loop(const Loop *loop)
    {
        string code = sync_around(loop) +
                      format("left%d = team.share(%s); ", loop->id, trips_of(loop).c_str()) +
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
            if (!counter || result_holding(phi))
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

    string finish_flat_trip(const Loop *loop)
    {
        string code;
        if (loop == region.loop) {
            for (const PrivateCopy &copy : region.privates)
                if (copy.copied_back)
                    code += "if (iteration + 1 == " + fixed(evolution.count(loop).trips()) + ") " +
                            copy_private(copy, copy.original, copy.local) + " ";
            return code + "continue;";
        }
        for (const Value *phi : loop->header->phis())
            code += name(phi) + " = " + incoming(phi) + "; ";
        return code + jump(loop->test, loop->exit);
    }

    string jump(const Block *from, const Block *to) override
    {
        const Loop *loop = to->loop && to->loop->header == to ? to->loop : nullptr;
        bool repeats = loop && loop->contains(from);
        const Loop *left = from->loop;
        string code;
        if (left && from == left->test && to == left->exit)
            code = raise_misses(left) + (contains(variant.team, left) ? leave_team_loop(left) : "");
        code += pass_phis(from, to);
        if (contains(variant.flat, loop) && repeats)
            return code + finish_flat_trip(loop);
        if (contains(variant.flat, loop))
            code += set_counters(loop, format("number%d", loop->id));
        if (contains(variant.team, loop))
            code += repeats ? next_team_trip(loop) : enter_team_loop(loop);
        return code + format("goto b%d;", to->id);
    }

    string branch(const Block *block) override
    {
        const Loop *loop = block->loop && block->loop->test == block ? block->loop : nullptr;
        if (contains(variant.flat, loop))
            return jump(block, loop->body);
        if (contains(variant.team, loop))
            return format("if (left%d) { ", loop->id) + jump(block, loop->body) + " } else { " +
                   jump(block, loop->exit) + " }";
        return Printer::branch(block);
    }

    void print_points()
    {
        line("for (Points points(launch, team); points.any(); points.next()) {");
        line("u64 point = points.point;");
        for (size_t k = variant.flat.size() - 1; k > 0; k--) {
            Poly trips = evolution.count(variant.flat[k]).trips();
            string reciprocal =
                trips.as_constant() ? "" : ", " + fixed(evolution.apply(OFFLOAD_RECIPROCAL, trips));
            line(format("const u64 number%d = split(point, %s%s);", variant.flat[k]->id,
                        fixed(trips).c_str(), reciprocal.c_str()));
        }
        line("iteration = points.row + point;");
        line(set_counters(region.loop, "iteration"));
        for (const Block *block : region.loop->blocks)
            print_block(block);
        line("}");
    }

    void start_results()
    {
        for (Value *phi : region.loop->header->phis())
            line(incoming(phi) + " = " + use(region.loop->initial(phi)) + ";");
        for (size_t k = 0; k < region.results.size(); k++) {
            const Carried &variable = region.results[k].variable;
            line(incoming(variable.phi) + " = " +
                 (identity_of(variable) ? cuda_literal(identity_of(variable))
                                        : from_words(variable.phi->type, "arguments.slots",
                                                     interface.results[k].slot, "to_device")) +
                 ";");
        }
        if (!region.results.empty()) {
            line(format("Partial<%d> identity, mine;", region.result_words));
            pack_results("identity");
        }
    }

    void pack_results(const char *partial)
    {
        for (const Result &result : region.results) {
            const Value *phi = result.variable.phi;
            line(format("to_words(%s.words + %d, %s);", partial, result.word,
                        (is_pointer(phi->type) ? "c.to_host(" + incoming(phi) + ")" : incoming(phi))
                            .c_str()));
            if (result.position)
                line(format("%s.words[%d] = %s;", partial, result.position_word,
                            incoming(result.position).c_str()));
        }
    }

    void finish_results()
    {
        if (region.results.empty())
            return;
        pack_results("mine");
        line("reduce(launch, mine, identity, [](u64 *into, const u64 *from) {");
        line("    bool wins = false;");
        for (const Result &result : region.results) {
            tree type = result.variable.phi->type;
            string arguments = cuda_combiner(result.variable.combiner) + ", " +
                               (is_pointer(type) ? "u64" : cuda_type(type));
            if (result.position)
                line(format("    wins = take_position<%s>(into, from, %d, %d);", arguments.c_str(),
                            result.word, result.position_word));
            line(format("    merge<%s>(into + %d, from + %d, wins);", arguments.c_str(),
                        result.word, result.word));
        }
        line("});");
    }
};

} // namespace

string DeviceSource::add_kernel(Interface &interface, const Variant &variant)
{
    const Region &region = interface.region;
    string stem = format("%s_line%d_%d", cuda_identifier(name_of(region.host_function)).c_str(),
                         LOCATION_LINE(region.source.location), kernel_count++);
    string name = relocatable ? own_name(stem) : stem;
    definitions += KernelPrinter(*this, interface, variant).print(name);
    // The runtime passes all the slots that there could be, so a kernel takes those that it knows
    // of.
    declarations[name] =
        format("enum { %s_slots = %zu };\n", name.c_str(), interface.slots.from_host.size() + 1);
    return name;
}

} // namespace offload
