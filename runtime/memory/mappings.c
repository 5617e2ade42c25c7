/* Reads /proc/self/maps, and keeps it until told that it may have changed. */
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

static void read_mappings(void)
{
    FILE *file = fopen("/proc/self/maps", "re");
    if (!file)
        ofl_die("cannot read /proc/self/maps: %s", strerror(errno));
    current = true;
    ofl_map_clear(&known);
    char *line = NULL, *end;
    struct ofl_range data = {0, 0}; /* the last mapping, if it was a file's writable data */
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        struct ofl_range range = {strtoul(line, &end, 16), 0};
        range.hi = strtoul(end + 1, &end, 16);
        bool is_file = strchr(end, '/');
        /* One variable may lie across the end of .data's pages and the start of .bss's. */
        if (range.lo == data.hi && !is_file && !strchr(end, '[') && !strncmp(end, " rw-p", 5))
            range.lo = data.lo;
        data = is_file && !strncmp(end, " rw-p", 5) ? range : (struct ofl_range){0, 0};
        bool changes_unseen = end[4] == 's' || strstr(end, "[stack]");
        if (end[1] == 'r' && !strstr(end, "[vvar") && !strstr(end, "/dev/nvidia"))
            ofl_map_set(&known, range, OFL_UNIT_LOOSE | (changes_unseen ? OFL_UNIT_TRANSIENT : 0));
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
