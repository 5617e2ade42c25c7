/* Messages on standard error, and allocation that stops the program when it fails. */
#include "base/message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/range.h"

/* Shadows and staging buffers are listed.  The slabs of maps are too many, and too small to matter.
 */
#define LISTED_SIZE (64 * OFL_KIB)
enum { MOST_LISTED = 8192 };

void (*ofl_own_block_hook)(void *block);

/* With no lock, since the allocator's hooks map pages.  A vacant entry is 0. */
static _Atomic uintptr_t listed_pages[MOST_LISTED];
static atomic_int listed_end;

static void print_line(const char *format, va_list arguments)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    for (char *at = text; *at; at++) /* a file's name or a setting may hold anything */
        if ((unsigned char)*at < ' ')
            *at = '?';
    fprintf(stderr, "offload: %s\n", text);
}

void ofl_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

/* Not fflush(NULL): a thread that waits for input holds its stream's lock, and a stream with no
 * file would call the program, whose data may be lost. */
static void flush_files(void)
{
    /* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's name */
    extern FILE *_IO_list_all;
    for (FILE *stream = _IO_list_all; stream; stream = stream->_chain)
        if (ftrylockfile(stream) == 0) {
            if (fileno(stream) >= 0 && __fpending(stream))
                fflush(stream);
            funlockfile(stream);
        }
}

void ofl_die(const char *format, ...)
{
    va_list arguments;
    fflush(stdout);
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    flush_files();
    _exit(1);
}

static void *as_own(void *block)
{
    if (block && ofl_own_block_hook)
        ofl_own_block_hook(block);
    return block;
}

void *ofl_allocate(size_t count, size_t size)
{
    void *block = as_own(calloc(count ? count : 1, size));
    if (!block)
        ofl_die("out of host memory: cannot allocate %zu items of %zu bytes", count, size);
    return block;
}

void *ofl_try_reallocate(void *block, size_t count, size_t size)
{
    return as_own(reallocarray(block, count ? count : 1, size));
}

void *ofl_reallocate(void *block, size_t count, size_t size)
{
    block = ofl_try_reallocate(block, count, size);
    if (!block)
        ofl_die("out of host memory: cannot allocate %zu items of %zu bytes", count, size);
    return block;
}

static void list_pages(uintptr_t start)
{
    for (int k = 0; k < MOST_LISTED; k++) {
        uintptr_t vacant = 0;
        if (listed_pages[k] || !atomic_compare_exchange_strong(&listed_pages[k], &vacant, start))
            continue;
        for (int end = listed_end; end <= k;)
            atomic_compare_exchange_weak(&listed_end, &end, k + 1);
        return;
    }
}

static _Atomic uintptr_t *entry_of(uintptr_t start)
{
    for (int k = 0, end = listed_end; k < end; k++)
        if (listed_pages[k] == start)
            return &listed_pages[k];
    return NULL;
}

bool ofl_own_pages_start_at(uintptr_t address)
{
    return address && entry_of(address);
}

void *ofl_try_pages(size_t size)
{
    char *fenced = mmap(NULL, size + 2 * OFL_PAGE, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (fenced == MAP_FAILED)
        return NULL;
    if (size >= LISTED_SIZE)
        list_pages((uintptr_t)fenced + OFL_PAGE);
    if (mprotect(fenced + OFL_PAGE, size, PROT_READ | PROT_WRITE) == 0)
        return fenced + OFL_PAGE;
    ofl_unmap_pages(fenced + OFL_PAGE, size);
    return NULL;
}

void *ofl_map_pages(size_t size)
{
    void *pages = ofl_try_pages(size);
    if (!pages)
        ofl_die("out of host memory: cannot map %zu bytes: %s", size, strerror(errno));
    return pages;
}

void ofl_unmap_pages(void *pages, size_t size)
{
    _Atomic uintptr_t *entry = entry_of((uintptr_t)pages);
    if (entry)
        *entry = 0;
    munmap((char *)pages - OFL_PAGE, size + 2 * OFL_PAGE);
}
