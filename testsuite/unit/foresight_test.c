/* When a counted host loop starts the driver. */
#include "placement/foresight.h"

#include "placement/decide.h"
#include "unit.h"

enum { THREADS = 16, NEVER = -1 };

/* The trip in which it starts.  Each trip has two runs, and trip `slow` loses 20 ms more. */
static int starting_trip(int trips, double seconds, int slow)
{
    double forgone = 0;
    for (int run = 0; run < 2 * trips; run++) {
        offload_v2_remaining = trips - run / 2;
        forgone += seconds / trips / 2 + (run == 2 * slow ? 20e-3 : 0);
        if (ofl_repays_driver(ofl_foresee(forgone), THREADS, 0))
            return run / 2;
    }
    return NEVER;
}

START_TEST(a_long_loop_starts_it_within_milliseconds)
{
    int trip = starting_trip(1000, 0.5, NEVER);
    ck_assert(trip != NEVER && trip <= 30);
}

START_TEST(a_loop_that_would_end_during_the_start_does_not)
{
    ck_assert_int_eq(starting_trip(1000, 0.22, NEVER), NEVER);
}

START_TEST(one_slow_trip_is_not_believed)
{
    ck_assert_int_eq(starting_trip(10000, 0.05, 500), NEVER);
}

START_TEST(a_slow_beginning_is_not_believed)
{
    double forgone = 0;
    for (int trip = 0; trip < 400; trip++) {
        offload_v2_remaining = 400 - trip;
        forgone += trip < 8 ? 10e-3 : 0.1e-3;
        ck_assert(!ofl_repays_driver(ofl_foresee(forgone), THREADS, 2.5));
    }
}

START_TEST(outside_a_loop_the_losses_so_far_count)
{
    ck_assert_double_eq(ofl_foresee(0.1), 0.1);
}

UNIT_TESTS(a_long_loop_starts_it_within_milliseconds,
           a_loop_that_would_end_during_the_start_does_not, one_slow_trip_is_not_believed,
           a_slow_beginning_is_not_believed, outside_a_loop_the_losses_so_far_count)
