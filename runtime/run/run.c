/* The life of a run: evaluate, check, place, execute, deliver the results. */
#include "run/run.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/settings.h"
#include "base/threads.h"
#include "base/trace.h"
#include "memory/mappings.h"
#include "run/combine.h"
#include "run/lend.h"
#include "run/output.h"
#include "run/place.h"
#include "run/verify.h"

_Thread_local bool ofl_inside_region;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the making of states */

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* After the lower layers, so that fork takes this lock before theirs. */
__attribute__((constructor(102))) static void watch_forks(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

static struct ofl_region_state *state_of(struct offload_region *region)
{
    struct ofl_region_state *state = __atomic_load_n(&region->state, __ATOMIC_ACQUIRE);
    if (state)
        return state;
    pthread_mutex_lock(&lock);
    if (!(state = region->state)) {
        state = ofl_allocate(1, sizeof *state);
        state->record = ofl_record_region(region->file, region->line);
        state->site = state->record->site;
        state->program = ofl_compose(region);
        __atomic_store_n(&region->state, state, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&lock);
    return state;
}

void ofl_tell(struct ofl_region_state *state, const char *format, ...)
{
    if (atomic_exchange(&state->told, true))
        return;
    char text[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ofl_say("%s: %s", state->site, text);
}

double ofl_work(const struct ofl_run *run)
{
    return (double)run->trips * (double)ofl_value(&run->frame, run->region->work).hi;
}

static void tell_failed_check(struct ofl_run *run, const struct offload_check *check)
{
    const struct offload_access *accesses = run->region->summary.accesses;
    if (check->kind == OFFLOAD_CHECK_DISJOINT)
        ofl_tell(run->state,
                 "this loop runs in order on the host: '%s' on line %d may overlap '%s' on line %d",
                 accesses[check->a].name, accesses[check->a].line, accesses[check->b].name,
                 accesses[check->b].line);
    else if (check->kind == OFFLOAD_CHECK_FITS)
        ofl_tell(run->state,
                 "this loop runs in order on the host: each iteration needs a "
                 "variable-length array of more than %d bytes",
                 OFFLOAD_LARGEST_VLA);
    else
        ofl_tell(run->state, "this loop runs in order on the host: with these bounds its counter "
                             "wraps around, or its iterations depend on each other");
}

/* Whether the iterations may run out of order.  If so, chooses the variant. */
static bool admit(struct ofl_run *run)
{
    const struct ofl_program *program = &run->state->program;
    run->variant = run->region->variants;
    if (!program->unresolved && !ofl_affords_checks(run, run->region->checks)) {
        ofl_record_reason(run->state->record, "checking its pointers costs more than threads save");
        return false;
    }
    const struct offload_check *failed =
        ofl_failed_check(&run->frame, program, run->region->checks);
    if (program->unresolved && run->region->marked)
        ofl_tell(
            run->state,
            "this loop runs in order on the host: '%s', called on line %d, has no device code; "
            "it is not built with the plugin, or does what a GPU cannot",
            program->unresolved->name, program->unresolved->line);
    else if (program->rewriter)
        ofl_tell(run->state,
                 "this loop runs in order on the host: through '%s', iterations overwrite a "
                 "variable that is declared outside the loop; declare it inside",
                 program->rewriter);
    else if (failed && run->region->marked)
        tell_failed_check(run, failed);
    if (program->unresolved || program->rewriter || failed)
        return false;
    /* The last variant has no checks, and keeps each iteration's output in order. */
    if (program->prints || !ofl_affords_checks(run, run->variant->checks))
        run->variant += run->region->variant_count - 1;
    while (ofl_failed_check(&run->frame, program, run->variant->checks))
        run->variant++;
    return true;
}

static void derive_slots(struct ofl_run *run)
{
    for (int k = 0; k < run->region->derived_count; k++) {
        const struct offload_derived *derived = &run->region->derived[k];
        struct ofl_interval value = ofl_value(&run->frame, derived->expression);
        run->slots[derived->slot] = ofl_is_nothing(value) ? 0 : value.lo;
    }
}

/* Pointers that the compiler took for different arrays may lead to the same one.  And a callee
 * that shares one update may reach what another iteration was to have to itself. */
static void check_exclusive_arguments(struct ofl_run *run)
{
    const struct ofl_program *program = &run->state->program;
    const struct offload_region *region = run->region;
    if (!region->summary.call_count || region->exclusive_slot == OFFLOAD_NONE)
        return;
    if (!run->shared_update && program->updater &&
        ofl_failed_check(&run->frame, program, region->exclusive_checks))
        run->shared_update = program->updater;
    run->slots[region->exclusive_slot] = run->shared_update ? 0 : UINT64_MAX;
}

/* Returns false only in the child process that verification starts to run the loop as written. */
static bool execute(struct ofl_run *run, bool verify)
{
    derive_slots(run);
    check_exclusive_arguments(run);
    ofl_start_results(run);
    struct ofl_verification *verification = NULL;
    if (verify && !(verification = ofl_begin_verification(run)))
        return false;
    ofl_open_output(run);
    ofl_place_and_run(run);
    ofl_close_output(run);
    ofl_deliver_results(run);
    if (verification)
        ofl_end_verification(verification);
    if (run->frame.space && !ofl_settings()->promote)
        ofl_flush(run->frame.space);
    return true;
}

static void record_time(const struct ofl_run *run, double start)
{
    double end = ofl_now();
    run->state->record->nanoseconds += (uint64_t)(1e9 * (end - start));
    ofl_trace(OFL_TRACK_REGIONS, run->state->site, start, end, run->trips);
}

static void enter(struct ofl_run *run)
{
    run->frame.space = offload_v2_resident ? ofl_enter_space(run->state->site) : NULL;
    if (!run->frame.space) /* calls that map memory have gone unseen */
        ofl_mappings_changed();
}

static void leave(const struct ofl_run *run)
{
    if (run->frame.space)
        ofl_leave_space(run->frame.space);
}

/* Enters the thread's space if it holds data, and evaluates the summary into `values`. */
static void open_run(struct ofl_run *run, struct offload_region *region, uint64_t *slots,
                     struct ofl_interval *values)
{
    run->region = region;
    run->state = state_of(region);
    run->variant = NULL;
    run->slots = slots;
    run->shared_update = run->state->program.shared_update;
    run->frame = (struct ofl_frame){&region->summary, slots, NULL, values, NULL};
    if (ofl_is_lending())
        ofl_die("%s: this region starts during a loan; call offload_reclaim before it",
                run->state->site);
    enter(run);
    ofl_evaluate(&run->frame);
    struct ofl_interval trips = ofl_value(&run->frame, region->summary.trips);
    run->trips = ofl_is_point(trips) && trips.lo > 0 ? trips.lo : 0;
}

static bool checks_hold(struct ofl_run *run)
{
    return ofl_is_point(ofl_value(&run->frame, run->region->summary.trips)) &&
           !run->state->program.unresolved &&
           !ofl_failed_check(&run->frame, &run->state->program, run->region->checks);
}

enum admission { REFUSED, EMPTY, ADMITTED };

static enum admission admission_of(struct offload_region *region, uint64_t *slots)
{
    struct ofl_interval values[region->summary.expression_count + 1];
    struct ofl_run run;
    open_run(&run, region, slots, values);
    enum admission admission = !checks_hold(&run) ? REFUSED : run.trips ? ADMITTED : EMPTY;
    leave(&run);
    return admission;
}

static bool run_one(struct offload_region *region, uint64_t *slots, bool verify)
{
    struct ofl_interval values[region->summary.expression_count + 1];
    struct ofl_run run; /* the totals are too large to clear each time */
    double start = ofl_settings()->measures ? ofl_now() : 0;
    open_run(&run, region, slots, values);
    run.state->record->runs++;
    bool taken = run.trips && admit(&run) && execute(&run, verify);
    if (!taken)
        run.state->record->cpu_iterations += run.trips;
    leave(&run);
    if (taken && ofl_settings()->measures)
        record_time(&run, start);
    return taken;
}

/* All of them run, or none does.  Verification compares the whole loop. */
static bool run_pieces(struct offload_region *region, uint64_t *slots)
{
    struct ofl_interval values[region->summary.expression_count + 1];
    enum admission admissions[region->piece_count];
    struct ofl_run whole;
    open_run(&whole, region, slots, values);
    bool taken = whole.trips && checks_hold(&whole);
    leave(&whole);
    for (int k = 0; taken && k < region->piece_count; k++) {
        admissions[k] = admission_of(region->pieces[k], (uint64_t *)slots[k]);
        taken = admissions[k] != REFUSED;
    }
    if (!taken) {
        ofl_count_host_run(region, whole.trips);
        return false;
    }
    struct ofl_verification *verification = NULL;
    if (ofl_settings()->verify) {
        whole.state->record->runs++;
        enter(&whole);
        verification = ofl_begin_verification(&whole);
        leave(&whole);
        if (!verification)
            return false;
    }
    for (int k = 0; k < region->piece_count; k++)
        if (admissions[k] == ADMITTED && !run_one(region->pieces[k], (uint64_t *)slots[k], false))
            ofl_die("%s: internal error: part of this loop has run, and the rest fails its checks",
                    whole.state->site);
    if (verification) {
        enter(&whole);
        ofl_end_verification(verification);
        leave(&whole);
    }
    return true;
}

bool ofl_run_region(struct offload_region *region, uint64_t *slots)
{
    return region->piece_count ? run_pieces(region, slots)
                               : run_one(region, slots, ofl_settings()->verify);
}

bool ofl_admits(struct offload_region *region, uint64_t *slots)
{
    return admission_of(region, slots) == ADMITTED;
}

void ofl_count_host_run(struct offload_region *region, uint64_t iterations)
{
    struct ofl_region_record *record = state_of(region)->record;
    record->runs++;
    record->cpu_iterations += iterations;
}
