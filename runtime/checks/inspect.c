/* Finds a verdict: among those that are kept, or by running the inspector where the region is
 * likely to run. */
#include "checks/inspect.h"

#include "base/settings.h"
#include "checks/admit.h"
#include "checks/verdicts.h"
#include "exec/attempt.h"
#include "exec/combine.h"
#include "exec/cpu.h"
#include "placement/estimate.h"
#include "placement/place.h"

/* An inspector that costs more than threads save in one run may still repay itself, since its
 * verdict is kept.  It may take this part of what they would have saved so far. */
#define PART_OF_SAVINGS 0.05

/* In operations, as the inspector's own work is. */
#define WORK_OF_A_TAG 2.0

/* Atomic updates take about this many times as long as plain ones. */
#define ATOMIC_SLOWDOWN 4.0

enum finding { FOUND, NOT_WORTH_IT, NO_ROOM };

/* For a run that can go to no GPU. */
static bool repays_on_cpu(struct ofl_run *run, double seconds, bool is_census)
{
    struct ofl_history *history = ofl_history_of(run);
    int workers = ofl_useful_workers(run);
    double alone = ofl_estimate_sequential(run);
    double saving =
        is_census ? (workers > 1) * alone * ATOMIC_SLOWDOWN / workers : alone - alone / workers;
    double savings = history->forgone_unchecked + saving;
    bool repays = seconds < saving || seconds < PART_OF_SAVINGS * savings;
    history->forgone_unchecked = repays ? 0 : savings;
    return repays;
}

static double seconds_on_cpu(struct ofl_run *run, const struct ofl_run *inspection,
                             const struct ofl_tags *tags)
{
    double work = ofl_work(inspection) + WORK_OF_A_TAG * (double)tags->count;
    return ofl_estimate_sequential(run) * work / ofl_work(run) / ofl_useful_workers(run);
}

static enum finding run_inspector(struct ofl_run *run, struct ofl_run *inspection,
                                  struct ofl_tags *tags, bool is_census)
{
    double seconds = seconds_on_cpu(run, inspection, tags), alone = ofl_estimate_sequential(run);
    double parallel = seconds + alone / ofl_useful_workers(run);
    inspection->side =
        ofl_prefers_gpu(run, ofl_lesser(parallel, alone)) ? OFFLOAD_GPU : OFFLOAD_CPU;
    inspection->frame.space = run->frame.space;
    if (inspection->side == OFFLOAD_CPU && !ofl_is_demanded(run) &&
        !repays_on_cpu(run, seconds, is_census))
        return NOT_WORTH_IT;
    if (!ofl_set_up_tags(tags))
        return NO_ROOM;
    inspection->tags = tags;
    ofl_start_results(inspection);
    if (inspection->side == OFFLOAD_GPU) {
        uint64_t launches = inspection->state->record->launches;
        enum ofl_attempt attempt = ofl_attempt_on_gpu(inspection, true);
        run->state->record->launches += inspection->state->record->launches - launches;
        if (attempt != OFL_NO_ROOM && !inspection->has_faulted)
            return FOUND;
        inspection->side = OFFLOAD_CPU;
        ofl_start_results(inspection);
    }
    ofl_clear_tags_on_host(tags);
    inspection->control.tags = (const struct offload_tags *)tags->workspace.lo;
    ofl_finish_on_cpu(inspection, 0, inspection->trips);
    return FOUND;
}

static enum finding find_verdict(struct ofl_run *run, const struct offload_inspector *inspector,
                                 struct ofl_tags *tags, unsigned *verdict,
                                 enum offload_device *side)
{
    struct ofl_interval values[inspector->region->summary.expression_count + 1];
    struct ofl_run inspection;
    ofl_open_inspection(&inspection, run, inspector, values);
    if (inspection.trips != run->trips ||
        ofl_failed_check(&inspection.frame, &inspection.state->program, inspection.region->checks))
        return NO_ROOM;
    ofl_choose_version(&inspection, false);
    ofl_fill_kernel_args(&inspection);
    struct ofl_question question = ofl_pose_question(&inspection, tags);
    enum finding finding = FOUND;
    if (!ofl_recall_verdict(&inspection, &question, verdict) &&
        (finding = run_inspector(run, &inspection, tags,
                                 inspector == &run->region->tracking.census)) == FOUND) {
        int word = inspection.region->verdict_word;
        *verdict = word == OFFLOAD_NONE ? 0 : (unsigned)inspection.totals[word];
        *side = inspection.side;
        if (!(*verdict & OFFLOAD_OVERWRITES_MEET)) /* which is of no use without the tags */
            ofl_keep_verdict(&inspection, &question, inspection.side, *verdict);
    }
    ofl_drop_question(&question);
    run->frame.closure = NULL; /* the inspector's may have taken its place */
    return finding;
}

bool ofl_inspect(struct ofl_run *run, enum ofl_tag_scope scope, struct ofl_tags *tags)
{
    unsigned verdict = 0;
    enum offload_device side = OFFLOAD_AUTO;
    *tags = ofl_plan_tags(run, scope);
    enum finding finding =
        find_verdict(run, &run->region->tracking.inspector, tags, &verdict, &side);
    if (finding == NOT_WORTH_IT)
        ofl_record_reason(run->state->record,
                          "checking its iterations costs more than threads save");
    else if (finding == NO_ROOM)
        ofl_tell_in_order(run, "there is no memory for checking that its iterations do not meet");
    run->control.verdict = verdict >> OFFLOAD_FIRST_SITE << OFFLOAD_FIRST_SITE;
    if (finding != FOUND || run->control.verdict)
        return false;
    if (verdict & OFFLOAD_OVERWRITES_MEET) {
        run->tags = tags;
        run->side = side;
        run->control.tags = (const struct offload_tags *)tags->workspace.lo;
    }
    return true;
}

bool ofl_take_census(struct ofl_run *run)
{
    const struct offload_inspector *census = &run->region->tracking.census;
    if (!census->region || run->tags || run->state->program.prints ||
        ofl_is_backing_off(&run->state->census) ||
        ofl_failed_check(&run->frame, &run->state->program, census->checks))
        return false;
    unsigned verdict = 0;
    enum offload_device side;
    struct ofl_tags tags = ofl_plan_tags(run, OFL_TAG_UPDATES);
    bool is_found = find_verdict(run, census, &tags, &verdict, &side) == FOUND;
    ofl_free_tags(run, &tags);
    if (is_found)
        ofl_note_outcome(&run->state->census, !verdict);
    return is_found && !verdict;
}
