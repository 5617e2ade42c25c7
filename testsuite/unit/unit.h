/* The main function of a Check suite.  Each test runs in a process of its own. */
#ifndef UNIT_H
#define UNIT_H

#include <check.h>

#define UNIT_TESTS(...)                                             \
    int main(void)                                                  \
    {                                                               \
        const TTest *tests[] = {__VA_ARGS__};                       \
        return run_unit_tests(tests, sizeof tests / sizeof *tests); \
    }

static inline int run_unit_tests(const TTest *const *tests, size_t count)
{
    Suite *suite = suite_create("offload");
    TCase *all = tcase_create("all");
    tcase_set_timeout(all, 120);
    for (size_t k = 0; k < count; k++)
        tcase_add_test(all, tests[k]);
    suite_add_tcase(suite, all);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}

#endif
