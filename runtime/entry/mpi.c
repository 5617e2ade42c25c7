/* What the guards of MPI calls call.
 *
 * A receive's buffer leaves the device when the receive begins, and again at each call that may
 * complete it, since a region may have uploaded the bytes in between.  If such a region writes
 * around the buffer, its twin keeps the old bytes from coming back.
 */
#include "entry/export.h"

#include <stdlib.h>

#include "base/settings.h"
#include "plan/messages.h"

/* MPI reuses handles, and code without guards may begin a request with one that we have seen.  So a
 * record counts only until a guarded call ends its request.  For ends that no guard sees, it holds
 * the request's Fortran number, which Open MPI withdraws then, except over UCX. */
struct request {
    int number;
    int holders; /* over UCX, sends that were complete when they began share a handle */
    bool persistent;
    bool touches_anything;
    ofl_uses uses;
};

/* Where the program had a handle, before a call that sets it to null if the request ends. */
struct watch {
    void *const *place;
    void *handle;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next three */
static OFL_ARRAY(struct request) requests;
static struct ofl_map by_handle; /* a request's index, plus 1 */
static OFL_ARRAY(struct watch) watches;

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

/* Null unless the request began in guarded code, and has not ended. */
static struct request *live_record_of(const struct offload_mpi_queries *mpi, void *handle)
{
    struct request *request = record_of(handle);
    /* Once a number has been withdrawn, Request_c2f may hand it out again. */
    if (request && request->holders && mpi->Request_f2c(request->number) != handle)
        request->holders = 0;
    return request && request->holders ? request : NULL;
}

/* Null if the request began in code without guards. */
static const struct request *find_request(const struct offload_mpi_queries *mpi, void *handle)
{
    static const struct request nothing_to_do;
    const struct request *request = live_record_of(mpi, handle);
    if (request)
        return request;
    int number = mpi->Request_c2f(handle);
    return number == OFFLOAD_MPI_REQUEST_NULL || number == OFFLOAD_MPI_REQUEST_DONE ? &nothing_to_do
                                                                                    : NULL;
}

/* The requests that a call starts, waits for or frees. */
struct handles {
    void *const *items;
    int count;
};

static struct handles handles_of(const struct offload_mpi_call *call, const uint64_t *arguments)
{
    return call->kind == OFFLOAD_MPI_STARTALL || call->kind == OFFLOAD_MPI_WAITALL
               ? (struct handles){(void **)arguments[1], (int)arguments[0]}
               : (struct handles){(void **)arguments[0], 1};
}

static void watch_for_ends(struct handles handles)
{
    pthread_mutex_lock(&lock);
    for (int k = 0; k < handles.count; k++)
        if (record_of(handles.items[k]))
            OFL_PUSH(&watches, (struct watch){&handles.items[k], handles.items[k]});
    pthread_mutex_unlock(&lock);
}

static void note_ends(struct handles handles)
{
    size_t kept = 0;
    pthread_mutex_lock(&lock);
    for (size_t k = 0; k < watches.count; k++) {
        struct watch watch = watches.items[k];
        if (watch.place < handles.items || watch.place >= handles.items + handles.count) {
            watches.items[kept++] = watch; /* another thread's */
        } else if (*watch.place != watch.handle) {
            struct request *request = record_of(watch.handle);
            request->holders -= request->holders > 0;
        }
    }
    watches.count = kept;
    pthread_mutex_unlock(&lock);
}

/* Adds those uses of the requests that have one of the flags. */
static bool add_request_uses(const struct offload_mpi_queries *mpi, struct handles handles,
                             unsigned flags, ofl_uses *uses)
{
    bool known = true;
    pthread_mutex_lock(&lock);
    for (int k = 0; known && k < handles.count; k++) {
        const struct request *request = find_request(mpi, handles.items[k]);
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
    switch (call->kind) {
    case OFFLOAD_MPI_START:
    case OFFLOAD_MPI_STARTALL:
        return add_request_uses(call->mpi, handles_of(call, arguments),
                                OFL_USE_READ | OFL_USE_WRITE, uses);
    case OFFLOAD_MPI_WAIT:
    case OFFLOAD_MPI_WAITALL:
        return add_request_uses(call->mpi, handles_of(call, arguments), OFL_USE_WRITE, uses);
    case OFFLOAD_MPI_REQUEST_FREE:
        return true;
    default:
        return ofl_add_message_uses(call, arguments, uses);
    }
}

void offload_v2_mpi_call(const struct offload_mpi_call *call, const uint64_t *arguments)
{
    if (call->kind == OFFLOAD_MPI_WIN_CREATE ||
        (call->kind == OFFLOAD_MPI_REQUEST_FREE && is_abandoned(call->mpi, *(void **)arguments[0])))
        exposed = true;
    if (offload_mpi_ends_requests(call->kind))
        watch_for_ends(handles_of(call, arguments));
    if (!offload_v2_resident)
        return;
    ofl_uses uses = {0};
    if (exposed || !add_uses(call, arguments, &uses)) {
        offload_v2_call(NULL, call->site);
    } else if (uses.count) {
        struct ofl_space *space = ofl_enter_space(call->site);
        ofl_host_acquire(space, &uses);
        ofl_leave_space(space);
    }
    free(uses.items);
}

static void note_beginning(const struct offload_mpi_call *call, const uint64_t *arguments,
                           void *handle)
{
    pthread_mutex_lock(&lock);
    struct request *earlier = live_record_of(call->mpi, handle);
    struct request made = {.number = call->mpi->Request_c2f(handle),
                           .holders = earlier ? earlier->holders + 1 : 1,
                           .persistent = call->persistent};
    pthread_mutex_unlock(&lock);
    if (made.number == OFFLOAD_MPI_REQUEST_DONE)
        return;
    made.touches_anything = !ofl_add_message_uses(call, arguments, &made.uses);
    pthread_mutex_lock(&lock);
    earlier = record_of(handle);
    if (earlier) {
        free(earlier->uses.items);
        *earlier = made;
    } else {
        OFL_PUSH(&requests, made);
        ofl_map_set(&by_handle, ofl_range_at(handle, 1), requests.count);
    }
    pthread_mutex_unlock(&lock);
}

void offload_v2_mpi_request(const struct offload_mpi_call *call, const uint64_t *arguments,
                            int result, void *const *request)
{
    if (offload_mpi_ends_requests(call->kind))
        note_ends(handles_of(call, arguments));
    else if (result == 0 && ofl_settings()->device != OFFLOAD_CPU && !ofl_device_is_absent())
        note_beginning(call, arguments, *request);
}
