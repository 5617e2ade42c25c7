/* Guards report calls only while something is resident.  So a watch keeps a canary resident: a word
 * that nothing reads or writes, and that is never copied.  Whatever empties the device takes it. */
#include "coherence/watch.h"

#include "base/local.h"
#include "coherence/backing.h"
#include "coherence/coherence.h"

static struct ofl_local own_number = {.size = sizeof(uint64_t)};
static struct ofl_range canary;

/* On a page of its own, so that no range of the program's holds it. */
static void make_canary(void)
{
    canary = ofl_range_at(ofl_map_pages(OFL_PAGE), sizeof(uint64_t));
}

static bool place_canary(struct ofl_space *space)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_canary);
    if (!ofl_back(space, canary))
        return false;
    ofl_map_set(&space->states, canary, OFL_RESIDENT);
    ofl_watch(&space->filter, canary, false);
    return true;
}

uint64_t ofl_current_watch(const struct ofl_space *space)
{
    const uint64_t *number = ofl_local_if_any(&own_number);
    return number && ofl_map_any(&space->states, canary, OFL_RESIDENT) ? *number : 0;
}

uint64_t ofl_begin_watch(struct ofl_space *space)
{
    static _Atomic uint64_t begun;
    if (!place_canary(space))
        return 0;
    return *(uint64_t *)ofl_local(&own_number) = ++begun;
}

void ofl_resume_watch(struct ofl_space *space)
{
    place_canary(space);
}
