/* What compiled code calls to load files and run regions. */
#include "entry/export.h"

#include <errno.h>
#include <pthread.h>

#include "base/float_state.h"
#include "base/settings.h"
#include "base/signals.h"
#include "checks/status.h"
#include "coherence/coherence.h"
#include "entry/futures.h"
#include "entry/handlers.h"
#include "entry/run.h"
#include "exec/combine.h"
#include "exec/output.h"
#include "exec/suspend.h"
#include "memory/files.h"
#include "memory/offsets.h"
#include "verify/verify.h"

/* Files built without the plugin name <offload.h>'s functions weakly, which would not take them
 * from liboffload.a. */
__attribute__((used)) static void (*const keeps_public_functions)(void) = offload_init;

void offload_v2_fill_tables(const struct offload_entry *first, const struct offload_entry *end)
{
    for (const struct offload_entry *entry = first; entry < end; entry++) {
        uintptr_t word = (uintptr_t)&entry->to_word + (entry->to_word & ~OFFLOAD_ENTRY_IN_GOT);
        const void *symbol = (const void *)((uintptr_t)&entry->to_symbol + entry->to_symbol);
        *(const void **)word =
            entry->to_word & OFFLOAD_ENTRY_IN_GOT ? *(const void *const *)symbol : symbol;
    }
}

void offload_v2_register(struct offload_file *file)
{
    OFL_HOLD_SIGNALS;
    ofl_add_file(file);
}

void offload_v2_unregister(struct offload_file *file)
{
    OFL_HOLD_SIGNALS;
    ofl_remove_file(file);
    ofl_forget_takers();
}

void offload_v2_offset_pointer(const void *origin, const void *pointer)
{
    OFL_HOLD_SIGNALS;
    int saved_errno = errno;
    ofl_note_offset_pointer((uintptr_t)origin, (uintptr_t)pointer);
    errno = saved_errno;
}

uint64_t offload_v2_least_work, offload_v2_least_marked_work;

/* Until a loop has called, all do; and they go on doing so if a setting asks for every region. */
static void turn_small_loops_away(void)
{
    OFL_HOLD_SIGNALS; /* the first call reads the settings */
    if (__atomic_load_n(&offload_v2_least_work, __ATOMIC_RELAXED) ||
        ofl_settings()->device != OFFLOAD_AUTO || ofl_settings()->verify)
        return;
    __atomic_store_n(&offload_v2_least_work, OFFLOAD_LEAST_WORK, __ATOMIC_RELAXED);
    if (!ofl_settings()->measures)
        __atomic_store_n(&offload_v2_least_marked_work, OFFLOAD_LEAST_MARKED_WORK,
                         __ATOMIC_RELAXED);
}

/* glibc's old cleanup handlers, which longjmp runs as it leaves their frames. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*run)(void *), void *data);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int runs);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void keep_errno_at(int *place)
{
    if (ofl_own_space)
        ofl_own_space->errors.place = place;
}

static void abandon(void *cancel_state)
{
    OFL_HOLD_SIGNALS;
    keep_errno_at(NULL);
    ofl_abandon_run();
    pthread_setcancelstate(*(int *)cancel_state, NULL);
}

static void check_mapped_files(void)
{
    if (!offload_v2_resident || !ofl_own_space->has_synchronized)
        return;
    struct ofl_space *space = ofl_enter_space("(a change to a mapped file)");
    ofl_check_mapped_files(space);
    ofl_leave_space(space);
}

/* The runtime itself must not set errno or the exception flags, or let its thread be cancelled. */
static bool run_quietly(struct offload_region *region, uint64_t *kernel_args)
{
    OFL_HOLD_SIGNALS;
    int saved_errno = errno, cancel_state;
    unsigned float_state = ofl_set_traps_aside();
    struct _pthread_cleanup_buffer on_jump;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    _pthread_cleanup_push(&on_jump, abandon, &cancel_state);
    keep_errno_at(&saved_errno);
    check_mapped_files();
    bool answer = !ofl_settings()->as_written && ofl_run_region(region, kernel_args, &saved_errno);
    ofl_provide_for_handlers();
    keep_errno_at(NULL);
    _pthread_cleanup_pop(&on_jump, false);
    pthread_setcancelstate(cancel_state, NULL);
    ofl_restore_float_state(float_state);
    errno = saved_errno;
    return answer;
}

int offload_v2_run(struct offload_region *region, uint64_t *kernel_args)
{
    turn_small_loops_away();
    return !ofl_inside_region && run_quietly(region, kernel_args);
}

void offload_v2_ran_as_written(const uint64_t *kernel_args)
{
    ofl_ran_as_written(kernel_args);
}

void offload_v2_ran_on_host(struct offload_region *region, uint64_t iterations)
{
    OFL_HOLD_SIGNALS;
    if (!ofl_inside_region && !ofl_settings()->as_written)
        ofl_count_host_run(region, iterations);
}

void offload_v2_stop(struct offload_control *control, uint64_t iteration)
{
    uint64_t known = __atomic_load_n(&control->stop, __ATOMIC_RELAXED);
    while (known < ~iteration &&
           !__atomic_compare_exchange_n(&control->stop, &known, ~iteration, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED)) {
    }
}

void offload_v2_update(void *address, int combiner, int type, int wide, uint64_t operand)
{
    ofl_update(address, combiner, type, wide, operand);
}

void offload_v2_print(void *output, uint64_t iteration, const uint64_t *words)
{
    ofl_print(output, iteration, words);
}
