/* The ways to run a whole time loop, played out against steps of known cost. */
#include "placement/rounds.h"

#include "unit.h"

/* A step has a small and a large loop, and then sequential code.  Seconds are by way. */
struct step {
    double loops[OFL_WAYS], rest[OFL_WAYS];
};

static const char loops[3];

static struct ofl_arrival at(int loop, double now)
{
    return (struct ofl_arrival){loops + loop, loop == 1 ? 1e7 : 1e6, now};
}

/* The mean seconds of a step. */
static double play(struct ofl_rounds *rounds, double *now, struct step step, int steps)
{
    double start = *now;
    for (int k = 0; k < steps; k++) {
        enum ofl_way way = OFL_EACH_ITS_OWN;
        for (int loop = 0; loop < 2; loop++) {
            way = ofl_choose_way(rounds, at(loop, *now), false);
            if (way != OFL_ALL_AS_WRITTEN)
                ofl_note_threads(rounds, at(loop, *now),
                                 (step.loops[OFL_ALL_AS_WRITTEN] - step.loops[way]) / 2);
            *now += step.loops[way] / 2;
        }
        *now += step.rest[way];
    }
    return (*now - start) / steps;
}

static double play_afresh(struct step step, int steps)
{
    return play(&(struct ofl_rounds){0}, &(double){1}, step, steps);
}

static struct step spoilt(double unit)
{
    return (struct step){{unit, 2 * unit, unit}, {11 * unit, 7 * unit, 11 * unit}};
}

static const struct step helped = {{1e-3, 5e-3, 1e-3}, {7e-3, 7e-3, 7e-3}};

START_TEST(threads_that_slow_the_rest_are_given_up_however_long_a_step_is)
{
    ck_assert_double_le(play_afresh(spoilt(1e-3), 200), 1.04 * 9e-3);
    ck_assert_double_le(play_afresh(spoilt(1e-5), 9000), 1.04 * 9e-5);
    ck_assert_double_le(play_afresh(spoilt(0.1), 400), 1.04 * 0.9);
}

START_TEST(threads_that_help_lose_little_to_trials)
{
    ck_assert_double_le(play_afresh(helped, 200), 1.03 * 8e-3);
}

START_TEST(a_clear_gain_is_not_tried)
{
    struct step step = {{2e-3, 30e-3, 2e-3}, {1e-3, 1e-3, 1e-3}};
    ck_assert_double_eq_tol(play_afresh(step, 500), 3e-3, 1e-9);
}

START_TEST(loops_that_only_gain_together_come_to_do_so)
{
    struct step step = {{4e-3, 6e-3, 2e-3}, {1e-3, 1e-3, 1e-3}};
    ck_assert_double_le(play_afresh(step, 400), 1.05 * 3e-3);
}

START_TEST(the_choice_is_only_for_its_time_loop)
{
    struct ofl_rounds rounds = {0};
    double now = 1;
    play(&rounds, &now, spoilt(1e-3), 30);
    ck_assert(ofl_choose_way(&rounds, at(2, now), false) == OFL_ALL_AS_WRITTEN);
    ck_assert(ofl_choose_way(&rounds, (struct ofl_arrival){loops + 2, 1e9, now}, false) ==
              OFL_EACH_ITS_OWN);
    ck_assert(ofl_choose_way(&rounds, at(2, now + 0.2), false) == OFL_EACH_ITS_OWN);
}

/* The host's steps take 8 ms, and ten times that while the driver starts. */
static double lost_on_device(double step)
{
    struct ofl_rounds rounds = {0};
    double now = 1, lost = 0;
    play(&rounds, &now, helped, 30);
    for (int k = 0; k < 30; k++)
        ofl_choose_way(&rounds, at(1, now += 80e-3), true);
    for (int k = 0; k < 100; k++)
        lost += ofl_judge_stay(&rounds, at(1, now += k < 2 ? 0.5 : step));
    return lost;
}

START_TEST(a_stay_is_judged_by_its_settled_steps)
{
    ck_assert_double_eq(lost_on_device(7e-3), 0);
    ck_assert_double_gt(lost_on_device(10e-3), 0);
}

UNIT_TESTS(threads_that_slow_the_rest_are_given_up_however_long_a_step_is,
           threads_that_help_lose_little_to_trials, a_clear_gain_is_not_tried,
           loops_that_only_gain_together_come_to_do_so, the_choice_is_only_for_its_time_loop,
           a_stay_is_judged_by_its_settled_steps)
