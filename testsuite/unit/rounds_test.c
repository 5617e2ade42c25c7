/* Threads against a whole time loop as written, played out against steps of known cost. */
#include "placement/rounds.h"

#include "unit.h"

/* A step has a large and a small loop, and then sequential code. */
struct step {
    double loops_taken, loops_written;
    double rest_after_threads, rest_as_written;
};

static const char loops[3];

/* The mean seconds of a step. */
static double play(struct ofl_rounds *rounds, double *now, struct step step, int steps)
{
    double start = *now;
    for (int k = 0; k < steps; k++) {
        bool is_written = false;
        for (int loop = 0; loop < 2; loop++) {
            is_written = ofl_all_run_as_written(rounds, loops + loop, loop ? 1e7 : 1e6, *now);
            if (!is_written)
                ofl_note_threads(rounds, loops + loop, loop ? 1e7 : 1e6,
                                 (step.loops_written - step.loops_taken) / 2, *now);
            *now += (is_written ? step.loops_written : step.loops_taken) / 2;
        }
        *now += is_written ? step.rest_as_written : step.rest_after_threads;
    }
    return (*now - start) / steps;
}

static double play_afresh(struct step step, int steps)
{
    return play(&(struct ofl_rounds){0}, &(double){1}, step, steps);
}

static const struct step spoilt = {1e-3, 2e-3, 11e-3, 7e-3}, helped = {1e-3, 5e-3, 7e-3, 7e-3};

START_TEST(threads_that_slow_the_rest_of_the_step_are_given_up)
{
    ck_assert_double_le(play_afresh(spoilt, 200), 1.03 * 9e-3);
}

START_TEST(threads_that_help_lose_little_to_trials)
{
    ck_assert_double_le(play_afresh(helped, 200), 1.03 * 8e-3);
}

START_TEST(a_clear_gain_is_not_tried)
{
    ck_assert_double_eq_tol(play_afresh((struct step){2e-3, 30e-3, 1e-3, 1e-3}, 500), 3e-3, 1e-9);
}

START_TEST(steps_may_be_very_short_or_very_long)
{
    ck_assert_double_le(play_afresh((struct step){1e-5, 2e-5, 11e-5, 7e-5}, 9000), 1.03 * 9e-5);
    ck_assert_double_le(play_afresh((struct step){0.1, 0.2, 1.1, 0.7}, 400), 1.03 * 0.9);
}

START_TEST(the_choice_ends_with_its_time_loop)
{
    struct ofl_rounds rounds = {0};
    double now = 1;
    play(&rounds, &now, spoilt, 20);
    ck_assert(ofl_all_run_as_written(&rounds, loops + 2, 1e6, now));
    ck_assert(!ofl_all_run_as_written(&rounds, loops + 2, 1e9, now));
    ck_assert(!ofl_all_run_as_written(&rounds, loops + 2, 1e6, now + 0.2));
}

UNIT_TESTS(threads_that_slow_the_rest_of_the_step_are_given_up,
           threads_that_help_lose_little_to_trials, a_clear_gain_is_not_tried,
           steps_may_be_very_short_or_very_long, the_choice_ends_with_its_time_loop)
