/* An array's shape, its distribution over a grid of ranks, and the table of arrays. */
#ifndef OFL_GA_ARRAYS_H
#define OFL_GA_ARRAYS_H

#include "ga/views.h"

/* The same on all ranks.  The program's dimension d is number d + DIMS - ndim here. */
struct ofl_shape {
    int64_t type, ndim;
    int64_t dims[DIMS], ghosts[DIMS], periodic[DIMS], grid[DIMS];
};

struct ofl_array {
    struct ofl_array *next;
    offload_ga handle;
    struct ofl_shape shape;
    size_t item;
    struct ofl_box own;
    struct ofl_view block; /* of `own`; the ghost cells lie around it */
    void *memory;          /* null if the block is empty */
    struct ofl_exchange *exchange;
};

/* Checks the arguments of offload_ga_create, and chooses the grid. */
int ofl_make_shape(struct ofl_shape *shape, enum offload_ga_type type, int ndim,
                   const int64_t dims[], const struct offload_ga_layout *layout);

/* The first index of the blocks at a place along a dimension of the grid, and the inverse. */
int64_t ofl_block_start(const struct ofl_shape *shape, int d, int64_t place);
int64_t ofl_place_of(const struct ofl_shape *shape, int d, int64_t index);

int ofl_rank_at(const struct ofl_shape *shape, const int64_t place[DIMS]);
void ofl_place_of_rank(const struct ofl_shape *shape, int rank, int64_t place[DIMS]);
int ofl_owner_of(const struct ofl_shape *shape, const int64_t index[DIMS]);
struct ofl_box ofl_block_of(const struct ofl_shape *shape, int rank);

/* Calls `visit` for each rank's part of the patch, in the order of the ranks. */
void ofl_for_each_part(const struct ofl_shape *shape, struct ofl_box patch, ofl_box_visitor *visit,
                       void *context);

/* These check the program's indices, and give them four dimensions. */
int ofl_read_index(const struct ofl_shape *shape, const int64_t index[], int64_t padded[DIMS]);
int ofl_read_patch(const struct ofl_shape *shape, const int64_t lo[], const int64_t hi[],
                   struct ofl_box *patch);

/* Allocates this rank's block, and puts the array in the table. */
int ofl_add_array(offload_ga handle, const struct ofl_shape *shape, struct ofl_array **array);
void ofl_remove_array(struct ofl_array *array);

/* Null if there is none.  The service thread may call this. */
struct ofl_array *ofl_find_array(offload_ga handle);
struct ofl_array *ofl_any_array(void);

/* ofl_ga_begin, for a function that takes an array. */
int ofl_begin_with(const char *function, offload_ga handle, struct ofl_array **array);

#endif
