/* Interposes the registration of exit handlers, and looks for destructors in the loaded objects.
 * Where interposing does not take, the runtime's own handler goes unseen too, and that shows. */
#include "memory/exits.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/signals.h"

#define EXPORT __attribute__((visibility("default")))

/* The runtime, the driver, compute-sanitizer and libgomp.  Their handlers and destructors do not
 * read the program's data. */
static const char *const own_objects[] = {"liboffload.so", "libcuda.so", "libnvidia-",
                                          "libsanitizer-", "libgomp.so"};

static _Atomic bool saw_own_handler, saw_other_handler;

static bool is_own(const char *path)
{
    for (size_t k = 0; k < sizeof own_objects / sizeof *own_objects; k++)
        if (strncmp(basename(path), own_objects[k], strlen(own_objects[k])) == 0)
            return true;
    return false;
}

/* Returns whether the handler is one of those objects'. */
static bool note_handler(const void *handler)
{
    Dl_info object;
    bool own = dladdr(handler, &object) && is_own(object.dli_fname);
    *(own ? &saw_own_handler : &saw_other_handler) = true;
    return own;
}

struct own_handler {
    void (*run)(void *), *argument;
    pid_t process;
};

/* A forked child has none of the driver's threads, and shares its open device with the parent.  A
 * handler that joins the one or winds up the other would abort the child or hang the parent. */
static void run_unless_forked(void *argument)
{
    struct own_handler handler = *(struct own_handler *)argument;
    free(argument);
    if (handler.process == getpid())
        handler.run(handler.argument);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): atexit calls it */
EXPORT int __cxa_atexit(void (*handler)(void *), void *argument, void *object)
{
    __typeof__(__cxa_atexit) *next = dlsym(RTLD_NEXT, "__cxa_atexit");
    if (!note_handler(handler))
        return next(handler, argument, object);
    struct own_handler *own = malloc(sizeof *own);
    if (!own)
        return -1;
    *own = (struct own_handler){handler, argument, getpid()};
    return next(run_unless_forked, own, object);
}

EXPORT int on_exit(void (*handler)(int, void *), void *argument)
{
    __typeof__(on_exit) *next = dlsym(RTLD_NEXT, "on_exit");
    note_handler(handler);
    return next(handler, argument);
}

/* The compiler's start-up files give every object one entry, which runs its exit handlers. */
static int has_destructors(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int k = 0; k < object->dlpi_phnum && !is_own(object->dlpi_name); k++) {
        if (object->dlpi_phdr[k].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const void *)(object->dlpi_addr + object->dlpi_phdr[k].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == DT_FINI_ARRAYSZ && entry->d_un.d_val > sizeof(void *))
                return true;
    }
    return false;
}

static bool is_in_c_library(const void *address)
{
    Dl_info object, library;
    return dladdr(address, &object) && dladdr(gnu_get_libc_version(), &library) &&
           object.dli_fbase == library.dli_fbase;
}

/* exit flushes every stream, and one with no file may call the program's functions for that. */
static bool has_stream_without_file(void)
{
    /* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's name */
    extern FILE *_IO_list_all;
    for (FILE *stream = _IO_list_all; stream; stream = stream->_chain)
        if (fileno(stream) < 0)
            return true;
    return false;
}

bool ofl_nothing_follows_exit(const void *return_address)
{
    return saw_own_handler && !saw_other_handler && !ofl_has_async_handlers() &&
           !has_stream_without_file() && (!return_address || is_in_c_library(return_address)) &&
           !dl_iterate_phdr(has_destructors, NULL);
}
