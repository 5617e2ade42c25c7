/* What the runtime keeps for a region, and the opening and closing of one run. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/lock.h"
#include "base/settings.h"
#include "exec/lend.h"
#include "exec/run.h"
#include "memory/mappings.h"
#include "plan/closure.h"

_Thread_local bool ofl_inside_region;

OFL_DEFINE_LOCK(lock); /* guards the making of states */

/* After the lower layers, so that fork takes this lock before theirs. */
__attribute__((constructor(102))) static void watch_forks(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

/* An inspector has its whole region's name.  It has a record of its own, which no report lists. */
static struct ofl_region_state *state_within(struct offload_region *region,
                                             struct ofl_region_state *whole, bool shares_record)
{
    struct ofl_region_state *state = __atomic_load_n(&region->state, __ATOMIC_ACQUIRE);
    if (state)
        return state;
    take_lock();
    if (!(state = region->state)) {
        state = ofl_allocate(1, sizeof *state);
        state->record = !whole          ? ofl_record_region(region->file, region->line)
                        : shares_record ? whole->record
                                        : ofl_allocate(1, sizeof *state->record);
        state->record->is_optional = region->shortcut;
        state->whole = whole ? whole : state;
        state->site = state->record->site = state->whole->record->site;
        state->program = ofl_compose(region);
        state->kernels = ofl_allocate(region->version_count + 1, sizeof *state->kernels);
        for (int k = 0; k < region->version_count; k++)
            pthread_mutex_init(&state->kernels[k].lock, NULL);
        __atomic_store_n(&region->state, state, __ATOMIC_RELEASE);
    }
    drop_lock();
    return state;
}

struct ofl_region_state *ofl_state_of(struct offload_region *region)
{
    return state_within(region, NULL, false);
}

enum offload_device ofl_wish_for(const struct offload_region *region)
{
    enum offload_device setting = ofl_settings()->device;
    return setting != OFFLOAD_AUTO ? setting : (enum offload_device)region->device;
}

static void tell(struct ofl_region_state *state, const char *opening, const char *format,
                 va_list arguments)
{
    char text[768];
    vsnprintf(text, sizeof text, format, arguments); // NOLINT(clang-analyzer-valist.Uninitialized)
    ofl_say("%s: %s%s", state->site, opening, text);
}

void ofl_tell(struct ofl_region_state *state, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!atomic_exchange(&state->whole->told, true))
        tell(state, "", format, arguments);
    va_end(arguments);
}

void ofl_tell_in_order(const struct ofl_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (run->region->marked && !atomic_exchange(&run->state->whole->told_in_order, true))
        tell(run->state,
             run->region->has_team ? "this loop runs on OpenMP's threads: "
                                   : "this loop runs in order on the host: ",
             format, arguments);
    va_end(arguments);
}

uint64_t ofl_count_waves(const struct ofl_run *run)
{
    if (!run->version || !(run->version->flags & OFFLOAD_WAVES))
        return 0;
    int64_t first = ofl_value(&run->frame, run->version->first_wave).lo,
            last = ofl_value(&run->frame, run->version->last_wave).hi;
    return last < first ? 1 : (uint64_t)last - (uint64_t)first + 1;
}

double ofl_work(const struct ofl_run *run)
{
    return (double)run->trips * (double)ofl_value(&run->frame, run->region->work).hi;
}

/* Other threads may be reading the run's own values. */
static double mean_work(const struct ofl_run *run, uint64_t first, uint64_t last)
{
    struct ofl_interval values[run->frame.summary->expression_count + 1];
    struct ofl_frame frame = run->frame;
    frame.values = memcpy(values, frame.values, frame.summary->expression_count * sizeof *values);
    ofl_narrow(&frame, first, last);
    struct ofl_interval work = ofl_value(&frame, run->region->work);
    return (double)(last - first) *
           ofl_greater(1, (ofl_greater(0, (double)work.lo) + (double)work.hi) / 2);
}

double ofl_part_of_work(const struct ofl_run *run, uint64_t end)
{
    double before = mean_work(run, 0, end);
    return before / (before + mean_work(run, end, run->trips));
}

void ofl_enter_run(struct ofl_run *run)
{
    run->frame.space = offload_v2_resident ? ofl_enter_space(run->state->site) : NULL;
    if (!run->frame.space) /* calls that map memory have gone unseen */
        ofl_mappings_changed();
}

void ofl_leave_run(const struct ofl_run *run)
{
    if (run->frame.space)
        ofl_leave_space(run->frame.space);
}

/* The totals are too large to clear each time. */
static void start_run(struct ofl_run *run, struct offload_region *region,
                      struct ofl_region_state *state, uint64_t *kernel_args,
                      struct ofl_interval *values)
{
    memset(run, 0, offsetof(struct ofl_run, totals));
    run->region = region;
    run->state = state;
    run->kernel_args = kernel_args;
    run->frame = (struct ofl_frame){
        .summary = &region->summary, .kernel_args = kernel_args, .values = values};
}

static void evaluate(struct ofl_run *run)
{
    ofl_evaluate(&run->frame);
    struct ofl_interval trips = ofl_value(&run->frame, run->region->summary.trips);
    run->trips = ofl_is_point(trips) && trips.lo > 0 ? trips.lo : 0;
}

void ofl_open_run(struct ofl_run *run, struct offload_region *region, uint64_t *kernel_args,
                  struct ofl_interval *values)
{
    start_run(run, region, ofl_state_of(region), kernel_args, values);
    if (ofl_is_lending())
        ofl_die("%s: this region starts during a loan; call offload_reclaim before it",
                run->state->site);
    if (region->future_arg != OFFLOAD_NONE)
        run->cell = (uint64_t *)kernel_args[region->future_arg];
    ofl_enter_run(run);
    evaluate(run);
    if (run->frame.space)
        run->memo = ofl_find_memo(run->state, &run->frame);
}

void ofl_open_inspection(struct ofl_run *run, const struct ofl_run *whole,
                         const struct offload_inspector *inspector, struct ofl_interval *values)
{
    start_run(run, inspector->region, state_within(inspector->region, whole->state, false),
              (uint64_t *)whole->kernel_args[inspector->kernel_arg], values);
    run->frame.space = whole->frame.space;
    run->is_inspection = true;
    evaluate(run);
}

void ofl_turn_speculative(struct ofl_run *run)
{
    run->region = run->region->tracking.speculation;
    run->state = state_within(run->region, run->state, true);
    run->version = run->region->versions;
    ofl_replace_summary(&run->frame, &run->region->summary);
    run->memo = (struct ofl_memo_ticket){0};
    run->is_speculative = true;
}

void ofl_fill_kernel_args(struct ofl_run *run)
{
    const struct offload_region *region = run->region;
    for (int k = 0; k < region->derived_count; k++) {
        struct ofl_interval value = ofl_value(&run->frame, region->derived[k].expression);
        run->kernel_args[region->derived[k].kernel_arg] = ofl_is_nothing(value) ? 0 : value.lo;
    }
    if (region->control_arg != OFFLOAD_NONE)
        run->kernel_args[region->control_arg] = (uintptr_t)&run->control;
}
