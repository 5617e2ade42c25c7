/* Gather and scatter: operations on a list of elements.  The list is sorted by owner, keeping its
 * order otherwise, so that each owner gets one order for its share. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "ga/requests.h"

/* The arguments of a call. */
struct list_call {
    enum ofl_ga_action action;
    offload_ga array;
    int64_t count;
    const int64_t *indices;
    const void *values;
    const void *scale;
};

/* The list, by owner.  Rank r's share ends at ends[r]. */
struct sorted_list {
    int64_t *ends, *places, *offsets;
    char *values;
};

static int check_list(const struct ofl_array *array, const struct list_call *call)
{
    int64_t ndim = array->shape.ndim, index[DIMS];
    if (call->count < 0 || call->count > (int64_t)OFL_ADDRESS_END)
        return ofl_ga_fail(OFFLOAD_GA_BAD_ARGUMENT, "a list cannot have %" PRId64 " elements",
                           call->count);
    OFL_GA_TRY(ofl_ga_input(call->indices, call->count * ndim * sizeof *index, "indices"));
    for (int64_t k = 0; k < call->count; k++)
        OFL_GA_TRY(ofl_read_index(&array->shape, call->indices + k * ndim, index));
    if (call->count && !call->values)
        return ofl_ga_fail(OFFLOAD_GA_BAD_ARGUMENT, "'values' is null");
    return OFFLOAD_GA_OK;
}

static int owner_of_entry(const struct ofl_array *array, const struct list_call *call, int64_t k,
                          int64_t index[DIMS])
{
    ofl_read_index(&array->shape, call->indices + k * array->shape.ndim, index);
    return ofl_owner_of(&array->shape, index);
}

static int64_t offset_in_block(const struct ofl_array *array, int owner, const int64_t index[DIMS])
{
    struct ofl_box block = ofl_block_of(&array->shape, owner);
    int64_t offset = 0;
    for (int d = 0; d < DIMS; d++)
        offset = offset * (block.count[d] + 2 * array->shape.ghosts[d]) + index[d] - block.lo[d];
    return offset * (int64_t)array->item;
}

static struct sorted_list sort_by_owner(struct ofl_operation *operation,
                                        const struct ofl_array *array, const struct list_call *call)
{
    struct sorted_list list = {
        ofl_operation_buffer(operation, ofl_ga_world.size + 1, sizeof(int64_t)),
        ofl_operation_buffer(operation, call->count, sizeof(int64_t)),
        ofl_operation_buffer(operation, call->count, sizeof(int64_t)),
        ofl_operation_buffer(operation, call->count, array->item)};
    int64_t index[DIMS];
    for (int64_t k = 0; k < call->count; k++)
        list.ends[owner_of_entry(array, call, k, index) + 1]++;
    for (int rank = 1; rank < ofl_ga_world.size; rank++)
        list.ends[rank] += list.ends[rank - 1];
    for (int64_t k = 0; k < call->count; k++) {
        int owner = owner_of_entry(array, call, k, index);
        int64_t at = list.ends[owner]++;
        list.places[at] = k;
        list.offsets[at] = offset_in_block(array, owner, index);
        if (ofl_brings_values(call->action))
            memcpy(list.values + at * array->item, (const char *)call->values + k * array->item,
                   array->item);
    }
    return list;
}

static int start(const char *function, struct list_call call, offload_ga_request *request)
{
    struct ofl_array *array;
    struct ofl_order order = {.action = call.action, .array = call.array};
    OFL_GA_TRY(ofl_begin_with(function, call.array, &array));
    OFL_GA_TRY(check_list(array, &call));
    OFL_GA_TRY(ofl_read_scale(array, call.scale, &order.scale));
    OFL_GA_TRY(ofl_ga_output(request, sizeof *request, "request"));

    struct ofl_operation *operation = ofl_begin_operation(request);
    if (call.count == 0)
        return OFFLOAD_GA_OK;
    struct ofl_view values = ofl_row_view(call.values, call.count, array->item);
    if (ofl_brings_values(call.action))
        ofl_acquire_view(values, OFL_GA_READS);
    struct sorted_list list = sort_by_owner(operation, array, &call);
    if (!ofl_brings_values(call.action)) {
        operation->result = values;
        operation->arrived = list.values;
        operation->places = list.places;
    }
    int64_t at = 0;
    for (int owner = 0; owner < ofl_ga_world.size; owner++)
        for (; at < list.ends[owner]; at += order.listed) {
            order.listed =
                (int64_t)ofl_min(list.ends[owner] - at, OFL_GA_PIECE_BYTES / array->item);
            ofl_issue(operation, owner, &order, list.offsets + at,
                      ofl_row_view(list.values + at * array->item, order.listed, array->item));
        }
    return OFFLOAD_GA_OK;
}

static int perform(const char *function, struct list_call call)
{
    offload_ga_request request;
    return ofl_complete_last(start(function, call, &request));
}

int offload_ga_gather(offload_ga array, int64_t count, const int64_t indices[], void *values)
{
    return perform(__func__, (struct list_call){OFL_GA_GET, array, count, indices, values, NULL});
}

int offload_ga_scatter(offload_ga array, int64_t count, const int64_t indices[], const void *values)
{
    return perform(__func__, (struct list_call){OFL_GA_PUT, array, count, indices, values, NULL});
}

int offload_ga_scatter_accumulate(offload_ga array, int64_t count, const int64_t indices[],
                                  const void *values, const void *scale)
{
    return perform(__func__, (struct list_call){OFL_GA_ADD, array, count, indices, values, scale});
}

int offload_ga_start_gather(offload_ga array, int64_t count, const int64_t indices[], void *values,
                            offload_ga_request *request)
{
    return start(__func__, (struct list_call){OFL_GA_GET, array, count, indices, values, NULL},
                 request);
}

int offload_ga_start_scatter(offload_ga array, int64_t count, const int64_t indices[],
                             const void *values, offload_ga_request *request)
{
    return start(__func__, (struct list_call){OFL_GA_PUT, array, count, indices, values, NULL},
                 request);
}

int offload_ga_start_scatter_accumulate(offload_ga array, int64_t count, const int64_t indices[],
                                        const void *values, const void *scale,
                                        offload_ga_request *request)
{
    return start(__func__, (struct list_call){OFL_GA_ADD, array, count, indices, values, scale},
                 request);
}
