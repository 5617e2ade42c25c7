/* Combines the partial values of reductions, last values and updates. */
#ifndef OFL_COMBINE_H
#define OFL_COMBINE_H

#include "exec/run.h"

size_t ofl_type_size(enum offload_type type);

/* into[k] = into[k] op from[k], for a combiner that carries no position. */
void ofl_combine(enum offload_combiner op, enum offload_type type, void *into, const void *from,
                 size_t count);

/* Fills with the value that leaves any other unchanged. */
void ofl_fill_identity(enum offload_combiner op, enum offload_type type, void *values,
                       size_t count);

/* One atomic update; see offload_v2_update. */
void ofl_update(void *address, enum offload_combiner op, enum offload_type type,
                enum offload_type wide, uint64_t operand);

/* The totals start as the variables' values before the loop, take in each set of partial results,
 * and end in the kernel arguments and in memory. */
void ofl_start_results(struct ofl_run *run);
void ofl_merge_results(const struct offload_region *region, uint64_t *totals,
                       const uint64_t *partial);
void ofl_deliver_results(struct ofl_run *run);

/* The address of a result that lives in memory. */
void *ofl_promoted_scalar_of(const struct ofl_run *run, const struct offload_result *result);

#endif
