// The pass that turns loops into regions.  It analyses every function before it rewrites any,
// because regions inline their callees as the source has them.
#include "driver/regions.h"

#include "codegen/launch.h"
#include "driver/report.h"
#include "host/status.h"
#include "ir/alias.h"
#include "ir/library.h"
#include "ir/sources.h"
#include "ir/verify.h"
#include "lift/lift.h"
#include "restructure/restructure.h"
#include "schedule/schedule.h"

namespace offload {
namespace {

Outcome classify_stores(Region &region)
{
    region.legality.required = region.required;
    return classify(region, region.legality);
}

const struct {
    const char *name;
    Outcome (*run)(Region &);
} stages[] = {
    {"constructs", check_constructs},
    {"worth", check_worth},
    {"status", check_status},
    {"payloads", spell_out_payloads},
    {"private arrays", privatize_arrays},
    {"cells", promote_cells}, // before the shape: a bound may be one, and the loop would change it
    {"bounds", hoist_bounds},
    {"shape", check_shape},
    {"sums", respell_shared_sums},
    {"results", find_results},
    {"clauses", check_clauses},
    {"variable arrays", bound_variable_arrays},
    {"store classes", classify_stores},
    {"tracking", plan_tracking},
    {"variants", choose_variants},
};

struct HostFunction {
    tree decl;
    std::deque<Launch> launches;
    vector<std::pair<GccLoop *, const SourceLoop *>> host_only; // marked, but not regions
    vector<Verdict> verdicts = {};
};

std::unique_ptr<Region> lift(GccLoop *loop, const SourceLoop &source, tree given_bound = NULL_TREE)
{
    auto region = std::make_unique<Region>(loop, source, given_bound);
    lift_region(region->function, loop, source, given_bound);
    return region;
}

void dump(const Region &region, const char *stage, const Outcome &problem)
{
    fprintf(dump_file, "\n;; loop at %s, after %s: %s\n", site_of(region.source.location).c_str(),
            stage, problem ? problem->what.c_str() : "good");
    region.function.dump(dump_file);
    for (const Value *value : region.function.values())
        if (Classification found = region.legality.class_of(value);
            found.kind != StoreClass::ordered)
            fprintf(dump_file, ";; v%d is %s%s%s\n", value->id, name_of(found.kind),
                    found.evidence.empty() ? "" : ": ", found.evidence.c_str());
}

void verify(const Region &region, const char *stage)
{
    for (const Region *part : {&region, (const Region *)region.inspector.slice.get(),
                               (const Region *)region.census.slice.get()})
        if (auto fault = part ? find_malformation(part->function) : std::nullopt)
            internal_error("offload: the IR of the loop at %s is malformed after %qs: %s",
                           site_of(region.source.location).c_str(), stage, fault->c_str());
}

Outcome run_stages(Region &region)
{
    for (const auto &stage : stages) {
        Outcome problem = stage.run(region);
        if (dump_file)
            dump(region, stage.name, problem);
        if (problem)
            return problem;
        if (flag_checking)
            verify(region, stage.name);
    }
    return check_describable(region);
}

// Whether the loop surely leaves alone all that the value is computed from.
bool is_invariant(Region &region, Value *value)
{
    vector<Value *> values = region.function.values();
    return all_of(sources(value),
                  [&](const Value *source) {
                      if (source->op == Op::phi)
                          return source->block != region.loop->header;
                      if (source->op == Op::call)
                          return (flags_from_decl_or_type(source->node) & ECF_CONST) ||
                                 region.is_vouched_for();
                      return region.is_vouched_for() ||
                             all_of(region.accesses, [&](const Access &read) {
                                 return read.value != source ||
                                        (!read.writes() &&
                                         !any_of(values,
                                                 [](Value *v) {
                                                     return v->op == Op::call &&
                                                            has_visible_effect(v);
                                                 }) &&
                                         !any_of(region.accesses, [&](const Access &write) {
                                             return write.writes() && may_alias(write, read);
                                         }));
                             });
                  }) &&
           (region.is_vouched_for() || all_of(region.cells, [&](const Cell &cell) {
                return all_of(region.accesses, [&](const Access &read) {
                    return !contains(sources(value), read.value) || !may_alias(cell.access, read);
                });
            }));
}

// The operand of the loop's test to let the host compute, if the bound is one that the runtime
// cannot, such as a call or floating-point arithmetic.
tree bound_for_host(Region &region)
{
    if (region.given_bound || !region.loop || !region.loop->test || !main_exit(region.host_loop))
        return NULL_TREE;
    const Count &count = region.evolution.count(region.loop);
    auto *test =
        safe_dyn_cast<gcond *>(gsi_stmt(gsi_last_nondebug_bb(main_exit(region.host_loop)->src)));
    if (!count.bound || !test || (count.known && region.evolution.is_fixed(count.trips())) ||
        !is_invariant(region, count.bound))
        return NULL_TREE;
    tree side = count.bound == count.test->args[0] ? gimple_cond_lhs(test) : gimple_cond_rhs(test);
    return TREE_CODE(side) == SSA_NAME ? side : NULL_TREE;
}

void diagnose(const SourceLoop &source, const Problem &problem)
{
    auto_diagnostic_group group;
    // GCC drops a warning that lies in a system header, as the body of `isdigit` does.
    location_t location = expansion_point_location_if_in_system_header(problem.location);
    if (location == UNKNOWN_LOCATION || in_system_header_at(location))
        location = source.location;
    if (problem.kind == Problem::misuse)
        error_at(location, "%s", problem.what.c_str());
    else if (!warning_at(location, 0, "%s; the loop on line %d runs in order on the host",
                         problem.what.c_str(), LOCATION_LINE(source.location)))
        return;
    if (!problem.remedy.empty())
        inform(source.directive->location, "%s", problem.remedy.c_str());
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

bool is_in_doubt(const Region &region)
{
    const Legality &legality = region.legality;
    return legality.required.doubtful || legality.hoped.doubtful || legality.has_unproved();
}

// Restructures a loop that is not parallel as written, or may well not be.
void restructure_loop(Launch &launch, GccLoop *loop, const SourceLoop &source)
{
    RegionMaker make = [&](const Change &change) {
        auto region = lift(loop, source);
        region->may_inspect = false;
        bool good = !check_constructs(*region) && change(*region) && !run_stages(*region) &&
                    region->vetoes.empty() && !may_veto(*region, general_variant(*region));
        return good ? std::move(region) : nullptr;
    };
    const Region *as_written = launch.pieces.empty() ? nullptr : launch.pieces[0].get();
    if (as_written && (!is_in_doubt(*as_written) || as_written->is_vouched_for()))
        return;
    auto whole = lift(loop, source);
    whole->may_inspect = false;
    if (check_constructs(*whole) || check_worth(*whole) || check_shape(*whole))
        return;
    auto pieces = cut_range(*whole, make);
    if (pieces.empty() && (!as_written || as_written->legality.has_unproved())) {
        pieces = restructure(*whole, make);
        // Tracking is surer than a check that may fail.
        if (as_written && (whole->required.doubtful ||
                           any_of(pieces, [](const auto &piece) { return is_in_doubt(*piece); })))
            return;
    }
    if (pieces.size() > 1)
        launch.whole = std::move(whole);
    if (!pieces.empty())
        launch.pieces = std::move(pieces);
}

// Has the loop run as written when it is too short for threads.  Returns whether that, or a failed
// check, is likely enough for the loops inside it to be worth regions of their own.
bool may_yield(Launch &launch)
{
    bool likely = launch.whole && launch.whole->required.doubtful;
    for (auto &piece : launch.pieces) {
        auto breadth = breadth_condition(*piece);
        if (breadth)
            piece->legality.required.add({{*breadth}, {}});
        likely |= breadth || is_in_doubt(*piece);
    }
    return likely;
}

// Returns why the loop stays sequential, if it does.
Outcome plan_loop(Launch &launch, GccLoop *loop, const SourceLoop &source)
{
    auto region = lift(loop, source);
    Outcome problem = run_stages(*region);
    if (tree bound = problem ? bound_for_host(*region) : NULL_TREE) {
        region = lift(loop, source, bound);
        problem = run_stages(*region);
    }
    bool was_lifted = region->loop;
    if (!problem)
        launch.pieces.push_back(std::move(region));
    if (was_lifted && !(problem && problem->kind == Problem::misuse))
        restructure_loop(launch, loop, source);
    return launch.pieces.empty() ? problem : Outcome();
}

// Makes regions of the loop, or else of the loops inside it.  Without `finds`, only of marked ones.
void find_regions(HostFunction &host, GccLoop *loop, bool finds)
{
    const SourceLoop *source = loop_outer(loop) ? source_of(loop) : nullptr;
    bool marked = source && source->standing == Standing::marked;
    Outcome problem;
    if (marked || (source && finds && !holds_marked_loop(loop))) {
        Launch launch;
        if (!(problem = plan_loop(launch, loop, *source)))
            host.launches.push_back(std::move(launch));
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
    bool is_dependent = marked && problem->kind == Problem::dependence;
    size_t launches_before = host.launches.size(), verdict = host.verdicts.size() - 1;
    for (GccLoop *child : inner)
        find_regions(host, child, marked ? is_dependent || options.automatic : finds);
    if (marked && !(is_dependent && host.launches.size() > launches_before)) {
        diagnose(*source, *problem);
        host.verdicts[verdict].is_diagnosed = true;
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
