/* Bases that may serve another allocation than the one that they point into.  Code built without
 * the plugin does not announce such pointers, so the first run that indexes from one must find out.
 */
#ifndef OFL_BASES_H
#define OFL_BASES_H

#include "exec/run.h"

/* Whether the run should be an attempt for that reason, and can be.  The space is entered. */
bool ofl_must_try_bases(struct ofl_run *run);

/* An attempt has stayed within the allocations around its bases. */
void ofl_trust_bases(const struct ofl_run *run);

/* An attempt's access has left them, for this address. */
void ofl_learn_base(const struct ofl_run *run, int access, uintptr_t address);

#endif
