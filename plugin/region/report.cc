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

static location_t location_of(const Loop *loop)
{
    return loop->test ? loop->test->test->location : UNKNOWN_LOCATION;
}

void report_region(Region &region)
{
    const Variant &variant = region.variants[0];
    location_t location = region.source.location;
    inform(location, "this loop is a region%s",
           variant.conditions.empty() && region.required.empty() ? ""
                                                                 : ", with checks at run time");
    for (const Loop *loop : region.function.loops)
        if (loop != region.loop && location_of(loop) != UNKNOWN_LOCATION)
            inform(location_of(loop),
                   contains(variant.flat, loop)   ? "each iteration of this loop gets a thread too"
                   : contains(variant.team, loop) ? "several threads share this loop"
                                                  : "one thread runs this loop in order");
    for (const Result &result : region.results)
        inform(location, "%qs is %s", result.variable.phi->name.c_str(),
               describe(result.variable.combiner));
    for (const PrivateCopy &copy : region.privates)
        inform(location, "each iteration has its own %qs", copy.local->name.c_str());
    for (const Access &access : region.accesses)
        if (access.writes() && variant.atomic_on_gpu.count(access.value))
            inform(access.value->location, "%qs is updated atomically", access.name.c_str());
}

} // namespace offload
