/* The service thread.  MPI's own one-sided calls would reach only the host's copy of a block; this
 * thread first asks the owner's space for the patch, and for nothing more. */
#include "ga/service.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

/* MPI can only be polled.  The thread stays awake this long after an order, since orders come in
 * bursts.  Then it naps for a share of the time that it has been idle, up to a limit. */
#define AWAKE_SECONDS 200e-6
#define NAP_SHARE 0.125
#define LONGEST_NAP_SECONDS 500e-6

enum { REPLIES_IN_FLIGHT = 16 };

/* Makes updates atomic between the service thread and the owner.  Taken before the space's lock. */
static pthread_mutex_t update_lock = PTHREAD_MUTEX_INITIALIZER;

static pthread_t thread;
static atomic_bool stopping;

/* The service thread's own. */
static struct {
    MPI_Request requests[REPLIES_IN_FLIGHT];
    void *buffers[REPLIES_IN_FLIGHT]; /* each is freed when its slot is used again */
    int turn;
} replies;

static void apply(const struct ofl_order *order, enum offload_ga_type type, struct ofl_view place,
                  struct ofl_view values)
{
    union ofl_ga_value one = ofl_ga_one(type);
    switch (order->action) {
    case OFL_GA_GET:
        ofl_copy_view(values, place);
        break;
    case OFL_GA_PUT:
        ofl_copy_view(place, values);
        break;
    case OFL_GA_ADD:
        ofl_add_view(place, values, type, &order->scale);
        break;
    case OFL_GA_FETCH_AND_ADD:
        ofl_copy_view(values, place);
        ofl_add_view(place, ofl_row_view(&order->scale, 1, ofl_ga_size_of(type)), type, &one);
        break;
    }
}

static struct ofl_view patch_of(const struct ofl_array *array, const struct ofl_order *order)
{
    return ofl_subview(array->block, array->own.lo, order->patch);
}

void ofl_carry_out(const struct ofl_order *order, const int64_t *offsets, struct ofl_view values)
{
    const struct ofl_array *array = ofl_find_array(order->array);
    enum ofl_ga_intent intent = order->action == OFL_GA_GET   ? OFL_GA_READS
                                : order->action == OFL_GA_PUT ? OFL_GA_OVERWRITES
                                                              : OFL_GA_UPDATES;
    ofl_ga_runs runs = {0};
    if (!order->listed)
        ofl_add_runs(&runs, patch_of(array, order));
    for (int64_t k = 0; k < order->listed; k++)
        OFL_PUSH(&runs, (struct offload_runs){array->block.base + offsets[k], array->item, 0, 1});

    if (intent == OFL_GA_UPDATES)
        pthread_mutex_lock(&update_lock);
    ofl_acquire_runs(&runs, intent);
    if (!order->listed)
        apply(order, array->shape.type, patch_of(array, order), values);
    for (int64_t k = 0; k < order->listed; k++)
        apply(order, array->shape.type, ofl_row_view(runs.items[k].address, 1, array->item),
              ofl_row_view(values.base + k * array->item, 1, array->item));
    if (intent != OFL_GA_READS)
        ofl_acquire_runs(&runs, intent);
    if (intent == OFL_GA_UPDATES)
        pthread_mutex_unlock(&update_lock);
    free(runs.items);
}

static void receive(struct ofl_view view, int origin)
{
    MPI_Request request = ofl_receive_view(view, origin, OFL_GA_PAYLOAD);
    ofl_ga_await(1, &request);
}

/* Takes over `buffer`, which may be null. */
static void reply(struct ofl_view view, int origin, void *buffer)
{
    int slot = replies.turn = (replies.turn + 1) % REPLIES_IN_FLIGHT;
    ofl_ga_await(1, &replies.requests[slot]);
    free(replies.buffers[slot]);
    replies.buffers[slot] = buffer;
    replies.requests[slot] = ofl_send_view(view, origin, OFL_GA_REPLY);
}

static void acknowledge(int origin)
{
    reply(ofl_row_view(NULL, 0, 1), origin, NULL);
}

static void serve_through_buffer(const struct ofl_array *array, const struct ofl_order *order,
                                 int origin)
{
    int64_t count = order->listed ? order->listed : ofl_volume(order->patch.count);
    int64_t *offsets = NULL;
    if (order->listed) {
        offsets = ofl_reallocate(NULL, count, sizeof *offsets);
        receive(ofl_row_view(offsets, count, sizeof *offsets), origin);
    }
    void *buffer = ofl_reallocate(NULL, count, array->item);
    struct ofl_view values = order->listed
                                 ? ofl_row_view(buffer, count, array->item)
                                 : ofl_dense_view(buffer, order->patch.count, array->item);
    if (ofl_brings_values(order->action))
        receive(values, origin);
    ofl_carry_out(order, offsets, values);
    free(offsets);
    if (ofl_brings_values(order->action)) {
        free(buffer);
        acknowledge(origin);
    } else {
        reply(values, origin, buffer);
    }
}

/* Gets and puts of patches go straight between the block and MPI. */
static void serve(const struct ofl_order *order, int origin)
{
    const struct ofl_array *array = ofl_find_array(order->array);
    if (!order->listed && order->action == OFL_GA_GET) {
        ofl_acquire_view(patch_of(array, order), OFL_GA_READS);
        reply(patch_of(array, order), origin, NULL);
    } else if (!order->listed && order->action == OFL_GA_PUT) {
        ofl_acquire_view(patch_of(array, order), OFL_GA_OVERWRITES);
        receive(patch_of(array, order), origin);
        ofl_acquire_view(patch_of(array, order), OFL_GA_OVERWRITES);
        acknowledge(origin);
    } else {
        serve_through_buffer(array, order, origin);
    }
}

static bool are_replies_sent(void)
{
    int done;
    MPI_Testall(REPLIES_IN_FLIGHT, replies.requests, &done, MPI_STATUSES_IGNORE);
    return done;
}

static void rest(double idle_seconds)
{
    double nap = idle_seconds * NAP_SHARE;
    if (idle_seconds < AWAKE_SECONDS)
        sched_yield();
    else
        nanosleep(
            &(struct timespec){
                .tv_nsec = (long)(1e9 * (nap < LONGEST_NAP_SECONDS ? nap : LONGEST_NAP_SECONDS))},
            NULL);
}

static void *run(void *unused)
{
    prctl(PR_SET_NAME, "offload-ga");
    ofl_ga_function = "(another rank's operation on a global array)";
    struct ofl_order order;
    MPI_Request arrival;
    MPI_Recv_init(&order, sizeof order, MPI_BYTE, MPI_ANY_SOURCE, OFL_GA_ORDER, ofl_ga_world.comm,
                  &arrival);
    MPI_Start(&arrival);
    for (double last_busy = MPI_Wtime(); !stopping;) {
        MPI_Status status;
        int arrived;
        MPI_Test(&arrival, &arrived, &status);
        if (arrived) {
            serve(&order, status.MPI_SOURCE);
            MPI_Start(&arrival);
        }
        if (arrived || !are_replies_sent()) /* a large reply moves only while MPI is called */
            last_busy = MPI_Wtime();
        if (!arrived)
            rest(MPI_Wtime() - last_busy);
    }
    MPI_Cancel(&arrival);
    ofl_ga_await(1, &arrival);
    MPI_Request_free(&arrival);
    ofl_ga_await(REPLIES_IN_FLIGHT, replies.requests);
    return unused;
}

void ofl_start_service(void)
{
    for (int k = 0; k < REPLIES_IN_FLIGHT; k++)
        replies.requests[k] = MPI_REQUEST_NULL;
    stopping = false;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread, NULL, run, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        ofl_die("cannot start the thread that serves global arrays: %s", strerror(error));
}

void ofl_stop_service(void)
{
    stopping = true;
    pthread_join(thread, NULL);
    for (int k = 0; k < REPLIES_IN_FLIGHT; k++) {
        free(replies.buffers[k]);
        replies.buffers[k] = NULL;
    }
}
