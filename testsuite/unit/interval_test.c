/* Interval arithmetic must hold every value that C could compute. */
#include <stdlib.h>

#include "plan/interval.h"
#include "unit.h"

static bool compute(enum offload_operator op, int64_t a, int64_t b, int64_t *result)
{
    switch (op) {
    case OFFLOAD_ADD:
        return !__builtin_add_overflow(a, b, result);
    case OFFLOAD_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case OFFLOAD_DIVIDE:
    case OFFLOAD_REMAINDER:
        if (b == 0 || (a == INT64_MIN && b == -1))
            return false;
        *result = op == OFFLOAD_DIVIDE ? a / b : a % b;
        return true;
    case OFFLOAD_SHIFT_RIGHT:
        *result = a >> (b & 63);
        return b >= 0 && b < 64;
    case OFFLOAD_MASK:
        *result = a & b;
        return true;
    case OFFLOAD_WRAP:
        *result = ((a & 0xff) ^ 0x80) - 0x80;
        return true;
    default:
        *result = (a < b) == (op == OFFLOAD_LESSER) ? a : b;
        return true;
    }
}

static struct ofl_interval random_interval(unsigned *seed)
{
    static const int64_t starts[] = {INT64_MIN, -300,      -12,           -4, 0, 1,
                                     120,       INT32_MAX, INT64_MAX - 16};
    int64_t lo = starts[rand_r(seed) % (sizeof starts / sizeof *starts)] + rand_r(seed) % 8;
    return (struct ofl_interval){lo, lo + rand_r(seed) % 8};
}

START_TEST(holds_every_result_and_is_exact_for_single_values)
{
    unsigned seed = 3;
    for (int round = 0; round < 20000; round++) {
        enum offload_operator op = OFFLOAD_ADD + round % (OFFLOAD_WRAP - OFFLOAD_ADD + 1);
        struct ofl_interval a = random_interval(&seed), b = random_interval(&seed);
        struct ofl_interval all = ofl_apply(op, a, b, -8);
        for (int64_t x = a.lo, result; x <= a.hi; x++)
            for (int64_t y = b.lo; y <= b.hi; y++) {
                if (!compute(op, x, y, &result))
                    continue;
                struct ofl_interval one = ofl_apply(op, ofl_point(x), ofl_point(y), -8);
                if (result < all.lo || result > all.hi || (y > 0 && !ofl_is_point(one)) ||
                    result < one.lo || result > one.hi)
                    ck_abort_msg("operator %d on %ld and %ld", op, x, y);
            }
    }
}
END_TEST

START_TEST(an_empty_operand_gives_nothing_and_overflow_anything)
{
    ck_assert(ofl_is_nothing(ofl_apply(OFFLOAD_GREATER, OFL_NOTHING, ofl_point(1), 0)));
    struct ofl_interval wide = ofl_multiply((struct ofl_interval){0, INT64_MAX}, ofl_point(8));
    ck_assert(wide.lo == INT64_MIN && wide.hi == INT64_MAX);
}
END_TEST

UNIT_TESTS(holds_every_result_and_is_exact_for_single_values,
           an_empty_operand_gives_nothing_and_overflow_anything)
