// Prints a version in which the lanes of a team share each point.
//
// A shared loop starts at the lane's number, steps by the number of lanes, and ends by combining
// its reductions over them.  If another lies within it, the team falls into parts: each part takes
// the place of a lane, and is the team of the loops inside.
#include "codegen/cuda_points.h"
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/library.h"

namespace offload {
namespace {

enum { TRIPS_PER_LANE = 4 }; // with fewer, combining the lanes costs more than sharing saves

class TeamPrinter : public PointsPrinter {
public:
    TeamPrinter(DeviceSource &source, Interface &interface, const LoopVersion &version)
        : PointsPrinter(source, interface, version), nest(*region.nest), teams(version.teams)
    {
        for (const Loop *loop : teams.shared)
            for (const Carried &variable : classify_carried(function, evolution, loop))
                if (variable.role == Role::combined && !variable.has_position() &&
                    !result_holding(nest, variable.phi))
                    reductions[loop].push_back(variable);
    }

private:
    const Nest &nest;
    const Teams &teams;
    std::map<const Loop *, vector<Carried>> reductions;

    bool has_parts(const Loop *loop) const { return !teams.within(loop).empty(); }

    // The team that runs the loop's body, or nothing if a lane does by itself.
    string team_in(const Loop *loop) const
    {
        const Loop *shared = teams.around(loop);
        auto holds = [&](const Loop *other) { return other->contains(loop); };
        if ((shared && !has_parts(shared)) || any_of(teams.solo, holds) ||
            any_of(teams.sunk, holds))
            return "";
        return shared ? format("team%d", shared->id) : "team";
    }

    // The one that starts it.
    string team_of(const Loop *loop) const
    {
        return team_in(contains(teams.sunk, loop->parent) ? loop->parent->parent : loop->parent);
    }

    // Those among whom its trips are dealt: lanes, or parts.
    string takers_of(const Loop *loop) const
    {
        return has_parts(loop) ? format("parts%d", loop->id) : team_of(loop);
    }

    void print_team() override
    {
        line("const Team team(arguments.launch.lanes);");
        line(teams.scratch.empty() ? "" : "ptr scratch = scratch_of(arguments.launch, team);");
        for (const Loop *loop : teams.shared) {
            const char *type =
                TYPE_PRECISION(evolution.count(loop).bound->type) > 32 ? "u64" : "u32";
            line(format("%s left%d;", type, loop->id));
            line(contains(teams.sunk, loop->parent) ? format("%s trip%d;", type, loop->id) : "");
            line(has_parts(loop) ? format("Team team%d(1), parts%d(1);", loop->id, loop->id) : "");
            line(leaves_last_values(loop) ? format("bool ends%d;", loop->id) : "");
            line(has_ordered_errors(nest, loop) ? format("u64 error%d = 0;", loop->id) : "");
        }
    }

    string declare_local(const Value *local) override
    {
        return contains(teams.scratch, local)
                   ? format("const ptr %s = carve(scratch, %s, %u);", name(local).c_str(),
                            room_of(local).c_str(), std::max(local->align, 16U))
                   : PointsPrinter::declare_local(local);
    }

    string copy_private(const PrivateCopy &copy, bool back) override
    {
        return contains(teams.scratch, copy.local)
                   ? "copy_scratch" + copying_arguments(copy, back) + ", team);"
                   : PointsPrinter::copy_private(copy, back);
    }

    static string by_leader(const string &team, const string &statement)
    {
        return team.empty() ? statement
                            : team + ".sync(); if (" + team + ".leads()) { " + statement + " } " +
                                  team + ".sync();";
    }

    // All lanes of a part have the same value, and only one may count it.
    string combine(const Loop *loop, offload_combiner combiner, const string &value,
                   const string &neutral) const
    {
        return format("%s = %s.combine_all<%s>(%s); ", value.c_str(), team_of(loop).c_str(),
                      cuda_combiner(combiner).c_str(),
                      (has_parts(loop) && !neutral.empty()
                           ? team_in(loop) + ".leads() ? " + value + " : " + neutral
                           : value)
                          .c_str());
    }

    string finish_held(const Value *store) override
    {
        const Loop *loop = version.holder_of(store);
        if (contains(teams.sunk, loop) || contains(teams.solo, loop))
            return add_held(store);
        string code, where = format("where%d", store->id);
        offload_combiner combiner = updates.at(store).combiner;
        if (contains(teams.shared, loop))
            code += combine(loop, combiner, format("held%d", store->id),
                            format("neutral<%s, %s>()", cuda_combiner(combiner).c_str(),
                                   cuda_type(store->args[1]->type).c_str()));
        if (contains(teams.shared, loop) && !always_passes(loop, {store->block}))
            code += where + " = ptr(" + team_of(loop) + ".combine_all<OFFLOAD_BIT_OR>(u64(" +
                    where + "))); ";
        return code + by_leader(team_of(loop), add_held(store));
    }

    // `if (e < d[u]) d[u] = e` on shared memory: lanes may disagree on the test, so cannot meet in
    // it.
    bool is_racing_update(const Value *value) const
    {
        return version.atomic_on_gpu.count(value) && updates.count(value) &&
               (updates.at(value).combiner == OFFLOAD_MIN ||
                updates.at(value).combiner == OFFLOAD_MAX);
    }

    string point_statement(const Value *value) override
    {
        string plain = PointsPrinter::point_statement(value), team = team_in(value->block->loop);
        if (team.empty())
            return plain;
        if (is_racing_update(value))
            return "if (" + team + ".leads()) { " + plain + " }";
        if (const Value *base = stores(value) ? evolution.base_of(value->args[0]) : nullptr;
            base && (base->op != Op::local || contains(teams.scratch, base)))
            return by_leader(team, plain);
        // Every lane runs this step of a sum, and only one may count it.
        const Result *result = result_holding(nest, value);
        if (!result || !identity_of(result->variable) ||
            (value->op != Op::binary && value->op != Op::library))
            return plain;
        auto own = std::find_if(value->args.begin(), value->args.end(),
                                [&](Value *arg) { return contains(result->variable.chain, arg); });
        return name(value) + " = " + team + ".leads() ? " + expression(value) + " : " + use(*own) +
               ";";
    }

    string sync_around(const Loop *loop) const
    {
        return any_of(loop->blocks,
                      [&](Block *block) {
                          return any_of(block->values, [&](Value *v) { return stores(v); });
                      })
                   ? team_of(loop) + ".sync(); "
                   : "";
    }

    string note_error(const Value *call, const string &error) override
    {
        for (const Loop *loop : teams.shared)
            if (loop->contains(call) && has_ordered_errors(nest, loop))
                return format(
                    "if (MathError error = %s) error%d = error_in_trip(%s, %s, left%d, error);",
                    error.c_str(), loop->id, takers_of(loop).c_str(), trips_of(loop).c_str(),
                    loop->id);
        return PointsPrinter::note_error(call, error);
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

    // What `trips_of` needs, just before `outer`.
    string compute_bounds(const Loop *loop, const Loop *outer)
    {
        const Count &count = evolution.count(loop);
        vector<Value *> given = function.values();
        erase_if(given, [&](const Value *value) { return outer->contains(value); });
        string code;
        for (Value *value :
             slice_of(nest, version, {count.bound, loop->initial(count.counter)}, given))
            if (outer->contains(value))
                code += bare_statement(value) + " ";
        return code;
    }

    // The lanes that one iteration of `loop` can use, as seen before `outer`.  Those that it needs
    // in order to coalesce are never a guess.
    string lanes_for(const Loop *loop, const Loop *outer, bool to_coalesce, string &code)
    {
        string most = "u64(1)";
        for (const Loop *inner : teams.within(loop)) {
            Poly count = evolution.count(inner).trips();
            bool is_counted = is_counted_before(nest, inner, outer);
            string trips = evolution.is_fixed(count)
                               ? fixed(evolution.apply(OFFLOAD_GREATER, count, 0))
                           : is_counted                                   ? trips_of(inner)
                           : to_coalesce && evolution.is_from_data(count) ? "1"
                                                                          : "WARP";
            if (is_counted && !evolution.is_fixed(count))
                code += compute_bounds(inner, outer);
            if (combines_lanes(nest, version, inner))
                trips = format("%s / %d", trips.c_str(), TRIPS_PER_LANE);
            if (to_coalesce && !has_parts(inner) &&
                adjacency(nest, inner, inner) <= adjacency(nest, inner, outer))
                continue;
            if (to_coalesce && has_parts(inner) && adjacency(nest, inner, inner) == 0)
                trips = "1";
            most = "combine<OFFLOAD_MAX>(" + most + ", u64(" + trips + ") * " +
                   lanes_for(inner, outer, to_coalesce, code) + ")";
        }
        return most;
    }

    bool leaves_last_values(const Loop *loop) const
    {
        return any_of(loop->header->phis(),
                      [&](Value *phi) { return version.last_values.count(phi); });
    }

    string deal(const Loop *loop, const Loop *outer)
    {
        string code = compute_bounds(loop, outer), trips = trips_of(loop), takers = takers_of(loop);
        if (has_parts(loop)) {
            string useful = lanes_for(loop, loop, false, code),
                   least = lanes_for(loop, loop, true, code);
            code += team_in(loop) + " = " + team_of(loop) + ".part(" + trips + ", " + least + ", " +
                    useful + "); " + takers + " = " + team_of(loop) + ".parts(" + team_in(loop) +
                    "); ";
        }
        if (leaves_last_values(loop))
            code += format("ends%d = %s.takes_last(%s); ", loop->id, takers.c_str(), trips.c_str());
        return code +
               format("left%d = share_of(%s, %s); ", loop->id, trips.c_str(), takers.c_str());
    }

    string enter_shared(const Loop *loop)
    {
        string code =
            sync_around(loop) + deal(loop, loop) + set_counters(loop, takers_of(loop) + ".lane");
        for (const Carried &variable : reductions[loop])
            if (tree identity = identity_of(variable))
                code += "if (!" + takers_of(loop) + ".leads()) " + incoming(variable.phi) + " = " +
                        cuda_literal(identity) + "; ";
        return code;
    }

    string leave_shared(const Loop *loop)
    {
        string code;
        for (const Carried &variable : reductions[loop])
            code += combine(loop, variable.combiner, name(variable.phi),
                            identity_of(variable) ? cuda_literal(identity_of(variable)) : "");
        for (const Value *phi : loop->header->phis())
            if (version.last_values.count(phi))
                code += format("%s = %s.take_from(ends%d, %s); ", name(phi).c_str(),
                               team_of(loop).c_str(), loop->id, name(phi).c_str());
        if (has_ordered_errors(nest, loop))
            code += format("note_error(c, place.number[0], "
                           "MathError(team.combine_all<OFFLOAD_MAX>(error%d) & 3)); error%d = 0; ",
                           loop->id, loop->id);
        return code + sync_around(loop);
    }

    // The device compiler turns a signed counter into running addresses only if it cannot wrap.
    string next_trip(const Loop *loop)
    {
        enum { SMALL_STEP = 1 << 20 };
        string code = format("left%d--; ", loop->id), size = takers_of(loop) + ".size";
        for (Value *phi : loop->header->phis()) {
            auto counter = evolution.progression(phi, loop);
            if (!is_counter(evolution, phi, loop) || result_holding(nest, phi))
                continue;
            auto step = counter->step.as_constant();
            bool is_plain = is_integer(phi->type) && counter->stages.empty() && step &&
                            absu_hwi(*step) < SMALL_STEP;
            code +=
                incoming(phi) + " = " +
                (is_plain ? format("%s + %d * i32(%s)", name(phi).c_str(), (int)*step, size.c_str())
                          : counter_at(phi, name(phi), counter->step, size)) +
                "; ";
        }
        return code;
    }

    // With the lane's next trip of the loop inside, or past it if there is none.
    string start_sunk(const Loop *loop)
    {
        return format("if (left%d) { ", loop->children[0]->id) +
               pass_phis(loop->preheader, loop->header) + start_held(loop) +
               format("goto b%d; } ", loop->header->id);
    }

    // The edges into and out of a sunk loop, and the loop inside it.
    std::optional<string> jump_in_sunk(const Block *from, const Block *to)
    {
        for (const Loop *loop : teams.sunk) {
            const Loop *inner = loop->children[0];
            string team = team_of(loop),
                   end = team + ".sync(); " + bare_jump(loop->test, loop->exit);
            if (from == loop->preheader && to == loop->header)
                return team + ".sync(); " + deal(inner, loop) + format("trip%d = ", inner->id) +
                       team + format(".lane; again%d: ", loop->id) + start_sunk(loop) + end;
            if (from == loop->test && to == loop->exit)
                return leave(loop) + format("left%d--; trip%d += %s.size; goto again%d;", inner->id,
                                            inner->id, team.c_str(), loop->id);
            if (to == inner->header && inner->contains(from))
                return leave(inner) + bare_jump(inner->test, inner->exit);
            if (to == inner->header)
                return pass_phis(from, to) + set_counters(inner, format("trip%d", inner->id)) +
                       format("goto b%d;", to->id);
        }
        return {};
    }

    string jump(const Block *from, const Block *to) override
    {
        if (auto code = jump_in_sunk(from, to))
            return *code;
        const Loop *left = from->loop, *loop = to->loop;
        bool leaves = left && from == left->test && to == left->exit;
        if (leaves && contains(teams.solo, left))
            return leave(left) + format("rejoin%d: ", left->id) + team_of(left) + ".sync(); " +
                   bare_jump(from, to);
        if (leaves && contains(teams.shared, left))
            return leave_shared(left) + PointsPrinter::jump(from, to);
        if (loop && loop->header == to && !loop->contains(from) && contains(teams.solo, loop))
            return team_of(loop) + ".sync(); if (!" + team_of(loop) +
                   format(".leads()) goto rejoin%d; ", loop->id) + PointsPrinter::jump(from, to);
        if (!contains(teams.shared, loop) || loop->header != to)
            return PointsPrinter::jump(from, to);
        return pass_phis(from, to) +
               (loop->contains(from) ? next_trip(loop) : start_held(loop) + enter_shared(loop)) +
               format("goto b%d;", to->id);
    }

    string branch(const Block *block) override
    {
        const Loop *loop = block->loop;
        if (!contains(teams.shared, loop) || loop->test != block)
            return PointsPrinter::branch(block);
        if (contains(teams.sunk, loop->parent))
            return jump(block, loop->body);
        return format("if (left%d) { ", loop->id) + jump(block, loop->body) + " } else { " +
               jump(block, loop->exit) + " }";
    }
};

} // namespace

KernelCode print_teams(DeviceSource &source, Interface &interface, const LoopVersion &version)
{
    return TeamPrinter(source, interface, version).print();
}

} // namespace offload
