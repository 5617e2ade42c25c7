/* Which of an image's codes a GPU gets. */
#include <stdlib.h>
#include <string.h>

#include "device/cuda_driver.h"
#include "unit.h"

START_TEST(takes_the_newest_machine_code_that_runs)
{
    const struct offload_cubin cubins[] = {{"sm_86", 86}, {"sm_80", 80}, {"sm_103", 103}};
    struct offload_image image = {.cubins = cubins, .cubin_count = 3};
    ck_assert_str_eq(ofl_cuda_code_for(&image, 80), "sm_80");
    ck_assert_str_eq(ofl_cuda_code_for(&image, 89), "sm_86");
    ck_assert_ptr_null(ofl_cuda_code_for(&image, 75));
    ck_assert_ptr_null(ofl_cuda_code_for(&image, 90));
    ck_assert_ptr_null(ofl_cuda_code_for(&image, 100));
}
END_TEST

#define OLD "old\n.target sm_75\n"
#define NEW "new\n.target sm_90\n"

static void check_choice(const char *modules, int architecture, const char *expected)
{
    char *ptx = strdup(modules);
    ofl_cuda_choose_ptx(ptx, architecture);
    ck_assert_str_eq(ptx, expected);
    free(ptx);
}

START_TEST(takes_the_newest_ptx_that_runs)
{
    check_choice(OLD, 90, OLD);
    check_choice(OLD "\f" NEW, 89, OLD);
    check_choice(OLD "\f" NEW, 90, NEW);
    check_choice(OLD "\f" NEW, 120, NEW);
}
END_TEST

#define KERNEL(name) "\n.visible .entry " name "(\n)\n{\n\t{\n\t}\n}"

START_TEST(a_kernel_keeps_the_functions_and_no_other_kernel)
{
    char *ptx = ofl_cuda_isolate_kernel(
        "top" KERNEL("k_1") KERNEL("k_10") "\n.func f\n{\n}" KERNEL("k") "\n", "k_1");
    ck_assert_ptr_eq(strstr(ptx, "top" KERNEL("k_1") "\n.func f\n{\n}\n//"), ptx);
    free(ptx);
}
END_TEST

UNIT_TESTS(takes_the_newest_machine_code_that_runs, takes_the_newest_ptx_that_runs,
           a_kernel_keeps_the_functions_and_no_other_kernel)
