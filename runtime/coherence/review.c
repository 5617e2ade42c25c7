/* Host code that keeps away from the device's data never calls the runtime, and yet runs slower for
 * its guards.  So a thread looks on.  It moves nothing, but sets every mark of the filter.  The
 * owner's guards then get through until they have the filter relieved, and that ends in a review.
 */
#include "coherence/review.h"

#include <time.h>

#include "base/threads.h"
#include "coherence/coherence.h"

enum { NAP_NANOSECONDS = 20000000, IDLE_NAPS = 50 /* after which the thread ends */ };

static atomic_bool is_looking_on;

/* Returns whether the space still needs looking at. */
static bool look_at(struct ofl_space *space)
{
    if (!space->holds_data)
        return false;
    if (pthread_mutex_trylock(&space->lock) != 0)
        return true;
    if (!space->filter.is_full && ofl_is_overdue(&space->ledger, ofl_now()))
        ofl_fill_filter(&space->filter);
    bool is_open = space->ledger.is_open;
    pthread_mutex_unlock(&space->lock);
    return is_open;
}

static void *look_on(void *unused)
{
    for (int idle = 0; idle < IDLE_NAPS && !ofl_device_is_closed(); idle++) {
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
        for (struct ofl_space *space = ofl_first_space(); space; space = space->next)
            idle = look_at(space) ? 0 : idle;
    }
    is_looking_on = false;
    return unused;
}

/* If no thread can be started, reviews come only with regions and misses. */
void ofl_credit(struct ofl_space *space, double seconds)
{
    pthread_t thread;
    if (!is_looking_on && !atomic_exchange(&is_looking_on, true) &&
        ofl_start_thread(&thread, look_on, NULL) == 0)
        pthread_detach(thread);
    ofl_earn(&space->ledger, seconds, space->ledger.is_open ? 0 : ofl_now());
}

static const char site[] = "(the data cost more on the GPU than it saved)";

void ofl_send_home(void)
{
    struct ofl_space *space = ofl_enter_space(site);
    ofl_flush_unretained(space);
    ofl_leave_space(space);
}

void ofl_back_out(void)
{
    struct ofl_space *space = ofl_enter_space(site);
    ofl_flush_unretained(space);
    double now = ofl_now();
    ofl_count_space_time(&space->ledger, 0, false, now);
    ofl_close_ledger(&space->ledger, now);
    ofl_leave_space(space);
}
