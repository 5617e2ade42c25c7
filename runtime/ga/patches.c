/* Get, put, accumulate and read-and-increment: operations on a patch. */
#include <inttypes.h>
#include <limits.h>

#include "ga/requests.h"

/* The arguments of a call. */
struct patch_call {
    enum ofl_ga_action action;
    offload_ga array;
    const int64_t *lo, *hi;
    const void *buffer;
    const int64_t *ld;
    const void *scale;
};

struct transfer {
    struct ofl_operation *operation;
    struct ofl_order order;
    struct ofl_box patch;
    struct ofl_view buffer;
};

static int read_buffer(const struct ofl_array *array, const struct patch_call *call,
                       struct transfer *transfer)
{
    int ndim = (int)array->shape.ndim;
    struct ofl_box whole = transfer->patch;
    OFL_GA_TRY(ofl_ga_input(call->ld, call->ld ? (ndim - 1) * sizeof *call->ld : 0, "ld"));
    for (int k = 1; call->ld && k < ndim; k++) {
        int64_t *extent = &whole.count[k + DIMS - ndim];
        if (call->ld[k - 1] < *extent)
            return ofl_ga_fail(OFFLOAD_GA_BAD_PATCH,
                               "ld[%d] is %" PRId64 ", but the patch is %" PRId64
                               " long in dimension %d",
                               k - 1, call->ld[k - 1], *extent, k);
        *extent = call->ld[k - 1];
    }
    size_t bytes = array->item;
    for (int d = 0; d < DIMS; d++)
        if (__builtin_mul_overflow(bytes, whole.count[d], &bytes) || bytes > OFL_ADDRESS_END)
            return ofl_ga_fail(OFFLOAD_GA_BAD_PATCH,
                               "the buffer would be larger than the address space");
    if (!call->buffer)
        return ofl_ga_fail(OFFLOAD_GA_BAD_ARGUMENT, "'buffer' is null");
    transfer->buffer = ofl_subview(ofl_dense_view(call->buffer, whole.count, array->item), whole.lo,
                                   transfer->patch);
    return OFFLOAD_GA_OK;
}

static void issue_piece(void *context, int owner, struct ofl_box piece)
{
    struct transfer *transfer = context;
    transfer->order.patch = piece;
    ofl_issue(transfer->operation, owner, &transfer->order, NULL,
              ofl_subview(transfer->buffer, transfer->patch.lo, piece));
}

static void issue_part(struct transfer *transfer, int owner, struct ofl_box part)
{
    ofl_for_each_piece(part, transfer->buffer.stride[DIMS - 1], owner, issue_piece, transfer);
}

static void issue_remote_part(void *context, int owner, struct ofl_box part)
{
    if (owner != ofl_ga_world.rank)
        issue_part(context, owner, part);
}

static void issue_own_part(void *context, int owner, struct ofl_box part)
{
    if (owner == ofl_ga_world.rank)
        issue_part(context, owner, part);
}

static int start(const char *function, struct patch_call call, offload_ga_request *request)
{
    struct ofl_array *array;
    struct transfer transfer = {.order = {.action = call.action, .array = call.array}};
    OFL_GA_TRY(ofl_begin_with(function, call.array, &array));
    OFL_GA_TRY(ofl_read_patch(&array->shape, call.lo, call.hi, &transfer.patch));
    OFL_GA_TRY(read_buffer(array, &call, &transfer));
    OFL_GA_TRY(ofl_read_scale(array, call.scale, &transfer.order.scale));
    OFL_GA_TRY(ofl_ga_output(request, sizeof *request, "request"));

    transfer.operation = ofl_begin_operation(request);
    if (ofl_brings_values(call.action)) {
        ofl_acquire_view(transfer.buffer, OFL_GA_READS);
    } else {
        ofl_acquire_view(transfer.buffer, OFL_GA_OVERWRITES);
        transfer.operation->result = transfer.buffer;
    }
    /* The other ranks work while this one does its own part. */
    ofl_for_each_part(&array->shape, transfer.patch, issue_remote_part, &transfer);
    ofl_for_each_part(&array->shape, transfer.patch, issue_own_part, &transfer);
    return OFFLOAD_GA_OK;
}

static int perform(const char *function, struct patch_call call)
{
    offload_ga_request request;
    return ofl_complete_last(start(function, call, &request));
}

int offload_ga_get(offload_ga array, const int64_t lo[], const int64_t hi[], void *buffer,
                   const int64_t ld[])
{
    return perform(__func__, (struct patch_call){OFL_GA_GET, array, lo, hi, buffer, ld, NULL});
}

int offload_ga_put(offload_ga array, const int64_t lo[], const int64_t hi[], const void *buffer,
                   const int64_t ld[])
{
    return perform(__func__, (struct patch_call){OFL_GA_PUT, array, lo, hi, buffer, ld, NULL});
}

int offload_ga_accumulate(offload_ga array, const int64_t lo[], const int64_t hi[],
                          const void *buffer, const int64_t ld[], const void *scale)
{
    return perform(__func__, (struct patch_call){OFL_GA_ADD, array, lo, hi, buffer, ld, scale});
}

int offload_ga_start_get(offload_ga array, const int64_t lo[], const int64_t hi[], void *buffer,
                         const int64_t ld[], offload_ga_request *request)
{
    return start(__func__, (struct patch_call){OFL_GA_GET, array, lo, hi, buffer, ld, NULL},
                 request);
}

int offload_ga_start_put(offload_ga array, const int64_t lo[], const int64_t hi[],
                         const void *buffer, const int64_t ld[], offload_ga_request *request)
{
    return start(__func__, (struct patch_call){OFL_GA_PUT, array, lo, hi, buffer, ld, NULL},
                 request);
}

int offload_ga_start_accumulate(offload_ga array, const int64_t lo[], const int64_t hi[],
                                const void *buffer, const int64_t ld[], const void *scale,
                                offload_ga_request *request)
{
    return start(__func__, (struct patch_call){OFL_GA_ADD, array, lo, hi, buffer, ld, scale},
                 request);
}

int offload_ga_read_increment(offload_ga handle, const int64_t index[], long increment,
                              long *before)
{
    struct ofl_array *array;
    OFL_GA_TRY(ofl_begin_with(__func__, handle, &array));
    bool is_long = array->shape.type == OFFLOAD_GA_LONG;
    if (!is_long && array->shape.type != OFFLOAD_GA_INT)
        return ofl_ga_fail(OFFLOAD_GA_BAD_TYPE, "array %d holds neither int nor long", handle);
    if (!is_long && (increment < INT_MIN || increment > INT_MAX))
        return ofl_ga_fail(OFFLOAD_GA_BAD_ARGUMENT, "the increment %ld does not fit in an int",
                           increment);
    OFL_GA_TRY(ofl_ga_input(index, array->shape.ndim * sizeof *index, "index"));
    OFL_GA_TRY(ofl_ga_output(before, sizeof *before, "before"));
    union ofl_ga_value old, step = is_long ? (union ofl_ga_value){.l = increment}
                                           : (union ofl_ga_value){.i = (int)increment};
    OFL_GA_TRY(perform(__func__, (struct patch_call){OFL_GA_FETCH_AND_ADD, handle, index, index,
                                                     &old, NULL, &step}));
    *before = is_long ? old.l : old.i;
    return OFFLOAD_GA_OK;
}
