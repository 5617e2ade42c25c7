/* Checks tables of row pointers, and what called functions touch. */
#include "plan/independence.h"

#include <stdlib.h>
#include <string.h>

#include "base/local.h"
#include "coherence/coherence.h"
#include "memory/allocations.h"
#include "memory/files.h"
#include "plan/footprint.h"

static int by_address(const void *a, const void *b)
{
    uintptr_t x = *(const uintptr_t *)a, y = *(const uintptr_t *)b;
    return (x > y) - (x < y);
}

static bool rise_by(const uintptr_t *rows, size_t count, uint64_t gap)
{
    for (size_t k = 1; k < count; k++)
        if (rows[k] < rows[k - 1] || rows[k] - rows[k - 1] < gap)
            return false;
    return true;
}

static bool scan_rows(struct ofl_range table, uint64_t gap)
{
    size_t count = ofl_size(table) / sizeof(uintptr_t);
    if (rise_by((const uintptr_t *)table.lo, count, gap))
        return true;
    uintptr_t *rows = ofl_allocate(count, sizeof *rows);
    memcpy(rows, (const void *)table.lo, ofl_size(table));
    qsort(rows, count, sizeof *rows, by_address);
    bool apart = rise_by(rows, count, gap);
    free(rows);
    return apart;
}

enum { KEPT_TABLES = 61 };

/* A table whose rows were apart by `gap`, and still are while no watched pointer has changed. */
struct finding {
    const struct ofl_space *space;
    uint64_t pointer_epoch, gap;
    struct ofl_range table;
};

static struct ofl_local own_findings = {.size = KEPT_TABLES * sizeof(struct finding)};

static bool recall_or_scan_rows(struct ofl_space *space, struct ofl_range table, uint64_t gap)
{
    struct finding *finding = (struct finding *)ofl_local(&own_findings) + table.lo % KEPT_TABLES;
    if (finding->space == space && finding->pointer_epoch == space->pointer_epoch &&
        ofl_contains(finding->table, table) && gap <= finding->gap)
        return true;
    ofl_host_acquire_range(space, table, OFL_FOOTPRINT_READ);
    if (!scan_rows(table, gap))
        return false;
    ofl_watch_pointers(space, table);
    *finding = (struct finding){space, space->pointer_epoch, gap, table};
    return true;
}

bool ofl_rows_are_apart(struct ofl_frame *frame, struct ofl_interval entries,
                        struct ofl_interval offsets)
{
    if (ofl_is_nothing(entries) || ofl_is_nothing(offsets))
        return true;
    struct ofl_range table = {entries.lo, (uintptr_t)entries.hi + sizeof(uintptr_t)};
    struct ofl_allocation allocation;
    if (entries.lo <= 0 || table.lo % sizeof(uintptr_t) ||
        !ofl_allocation_at(table.lo, &allocation) || !ofl_contains(allocation.range, table))
        return false;
    uint64_t gap = (uint64_t)offsets.hi - (uint64_t)offsets.lo;
    if (frame->space && !allocation.flags)
        return recall_or_scan_rows(frame->space, table, gap);
    if (frame->space)
        ofl_host_acquire_range(frame->space, table, OFL_FOOTPRINT_READ);
    return scan_rows(table, gap);
}

struct offload_mod_ref ofl_mod_ref_of(const struct ofl_program *program, int32_t node)
{
    const struct ofl_part *region = &program->parts.items[0];
    const struct offload_call *call = region->summary->calls;
    while (node <= call->first_node || node > call->first_node + call->argument_count)
        call++;
    struct offload_image *image;
    const struct offload_function *callee = call->function != OFFLOAD_NONE
                                                ? &region->image->functions[call->function]
                                                : ofl_find_function(call->address, &image);
    int argument = node - call->first_node - 1;
    return callee && callee->mod_ref && argument < callee->parameter_count
               ? callee->mod_ref[argument]
               : (struct offload_mod_ref){UINT64_MAX, UINT64_MAX, 0};
}

bool ofl_callees_miss(const struct ofl_program *program, const ofl_ranges *written)
{
    for (size_t k = 1; k < program->parts.count; k++) {
        const struct ofl_part *part = &program->parts.items[k];
        if (!part->function->mod_ref)
            return false;
        struct ofl_interval values[part->summary->expression_count + 1];
        struct ofl_frame frame = {
            .summary = part->summary, .kernel_args = part->image->addresses, .values = values};
        ofl_evaluate(&frame);
        for (int m = 0; m < part->summary->access_count; m++) {
            const struct offload_access *access = &part->summary->accesses[m];
            if (access->base != OFFLOAD_NONE && ofl_ranges_meet(written, ofl_hull(&frame, access)))
                return false;
        }
    }
    return true;
}
