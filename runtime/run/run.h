/* One run of a region, from its slots to its results. */
#ifndef OFL_RUN_H
#define OFL_RUN_H

#include "base/report.h"
#include "plan/footprint.h"
#include "run/history.h"

/* What the runtime keeps for a region.  It is never freed. */
struct ofl_region_state {
    char *site;
    struct ofl_region_record *record;
    struct ofl_program program;
    _Atomic(ofl_kernel *) kernels; /* one for each variant and then the mover, once loaded */
    char *load_error;              /* why there will be none, or null */
    size_t frame_bytes;            /* the most stack that one of them needs */
    _Atomic bool told;             /* a fallback has been announced */
    struct ofl_history history[OFL_SIZE_CLASSES];
    _Atomic bool told_unverified;
};

struct ofl_run {
    struct offload_region *region;
    struct ofl_region_state *state;
    const struct offload_variant *variant;
    struct ofl_frame frame;
    uint64_t *slots;
    uint64_t trips;
    const char *shared_update;            /* a function whose updates CPU threads would race on */
    struct ofl_printout *output;          /* if the region can print */
    uint64_t totals[OFFLOAD_MAX_RESULTS]; /* the results so far */
};

/* Set while this thread runs a region's iterations.  A directive reached then launches nothing. */
extern _Thread_local bool ofl_inside_region;

/* Returns false if the caller must run the loop as written. */
bool ofl_run_region(struct offload_region *region, uint64_t *slots);
/* Whether it has iterations and its checks hold.  If so, and nothing changes, it will be taken. */
bool ofl_admits(struct offload_region *region, uint64_t *slots);
void ofl_count_host_run(struct offload_region *region, uint64_t iterations);

/* Says, once for the region, why it does not run where it was meant to. */
__attribute__((format(printf, 2, 3))) void ofl_tell(struct ofl_region_state *state,
                                                    const char *format, ...);

/* Roughly the operations in the whole run. */
double ofl_work(const struct ofl_run *run);

#endif
