/* The process's readable mappings: the units of last resort. */
#ifndef OFL_MAPPINGS_H
#define OFL_MAPPINGS_H

#include "memory/units.h"

/* The first readable mapping that meets the range, whole. */
bool ofl_next_mapping(struct ofl_range range, struct ofl_unit *mapping);

/* Mappings may have come or gone since this thread last asked. */
void ofl_mappings_changed(void);

#endif
