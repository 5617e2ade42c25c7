/* While the inputs are resident, guards see every write to them, and a version tells that there has
 * been none.  Otherwise only a copy can. */
#include "checks/verdicts.h"

#include <stdlib.h>
#include <string.h>

#include "exec/cpu.h"
#include "memory/checkpoint.h"

enum { KEPT = 4 }; /* a time loop may take turns between a few arrays */
#define LARGEST_COPY (256 * OFL_MIB)

struct entry {
    struct ofl_question question;
    ofl_version version;
    struct ofl_checkpoint copy;
    unsigned verdict;
};

struct ofl_verdicts {
    struct entry entries[KEPT];
    unsigned turn;
};

/* A thread has them to itself until it puts them back.  Another that comes meanwhile finds none. */
static struct ofl_verdicts *take_verdicts(struct ofl_region_state *state)
{
    struct ofl_verdicts *verdicts = atomic_exchange(&state->verdicts, NULL);
    return verdicts ? verdicts : ofl_allocate(1, sizeof *verdicts);
}

static void clear(struct entry *entry)
{
    ofl_drop_question(&entry->question);
    free(entry->copy.bytes);
    *entry = (struct entry){0};
}

static void put_back(struct ofl_region_state *state, struct ofl_verdicts *verdicts)
{
    struct ofl_verdicts *other = atomic_exchange(&state->verdicts, verdicts);
    for (int k = 0; other && k < KEPT; k++)
        clear(&other->entries[k]);
    free(other);
}

static bool is_set_later(const struct offload_region *region, int kernel_arg)
{
    for (int k = 0; k < region->summary.access_count; k++) {
        int first = region->summary.accesses[k].bounds_arg;
        if (first != OFFLOAD_NONE && (kernel_arg == first || kernel_arg == first + 1))
            return true;
    }
    return kernel_arg == region->control_arg;
}

struct ofl_question ofl_pose_question(struct ofl_run *inspection, const struct ofl_tags *tags)
{
    const struct offload_region *region = inspection->region;
    struct ofl_question question = {0};
    ofl_footprints footprints = ofl_footprints_of(inspection, 0, inspection->trips);
    for (size_t k = 0; k < footprints.count; k++)
        OFL_PUSH(&question.inputs, footprints.items[k].range);
    free(footprints.items);
    ofl_ranges_merge(&question.inputs, 0);

    OFL_PUSH(&question.words, inspection->trips);
    for (int k = 0; k < region->kernel_arg_count; k++)
        OFL_PUSH(&question.words, is_set_later(region, k) ? 0 : inspection->kernel_args[k]);
    OFL_PUSH(&question.words, tags->ranges.count);
    for (size_t k = 0; k < tags->ranges.count; k++) {
        OFL_PUSH(&question.words, tags->ranges.items[k].lo);
        OFL_PUSH(&question.words, tags->ranges.items[k].hi);
        OFL_PUSH(&question.words, tags->ranges.items[k].first_tag);
    }
    for (size_t k = 0; k < question.inputs.count; k++) {
        OFL_PUSH(&question.words, question.inputs.items[k].lo);
        OFL_PUSH(&question.words, question.inputs.items[k].hi);
    }
    return question;
}

void ofl_drop_question(struct ofl_question *question)
{
    free(question->words.items);
    free(question->inputs.items);
    *question = (struct ofl_question){0};
}

static bool still_holds(struct ofl_run *inspection, const struct entry *entry)
{
    struct ofl_space *space = inspection->frame.space;
    if (!entry->copy.bytes)
        return space && ofl_is_current(&space->versions, entry->version);
    ofl_bring_data_home(inspection, 0, inspection->trips, false);
    return ofl_matches_checkpoint(&entry->question.inputs, entry->copy);
}

bool ofl_recall_verdict(struct ofl_run *inspection, const struct ofl_question *question,
                        unsigned *verdict)
{
    struct ofl_verdicts *verdicts = take_verdicts(inspection->state);
    bool found = false;
    for (struct entry *entry = verdicts->entries; entry < verdicts->entries + KEPT && !found;
         entry++) {
        if (entry->question.words.count != question->words.count ||
            memcmp(entry->question.words.items, question->words.items,
                   question->words.count * sizeof *question->words.items) != 0)
            continue;
        *verdict = entry->verdict;
        if (!(found = still_holds(inspection, entry)))
            clear(entry);
    }
    put_back(inspection->state, verdicts);
    return found;
}

static bool are_resident(const struct ofl_space *space, const ofl_ranges *ranges)
{
    for (size_t k = 0; k < ranges->count; k++) {
        struct ofl_range rest = ranges->items[k];
        for (struct ofl_span part; ofl_map_take(&space->states, &rest, &part);)
            if (!part.value)
                return false;
    }
    return true;
}

void ofl_keep_verdict(struct ofl_run *inspection, struct ofl_question *question,
                      enum offload_device side, unsigned verdict)
{
    struct ofl_space *space = inspection->frame.space;
    struct entry entry = {*question, .verdict = verdict};
    size_t bytes = ofl_ranges_size(&question->inputs);
    *question = (struct ofl_question){0};
    if (bytes && space && are_resident(space, &entry.question.inputs))
        entry.version = ofl_take_version(
            &space->versions, ofl_ranges_without(&entry.question.inputs, &(ofl_ranges){0}));
    else if (!bytes || (side == OFFLOAD_CPU && bytes <= LARGEST_COPY))
        entry.copy =
            ofl_take_checkpoint(&entry.question.inputs, inspection->region->summary.node_count > 0);
    struct ofl_verdicts *verdicts = take_verdicts(inspection->state);
    struct entry *place = verdicts->entries;
    while (place < verdicts->entries + KEPT && place->question.words.count)
        place++;
    if (place == verdicts->entries + KEPT)
        place = &verdicts->entries[verdicts->turn++ % KEPT];
    clear(place);
    *place = entry;
    put_back(inspection->state, verdicts);
}
