/* The table of arrays, their local blocks, and the queries. */
#include "ga/arrays.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_ALIGNMENT = 256 }; /* that of a GPU's own allocations */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the list */
static struct ofl_array *arrays;

/* The device may have a copy of whatever was at these addresses before, or is there now. */
static void forget(void *memory)
{
    if (offload_v2_resident)
        offload_v2_release_block(memory, false, ofl_ga_function);
}

static int allocate_block(struct ofl_array *array)
{
    struct ofl_box with_ghosts;
    for (int d = 0; d < DIMS; d++) {
        with_ghosts.lo[d] = array->own.lo[d] - array->shape.ghosts[d];
        with_ghosts.count[d] = array->own.count[d] + 2 * array->shape.ghosts[d];
    }
    size_t bytes = ofl_volume(with_ghosts.count) * array->item;
    if (posix_memalign(&array->memory, BLOCK_ALIGNMENT, bytes) != 0)
        return ofl_ga_fail(OFFLOAD_GA_NO_MEMORY, "rank %d cannot allocate %zu bytes for its block",
                           ofl_ga_world.rank, bytes);
    forget(array->memory);
    memset(array->memory, 0, bytes);
    array->block = ofl_subview(ofl_dense_view(array->memory, with_ghosts.count, array->item),
                               with_ghosts.lo, array->own);
    return OFFLOAD_GA_OK;
}

int ofl_add_array(offload_ga handle, const struct ofl_shape *shape, struct ofl_array **array)
{
    struct ofl_array made = {.handle = handle,
                             .shape = *shape,
                             .item = ofl_ga_size_of(shape->type),
                             .own = ofl_block_of(shape, ofl_ga_world.rank)};
    if (ofl_volume(made.own.count))
        OFL_GA_TRY(allocate_block(&made));
    *array = ofl_allocate(1, sizeof made);
    pthread_mutex_lock(&lock);
    made.next = arrays;
    **array = made;
    arrays = *array;
    pthread_mutex_unlock(&lock);
    return OFFLOAD_GA_OK;
}

void ofl_remove_array(struct ofl_array *array)
{
    pthread_mutex_lock(&lock);
    struct ofl_array **link = &arrays;
    while (*link != array)
        link = &(*link)->next;
    *link = array->next;
    pthread_mutex_unlock(&lock);
    forget(array->memory);
    free(array->memory);
    free(array);
}

struct ofl_array *ofl_find_array(offload_ga handle)
{
    pthread_mutex_lock(&lock);
    struct ofl_array *array = arrays;
    while (array && array->handle != handle)
        array = array->next;
    pthread_mutex_unlock(&lock);
    return array;
}

struct ofl_array *ofl_any_array(void)
{
    return arrays;
}

int ofl_begin_with(const char *function, offload_ga handle, struct ofl_array **array)
{
    OFL_GA_TRY(ofl_ga_begin(function));
    *array = ofl_find_array(handle);
    return *array ? OFFLOAD_GA_OK
                  : ofl_ga_fail(OFFLOAD_GA_BAD_HANDLE,
                                "there is no array %d: it was never created, or was destroyed",
                                handle);
}

/* ---- Queries ---- */

static void unpad(const struct ofl_shape *shape, const int64_t padded[DIMS], int64_t values[])
{
    memcpy(values, padded + DIMS - shape->ndim, shape->ndim * sizeof *values);
}

static void write_patch(const struct ofl_shape *shape, struct ofl_box box, int64_t lo[],
                        int64_t hi[])
{
    unpad(shape, box.lo, lo);
    for (int d = 0; d < DIMS; d++)
        box.lo[d] += box.count[d] - 1;
    unpad(shape, box.lo, hi);
}

int offload_ga_inquire(offload_ga handle, enum offload_ga_type *type, int *ndim, int64_t dims[])
{
    struct ofl_array *array;
    OFL_GA_TRY(ofl_begin_with(__func__, handle, &array));
    if (type && ofl_ga_output(type, sizeof *type, "type") == OFFLOAD_GA_OK)
        *type = array->shape.type;
    if (ndim && ofl_ga_output(ndim, sizeof *ndim, "ndim") == OFFLOAD_GA_OK)
        *ndim = (int)array->shape.ndim;
    if (dims && ofl_ga_output(dims, array->shape.ndim * sizeof *dims, "dims") == OFFLOAD_GA_OK)
        unpad(&array->shape, array->shape.dims, dims);
    return OFFLOAD_GA_OK;
}

int offload_ga_distribution(offload_ga handle, int rank, int64_t lo[], int64_t hi[])
{
    struct ofl_array *array;
    OFL_GA_TRY(ofl_begin_with(__func__, handle, &array));
    if (rank < 0 || rank >= ofl_ga_world.size)
        return ofl_ga_fail(OFFLOAD_GA_BAD_ARGUMENT, "there is no rank %d: they run from 0 to %d",
                           rank, ofl_ga_world.size - 1);
    OFL_GA_TRY(ofl_ga_output(lo, array->shape.ndim * sizeof *lo, "lo"));
    OFL_GA_TRY(ofl_ga_output(hi, array->shape.ndim * sizeof *hi, "hi"));
    write_patch(&array->shape, ofl_block_of(&array->shape, rank), lo, hi);
    return OFFLOAD_GA_OK;
}

int offload_ga_locate(offload_ga handle, const int64_t index[], int *rank)
{
    struct ofl_array *array;
    int64_t padded[DIMS];
    OFL_GA_TRY(ofl_begin_with(__func__, handle, &array));
    OFL_GA_TRY(ofl_ga_input(index, array->shape.ndim * sizeof *index, "index"));
    OFL_GA_TRY(ofl_read_index(&array->shape, index, padded));
    OFL_GA_TRY(ofl_ga_output(rank, sizeof *rank, "rank"));
    *rank = ofl_owner_of(&array->shape, padded);
    return OFFLOAD_GA_OK;
}

static void list_rank(void *end, int rank, struct ofl_box part)
{
    (void)part;
    *(*(int **)end)++ = rank;
}

int offload_ga_locate_patch(offload_ga handle, const int64_t lo[], const int64_t hi[], int ranks[],
                            int *count)
{
    struct ofl_array *array;
    struct ofl_box patch;
    OFL_GA_TRY(ofl_begin_with(__func__, handle, &array));
    OFL_GA_TRY(ofl_read_patch(&array->shape, lo, hi, &patch));
    OFL_GA_TRY(ofl_ga_output(ranks, ofl_ga_world.size * sizeof *ranks, "ranks"));
    OFL_GA_TRY(ofl_ga_output(count, sizeof *count, "count"));
    int *end = ranks;
    ofl_for_each_part(&array->shape, patch, list_rank, &end);
    *count = (int)(end - ranks);
    return OFFLOAD_GA_OK;
}

int offload_ga_access(offload_ga handle, struct offload_ga_block *block)
{
    struct ofl_array *array;
    OFL_GA_TRY(ofl_begin_with(__func__, handle, &array));
    OFL_GA_TRY(ofl_ga_output(block, sizeof *block, "block"));
    *block = (struct offload_ga_block){.data = array->block.base};
    write_patch(&array->shape, array->own, block->lo, block->hi);
    unpad(&array->shape, array->block.stride, block->stride);
    for (int k = 0; k < DIMS; k++)
        block->stride[k] /= (int64_t)array->item;
    return OFFLOAD_GA_OK;
}
