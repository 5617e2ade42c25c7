/* The range of the values in a table of integers. */
#ifndef OFL_TABLES_H
#define OFL_TABLES_H

#include "plan/frame.h"

/* The value of an OFFLOAD_TABLE, whose operands have theirs. */
struct ofl_interval ofl_range_of_table(const struct ofl_frame *frame,
                                       const struct offload_expression *e);

#endif
