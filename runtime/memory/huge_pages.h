/* Asks the system for huge pages where they cost no memory. */
#ifndef OFL_HUGE_PAGES_H
#define OFL_HUGE_PAGES_H

#include "base/range.h"

/* The range may be read soon, and most of it will then be written. */
void ofl_expect_dense_writes(struct ofl_range range);

#endif
