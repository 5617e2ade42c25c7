/* Sizes the arenas in which GPU threads keep what they allocate, and their large local arrays. */
#ifndef OFL_ARENA_H
#define OFL_ARENA_H

#include "exec/run.h"

/* The bytes that a team has in common, or 0. */
uint64_t ofl_scratch_bytes(const struct ofl_run *run);

/* The bytes that each thread gets, or each team if it has scratch; or 0 if the run needs none. */
uint64_t ofl_arena_bytes(const struct ofl_run *run);

/* How many blocks of threads can have such an arena for every so many lanes.  It may be 0. */
uint64_t ofl_blocks_with_arenas(const struct ofl_device *device, uint64_t bytes, unsigned lanes);

/* A thread has needed at least so many.  The region's later runs start with the new size. */
void ofl_grow_arenas(const struct ofl_run *run, uint64_t needed);

#endif
