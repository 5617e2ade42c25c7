/* The coherence protocol.  Each byte has one of three states:
 *
 *   0                  only the host's copy is current
 *   RESIDENT           both are
 *   RESIDENT | DIRTY   only the device's is
 *
 *   device reads       0 -> RESIDENT, by an upload
 *   device writes      any -> DIRTY; an upload comes first unless every byte is overwritten
 *   host reads         DIRTY -> RESIDENT, by a download
 *   host writes        any -> 0; a download comes first unless every byte is overwritten
 *
 * A state changes when the copy or kernel is queued: everything later is ordered after it, and
 * downloads end before the program goes on.  Resident bytes always have device memory behind them.
 *
 * Four marks refine the states:
 *
 *   INEXACT   The device may not have written these dirty bytes.  They come back only if they
 *             differ, so that a write which never happened cannot fault on read-only memory.
 *   TWIN      Someone else may write these bytes on the host meanwhile: the allocator, another
 *             thread, the kernel, or a network card for MPI.  The twin holds what the device's copy
 *             was before regions wrote it, and only bytes that differ from the twin come back.  The
 *             mark stays while they are resident.
 *   POINTERS  These dirty bytes may hold pointers that the device stored.  Without it, the host's
 *             stale copy is still good for following pointers.
 *   PROTECTED The host cannot read these bytes, so neither does a region.  They count as resident,
 *             but never move or become dirty.
 *
 * So a download changes no byte that no region wrote.  Either nothing on the host can have written
 * such a byte without a guard, or it has a twin.
 */
#include "coherence/coherence.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/ranks.h"
#include "base/signals.h"
#include "base/threads.h"
#include "coherence/backing.h"
#include "coherence/transfer.h"
#include "coherence/twin.h"
#include "memory/kept.h"
#include "memory/mapped_files.h"
#include "memory/mappings.h"
#include "memory/protection.h"
#include "memory/stack.h"

/* Runs closer than this are fetched together with their gaps. */
enum { DENSE_PERIOD = 64 };

bool ofl_is_alone(struct ofl_space *space)
{
    if (space->company == OFL_COMPANY_UNKNOWN) {
        space->company = ofl_is_only_thread() && !ofl_has_io_queue() ? OFL_ALONE : OFL_ACCOMPANIED;
        space->signal_stack = ofl_signal_stack();
    }
    return space->company == OFL_ALONE;
}

static void pointers_change(struct ofl_space *space, struct ofl_range range)
{
    if (ofl_map_any(&space->scanned, range, 1)) {
        ofl_map_clear(&space->scanned);
        space->pointer_epoch++;
    }
}

/* ---- The device's side ---- */

static bool is_whole_write(const struct ofl_footprint *footprint)
{
    return (footprint->flags & OFL_FOOTPRINT_EXACT) && !footprint->period;
}

/* A coroutine's or a signal handler's, which may share an allocation with anything. */
static bool may_hold_stack(const struct ofl_space *space, struct ofl_range range)
{
    return ofl_is_on_foreign_stack() || !ofl_is_empty(ofl_intersect(space->signal_stack, range));
}

static bool needs_twin(struct ofl_space *space, const struct ofl_footprint *footprint)
{
    return (footprint->flags & OFL_FOOTPRINT_WRITE) && !is_whole_write(footprint) &&
           ((footprint->flags & (OFL_FOOTPRINT_LOOSE | OFL_FOOTPRINT_DOUBTFUL)) || ofl_has_mpi ||
            !ofl_is_alone(space) || may_hold_stack(space, footprint->range));
}

/* Leaves the part wholly readable or wholly not, and returns whether it is not. */
static bool cut_at_protection(struct ofl_range *part, struct ofl_range *rest)
{
    struct ofl_range hole = ofl_first_protected(*part, false);
    if (ofl_is_empty(hole))
        return false;
    rest->lo = part->hi = hole.lo == part->lo ? hole.hi : hole.lo;
    return hole.lo == part->lo;
}

/* Queues what the device lacks of the range, and marks it resident. */
static bool plan_upload(struct ofl_space *space, struct ofl_range rest, unsigned twin,
                        ofl_spans *plan)
{
    unsigned before = 0;
    for (struct ofl_span part; ofl_map_take(&space->states, &rest, &part); before = part.value) {
        /* A clean copy with no twin goes again: the host's bytes may have changed since. */
        if (part.value && (!twin || part.value != OFL_RESIDENT))
            continue;
        if (!ofl_back(space, part.range))
            return false;
        if (cut_at_protection(&part.range, &rest)) {
            ofl_map_set(&space->states, part.range, OFL_RESIDENT | OFL_PROTECTED);
            ofl_watch(&space->filter, part.range, false);
            continue;
        }
        /* So a small hole among twins, such as a ghost cell, gets one now. */
        bool is_hole = ofl_size(part.range) < OFL_KIB && !ofl_is_empty(rest);
        part.value = OFL_RESIDENT | twin | (is_hole ? before & OFL_TWIN : 0);
        if ((part.value & OFL_TWIN) && !ofl_make_twin(space, part.range))
            return false;
        ofl_map_set(&space->states, part.range, part.value);
        ofl_watch(&space->filter, part.range, false);
        OFL_PUSH(plan, part);
    }
    return true;
}

static bool is_resident(const struct ofl_space *space, struct ofl_range rest)
{
    for (struct ofl_span part; ofl_map_take(&space->states, &rest, &part);)
        if (!part.value)
            return false;
    return true;
}

/* Of a range whose runs are overwritten, only the gaps need to be there. */
static bool plan_gaps(struct ofl_space *space, const struct ofl_footprint *footprint,
                      ofl_spans *plan)
{
    if (is_resident(space, footprint->range))
        return true;
    bool good = ofl_back(space, footprint->range);
    for (uintptr_t at = footprint->range.lo;
         good && footprint->period && at + footprint->run < footprint->range.hi;
         at += footprint->period)
        good = plan_upload(space, (struct ofl_range){at + footprint->run, at + footprint->period},
                           0, plan);
    return good;
}

static bool plan_footprint(struct ofl_space *space, const struct ofl_footprint *footprint,
                           ofl_spans *plan)
{
    bool spares_upload = (footprint->flags & OFL_FOOTPRINT_EXACT) &&
                         !(footprint->flags & OFL_FOOTPRINT_READ) &&
                         (!footprint->period || footprint->run >= OFL_KIB);
    return spares_upload ? plan_gaps(space, footprint, plan)
                         : plan_upload(space, footprint->range, 0, plan);
}

bool ofl_may_miss_fault(const ofl_footprints *footprints)
{
    if (!(ofl_handled_signals & OFL_SIGNAL_BIT(SIGSEGV)))
        return false;
    for (const struct ofl_footprint *footprint = footprints->items;
         footprint < footprints->items + footprints->count; footprint++)
        if (!ofl_is_empty(
                ofl_first_protected(footprint->range, footprint->flags & OFL_FOOTPRINT_WRITE)))
            return true;
    return false;
}

/* Marks what has been planned for the footprint, from `first` on. */
static void mark_doubts(const struct ofl_footprint *footprint, ofl_spans *plan, size_t first)
{
    for (size_t k = first; (footprint->flags & OFL_FOOTPRINT_DOUBTFUL) && k < plan->count; k++)
        plan->items[k].value |= OFL_MAY_FAULT;
}

bool ofl_device_acquire(struct ofl_space *space, const ofl_footprints *footprints)
{
    if (ofl_may_miss_fault(footprints)) {
        snprintf(ofl_device_error, sizeof ofl_device_error,
                 "its data has protected pages, and the program handles SIGSEGV");
        return false;
    }
    ofl_spans plan = {0};
    bool good = true;
    for (size_t k = 0; good && k < footprints->count; k++) {
        size_t first = plan.count;
        if (needs_twin(space, &footprints->items[k]))
            good = plan_upload(space, footprints->items[k].range, OFL_TWIN, &plan);
        mark_doubts(&footprints->items[k], &plan, first);
    }
    for (size_t k = 0; good && k < footprints->count; k++) {
        size_t first = plan.count;
        good = plan_footprint(space, &footprints->items[k], &plan);
        mark_doubts(&footprints->items[k], &plan, first);
    }
    if (plan.count)
        ofl_transfer(space, OFL_TO_DEVICE, &plan, ofl_stage_upload);
    free(plan.items);
    memset(&space->clear, 0, sizeof space->clear);
    return good;
}

static void mark_dirty(struct ofl_space *space, const struct ofl_footprint *footprint)
{
    unsigned dirty =
        OFL_RESIDENT | OFL_DIRTY | (footprint->flags & OFL_FOOTPRINT_POINTERS ? OFL_POINTERS : 0);
    struct ofl_range rest = footprint->range;
    for (struct ofl_span part; ofl_map_take(&space->states, &rest, &part);) {
        unsigned state = dirty;
        if (part.value & OFL_PROTECTED)
            continue;
        /* Short rows known to be written would save little, and cut the map into many spans. */
        bool is_short = ofl_size(part.range) < OFL_PAGE;
        if (!is_whole_write(footprint))
            state |= part.value | ((part.value & OFL_DIRTY) && !is_short ? 0 : OFL_INEXACT);
        else if (is_short)
            state |= part.value & OFL_INEXACT;
        if (state != part.value)
            ofl_map_set(&space->states, part.range, state);
        if (!(part.value & OFL_DIRTY))
            ofl_watch(&space->filter, part.range, true);
    }
    ofl_contents_change(&space->versions, footprint->range);
    if (footprint->flags & OFL_FOOTPRINT_POINTERS)
        pointers_change(space, footprint->range);
}

void ofl_device_commit(struct ofl_space *space, const ofl_footprints *footprints)
{
    space->kernels_running = true;
    ofl_restart_misses(&space->misses);
    memset(&space->clear, 0, sizeof space->clear); /* guards run during a loan */
    for (size_t k = 0; k < footprints->count; k++) {
        ofl_log_work(&space->order, footprints->items[k].range,
                     footprints->items[k].flags & OFL_FOOTPRINT_WRITE);
        if (footprints->items[k].flags & OFL_FOOTPRINT_WRITE)
            mark_dirty(space, &footprints->items[k]);
    }
    bool keeps_nothing = ofl_is_on_foreign_stack();
    for (size_t k = 0; k < footprints->count; k++)
        if (keeps_nothing || (footprints->items[k].flags & OFL_FOOTPRINT_TRANSIENT))
            ofl_host_acquire_range(space, footprints->items[k].range,
                                   OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_POINTERS);
    struct ofl_range kept = ofl_kept_memory();
    if (!ofl_is_empty(kept) && ofl_map_any(&space->states, kept, OFL_RESIDENT))
        ofl_host_acquire_range(space, kept, OFL_FOOTPRINT_WRITE);
}

/* ---- The host's side ---- */

/* Queues the parts of the range that have any of the marks, and marks them clean. */
static void plan_download(struct ofl_space *space, struct ofl_range rest, unsigned marks,
                          ofl_spans *plan)
{
    for (struct ofl_span part; ofl_map_take(&space->states, &rest, &part);)
        if (part.value & marks) {
            OFL_PUSH(plan, part);
            ofl_map_set(&space->states, part.range, part.value & (OFL_RESIDENT | OFL_TWIN));
        }
}

static void run_download(struct ofl_space *space, ofl_spans *plan)
{
    if (plan->count)
        ofl_transfer(space, OFL_TO_HOST, plan, ofl_stage_download);
    free(plan->items);
}

/* Takes the footprint's next run that meets resident bytes, or all its range if the runs are dense.
 */
static bool next_run(const struct ofl_space *space, const struct ofl_footprint *footprint,
                     uintptr_t *at, struct ofl_range *run)
{
    struct ofl_span span;
    if (*at >= footprint->range.hi || !ofl_map_next(&space->states, *at, &span) ||
        span.range.lo >= footprint->range.hi)
        return false;
    if (footprint->period < DENSE_PERIOD) {
        *run = footprint->range;
        *at = run->hi;
        return true;
    }
    if (span.range.lo > *at)
        *at += (span.range.lo - *at) / footprint->period * footprint->period;
    *run = (struct ofl_range){*at, *at + footprint->run};
    *at += footprint->period;
    return true;
}

/* Not if a signal handler could look at the bytes before that, or jump away from it. */
static bool host_overwrites(const struct ofl_footprint *footprint)
{
    return (footprint->flags & OFL_FOOTPRINT_EXACT) && !(footprint->flags & OFL_FOOTPRINT_READ) &&
           (!footprint->period || footprint->period >= DENSE_PERIOD) && !ofl_has_async_handlers();
}

bool ofl_needs_download(const struct ofl_space *space, const struct ofl_footprint *footprint)
{
    return !host_overwrites(footprint) && ofl_map_any(&space->states, footprint->range, OFL_DIRTY);
}

void ofl_host_acquire(struct ofl_space *space, const ofl_footprints *footprints)
{
    ofl_spans plan = {0};
    struct ofl_range run;
    for (const struct ofl_footprint *footprint = footprints->items;
         footprint < footprints->items + footprints->count; footprint++)
        if (ofl_needs_download(space, footprint))
            for (uintptr_t at = footprint->range.lo; next_run(space, footprint, &at, &run);)
                plan_download(space, run, OFL_DIRTY, &plan);
    run_download(space, &plan);

    for (const struct ofl_footprint *footprint = footprints->items;
         footprint < footprints->items + footprints->count; footprint++) {
        if (footprint->flags & OFL_FOOTPRINT_WRITE)
            for (uintptr_t at = footprint->range.lo; next_run(space, footprint, &at, &run);) {
                ofl_map_set(&space->states, run, 0);
                ofl_contents_change(&space->versions, run);
            }
        if (footprint->flags & OFL_FOOTPRINT_POINTERS)
            pointers_change(space, footprint->range);
    }
}

void ofl_host_acquire_range(struct ofl_space *space, struct ofl_range range,
                            unsigned footprint_flags)
{
    struct ofl_footprint footprint = {.range = range, .flags = footprint_flags};
    ofl_host_acquire(space, &(ofl_footprints){&footprint, 1, 1});
}

void ofl_start_downloads(struct ofl_space *space, const ofl_ranges *ranges)
{
    ofl_spans plan = {0};
    for (size_t k = 0; k < ranges->count; k++)
        plan_download(space, ranges->items[k], OFL_DIRTY, &plan);
    if (plan.count)
        ofl_start_download(space, &plan, ofl_stage_download);
    free(plan.items);
}

void ofl_watch_pointers(struct ofl_space *space, struct ofl_range range)
{
    ofl_map_set(&space->scanned, range, 1);
    ofl_watch(&space->filter, range, false);
    memset(&space->clear, 0, sizeof space->clear);
}

void ofl_acquire_pointers(struct ofl_space *space, struct ofl_range range)
{
    ofl_spans plan = {0};
    plan_download(space, range, OFL_POINTERS, &plan);
    run_download(space, &plan);
    ofl_watch_pointers(space, range);
}

void ofl_forget(struct ofl_space *space, struct ofl_range range)
{
    /* A cached closure may name this range, whether or not it was scanned. */
    if (!ofl_map_is_empty(&space->scanned) && ofl_map_any(&space->states, range, OFL_RESIDENT))
        pointers_change(space, OFL_EVERYWHERE);
    pointers_change(space, range);
    ofl_map_set(&space->states, range, 0);
    ofl_contents_change(&space->versions, range);
    ofl_drop_twin(space, range);
}

void ofl_write_back(struct ofl_space *space)
{
    ofl_host_acquire_range(space, OFL_EVERYWHERE, OFL_FOOTPRINT_READ);
    ofl_await_kernels(space);
}

/* Code without guards may start a thread, unload a library, or change files and mappings. */
static void forget_surroundings(struct ofl_space *space)
{
    pointers_change(space, OFL_EVERYWHERE);
    ofl_forget_process_state(space);
    ofl_mappings_changed();
}

void ofl_flush(struct ofl_space *space)
{
    ofl_write_back(space);
    ofl_map_clear(&space->states);
    ofl_contents_change(&space->versions, OFL_EVERYWHERE);
    forget_surroundings(space);
}

void ofl_give_up(struct ofl_space *space, struct ofl_range range)
{
    ofl_host_acquire_range(space, range,
                           OFL_FOOTPRINT_READ | OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_POINTERS);
    ofl_contents_change(&space->versions, range);
}

void ofl_flush_unretained(struct ofl_space *space)
{
    if (ofl_map_is_empty(&space->retained)) {
        ofl_flush(space);
        return;
    }
    struct ofl_range rest = OFL_EVERYWHERE;
    for (struct ofl_span part; ofl_map_take(&space->retained, &rest, &part);)
        if (!part.value)
            ofl_give_up(space, part.range);
    ofl_await_kernels(space);
    forget_surroundings(space);
}

void ofl_check_mapped_files(struct ofl_space *space)
{
    if (!space->has_synchronized)
        return;
    unsigned version = ofl_mapped_files_version();
    if (version != space->mapped_files_version)
        ofl_flush(space);
    space->mapped_files_version = version;
    space->has_synchronized = false;
}

bool ofl_states_are_valid(const struct ofl_space *space)
{
    for (struct ofl_span span = {0}, part; ofl_map_next(&space->states, span.range.hi, &span);) {
        if (!(span.value & OFL_RESIDENT) ||
            ((span.value & (OFL_INEXACT | OFL_POINTERS)) && !(span.value & OFL_DIRTY)) ||
            ((span.value & OFL_PROTECTED) && (span.value & OFL_DIRTY)) ||
            !ofl_is_marked(&space->filter, span.range,
                           span.value & OFL_DIRTY ? OFFLOAD_MARK_READ : OFFLOAD_MARK_WRITE))
            return false;
        for (struct ofl_range rest = span.range; ofl_map_take(&space->backed, &rest, &part);)
            if (!part.value)
                return false;
    }
    return true;
}
