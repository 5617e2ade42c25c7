/* What guards call around the functions of C++'s library. */
#include "entry/export.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/signals.h"
#include "memory/stack.h"

/* In an executable that is not position-independent, a library's function has the address of a
 * stub. The first object after it that defines the name has the function. */
static bool find_owner(const void *address, Dl_info *owner)
{
    const ElfW(Sym) *symbol = NULL;
    if (!dladdr1(address, owner, (void **)&symbol, RTLD_DL_SYMENT))
        return false;
    if (!symbol || symbol->st_shndx != SHN_UNDEF)
        return true;
    const char *name = owner->dli_sname;
    for (const struct link_map *object = _r_debug.r_map->l_next; object; object = object->l_next) {
        void *handle = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
        bool is_found = handle && dladdr(dlsym(handle, name), owner) &&
                        strcmp(owner->dli_fname, object->l_name) == 0;
        if (handle)
            dlclose(handle);
        if (is_found)
            return true;
    }
    return false;
}

/* A few functions and buffers come again and again.  That library is never unloaded. */
static bool is_in_library(const void *address)
{
    enum { PLACES = 32 };
    static const char name[] = "libstdc++.so";
    static const void *_Atomic known[PLACES];
    int k = 0;
    for (; k < PLACES && known[k]; k++)
        if (known[k] == address)
            return true;
    int saved_errno = errno;
    Dl_info object;
    bool is_in = find_owner(address, &object) &&
                 strncmp(basename(object.dli_fname), name, strlen(name)) == 0;
    errno = saved_errno;
    if (is_in && k < PLACES)
        known[k] = address;
    return is_in;
}

typedef const void *ios_member(const void *ios);

static struct {
    bool has_own_operators; /* the program has not replaced new or delete */
    const void *out, *error, *log;
    ios_member *buffer_of, *tie_of;
} library;

static void look_up_library(void)
{
    /* Each form of the operators is one of these, or calls one. */
    static const char *const names[] = {
        "_Znwm",  "_Znam",  "_ZnwmSt11align_val_t",  "_ZnamSt11align_val_t",
        "_ZdlPv", "_ZdaPv", "_ZdlPvSt11align_val_t", "_ZdaPvSt11align_val_t"};
    int saved_errno = errno;
    library.has_own_operators = true;
    for (size_t k = 0; k < sizeof names / sizeof *names; k++)
        library.has_own_operators &= is_in_library(dlsym(RTLD_DEFAULT, names[k]));
    library.out = dlsym(RTLD_DEFAULT, "_ZSt4cout");
    library.error = dlsym(RTLD_DEFAULT, "_ZSt4cerr");
    library.log = dlsym(RTLD_DEFAULT, "_ZSt4clog");
    *(void **)&library.buffer_of =
        dlsym(RTLD_DEFAULT, "_ZNKSt9basic_iosIcSt11char_traitsIcEE5rdbufEv");
    *(void **)&library.tie_of = dlsym(RTLD_DEFAULT, "_ZNKSt9basic_iosIcSt11char_traitsIcEE3tieEv");
    errno = saved_errno;
}

static void know_library(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_up_library);
}

/* The library's operators only call malloc and free. */
void offload_v2_allocator(const void *function, void *block, const char *site)
{
    OFL_HOLD_SIGNALS;
    if (!offload_v2_resident)
        return;
    know_library();
    if (library.has_own_operators && is_in_library(function))
        offload_v2_release_block(block, false, site);
    else
        offload_v2_call(NULL, site);
}

/* The stream's virtual base, whose offset the Itanium C++ ABI keeps in its virtual table. */
static const void *ios_of(const void *stream)
{
    const ptrdiff_t *table = *(const ptrdiff_t *const *)stream;
    return (const char *)stream + table[-3];
}

/* Whether it is std::cout, std::cerr or std::clog, and still has a buffer of the library's. */
static bool is_standard_stream(const void *stream)
{
    if (!library.buffer_of || !library.tie_of ||
        (stream != library.out && stream != library.error && stream != library.log))
        return false;
    const void *tie = library.tie_of(ios_of(stream));
    return is_in_library(library.buffer_of(ios_of(stream))) &&
           (!tie || (tie == library.out && stream != tie && is_standard_stream(tie)));
}

/* Those buffers may have changed places, so both files count. */
void offload_v2_ostream(const void *stream, const char *site)
{
    OFL_HOLD_SIGNALS;
    if (!offload_v2_resident)
        return;
    know_library();
    if (!is_standard_stream(stream)) {
        offload_v2_call(NULL, site);
        return;
    }
    offload_v2_standard_stream(STDOUT_FILENO, site);
    offload_v2_standard_stream(STDERR_FILENO, site);
}

void offload_v2_stack_unwound(void)
{
    OFL_HOLD_SIGNALS;
    if (!ofl_is_on_foreign_stack())
        offload_v2_stack_cut(ofl_stack_depth_at(__builtin_frame_address(0)));
}
