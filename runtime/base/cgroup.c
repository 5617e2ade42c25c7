/* Finds the process's group in each mounted hierarchy, as cgroups(7) and proc(5) describe, and
 * reads its quota: cpu.max in version 2, cpu.cfs_quota_us and cpu.cfs_period_us in version 1. */
#include "base/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/range.h"

enum version { V1, V2, VERSIONS };

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "rec")
                                                                         : NULL;
}

/* The number at that position in the file's line.  0 if it is missing or a word, such as "max". */
static long long read_number(const char *folder, const char *name, int position)
{
    char line[64] = "", *at = line;
    FILE *file = open_in(folder, name);
    if (!file)
        return 0;
    long long number = 0;
    if (fgets(line, sizeof line, file))
        for (int k = 0; k <= position; k++)
            number = strtoll(at, &at, 10);
    fclose(file);
    return number;
}

static uint64_t quota_of(const char *folder, enum version version)
{
    long long quota = read_number(folder, version == V2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (quota <= 0)
        return INT_MAX;
    long long period = version == V2 ? read_number(folder, "cpu.max", 1)
                                     : read_number(folder, "cpu.cfs_period_us", 0);
    return period > 0 ? ofl_divide_up(quota, period) : INT_MAX;
}

static bool lists_cpu(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

/* A line is as "4:cpu,cpuacct:/a/b" or "0::/a/b".  The caller frees the paths, which may be null.
 */
static void find_groups(const char *root, char *groups[VERSIONS])
{
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *path = strsep(&rest, "\n");
        enum version version = path && *controllers ? V1 : V2;
        if (path && !groups[version] && (version == V2 || lists_cpu(controllers)))
            groups[version] = strdup(path);
    }
    free(line);
    fclose(file);
}

/* The kernel writes a space as \040, and a backslash as \134. */
static char *unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from; to++) {
        bool is_escape = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = (char)(is_escape ? (from[1] & 7) << 6 | (from[2] & 7) << 3 | (from[3] & 7) : *from);
        from += is_escape ? 4 : 1;
    }
    *to = '\0';
    return text;
}

struct mount {
    const char *group, *folder; /* the folder shows that group, and so those below it */
    enum version version;
};

/* A line is as "37 36 0:33 GROUP FOLDER rw shared:1 - cgroup cgroup rw,cpu".  False unless it is of
 * a hierarchy that may have the CPU controller. */
static bool parse_mount(char *line, struct mount *mount)
{
    char *tail = strstr(line, " - cgroup"), *fields[8];
    if (!tail)
        return false;
    tail += strlen(" - ");
    for (int k = 0; k < 8; k++)
        if (!(fields[k] = strsep(k < 5 ? &line : &tail, " \n")))
            return false;
    *mount = (struct mount){unescape(fields[3]), unescape(fields[4]),
                            strcmp(fields[5], "cgroup2") == 0 ? V2 : V1};
    return mount->version == V2 || lists_cpu(fields[7]);
}

/* Over the group, and those above it that the mount shows. */
static uint64_t least_quota(const char *root, struct mount mount, const char *group)
{
    size_t hidden = strcmp(mount.group, "/") == 0 ? 0 : strlen(mount.group);
    if (strncmp(group, mount.group, hidden) != 0 || (group[hidden] && group[hidden] != '/') ||
        strncmp(group + hidden, "/../", 4) == 0) /* it is outside the cgroup namespace */
        return INT_MAX;
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s", root, mount.folder, group + hidden) >= PATH_MAX)
        return INT_MAX;
    char *below = folder + strlen(root) + strlen(mount.folder);
    uint64_t least = quota_of(folder, mount.version);
    for (char *slash; (slash = strrchr(below, '/'));) {
        *slash = '\0';
        least = ofl_min(least, quota_of(folder, mount.version));
    }
    return least;
}

int ofl_cpu_quota(const char *root)
{
    char *groups[VERSIONS] = {NULL}, *line = NULL;
    find_groups(root, groups);
    FILE *file = open_in(root, "proc/self/mountinfo");
    uint64_t least = INT_MAX;
    struct mount mount;
    for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;)
        if (parse_mount(line, &mount) && groups[mount.version])
            least = ofl_min(least, least_quota(root, mount, groups[mount.version]));
    if (file)
        fclose(file);
    free(line);
    free(groups[V1]);
    free(groups[V2]);
    return (int)least;
}
