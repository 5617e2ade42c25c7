/* Preloaded into the compiler, this has NVRTC skip its optimiser.  The simulated GPU runs the
 * device source and not the PTX, and the optimiser would be a third of the time that a program
 * takes. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include <dlfcn.h>
#include <string.h>

int nvrtcCompileProgram(void *program, int count, const char *const *flags)
{
    const char *all[count + 1];
    memcpy(all, flags, count * sizeof *flags);
    all[count] = "--Ofast-compile=max";
    Dl_info plugin; /* a search from there finds the NVRTC that it is linked with */
    dladdr(__builtin_return_address(0), &plugin);
    int (*compile)(void *, int, const char *const *);
    *(void **)&compile = dlsym(dlopen(plugin.dli_fname, RTLD_LAZY | RTLD_NOLOAD), __func__);
    return compile(program, count + 1, all);
}
