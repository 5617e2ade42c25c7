/* The exchange of ghost cells. */
#ifndef OFL_GA_GHOSTS_H
#define OFL_GA_GHOSTS_H

#include "ga/arrays.h"

/* Works out the messages once, for all updates. */
struct ofl_exchange *ofl_plan_exchange(const struct ofl_array *array);
void ofl_free_exchange(struct ofl_exchange *exchange);

/* Every rank calls it, while no one-sided operation is under way. */
void ofl_exchange_ghosts(struct ofl_exchange *exchange);

#endif
