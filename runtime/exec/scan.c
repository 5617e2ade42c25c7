/* For each scan, threads probe what the groups do to it, and one then applies that in order.
 * plugin/device/scan.cuh has the same arithmetic for the GPU. */
#include "exec/scan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "exec/combine.h"
#include "exec/element.h"
#include "exec/team.h"

struct probing {
    const struct ofl_run *run;
    const struct offload_scan *scan;
    struct ofl_groups groups;
    const uint64_t *partials;
    struct offload_transfer *transfers;
    _Atomic uint64_t next;
};

static void probe_groups(void *argument, int worker)
{
    (void)worker;
    struct probing *probing = argument;
    struct ofl_groups groups = probing->groups;
    size_t count = probing->run->region->result_words;
    uint64_t words[count + sizeof(struct offload_transfer) / sizeof(uint64_t)];
    bool was_inside = ofl_inside_region;
    ofl_inside_region = true;
    for (uint64_t group; (group = probing->next++) < groups.count - 1;) {
        uint64_t first = groups.first + group * groups.size;
        memset(words, 0, sizeof words);
        memcpy(words, probing->partials + group * count, count * sizeof *words);
        probing->scan->probe(probing->run->kernel_args, first, first + groups.size, words);
        memcpy(&probing->transfers[group], words + count, sizeof *probing->transfers);
    }
    ofl_inside_region = was_inside;
}

/* A recurrence that grows may still stay small, if each step cancels exactly.  The NaN has the run
 * vetoed. */
static uint64_t unless_cancelled(enum offload_type type, uint64_t result, uint64_t scaled,
                                 uint64_t factor)
{
    if (ofl_is_floating(type) && fabs(ofl_read_floating(type, &factor)) > OFFLOAD_GROWTH &&
        fabs(ofl_read_floating(type, &scaled)) >
            OFFLOAD_GROWTH * fabs(ofl_read_floating(type, &result)))
        return UINT64_MAX;
    return result;
}

static uint64_t apply(const struct offload_scan *scan, struct offload_transfer by, uint64_t value)
{
    uint64_t modulus = scan->modulus;
    if (modulus)
        return by.flag ? (by.factor * (value % modulus) % modulus + by.term) % modulus : value;
    if (by.flag || scan->combiner == OFFLOAD_LAST)
        return by.flag ? by.term : value;
    if (scan->scales)
        ofl_combine(OFFLOAD_PRODUCT, scan->type, &value, &by.factor, 1);
    uint64_t result = value;
    ofl_combine(scan->combiner, scan->type, &result, &by.term, 1);
    return scan->scales ? unless_cancelled(scan->type, result, value, by.factor) : result;
}

void ofl_start_scans(struct ofl_run *run, struct ofl_groups groups, int workers, uint64_t *partials)
{
    const struct offload_region *region = run->region;
    for (const struct offload_scan *scan = region->scans; scan < region->scans + region->scan_count;
         scan++) {
        struct probing probing = {
            run, scan, groups, partials, ofl_allocate(groups.count, sizeof *probing.transfers), 0};
        ofl_pool_run_with_stack(workers, probe_groups, &probing, ofl_stack_for(run));
        int word = region->results[scan->result].word;
        uint64_t value = run->totals[word];
        for (uint64_t group = 0; group < groups.count; group++) {
            partials[group * region->result_words + word] = value;
            value = apply(scan, probing.transfers[group], value);
        }
        free(probing.transfers);
    }
}
