/* Interval arithmetic on 64-bit integers.  A result that might overflow is "anything". */
#ifndef OFL_INTERVAL_H
#define OFL_INTERVAL_H

#include <stdbool.h>
#include <stdint.h>

#include "offload_abi.h"

struct ofl_interval {
    int64_t lo, hi; /* both included; empty if lo > hi */
};

#define OFL_ANYTHING ((struct ofl_interval){INT64_MIN, INT64_MAX})
#define OFL_NOTHING ((struct ofl_interval){1, 0})

static inline struct ofl_interval ofl_point(int64_t value)
{
    return (struct ofl_interval){value, value};
}

static inline bool ofl_is_point(struct ofl_interval x)
{
    return x.lo == x.hi;
}

static inline bool ofl_is_nothing(struct ofl_interval x)
{
    return x.lo > x.hi;
}

struct ofl_interval ofl_add(struct ofl_interval a, struct ofl_interval b);
struct ofl_interval ofl_multiply(struct ofl_interval a, struct ofl_interval b);

/* Any operator that depends on its operands and `value` alone. */
struct ofl_interval ofl_apply(enum offload_operator op, struct ofl_interval a,
                              struct ofl_interval b, int64_t value);

#endif
