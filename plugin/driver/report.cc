// The notes of -fplugin-arg-offload-report about a function's loops.  Each says what happens, in
// the terms of the source, and what to change if that would help.
#include "driver/report.h"

#include "region/region.h"
#include "schedule/schedule.h"

namespace offload {
namespace {

std::set<location_t> parallel_loops;

// "a, b and c"
string listed(const vector<string> &items, const string &conjunction)
{
    string text = items[0];
    for (size_t k = 1; k < items.size(); k++)
        text += (k + 1 < items.size() ? ", " : " " + conjunction + " ") + items[k];
    return text;
}

location_t location_of(const Loop *loop)
{
    return loop->header->source ? loop->header->source->location
           : loop->test         ? loop->test->test->location
                                : UNKNOWN_LOCATION;
}

// ---- Checks at run time ----

// One for each array that is written, with all those that it must miss.
vector<string> describe_overlaps(const Conditions &conditions)
{
    std::map<string, std::set<string>> missed;
    auto pairs = conditions.disjoint;
    for (const InPlace &pair : conditions.disjoint_or_same)
        pairs.emplace_back(pair.a, pair.b);
    for (const auto &[a, b] : pairs) {
        string write = quoted((a.writes() ? a : b).name), other = quoted((a.writes() ? b : a).name);
        if (!missed[other].count(write))
            missed[write].insert(other);
    }
    vector<string> checks;
    for (auto &[name, others] : missed) {
        if (others.erase(name))
            checks.push_back("the parts of " + name + " that it uses lie apart");
        if (!others.empty())
            checks.push_back(name + " does not overlap " +
                             listed({others.begin(), others.end()}, "or"));
    }
    return checks;
}

void report_checks(location_t location, const Conditions &conditions, const char *otherwise)
{
    vector<string> checks = describe_overlaps(conditions);
    if (!conditions.rows_apart.empty())
        checks.emplace_back("the rows do not overlap");
    if (conditions.has_calls)
        checks.emplace_back("called functions touch nothing that another iteration writes");
    if (checks.empty() && !conditions.not_negative.empty())
        checks.emplace_back("the sizes and strides keep the iterations apart");
    if (!checks.empty())
        inform(location, "it first checks that %s; if not, %s", listed(checks, "and").c_str(),
               otherwise);
}

void report_tracking(location_t location, const Region &region)
{
    const Legality &legality = region.legality;
    std::set<string> names;
    for (const Access &access : region.nest->accesses())
        if (access.writes() && legality.tracking_of(access).is_unproved)
            names.insert(quoted(access.name));
    const char *how = region.tracking.inspector.slice
                          ? "an extra pass finds out whether iterations meet"
                          : "it finds out as it runs, on a GPU, whether iterations meet";
    if (region.tracking.key)
        inform(location, "iterations that go to one element of %s run in order on one GPU thread",
               quoted(region.tracking.key->name).c_str());
    if (!names.empty())
        inform(location, "%s in %s; if they do, it runs in order", how,
               listed({names.begin(), names.end()}, "or").c_str());
    Conditions hoped = legality.hoped;
    hoped.has_calls = legality.by_closure.has_value();
    report_checks(location, hoped, how);
    if (region.tracking.census.slice)
        inform(location, "a short extra pass finds out whether its updates need to be atomic");
}

// ---- Inner loops ----

// Empty if there is no reason that the user can act on.
string why_in_order(const Region &region, const Loop *loop)
{
    const Count &count = region.nest->evolution().count(loop);
    if (!count.known || loop->has_other_exits)
        return ", since its number of iterations is not known when it starts";
    if (auto trips = count.trips().as_constant(); trips && trips < SHORTEST_SHARED)
        return ", since it is short";
    for (const Carried &variable :
         classify_carried(region.nest->function, region.nest->evolution(), loop))
        if (variable.role == Role::dependence && !variable.phi->name.empty())
            return ", since an iteration needs " + quoted(variable.phi->name) +
                   " from the one before";
    for (const Value *value : region.nest->function.values())
        if (value->op == Op::call && loop->contains(value))
            return ", since it calls " + quoted(name_of(value->node)) +
                   ", which is recursive, large or in another file";
    std::set<const Value *> atomic;
    const Access *conflict = nullptr;
    auto ignores_none = [](const Access & /*unused*/) { return false; };
    if (prove_inner_parallel(*region.nest, region.legality, loop, Atomics::if_asked_for, atomic,
                             ignores_none, &conflict))
        return ", since the GPU's threads are spent on the loops around it";
    if (!conflict)
        return ", since it has too many loads and stores to compare";
    if (conflict->is_local())
        return ", since its iterations may share " + quoted(conflict->name);
    return ", since its iterations may share an element of " + quoted(conflict->name) +
           "; if they never do, put " + quoted("#pragma offload independent") + " before it";
}

string describe_mapping(const Region &region, const Loop *loop)
{
    const LoopVersion &version = region.schedule.versions[0];
    if (!contains(version.teams.shared, loop) && !version.is_numbered(loop) &&
        any_of(region.schedule.versions,
               [&](const LoopVersion &other) { return contains(other.teams.shared, loop); }))
        return "several GPU threads divide this loop among them, at some sizes";
    if (loop == version.inner_reduction.loop && version.has_tiles())
        return "this loop works like that of a matrix product, so large sizes run in tiles";
    if (loop == version.inner_reduction.loop && !version.inner_reduction.staged.empty())
        return "several GPU threads divide this loop among them, and read its data from shared "
               "memory";
    if (loop == version.inner_reduction.loop || contains(version.teams.shared, loop))
        return "several GPU threads divide this loop among them";
    if (contains(version.teams.sunk, loop))
        return "each thread runs this loop in order, for one iteration of the loop inside it";
    if (contains(version.waves.cells, loop))
        return "each wavefront takes one iteration of this loop";
    if (version.is_numbered(loop))
        return "each iteration of this inner loop gets a GPU thread too";
    return "each thread runs this loop in order" + why_in_order(region, loop);
}

// ---- Variables ----

const char *describe(offload_combiner combiner)
{
    static const char *const words[] = {
        "a sum",           "a product",     "a minimum",     "a maximum",
        "a minimum",       "a maximum",     "a bitwise and", "a bitwise or",
        "an exclusive or", "a logical and", "a logical or",  "",
        "a minimum",       "a minimum",     "a maximum",     "a maximum"};
    return words[combiner];
}

string describe_role(const Carried &variable)
{
    string name = variable.phi->name.empty() ? "this" : quoted(variable.phi->name);
    if (variable.role == Role::scanned)
        return name + " is a scan: each iteration gets its value without waiting for the others" +
               (is_real(variable.phi->type) ? "; the order differs, so its last digits may too"
                                            : "");
    if (variable.combiner == OFFLOAD_TIE_MIN || variable.combiner == OFFLOAD_TIE_MAX)
        return name + " breaks the ties of " + quoted(variable.key->name);
    if (variable.key)
        return name + " comes from the iteration that gives " + quoted(variable.key->name) +
               "; a tie goes as in the sequential loop";
    if (variable.combiner == OFFLOAD_LAST)
        return name + " ends with the value from the last iteration that sets it";
    bool rounds = !is_integer(variable.phi->type) && variable.combiner < OFFLOAD_MIN;
    return name + " is " + describe(variable.combiner) + ", combined from each thread's part" +
           (rounds ? "; the order differs, so its last digits may too" : "");
}

// Of the operation that updates the variable, if there is one.
location_t location_of(const Carried &variable)
{
    for (const Value *member : variable.chain)
        if (member->op != Op::phi && member->location != UNKNOWN_LOCATION)
            return member->location;
    return UNKNOWN_LOCATION;
}

// ---- Loops ----

// The notes within a loop's body, in the source's order.  A callee may be inlined more than once.
void report_body(const Region &region)
{
    std::set<std::tuple<int, location_t, string>> notes;
    auto add = [&](location_t location, const string &text) {
        if (location == UNKNOWN_LOCATION)
            location = region.nest->request.source.location;
        notes.emplace(LOCATION_LINE(location), location, text);
    };
    const LoopVersion &version = region.schedule.versions[0];
    for (const Loop *loop : region.nest->function.loops)
        if (loop != region.nest->loop() && location_of(loop) != UNKNOWN_LOCATION)
            add(location_of(loop), describe_mapping(region, loop));
    for (const Result &result : region.nest->results)
        if (!result.is_verdict)
            add(location_of(result.variable), describe_role(result.variable));
    for (const Value *local : version.teams.scratch)
        add(UNKNOWN_LOCATION,
            "the GPU threads of one iteration share its " +
                (local->name.empty() ? "variable-length array" : quoted(local->name)));
    for (const PrivateCopy &copy : region.nest->privates)
        add(UNKNOWN_LOCATION, "each iteration has its own " + quoted(copy.local->name));
    for (const Access &access : region.nest->accesses())
        if (access.writes() && version.atomic_on_gpu.count(access.value))
            add(access.value->location, "iterations may share an element of " +
                                            quoted(access.name) + ", so it is updated atomically" +
                                            (contains(version.reduced_arrays, access.value)
                                                 ? ", through shared memory while it is small"
                                                 : ", which is slow if many share the same one"));
    for (const Access &access : region.nest->accesses())
        if (access.writes() &&
            region.legality.class_of(access.value).kind == StoreClass::overwriting)
            add(access.value->location, "if iterations share an element of " + quoted(access.name) +
                                            ", only the last of them stores to it");
    for (const auto &[line, location, text] : notes)
        inform(location, "%s", text.c_str());
}

// The lines of the statements that keep their order.
string describe_ordered(const Launch &launch)
{
    std::set<int> lines;
    for (const auto &piece : launch.pieces)
        for (const Value *value : piece->nest->function.values())
            if (piece->nest->request.is_ordered && value->location != UNKNOWN_LOCATION &&
                LOCATION_LINE(value->location) !=
                    LOCATION_LINE(piece->nest->request.source.location))
                lines.insert(LOCATION_LINE(value->location));
    vector<string> numbers;
    for (int line : lines)
        numbers.push_back(std::to_string(line));
    return numbers.empty() ? "some steps"
                           : (lines.size() > 1 ? "some steps on lines " : "some steps on line ") +
                                 listed(numbers, "and");
}

void report_launch(const Launch &launch)
{
    const Region &first =
        **std::find_if(launch.pieces.begin(), launch.pieces.end(), [](auto &piece) {
            const LoopRequest &request = piece->nest->request;
            return request.has_wavefronts || (!request.is_ordered && !request.is_search);
        });
    location_t location = first.nest->request.source.location;
    if (launch.request().is_search && launch.pieces.size() > 2)
        inform(location, "the host runs the first iteration that reaches %s", launch.stop.c_str());
    if (first.nest->request.has_wavefronts)
        inform(location,
               "on a GPU, this loop and those inside it run in parallel along wavefronts");
    else if (any_of(launch.pieces, [](auto &piece) { return piece->nest->request.is_ordered; }))
        inform(location, "this loop runs in parallel, but for %s, which the host takes in order%s",
               describe_ordered(launch).c_str(),
               launch.flags & OFFLOAD_MARGINAL
                   ? "; that pays so little that only a choice of device splits it"
                   : "");
    else if (!launch.stop.empty())
        inform(location,
               "this loop runs in parallel up to the first iteration that reaches %s; the "
               "host runs that one",
               launch.stop.c_str());
    else if (!launch.temporaries.empty())
        inform(location,
               "this loop runs in parallel, on a copy of the elements that it overwrites");
    else if (first.nest->request.is_part_of_range)
        inform(location, "this loop runs in parallel before and after the iteration that writes "
                         "what the others read");
    else if (launch.whole)
        inform(location, "this loop is split into %d loops, which each run in parallel",
               (int)launch.pieces.size());
    else if (first.nest->interchanged)
        inform(location, "this loop changes places with the one inside it, which runs in parallel");
    else if (first.nest->request.is_marked())
        inform(location, "this loop runs in parallel");
    else
        inform(location, "this loop runs in parallel: its iterations are independent%s",
               first.legality.shared.empty() && first.nest->results.empty()
                   ? ""
                   : ", apart from the updates noted below");

    Conditions required = launch.whole ? launch.whole->required : Conditions();
    for (const auto &piece : launch.pieces) {
        required.add(piece->legality.required);
        required.has_calls |= piece->legality.by_mod_ref && !piece->legality.by_closure;
    }
    report_checks(location, required, "it runs in order");
    if (!first.nest->request.is_vouched_for())
        report_tracking(location, first);
    for (const auto &piece : launch.pieces)
        if (piece.get() == &first || !(launch.flags || piece->nest->request.is_part_of_range))
            report_body(*piece);
}

void report_glue_kernel(const Launch &launch)
{
    inform(launch.request().source.location,
           "this loop lies between regions; while its data is on the GPU, it may run there %s",
           launch.request().is_ordered ? "on one thread" : "in parallel");
}

void report_sequential(const Verdict &verdict, bool holds_region)
{
    const Diagnostic &problem = *verdict.problem;
    location_t loop = verdict.source->location;
    location_t location = problem.location != UNKNOWN_LOCATION ? problem.location : loop;
    string which =
        location == loop ? "this loop" : format("the loop on line %d", LOCATION_LINE(loop));
    // A time loop is meant to be sequential, so it needs no remedy.
    inform(location, "%s stays sequential%s: %s%s%s", which.c_str(),
           holds_region ? ", around the parallel work in it" : "", problem.what.c_str(),
           holds_region || problem.remedy.empty() ? "" : "; ",
           holds_region ? "" : problem.remedy.c_str());
}

} // namespace

void report_loops(const vector<Verdict> &verdicts)
{
    for (const Verdict &verdict : verdicts) {
        auto_diagnostic_group group;
        if (verdict.launch && verdict.launch->request().shortcut) {
            report_glue_kernel(*verdict.launch);
            continue;
        }
        const Verdict *around = nullptr;
        bool holds_region = false;
        for (const Verdict &other : verdicts) {
            if (other.launch && flow_loop_nested_p(other.loop, verdict.loop))
                around = &other;
            holds_region |= other.launch && !other.launch->request().shortcut &&
                            flow_loop_nested_p(verdict.loop, other.loop);
        }
        if (verdict.launch)
            parallel_loops.insert(get_pure_location(verdict.source->location));
        if (around && verdict.launch)
            inform(verdict.source->location,
                   "this loop runs in parallel by itself whenever the one on line %d does not",
                   LOCATION_LINE(around->source->location));
        else if (verdict.launch)
            report_launch(*verdict.launch);
        else if (!around && !verdict.is_diagnosed)
            report_sequential(verdict, holds_region);
        if (verdict.launch && verdict.launch->future && verdict.launch->future->handle)
            inform(verdict.source->location,
                   "its result stays on the device for the loops that use it");
        if (const Fusion *fusion = verdict.launch ? verdict.launch->fusion : nullptr;
            fusion && fusion->members[0] != verdict.launch)
            inform(verdict.source->location, "on a GPU, it is fused with the loop on line %d",
                   LOCATION_LINE(fusion->members[0]->request().source.location));
    }
}

bool is_reported_parallel(location_t loop)
{
    return parallel_loops.count(get_pure_location(loop));
}

} // namespace offload
