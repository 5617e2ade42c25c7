/* Serves a guard in machine code, through the entry points that guards in GIMPLE call. */
#include "entry/trampolines.h"

#include <errno.h>
#include <string.h>

#include "base/settings.h"
#include "base/signals.h"
#include "base/unpack.h"

/* Only a report or a trace shows a site, so nothing is spent on making it quick to find. */
static const char *find_site(const ofl_guard *guard)
{
    static const uint64_t mark = OFFLOAD_SITES_MARK;
    const char *at = (const char *)guard;
    while (memcmp(at, &mark, sizeof mark) != 0)
        at++;
    int32_t distance;
    at += sizeof mark;
    memcpy(&distance, at, sizeof distance);
    return ofl_unpack_site((const struct offload_packed *)(at + distance), guard->site);
}

static const char *site_of(const ofl_guard *guard)
{
    enum { BUCKETS = 1021 };
    static struct site {
        struct site *next;
        const ofl_guard *guard;
        const char *text;
    } * _Atomic sites[BUCKETS];
    if (!ofl_settings()->measures)
        return "(host code)";
    struct site *_Atomic *bucket = &sites[(uintptr_t)guard % BUCKETS], *site;
    for (site = *bucket; site; site = site->next)
        if (site->guard == guard)
            return site->text;
    site = ofl_allocate(1, sizeof *site);
    *site = (struct site){NULL, guard, find_site(guard)};
    while (!atomic_compare_exchange_weak(bucket, &site->next, site))
        ;
    return site->text;
}

void ofl_serve_guard(const struct ofl_guarded *guarded)
{
    OFL_HOLD_SIGNALS;
    if (!offload_v2_resident)
        return;
    int saved_errno = errno;
    const ofl_guard *guard = ofl_guard_of(guarded);
    const char *site = site_of(guard);
    errno = saved_errno;
    struct ofl_range range = ofl_guarded_range(guarded);
    switch (ofl_guard_kind(guard)) {
    case OFFLOAD_GUARD_STRING:
        offload_v2_touch(guarded->address, SIZE_MAX, OFFLOAD_READ | OFFLOAD_STRING, site);
        break;
    case OFFLOAD_GUARD_CALL:
        offload_v2_call(guarded->address, site);
        break;
    case OFFLOAD_GUARD_RETURN:
        offload_v2_leave(site);
        break;
    case OFFLOAD_GUARD_ANYTHING:
        offload_v2_call(NULL, site);
        break;
    case OFFLOAD_GUARD_VOLATILE:
        offload_v2_synchronize(site);
        break;
    case OFFLOAD_GUARD_END:
        offload_v2_forget(guarded->address, ofl_size(range));
        break;
    default:
        offload_v2_touch((const void *)range.lo, ofl_size(range), ofl_guard_flags(guard), site);
    }
}
