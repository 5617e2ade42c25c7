/* Keeps events in memory, and writes them at exit in the Trace Event format, for Perfetto. */
#include "base/trace.h"
#include "base/lock.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "base/range.h"
#include "base/settings.h"
#include "base/threads.h"

enum { MAX_EVENTS = 2000000 }; /* some 250 MB of JSON, beyond which Perfetto struggles */

struct event {
    const char *name;   /* one of `names` */
    int64_t start, end; /* nanoseconds */
    uint64_t amount;
    enum ofl_track track;
    pid_t thread; /* 0 on a shared track */
};

static const char *const track_names[] = {"uploads", "kernels", "downloads", "regions",
                                          "CPU worker"};

OFL_DEFINE_LOCK(lock); /* guards all below; taken last */
static OFL_ARRAY(struct event) events;
static void *names; /* a tree of copies: a library's own text goes when it is unloaded */
static uint64_t dropped;
static bool forked;

bool ofl_is_tracing(void)
{
    return ofl_settings()->trace_path;
}

double ofl_trace_time(void)
{
    return ofl_is_tracing() ? ofl_now() : 0;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

static const char *intern(const char *name)
{
    const char **known = tfind(name, &names, by_text);
    if (!known && !((name = strdup(name)) && (known = tsearch(name, &names, by_text))))
        ofl_die("out of host memory");
    return *known;
}

void ofl_trace(enum ofl_track track, const char *name, double start, double end, uint64_t amount)
{
    if (!ofl_is_tracing())
        return;
    take_lock();
    if (events.count < MAX_EVENTS)
        OFL_PUSH(&events, (struct event){intern(name), (int64_t)(start * 1e9), (int64_t)(end * 1e9),
                                         amount, track, track >= OFL_TRACK_REGIONS ? gettid() : 0});
    else
        dropped++;
    drop_lock();
}

static int by_track_and_time(const void *left, const void *right)
{
    const struct event *a = left, *b = right;
    if (a->track != b->track)
        return (int)a->track - (int)b->track;
    return a->thread != b->thread ? a->thread - b->thread
                                  : (a->start > b->start) - (a->start < b->start);
}

/* Without %f, which would follow the program's locale. */
static void write_microseconds(FILE *out, const char *key, int64_t nanoseconds)
{
    nanoseconds = nanoseconds > 0 ? nanoseconds : 0;
    fprintf(out, ", \"%s\": %" PRId64 ".%03" PRId64, key, nanoseconds / 1000, nanoseconds % 1000);
}

static void write_event(FILE *out, const struct event *event, size_t row)
{
    bool is_copy = event->track == OFL_TRACK_UPLOADS || event->track == OFL_TRACK_DOWNLOADS;
    fprintf(out, ",\n{\"ph\": \"X\", \"pid\": %d, \"tid\": %zu, \"name\": ", getpid(), row);
    ofl_write_json_string(out, event->name);
    write_microseconds(out, "ts", event->start);
    /* Perfetto may read a start as 1 ns earlier, and drops a slice that overlaps the one before. */
    write_microseconds(out, "dur", event->end - event->start - 1);
    fprintf(out, ", \"cat\": \"%s\", \"args\": {\"%s\": %" PRIu64 "}}", track_names[event->track],
            is_copy ? "bytes" : "iterations", event->amount);
}

/* Events in one row may not overlap, so a track takes as many rows as it needs. */
static void write_events(FILE *out)
{
    OFL_ARRAY(int64_t) row_ends = {0};
    size_t first_row = 0;
    fprintf(out,
            "{\"traceEvents\": [\n{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %d, "
            "\"args\": {\"name\": ",
            getpid());
    ofl_write_json_string(out, program_invocation_short_name);
    fputs("}}", out);
    for (const struct event *event = events.items; event < events.items + events.count; event++) {
        if (event > events.items &&
            (event[-1].track != event->track || event[-1].thread != event->thread))
            first_row = row_ends.count;
        size_t row = first_row;
        while (row < row_ends.count && row_ends.items[row] > event->start)
            row++;
        if (row == row_ends.count) {
            OFL_PUSH(&row_ends, 0);
            fprintf(out,
                    ",\n{\"ph\": \"M\", \"name\": \"thread_name\", \"pid\": %d, \"tid\": %zu, "
                    "\"args\": {\"name\": \"%s\"}}",
                    getpid(), row + 1, track_names[event->track]);
        }
        row_ends.items[row] = event->end;
        write_event(out, event, row + 1);
    }
    fputs("]}\n", out);
    free(row_ends.items);
}

static void start_afresh(void)
{
    events.count = dropped = 0;
    forked = true;
    drop_lock();
}

__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(take_lock, drop_lock, start_afresh);
}

/* A forked child writes only if it has a file of its own. */
__attribute__((destructor(101))) static void write_trace(void)
{
    if (!ofl_is_tracing() || (forked && !strstr(ofl_settings()->trace_path, "%p")))
        return;
    take_lock();
    if (events.count)
        qsort(events.items, events.count, sizeof *events.items, by_track_and_time);
    ofl_write_file("OFFLOAD_TRACE", ofl_settings()->trace_path, write_events);
    if (dropped)
        ofl_say("OFFLOAD_TRACE holds the first %d events, and lacks %" PRIu64 " more", MAX_EVENTS,
                dropped);
    drop_lock();
}
