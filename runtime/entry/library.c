/* Works out how far a library function will go in a string, a buffer or a list of them. */
#include "entry/library.h"

#include <limits.h>
#include <printf.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "coherence/access.h"
#include "memory/allocations.h"
#include "plan/shape.h"

/* Fetches a little at a time, so as not to pass the end of the string by much. */
static void touch_string(const char *text, size_t limit, const char *site)
{
    enum { STEP = 64 };
    if (ofl_string_passes_filter(&ofl_own_space->filter, text, limit))
        return;
    for (size_t at = 0, size; at < limit; at += size) {
        size = ofl_min(STEP - (uintptr_t)(text + at) % STEP, limit - at);
        ofl_touch(ofl_range_at(text + at, size), OFL_FOOTPRINT_READ, site);
        if (strnlen(text + at, size) < size)
            break;
    }
}

static void touch_onward(const void *address, unsigned footprint_flags, const char *site)
{
    struct ofl_allocation allocation;
    if (ofl_allocation_at((uintptr_t)address, &allocation))
        ofl_touch((struct ofl_range){(uintptr_t)address, allocation.range.hi}, footprint_flags,
                  site);
}

static void touch_vector(const struct iovec *parts, size_t count, unsigned footprint_flags,
                         const char *site)
{
    if (count > IOV_MAX) /* the call fails */
        return;
    ofl_touch(ofl_range_at(parts, count * sizeof *parts), OFL_FOOTPRINT_READ, site);
    for (size_t k = 0; k < count; k++)
        ofl_touch(ofl_range_at(parts[k].iov_base, parts[k].iov_len), footprint_flags, site);
}

void ofl_touch_argument(const void *address, size_t size, unsigned flags, const char *site)
{
    if (!address)
        return;
    if (flags & OFFLOAD_STRING)
        touch_string(address, size, site);
    else if (flags & OFFLOAD_VECTOR)
        touch_vector(address, size, ofl_footprint_flags(flags), site);
    else
        touch_onward(address, ofl_footprint_flags(flags), site);
}

/* The program may have given putenv its own strings, or set environ to its own array. */
void ofl_touch_environment(const char *site)
{
    ofl_touch(ofl_range_at(&environ, sizeof environ), OFL_FOOTPRINT_READ, site);
    for (char **entry = environ; entry; entry++) {
        ofl_touch(ofl_range_at(entry, sizeof *entry), OFL_FOOTPRINT_READ, site);
        if (!*entry)
            break;
        touch_string(*entry, SIZE_MAX, site);
    }
    const struct ofl_range zone[] = {ofl_range_at(tzname, sizeof tzname),
                                     ofl_range_at(&timezone, sizeof timezone),
                                     ofl_range_at(&daylight, sizeof daylight)};
    for (size_t k = 0; k < sizeof zone / sizeof *zone; k++)
        ofl_touch(zone[k], OFL_FOOTPRINT_READ | OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_POINTERS, site);
}

/* One from register_printf_type, whose size only its own function knows. */
static bool has_own_type(const int *types, size_t count)
{
    for (size_t k = 0; k < count; k++)
        if ((types[k] & ~PA_FLAG_MASK) >= PA_LAST)
            return true;
    return false;
}

void ofl_touch_formatted(const char *format, va_list arguments, const char *site)
{
    enum { MOST = 64 };
    int types[MOST] = {0};
    touch_string(format, SIZE_MAX, site);
    size_t count = parse_printf_format(format, MOST, types);
    if (count > MOST || has_own_type(types, count)) {
        ofl_touch(OFL_EVERYWHERE, OFL_FOOTPRINT_READ | OFL_FOOTPRINT_WRITE, site);
        return;
    }
    va_list rest;
    va_copy(rest, arguments);
    for (size_t k = 0; k < count; k++) {
        int type = types[k] & ~PA_FLAG_MASK;
        /* NOLINTBEGIN(bugprone-branch-clone): the types differ */
        if (types[k] & PA_FLAG_PTR) /* %n */
            ofl_touch(ofl_range_at(va_arg(rest, void *), sizeof(long long)),
                      OFL_FOOTPRINT_READ | OFL_FOOTPRINT_WRITE, site);
        else if (type == PA_STRING || type == PA_WSTRING) /* with a precision, it need not end */
            touch_onward(va_arg(rest, const void *), OFL_FOOTPRINT_READ, site);
        else if (type == PA_DOUBLE && (types[k] & PA_FLAG_LONG_DOUBLE))
            (void)va_arg(rest, long double);
        else if (type == PA_DOUBLE)
            (void)va_arg(rest, double);
        else /* an integer or a pointer takes one word */
            (void)va_arg(rest, long);
        /* NOLINTEND(bugprone-branch-clone) */
    }
    va_end(rest);
}
