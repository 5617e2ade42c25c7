/* One run of a region, from its kernel arguments to its results. */
#ifndef OFL_RUN_H
#define OFL_RUN_H

#include "base/report.h"
#include "exec/history.h"
#include "plan/footprint.h"
#include "plan/memo.h"

struct ofl_loaded {
    pthread_mutex_t lock;
    _Atomic ofl_kernel kernel;
    size_t frame_bytes;  /* of the stack that it needs */
    char *_Atomic error; /* why there will be none, or null */
};

/* What the runtime keeps for a region.  It is never freed. */
struct ofl_region_state {
    char *site;
    struct ofl_region_state *whole; /* itself, unless it is an inspector's or for speculation */
    struct ofl_region_record *record;
    struct ofl_program program;
    struct ofl_loaded *kernels; /* one for each version */
    _Atomic double arrears;     /* seconds lost before the driver was ready, less its moves since */
    _Atomic int last_version;
    _Atomic uint64_t arena_bytes;     /* that a GPU thread has been found to need */
    _Atomic bool told, told_in_order; /* a fallback has been announced */
    struct ofl_history history[OFL_SIZE_CLASSES];
    _Atomic bool told_unverified;
    _Atomic uint64_t last_reach;    /* of a loop that resumes: the iterations that it last ran */
    _Atomic bool ran_long_in_order; /* it was refused a run that threads would have shortened */
    _Atomic bool replaces_team;     /* its OpenMP team is gone by the time that it runs */
    _Atomic int main_piece;         /* from 1, once it is known */
    _Atomic double largest_work;    /* of its runs so far */
    _Atomic int skips, streak;      /* runs to decline unseen; and those declined in a row */
    _Atomic bool is_wanted;         /* its code has been offered to the driver's thread */
    _Atomic uint64_t glue_runs;     /* for which it has been found to gain */
    struct ofl_backoff checking, census, shortcut;
    struct ofl_verdicts *_Atomic verdicts; /* of an inspector */
};

struct ofl_run {
    struct offload_region *region;
    struct ofl_region_state *state;
    const struct offload_loop_version *version;
    struct ofl_frame frame;
    struct ofl_memo_ticket memo;
    uint64_t *kernel_args;
    uint64_t trips, gpu_iterations;
    double cpu_seconds;             /* that threads computed for, if they were timed */
    enum offload_device side;       /* to which it is bound, or OFFLOAD_AUTO */
    const struct ofl_tags *tags;    /* or null */
    struct offload_control control; /* its verdict says why the run was undone */
    bool is_speculative, is_inspection, is_attempt;
    bool calls_write_slices;
    bool is_demanded;            /* on its side, whatever that costs */
    bool is_indivisible;         /* between the sides, or into chunks */
    bool shares_atomics;         /* with other threads or processes */
    bool has_faulted;            /* on the GPU, for a reason that the loop as written will show */
    bool is_skewed;              /* too many of its iterations have one key */
    bool is_declined;            /* it did not start after all */
    uint64_t *cell;              /* if it may leave a future */
    int *program_errno;          /* null in an inspection */
    uint64_t errors;             /* offload_launch.errors */
    _Atomic uint64_t cpu_error;  /* the key of the last that CPU threads have had */
    struct ofl_printout *output; /* if the region can print */
    uint64_t totals[OFFLOAD_MAX_RESULTS]; /* the results so far */
};

/* Set while this thread runs a region's iterations.  A directive reached then launches nothing. */
extern _Thread_local bool ofl_inside_region;

struct ofl_region_state *ofl_state_of(struct offload_region *region);

/* The device that a setting or a clause names, or OFFLOAD_AUTO. */
enum offload_device ofl_wish_for(const struct offload_region *region);

/* Enters the thread's space if it holds data, and evaluates the summary into `values`, of which
 * there is one for each expression. */
void ofl_open_run(struct ofl_run *run, struct offload_region *region, uint64_t *kernel_args,
                  struct ofl_interval *values);
void ofl_enter_run(struct ofl_run *run);
void ofl_leave_run(const struct ofl_run *run);

/* The same within a run that is open, whose space it borrows. */
void ofl_open_inspection(struct ofl_run *run, const struct ofl_run *whole,
                         const struct offload_inspector *inspector, struct ofl_interval *values);

/* Makes it a run of the region's speculative version. */
void ofl_turn_speculative(struct ofl_run *run);

/* Those that the runtime computes. */
void ofl_fill_kernel_args(struct ofl_run *run);

/* Says, once for a marked loop, why it runs as written. */
__attribute__((format(printf, 2, 3))) void ofl_tell_in_order(const struct ofl_run *run,
                                                             const char *format, ...);

/* Says, once for the region, why it does not run where it was meant to. */
__attribute__((format(printf, 2, 3))) void ofl_tell(struct ofl_region_state *state,
                                                    const char *format, ...);

/* 0 unless its version runs along wavefronts. */
uint64_t ofl_count_waves(const struct ofl_run *run);

/* Roughly the operations in the whole run. */
double ofl_work(const struct ofl_run *run);

/* How much of that the iterations before `end` do, as in a triangle. */
double ofl_part_of_work(const struct ofl_run *run, uint64_t end);

#endif
