// The pass that turns loops into regions.  It analyses every function before it rewrites any,
// because regions inline their callees as the source has them.
#include "driver/regions.h"

#include "analysis/callees.h"
#include "codegen/launch.h"
#include "driver/futures.h"
#include "driver/gates.h"
#include "driver/neighbours.h"
#include "driver/report.h"
#include "driver/time_loops.h"
#include "lift/lift.h"
#include "restructure/launch_plan.h"
#include "support/steps.h"

namespace offload {
namespace {

enum { MOST_GLUE_KERNELS = 32 }; // in a file; each takes some 40 ms to compile

struct HostFunction {
    tree decl;
    std::deque<Launch> launches;
    vector<std::pair<GccLoop *, const SourceLoop *>> host_only; // marked, but not regions
    vector<Verdict> verdicts = {};
    std::deque<Future> futures = {};
    std::map<const GccLoop *, int> gate_of = {}; // for the loops in copies of OpenMP constructs
    Fusions fusions = {};
    std::deque<SourceLoop> glue_loops = {};
};

// Returns whether the user was told.
bool diagnose(const SourceLoop &source, const Diagnostic &problem)
{
    auto_diagnostic_group group;
    // GCC drops a warning that lies in a system header, as the body of `isdigit` does.
    location_t location = expansion_point_location_if_in_system_header(problem.location);
    if (location == UNKNOWN_LOCATION || in_system_header_at(location))
        location = source.location;
    if (problem.kind == Diagnostic::misuse)
        error_at(location, "%s", problem.what.c_str());
    else if (!options.warns ||
             !warning_at(location, 0, "%s; the loop on line %d runs in order on the host",
                         problem.what.c_str(), LOCATION_LINE(source.location)))
        return false;
    if (!problem.remedy.empty())
        inform(source.directive->location, "%s", problem.remedy.c_str());
    return true;
}

void warn_unless_on_gpu(const Launch &launch)
{
    for (const auto &piece : launch.pieces)
        for (const Value *value : piece->nest->function.values())
            if (string what = describe_cpu_only(value); options.warns && !what.empty() &&
                                                        value->op != Op::phi &&
                                                        !piece->nest->request.is_ordered) {
                warning_at(expansion_point_location_if_in_system_header(value->location), 0,
                           "%s cannot run on a GPU; the loop on line %d runs on CPU threads",
                           what.c_str(), LOCATION_LINE(piece->nest->request.source.location));
                return;
            }
}

const SourceLoop *source_of(GccLoop *loop)
{
    for (gimple_stmt_iterator at = gsi_start_bb(loop->header); !gsi_end_p(at); gsi_next(&at))
        if (const SourceLoop *source = marked_loop(gsi_stmt(at)))
            return source;
    return nullptr;
}

int gate_of(const HostFunction &host, const GccLoop *loop)
{
    return host.gate_of.count(loop) ? host.gate_of.at(loop) : Gates::NONE;
}

bool holds_marked_loop(const HostFunction &host, GccLoop *loop)
{
    for (GccLoop *inner = loop->inner; inner; inner = inner->next)
        if (const SourceLoop *source = source_of(inner);
            (source && source->standing == Standing::marked &&
             !Gates::is_simd(gate_of(host, inner))) ||
            holds_marked_loop(host, inner))
            return true;
    return false;
}

// Whether all that it holds of OpenMP's are single loops, each too short to fill a GPU by itself.
bool holds_only_flat_worksharing(GccLoop *loop)
{
    for (GccLoop *inner = loop->inner; inner; inner = inner->next)
        if (const SourceLoop *source = source_of(inner);
            source && source->standing == Standing::marked
                ? source->directive->origin != Origin::openmp || inner->inner
                : !holds_only_flat_worksharing(inner))
            return false;
    return true;
}

// The loops inside become regions too, for a team and for when this one's checks fail.
bool span_worksharing(HostFunction &host, GccLoop *loop, const SourceLoop &source)
{
    if (cgraph_node::get(host.decl)->parallelized_function || !holds_only_flat_worksharing(loop))
        return false;
    Launch launch = plan_around_worksharing({loop, source});
    if (launch.pieces.empty())
        return false;
    host.verdicts.push_back({loop, &source, &host.launches.emplace_back(std::move(launch)), {}});
    return true;
}

bool is_spanned(const HostFunction &host, const GccLoop *loop)
{
    return any_of(host.launches, [&](const Launch &launch) {
        return launch.request().spans_worksharing &&
               flow_loop_nested_p(launch.request().host_loop, loop);
    });
}

// Makes regions of the loop, or else of the loops inside it.  Without `finds`, only of marked ones.
void find_regions(HostFunction &host, Gates &gates, GccLoop *loop, bool finds)
{
    int gate = gate_of(host, loop);
    const SourceLoop *source = loop_outer(loop) && gates.is_due(gate) ? source_of(loop) : nullptr;
    bool marked = source && source->standing == Standing::marked;
    Origin origin = marked ? source->directive->origin : Origin::offload;
    MaybeDiagnostic problem;
    if (marked || (source && finds && !holds_marked_loop(host, loop))) {
        Expected<Launch> planned = plan_loop({loop, *source});
        planned.value.is_spanned = is_spanned(host, loop);
        if (!(problem = planned.problem))
            host.launches.push_back(std::move(planned.value));
        host.verdicts.push_back({loop, source, problem ? nullptr : &host.launches.back(), problem});
        if (!problem)
            warn_unless_on_gpu(host.launches.back());
        if (origin == Origin::openmp)
            gates.record(gate, host.verdicts.back());
        if (origin == Origin::openmp || (!problem && (marked || !may_yield(host.launches.back()))))
            return;
    } else if (source && finds) {
        finds = !span_worksharing(host, loop, *source);
    }
    vector<GccLoop *> inner;
    for (GccLoop *child = loop->inner; child; child = child->next)
        inner.push_back(child);
    std::sort(inner.begin(), inner.end(),
              [](GccLoop *a, GccLoop *b) { return a->header->index < b->header->index; });
    // What keeps a marked loop from the GPU, other than a dependence, is for the user to mend.
    bool is_dependent = marked && problem->kind == Diagnostic::dependence;
    size_t launches_before = host.launches.size(), verdict = host.verdicts.size() - 1;
    for (GccLoop *child : inner)
        find_regions(host, gates, child,
                     marked ? is_dependent || options.automatic || origin == Origin::openacc
                            : finds);
    if (marked && origin == Origin::offload &&
        !(is_dependent && host.launches.size() > launches_before)) {
        host.verdicts[verdict].is_diagnosed = diagnose(*source, *problem);
        host.host_only.emplace_back(loop, source);
    }
}

bool may_need_rewriting(function *code)
{
    basic_block block;
    FOR_EACH_BB_FN(block, code)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (is_marker_call(gsi_stmt(at)) || is_gate_call(gsi_stmt(at)) ||
                Futures::may_come_from(gsi_stmt(at)))
                return true;
    return false;
}

void prepare(HostFunction &host)
{
    push_cfun(DECL_STRUCT_FUNCTION(host.decl));
    loop_optimizer_init(LOOPS_NORMAL);
    rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
    host.gate_of = find_gates_of_loops();
    free_dominance_info(CDI_DOMINATORS);
    pop_cfun();
}

void analyse(HostFunction &host, Gates &gates)
{
    push_cfun(DECL_STRUCT_FUNCTION(host.decl));
    calculate_dominance_info(CDI_DOMINATORS);
    find_regions(host, gates, current_loops->tree_root, true);
    free_dominance_info(CDI_DOMINATORS);
    pop_cfun();
}

// What lies behind a closed gate never runs.
void keep_live_loops(HostFunction &host, const Gates &gates)
{
    erase_if(host.verdicts,
             [&](const Verdict &verdict) { return !gates.is_open(gate_of(host, verdict.loop)); });
    erase_if(host.host_only,
             [&](const auto &entry) { return !gates.is_open(gate_of(host, entry.first)); });
}

// What the device takes over must not be missed by a debugger, nor be rounded in another way.
void where_steps_are_allowed(HostFunction &host, const std::function<void()> &work)
{
    push_cfun(DECL_STRUCT_FUNCTION(host.decl));
    if (allows_steps()) {
        calculate_dominance_info(CDI_DOMINATORS);
        work();
        free_dominance_info(CDI_DOMINATORS);
    }
    pop_cfun();
}

vector<Launch *> live_launches(HostFunction &host)
{
    vector<Launch *> live;
    for (Launch &launch : host.launches)
        if (any_of(host.verdicts,
                   [&](const Verdict &verdict) { return verdict.launch == &launch; }))
            live.push_back(&launch);
    return live;
}

void link_regions(std::deque<HostFunction> &hosts)
{
    Futures futures;
    for (HostFunction &host : hosts)
        where_steps_are_allowed(host,
                                [&] { futures.find_within(live_launches(host), host.futures); });
    for (HostFunction &host : hosts)
        if (vector<Launch *> live = live_launches(host); !live.empty())
            where_steps_are_allowed(host, [&] {
                futures.find_at_edges(live, host.futures);
                host.fusions = fuse_neighbours(live);
            });
}

// A marked loop that is no region has been said to run on the host.  One with no place in the
// source is GCC's, for a thread of a team.
bool add_glue_kernel(HostFunction &host, const Gates &gates, GccLoop *loop)
{
    const SourceLoop *found = source_of(loop);
    edge exit = main_exit(loop);
    if (!exit || !gates.is_open(gate_of(host, loop)) ||
        (found && found->standing != Standing::candidate))
        return false;
    location_t location =
        found ? found->location : LOCATION_LOCUS(gimple_location(gsi_stmt(gsi_last_bb(exit->src))));
    if (location == UNKNOWN_LOCATION)
        return false;
    const SourceLoop &source =
        host.glue_loops.emplace_back(SourceLoop{Standing::candidate, location, nullptr, {}});
    Launch launch = plan_glue_kernel({loop, source});
    if (launch.pieces.empty())
        return false;
    erase_if(host.verdicts, [&](const Verdict &verdict) { return verdict.loop == loop; });
    host.verdicts.push_back({loop, &source, &host.launches.emplace_back(std::move(launch)), {}});
    return true;
}

void add_glue_kernels(std::deque<HostFunction> &hosts, const Gates &gates)
{
    vector<const Launch *> launches;
    for (HostFunction &host : hosts)
        for (const Launch *launch : live_launches(host))
            launches.push_back(launch);
    int left = MOST_GLUE_KERNELS;
    for (auto &[function, loops] : find_loops_between(launches)) {
        auto host = std::find_if(hosts.begin(), hosts.end(),
                                 [&, decl = function](auto &known) { return known.decl == decl; });
        if (host == hosts.end())
            prepare(*(host = hosts.insert(host, {function, {}, {}})));
        where_steps_are_allowed(*host, [&, &loops = loops] {
            for (GccLoop *loop : loops)
                left -= left && add_glue_kernel(*host, gates, loop);
        });
    }
}

void rewrite(HostFunction &host, Gates &gates, Descriptors &descriptors)
{
    push_cfun(DECL_STRUCT_FUNCTION(host.decl));
    calculate_dominance_info(CDI_DOMINATORS);
    vector<std::function<void()>> edits; // planned first, since each spoils the dominators
    for (const Verdict &verdict : host.verdicts)
        if (verdict.launch)
            edits.push_back(plan_launch(*verdict.launch, descriptors,
                                        verdict.launch->request().spans_worksharing
                                            ? gates.describe_library()
                                            : NULL_TREE));
    for (auto [loop, source] : host.host_only)
        edits.emplace_back([&, loop = loop, source = source] {
            count_iterations(loop, descriptors.of_host_loop(*source));
        });
    free_dominance_info(CDI_DOMINATORS);
    std::for_each(host.futures.begin(), host.futures.end(), hand_over);
    for (auto &fusion : host.fusions)
        add_fused_launch(*fusion, descriptors);
    for (auto &edit : edits)
        edit();
    std::for_each(host.futures.begin(), host.futures.end(), remove_glue);
    remove_markers();
    gates.rewrite_calls(descriptors);
    finish_rewriting();
    pop_cfun();
}

} // namespace

void compile_regions()
{
    std::deque<HostFunction> hosts;
    vector<tree> exported;
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node) {
        if (may_need_rewriting(node->get_fun()))
            hosts.push_front({node->decl, {}, {}});
        if (TREE_PUBLIC(node->decl) && !DECL_EXTERNAL(node->decl) && has_body(node->decl) &&
            !DECL_COMDAT(node->decl) && !MAIN_NAME_P(DECL_NAME(node->decl)))
            exported.push_back(node->decl);
    }
    Gates gates;
    std::for_each(hosts.begin(), hosts.end(), prepare);
    do
        for (HostFunction &host : hosts)
            analyse(host, gates);
    while (gates.end_round());
    for (HostFunction &host : hosts)
        keep_live_loops(host, gates);
    link_regions(hosts);
    add_glue_kernels(hosts, gates);
    if (options.report && !seen_error()) {
        for (HostFunction &host : hosts) {
            push_cfun(DECL_STRUCT_FUNCTION(host.decl));
            report_loops(host.verdicts);
            pop_cfun();
        }
        gates.report();
    }
    if (!seen_error()) {
        Descriptors descriptors;
        for (tree function : exported)
            descriptors.export_function(function);
        for (HostFunction &host : hosts) {
            for (const Launch *launch : live_launches(host))
                descriptors.add(*launch);
            for (const auto &fusion : host.fusions)
                descriptors.add(*fusion);
        }
        descriptors.finish();
        for (HostFunction &host : hosts)
            rewrite(host, gates, descriptors);
    }
    forget_callees();
    keep_constructs_on_host();
}

} // namespace offload
