/* Makes spaces, and hands those of ended threads to new ones. */
#include "coherence/space.h"

#include <assert.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/float_state.h"
#include "base/signals.h"
#include "base/threads.h"
#include "coherence/backing.h"
#include "coherence/coherence.h"
#include "coherence/transfer.h"
#include "memory/exits.h"
#include "memory/stack.h"

__attribute__((visibility("default"))) _Thread_local const unsigned char *offload_v2_resident;
__attribute__((
    visibility("default"))) _Thread_local struct offload_filter_view offload_v2_filter = {
    .marks = (const unsigned char *)""};
_Thread_local struct ofl_space *ofl_own_space;

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static struct ofl_space *idle;
static pthread_key_t ending;
static struct ofl_space *_Atomic all;

struct ofl_space *ofl_first_space(void)
{
    return all;
}

static void retire(void *unused)
{
    (void)unused;
    struct ofl_space *space = ofl_own_space;
    if (!space || ofl_device_is_closed())
        return;
    OFL_HOLD_SIGNALS;
    ofl_enter_space("(the end of a thread)");
    while (ofl_stack_depth()) /* a thread that was cancelled has left its frames unannounced */
        ofl_forget(space, ofl_stack_leave());
    ofl_flush(space);
    ofl_map_clear(&space->retained);
    ofl_release_backing(space);
    space->ledger = (struct ofl_ledger){0};
    ofl_leave_space(space);
    ofl_own_space = NULL;
    pthread_mutex_lock(&idle_lock);
    space->next_idle = idle;
    idle = space;
    pthread_mutex_unlock(&idle_lock);
}

static void disown_in_child(void)
{
    all = ofl_own_space = NULL;
    offload_v2_filter.mask = 0;
    offload_v2_resident = NULL;
}

__attribute__((constructor(101))) static void watch_threads(void)
{
    pthread_key_create(&ending, retire);
    pthread_atfork(NULL, NULL, disown_in_child);
}

static void close_spaces(void);

static bool equip(struct ofl_space *space)
{
    const struct ofl_device *device = space->device;
    size_t scratch_bytes = sizeof(struct offload_scratch) + OFL_PARTIAL_BYTES;
    bool good = (space->twin = ofl_pages_for_device(sizeof *space->twin)) &&
                ofl_open_filter(&space->filter) && ofl_choose_shift(space) &&
                ofl_open_lane(device, &space->lane) &&
                (space->upload_stream = device->create_stream(true)) &&
                (space->compute_stream = device->create_stream(false)) &&
                (space->download_stream = device->create_stream(false)) && ofl_open_order(space) &&
                (space->mailbox = device->pin(sizeof *space->mailbox, &space->mailbox_on_device)) &&
                (space->packed = device->allocate(OFL_SLICE + scratch_bytes));
    if (good) {
        space->scratch = space->packed + OFL_SLICE;
        device->fill(space->compute_stream, space->scratch, 0, sizeof(struct offload_scratch));
    }
    return good;
}

static struct ofl_space *make_space(const struct ofl_device *device)
{
    struct ofl_space *space = ofl_allocate(1, sizeof *space);
    pthread_mutex_init(&space->lock, NULL);
    space->device = device;
    device->enter();
    bool good = equip(space);
    device->leave();
    if (good) {
        static atomic_flag is_registered = ATOMIC_FLAG_INIT;
        if (!atomic_flag_test_and_set(&is_registered))
            atexit(close_spaces); /* after the driver's handler, so it runs before */
        space->next = all;
        while (!atomic_compare_exchange_weak(&all, &space->next, space)) {
        }
        return space;
    }
    if (space->twin)
        ofl_unmap_pages(space->twin, sizeof *space->twin);
    ofl_close_filter(&space->filter);
    free(space);
    return NULL;
}

bool ofl_open_space(void)
{
    OFL_HOLD_SIGNALS;
    const struct ofl_device *device = ofl_open_device();
    if (!device || ofl_own_space)
        return device;
    pthread_mutex_lock(&idle_lock);
    ofl_own_space = idle;
    if (idle)
        idle = idle->next_idle;
    pthread_mutex_unlock(&idle_lock);
    if (!ofl_own_space)
        ofl_own_space = make_space(device);
    pthread_setspecific(ending, ofl_own_space);
    return ofl_own_space;
}

struct ofl_space *ofl_enter_space(const char *site)
{
    struct ofl_space *space = ofl_own_space;
    int saved_errno = errno;
    ofl_hold_signals();
    offload_v2_resident = NULL;
    while (space->visitors) /* a mutex is not fair, and a loop of regions would starve them */
        sched_yield();
    pthread_mutex_lock(&space->lock);
    atomic_store_explicit(&space->holder, pthread_self(), memory_order_relaxed);
    bool held_data = atomic_load_explicit(&space->holds_data, memory_order_relaxed);
    atomic_store_explicit(&space->holds_data, true, memory_order_relaxed);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &space->saved_cancel_state);
    space->saved_float_state = ofl_mask_traps();
    if (space->ledger.is_open)
        ofl_count_host_time(&space->ledger, held_data, ofl_now());
    if (!space->is_closed)
        space->device->enter();
    space->site = site;
    space->saved_errno = saved_errno;
    return space;
}

void ofl_forget_process_state(struct ofl_space *space)
{
    space->company = OFL_COMPANY_UNKNOWN;
    atomic_store_explicit(&space->first_outputs, 0, memory_order_relaxed);
    memset(space->guarded_callees, 0, sizeof space->guarded_callees);
}

/* Guards stay on while anything is retained.  A caller may count on a callee's return to empty the
 * device, as with a pure function, and that then no longer holds. */
void ofl_leave_space(struct ofl_space *space)
{
    if (space->errors.runs && ofl_map_is_empty(&space->states))
        ofl_settle_errno(space);
    bool resident = !ofl_map_is_empty(&space->states) || !ofl_map_is_empty(&space->scanned) ||
                    !ofl_map_is_empty(&space->retained) || space->kernels_running;
    if (!resident)
        ofl_forget_process_state(space);
    if (!resident && space->filter.is_full) /* no guard would come to have it relieved */
        ofl_wipe_filter(&space->filter);
    if (!space->is_closed)
        space->device->leave();
    if (space->ledger.is_open)
        ofl_count_space_time(&space->ledger,
                             ofl_bus_seconds(OFL_TO_DEVICE, (double)space->backed_bytes),
                             space->kernels_running, ofl_now());
    ofl_restore_float_state(space->saved_float_state);
    errno = space->saved_errno;
    pthread_setcancelstate(space->saved_cancel_state, NULL);
    atomic_store_explicit(&space->holds_data, resident, memory_order_relaxed);
    atomic_store_explicit(&space->holder, 0, memory_order_relaxed);
    pthread_mutex_unlock(&space->lock);
    offload_v2_filter = (struct offload_filter_view){
        .marks = space->filter.marks, .mask = resident ? OFFLOAD_FILTER_SIZE - 1 : 0};
    offload_v2_resident = resident ? space->filter.marks : NULL;
    ofl_release_signals();
}

bool ofl_is_in_own_space(void)
{
    return ofl_own_space && ofl_own_space->holder == pthread_self();
}

static bool is_worth_a_visit(const struct ofl_space *space)
{
    return space != ofl_own_space && space->holds_data && !ofl_device_is_closed();
}

bool ofl_other_spaces_hold_data(void)
{
    for (const struct ofl_space *space = all; space; space = space->next)
        if (is_worth_a_visit(space))
            return true;
    return false;
}

static bool lock_in_time(struct ofl_space *space)
{
    enum { PATIENCE_SECONDS = 5 };
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    return pthread_mutex_timedlock(&space->lock, &deadline) == 0;
}

/* A kernel ends, however long it takes.  But the owner may also be waiting for a lock that the
 * interrupted code holds, as that of a stream which its region prints to. */
static bool lock_as_visitor(struct ofl_space *space)
{
    space->visitors++;
    bool locked = lock_in_time(space);
    if (!locked) {
        space->device->enter();
        space->device->await_stream(space->compute_stream);
        space->device->leave();
        locked = lock_in_time(space);
    }
    space->visitors--;
    return locked;
}

/* A later exit handler or destructor may wait for a thread that is still at work, and read its
 * results.  So they come home while there is a driver, and the thread goes on with the CPU. */
static void close_spaces(void)
{
    OFL_HOLD_SIGNALS;
    ofl_close_device();
    if (ofl_nothing_follows_exit(NULL))
        return;
    for (struct ofl_space *space = all; space; space = space->next) {
        if (space->holder == pthread_self())
            continue;
        space->visitors++;
        pthread_mutex_lock(&space->lock);
        space->visitors--;
        if (space->holds_data) {
            space->site = "(exit)";
            space->device->enter();
            ofl_flush(space);
            ofl_await_kernels(space);
            space->device->leave();
        }
        space->is_closed = true;
        pthread_mutex_unlock(&space->lock);
    }
}

void ofl_write_back_other_spaces(const char *site)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    for (struct ofl_space *space = all; space; space = space->next) {
        if (!is_worth_a_visit(space) || !lock_as_visitor(space))
            continue;
        if (ofl_map_any(&space->states, OFL_EVERYWHERE, OFL_DIRTY)) {
            space->site = site;
            space->device->enter();
            ofl_write_back(space);
            space->device->leave();
        }
        pthread_mutex_unlock(&space->lock);
    }
    pthread_setcancelstate(cancel_state, NULL);
}

void ofl_await_kernels(struct ofl_space *space)
{
    if (space->kernels_running) {
        space->device->await_stream(space->compute_stream);
        space->order.settled = space->order.logged;
        ofl_record_wait();
    }
    for (unsigned slot = 1; slot <= space->last_slot; slot++)
        if (space->futures[slot].is_pending) {
            space->futures[slot].bits = space->mailbox->futures[slot];
            space->futures[slot].is_pending = false;
        }
    space->kernels_running = false;
    ofl_check_mailbox(space);
    ofl_read_timers(space);
}
