/* A file has changed if the time of its last change of status has. */
#include "memory/mapped_files.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/range.h"
#include "memory/mappings.h"

struct file {
    char *path;
    int64_t changed_at;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next two */
static OFL_ARRAY(struct file) files;
static unsigned version;

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* 0 if there is no such file. */
static int64_t time_of_change(const char *path)
{
    struct stat status;
    int saved_errno = errno;
    bool exists = stat(path, &status) == 0;
    errno = saved_errno;
    return exists ? nanoseconds(status.st_ctim) : 0;
}

static bool is_watched(const char *path)
{
    for (size_t k = 0; k < files.count; k++)
        if (strcmp(files.items[k].path, path) == 0)
            return true;
    return false;
}

enum ofl_watching ofl_watch_file(const char *path)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now); /* the clock that stamps files */
    struct file file = {NULL, time_of_change(path)};
    if (!file.changed_at)
        return OFL_UNWATCHABLE;
    if (file.changed_at >= nanoseconds(now))
        return OFL_NOT_YET;
    pthread_mutex_lock(&lock);
    if (!is_watched(path)) {
        file.path = strcpy(ofl_allocate(strlen(path) + 1, 1), path);
        OFL_PUSH(&files, file);
    }
    pthread_mutex_unlock(&lock);
    return OFL_WATCHED;
}

static void remove_at(size_t k)
{
    free(files.items[k].path);
    files.items[k] = files.items[--files.count];
    version++;
}

void ofl_watch_only(const char *paths)
{
    pthread_mutex_lock(&lock);
    for (size_t k = files.count; k--;)
        if (!strstr(paths, files.items[k].path))
            remove_at(k);
    pthread_mutex_unlock(&lock);
}

unsigned ofl_mapped_files_version(void)
{
    pthread_mutex_lock(&lock);
    for (size_t k = files.count; k--;)
        if (time_of_change(files.items[k].path) != files.items[k].changed_at) {
            remove_at(k);
            ofl_mappings_changed(); /* so that its next use watches it again */
        }
    unsigned result = version;
    pthread_mutex_unlock(&lock);
    return result;
}

static void start_afresh(void)
{
    pthread_mutex_init(&lock, NULL);
    memset(&files, 0, sizeof files);
}

__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, start_afresh);
}
