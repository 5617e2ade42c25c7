/* Runs a region three ways from the same state, and compares what they leave:
 *
 *   in order    A child process runs the loop as it was written, so that nothing which the compiler
 *               made of it is in the reference.
 *   one by one  Another child runs the region's iterations singly, which gives the size of a sum's
 *               terms.  Under an `independent` clause it first audits their accesses, and then goes
 *               backwards, which shows a dependence within a called function too.  A loop that was
 *               split has no version of its own, and skips this.
 *   as placed   The program itself runs the region as it always does, and goes on from there.
 *
 * The children leave their outcomes in shared memory.  What they write or print is lost with them.
 */
#include "verify/verify.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/threads.h"
#include "exec/combine.h"
#include "exec/element.h"
#include "exec/output.h"
#include "exec/tags.h"
#include "memory/peek.h"
#include "memory/stack.h"
#include "plan/shape.h"
#include "verify/outcome.h"

enum way { IN_ORDER, ONE_BY_ONE, AS_PLACED, WAYS };

struct ofl_verification {
    const uint64_t *kernel_args;
    struct ofl_run *run; /* gone, in the child that runs the loop as written */
    struct ofl_watched watched;
    ofl_ranges shared; /* pages that a child's writes would show through */
    const struct offload_region *region;
    const void *promoted_scalars[OFFLOAD_MAX_RESULTS];
    struct ofl_outcome *outcomes[WAYS];
};

static struct ofl_verification *awaited; /* set only in the child that runs the loop as written */

/* ---- What to watch ---- */

static void watch_footprint(struct ofl_verification *v, struct ofl_map *marks,
                            struct ofl_footprint footprint, bool is_bounded)
{
    if (!(footprint.flags & OFL_FOOTPRINT_WRITE))
        return;
    bool on_stack = ofl_is_on_stack(footprint.range.hi - 1);
    if ((footprint.flags & OFL_FOOTPRINT_TRANSIENT) && !on_stack)
        OFL_PUSH(&v->shared, ofl_widen(footprint.range, OFL_PAGE));
    if (is_bounded || !(footprint.flags & OFL_FOOTPRINT_LOOSE))
        ofl_map_set(marks, footprint.range, OFL_FOOTPRINT_WRITE);
    else if (!on_stack) /* where the three ways leave different frames */
        for (struct ofl_span part; ofl_map_take(marks, &footprint.range, &part);)
            if (!part.value)
                ofl_map_set(marks, part.range, OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_LOOSE);
}

static void watch_access(struct ofl_verification *v, struct ofl_map *marks,
                         const struct offload_access *access)
{
    const struct ofl_frame *frame = &v->run->frame;
    ofl_footprints footprints = {0};
    struct ofl_footprint shape;
    ofl_add_direct_footprints(frame, access, &footprints);
    bool is_bounded =
        (access->flags & (OFFLOAD_CERTAIN | OFFLOAD_BY_VALUE)) &&
        ofl_shape(frame, access, ofl_value(frame, access->base).lo, &shape) == OFL_BOUNDED;
    for (size_t k = 0; k < footprints.count; k++)
        watch_footprint(v, marks, footprints.items[k], is_bounded);
    free(footprints.items);
}

static void choose_watched(struct ofl_verification *v, const ofl_footprints *footprints)
{
    const struct offload_summary *summary = &v->region->summary;
    struct ofl_map marks = {0};
    for (int k = 0; k < summary->access_count; k++)
        if (summary->accesses[k].base != OFFLOAD_NONE)
            watch_access(v, &marks, &summary->accesses[k]);
    for (size_t k = 0; k < footprints->count; k++)
        watch_footprint(v, &marks, footprints->items[k], false);
    for (struct ofl_span span = {0}; ofl_map_next(&marks, span.range.hi, &span);) {
        OFL_PUSH(&v->watched.footprints,
                 (struct ofl_footprint){.range = span.range, .flags = span.value});
        v->watched.bytes += ofl_size(span.range);
    }
    ofl_map_clear(&marks);
    ofl_ranges_merge(&v->shared, 0);
    v->watched.alone = ofl_is_only_thread();
}

/* Leaves the device its copies. */
static void make_readable(struct ofl_run *run, const ofl_footprints *footprints)
{
    for (size_t k = 0; run->frame.space && k < footprints->count; k++)
        ofl_host_acquire_range(run->frame.space, footprints->items[k].range, OFL_FOOTPRINT_READ);
}

/* ---- Outcomes ---- */

static size_t outcome_size(const struct ofl_verification *v)
{
    return sizeof(struct ofl_outcome) + 2 * v->watched.bytes;
}

static struct ofl_outcome *make_outcome(const struct ofl_verification *v)
{
    void *pages = mmap(NULL, outcome_size(v), PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        ofl_die("%s: OFFLOAD_VERIFY cannot have %zu bytes to copy this loop's data to: %s",
                v->run->state->site, outcome_size(v), strerror(errno));
    return pages;
}

static void copy_watched(const struct ofl_verification *v, unsigned char *to)
{
    for (size_t k = 0; k < v->watched.footprints.count;
         to += ofl_size(v->watched.footprints.items[k++].range))
        ofl_peek(to, v->watched.footprints.items[k].range);
}

static void finish_outcome(const struct ofl_verification *v, enum way way, const uint64_t *totals)
{
    struct ofl_outcome *outcome = v->outcomes[way];
    memcpy(outcome->totals, totals, v->region->result_words * sizeof *totals);
    copy_watched(v, outcome->memory + v->watched.bytes);
    outcome->finished = true;
}

/* ---- The children ---- */

static void make_private(struct ofl_range pages)
{
    void *copy = ofl_map_pages(ofl_size(pages));
    ofl_peek(copy, pages);
    if (mremap(copy, ofl_size(pages), ofl_size(pages), MREMAP_MAYMOVE | MREMAP_FIXED,
               (void *)pages.lo) == MAP_FAILED)
        _exit(1);
}

/* Returns 0 in the child, which nothing outside it can then see. */
static pid_t start_child(struct ofl_verification *v, enum way way)
{
    pid_t child = fork();
    if (child < 0)
        ofl_die("%s: OFFLOAD_VERIFY cannot start a process: %s", v->run->state->site,
                strerror(errno));
    if (child)
        return child;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGABRT, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0);
    closefrom(0);
    for (size_t k = 0; k < v->shared.count; k++)
        make_private(v->shared.items[k]);
    v->run->frame.space = NULL;
    ofl_inside_region = true;
    copy_watched(v, v->outcomes[way]->memory);
    return 0;
}

/* The program may have reaped the child, or ignore SIGCHLD.  It has ended all the same. */
static void await_child(pid_t child, struct ofl_outcome *outcome)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static void add_magnitudes(const struct offload_region *region, const uint64_t *terms,
                           double *magnitudes)
{
    for (const struct offload_result *result = region->results;
         result < region->results + region->result_count; result++) {
        enum offload_type part = ofl_part_type(result->type);
        if (result->combiner == OFFLOAD_SUM && ofl_is_floating(part))
            for (size_t at = 0; at < ofl_type_size(result->type); at += ofl_type_size(part))
                magnitudes[result->word] +=
                    fabs(ofl_read_floating(part, (const char *)&terms[result->word] + at));
    }
}

static _Noreturn void run_one_by_one(struct ofl_verification *v)
{
    struct ofl_run *run = v->run;
    uint64_t partial[OFFLOAD_MAX_RESULTS];
    offload_cpu_function *code = run->version->cpu;
    for (int k = 0; k < v->region->array_reduction_count; k++)
        run->kernel_args[v->region->array_reductions[k].kernel_arg] = 0;
    ofl_open_output(run);
    for (uint64_t step = 0; step < run->trips; step++) {
        uint64_t k = v->region->tracking.is_vouched_for ? run->trips - 1 - step : step;
        code(run->kernel_args, k, k + 1, partial);
        ofl_merge_results(v->region, run->totals, partial);
        add_magnitudes(v->region, partial, v->outcomes[ONE_BY_ONE]->magnitudes);
    }
    finish_outcome(v, ONE_BY_ONE, run->totals);
    _exit(0);
}

/* Speculation has no CPU code, and the inspector's tags may be on the device. */
static bool has_single_iterations(const struct ofl_run *run)
{
    return run->version && !run->tags;
}

/* A child runs the iterations in order, with tags.  Stops the program if they meet. */
static void audit(struct ofl_verification *v)
{
    struct ofl_run *run = v->run;
    const struct offload_tracking *tracking = &v->region->tracking;
    struct ofl_outcome *outcome = v->outcomes[ONE_BY_ONE];
    struct ofl_tags tags = ofl_plan_tags(run, OFL_TAG_TRACKED);
    if (!ofl_set_up_tags(&tags))
        ofl_die("%s: out of host memory for verifying this loop", run->state->site);
    pid_t child = start_child(v, ONE_BY_ONE);
    if (!child) {
        uint64_t partial[OFFLOAD_MAX_RESULTS];
        memset((char *)tags.workspace.lo + ((struct offload_tags *)tags.workspace.lo)->tags_at, 0,
               tags.count * sizeof(uint64_t));
        run->control.tags = (const struct offload_tags *)tags.workspace.lo;
        ofl_open_output(run);
        for (uint64_t k = 0; k < run->trips && !outcome->conflicts; k++) {
            tracking->audit(run->kernel_args, k, k + 1, partial);
            outcome->conflicts = run->control.verdict >> OFFLOAD_FIRST_SITE;
            outcome->iteration = k;
        }
        _exit(0);
    }
    await_child(child, outcome);
    ofl_free_tags(run, &tags);
}

void ofl_ran_as_written(const uint64_t *kernel_args)
{
    if (!awaited || kernel_args != awaited->kernel_args)
        return;
    uint64_t totals[OFFLOAD_MAX_RESULTS] = {0};
    for (int k = 0; k < awaited->region->result_count; k++) {
        const struct offload_result *result = &awaited->region->results[k];
        memcpy(&totals[result->word],
               awaited->promoted_scalars[k] ? awaited->promoted_scalars[k]
                                            : &kernel_args[result->kernel_arg],
               ofl_type_size(result->type));
    }
    finish_outcome(awaited, IN_ORDER, totals);
    _exit(0);
}

/* A result in memory that the loop never assigns may not be there at all. */
static void find_promoted_scalars(struct ofl_verification *v)
{
    for (int k = 0; k < v->region->result_count; k++) {
        const struct offload_result *result = &v->region->results[k];
        struct ofl_allocation allocation;
        if (result->promoted == OFFLOAD_NONE ||
            !ofl_allocation_at((uintptr_t)ofl_promoted_scalar_of(v->run, result), &allocation))
            continue;
        v->promoted_scalars[k] = ofl_promoted_scalar_of(v->run, result);
        if ((allocation.flags & OFL_ALLOCATION_TRANSIENT) &&
            !ofl_is_on_stack((uintptr_t)v->promoted_scalars[k]))
            OFL_PUSH(&v->shared,
                     ofl_widen(ofl_range_at(v->promoted_scalars[k], ofl_type_size(result->type)),
                               OFL_PAGE));
    }
}

/* ---- The verdict ---- */

static const struct offload_access *find_ordered_atomic(const struct ofl_program *program)
{
    for (size_t part = 0; part < program->parts.count; part++) {
        const struct offload_summary *summary = program->parts.items[part].summary;
        for (int k = 0; k < summary->access_count; k++)
            if (summary->accesses[k].depends_on_order)
                return &summary->accesses[k];
    }
    return NULL;
}

static void judge(const struct ofl_verification *v, enum way way, const char *how,
                  const char *advice)
{
    struct ofl_region_state *state = v->run->state;
    const struct offload_access *atomic = find_ordered_atomic(&state->program);
    char *difference =
        ofl_find_difference(v->run, &v->watched, v->outcomes[IN_ORDER], v->outcomes[way]);
    if (difference && !atomic)
        ofl_die("%s: verification failed in run %lu of this loop: %s %s. %s", state->site,
                state->record->runs, difference, how, advice);
    if (difference && !atomic_exchange(&state->told_unverified, true))
        ofl_say("%s: this loop is not verified: its outcome depends on the order in which "
                "iterations reach the atomic operation on line %d",
                state->site, atomic->line);
    free(difference);
}

static void judge_reversal(const struct ofl_verification *v)
{
    judge(v, ONE_BY_ONE, "with the iterations reversed",
          "The iterations depend on each other: remove the dependence, or the clause "
          "'independent'");
}

/* A value that differs says more than the access that the audit has found. */
static void reject_claim(const struct ofl_verification *v)
{
    const struct ofl_outcome *outcome = v->outcomes[ONE_BY_ONE];
    if (outcome->finished && v->outcomes[IN_ORDER]->finished)
        judge_reversal(v);
    const struct offload_site *site = &v->region->tracking.sites[__builtin_ctz(outcome->conflicts)];
    ofl_die("%s: verification failed in run %lu of this loop: iteration %lu meets an earlier one "
            "in '%s' on line %d. Remove the dependence, or the clause 'independent'",
            v->run->state->site, v->run->state->record->runs, outcome->iteration, site->name,
            (int)site->line);
}

static void judge_all(struct ofl_verification *v)
{
    bool went_backwards = v->run->version && v->region->tracking.is_vouched_for;
    make_readable(v->run, &v->watched.footprints);
    finish_outcome(v, AS_PLACED, v->run->totals);
    for (int way = IN_ORDER; way <= (went_backwards ? ONE_BY_ONE : IN_ORDER); way++)
        if (!v->outcomes[way]->finished)
            ofl_die("%s: verification failed: the loop does not reach its end when run %s (%s)",
                    v->run->state->site, way == IN_ORDER ? "in order" : "backwards",
                    v->outcomes[way]->signal ? strsignal(v->outcomes[way]->signal) : "it exits");
    if (went_backwards)
        judge_reversal(v);
    judge(v, AS_PLACED, "in parallel",
          "If rounding can explain that, build with -ffp-contract=off or raise "
          "OFFLOAD_VERIFY_TOLERANCE; if not, iterations race");
}

/* ---- Around a run ---- */

struct ofl_verification *ofl_begin_verification(struct ofl_run *run)
{
    struct ofl_verification *v = ofl_allocate(1, sizeof *v);
    v->run = run;
    v->kernel_args = run->kernel_args;
    v->region = run->region;
    ofl_footprints footprints = {0};
    ofl_add_footprint(&run->frame, &run->state->program, NULL, &footprints);
    find_promoted_scalars(v);
    choose_watched(v, &footprints);
    free(footprints.items);
    if (run->frame.space) /* the loop as written reads more than a kernel: its bounds, say */
        ofl_write_back(run->frame.space);
    for (int way = 0; way < WAYS; way++)
        v->outcomes[way] = make_outcome(v);

    pid_t in_order = start_child(v, IN_ORDER);
    if (!in_order) {
        awaited = v;
        return NULL;
    }
    if (run->version && run->region->tracking.audit)
        audit(v);
    if (has_single_iterations(run)) {
        pid_t singly = start_child(v, ONE_BY_ONE);
        if (!singly)
            run_one_by_one(v);
        await_child(singly, v->outcomes[ONE_BY_ONE]);
    }
    await_child(in_order, v->outcomes[IN_ORDER]);
    if (v->outcomes[ONE_BY_ONE]->conflicts)
        reject_claim(v);
    memcpy(v->outcomes[AS_PLACED]->magnitudes, v->outcomes[ONE_BY_ONE]->magnitudes,
           sizeof v->outcomes[AS_PLACED]->magnitudes);
    copy_watched(v, v->outcomes[AS_PLACED]->memory);
    return v;
}

void ofl_end_verification(struct ofl_verification *v, bool is_done)
{
    if (is_done)
        judge_all(v);
    for (int way = 0; way < WAYS; way++)
        munmap(v->outcomes[way], outcome_size(v));
    free(v->watched.footprints.items);
    free(v->shared.items);
    free(v);
}
