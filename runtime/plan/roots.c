/* Evaluates the flows that start from a region's kernel arguments and from its callees' globals. */
#include <stdlib.h>

#include "memory/allocations.h"
#include "memory/offsets.h"
#include "plan/follow.h"
#include "plan/shape.h"

static void add_seed(const struct ofl_frame *frame, const struct ofl_program *program,
                     const struct offload_flow *flow, int node, ofl_roots *roots)
{
    struct ofl_interval value = ofl_value(frame, flow->from);
    struct ofl_allocation allocations[3];
    bool backward = flow->offset < 0 || program->nodes.items[node].backward;
    int count = ofl_is_point(value) ? ofl_allocations_around(value.lo, backward, allocations) : 0;
    struct ofl_offset_search search = {0};
    for (int k = 0; k < count || (ofl_is_point(value) &&
                                  ofl_next_offset_allocation(value.lo, &search, allocations));
         k++) {
        struct ofl_allocation allocation = allocations[k < count ? k : 0];
        OFL_PUSH(roots, (struct ofl_root){allocation.range, value.lo + flow->offset, flow->stride,
                                          node, OFL_ROOT_POINTER, allocation.flags});
    }
}

static void add_ranges(const struct ofl_frame *frame, const struct offload_access *access,
                       struct ofl_root root, ofl_roots *roots)
{
    ofl_footprints footprints = {0};
    ofl_add_direct_footprints(frame, access, &footprints);
    for (size_t k = 0; k < footprints.count; k++) {
        root.range = footprints.items[k].range;
        root.allocation_flags =
            (footprints.items[k].flags & OFL_FOOTPRINT_LOOSE ? OFL_ALLOCATION_LOOSE : 0) |
            (footprints.items[k].flags & OFL_FOOTPRINT_TRANSIENT ? OFL_ALLOCATION_TRANSIENT : 0);
        OFL_PUSH(roots, root);
    }
    free(footprints.items);
}

static void add_part(const struct ofl_frame *frame, const struct ofl_program *program,
                     const struct ofl_part *part, ofl_roots *roots)
{
    const struct offload_summary *summary = part->summary;
    for (const struct offload_flow *flow = summary->flows;
         flow < summary->flows + summary->flow_count; flow++) {
        if (flow->kind == OFFLOAD_FLOW_SEED)
            add_seed(frame, program, flow, part->first_node + flow->to, roots);
        if (flow->kind != OFFLOAD_FLOW_SCAN)
            continue;
        const struct offload_access *table = &summary->accesses[flow->from];
        struct ofl_root root = {.pointer = ofl_value(frame, table->base).lo + flow->offset,
                                .stride = flow->stride,
                                .node = part->first_node + flow->to,
                                .kind = OFL_ROOT_TABLE};
        add_ranges(frame, table, root, roots);
    }
    for (int k = 0; part->function && k < summary->access_count; k++) {
        const struct offload_access *access = &summary->accesses[k];
        struct ofl_root root = {.node = (int32_t)ofl_footprint_flags(access->flags),
                                .kind = OFL_ROOT_GLOBAL};
        if (access->base != OFFLOAD_NONE)
            add_ranges(frame, access, root, roots);
    }
}

ofl_roots ofl_find_roots(const struct ofl_frame *frame, const struct ofl_program *program)
{
    ofl_roots roots = {0};
    add_part(frame, program, &program->parts.items[0], &roots);
    for (size_t k = 1; k < program->parts.count; k++) {
        const struct ofl_part *part = &program->parts.items[k];
        struct ofl_interval values[part->summary->expression_count + 1];
        struct ofl_frame inner = {.summary = part->summary,
                                  .kernel_args = part->image->addresses,
                                  .space = frame->space,
                                  .values = values};
        ofl_evaluate(&inner);
        add_part(&inner, program, part, &roots);
    }
    return roots;
}
