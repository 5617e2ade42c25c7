// The pass that turns loops into regions.  It analyses every function before it rewrites any,
// because regions inline their callees as the source has them.
#include "driver/regions.h"

#include "analysis/callees.h"
#include "codegen/launch.h"
#include "driver/report.h"
#include "restructure/launch_plan.h"

namespace offload {
namespace {

struct HostFunction {
    tree decl;
    std::deque<Launch> launches;
    vector<std::pair<GccLoop *, const SourceLoop *>> host_only; // marked, but not regions
    vector<Verdict> verdicts = {};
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

const SourceLoop *source_of(GccLoop *loop)
{
    for (gimple_stmt_iterator at = gsi_start_bb(loop->header); !gsi_end_p(at); gsi_next(&at))
        if (const SourceLoop *source = marked_loop(gsi_stmt(at)))
            return source;
    return nullptr;
}

bool holds_marked_loop(GccLoop *loop)
{
    for (GccLoop *inner = loop->inner; inner; inner = inner->next)
        if (const SourceLoop *source = source_of(inner);
            (source && source->standing == Standing::marked) || holds_marked_loop(inner))
            return true;
    return false;
}

// Makes regions of the loop, or else of the loops inside it.  Without `finds`, only of marked ones.
void find_regions(HostFunction &host, GccLoop *loop, bool finds)
{
    const SourceLoop *source = loop_outer(loop) ? source_of(loop) : nullptr;
    bool marked = source && source->standing == Standing::marked;
    MaybeDiagnostic problem;
    if (marked || (source && finds && !holds_marked_loop(loop))) {
        Expected<Launch> planned = plan_loop({loop, *source});
        if (!(problem = planned.problem))
            host.launches.push_back(std::move(planned.value));
        host.verdicts.push_back({loop, source, problem ? nullptr : &host.launches.back(), problem});
        if (!problem && (marked || !may_yield(host.launches.back())))
            return;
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
        find_regions(host, child, marked ? is_dependent || options.automatic : finds);
    if (marked && !(is_dependent && host.launches.size() > launches_before)) {
        host.verdicts[verdict].is_diagnosed = diagnose(*source, *problem);
        host.host_only.emplace_back(loop, source);
    }
}

bool has_markers(function *code)
{
    basic_block block;
    FOR_EACH_BB_FN(block, code)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (is_marker_call(gsi_stmt(at)))
                return true;
    return false;
}

void analyse(HostFunction &host)
{
    push_cfun(DECL_STRUCT_FUNCTION(host.decl));
    loop_optimizer_init(LOOPS_NORMAL);
    rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
    find_regions(host, current_loops->tree_root, true);
    if (options.report && !seen_error())
        report_loops(host.verdicts);
    free_dominance_info(CDI_DOMINATORS);
    pop_cfun();
}

void rewrite(HostFunction &host, Descriptors &descriptors)
{
    push_cfun(DECL_STRUCT_FUNCTION(host.decl));
    calculate_dominance_info(CDI_DOMINATORS);
    vector<std::function<void()>> edits; // planned first, since each spoils the dominators
    for (const Launch &launch : host.launches)
        edits.push_back(plan_launch(launch, descriptors));
    for (auto [loop, source] : host.host_only)
        edits.emplace_back([&, loop = loop, source = source] {
            count_iterations(loop, descriptors.of_host_loop(*source));
        });
    free_dominance_info(CDI_DOMINATORS);
    for (auto &edit : edits)
        edit();
    remove_markers();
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
        if (has_markers(node->get_fun()))
            hosts.push_front({node->decl, {}, {}});
        if (TREE_PUBLIC(node->decl) && !DECL_EXTERNAL(node->decl) && has_body(node->decl) &&
            !MAIN_NAME_P(DECL_NAME(node->decl)))
            exported.push_back(node->decl);
    }
    for (HostFunction &host : hosts)
        analyse(host);
    if (!seen_error()) {
        Descriptors descriptors;
        for (tree function : exported)
            descriptors.export_function(function);
        for (HostFunction &host : hosts)
            for (const Launch &launch : host.launches)
                for (const auto &piece : launch.pieces)
                    descriptors.add(*piece);
        descriptors.finish();
        for (HostFunction &host : hosts)
            rewrite(host, descriptors);
    }
    forget_callees();
}

} // namespace offload
