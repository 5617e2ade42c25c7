/* Keeps a roll of libgomp's threads, as teams that were built with the plugin meet them. */
#include "base/openmp.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/local.h"
#include "base/settings.h"
#include "base/threads.h"

static struct offload_openmp libgomp; /* a copy, since the file that gave it may be unloaded */
static atomic_int open_teams;
static _Atomic pthread_t waited_for; /* or 0 */

static _Atomic long roll[OFL_MAX_THREADS]; /* their tasks, or 0 */
static atomic_int roll_length, enrolled;
static _Atomic size_t stack_size;

/* libgomp keeps the threads of the last team, and another size would end or start some. */
static _Atomic pthread_t last_leader;
static atomic_int last_size;

static void strike_off(void *value)
{
    int place = *(int *)value;
    if (place > 0) {
        roll[place - 1] = 0;
        enrolled--;
    }
}

/* Returns the place on the roll, from 1; or -1 if there is no room. */
static int enrol(void)
{
    long self = gettid();
    for (int place = 1; place <= OFL_MAX_THREADS; place++) {
        if (!atomic_compare_exchange_strong(&roll[place - 1], &(long){0}, self))
            continue;
        int length = roll_length;
        while (length < place && !atomic_compare_exchange_weak(&roll_length, &length, place))
            continue;
        stack_size = ofl_size(ofl_own_stack()); /* libgomp gives all the same */
        enrolled++;
        return place;
    }
    return -1;
}

static void forget_threads(void)
{
    for (int k = 0; k < roll_length; k++)
        roll[k] = 0;
    enrolled = 0;
    waited_for = 0;
}

static const struct offload_openmp *_Atomic given;

static void learn_libgomp(void)
{
    libgomp = *given;
    pthread_atfork(NULL, NULL, forget_threads);
}

void ofl_team_opens(const struct offload_openmp *openmp)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!given)
        given = openmp;
    pthread_once(&once, learn_libgomp);
    open_teams++;
}

void ofl_team_closes(void)
{
    open_teams--;
}

int ofl_note_team_member(void)
{
    static struct ofl_local own_place = {.size = sizeof(int), .clear = strike_off};
    int number = libgomp.get_thread_num();
    if (number > 0) {
        int *place = ofl_local(&own_place);
        if (!*place)
            *place = enrol();
    } else if (libgomp.get_level() == 1) {
        atomic_store_explicit(&last_leader, pthread_self(), memory_order_relaxed);
        atomic_store_explicit(&last_size, libgomp.get_num_threads(), memory_order_relaxed);
    }
    return number;
}

void ofl_set_team_waiting(bool waits)
{
    waited_for = waits ? pthread_self() : 0;
}

bool ofl_is_team_waiting(void)
{
    return waited_for && waited_for == pthread_self();
}

bool ofl_is_team_running(void)
{
    return open_teams > (waited_for != 0);
}

static bool is_between_teams(void)
{
    return enrolled && !open_teams && libgomp.get_level() == 0;
}

bool ofl_are_openmp_threads_idle(void)
{
    return ofl_is_team_waiting() ? open_teams == 1 : is_between_teams();
}

bool ofl_is_openmp_thread(long task)
{
    for (int k = 0; k < roll_length; k++)
        if (roll[k] == task)
            return true;
    return false;
}

static void (*borrowed_for)(int number);

static void run_borrowed(void *unused)
{
    (void)unused;
    borrowed_for(ofl_note_team_member());
}

bool ofl_borrow_openmp_threads(int threads, size_t stack, void (*run)(int number))
{
    int size = last_size;
    if (!is_between_teams() || last_leader != pthread_self() || size < threads ||
        enrolled < size - 1 || stack_size < stack)
        return false;
    borrowed_for = run;
    libgomp.parallel_start(run_borrowed, NULL, size);
    return true;
}

void ofl_return_openmp_threads(void)
{
    libgomp.parallel_end();
}
