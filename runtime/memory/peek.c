/* Has the kernel make the copy, since it reports a fault as an error.  The calls go through
 * syscall, which no sanitizer watches and no cancellation interrupts. */
#include "memory/peek.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/raw.h"

enum {
    FIRST_PAGES = 8,
    MOST_PAGES = 1 << 16,
    GROWTH = 4,
    MOST_AHEAD = 32,     /* pages that one call fetches for a pass over memory */
    BYTES_PER_READ = 128 /* the most cache that a walk earns with each word that it reads */
};

/* Returns how many bytes it has copied before a fault.  The process id would not do once the main
 * thread has ended. */
static size_t copy_in_bulk(void *to, struct ofl_range from)
{
    struct iovec here = {to, ofl_size(from)}, there = {(void *)from.lo, ofl_size(from)};
    long copied = syscall(SYS_process_vm_readv, (long)gettid(), &here, 1L, &there, 1L, 0L);
    return copied > 0 ? copied : 0;
}

/* The kernel reads a signal mask before it finds that the request makes no sense. */
static bool is_readable(uintptr_t address)
{
    uintptr_t page = address & -OFL_PAGE;
    return page &&
           (syscall(SYS_rt_sigprocmask, -1L, page, NULL, sizeof(uint64_t)) == 0 || errno != EFAULT);
}

/* For part of one page.  A sandbox may refuse the bulk copy, which also fails on some memory that
 * the program can read, such as a device's. */
static bool copy_through_pipe(void *to, struct ofl_range from)
{
    int ends[2];
    long size = (long)ofl_size(from);
    if (!is_readable(from.lo))
        return false;
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) { /* then the check above must do */
        ofl_raw_copy(to, (const void *)from.lo, size);
        return true;
    }
    bool copied = syscall(SYS_write, ends[1], from.lo, size) == size &&
                  syscall(SYS_read, ends[0], to, size) == size;
    syscall(SYS_close, ends[0]);
    syscall(SYS_close, ends[1]);
    return copied;
}

void ofl_peek(void *to, struct ofl_range from)
{
    int saved_errno = errno;
    for (struct ofl_range rest = from; !ofl_is_empty(rest);) {
        char *next = (char *)to + (rest.lo - from.lo);
        size_t done = copy_in_bulk(next, rest);
        if (!done) {
            done = ofl_min(ofl_size(rest), OFL_PAGE - rest.lo % OFL_PAGE);
            if (!copy_through_pipe(next, (struct ofl_range){rest.lo, rest.lo + done}))
                memset(next, 0, done);
        }
        rest.lo += done;
    }
    errno = saved_errno;
}

static bool deserves_to_grow(const struct ofl_page_cache *cache)
{
    return !cache->size || (cache->size < MOST_PAGES && cache->misses > 2 * cache->size &&
                            cache->reads * BYTES_PER_READ >= GROWTH * cache->size * OFL_PAGE);
}

/* With no memory it stays as it is. */
static void grow(struct ofl_page_cache *cache)
{
    size_t size = cache->size ? GROWTH * cache->size : FIRST_PAGES;
    uintptr_t *tags = ofl_try_reallocate(NULL, size, sizeof *tags + OFL_PAGE);
    cache->misses = 0;
    if (!tags)
        return;
    free(cache->tags);
    cache->tags = memset(tags, 0, size * sizeof *tags);
    cache->pages = (char *)(tags + size);
    cache->size = size;
}

static size_t slot_of(const struct ofl_page_cache *cache, uintptr_t address)
{
    return address / OFL_PAGE & (cache->size - 1);
}

/* Reads as far ahead as the pages before it are known.  Null if there is no memory for a cache. */
static const char *copy_of_page(struct ofl_page_cache *cache, uintptr_t address)
{
    uintptr_t tag = address | (OFL_PAGE - 1);
    if (!cache->size || cache->tags[slot_of(cache, address)] != tag) {
        if (deserves_to_grow(cache))
            grow(cache);
        if (!cache->size)
            return NULL;
        size_t slot = slot_of(cache, address), count = 1;
        while (count < MOST_AHEAD && count <= slot && slot + count < cache->size &&
               cache->tags[slot - count] == tag - count * OFL_PAGE)
            count++;
        cache->misses += count;
        for (size_t k = 0; k < count; k++)
            cache->tags[slot + k] = tag + k * OFL_PAGE;
        ofl_peek(cache->pages + slot * OFL_PAGE,
                 ofl_range_at((const void *)(address & -OFL_PAGE), count * OFL_PAGE));
    }
    return cache->pages + slot_of(cache, address) * OFL_PAGE;
}

uintptr_t ofl_peek_word(struct ofl_page_cache *cache, uintptr_t address)
{
    uintptr_t word = 0, offset = address % OFL_PAGE;
    const char *page = offset + sizeof word <= OFL_PAGE ? copy_of_page(cache, address) : NULL;
    cache->reads++;
    if (page)
        memcpy(&word, page + offset, sizeof word);
    else
        ofl_peek(&word, ofl_range_at((const void *)address, sizeof word));
    return word;
}

void ofl_drop_pages(struct ofl_page_cache *cache, struct ofl_range range)
{
    size_t count = ofl_min(cache->size, ofl_size(ofl_widen(range, OFL_PAGE)) / OFL_PAGE);
    for (size_t k = 0; k < count; k++)
        cache->tags[slot_of(cache, range.lo + k * OFL_PAGE)] = 0;
}

void ofl_close_page_cache(struct ofl_page_cache *cache)
{
    free(cache->tags);
    *cache = (struct ofl_page_cache){0};
}
