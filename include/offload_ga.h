/* offload_ga.h - arrays that are spread over MPI ranks and live in their GPUs' memory.
 *
 * Link with -loffload-ga -loffload.  docs/mpi.md has the consistency model and examples.
 *
 * Indices start at 0, the last dimension varies fastest, and a patch [lo, hi] includes both ends.
 * `ld` gives the extents of the caller's buffer in all dimensions but the first; null means that
 * the buffer has the patch's shape.
 *
 * Each function returns OFFLOAD_GA_OK or an error, and a call that fails changes nothing.  Every
 * rank makes the collective calls, in the same order, and they fail on all ranks or on none.  Only
 * the thread that called offload_ga_init may use the library.
 */
#ifndef OFFLOAD_GA_H
#define OFFLOAD_GA_H

#include <mpi.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { OFFLOAD_GA_MAX_DIMS = 4 };

enum offload_ga_status {
    OFFLOAD_GA_OK,
    OFFLOAD_GA_BAD_STATE, /* not initialised, the wrong thread, or MPI lacks thread support */
    OFFLOAD_GA_BAD_HANDLE,
    OFFLOAD_GA_BAD_TYPE,
    OFFLOAD_GA_BAD_PATCH, /* or a bad index, or a bad `ld` */
    OFFLOAD_GA_BAD_ARGUMENT,
    OFFLOAD_GA_MISMATCH, /* the ranks disagree in a collective call, or another rank's failed */
    OFFLOAD_GA_NO_MEMORY
};

enum offload_ga_type {
    OFFLOAD_GA_INT = 1,
    OFFLOAD_GA_LONG,
    OFFLOAD_GA_FLOAT,
    OFFLOAD_GA_DOUBLE,
    OFFLOAD_GA_FLOAT_COMPLEX,
    OFFLOAD_GA_DOUBLE_COMPLEX
};

/* An array's handle is the same on all ranks.  Handles are never 0, and are not used again. */
typedef int offload_ga;
typedef int64_t offload_ga_request;

/* All zeros, like a null pointer, asks for no ghost cells and lets the library choose the grid. */
struct offload_ga_layout {
    int64_t ghosts[OFFLOAD_GA_MAX_DIMS]; /* the cells on each side of a block */
    int periodic[OFFLOAD_GA_MAX_DIMS];   /* if 0, ghosts outside the array are never updated */
    int grid[OFFLOAD_GA_MAX_DIMS];       /* the ranks along the dimension, or 0 for any number */
};

/* In two dimensions, element (i, j) is data[(i - lo[0]) * stride[0] + (j - lo[1])].  Ghost cells
 * have the indices just outside [lo, hi].  An empty block has hi < lo, no ghosts and null data. */
struct offload_ga_block {
    void *data;
    int64_t lo[OFFLOAD_GA_MAX_DIMS], hi[OFFLOAD_GA_MAX_DIMS];
    int64_t stride[OFFLOAD_GA_MAX_DIMS]; /* in elements */
};

/* What was wrong with this thread's last call that failed. */
const char *offload_ga_error(void);

/* ---- Collective calls ----
 * All but init also do what offload_ga_sync does. */

/* MPI must have been started with MPI_THREAD_MULTIPLE.  Ranks are those of `comm`. */
int offload_ga_init(MPI_Comm comm);
/* Destroys the arrays that are left.  MPI_Finalize does so too, if the program has not. */
int offload_ga_finalize(void);

/* Elements and ghost cells start as zero. */
int offload_ga_create(offload_ga *array, enum offload_ga_type type, int ndim, const int64_t dims[],
                      const struct offload_ga_layout *layout);
int offload_ga_destroy(offload_ga array);

/* Completes all operations, and makes all earlier writes visible to every rank. */
int offload_ga_sync(void);
/* Copies into each ghost cell, corners included, the element that it stands for. */
int offload_ga_update_ghosts(offload_ga array);

/* ---- Queries ---- */

/* Any of the results may be null. */
int offload_ga_inquire(offload_ga array, enum offload_ga_type *type, int *ndim, int64_t dims[]);
/* The patch that a rank owns.  If it owns none, lo is 0 and hi is -1 in every dimension. */
int offload_ga_distribution(offload_ga array, int rank, int64_t lo[], int64_t hi[]);
/* The rank that owns an element. */
int offload_ga_locate(offload_ga array, const int64_t index[], int *rank);
/* The ranks that own a part of a patch, in ascending order.  `ranks` has room for all ranks. */
int offload_ga_locate_patch(offload_ga array, const int64_t lo[], const int64_t hi[], int ranks[],
                            int *count);
/* This rank's block.  Regions and host code may use it until the array is destroyed. */
int offload_ga_access(offload_ga array, struct offload_ga_block *block);

/* ---- One-sided operations ----
 * They are complete, at the owners too, when they return.  Buffers hold the array's type,
 * and do not overlap the elements in question.  `scale`
 * points to one value of that type, or is null for 1. */

int offload_ga_get(offload_ga array, const int64_t lo[], const int64_t hi[], void *buffer,
                   const int64_t ld[]);
int offload_ga_put(offload_ga array, const int64_t lo[], const int64_t hi[], const void *buffer,
                   const int64_t ld[]);
/* patch += scale * buffer, atomically for each element. */
int offload_ga_accumulate(offload_ga array, const int64_t lo[], const int64_t hi[],
                          const void *buffer, const int64_t ld[], const void *scale);

/* `indices` holds ndim numbers for each of the `count` elements.  Repeats take effect in order. */
int offload_ga_gather(offload_ga array, int64_t count, const int64_t indices[], void *values);
int offload_ga_scatter(offload_ga array, int64_t count, const int64_t indices[],
                       const void *values);
int offload_ga_scatter_accumulate(offload_ga array, int64_t count, const int64_t indices[],
                                  const void *values, const void *scale);

/* Atomically adds to an element of type int or long, and gives the value that it had. */
int offload_ga_read_increment(offload_ga array, const int64_t index[], long increment,
                              long *before);

/* ---- Non-blocking forms ----
 * The buffer or the values belong to the library until a wait, a successful test or a collective
 * call.  The other arguments may change at once. */

int offload_ga_start_get(offload_ga array, const int64_t lo[], const int64_t hi[], void *buffer,
                         const int64_t ld[], offload_ga_request *request);
int offload_ga_start_put(offload_ga array, const int64_t lo[], const int64_t hi[],
                         const void *buffer, const int64_t ld[], offload_ga_request *request);
int offload_ga_start_accumulate(offload_ga array, const int64_t lo[], const int64_t hi[],
                                const void *buffer, const int64_t ld[], const void *scale,
                                offload_ga_request *request);
int offload_ga_start_gather(offload_ga array, int64_t count, const int64_t indices[], void *values,
                            offload_ga_request *request);
int offload_ga_start_scatter(offload_ga array, int64_t count, const int64_t indices[],
                             const void *values, offload_ga_request *request);
int offload_ga_start_scatter_accumulate(offload_ga array, int64_t count, const int64_t indices[],
                                        const void *values, const void *scale,
                                        offload_ga_request *request);

/* A request that is complete stays so, and may be waited for again. */
int offload_ga_wait(offload_ga_request request);
int offload_ga_test(offload_ga_request request, int *complete);

#ifdef __cplusplus
}
#endif

#endif
