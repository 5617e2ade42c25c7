/* The GPU's share of a run: begin, iterate over any disjoint ranges, finish.
 * The run's space is entered throughout. */
#ifndef OFL_GPU_H
#define OFL_GPU_H

#include "exec/geometry.h"
#include "exec/traffic.h"

struct ofl_gpu_share {
    uint64_t alignment; /* each range's length is a multiple, unless it ends with the run */
    uint64_t arena_bytes,
        all_arena_bytes;      /* of one thread or team, and of a launch of the whole run */
    uint64_t workspace_bytes; /* for scans or sorting */
    uintptr_t workspace;      /* which the caller sets too */
    unsigned slot;            /* for the result, if the caller sets one */
    uintptr_t arenas;         /* their device address, which the caller sets */

    /* The rest is private. */
    struct ofl_run *run;
    ofl_kernel kernel;
    struct ofl_extent_of_run extent;
    struct ofl_geometry geometry;
    uint64_t wave;     /* iterations that give each processor one block */
    unsigned partials; /* sets of results that the launches so far leave on the device */
};

/* Null; or if the device cannot take the region's code, output or stacks, the reason, after telling
 * the user. */
const char *ofl_gpu_begin(struct ofl_gpu_share *share, struct ofl_run *run);

/* Brings the data of iterations [first, last) and starts them; it need not wait for them.  Returns
 * the first iteration not started, which is `last` unless the data does not fit, and then the user
 * has been told.  It leaves the run's frame evaluated for all iterations.
 *
 * A caller that holds the staging ring cuts its own chunks, whose transfers overlap.  It must not
 * if the run follows pointers. */
uint64_t ofl_gpu_iterate(struct ofl_gpu_share *share, uint64_t first, uint64_t last);

bool ofl_follows_pointers(const struct ofl_run *run);

/* The iterations that the processors can hold at once. */
uint64_t ofl_full_wave(const struct ofl_gpu_share *share);

/* For a version that groups its iterations.  The device has acquired all that the run uses. */
void ofl_gpu_sort(struct ofl_gpu_share *share);

/* Launches iterations whose uses the device has acquired, and commits those. */
void ofl_gpu_launch(struct ofl_gpu_share *share, struct ofl_iterations iterations,
                    const ofl_footprints *footprints);

/* If the region has results, waits for them and merges them into the run's totals.  Ranges that
 * came in rising order and covered the run give the same bits however they were cut. */
void ofl_gpu_finish(struct ofl_gpu_share *share);

/* The seconds that the kernel should take for the whole run, or 0 if it has not been timed yet.
 * coherence/rates.h has the rates of the bus. */
double ofl_kernel_seconds(const struct ofl_run *run);

#endif
