/* Reads the kernel's list of mappings, and keeps it until told that it may have changed.
 * /proc/self/maps is empty once the main thread has ended. */
#include "memory/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/map.h"
#include "memory/mapped_files.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next four */
static OFL_ARRAY(char) text;                             /* of the list, a string for each line */
static bool lists_queue;
static struct ofl_map known = {.keep_apart = true};
static void *known_break; /* the heap grows and shrinks unannounced */
static _Atomic bool current;

/* A span's value has the allocation's flags, these, and a place in `text`. */
enum {
    ALLOCATION_FLAGS = 0xf,
    READ_ONLY = 0x10,
    UNPROBED = 0x20,  /* the mapping is of a file, and may reach past its end */
    UNWATCHED = 0x40, /* it is a private one, and that file's name is at the place */
    PLACE_SHIFT = 7
};

struct mapping {
    struct ofl_range range;
    const char *access, *name;
    const char *first_name; /* that of the first mapping which this one continues, or its own */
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
    return before->range.hi == after->range.lo && strncmp(before->access, after->access, 4) == 0 &&
           (strcmp(before->name, after->name) == 0 ||
            (is_file(before->name) && !*after->name && is_readable(before->range.hi - OFL_PAGE)));
}

/* Not through a stream: a signal handler may have interrupted fopen. */
static bool read_text(void)
{
    int file = (int)syscall(SYS_open, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    long got = file < 0 ? -1 : 1;
    for (text.count = 0; got > 0; text.count += got > 0 ? got : 0) {
        if (text.capacity - text.count <= OFL_PAGE)
            text.items =
                ofl_reallocate(text.items, text.capacity = 2 * text.capacity + 4 * OFL_PAGE, 1);
        /* These calls are no cancellation points. */
        got = syscall(SYS_read, file, text.items + text.count, text.capacity - text.count - 1);
    }
    if (!got)
        text.items[text.count] = '\0';
    if (file >= 0)
        syscall(SYS_close, file);
    return !got;
}

/* As in "7f00-7f80 rw-p 00000000 08:01 1234    /name". */
static struct mapping parse_line(char *line)
{
    enum { FIELDS_BEFORE_NAME = 4 };
    struct mapping mapping = {.range.lo = strtoul(line, &line, 16)};
    mapping.range.hi = strtoul(line + 1, &line, 16);
    mapping.access = ++line;
    for (int k = 0; k < FIELDS_BEFORE_NAME; k++) {
        line += strcspn(line, " ");
        line += strspn(line, " ");
    }
    mapping.first_name = mapping.name = line;
    return mapping;
}

static unsigned value_of(const struct mapping *mapping)
{
    const char *name = mapping->first_name;
    if (mapping->access[0] != 'r' || strstr(name, "[vvar") || strstr(name, "/dev/nvidia"))
        return 0;
    bool changes_unseen = mapping->access[3] == 's' || strstr(name, "[stack]");
    unsigned value = OFL_ALLOCATION_LOOSE | (changes_unseen ? OFL_ALLOCATION_TRANSIENT : 0) |
                     (mapping->access[1] == 'w' ? 0 : READ_ONLY) | (is_file(name) ? UNPROBED : 0);
    if (is_file(name) && !changes_unseen && !strstr(name, "/anon_hugepage"))
        value |= UNWATCHED | (unsigned)(name - text.items) << PLACE_SHIFT;
    return value;
}

static bool names_queue(const char *list)
{
    return strstr(list, "[io_uring]") || strstr(list, "/[aio]") ||
           strstr(list, "/dev/infiniband/") || strstr(list, "[vfio-device]");
}

/* There may be no /proc, or no file descriptor left. */
static void do_without_list(void)
{
    static bool told;
    if (!told)
        ofl_say("mapped memory is found page by page, and does not stay on the GPU: "
                "/proc/thread-self/maps cannot be read: %s",
                strerror(errno));
    told = lists_queue = true;
    current = false;
    ofl_map_clear(&known);
}

/* Returns false if there is no list. */
static bool read_mappings(void)
{
    int saved_errno = errno;
    current = true;
    known_break = sbrk(0);
    if (!read_text()) {
        do_without_list();
        errno = saved_errno;
        return false;
    }
    lists_queue = names_queue(text.items);
    ofl_watch_only(text.items);
    ofl_map_clear(&known);
    struct mapping last = {.access = "", .name = ""};
    for (char *line = text.items, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        struct mapping this = parse_line(line);
        if (continues(&last, &this)) {
            this.range.lo = last.range.lo;
            this.first_name = last.first_name;
        }
        last = this;
        ofl_map_set(&known, this.range, value_of(&this));
    }
    return true;
}

static bool update(void)
{
    return (current && known_break == sbrk(0)) || read_mappings();
}

/* The readable pages around the first in the range.  No access reaches far before its object. */
static bool feel_for_mapping(struct ofl_range range, struct ofl_allocation *mapping)
{
    uintptr_t lo = ofl_max(range.lo & -OFL_PAGE, OFL_PAGE);
    uintptr_t end = ofl_min(range.hi, lo + 16 * OFL_MIB);
    while (lo < end && !is_readable(lo))
        lo += OFL_PAGE;
    if (lo >= end)
        return false;
    uintptr_t hi = lo + OFL_PAGE;
    while (lo > OFL_PAGE && is_readable(lo - OFL_PAGE))
        lo -= OFL_PAGE;
    while (is_readable(hi))
        hi += OFL_PAGE;
    *mapping = (struct ofl_allocation){{lo, hi}, OFL_ALLOCATION_LOOSE | OFL_ALLOCATION_TRANSIENT};
    return true;
}

/* With no list, a page that can be read is taken to be writable. */
static struct ofl_range feel_for_denied(struct ofl_range range)
{
    for (uintptr_t page = range.lo & -OFL_PAGE; page < range.hi; page += OFL_PAGE)
        if (!is_readable(page))
            return ofl_intersect((struct ofl_range){page, page + OFL_PAGE}, range);
    return (struct ofl_range){0, 0};
}

/* What cannot be watched must not stay on the device. */
static void watch(struct ofl_span *span)
{
    enum ofl_watching watching = ofl_watch_file(text.items + (span->value >> PLACE_SHIFT));
    if (watching != OFL_NOT_YET) {
        span->value &= ~UNWATCHED;
        span->value |= watching == OFL_UNWATCHABLE ? OFL_ALLOCATION_TRANSIENT : 0;
        ofl_map_set(&known, span->range, span->value);
    }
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

bool ofl_next_mapping(struct ofl_range range, struct ofl_allocation *mapping)
{
    bool found = false;
    pthread_mutex_lock(&lock);
    if (!update())
        found = feel_for_mapping(range, mapping);
    for (struct ofl_span span;
         !found && ofl_map_next(&known, range.lo, &span) && span.range.lo < range.hi;) {
        uintptr_t end = span.range.hi;
        if (span.value & UNWATCHED)
            watch(&span);
        if (span.value & UNPROBED)
            probe(&span);
        found = !ofl_is_empty(ofl_intersect(span.range, range));
        if (found)
            *mapping = (struct ofl_allocation){
                span.range, (span.value & ALLOCATION_FLAGS) |
                                (span.value & UNWATCHED ? OFL_ALLOCATION_TRANSIENT : 0)};
        range.lo = end;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

struct ofl_range ofl_first_denied(struct ofl_range range, bool write)
{
    struct ofl_range denied = {0, 0};
    pthread_mutex_lock(&lock);
    bool is_listed = update();
    if (!is_listed)
        denied = feel_for_denied(range);
    for (struct ofl_span part;
         is_listed && ofl_is_empty(denied) && ofl_map_take(&known, &range, &part);)
        if (!part.value || (write && (part.value & READ_ONLY)))
            denied = part.range;
    pthread_mutex_unlock(&lock);
    return denied;
}

/* The mapped pages that are not private data, so that malloc and free seldom change their number.
 * It is far quicker to read than the list.  0 if it is not known. */
static unsigned long count_other_pages(void)
{
    char line[128] = "";
    unsigned long all, data;
    int file = open("/proc/thread-self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    bool good = read(file, line, sizeof line - 1) > 0 &&
                sscanf(line, "%lu %*u %*u %*u %*u %lu", &all, &data) == 2;
    close(file);
    return good ? all - data : 0;
}

bool ofl_has_io_queue(void)
{
    static unsigned long pages_before;
    unsigned long pages = count_other_pages();
    pthread_mutex_lock(&lock);
    if (!pages || pages != pages_before)
        read_mappings();
    pages_before = pages;
    bool found = lists_queue;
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
    memset(&text, 0, sizeof text);
    current = false;
}

__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, start_afresh);
}
