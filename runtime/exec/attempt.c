/* After a run is undone, the loop as written makes all of its stores again.  So a checkpoint needs
 * only what the run both reads and writes; or under speculation, whose stores may have gone
 * anywhere, all that it may write.  So does a run that may stop, since the loop may never get to
 * them.  And a scan that is vetoed may have led to any store that is not certain.
 *
 * On the GPU, the host's copy is the checkpoint of what is not dirty.  The rest is copied within
 * the device.  Nothing is marked dirty until the verdict is in.
 */
#include "exec/attempt.h"

#include <stdlib.h>
#include <string.h>

#include "base/ranks.h"
#include "base/threads.h"
#include "coherence/backing.h"
#include "coherence/eviction.h"
#include "coherence/staging_ring.h"
#include "exec/absence.h"
#include "exec/arena.h"
#include "exec/bases.h"
#include "exec/cpu.h"
#include "exec/element.h"
#include "exec/gpu.h"
#include "exec/output.h"
#include "exec/tags.h"
#include "exec/workspace.h"
#include "memory/checkpoint.h"
#include "plan/closure.h"

static bool is_zero_extremum(const struct ofl_run *run, const struct offload_result *result)
{
    return (result->combiner == OFFLOAD_MIN || result->combiner == OFFLOAD_MAX) &&
           ofl_is_floating(result->type) &&
           ofl_read_floating(result->type, &run->totals[result->word]) == 0;
}

bool ofl_is_vetoed(const struct ofl_run *run)
{
    const struct offload_region *region = run->region;
    unsigned verdict = run->control.verdict;
    if (region->verdict_word != OFFLOAD_NONE)
        verdict |= (unsigned)run->totals[region->verdict_word];
    for (int k = 0; (verdict & OFFLOAD_NEGATIVE_ZERO) && k < region->result_count; k++)
        if (is_zero_extremum(run, &region->results[k]))
            return true;
    return verdict & OFFLOAD_VETO;
}

/* These come here even if they cannot fail: a scan cannot be cut into chunks, and each chunk would
 * launch every wave. */
static bool is_all_at_once(const struct ofl_run *run)
{
    return run->region->scan_count || ofl_count_waves(run);
}

static bool may_fail_on_gpu(struct ofl_run *run)
{
    const struct ofl_program *program = &run->state->program;
    return (run->version->flags & OFFLOAD_MAY_VETO) || run->tags || run->is_speculative ||
           program->recursive || program->prints || ofl_arena_bytes(run);
}

/* Merged.  The caller frees the items. */
static ofl_ranges find_at_risk(const struct ofl_run *run, const ofl_footprints *footprints)
{
    ofl_ranges written = ofl_written_by(footprints), read = {0};
    if (run->is_speculative || (run->version->flags & OFFLOAD_MAY_STOP))
        return written;
    for (size_t k = 0; k < footprints->count; k++)
        if ((footprints->items[k].flags & OFL_FOOTPRINT_READ) ||
            (run->region->scan_count && !(footprints->items[k].flags & OFL_FOOTPRINT_EXACT)))
            OFL_PUSH(&read, footprints->items[k].range);
    ofl_ranges_merge(&read, 0);
    ofl_ranges unread = ofl_ranges_without(&written, &read);
    ofl_ranges at_risk = ofl_ranges_without(&written, &unread);
    free(written.items);
    free(read.items);
    free(unread.items);
    return at_risk;
}

static bool has_anything_at_risk(struct ofl_run *run)
{
    ofl_footprints footprints = ofl_footprints_of(run, 0, run->trips);
    ofl_ranges at_risk = find_at_risk(run, &footprints);
    free(footprints.items);
    free(at_risk.items);
    return at_risk.count;
}

bool ofl_needs_attempt(struct ofl_run *run, enum offload_device side)
{
    const struct ofl_program *program = &run->state->program;
    bool stops = run->version->flags & OFFLOAD_MAY_VETO;
    if (side == OFFLOAD_GPU && (may_fail_on_gpu(run) || is_all_at_once(run)))
        return true;
    return (stops || run->region->verdict_word != OFFLOAD_NONE) &&
           (program->printing_callee || has_anything_at_risk(run));
}

bool ofl_can_resume_on_gpu(struct ofl_run *run)
{
    return !run->region->scan_count && !may_fail_on_gpu(run) &&
           !ofl_needs_attempt(run, OFFLOAD_CPU);
}

/* ---- On the GPU ---- */

static bool may_be_undone(struct ofl_run *run)
{
    return !is_all_at_once(run) || may_fail_on_gpu(run) ||
           run->region->verdict_word != OFFLOAD_NONE || ofl_must_try_bases(run);
}

/* Takes the ranges. */
static ofl_ranges dirty_parts_of(const struct ofl_space *space, ofl_ranges ranges)
{
    ofl_ranges dirty = {0};
    for (size_t k = 0; k < ranges.count; k++)
        for (struct ofl_span part; ofl_map_take(&space->states, &ranges.items[k], &part);)
            if (part.value & OFL_DIRTY)
                OFL_PUSH(&dirty, part.range);
    free(ranges.items);
    ofl_ranges_merge(&dirty, 0);
    return dirty;
}

static ofl_ranges find_to_save(struct ofl_run *run, const ofl_footprints *footprints)
{
    return may_be_undone(run) ? dirty_parts_of(run->frame.space, find_at_risk(run, footprints))
                              : (ofl_ranges){0};
}

static void copy_snapshot(struct ofl_space *space, const ofl_ranges *ranges, uintptr_t snapshot,
                          bool back)
{
    for (size_t k = 0; k < ranges->count; snapshot += ofl_size(ranges->items[k++])) {
        uintptr_t places[2] = {ofl_mirror(space, snapshot), ofl_mirror(space, ranges->items[k].lo)};
        space->device->copy(space->compute_stream, places[back], places[!back],
                            ofl_size(ranges->items[k]));
    }
}

/* What was not dirty is current on the host, and no longer on the device. */
static void drop_clean_parts(struct ofl_space *space, const ofl_footprints *footprints)
{
    ofl_ranges written = ofl_written_by(footprints);
    for (size_t k = 0; k < written.count; k++)
        for (struct ofl_span part; ofl_map_take(&space->states, &written.items[k], &part);)
            if (part.value && !(part.value & OFL_DIRTY))
                ofl_host_acquire_range(space, part.range, OFL_FOOTPRINT_WRITE);
            else
                ofl_contents_change(&space->versions, part.range);
    free(written.items);
}

/* Waits for the kernel, and returns its fault.  That of an earlier kernel stops the program. */
static enum offload_fault take_fault(struct ofl_run *run)
{
    struct ofl_space *space = run->frame.space;
    struct offload_mailbox *box = space->mailbox;
    space->device->await_stream(space->compute_stream);
    enum offload_fault fault =
        box->region == (uintptr_t)run->region ? box->fault : OFFLOAD_FAULT_NONE;
    if (fault == OFFLOAD_FAULT_CONFLICT)
        run->control.verdict |=
            1U << (OFFLOAD_FIRST_SITE + ofl_min(box->detail[0], OFFLOAD_MAX_SITES - 1));
    if (fault == OFFLOAD_FAULT_OUTSIDE)
        ofl_learn_base(run, (int)box->detail[0], box->detail[1]);
    if (fault == OFFLOAD_FAULT_ARENA)
        ofl_grow_arenas(run, box->detail[0]);
    bool has_stopped = box->stop;
    if (has_stopped) {
        space->device->download(space->compute_stream, &box->stop,
                                space->scratch + offsetof(struct offload_scratch, stop),
                                sizeof box->stop);
        space->device->await_stream(space->compute_stream);
        run->control.stop = box->stop;
        box->stop = 0;
    }
    if (fault ||
        has_stopped) { /* the threads that it ended have left the counters of blocks as they were */
        box->fault = OFFLOAD_FAULT_NONE;
        space->device->fill(space->compute_stream, space->scratch, 0,
                            offsetof(struct offload_scratch, output));
    }
    ofl_await_kernels(space);
    return fault;
}

static enum ofl_attempt judge(struct ofl_gpu_share *share)
{
    struct ofl_run *run = share->run;
    enum offload_fault fault = may_be_undone(run) ? take_fault(run) : OFFLOAD_FAULT_NONE;
    /* After a stop, the fault may be that of an iteration which the loop does not reach. */
    if ((fault == OFFLOAD_FAULT_STACK || fault == OFFLOAD_FAULT_OUTPUT) && !run->control.stop)
        return OFL_NO_ROOM;
    if (fault == OFFLOAD_FAULT_ARENA && !run->control.stop)
        return OFL_TO_REPEAT;
    run->control.verdict |= fault == OFFLOAD_FAULT_VETO ? OFFLOAD_VETO : 0;
    run->has_faulted = fault && !run->control.verdict;
    run->is_skewed = fault == OFFLOAD_FAULT_SKEW;
    if (fault || run->control.stop)
        return OFL_UNDONE;
    ofl_gpu_finish(share);
    return ofl_is_vetoed(run) ? OFL_UNDONE : OFL_DONE;
}

static bool make_room_for_all(struct ofl_run *run, const ofl_footprints *footprints,
                              struct ofl_range snapshot)
{
    ofl_footprints all = {0};
    for (size_t k = 0; k < footprints->count; k++)
        OFL_PUSH(&all, footprints->items[k]);
    if (run->tags)
        ofl_add_room_for_tags(run->tags, &all);
    if (!ofl_is_empty(snapshot))
        OFL_PUSH(&all, (struct ofl_footprint){.range = snapshot});
    bool fits = ofl_make_room(run->frame.space, &all);
    free(all.items);
    return fits;
}

static enum ofl_attempt launch_and_judge(struct ofl_gpu_share *share,
                                         const ofl_footprints *footprints, uintptr_t snapshot,
                                         bool clears_tags)
{
    struct ofl_run *run = share->run;
    struct ofl_space *space = run->frame.space;
    ofl_ranges saved = find_to_save(run, footprints);
    copy_snapshot(space, &saved, snapshot, false);
    if (clears_tags)
        ofl_clear_tags_on_device(space, run->tags);
    if (run->version->flags & OFFLOAD_GROUPS) {
        ofl_gpu_sort(share);
        ofl_clear_tags_on_device(space, run->tags);
    }
    run->is_attempt = true;
    ofl_gpu_launch(share, (struct ofl_iterations){0, run->trips}, &(ofl_footprints){0});
    enum ofl_attempt attempt = judge(share);
    if (attempt == OFL_DONE) {
        ofl_commit_region(&run->frame, &run->state->program, footprints);
        ofl_trust_bases(run);
    } else {
        copy_snapshot(space, &saved, snapshot, true);
        space->device->await_stream(space->compute_stream);
        drop_clean_parts(space, footprints);
        ofl_discard_output(run);
    }
    ofl_await_kernels(space);
    free(saved.items);
    return attempt;
}

static enum ofl_attempt attempt_once(struct ofl_run *run, bool clears_tags)
{
    struct ofl_space *space = run->frame.space;
    struct ofl_gpu_share share;
    if (ofl_gpu_begin(&share, run))
        return OFL_NO_ROOM;
    ofl_footprints footprints = {0};
    ofl_find_footprints(run, (struct ofl_iterations){0, run->trips}, &footprints);
    ofl_ranges dirty = find_to_save(run, &footprints);
    size_t own_at = /* past the snapshot */
        ofl_divide_up(ofl_ranges_size(&dirty), OFL_PAGE) * OFL_PAGE;
    size_t arenas_at = own_at + ofl_divide_up(share.workspace_bytes, OFL_PAGE) * OFL_PAGE;
    size_t bytes = arenas_at + share.all_arena_bytes;
    free(dirty.items);
    if (run->tags)
        ofl_add_table_footprint(run->tags, &footprints);

    struct ofl_range workspace = bytes ? ofl_take_workspace(bytes) : (struct ofl_range){0, 0};
    share.workspace = ofl_mirror(space, workspace.lo + own_at);
    share.arenas = ofl_mirror(space, workspace.lo + arenas_at);
    enum ofl_attempt attempt = OFL_NO_ROOM;
    if (ofl_size(workspace) >= bytes &&
        make_room_for_all(run, &footprints,
                          (struct ofl_range){workspace.lo, workspace.lo + bytes}) &&
        ofl_device_acquire(space, &footprints)) {
        attempt = launch_and_judge(&share, &footprints, workspace.lo, clears_tags);
        if (attempt == OFL_NO_ROOM)
            ofl_tell(run->state, "this region runs on the CPU: %s",
                     run->state->program.recursive && !run->state->program.prints
                         ? "its recursion is too deep for a GPU thread's stack"
                     : run->state->program.recursive
                         ? "its recursion or its output is too much for a GPU"
                         : "it prints more than a GPU can hold");
    } else if (!ofl_has_any_memory(space)) {
        ofl_do_without_gpu();
    } else if (!run->is_inspection) { /* which CPU threads can make for the GPU */
        ofl_tell(run->state, "this region runs on the CPU%s: %s",
                 ofl_may_miss_fault(&footprints)
                     ? ""
                     : ", because its data does not fit on the GPU at once",
                 ofl_device_error);
    }
    ofl_return_workspace(workspace);
    free(footprints.items);
    return attempt;
}

enum ofl_attempt ofl_attempt_on_gpu(struct ofl_run *run, bool clears_tags)
{
    enum ofl_attempt attempt = attempt_once(run, clears_tags);
    while (attempt == OFL_TO_REPEAT)
        attempt = attempt_once(run, clears_tags);
    return attempt;
}

/* ---- On the CPU ---- */

/* Restoring a byte that the run did not write would undo someone else's store. */
static bool can_restore(const ofl_footprints *footprints, const ofl_ranges *at_risk)
{
    for (const struct ofl_footprint *footprint = footprints->items;
         footprint < footprints->items + footprints->count; footprint++)
        if ((footprint->flags & OFL_FOOTPRINT_WRITE) &&
            ofl_ranges_meet(at_risk, footprint->range) &&
            (footprint->period || !(footprint->flags & OFL_FOOTPRINT_EXACT)) &&
            ((footprint->flags & (OFL_FOOTPRINT_LOOSE | OFL_FOOTPRINT_TRANSIENT)) || ofl_has_mpi ||
             !ofl_is_only_thread()))
            return false;
    return true;
}

enum ofl_attempt ofl_attempt_on_cpu(struct ofl_run *run)
{
    if (run->state->program.printing_callee || run->shares_atomics)
        return OFL_NO_ROOM;
    ofl_bring_data_home(run, 0, run->trips, true);
    ofl_footprints footprints = ofl_footprints_of(run, 0, run->trips);
    ofl_ranges at_risk = find_at_risk(run, &footprints);
    struct ofl_checkpoint saved = {0};
    if (can_restore(&footprints, &at_risk))
        saved = ofl_take_checkpoint(&at_risk, run->region->summary.node_count > 0);
    enum ofl_attempt attempt = OFL_NO_ROOM;
    if (saved.bytes) {
        ofl_run_on_cpu(run, 0, run->trips, ofl_useful_workers(run), NULL);
        attempt = ofl_is_vetoed(run) || run->control.stop ? OFL_UNDONE : OFL_DONE;
    }
    if (attempt == OFL_UNDONE)
        ofl_restore_checkpoint(&at_risk, saved);
    free(saved.bytes);
    free(at_risk.items);
    free(footprints.items);
    return attempt;
}
