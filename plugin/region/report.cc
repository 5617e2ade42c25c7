// The notes of -fplugin-arg-offload-report about a region.
#include "region/regions.h"

namespace offload {

static const char *describe(offload_combiner combiner)
{
    static const char *const words[] = {"a sum",
                                        "a product",
                                        "a minimum",
                                        "a maximum",
                                        "a minimum",
                                        "a maximum",
                                        "a bitwise and",
                                        "a bitwise or",
                                        "an exclusive or",
                                        "a logical and",
                                        "a logical or",
                                        "the last value assigned",
                                        "a minimum with its position",
                                        "a minimum with its position",
                                        "a maximum with its position",
                                        "a maximum with its position",
                                        "assigned with a minimum or maximum"};
    return words[combiner];
}

static const char *describe(const Variant &variant, const Loop *loop)
{
    if (loop == variant.sweep.loop && variant.has_tiles())
        return "this loop is the depth of a contraction, which runs in tiles if it is large";
    if (loop == variant.sweep.loop && !variant.sweep.staged.empty())
        return "several threads share this loop, and read its data from shared memory";
    if (loop == variant.sweep.loop || contains(variant.team, loop))
        return "several threads share this loop";
    return variant.is_numbered(loop) ? "each iteration of this loop gets a thread too"
                                     : "one thread runs this loop in order";
}

static location_t location_of(const Loop *loop)
{
    return loop->test ? loop->test->test->location : UNKNOWN_LOCATION;
}

static void report_checks(location_t location, const Conditions &conditions)
{
    std::set<string> checks;
    for (const auto *pairs : {&conditions.disjoint, &conditions.disjoint_or_same})
        for (const auto &[a, b] : *pairs)
            checks.insert(quoted(std::min(a.name, b.name)) + " and " +
                          quoted(std::max(a.name, b.name)) + " do not overlap");
    if (!conditions.not_negative.empty())
        checks.insert("the bounds and strides suit");
    if (!conditions.rows_apart.empty())
        checks.insert("the rows of a table do not overlap");
    if (conditions.has_calls)
        checks.insert("called functions touch nothing that another iteration writes");
    string text;
    for (const string &check : checks)
        text += (text.empty() ? "" : "; ") + check;
    if (!text.empty())
        inform(location, "it is checked at run time that %s", text.c_str());
}

static void report_region(Region &region)
{
    const Variant &variant = region.variants[0];
    location_t location = region.source.location;
    inform(location, "this loop is a region%s",
           variant.conditions.empty() && region.required.empty() ? ""
                                                                 : ", with checks at run time");
    if (region.interchanged)
        inform(location, "it changes places with the loop inside it");
    if (!region.is_marked()) {
        inform(location, "it is parallel because no iteration touches what another writes%s",
               region.shared_updates.empty() && region.results.empty() ? "" : ", but to reduce");
        report_checks(location, region.required);
    }
    for (const Loop *loop : region.function.loops)
        if (loop != region.loop && location_of(loop) != UNKNOWN_LOCATION)
            inform(location_of(loop), "%s", describe(variant, loop));
    for (const Result &result : region.results)
        inform(location, "%qs is %s", result.variable.phi->name.c_str(),
               describe(result.variable.combiner));
    for (const PrivateCopy &copy : region.privates)
        inform(location, "each iteration has its own %qs", copy.local->name.c_str());
    for (const Access &access : region.accesses)
        if (access.writes() && variant.atomic_on_gpu.count(access.value))
            inform(access.value->location, "%qs is updated atomically%s", access.name.c_str(),
                   contains(variant.tallied, access.value) ? ", first in shared memory" : "");
}

void report_launch(const Launch &launch)
{
    location_t location = launch.pieces[0]->source.location;
    if (launch.whole) {
        inform(location, "this loop is split into %d parallel loops", (int)launch.pieces.size());
        report_checks(location, launch.whole->required);
    }
    for (const auto &piece : launch.pieces)
        report_region(*piece);
    if (launch.survey)
        inform(location, "if that is in doubt, another region first finds the range of an index");
}

} // namespace offload
