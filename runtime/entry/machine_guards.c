/* Serves a guard in machine code, through the entry points that guards in GIMPLE call. */
#include "entry/trampolines.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/signals.h"

/* Reports keep a site's text, so each is spelled out once and never freed. */
struct site {
    struct site *next;
    const char *pattern;
    unsigned line;
    char text[];
};

static struct site *spell_site(const char *pattern, unsigned line)
{
    size_t room = strlen(pattern) + sizeof "4294967295";
    struct site *site = malloc(sizeof *site + room);
    if (!site)
        ofl_die("out of host memory");
    const char *gap = strrchr(pattern, '\n');
    *site = (struct site){NULL, pattern, line};
    snprintf(site->text, room, "%.*s%u%s", (int)(gap - pattern), pattern, line, gap + 1);
    return site;
}

static const char *site_of(const ofl_guard *guard)
{
    enum { BUCKETS = 1021 };
    static struct site *_Atomic sites[BUCKETS];
    const char *pattern = (const char *)guard + guard->site;
    struct site *_Atomic *bucket = &sites[((uintptr_t)pattern + guard->line) % BUCKETS], *site;
    for (site = *bucket; site; site = site->next)
        if (site->pattern == pattern && site->line == guard->line)
            return site->text;
    site = spell_site(pattern, guard->line);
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
    switch (guard->kind) {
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
    default:
        offload_v2_touch(guarded->address, ofl_guarded_size(guarded), guard->flags, site);
    }
}
