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
        offload_v2_remaining = 2 * (trips - run / 2);
        forgone += seconds / trips / 2 + (run == 2 * slow ? 20e-3 : 0);
        if (ofl_repays_driver(ofl_foresee(forgone, 1), THREADS))
            return run / 2;
    }
    return NEVER;
}

START_TEST(a_long_loop_starts_it_within_milliseconds)
{
    int trip = starting_trip(1000, 0.7, NEVER);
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
        offload_v2_remaining = 2 * (400 - trip);
        forgone += 0.35 * (trip < 8 ? 5e-3 : 0.1e-3);
        ck_assert(!ofl_repays_driver(ofl_foresee(forgone, 0.35), THREADS));
    }
}

/* What has been lost when a loop of 1,000 trips of 10 ms starts it. */
static double loss_at_start(int may_leave, double weight)
{
    int trip = 0;
    do
        offload_v2_remaining = 2 * (1000 - trip) + may_leave;
    while (!ofl_repays_driver(ofl_foresee(weight * 10e-3 * trip++, weight), THREADS));
    return 10e-3 * trip;
}

START_TEST(a_team_does_not_put_off_what_is_foreseen)
{
    ck_assert_double_lt(loss_at_start(0, 0.35), 0.1);
}

START_TEST(a_team_that_ends_within_a_second_is_left_alone)
{
    for (int trip = 0; trip < 20; trip++) {
        offload_v2_remaining = 2 * (20 - trip);
        ck_assert(!ofl_repays_driver(ofl_foresee(0.35 * 40e-3 * trip, 0.35), THREADS));
    }
}

START_TEST(a_loop_that_may_leave_early_must_lose_first)
{
    double loss = loss_at_start(1, 0.35);
    ck_assert(loss > 0.25 && loss < 0.35);
}

START_TEST(outside_a_loop_the_losses_so_far_count)
{
    ck_assert_double_eq(ofl_foresee(0.1, 1), 0.1);
}

UNIT_TESTS(a_team_that_ends_within_a_second_is_left_alone,
           a_long_loop_starts_it_within_milliseconds,
           a_loop_that_would_end_during_the_start_does_not, one_slow_trip_is_not_believed,
           a_slow_beginning_is_not_believed, a_team_does_not_put_off_what_is_foreseen,
           a_loop_that_may_leave_early_must_lose_first, outside_a_loop_the_losses_so_far_count)
