/* Messages on standard error, and allocation that stops the program when it fails. */
#include "base/message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/range.h"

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

void ofl_die(const char *format, ...)
{
    va_list arguments;
    fflush(stdout);
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    _exit(1);
}

void *ofl_allocate(size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size);
    if (!block)
        ofl_die("out of host memory: cannot allocate %zu items of %zu bytes", count, size);
    return block;
}

void *ofl_reallocate(void *block, size_t count, size_t size)
{
    block = reallocarray(block, count ? count : 1, size);
    if (!block)
        ofl_die("out of host memory: cannot allocate %zu items of %zu bytes", count, size);
    return block;
}

void *ofl_try_pages(size_t size)
{
    char *fenced = mmap(NULL, size + 2 * OFL_PAGE, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (fenced == MAP_FAILED)
        return NULL;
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
    munmap((char *)pages - OFL_PAGE, size + 2 * OFL_PAGE);
}
