/* Reads the kernel's list of mappings, and keeps it until told that it may have changed.
 * /proc/self/maps is empty once the main thread has ended. */
#include "memory/mappings.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/map.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next two */
static struct ofl_map known = {.keep_apart = true};
static void *known_break; /* the heap grows and shrinks unannounced */
static _Atomic bool current;

/* Beside the unit's flags: the mapping is of a file, and may reach past its end. */
enum { UNPROBED = 2 * OFL_UNIT_TRANSIENT };

struct mapping {
    struct ofl_range range;
    char access[5], name[256];
};

/* The kernel reads a signal mask before it finds that the request makes no sense. */
static bool is_readable(uintptr_t page)
{
    int saved_errno = errno;
    bool faults =
        syscall(SYS_rt_sigprocmask, -1, page, NULL, sizeof(uint64_t)) != 0 && errno == EFAULT;
    errno = saved_errno;
    return !faults;
}

/* A device's memory must not be read for nothing. */
static bool is_file(const char *name)
{
    return *name == '/' && (strncmp(name, "/dev/", 5) != 0 || strncmp(name, "/dev/shm/", 9) == 0);
}

/* Whether one object may lie across the two.  madvise splits a mapping, as NumPy's does just after
 * the start of a large array; and a variable may straddle the end of .data and the start of .bss.
 */
static bool continues(const struct mapping *before, const struct mapping *after)
{
    return before->range.hi == after->range.lo && strcmp(before->access, after->access) == 0 &&
           (strcmp(before->name, after->name) == 0 ||
            (is_file(before->name) && !*after->name && is_readable(before->range.hi - OFL_PAGE)));
}

static void read_mappings(void)
{
    FILE *file = fopen("/proc/thread-self/maps", "rec"); /* no cancellation point */
    if (!file)
        ofl_die("cannot read /proc/thread-self/maps: %s", strerror(errno));
    current = true;
    known_break = sbrk(0);
    ofl_map_clear(&known);
    char *line = NULL, *end;
    struct mapping last = {0};
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        struct mapping this = {.range.lo = strtoul(line, &end, 16)};
        this.range.hi = strtoul(end + 1, &end, 16);
        sscanf(end, "%4s %*s %*s %*s %255[^\n]", this.access, this.name);
        if (continues(&last, &this))
            this.range.lo = last.range.lo;
        last = this;
        bool changes_unseen = this.access[3] == 's' || strstr(this.name, "[stack]");
        if (this.access[0] == 'r' && !strstr(this.name, "[vvar") &&
            !strstr(this.name, "/dev/nvidia"))
            ofl_map_set(&known, this.range,
                        OFL_UNIT_LOOSE | (changes_unseen ? OFL_UNIT_TRANSIENT : 0) |
                            (is_file(this.name) ? UNPROBED : 0));
    }
    free(line);
    fclose(file);
}

/* Cuts off the pages beyond the file's end, where a read raises SIGBUS.  The file may yet grow. */
static void probe(struct ofl_span *span)
{
    span->value &= ~UNPROBED;
    if (is_readable(span->range.hi - OFL_PAGE)) {
        ofl_map_set(&known, span->range, span->value);
        return;
    }
    for (uintptr_t good = span->range.lo; good < span->range.hi;) {
        uintptr_t middle = (good + (span->range.hi - good) / 2) & -OFL_PAGE;
        if (is_readable(middle))
            good = middle + OFL_PAGE;
        else
            span->range.hi = middle;
    }
}

bool ofl_next_mapping(struct ofl_range range, struct ofl_unit *mapping)
{
    bool found = false;
    pthread_mutex_lock(&lock);
    if (!current || known_break != sbrk(0))
        read_mappings();
    for (struct ofl_span span;
         !found && ofl_map_next(&known, range.lo, &span) && span.range.lo < range.hi;) {
        uintptr_t end = span.range.hi;
        if (span.value & UNPROBED)
            probe(&span);
        found = !ofl_is_empty(ofl_intersect(span.range, range));
        if (found)
            *mapping = (struct ofl_unit){span.range, span.value};
        range.lo = end;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void ofl_mappings_changed(void)
{
    current = false;
}

static void start_afresh(void)
{
    pthread_mutex_init(&lock, NULL);
    known = (struct ofl_map){.keep_apart = true};
    current = false;
}

__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, start_afresh);
}
