/* CPU threads against the loop as written, played out against loops of known cost. */
#include "placement/contest.h"

#include "unit.h"

#define WORK 1e6

struct loop {
    double taken, written;
    struct ofl_prospects prospects;
    bool is_refused; /* after checks that take `taken` */
};

/* The mean seconds of a run. */
static double play(struct ofl_contest *contest, struct loop loop, int runs)
{
    double total = 0;
    for (int run = 0; run < runs; run++) {
        if (ofl_chooses_written(contest, WORK, loop.prospects)) {
            total += loop.written;
            ofl_note_written(contest, WORK, loop.written, contest->taken_runs ? 0 : -1);
        } else if (loop.is_refused) {
            total += loop.taken + loop.written;
            ofl_note_refused(contest, loop.taken, loop.written);
        } else {
            total += loop.taken;
            ofl_note_taken(contest, WORK, loop.taken);
        }
    }
    return total / runs;
}

static double play_afresh(struct loop loop, int runs)
{
    return play(&(struct ofl_contest){0}, loop, runs);
}

START_TEST(good_threads_lose_little_to_trials)
{
    for (int runs = 1; runs < 100000; runs += 1 + runs / 8)
        ck_assert_double_le(
            play_afresh((struct loop){.taken = 2e-3, .written = 30e-3, .prospects.hope = 16e-3},
                        runs),
            1.05 * 2e-3);
}

START_TEST(a_trial_that_clearly_loses_ends_at_once)
{
    struct loop loop = {.taken = 0.15e-3, .written = 5e-3, .prospects.hope = 0.6e-3};
    ck_assert_double_le(play_afresh(loop, 1000), 1.04 * loop.taken);
}

START_TEST(a_loop_that_threads_slow_down_runs_as_written)
{
    ck_assert_double_le(
        play_afresh((struct loop){.taken = 15e-6, .written = 10e-6, .prospects.hope = 11e-6}, 1000),
        1.03 * 10e-6);
}

START_TEST(threads_that_are_feared_are_tried_only_if_they_could_win)
{
    struct loop loop = {.taken = 0.2, .written = 0.01, .prospects = {0.02, 0.1}};
    ck_assert_double_eq_tol(play_afresh(loop, 10), loop.written, 1e-9);
    loop.written = 1;
    ck_assert_double_le(play_afresh(loop, 100), 1.1 * loop.taken);
}

START_TEST(checks_that_fail_cost_a_few_percent)
{
    struct loop loop = {.taken = 5e-3, .written = 10e-3, .is_refused = true};
    ck_assert_double_le(play_afresh(loop, 1000), 1.03 * loop.written);
}

START_TEST(a_choice_made_on_a_busy_machine_is_undone)
{
    struct ofl_contest contest = {0};
    play(&contest, (struct loop){.taken = 20e-3, .written = 10e-3, .prospects.hope = 10e-3}, 10);
    ck_assert_double_le(play(&contest, (struct loop){.taken = 2e-3, .written = 10e-3}, 2000),
                        1.2 * 2e-3);
}

UNIT_TESTS(good_threads_lose_little_to_trials, a_trial_that_clearly_loses_ends_at_once,
           a_loop_that_threads_slow_down_runs_as_written,
           threads_that_are_feared_are_tried_only_if_they_could_win,
           checks_that_fail_cost_a_few_percent, a_choice_made_on_a_busy_machine_is_undone)
