/* Environment variables, as people type them. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json.h"
#include "base/settings.h"
#include "unit.h"

static struct ofl_settings with(const char *name, const char *value)
{
    setenv(name, value, 1);
    struct ofl_settings settings = ofl_read_settings();
    unsetenv(name);
    return settings;
}

/* Whether the value stops a process with a message that has the variable's name and `hint`. */
static bool is_refused(const char *name, const char *value, const char *hint)
{
    int ends[2], status;
    char said[512] = "";
    ck_assert_int_eq(pipe(ends), 0);
    if (fork() == 0) {
        dup2(ends[1], STDERR_FILENO);
        with(name, value);
        _exit(0);
    }
    close(ends[1]);
    wait(&status);
    bool spoke = read(ends[0], said, sizeof said - 1) > 0;
    close(ends[0]);
    return spoke && WEXITSTATUS(status) == 1 && strstr(said, name) && strstr(said, hint);
}

START_TEST(case_and_surrounding_space_do_not_matter)
{
    ck_assert_int_eq(with("OFFLOAD_DEVICE", " Hybrid\r").device, OFFLOAD_HYBRID);
    ck_assert_int_eq(with("OFFLOAD_DEVICE", "").device, OFFLOAD_AUTO);
    ck_assert_int_eq(with("OFFLOAD_THREADS", " 7 ").threads, 7);
    ck_assert(!with("OFFLOAD_PROMOTE", "0\n").promote);
    ck_assert(with("OFFLOAD_REPORT", "1 ").report_table);
    ck_assert_ptr_null(with("OFFLOAD_REPORT", "0").report_path);
}
END_TEST

START_TEST(sizes_take_units)
{
    ck_assert_uint_eq(with("OFFLOAD_MEMORY_LIMIT", "512M").memory_limit, (size_t)512 << 20);
    ck_assert_uint_eq(with("OFFLOAD_MEMORY_LIMIT", "8 gb").memory_limit, (size_t)8 << 30);
    ck_assert_uint_eq(with("OFFLOAD_MEMORY_LIMIT", "3GiB").memory_limit, (size_t)3 << 30);
    ck_assert_uint_eq(with("OFFLOAD_MEMORY_LIMIT", "4194304").memory_limit, 4194304);
}
END_TEST

START_TEST(nonsense_is_refused_with_the_valid_values)
{
    ck_assert(is_refused("OFFLOAD_DEVICE", "cuda", "auto, gpu, cpu, hybrid or none"));
    ck_assert(is_refused("OFFLOAD_PROMOTE", "2", "0 or 1"));
    const char *counts[] = {"0", "-1", "4x", "1025", "99999999999999999999"};
    for (size_t k = 0; k < sizeof counts / sizeof *counts; k++)
        ck_assert(is_refused("OFFLOAD_THREADS", counts[k], "from 1 to 1024"));
    const char *sizes[] = {"0", "-1G", "1.5G", "G", "8Q", "99999999999T"};
    for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++)
        ck_assert(is_refused("OFFLOAD_MEMORY_LIMIT", sizes[k], "512M"));
}
END_TEST

START_TEST(a_path_takes_the_process_id)
{
    char wanted[64];
    snprintf(wanted, sizeof wanted, "%d/100%%s.%d", getpid(), getpid());
    char *path = ofl_expand_path("%p/100%s.%p");
    ck_assert_str_eq(path, wanted);
    free(path);
}
END_TEST

START_TEST(any_file_name_makes_valid_json)
{
    char text[128] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    ofl_write_json_string(out, "a\"\\\n\xc3\xa9\xe9\xc0\x80");
    fclose(out);
    ck_assert_str_eq(text, "\"a\\u0022\\u005c\\u000a\xc3\xa9\\ufffd\\ufffd\\ufffd\"");
}
END_TEST

UNIT_TESTS(case_and_surrounding_space_do_not_matter, sizes_take_units,
           nonsense_is_refused_with_the_valid_values, a_path_takes_the_process_id,
           any_file_name_makes_valid_json)
