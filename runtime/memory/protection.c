/* Interposes mprotect.  Pages may be opened again, or unmapped and reused, so what it notes are
 * only suspects, and the kernel's list of mappings has the last word. */
#include "memory/protection.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#include "base/interpose.h"
#include "base/lock.h"
#include "base/map.h"
#include "memory/mappings.h"

OFL_DEFINE_LOCK(lock); /* guards `suspects` */
static struct ofl_map suspects;
static atomic_bool has_suspects;

/* Even a call that fails may have changed some pages.  The runtime maps its own pages under any
 * lock, this one included, so granting rights takes none. */
static int note_protection(const void *address, size_t size, int rights, int result)
{
    struct ofl_range pages = ofl_range_at(address, size);
    if ((~rights & (PROT_READ | PROT_WRITE)) && pages.hi <= OFL_ADDRESS_END) {
        int saved_errno = errno;
        take_lock();
        ofl_map_set(&suspects, ofl_widen(pages, OFL_PAGE), 1);
        has_suspects = true;
        drop_lock();
        errno = saved_errno;
    }
    if (has_suspects)
        ofl_mappings_changed();
    return result;
}

static int protect(void *address, size_t size, int rights)
{
    return note_protection(address, size, rights, OFL_NEXT(mprotect)(address, size, rights));
}

static int protect_with_key(void *address, size_t size, int rights, int key)
{
    return note_protection(address, size, rights,
                           OFL_NEXT(pkey_mprotect)(address, size, rights, key));
}

OFL_INTERPOSE(mprotect, protect);
OFL_INTERPOSE(pkey_mprotect, protect_with_key);

static struct ofl_range first_suspect(struct ofl_range range)
{
    struct ofl_span span;
    take_lock();
    bool found = ofl_map_next(&suspects, range.lo, &span);
    drop_lock();
    return found ? ofl_intersect(span.range, range) : (struct ofl_range){0, 0};
}

struct ofl_range ofl_first_protected(struct ofl_range range, bool write)
{
    for (struct ofl_range suspect; has_suspects && !ofl_is_empty(suspect = first_suspect(range));
         range.lo = suspect.hi) {
        struct ofl_range denied = ofl_first_denied(suspect, write);
        if (!ofl_is_empty(denied))
            return denied;
    }
    return (struct ofl_range){0, 0};
}

__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
}
