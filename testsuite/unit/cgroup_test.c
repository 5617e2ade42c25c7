/* CPU quotas, in made-up copies of /proc and /sys. */
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/cgroup.h"
#include "unit.h"

static char root[] = "/tmp/offload-cgroup-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_root(void)
{
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void describe(const char *groups, const char *mounts)
{
    ck_assert(mkdtemp(root));
    atexit(remove_root);
    put("proc/self/cgroup", groups);
    put("proc/self/mountinfo", mounts);
}

START_TEST(takes_the_least_of_nested_groups_and_rounds_up)
{
    describe("0::/a/b:c/d\n", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                              "30 22 0:26 / /sys/c\\040g rw shared:4 - cgroup2 cgroup2 rw\n");
    put("sys/c g/a/b:c/d/cpu.max", "max 100000\n");
    ck_assert_int_eq(ofl_cpu_quota(root), INT_MAX);
    put("sys/c g/a/b:c/cpu.max", "800000 100000\n");
    ck_assert_int_eq(ofl_cpu_quota(root), 8);
    put("sys/c g/a/cpu.max", "125000 50000\n");
    put("sys/c g/a/other/cpu.max", "1000 100000\n");
    put("sys/cpu.max", "1000 100000\n");
    ck_assert_int_eq(ofl_cpu_quota(root), 3);
}
END_TEST

START_TEST(reads_the_root_of_a_namespace)
{
    describe("0::/\n", "30 22 0:26 / /sys/fs/cgroup ro - cgroup2 cgroup rw,nsdelegate\n");
    put("sys/fs/cgroup/cpu.max", "50000 100000\n");
    ck_assert_int_eq(ofl_cpu_quota(root), 1);
    put("proc/self/cgroup", "0::/../elsewhere\n");
    ck_assert_int_eq(ofl_cpu_quota(root), INT_MAX);
}
END_TEST

START_TEST(reads_version_1_where_a_container_sees_part_of_it)
{
    describe("5:cpuset:/x\n4:cpu,cpuacct:/docker/id/job\n0::/\n",
             "31 22 0:27 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
             "32 22 0:28 /docker/i /cg/other rw - cgroup cgroup rw,cpu,cpuacct\n"
             "33 22 0:28 /docker/id /cg/cpu rw master:9 - cgroup cgroup rw,cpu,cpuacct\n"
             "34 22 0:29 / /cg/unified rw - cgroup2 cgroup2 rw\n");
    put("cg/other/cpu.cfs_quota_us", "1000\n");
    put("cg/other/cpu.cfs_period_us", "100000\n");
    put("cg/cpu/job/cpu.cfs_quota_us", "-1\n");
    put("cg/cpu/job/cpu.cfs_period_us", "100000\n");
    put("cg/cpu/cpu.cfs_quota_us", "400000\n");
    put("cg/cpu/cpu.cfs_period_us", "100000\n");
    ck_assert_int_eq(ofl_cpu_quota(root), 4);
    put("cg/cpu/job/cpu.cfs_quota_us", "200000\n");
    ck_assert_int_eq(ofl_cpu_quota(root), 2);
}
END_TEST

START_TEST(finds_no_quota_in_missing_or_broken_files)
{
    ck_assert_int_eq(ofl_cpu_quota("/nonexistent"), INT_MAX);
    describe("\nnonsense\n0::/a\n", "- cgroup\n1 - cgroup2\n1 2 3 / /cg rw - cgroup2 none rw\n");
    put("cg/a/cpu.max", "100000 0\n");
    put("cg/cpu.max", "");
    ck_assert_int_eq(ofl_cpu_quota(root), INT_MAX);
}
END_TEST

UNIT_TESTS(takes_the_least_of_nested_groups_and_rounds_up, reads_the_root_of_a_namespace,
           reads_version_1_where_a_container_sees_part_of_it,
           finds_no_quota_in_missing_or_broken_files)
