/* The owner's side of one-sided operations.
 *
 * An origin sends an order, and then its payloads: the offsets of listed elements, and the values
 * to be written.  It gets one reply when the work is done, which holds the values that were read.
 */
#ifndef OFL_GA_SERVICE_H
#define OFL_GA_SERVICE_H

#include "ga/arrays.h"

enum ofl_ga_action { OFL_GA_GET, OFL_GA_PUT, OFL_GA_ADD, OFL_GA_FETCH_AND_ADD };

struct ofl_order {
    enum ofl_ga_action action;
    offload_ga array;
    int64_t listed;           /* the number of elements in a list, or 0 for `patch` */
    struct ofl_box patch;     /* within the owner's block */
    union ofl_ga_value scale; /* or the increment */
};

static inline bool ofl_brings_values(enum ofl_ga_action action)
{
    return action == OFL_GA_PUT || action == OFL_GA_ADD;
}

/* Carries out an order on this rank's block.  `values` are current on the host.  `offsets` count
 * bytes from the block's first element. */
void ofl_carry_out(const struct ofl_order *order, const int64_t *offsets, struct ofl_view values);

void ofl_start_service(void);
/* No order may be under way. */
void ofl_stop_service(void);

#endif
