/* Evaluates a run's summary for part of its iterations.  The frame is left as it was found. */
#include "exec/traffic.h"

#include <stdlib.h>

/* A smaller output comes back so quickly that its history is not worth keeping. */
#define SMALLEST_WATCHED OFL_MIB

/* Does nothing if the iterations are all of the run's. */
static void narrow_to(struct ofl_run *run, struct ofl_iterations part, struct ofl_iterations to)
{
    if (part.last - part.first == run->trips)
        return;
    ofl_narrow(&run->frame, to.first, to.last);
    run->frame.closure = NULL;
}

void ofl_find_footprints(struct ofl_run *run, struct ofl_iterations iterations,
                         ofl_footprints *footprints)
{
    footprints->count = 0;
    narrow_to(run, iterations, iterations);
    ofl_add_footprint(&run->frame, &run->state->program, run->kernel_args, footprints);
    narrow_to(run, iterations, (struct ofl_iterations){0, run->trips});
}

ofl_ranges ofl_find_wanted(struct ofl_run *run, struct ofl_iterations iterations)
{
    const struct offload_summary *summary = &run->region->summary;
    ofl_ranges wanted = {0};
    narrow_to(run, iterations, iterations);
    for (int k = 0; k < summary->access_count; k++) {
        const struct offload_access *access = &summary->accesses[k];
        if (!(access->flags & OFFLOAD_WRITE) || access->base == OFFLOAD_NONE ||
            (access->flags & OFFLOAD_BY_VALUE))
            continue;
        struct ofl_output output = {access, run->state->record->runs, ofl_hull(&run->frame, access),
                                    access->flags & OFFLOAD_FETCHED};
        if (ofl_size(output.range) >= SMALLEST_WATCHED &&
            ofl_expect_fetch(&run->frame.space->demand, output))
            OFL_PUSH(&wanted, output.range);
    }
    narrow_to(run, iterations, (struct ofl_iterations){0, run->trips});
    ofl_ranges_merge(&wanted, 0);
    return wanted;
}

ofl_ranges ofl_written_by(const ofl_footprints *footprints)
{
    ofl_ranges written = {0};
    for (size_t k = 0; k < footprints->count; k++)
        if (footprints->items[k].flags & OFL_FOOTPRINT_WRITE)
            OFL_PUSH(&written, footprints->items[k].range);
    ofl_ranges_merge(&written, 0);
    return written;
}

static size_t bytes_lacking(const struct ofl_space *space, const ofl_footprints *footprints)
{
    ofl_ranges needed = {0};
    for (const struct ofl_footprint *footprint = footprints->items;
         footprint < footprints->items + footprints->count; footprint++)
        if ((footprint->flags & OFL_FOOTPRINT_READ) || !(footprint->flags & OFL_FOOTPRINT_EXACT) ||
            footprint->period)
            OFL_PUSH(&needed, footprint->range);
    ofl_ranges_merge(&needed, 0);
    size_t bytes = 0;
    for (size_t k = 0; k < needed.count; k++)
        for (struct ofl_span part; ofl_map_take(&space->states, &needed.items[k], &part);)
            bytes += part.value ? 0 : ofl_size(part.range);
    free(needed.items);
    return bytes;
}

struct ofl_traffic ofl_traffic_of(const struct ofl_space *space, const ofl_footprints *footprints,
                                  const ofl_ranges *wanted)
{
    struct ofl_traffic traffic = {.up = bytes_lacking(space, footprints)};
    for (const struct ofl_footprint *footprint = footprints->items;
         footprint < footprints->items + footprints->count; footprint++)
        if ((footprint->flags & OFL_FOOTPRINT_WRITE) && footprint->period)
            traffic.scattered += ofl_size(footprint->range);
    if (wanted->count) {
        ofl_ranges written = ofl_written_by(footprints),
                   unwanted = ofl_ranges_without(&written, wanted);
        traffic.down = ofl_ranges_size(&written) - ofl_ranges_size(&unwanted);
        free(written.items);
        free(unwanted.items);
    }
    return traffic;
}
