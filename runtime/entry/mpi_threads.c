/* MPI has threads of its own, so the number of threads tells nothing.  What counts is how many call
 * it.  The first keeps its data on the device, and the second brings that data home for it, since
 * it may be about to receive a message that the first has already sent. */
#include "entry/mpi_threads.h"

#include "entry/export.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/local.h"
#include "base/range.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards changes to the next two */
static _Atomic(struct offload_thread *) only_caller;
static atomic_bool is_shared;

static void bring_home(struct offload_thread *thread, const char *site)
{
    struct offload_runs everything = {NULL, OFL_ADDRESS_END, 0, 1};
    offload_v2_acquire(thread, &everything, 1, OFFLOAD_READ | OFFLOAD_WRITE | OFFLOAD_POINTERS,
                       site);
}

static void step_down(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    if (only_caller == offload_v2_thread()) {
        bring_home(only_caller, "(the end of a thread)");
        only_caller = NULL;
    }
    pthread_mutex_unlock(&lock);
}

bool ofl_shares_mpi(const char *site)
{
    static struct ofl_local until_thread_ends = {.clear = step_down};
    if (only_caller == offload_v2_thread())
        return false;
    if (is_shared)
        return true;
    pthread_mutex_lock(&lock);
    struct offload_thread *first = atomic_exchange(&only_caller, NULL);
    if (first) {
        bring_home(first, site);
        is_shared = true;
    } else if (!is_shared) {
        ofl_local(&until_thread_ends);
        only_caller = offload_v2_thread();
    }
    bool shared = is_shared;
    pthread_mutex_unlock(&lock);
    return shared;
}
