/* The decisions of placement, as functions of numbers alone.  All times are seconds. */
#ifndef OFL_DECIDE_H
#define OFL_DECIDE_H

#include <stdbool.h>
#include <stdint.h>

#include "exec/history.h"

/* What one run is expected to cost. */
struct ofl_costs {
    double cpu, kernel; /* the computing alone */
    double to_cpu;      /* the copies that a run on the CPU causes, now or later */
    double to_gpu;      /* the same for the GPU */
    double crossing;    /* to_gpu, if none of the data were there */
    double staging;     /* what all CPU threads together would spend on to_gpu */
    double host;        /* spent in host code since the region last ran; infinite at first */
};

enum ofl_reason {
    OFL_COMPUTES_FASTER, /* by more than its copies cost */
    OFL_REPEATS,         /* not in this run, but it will have if the runs go on */
    OFL_SPARES_COPIES    /* the other side computes faster, by less than its copies cost */
};

struct ofl_choice {
    enum offload_device side; /* the CPU or the GPU */
    enum ofl_reason reason;
    struct ofl_account account; /* after the run */
};

struct ofl_choice ofl_choose_side(struct ofl_account account, struct ofl_costs costs);

/* Whether a run that only its copies keep from the GPU goes there, given the region's past losses.
 */
bool ofl_moves_on_arrears(struct ofl_choice choice, struct ofl_costs costs, double arrears);

/* Whether the GPU is clearly faster even if all of the data has to come and go. */
bool ofl_gains_in_one_run(struct ofl_costs costs);

/* What a run on the CPU loses against a GPU that keeps the data between runs. */
double ofl_forgone(struct ofl_costs costs);

/* Whether losses of `forgone` repay starting the driver. */
bool ofl_repays_driver(double forgone, int threads);

/* Whether the region ran so lately that the host cannot have touched all of its data since. */
bool ofl_is_in_loop(struct ofl_costs costs);

/* Whether CPU threads get more done by staging the GPU's copies than by computing. */
bool ofl_staging_pays(struct ofl_costs costs);

/* Whether a run whose data is on the host should gain from both sides at once. */
bool ofl_gains_from_both(struct ofl_costs costs);

/* A queue of iterations that the two sides drain from its ends. */
struct ofl_race {
    double left;               /* untaken */
    double finished, backlog;  /* by the GPU; and taken by it, but not finished */
    double gpu_rate, cpu_rate; /* iterations a second */
    double grain;              /* fewer take the GPU just as long */
};

/* How many the GPU should take next.  It may be none. */
uint64_t ofl_gpu_piece(struct ofl_race race);

/* The same at the start.  If staging does not pay, the piece only serves to measure the GPU. */
uint64_t ofl_first_gpu_piece(struct ofl_race race, bool staging_pays);

/* The division of a time loop's data between the sides. */
struct ofl_split {
    bool shared;           /* else one side alone is faster */
    double gpu_part;       /* if not shared, the best that it could be */
    double gpu, cpu, runs; /* the latest runs: what they take on each side alone, and how many */
    double lost;           /* by not moving */
};

/* The split for the next run.  It moves once its imbalance has cost as much as moving would. */
struct ofl_split ofl_rebalance(struct ofl_split split, struct ofl_costs costs);

#endif
