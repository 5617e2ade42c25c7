/* The origin's side of one-sided operations: the orders that one call has under way. */
#ifndef OFL_GA_REQUESTS_H
#define OFL_GA_REQUESTS_H

#include "ga/service.h"

struct ofl_operation {
    struct ofl_operation *next;
    offload_ga_request id;
    OFL_ARRAY(MPI_Request) transfers;
    OFL_ARRAY(void *) buffers; /* freed when it completes */

    /* The program's memory that it fills, if any.  For a gather, the k-th of `arrived` goes to
     * position places[k]. */
    struct ofl_view result;
    const char *arrived;
    const int64_t *places;
};

/* Checks the argument of an accumulation.  Null stands for 1. */
int ofl_read_scale(const struct ofl_array *array, const void *scale, union ofl_ga_value *value);

/* Nothing may fail after this. */
struct ofl_operation *ofl_begin_operation(offload_ga_request *request);

/* Memory that lasts as long as the operation. */
void *ofl_operation_buffer(struct ofl_operation *operation, size_t count, size_t size);

/* Sends an order to its owner, or carries it out if that is this rank. */
void ofl_issue(struct ofl_operation *operation, int owner, const struct ofl_order *order,
               const int64_t *offsets, struct ofl_view values);

/* Completes the operation that was begun last, if `status` says that there is one. */
int ofl_complete_last(int status);
void ofl_complete_all(void);

#endif
