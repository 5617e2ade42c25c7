/* What the guards of MPI calls call.
 *
 * A receive's buffer leaves the device when the receive begins, and again at each call that may
 * complete it, since a region may have uploaded the bytes in between.  If such a region writes
 * around the buffer, its twin keeps the old bytes from coming back: MPI's own threads see to it
 * that the process is never alone.
 */
#include "entry/export.h"

#include <stdlib.h>

#include "base/settings.h"
#include "plan/messages.h"

/* MPI reuses handles, and code without guards may end a request and begin another.  So a record
 * also holds the request's Fortran number, which Open MPI withdraws when the request ends. */
struct request {
    int number;
    bool persistent;
    bool touches_anything;
    ofl_uses uses;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next two */
static OFL_ARRAY(struct request) requests;
static struct ofl_map by_handle; /* a request's index, plus 1 */

/* Set once MPI may touch the program's memory with no call that names it. */
static atomic_bool exposed;

/* The last record with this handle, which may be that of an earlier request. */
static struct request *record_of(void *handle)
{
    struct ofl_range rest = ofl_range_at(handle, 1);
    struct ofl_span span;
    ofl_map_take(&by_handle, &rest, &span);
    return span.value ? &requests.items[span.value - 1] : NULL;
}

/* Null if the request began in code without guards. */
static const struct request *find_request(const struct offload_mpi_queries *mpi, void *handle)
{
    static const struct request nothing_to_do;
    struct request *request = record_of(handle);
    if (request && request->number != OFFLOAD_NONE && mpi->Request_f2c(request->number) == handle)
        return request;
    if (request) /* the next line may hand its number out again */
        request->number = OFFLOAD_NONE;
    int number = mpi->Request_c2f(handle);
    return number == OFFLOAD_MPI_REQUEST_NULL || number == OFFLOAD_MPI_REQUEST_DONE ? &nothing_to_do
                                                                                    : NULL;
}

/* Adds those uses of the requests that have one of the flags. */
static bool add_request_uses(const struct offload_mpi_queries *mpi, void *const *handles, int count,
                             unsigned flags, ofl_uses *uses)
{
    bool known = true;
    pthread_mutex_lock(&lock);
    for (int k = 0; known && k < count; k++) {
        const struct request *request = find_request(mpi, handles[k]);
        known = request && !request->touches_anything;
        for (size_t u = 0; known && u < request->uses.count; u++)
            if (request->uses.items[u].flags & flags)
                OFL_PUSH(uses, request->uses.items[u]);
    }
    pthread_mutex_unlock(&lock);
    return known;
}

/* Whether it is a receive that will complete with no call to say so. */
static bool is_abandoned(const struct offload_mpi_queries *mpi, void *handle)
{
    bool receives = false;
    pthread_mutex_lock(&lock);
    const struct request *request = find_request(mpi, handle);
    for (size_t k = 0; request && !request->persistent && k < request->uses.count; k++)
        receives |= (request->uses.items[k].flags & OFL_USE_WRITE) != 0;
    pthread_mutex_unlock(&lock);
    return receives;
}

static bool add_uses(const struct offload_mpi_call *call, const uint64_t *arguments, ofl_uses *uses)
{
    unsigned flags = OFL_USE_WRITE;
    if (call->kind == OFFLOAD_MPI_START || call->kind == OFFLOAD_MPI_STARTALL)
        flags |= OFL_USE_READ;
    switch (call->kind) {
    case OFFLOAD_MPI_START:
    case OFFLOAD_MPI_WAIT:
        return add_request_uses(call->mpi, (void **)arguments[0], 1, flags, uses);
    case OFFLOAD_MPI_STARTALL:
    case OFFLOAD_MPI_WAITALL:
        return add_request_uses(call->mpi, (void **)arguments[1], (int)arguments[0], flags, uses);
    case OFFLOAD_MPI_REQUEST_FREE:
        return true;
    default:
        return ofl_add_message_uses(call, arguments, uses);
    }
}

void offload_v1_mpi_call(const struct offload_mpi_call *call, const uint64_t *arguments)
{
    if (call->kind == OFFLOAD_MPI_WIN_CREATE ||
        (call->kind == OFFLOAD_MPI_REQUEST_FREE && is_abandoned(call->mpi, *(void **)arguments[0])))
        exposed = true;
    if (!offload_v1_resident)
        return;
    ofl_uses uses = {0};
    if (exposed || !add_uses(call, arguments, &uses)) {
        offload_v1_call(NULL, call->site);
    } else if (uses.count) {
        struct ofl_space *space = ofl_enter_space(call->site);
        ofl_host_acquire(space, &uses);
        ofl_leave_space(space);
    }
    free(uses.items);
}

void offload_v1_mpi_request(const struct offload_mpi_call *call, const uint64_t *arguments,
                            int result, void *const *request)
{
    if (result != 0 || ofl_settings()->device == OFFLOAD_CPU || ofl_device_is_absent())
        return;
    struct request made = {call->mpi->Request_c2f(*request), call->persistent, false, {0}};
    if (made.number == OFFLOAD_MPI_REQUEST_DONE)
        return;
    made.touches_anything = !ofl_add_message_uses(call, arguments, &made.uses);
    pthread_mutex_lock(&lock);
    struct request *earlier = record_of(*request);
    if (earlier) {
        free(earlier->uses.items);
        *earlier = made;
    } else {
        OFL_PUSH(&requests, made);
        ofl_map_set(&by_handle, ofl_range_at(*request, 1), requests.count);
    }
    pthread_mutex_unlock(&lock);
}
