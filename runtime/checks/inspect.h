/* Runs a region's inspectors before it. */
#ifndef OFL_INSPECT_H
#define OFL_INSPECT_H

#include "exec/tags.h"

/* Whether the iterations do not meet.  If they only overwrite each other, the run keeps the tags,
 * and must stay on their side. */
bool ofl_inspect(struct ofl_run *run, enum ofl_tag_scope scope, struct ofl_tags *tags);

/* Whether the region has a census, it is worth taking, and it finds that no update is shared. */
bool ofl_take_census(struct ofl_run *run);

#endif
