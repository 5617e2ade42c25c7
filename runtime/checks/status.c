/* The compiler deals with reads in a loop's own function.  Those in other functions come here. */
#include "checks/status.h"

#include "base/float_state.h"
#include "base/imports.h"
#include "checks/flag_readers.h"

__attribute__((visibility("default"))) _Thread_local unsigned offload_v2_live_status;

static _Thread_local bool has_traps; /* the program has, though they are masked during the run */
static _Thread_local enum __attribute__((packed)) { UNKNOWN, BLIND, TESTING } plain_code;
static atomic_uint tested_anywhere;

__attribute__((visibility("default"))) void offload_v2_tests_status(int status)
{
    tested_anywhere |= status;
}

unsigned ofl_set_traps_aside(void)
{
    unsigned float_state = ofl_mask_traps();
    has_traps = ofl_has_traps(float_state);
    if (!offload_v2_resident) /* else no code without guards has run since the last region */
        plain_code = UNKNOWN;
    return float_state;
}

static bool is_tested_unseen(void)
{
    if (plain_code == UNKNOWN)
        plain_code =
            ofl_plain_code_tests_flags() || ofl_plain_caller_tests_flags() ? TESTING : BLIND;
    return plain_code == TESTING;
}

bool ofl_are_flags_read(void)
{
    return ((offload_v2_live_status | tested_anywhere) & OFFLOAD_EXCEPTION_FLAGS) ||
           is_tested_unseen();
}

static bool uses_signgam(const struct dl_phdr_info *object)
{
    return ofl_import_of(object, (const char *const[]){"signgam", "__signgam", NULL});
}

bool ofl_needs_status(const struct ofl_run *run)
{
    static atomic_ullong signgam_memo;
    unsigned sets = run->region->status, by_callers = sets & offload_v2_live_status;
    unsigned read = by_callers ? by_callers : sets & tested_anywhere;
    if (has_traps && (sets & OFFLOAD_EXCEPTION_FLAGS))
        ofl_tell_in_order(run, "the program traps floating-point exceptions, and a GPU does not");
    else if (read)
        ofl_tell_in_order(run, "%s reads %s, which a GPU does not set",
                          by_callers ? "a caller" : "a function that may be called after it",
                          read & OFFLOAD_ERRNO ? "'errno'" : "the floating-point exception flags");
    else if ((sets & OFFLOAD_EXCEPTION_FLAGS) && is_tested_unseen())
        ofl_tell_in_order(run, "code that was built without the plugin tests the floating-point "
                               "exception flags, which a GPU does not set");
    else if ((sets & OFFLOAD_SIGNGAM) && ofl_any_object(uses_signgam, &signgam_memo))
        ofl_tell_in_order(run, "the program uses 'signgam', which a GPU does not set");
    else
        return false;
    ofl_record_reason(run->state->record, "the program looks for errors in its arithmetic");
    return true;
}
