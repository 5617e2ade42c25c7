/* What the guards of MPI calls call.
 *
 * A receive's buffer leaves the device when the receive begins, and again at each call that may
 * complete it, since a region may have uploaded the bytes in between.  If such a region writes
 * around the buffer, its twin keeps the old bytes from coming back.
 */
#include "entry/export.h"

#include <stdlib.h>

#include "base/ranks.h"
#include "base/settings.h"
#include "base/signals.h"
#include "coherence/watch.h"
#include "entry/mpi_imports.h"
#include "entry/mpi_threads.h"
#include "plan/messages.h"

/* MPI reuses handles, and code without guards may end a request and begin another with its handle.
 * So a record counts until a guarded call ends its request, and only during the watch in which it
 * began.  A persistent request must outlast watches.  For that, the record holds its Fortran
 * number, which Open MPI withdraws when it is freed, except over UCX. */
struct request {
    int64_t number;
    uint64_t watch;
    int holders; /* operations that were complete when they began may share a handle */
    bool persistent;
    bool touches_anything;
    ofl_footprints footprints;
};

/* Where the program had a handle, before a call that sets it to null if the request ends. */
struct ending {
    const void *array;
    int index;
    void *handle;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next three */
static OFL_ARRAY(struct request) requests;
static struct ofl_map by_handle; /* a request's index, plus 1 */
static OFL_ARRAY(struct ending) endings;

/* Set once MPI may touch the program's memory with no call that names it. */
static atomic_bool exposed;

/* ---- Requests ---- */

/* The last record with this handle, which may be that of an earlier request. */
static struct request *record_of(void *handle)
{
    struct ofl_range rest = ofl_range_at(handle, 1);
    struct ofl_span span;
    ofl_map_take(&by_handle, &rest, &span);
    return span.value ? &requests.items[span.value - 1] : NULL;
}

/* Null unless the request began in guarded code, and is not known to have ended. */
static struct request *live_record_of(const struct offload_mpi_queries *mpi, void *handle)
{
    struct request *request = record_of(handle);
    /* Once a number has been withdrawn, Request_c2f may hand it out again. */
    if (request && request->holders && mpi->Request_f2c &&
        mpi->Request_f2c((int)request->number) != handle)
        request->holders = 0;
    return request && request->holders ? request : NULL;
}

/* Null if the request began in code without guards. */
static const struct request *find_request(const struct offload_mpi_queries *mpi, void *handle)
{
    static const struct request nothing_to_do = {.persistent = true};
    const struct request *request = live_record_of(mpi, handle);
    if (request)
        return request;
    int64_t number = ofl_mpi_number(mpi->Request_c2f, handle);
    return number == OFL_MPI(mpi, REQUEST_NULL) || number == OFL_MPI(mpi, REQUEST_DONE)
               ? &nothing_to_do
               : NULL;
}

/* The requests that a call starts, waits for or frees. */
struct handles {
    const struct offload_mpi_queries *mpi;
    const void *array;
    int count;
};

static struct handles handles_of(const struct offload_mpi_call *call, const uint64_t *arguments)
{
    if (call->kind == OFFLOAD_MPI_STARTALL || call->kind == OFFLOAD_MPI_WAITALL)
        return (struct handles){call->mpi, (const void *)arguments[1], (int)arguments[0]};
    bool is_by_value = call->kind == OFFLOAD_MPI_REQUEST_GET_STATUS;
    return (struct handles){call->mpi, is_by_value ? arguments : (const void *)arguments[0], 1};
}

static void *handle_at(struct handles handles, int index)
{
    return ofl_mpi_handle_at(handles.mpi, handles.array, index);
}

static void expect_ends(struct handles handles)
{
    pthread_mutex_lock(&lock);
    for (int k = 0; k < handles.count; k++)
        if (record_of(handle_at(handles, k)))
            OFL_PUSH(&endings, (struct ending){handles.array, k, handle_at(handles, k)});
    pthread_mutex_unlock(&lock);
}

static void note_ends(struct handles handles)
{
    size_t kept = 0;
    pthread_mutex_lock(&lock);
    for (size_t k = 0; k < endings.count; k++) {
        struct ending ending = endings.items[k];
        if (ending.array != handles.array || ending.index >= handles.count) {
            endings.items[kept++] = ending; /* another thread's */
        } else if (handle_at(handles, ending.index) != ending.handle) {
            struct request *request = record_of(ending.handle);
            request->holders -= request->holders > 0;
        }
    }
    endings.count = kept;
    pthread_mutex_unlock(&lock);
}

static void note_beginning(const struct offload_mpi_call *call, const uint64_t *arguments,
                           void *handle, uint64_t watch)
{
    pthread_mutex_lock(&lock);
    struct request *earlier = live_record_of(call->mpi, handle);
    struct request made = {.number = ofl_mpi_number(call->mpi->Request_c2f, handle),
                           .watch = watch,
                           .holders = earlier && !call->persistent ? earlier->holders + 1 : 1,
                           .persistent = call->persistent};
    pthread_mutex_unlock(&lock);
    if (made.number == OFL_MPI(call->mpi, REQUEST_DONE))
        return;
    made.touches_anything = !ofl_add_message_footprints(call, arguments, &made.footprints) ||
                            (call->persistent && ofl_other_code_frees_requests());
    pthread_mutex_lock(&lock);
    earlier = record_of(handle);
    if (earlier) {
        free(earlier->footprints.items);
        *earlier = made;
    } else {
        OFL_PUSH(&requests, made);
        ofl_map_set(&by_handle, ofl_range_at(handle, 1), requests.count);
    }
    pthread_mutex_unlock(&lock);
}

/* Whether it may be a receive that will complete with no call to say so. */
static bool is_abandoned(struct handles freed)
{
    pthread_mutex_lock(&lock);
    const struct request *request = find_request(freed.mpi, handle_at(freed, 0));
    bool receives = !request;
    for (size_t k = 0; request && !request->persistent && k < request->footprints.count; k++)
        receives |= (request->footprints.items[k].flags & OFL_FOOTPRINT_WRITE) != 0;
    pthread_mutex_unlock(&lock);
    return receives;
}

/* ---- What a call touches ---- */

/* Adds those footprints of the requests that have one of the flags. */
static bool add_request_footprints(struct handles handles, uint64_t watch, unsigned flags,
                                   ofl_footprints *footprints)
{
    bool known = true;
    pthread_mutex_lock(&lock);
    for (int k = 0; known && k < handles.count; k++) {
        const struct request *request = find_request(handles.mpi, handle_at(handles, k));
        known = request && !request->touches_anything &&
                (request->persistent || (watch && request->watch == watch));
        for (size_t u = 0; known && u < request->footprints.count; u++)
            if (request->footprints.items[u].flags & flags)
                OFL_PUSH(footprints, request->footprints.items[u]);
    }
    pthread_mutex_unlock(&lock);
    return known;
}

/* The call may overwrite nothing: once MPI_Request_get_status has reported a request complete, the
 * buffer is the program's again, and may hold a region's results. */
static bool add_completion_footprints(struct handles handles, uint64_t watch,
                                      ofl_footprints *footprints)
{
    bool known = add_request_footprints(handles, watch, OFL_FOOTPRINT_WRITE, footprints);
    for (size_t k = 0; k < footprints->count; k++)
        footprints->items[k].flags &= ~OFL_FOOTPRINT_EXACT;
    return known;
}

static bool add_footprints(const struct offload_mpi_call *call, const uint64_t *arguments,
                           uint64_t watch, ofl_footprints *footprints)
{
    switch (call->kind) {
    case OFFLOAD_MPI_START:
    case OFFLOAD_MPI_STARTALL:
        return add_request_footprints(handles_of(call, arguments), watch,
                                      OFL_FOOTPRINT_READ | OFL_FOOTPRINT_WRITE, footprints);
    case OFFLOAD_MPI_REQUEST_GET_STATUS:
    case OFFLOAD_MPI_WAIT:
    case OFFLOAD_MPI_WAITALL:
        return add_completion_footprints(handles_of(call, arguments), watch, footprints);
    case OFFLOAD_MPI_REQUEST_FREE:
        return true;
    default:
        return ofl_add_message_footprints(call, arguments, footprints);
    }
}

/* ---- Code without guards ---- */

/* Open MPI gives a window the lowest number that is free.  MPICH has no way to list them, so there
 * it is enough that one may have been made. */
static bool has_window(const struct offload_mpi_queries *mpi)
{
    enum { NUMBERS_TRIED = 256 };
    if (!mpi->Win_f2c)
        return ofl_any_code_makes_windows(mpi);
    for (int number = 1; number <= NUMBERS_TRIED; number++)
        if (mpi->Win_f2c(number))
            return true;
    return false;
}

/* Returns the number of this thread's watch.  If the last one has ended, code without guards may
 * have run, and made a window. */
static uint64_t keep_watch(const struct offload_mpi_call *call)
{
    struct ofl_space *space = ofl_enter_space(call->site);
    uint64_t old = ofl_current_watch(space), watch = old ? old : ofl_begin_watch(space);
    ofl_leave_space(space);
    if (!old && has_window(call->mpi))
        exposed = true;
    return watch;
}

/* A region may be the first to use the device while a request is under way.  If it is sure to, the
 * device is started now, so that the wait need not empty it. */
static bool has_space(void)
{
    static atomic_bool refused;
    enum offload_device setting = ofl_settings()->device;
    if (!ofl_own_space && !refused && (setting == OFFLOAD_GPU || setting == OFFLOAD_HYBRID) &&
        !ofl_open_space())
        refused = true;
    return ofl_own_space && !ofl_device_is_closed();
}

/* MPI does not begin or end the program's requests by itself, so the watch goes on.  Otherwise a
 * program that always has one under way would never get out of these flushes. */
static void flush_for_mpi(const char *site, uint64_t watch)
{
    offload_v2_call(NULL, site);
    if (!watch)
        return;
    struct ofl_space *space = ofl_enter_space(site);
    ofl_resume_watch(space);
    ofl_leave_space(space);
}

/* ---- The entry points ---- */

static void acquire_for(const struct offload_mpi_call *call, const uint64_t *arguments)
{
    uint64_t watch = keep_watch(call);
    ofl_footprints footprints = {0};
    if (exposed || !add_footprints(call, arguments, watch, &footprints)) {
        flush_for_mpi(call->site, watch);
    } else if (footprints.count) {
        struct ofl_space *space = ofl_enter_space(call->site);
        ofl_host_acquire(space, &footprints);
        ofl_leave_space(space);
    }
    free(footprints.items);
}

static bool may_use_gpu(void)
{
    enum offload_device setting = ofl_settings()->device;
    return (setting == OFFLOAD_AUTO || setting == OFFLOAD_GPU || setting == OFFLOAD_HYBRID) &&
           !ofl_device_is_absent();
}

void offload_v2_mpi_call(const struct offload_mpi_call *call, const uint64_t *arguments)
{
    OFL_HOLD_SIGNALS;
    if (!may_use_gpu())
        return;
    if (!ofl_has_mpi)
        ofl_has_mpi = true;
    bool synchronises = ofl_shares_mpi(call ? call->site : "(a call to MPI)");
    if (!call)
        return;
    if (call->kind == OFFLOAD_MPI_WIN_CREATE ||
        (call->kind == OFFLOAD_MPI_REQUEST_FREE && is_abandoned(handles_of(call, arguments))))
        exposed = true;
    if (offload_mpi_ends_requests(call->kind))
        expect_ends(handles_of(call, arguments));
    if (offload_v2_resident && (synchronises || exposed))
        offload_v2_call(NULL, call->site);
    else if (offload_v2_resident)
        acquire_for(call, arguments);
}

void offload_v2_mpi_request(const struct offload_mpi_call *call, const uint64_t *arguments,
                            int result, const void *request)
{
    OFL_HOLD_SIGNALS;
    if (offload_mpi_ends_requests(call->kind))
        note_ends(handles_of(call, arguments));
    else if (result == 0 && may_use_gpu())
        note_beginning(call, arguments, ofl_mpi_handle_at(call->mpi, request, 0),
                       !call->persistent && !exposed && has_space() ? keep_watch(call) : 0);
}
