/* Reads memory that may not be there.  A stale pointer may lead to pages that the program has
 * protected, or that another thread is unmapping, so no check before a plain read would do. */
#ifndef OFL_PEEK_H
#define OFL_PEEK_H

#include "base/range.h"

/* Copies the bytes, with zeros for those that cannot be read. */
void ofl_peek(void *to, struct ofl_range from);

/* Copies of pages, which spare a system call for each word.  Empty when zeroed. */
struct ofl_page_cache {
    uintptr_t *tags; /* for each page, its last address; or 0 */
    char *pages;
    size_t size; /* in pages; a power of two */
    size_t reads, misses;
};

/* The word at any address, as it was when its page was copied.  0 if it cannot be read. */
uintptr_t ofl_peek_word(struct ofl_page_cache *cache, uintptr_t address);

/* The range has been written since it may have been copied. */
void ofl_drop_pages(struct ofl_page_cache *cache, struct ofl_range range);

void ofl_close_page_cache(struct ofl_page_cache *cache);

#endif
