/* An output that was left on the device must be fetched twice in a row before it is expected again,
 * so the last step of a time loop does not mislead the first step of the next. */
#include "coherence/demand.h"

enum { AFTER_A_MISS = -1 };

/* Reading clean data leaves no trace, so a download that nobody asked for proves nothing.  Now and
 * then the output stays on the device, to see if the host still comes for it. */
static bool is_trial(int streak)
{
    return streak == 4 || streak == 16 || streak % 64 == 0;
}

static struct ofl_watch *watch_of(struct ofl_demand *demand, struct ofl_output output)
{
    for (int k = 0; k < OFL_WATCHES; k++)
        if (demand->watches[k].access == output.access)
            return &demand->watches[k];
    struct ofl_watch *fresh = &demand->watches[demand->turn++ % OFL_WATCHES];
    *fresh =
        (struct ofl_watch){.access = output.access, .run = output.run, .streak = output.hinted};
    return fresh;
}

bool ofl_expect_fetch(struct ofl_demand *demand, struct ofl_output output)
{
    struct ofl_watch *watch = watch_of(demand, output);
    if (watch->run != output.run) {
        int streak =
            2 * watch->fetched >= watch->written ? watch->streak % (1 << 30) + 1 : AFTER_A_MISS;
        *watch = (struct ofl_watch){.access = output.access, .run = output.run, .streak = streak};
    }
    for (struct ofl_watch *other = demand->watches; other < demand->watches + OFL_WATCHES; other++)
        if (other != watch && ofl_contains(output.range, other->range))
            other->range = (struct ofl_range){0, 0};
    watch->range = ofl_is_empty(watch->range)
                       ? output.range
                       : (struct ofl_range){ofl_min(watch->range.lo, output.range.lo),
                                            ofl_max(watch->range.hi, output.range.hi)};
    watch->written += ofl_size(output.range);
    return watch->streak > 0 && !is_trial(watch->streak);
}

void ofl_note_fetch(struct ofl_demand *demand, struct ofl_range range)
{
    for (int k = 0; k < OFL_WATCHES; k++)
        demand->watches[k].fetched += ofl_size(ofl_intersect(demand->watches[k].range, range));
}
