/* The OFFLOAD_* environment variables. */
#include "base/settings.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/affinity.h"
#include "base/cgroup.h"
#include "base/range.h"
#include "base/ranks.h"

/* The value without the space around it, or null if that is empty.  The caller frees it. */
static char *read_text(const char *name)
{
    const char *start = getenv(name);
    if (!start)
        return NULL;
    while (isspace((unsigned char)*start))
        start++;
    size_t length = strlen(start);
    while (length && isspace((unsigned char)start[length - 1]))
        length--;
    return length ? memcpy(ofl_allocate(length + 1, 1), start, length) : NULL;
}

static _Noreturn void refuse(const char *name, const char *text, const char *valid)
{
    ofl_die("%s is '%.200s', but must be %s", name, text, valid);
}

/* The index of the value among the null-terminated `words`. */
static int read_word(const char *name, const char *const *words, int unset, const char *valid)
{
    char *text = read_text(name);
    if (!text)
        return unset;
    for (int k = 0; words[k]; k++)
        if (strcasecmp(text, words[k]) == 0) {
            free(text);
            return k;
        }
    refuse(name, text, valid);
}

static bool read_switch(const char *name, bool unset)
{
    static const char *const words[] = {"0", "1", NULL};
    return read_word(name, words, unset, "0 or 1");
}

static int read_threads(const char *name)
{
    char *text = read_text(name), *end;
    if (!text)
        return (int)ofl_min(ofl_share_of_cpus(ofl_count_cpus(), ofl_cpu_quota("")),
                            OFL_MAX_THREADS);
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > OFL_MAX_THREADS)
        refuse(name, text, "a whole number from 1 to 1024");
    free(text);
    return (int)count;
}

static unsigned read_seed(const char *name)
{
    char *text = read_text(name), *end;
    if (!text)
        return 0;
    long seed = strtol(text, &end, 10);
    if (*end || seed < 0 || seed > INT32_MAX)
        refuse(name, text, "a whole number from 0 to 2147483647");
    free(text);
    return (unsigned)seed;
}

static size_t read_size(const char *name)
{
    static const char scales[] = "KMGT";
    char *text = read_text(name), *end;
    if (!text)
        return SIZE_MAX;
    errno = 0;
    size_t size = strtoull(text, &end, 10);
    bool good = isdigit((unsigned char)*text) && errno == 0 && size > 0;
    end += strspn(end, " \t");
    const char *scale = *end ? strchr(scales, toupper((unsigned char)*end)) : NULL;
    if (scale) {
        good &= !__builtin_mul_overflow(size, (size_t)1 << 10 * (scale - scales + 1), &size);
        end += strcasecmp(end + 1, "iB") == 0 ? 2 : 1;
    }
    if (!good || (*end && strcasecmp(end, "B") != 0))
        refuse(name, text, "a whole number of bytes above 0, or of K, M, G or T, as in 512M or 8G");
    free(text);
    return size;
}

/* The program may have set a locale that writes 0,5. */
static double read_tolerance(const char *name)
{
    char *text = read_text(name), *end;
    if (!text)
        return -1;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double tolerance = strtod_l(text, &end, plain);
    freelocale(plain);
    if (*end || !(tolerance >= 0 && tolerance < 1))
        refuse(name, text, "a number from 0 to below 1, as in 1e-6");
    free(text);
    return tolerance;
}

/* Refuses what was meant as a switch, rather than write a file called "1". */
static char *read_path(const char *name)
{
    char *text = read_text(name);
    if (text && (strcmp(text, "0") == 0 || strcmp(text, "1") == 0))
        refuse(name, text, "the path of a file to write, as in trace.json");
    return text;
}

struct ofl_settings ofl_read_settings(void)
{
    static const char *const devices[] = {"auto", "gpu", "cpu", "hybrid", "none", NULL};
    enum { NO_DEVICE = OFFLOAD_HYBRID + 1 };
    static const char *const chunkings[] = {"auto", "none", "equal", "proportional", NULL};
    int device =
        read_word("OFFLOAD_DEVICE", devices, OFFLOAD_AUTO, "auto, gpu, cpu, hybrid or none");
    struct ofl_settings read = {
        .device = device == NO_DEVICE ? OFFLOAD_CPU : (enum offload_device)device,
        .as_written = device == NO_DEVICE,
        .threads = read_threads("OFFLOAD_THREADS"),
        .memory_limit = read_size("OFFLOAD_MEMORY_LIMIT"),
        .chunking = read_word("OFFLOAD_CHUNKS", chunkings, OFL_CHUNKS_AUTO,
                              "auto, none, equal or proportional"),
        .promote = read_switch("OFFLOAD_PROMOTE", true),
        .shuffle = read_seed("OFFLOAD_SHUFFLE"),
        .verify = read_switch("OFFLOAD_VERIFY", false),
        .verify_tolerance = read_tolerance("OFFLOAD_VERIFY_TOLERANCE"),
        .trace_path = read_path("OFFLOAD_TRACE"),
    };
    char *report = read_text("OFFLOAD_REPORT");
    read.report_table = report && strcmp(report, "1") == 0;
    if (report && !read.report_table && strcmp(report, "0") != 0)
        read.report_path = report;
    else
        free(report);
    read.measures = read.report_table || read.report_path || read.trace_path;
    return read;
}

static struct ofl_settings settings;
static char *first_folder; /* the program may leave it before the files are written */

static void load_settings(void)
{
    settings = ofl_read_settings();
    first_folder = settings.measures ? getcwd(NULL, 0) : NULL;
}

const struct ofl_settings *ofl_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_settings);
    return &settings;
}

char *ofl_expand_path(const char *path)
{
    enum { PID_DIGITS = 10 };
    char *expanded = ofl_allocate(strlen(path) + 1, PID_DIGITS), *end = expanded;
    for (; *path; path++) {
        if (path[0] == '%' && path[1] == 'p') {
            end += sprintf(end, "%d", (int)getpid());
            path++;
        } else {
            *end++ = *path;
        }
    }
    return expanded;
}

void ofl_write_file(const char *variable, const char *pattern, void (*write)(FILE *out))
{
    char *path = ofl_expand_path(pattern);
    char *whole;
    if (*path != '/' && first_folder && asprintf(&whole, "%s/%s", first_folder, path) >= 0) {
        free(path);
        path = whole;
    }
    FILE *out = fopen(path, "w");
    if (out)
        write(out);
    if (!out || fclose(out) != 0)
        ofl_say("cannot write %s to '%s': %s", variable, path, strerror(errno));
    free(path);
}
