/* Operations that are under way, and waiting for them. */
#include "ga/requests.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static struct ofl_operation *pending; /* the newest first */
static offload_ga_request last_id;

int ofl_read_scale(const struct ofl_array *array, const void *scale, union ofl_ga_value *value)
{
    *value = ofl_ga_one(array->shape.type);
    if (scale) {
        OFL_GA_TRY(ofl_ga_input(scale, array->item, "scale"));
        memcpy(value, scale, array->item);
    }
    return OFFLOAD_GA_OK;
}

struct ofl_operation *ofl_begin_operation(offload_ga_request *request)
{
    struct ofl_operation *operation = ofl_allocate(1, sizeof *operation);
    *request = operation->id = ++last_id;
    operation->next = pending;
    return pending = operation;
}

void *ofl_operation_buffer(struct ofl_operation *operation, size_t count, size_t size)
{
    void *buffer = ofl_allocate(count, size);
    OFL_PUSH(&operation->buffers, buffer);
    return buffer;
}

static void send(struct ofl_operation *operation, struct ofl_view view, int owner,
                 enum ofl_ga_tag tag)
{
    OFL_PUSH(&operation->transfers, ofl_send_view(view, owner, tag));
}

void ofl_issue(struct ofl_operation *operation, int owner, const struct ofl_order *order,
               const int64_t *offsets, struct ofl_view values)
{
    if (owner == ofl_ga_world.rank) {
        ofl_carry_out(order, offsets, values);
        return;
    }
    bool brings = ofl_brings_values(order->action);
    OFL_PUSH(&operation->transfers,
             ofl_receive_view(brings ? ofl_row_view(NULL, 0, 1) : values, owner, OFL_GA_REPLY));
    void *kept = memcpy(ofl_operation_buffer(operation, 1, sizeof *order), order, sizeof *order);
    send(operation, ofl_row_view(kept, 1, sizeof *order), owner, OFL_GA_ORDER);
    if (order->listed)
        send(operation, ofl_row_view(offsets, order->listed, sizeof *offsets), owner,
             OFL_GA_PAYLOAD);
    if (brings)
        send(operation, values, owner, OFL_GA_PAYLOAD);
}

static void complete(struct ofl_operation **link)
{
    struct ofl_operation *operation = *link;
    ofl_ga_await(operation->transfers.count, operation->transfers.items);
    struct ofl_view result = operation->result;
    if (result.base) /* a region may have uploaded it since the operation began */
        ofl_acquire_view(result, OFL_GA_OVERWRITES);
    size_t item = result.stride[DIMS - 1];
    for (int64_t k = 0; operation->places && k < result.count[DIMS - 1]; k++)
        memcpy(result.base + operation->places[k] * item, operation->arrived + k * item, item);

    *link = operation->next;
    for (size_t k = 0; k < operation->buffers.count; k++)
        free(operation->buffers.items[k]);
    free(operation->buffers.items);
    free(operation->transfers.items);
    free(operation);
}

int ofl_complete_last(int status)
{
    if (status == OFFLOAD_GA_OK)
        complete(&pending);
    return status;
}

void ofl_complete_all(void)
{
    while (pending)
        complete(&pending);
}

/* The link is to null if the request is complete. */
static int find(const char *function, offload_ga_request request, struct ofl_operation ***link)
{
    OFL_GA_TRY(ofl_ga_begin(function));
    for (*link = &pending; **link && (**link)->id != request;)
        *link = &(**link)->next;
    if (request < 1 || request > last_id)
        return ofl_ga_fail(OFFLOAD_GA_BAD_HANDLE, "this rank never started a request %" PRId64,
                           request);
    return OFFLOAD_GA_OK;
}

int offload_ga_wait(offload_ga_request request)
{
    struct ofl_operation **link;
    OFL_GA_TRY(find(__func__, request, &link));
    if (*link)
        complete(link);
    return OFFLOAD_GA_OK;
}

int offload_ga_test(offload_ga_request request, int *is_complete)
{
    struct ofl_operation **link;
    OFL_GA_TRY(find(__func__, request, &link));
    OFL_GA_TRY(ofl_ga_output(is_complete, sizeof *is_complete, "complete"));
    *is_complete = true;
    if (*link && (*link)->transfers.count)
        MPI_Testall((int)(*link)->transfers.count, (*link)->transfers.items, is_complete,
                    MPI_STATUSES_IGNORE);
    if (*link && *is_complete)
        complete(link);
    return OFFLOAD_GA_OK;
}
