/* For each NAME=VALUE on standard input, ended by a zero byte, prints one line: the settings that
 * the runtime reads, or its refusal.  Link it with --wrap=_exit. */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "base/settings.h"

static jmp_buf refusal;

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's name */
_Noreturn void __wrap__exit(int status)
{
    longjmp(refusal, status);
}

static size_t use_path(char *path)
{
    size_t length = path ? strlen(path) : 0;
    free(path ? ofl_expand_path(path) : NULL);
    free(path);
    return length;
}

static void try_setting(char *setting)
{
    clearenv();
    putenv(setting);
    if (setjmp(refusal))
        return;
    struct ofl_settings read = ofl_read_settings();
    printf("%d %d %zu %d %d %d %.17g %zu %zu %u\n",
           read.as_written ? OFFLOAD_HYBRID + 1 : (int)read.device, read.threads, read.memory_limit,
           read.chunking, read.promote, read.verify, read.verify_tolerance,
           use_path(read.trace_path), use_path(read.report_path), read.shuffle);
}

int main(void)
{
    char *setting = NULL;
    for (size_t room = 0; getdelim(&setting, &room, '\0', stdin) > 0;)
        try_setting(setting);
    free(setting);
    return 0;
}
