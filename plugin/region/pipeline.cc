//     request -> lift -> transform -> classify -> track -> schedule -> region
//
// Each stage gets what the ones before it made as const, and returns a value of its own.  After
// each, -fdump-ipa-all prints the IR and -fchecking verifies it.
#include "region/pipeline.h"

#include "analysis/callees.h"
#include "analysis/limits.h"
#include "host/status.h"
#include "ir/library.h"
#include "ir/verify.h"
#include "legality/pairs.h"
#include "legality/shape.h"
#include "lift/lift.h"
#include "region/tracking.h"
#include "transform/transform.h"

namespace offload {

namespace {

MaybeDiagnostic check_operations(const Nest &nest)
{
    return find_unsupported(nest.function, nest.request.may_need_cpu);
}

// An ordered piece needs few stages.  A shortcut does what its source does, operation for
// operation.
enum Scope { FOR_THREADS, FOR_SHORTCUTS_TOO, FOR_ALL };

bool applies(Scope scope, const LoopRequest &request)
{
    return scope >= (request.is_ordered ? FOR_ALL
                     : request.shortcut ? FOR_SHORTCUTS_TOO
                                        : FOR_THREADS);
}

const struct {
    const char *name;
    std::function<MaybeDiagnostic(Nest &)> run;
    Scope scope = FOR_THREADS;
} transformations[] = {
    {"operations", check_operations, FOR_ALL},
    {"profitability", check_profitability, FOR_ALL},
    {"errno and flags", check_status, FOR_ALL},
    {"reductions in place", check_reductions_in_place},
    {"unrolling", unroll_short_loops, FOR_SHORTCUTS_TOO},
    {"coalescing", coalesce_loops},
    {"choices of base", split_base_choices},
    {"payloads", expand_payloads},
    {"previous elements", carry_elements},
    {"private arrays", privatize_arrays},
    {"promoted scalars",
     promote_scalars}, // before the shape: a bound may be one that the loop changes
    {"heap", manage_heap},
    {"bounds", hoist_bounds, FOR_SHORTCUTS_TOO},
    {"shape", check_shape, FOR_ALL},
    {"sums", canonicalise_shared_sums},
    {"results", find_results, FOR_ALL},
    {"clauses", check_clauses},
    {"variable arrays", bound_variable_arrays},
    {"probes", probe_scans}, // last, since nothing keeps them from being simplified away
};

MaybeDiagnostic after(const char *stage, const Nest &nest, MaybeDiagnostic problem = {})
{
    string site = site_of(nest.request.source.location);
    if (dump_file) {
        fprintf(dump_file, "\n;; loop at %s, after %s: %s\n", site.c_str(), stage,
                problem ? problem->what.c_str() : "good");
        nest.function.dump(dump_file);
    }
    if (auto fault = flag_checking && !problem ? find_malformation(nest.function) : std::nullopt)
        internal_error("offload: the IR of the loop at %s is malformed after %qs: %s", site.c_str(),
                       stage, fault->c_str());
    return problem;
}

void dump_classes(const Nest &nest, const Legality &legality)
{
    for (const Value *value : nest.function.values())
        if (Classification found = legality.class_of(value); found.kind != StoreClass::ordered)
            fprintf(dump_file, ";; v%d is %s%s%s\n", value->id, name_of(found.kind),
                    found.evidence.empty() ? "" : ": ", found.evidence.c_str());
}

MaybeDiagnostic fill(Nest &nest)
{
    const LoopRequest &request = nest.request;
    MaybeDiagnostic problem;
    nest.rewrite([&] {
        lift_region(nest.function, request);
        problem = simplify_within_limits(nest.function, "the loop", request.source.location);
        if (!problem && request.resumption == Resumption::none) // else it may lie on a cold path
            problem = check_operations(nest);
        if (!problem && has_opaque_iterator(nest.function))
            problem = Diagnostic{request.source.location, "the loop's iterator is not a counter"};
        if (!problem && nest.function.irreducible)
            problem = Diagnostic{request.source.location, "a jump into a loop cannot run on a GPU"};
        return !problem;
    });
    if (!problem)
        problem = check_repeats(nest);
    return problem || request.may_speculate() ? problem : check_pairs(nest);
}

} // namespace

Expected<std::unique_ptr<Nest>> lift_nest(const LoopRequest &request)
{
    auto nest = std::make_unique<Nest>(request);
    if (MaybeDiagnostic problem = after("lifting", *nest, fill(*nest)))
        return *problem;
    return nest;
}

Planned plan_region(std::unique_ptr<Nest> &nest)
{
    for (const auto &transformation : transformations)
        if (applies(transformation.scope, nest->request))
            if (MaybeDiagnostic problem =
                    after(transformation.name, *nest, transformation.run(*nest)))
                return *problem;

    Expected<Legality> classified = classify(*nest);
    if (MaybeDiagnostic problem = after("store classes", *nest, classified.problem))
        return *problem;
    Legality legality = std::move(classified.value);
    if (dump_file)
        dump_classes(*nest, legality);
    if (MaybeDiagnostic problem = check_kernel_args(*nest))
        return *problem;

    Tracking tracking = plan_tracking(*nest, legality);
    for (const Inspector *inspector : {&tracking.inspector, &tracking.census})
        if (inspector->slice)
            after("slicing", *inspector->slice->nest);
    if (!tracking.is_possible() && !nest->request.is_vouched_for() &&
        (legality.has_unproved() || legality.by_closure))
        return Diagnostic{nest->request.source.location,
                          why_cpu_only(*nest) +
                              ", and only a GPU could check that the iterations do not meet"};
    if (!tracking.is_possible() && !nest->request.is_vouched_for())
        legality = without_tracking(std::move(legality));

    Schedule schedule = choose_schedule(
        *nest, legality, {bool(tracking.inspector.slice), bool(tracking.census.slice)});
    if (schedule.versions.empty())
        return Diagnostic{nest->request.source.location, "it has no wavefronts"};
    return {std::make_unique<const Region>(
        Region{std::move(nest), std::move(legality), std::move(tracking), std::move(schedule)})};
}

std::unique_ptr<const Region> plan_piece(const LoopRequest &request,
                                         const std::function<bool(Nest &)> &change)
{
    std::unique_ptr<Nest> nest = lift_nest(request).value;
    return nest && change(*nest) ? plan_piece(std::move(nest)) : nullptr;
}

std::unique_ptr<const Region> plan_piece(std::unique_ptr<Nest> nest)
{
    std::unique_ptr<const Region> piece = check_repeats(*nest) ? nullptr : plan_region(nest).value;
    bool may_stop =
        piece &&
        (!piece->nest->vetoes.empty() || any_of(piece->nest->function.values(), manages_heap) ||
         may_veto(*piece->nest, piece->legality, general_version(*piece->nest, piece->legality)));
    return may_stop ? nullptr : std::move(piece);
}

} // namespace offload
