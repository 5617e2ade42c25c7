// A program never loses parallelism: one thread stands for a team only if every worksharing loop
// that the team can reach is a region.
#include "driver/gates.h"

#include "region/region.h"

namespace offload {
namespace {

void keep_first(MaybeDiagnostic &first, const MaybeDiagnostic &next)
{
    if (!first)
        first = next;
}

// Adds what the functions that `extent` calls would do.
void add_callees(Extent &reach, const Extent &extent, bool is_replicated,
                 std::set<std::pair<unsigned, bool>> &seen)
{
    for (const Extent::Call &call : extent.calls) {
        auto known = function_extents.find(call.callee);
        size_t loops_before = reach.loops.size();
        if (known == function_extents.end()) {
            keep_first(reach.needs_team,
                       Diagnostic{call.location,
                                  "it calls " + quoted(call.name) + ", which is in another file"});
        } else if (seen.emplace(call.callee, is_replicated && call.is_replicated).second) {
            const Extent &callee = known->second;
            keep_first(reach.needs_team, callee.needs_team);
            if (is_replicated && call.is_replicated)
                keep_first(reach.needs_team, callee.needs_replicas);
            keep_first(reach.needs_overlap, callee.needs_overlap);
            reach.asks_thread_number |= callee.asks_thread_number;
            reach.loops.insert(reach.loops.end(), callee.loops.begin(), callee.loops.end());
            add_callees(reach, callee, is_replicated && call.is_replicated, seen);
        }
        if (call.passes_per_thread &&
            (known == function_extents.end() || !known->second.loops.empty() ||
             reach.loops.size() > loops_before))
            keep_first(reach.needs_replicas,
                       Diagnostic{call.location,
                                  "each thread passes its own data to " + quoted(call.name)});
    }
}

// Its `needs_replicas` says why the loops that it calls may not be offered.
Extent reach_of(const Extent &extent)
{
    Extent reach = extent;
    keep_first(reach.needs_team, std::exchange(reach.needs_replicas, {}));
    std::set<std::pair<unsigned, bool>> seen;
    add_callees(reach, extent, true, seen);
    return reach;
}

string with_line(const Diagnostic &why, location_t place)
{
    return why.location == UNKNOWN_LOCATION || LOCATION_LINE(why.location) == LOCATION_LINE(place)
               ? why.what
               : format("on line %d, %s", LOCATION_LINE(why.location), why.what.c_str());
}

} // namespace

Gates::Gates() : states(gates.size()), loops(shared_loops.size())
{
    for (size_t k = 0; k < gates.size(); k++) {
        const Gate &gate = gates[k];
        State &state = states[k];
        state.reach = reach_of(gate.extent);
        if (gate.kind == Gate::team) {
            for (const auto &why :
                 {gate.obstacle, state.reach.needs_overlap, state.reach.needs_replicas})
                keep_first(state.why_shared, why);
            continue;
        }
        state.why_closed = gate.obstacle;
        keep_first(state.why_closed, state.reach.needs_team);
        if (!gate.is_sole_loop)
            keep_first(state.why_closed, state.reach.needs_overlap);
        bool only_counts_threads =
            gate.extent.asks_team_size && !gate.extent.has_loops && gate.extent.calls.empty();
        if (gate.kind == Gate::serial && state.reach.loops.empty() && gate.copies.empty() &&
            !only_counts_threads && gate.construct != quoted("omp target"))
            keep_first(state.why_closed, Diagnostic{gate.location, "it has no worksharing loop"});
        if (gate.parent != NONE)
            keep_first(state.why_closed, states[gate.parent].why_shared);
        state.round = state.why_closed ? 0 : gate.parent == NONE ? 1 : 2;
        for (auto [directive, loop] : gate.copies)
            if (gate.kind == Gate::offer && gate.parent == NONE)
                loops[loop].orphan = (int)k;
    }
}

bool Gates::is_due(int gate) const
{
    return gate == NONE ? round == 1 : states[gate].round == round && is_open(gate);
}

void Gates::record(int gate, const Verdict &verdict)
{
    const Directive *directive = verdict.source->directive;
    if (gate == NONE || !gates[gate].copies.count(directive))
        return;
    states[gate].launches[directive] = verdict.launch;
    int number = gates[gate].copies.at(directive);
    if (verdict.problem)
        keep_first(states[gate].why_closed,
                   number < 0 || gates[gate].is_sole_loop
                       ? verdict.problem
                       : Diagnostic{verdict.source->location, "a loop cannot be a region"});
    if (number < 0)
        return;
    LoopState &loop = loops[number];
    loop.problem = verdict.problem;
    if (verdict.launch)
        loop.use = ThreadUse::none;
    for (size_t k = 0; verdict.launch && k < verdict.launch->pieces.size(); k++)
        loop.use = std::max(
            *loop.use, find_thread_use(*verdict.launch->pieces[k]->nest, gates[gate].per_thread));
}

vector<const Launch *> Gates::launches_within(int gate) const
{
    vector<const Launch *> launches;
    auto add = [&](int number) {
        for (auto [directive, launch] : states[number].launches)
            launches.push_back(launch);
    };
    add(gate);
    for (int loop : states[gate].reach.loops)
        if (loops[loop].orphan != NONE)
            add(loops[loop].orphan);
    return launches;
}

// Of those that a serial copy reaches, one that would then run on one thread.  A loop that is
// missing has no iterations, or lies within a region.
MaybeDiagnostic Gates::find_loop_in_order(int gate) const
{
    if (gates[gate].is_simd && states[gate].launches.empty())
        return Diagnostic{gates[gate].location, ""};
    for (int loop : states[gate].reach.loops)
        if (!contains(gates[gate].extent.loops, loop) &&
            (loops[loop].orphan == NONE || !is_open(loops[loop].orphan)))
            return Diagnostic{shared_loops[loop].location, "a loop cannot be a region"};
    for (const Launch *launch :
         gates[gate].is_sole_loop ? vector<const Launch *>() : launches_within(gate))
        if (const Region *region = launch ? launch->pieces[0].get() : nullptr;
            region && region->legality.has_unproved() && !region->tracking.inspector.slice &&
            !region->nest->request.is_vouched_for())
            return Diagnostic{region->nest->request.source.location, "only a GPU can check a loop"};
    return {};
}

// A region gives all iterations to the first thread.  That must not show, where the program may
// count on how they are divided.
MaybeDiagnostic Gates::check_partition(int gate) const
{
    if (gates[gate].copies.size() != 1 || gates[gate].copies.begin()->second < 0)
        return {};
    int number = gates[gate].copies.begin()->second;
    const SharedLoop &loop = shared_loops[number];
    ThreadUse use = loops[number].use.value_or(ThreadUse::none);
    if (loop.partition == Partition::unknown ||
        (gates[gate].kind == Gate::serial && use == ThreadUse::none))
        return {};
    if (use == ThreadUse::observes)
        return Diagnostic{loop.location,
                          "what it computes depends on which thread runs an iteration"};
    if (loop.partition == Partition::named &&
        (loop.leaves_per_thread ||
         (use != ThreadUse::none && function_extents[loop.function].asks_thread_number)))
        return Diagnostic{loop.location, "it leaves a result for each thread, and " +
                                             quoted("schedule(static)") +
                                             " decides what those are"};
    for (size_t k = 0; k < shared_loops.size(); k++)
        if (const SharedLoop &other = shared_loops[k];
            other.reads_per_thread && other.partition != Partition::unknown &&
            loops[k].use.value_or(ThreadUse::observes) == ThreadUse::observes &&
            (use != ThreadUse::none || (other.function == loop.function && loop.leaves_per_thread)))
            return Diagnostic{other.location,
                              "a loop may count on getting the same iterations in each thread"};
    return {};
}

bool Gates::end_round()
{
    for (int k = 0; k < (int)gates.size(); k++) {
        const Gate &gate = gates[k];
        State &state = states[k];
        if (round == 1 && gate.kind == Gate::serial)
            keep_first(state.why_closed, find_loop_in_order(k));
        if (int serial =
                gate.kind == Gate::offer && gate.parent != NONE ? gates[gate.parent].parent : NONE;
            round == 1 && serial != NONE && is_open(serial))
            keep_first(state.why_closed, Diagnostic{gate.location, ""});
        if (round == 2 && gate.kind != Gate::team &&
            (gate.kind == Gate::offer || gate.is_sole_loop))
            keep_first(gate.kind == Gate::offer && gate.parent == NONE ? state.why_shared
                                                                       : state.why_closed,
                       check_partition(k));
    }
    return ++round <= 2 && !gates.empty();
}

void Gates::report_loop(int loop) const
{
    location_t location = shared_loops[loop].location;
    MaybeDiagnostic why = loops[loop].problem ? loops[loop].problem : shared_loops[loop].obstacle,
                    other;
    for (int k = (int)gates.size() - 1; k >= 0; k--) {
        bool has_copy =
            any_of(gates[k].copies, [&](const auto &copy) { return copy.second == loop; });
        if (has_copy && is_open(k) && states[k].why_shared)
            inform(location, "within a team, this loop stays on OpenMP%'s threads: %s",
                   with_line(*states[k].why_shared, location).c_str());
        if (has_copy && is_open(k))
            return;
        if (has_copy || contains(gates[k].extent.loops, loop))
            keep_first(other,
                       gates[k].kind == Gate::team ? states[k].why_shared : states[k].why_closed);
    }
    keep_first(why, other);
    inform(location, "this loop stays on OpenMP%'s threads: %s",
           why ? with_line(*why, location).c_str()
               : "no parallel construct is sure to be around it");
}

void Gates::report_team(int gate) const
{
    int serial = gates[gate].parent;
    location_t location = gates[gate].location;
    if (serial == NONE || gates[serial].is_sole_loop)
        return;
    if (is_open(serial)) {
        inform(location,
               "beside a GPU, one thread runs this %s, and data stays there between its loops",
               gates[gate].construct.c_str());
        return;
    }
    auto_diagnostic_group group;
    inform(location, "this %s keeps its team: %s", gates[gate].construct.c_str(),
           with_line(*states[serial].why_closed, location).c_str());
    if (states[gate].why_shared)
        inform(location, "the team runs all its loops itself: %s",
               with_line(*states[gate].why_shared, location).c_str());
    else if (!states[gate].reach.loops.empty())
        inform(location, "the team waits for those of its loops that are regions, and their data "
                         "comes back each time");
}

static std::set<location_t> serial_constructs;

bool is_reported_serial(location_t construct)
{
    return serial_constructs.count(get_pure_location(construct));
}

void Gates::report() const
{
    for (int k = 0; k < (int)gates.size(); k++)
        if (gates[k].kind == Gate::team)
            report_team(k);
        else if (gates[k].kind == Gate::serial && is_open(k))
            serial_constructs.insert(get_pure_location(gates[k].location));
    for (int k = 0; k < (int)loops.size(); k++)
        report_loop(k);
}

// A marker is the first statement behind its gate.
std::map<const GccLoop *, int> find_gates_of_loops()
{
    std::map<const GccLoop *, int> found;
    std::map<basic_block, int> starts;
    basic_block block;
    FOR_EACH_BB_FN(block, cfun)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (auto gate = gate_marked_by(gsi_stmt(at)))
                starts[block] = *gate;
    if (starts.empty())
        return found;
    calculate_dominance_info(CDI_DOMINATORS);
    for (const GccLoop *loop : loops_list(cfun, 0))
        for (block = loop->header; block && !found.count(loop);
             block = get_immediate_dominator(CDI_DOMINATORS, block))
            if (starts.count(block))
                found[loop] = starts[block];
    return found;
}

} // namespace offload
