/* The pages that the program has protected, which may lie inside a heap block or a variable. */
#ifndef OFL_PROTECTION_H
#define OFL_PROTECTION_H

#include "base/range.h"

/* The first part of the range that cannot be read, or with `write`, that cannot be written.  Empty
 * if there is none.  It is quick unless mprotect has ever taken rights away there. */
struct ofl_range ofl_first_protected(struct ofl_range range, bool write);

#endif
