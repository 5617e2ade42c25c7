/* One assignment of the host's, made by one thread of the device so that the host need not wait. */
#ifndef OFL_FORMULA_H
#define OFL_FORMULA_H

#include "coherence/space.h"

/* A quick test, which needs no lock: whether the device may be the better place. */
bool ofl_may_suit_device(const struct ofl_space *space, const struct offload_formula *formula);

/* Returns false if the host must make it.  The caller has entered the space. */
bool ofl_evaluate_on_device(struct ofl_space *space, const struct offload_formula *formula);

#endif
