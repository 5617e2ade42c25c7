/* Messages on standard error, and allocation that stops the program when it fails. */
#ifndef OFL_MESSAGE_H
#define OFL_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Prints one line that starts with "offload: ". */
__attribute__((format(printf, 1, 2))) void ofl_say(const char *format, ...);

/* Prints one line and ends the process with status 1.  Exit handlers do not run: they could read
 * data that was lost with the device. */
__attribute__((format(printf, 1, 2))) _Noreturn void ofl_die(const char *format, ...);

void *ofl_allocate(size_t count, size_t size); /* zeroed */
void *ofl_reallocate(void *block, size_t count, size_t size);
void *ofl_try_reallocate(void *block, size_t count, size_t size); /* null if it fails */

/* If set, is told of each block that those return, so that none is taken for the program's. */
extern void (*ofl_own_block_hook)(void *block);

/* Zeroed pages that bypass malloc, between two inaccessible pages so that the kernel never merges
 * them with a mapping of the program's.  The first returns null, with errno set, if it fails. */
void *ofl_try_pages(size_t size);
void *ofl_map_pages(size_t size);
void ofl_unmap_pages(void *pages, size_t size);

/* Whether one of the larger of those mappings starts here. */
bool ofl_own_pages_start_at(uintptr_t address);

#endif
