/* The combiners, for each type.  plugin/device/reduce.cuh has the same for the GPU. */
#include "exec/combine.h"

#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#define INTEGER_TYPES(X)                          \
    X(OFFLOAD_I8, int8_t, INT8_MIN, INT8_MAX)     \
    X(OFFLOAD_U8, uint8_t, 0, UINT8_MAX)          \
    X(OFFLOAD_I16, int16_t, INT16_MIN, INT16_MAX) \
    X(OFFLOAD_U16, uint16_t, 0, UINT16_MAX)       \
    X(OFFLOAD_I32, int32_t, INT32_MIN, INT32_MAX) \
    X(OFFLOAD_U32, uint32_t, 0, UINT32_MAX)       \
    X(OFFLOAD_I64, int64_t, INT64_MIN, INT64_MAX) \
    X(OFFLOAD_U64, uint64_t, 0, UINT64_MAX)
#define REAL_TYPES(X) \
    X(OFFLOAD_F32, float, -INFINITY, INFINITY) X(OFFLOAD_F64, double, -INFINITY, INFINITY)
#define COMPLEX_TYPES(X) X(OFFLOAD_C32, float _Complex, 0, 0) X(OFFLOAD_C64, double _Complex, 0, 0)
#define ALL_TYPES(X) INTEGER_TYPES(X) REAL_TYPES(X) COMPLEX_TYPES(X)

/* The arrays may be packed, or be kernel arguments, so elements are copied in and out. */
#define EACH(T, result)                                          \
    for (size_t k = 0; k < count; k++) {                         \
        T a, b;                                                  \
        memcpy(&a, (char *)into + k * sizeof a, sizeof a);       \
        memcpy(&b, (const char *)from + k * sizeof b, sizeof b); \
        a = (T)(result);                                         \
        memcpy((char *)into + k * sizeof a, &a, sizeof a);       \
    }                                                            \
    return

#define DEFINE_INTEGER(tag, T, least, most)                                           \
    static void combine_##tag(enum offload_combiner op, void *into, const void *from, \
                              size_t count)                                           \
    {                                                                                 \
        switch (op) {                                                                 \
        case OFFLOAD_SUM:                                                             \
            EACH(T, (uint64_t)a + (uint64_t)b);                                       \
        case OFFLOAD_PRODUCT:                                                         \
            EACH(T, (uint64_t)a *(uint64_t)b);                                        \
        case OFFLOAD_MIN:                                                             \
            EACH(T, b < a ? b : a);                                                   \
        case OFFLOAD_MAX:                                                             \
            EACH(T, b > a ? b : a);                                                   \
        case OFFLOAD_BIT_AND:                                                         \
            EACH(T, a &b);                                                            \
        case OFFLOAD_BIT_OR:                                                          \
            EACH(T, a | b);                                                           \
        case OFFLOAD_BIT_XOR:                                                         \
            EACH(T, a ^ b);                                                           \
        case OFFLOAD_ALL:                                                             \
            EACH(T, !a || !b ? 0 : b == 1 ? b : a);                                   \
        default:                                                                      \
            EACH(T, b == 1 || !a ? b : a);                                            \
        }                                                                             \
    }

#define DEFINE_REAL(tag, T, least, most)                                              \
    static void combine_##tag(enum offload_combiner op, void *into, const void *from, \
                              size_t count)                                           \
    {                                                                                 \
        switch (op) {                                                                 \
        case OFFLOAD_SUM:                                                             \
            EACH(T, a + b);                                                           \
        case OFFLOAD_PRODUCT:                                                         \
            EACH(T, a *b);                                                            \
        case OFFLOAD_MIN:                                                             \
            EACH(T, b < a ? b : a);                                                   \
        case OFFLOAD_MAX:                                                             \
            EACH(T, b > a ? b : a);                                                   \
        case OFFLOAD_FMIN:                                                            \
            EACH(T, b < a || isnan(a) ? b : a);                                       \
        default:                                                                      \
            EACH(T, b > a || isnan(a) ? b : a);                                       \
        }                                                                             \
    }

#define DEFINE_COMPLEX(tag, T, least, most)                                           \
    static void combine_##tag(enum offload_combiner op, void *into, const void *from, \
                              size_t count)                                           \
    {                                                                                 \
        EACH(T, op == OFFLOAD_SUM ? a + b : a * b);                                   \
    }

INTEGER_TYPES(DEFINE_INTEGER)
REAL_TYPES(DEFINE_REAL)
COMPLEX_TYPES(DEFINE_COMPLEX)

void ofl_combine(enum offload_combiner op, enum offload_type type, void *into, const void *from,
                 size_t count)
{
#define ENTRY(tag, T, least, most) [tag] = combine_##tag,
    static void (*const by_type[])(enum offload_combiner, void *, const void *,
                                   size_t) = {ALL_TYPES(ENTRY)};
#undef ENTRY
    by_type[type](op, into, from, count);
}

size_t ofl_type_size(enum offload_type type)
{
#define ENTRY(tag, T, least, most) [tag] = sizeof(T),
    static const unsigned char sizes[] = {ALL_TYPES(ENTRY)};
#undef ENTRY
    return type == OFFLOAD_F80 ? sizeof(long double) : sizes[type];
}

void ofl_fill_identity(enum offload_combiner op, enum offload_type type, void *values, size_t count)
{
    switch (type) {
#define CASE(tag, T, least, most)                                                       \
    case tag:                                                                           \
        for (size_t k = 0; k < count; k++)                                              \
            ((T *)values)[k] = op == OFFLOAD_PRODUCT                     ? (T)1         \
                               : op == OFFLOAD_BIT_AND                   ? (T)-1        \
                               : op == OFFLOAD_MIN || op == OFFLOAD_FMIN ? (T)(most)    \
                               : op == OFFLOAD_MAX || op == OFFLOAD_FMAX                \
                                   ? (T)(least)                                         \
                                   : (T) - (T)0; /* -0.0 + x is x, even for x = -0.0 */ \
        break;
        ALL_TYPES(CASE)
#undef CASE
    case OFFLOAD_F80: /* it is only ever carried */
        break;
    }
}

static uint64_t updated(uint64_t old, enum offload_combiner op, enum offload_type type,
                        enum offload_type wide, uint64_t operand)
{
    float narrow;
    double value;
    if (type != OFFLOAD_F32) {
        if (type == OFFLOAD_I8 || type == OFFLOAD_I16 || type == OFFLOAD_I32)
            old = (uint64_t)(type == OFFLOAD_I8    ? (int8_t)old
                             : type == OFFLOAD_I16 ? (int16_t)old
                                                   : (int32_t)old);
        ofl_combine(op, wide, &old, &operand, 1);
        return old;
    }
    memcpy(&narrow, &old, sizeof narrow);
    if (wide == OFFLOAD_F64) {
        value = narrow;
        ofl_combine(op, wide, &value, &operand, 1);
        narrow = (float)value;
    } else {
        memcpy(&value, &operand, sizeof value);
        ofl_combine(op, type, &narrow, &(float){(float)value}, 1);
    }
    memcpy(&old, &narrow, sizeof narrow);
    return old;
}

/* A locked instruction that crosses a cache line stalls every core, and Linux may punish it. */
static void update_packed(void *address, enum offload_combiner op, enum offload_type type,
                          enum offload_type wide, uint64_t operand)
{
    static atomic_bool locks[OFFLOAD_LOCKS];
    atomic_bool *lock = &locks[(uintptr_t)address / 2 % OFFLOAD_LOCKS];
    uint64_t value = 0;
    while (atomic_exchange(lock, true))
        sched_yield();
    memcpy(&value, address, ofl_type_size(type));
    value = updated(value, op, type, wide, operand);
    memcpy(address, &value, ofl_type_size(type));
    *lock = false;
}

void ofl_update(void *address, enum offload_combiner op, enum offload_type type,
                enum offload_type wide, uint64_t operand)
{
#define EXCHANGE(T)                                                                                \
    for (T old = __atomic_load_n((T *)address, __ATOMIC_RELAXED); !__atomic_compare_exchange_n(    \
             (T *)address, &old, (T)updated(old, op, type, wide, operand), true, __ATOMIC_RELAXED, \
             __ATOMIC_RELAXED);) {                                                                 \
    }                                                                                              \
    return
    switch ((uintptr_t)address % ofl_type_size(type) ? 0 : ofl_type_size(type)) {
    case 0:
        update_packed(address, op, type, wide, operand);
        return;
    case 1:
        EXCHANGE(uint8_t);
    case 2:
        EXCHANGE(uint16_t);
    case 4:
        EXCHANGE(uint32_t);
    default:
        EXCHANGE(uint64_t);
    }
#undef EXCHANGE
}

/* Whether a < b. */
static bool is_less(enum offload_type type, const uint64_t *a, const uint64_t *b)
{
    switch (type) {
#define CASE(tag, T, least, most) \
    case tag: {                   \
        T x, y;                   \
        memcpy(&x, a, sizeof x);  \
        memcpy(&y, b, sizeof y);  \
        return x < y;             \
    }
        INTEGER_TYPES(CASE)
        REAL_TYPES(CASE)
#undef CASE
    default:
        return false;
    }
}

/* Whether the sequential loop would end with the partial's value rather than the total's. */
static bool partial_wins(const struct offload_result *key, const struct offload_result *end,
                         const uint64_t *totals, const uint64_t *partial)
{
    uint64_t mine = totals[key->position_word], theirs = partial[key->position_word];
    if (!mine || !theirs)
        return theirs;
    for (const struct offload_result *by = key;
         key->combiner != OFFLOAD_LAST && by < end &&
         (by == key || by->combiner == OFFLOAD_TIE_MIN || by->combiner == OFFLOAD_TIE_MAX);
         by++) {
        const uint64_t *a = &totals[by->word], *b = &partial[by->word];
        bool wants_least = by->combiner == OFFLOAD_FIRST_MIN || by->combiner == OFFLOAD_LAST_MIN ||
                           by->combiner == OFFLOAD_TIE_MIN;
        if (is_less(by->type, a, b) || is_less(by->type, b, a))
            return is_less(by->type, b, a) == wants_least;
    }
    bool wants_first = key->combiner == OFFLOAD_FIRST_MIN || key->combiner == OFFLOAD_FIRST_MAX;
    return (theirs < mine) == wants_first;
}

void ofl_merge_results(const struct offload_region *region, uint64_t *totals,
                       const uint64_t *partial)
{
    bool wins = false;
    for (int k = 0; k < region->result_count; k++) {
        const struct offload_result *result = &region->results[k];
        if (result->combiner < OFFLOAD_LAST) {
            ofl_combine(result->combiner, result->type, &totals[result->word],
                        &partial[result->word], 1);
            continue;
        }
        if (result->combiner < OFFLOAD_PAYLOAD &&
            (wins = partial_wins(result, region->results + region->result_count, totals, partial)))
            totals[result->position_word] = partial[result->position_word];
        if (wins || result->combiner == OFFLOAD_CARRIED)
            memcpy(&totals[result->word], &partial[result->word], ofl_type_size(result->type));
    }
}

void ofl_start_results(struct ofl_run *run)
{
    memset(run->totals, 0, run->region->result_words * sizeof *run->totals);
    for (int k = 0; k < run->region->result_count; k++) {
        const struct offload_result *result = &run->region->results[k];
        memcpy(&run->totals[result->word], &run->kernel_args[result->kernel_arg],
               ofl_type_size(result->type));
    }
}

void *ofl_promoted_scalar_of(const struct ofl_run *run, const struct offload_result *result)
{
    const struct offload_access *promoted = &run->region->summary.accesses[result->promoted];
    return (char *)ofl_value(&run->frame, promoted->base).lo +
           ofl_value(&run->frame, promoted->offset).lo;
}

void ofl_deliver_results(struct ofl_run *run)
{
    for (int k = 0; k < run->region->result_count; k++) {
        const struct offload_result *result = &run->region->results[k];
        size_t size = ofl_type_size(result->type);
        /* A variable in memory that did not change may be read-only, or not be there at all. */
        if (memcmp(&run->kernel_args[result->kernel_arg], &run->totals[result->word], size) == 0)
            continue;
        memcpy(&run->kernel_args[result->kernel_arg], &run->totals[result->word], size);
        if (result->promoted == OFFLOAD_NONE)
            continue;
        const struct offload_access *promoted = &run->region->summary.accesses[result->promoted];
        void *address = ofl_promoted_scalar_of(run, result);
        if (run->frame.space)
            ofl_host_acquire_range(
                run->frame.space, ofl_range_at(address, size),
                OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_EXACT |
                    (promoted->flags & OFFLOAD_POINTERS ? OFL_FOOTPRINT_POINTERS : 0));
        memcpy(address, &run->totals[result->word], size);
    }
}
