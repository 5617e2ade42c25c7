/* The checks on tables of rows, and on what called functions touch. */
#ifndef OFL_INDEPENDENCE_H
#define OFL_INDEPENDENCE_H

#include "plan/frame.h"
#include "plan/program.h"

/* Whether the pointers at the addresses in `entries` lead to different bytes at these offsets. */
bool ofl_rows_are_apart(struct ofl_frame *frame, struct ofl_interval entries,
                        struct ofl_interval offsets);

/* What a function that the region calls touches through the argument with this node. */
struct offload_mod_ref ofl_mod_ref_of(const struct ofl_program *program, int32_t node);

/* Whether the functions touch nothing but their reach and globals outside the ranges. */
bool ofl_callees_miss(const struct ofl_program *program, const ofl_ranges *written);

#endif
