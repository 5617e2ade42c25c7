/* Many libraries clear the flags and test them around arithmetic of their own, as NumPy does.  Such
 * a one counts only while it is among the thread's callers. */
#include "checks/flag_readers.h"

#include <execinfo.h>
#include <stddef.h>

#include "base/imports.h"

static bool tests_flags(const struct dl_phdr_info *object)
{
    static const char *const never_callers[] = {"libcuda", "libnv", "libquadmath", NULL};
    return !ofl_object_is_named(object, never_callers) &&
           ofl_import_of(object, (const char *const[]){"fetestexcept", "fegetexceptflag", NULL}) ==
               OFL_IMPORTED_STRONGLY;
}

static bool tests_others_flags(const struct dl_phdr_info *object)
{
    bool is_executable = !*object->dlpi_name;
    return tests_flags(object) &&
           (is_executable || ofl_import_of(object, (const char *const[]){"offload_v2_", NULL}) ||
            !ofl_import_of(object, (const char *const[]){"feclearexcept", "feholdexcept", NULL}));
}

bool ofl_plain_code_tests_flags(void)
{
    static atomic_ullong memo;
    return ofl_any_object(tests_others_flags, &memo);
}

enum { MOST_CALLERS = 256 };

struct callers {
    void *addresses[MOST_CALLERS];
    int count;
};

static int is_testing_caller(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    const struct callers *callers = argument;
    for (int k = 0; k < callers->count; k++)
        if (ofl_object_holds(object, callers->addresses[k]))
            return tests_flags(object);
    return 0;
}

bool ofl_plain_caller_tests_flags(void)
{
    static atomic_ullong memo;
    if (!ofl_any_object(tests_flags, &memo))
        return false;
    struct callers callers;
    callers.count = backtrace(callers.addresses, MOST_CALLERS);
    return callers.count == MOST_CALLERS || dl_iterate_phdr(is_testing_caller, &callers);
}
