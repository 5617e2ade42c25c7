/* Reads the kernel's list of mappings, and keeps it until told that it may have changed.
 * /proc/self/maps is empty once the main thread has ended. */
#include "memory/mappings.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards `known` */
static struct ofl_map known = {.keep_apart = true};
static _Atomic bool current;

struct mapping {
    struct ofl_range range;
    char access[5], name[256];
};

/* Whether one object may lie across the two.  madvise splits a mapping, as NumPy's does just after
 * the start of a large array; and a variable may straddle the end of .data and the start of .bss.
 */
static bool continues(const struct mapping *before, const struct mapping *after)
{
    return before->range.hi == after->range.lo && strcmp(before->access, after->access) == 0 &&
           (strcmp(before->name, after->name) == 0 || (*before->name == '/' && !*after->name));
}

static void read_mappings(void)
{
    FILE *file = fopen("/proc/thread-self/maps", "rec"); /* no cancellation point */
    if (!file)
        ofl_die("cannot read /proc/thread-self/maps: %s", strerror(errno));
    current = true;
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
                        OFL_UNIT_LOOSE | (changes_unseen ? OFL_UNIT_TRANSIENT : 0));
    }
    free(line);
    fclose(file);
}

bool ofl_next_mapping(struct ofl_range range, struct ofl_unit *mapping)
{
    struct ofl_span span;
    pthread_mutex_lock(&lock);
    if (!current)
        read_mappings();
    bool found = ofl_map_next(&known, range.lo, &span) && span.range.lo < range.hi;
    pthread_mutex_unlock(&lock);
    if (found)
        *mapping = (struct ofl_unit){span.range, span.value};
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
