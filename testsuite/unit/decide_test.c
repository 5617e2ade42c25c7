/* The rules of placement, played out against programs of known cost. */
#include <math.h>

#include "placement/decide.h"
#include "unit.h"

struct program {
    double cpu, kernel, crossing, host;
    bool host_takes_data; /* between runs */
    int runs;
};

/* The seconds that the program's runs take where the rules put them. */
static double play(struct program program, struct ofl_account *account, bool on_gpu)
{
    double total = 0;
    for (int run = 0; run < program.runs; run++) {
        struct ofl_costs costs = {program.cpu,
                                  program.kernel,
                                  on_gpu ? program.crossing : 0,
                                  on_gpu ? 0 : program.crossing,
                                  program.crossing,
                                  0,
                                  run ? program.host : INFINITY};
        struct ofl_choice choice = ofl_choose_side(*account, costs);
        *account = choice.account;
        on_gpu = choice.side == OFFLOAD_GPU;
        total += on_gpu ? costs.kernel + costs.to_gpu : costs.cpu + costs.to_cpu;
        on_gpu &= !program.host_takes_data;
    }
    return total;
}

static double play_afresh(struct program program)
{
    return play(program, &(struct ofl_account){0}, false);
}

/* One region takes many matrices in turn, and no single run repays its own. */
START_TEST(arrears_move_data_that_no_run_would)
{
    struct ofl_costs costs = {.cpu = 90e-6, .kernel = 10e-6, .to_gpu = 250e-6, .crossing = 250e-6};
    struct ofl_choice choice = ofl_choose_side((struct ofl_account){0}, costs);
    ck_assert_int_eq(choice.side, OFFLOAD_CPU);
    ck_assert(ofl_moves_on_arrears(choice, costs, 1e-3));
    ck_assert(!ofl_moves_on_arrears(choice, costs, 200e-6));
    costs.kernel = 100e-6;
    ck_assert(!ofl_moves_on_arrears(ofl_choose_side((struct ofl_account){0}, costs), costs, 1));
}

START_TEST(one_pass_goes_where_it_is_faster_with_its_copies)
{
    ck_assert_double_eq_tol(play_afresh((struct program){15, 1, 50, 300, true, 20}), 20 * 15, 1e-6);
    ck_assert_double_eq_tol(play_afresh((struct program){90, 1, 50, 300, true, 20}), 20 * 51, 1e-6);
}

START_TEST(a_time_loop_of_any_length_costs_about_twice_the_best_at_most)
{
    for (int runs = 1; runs < 2000; runs += 1 + runs / 4) {
        double on_cpu = runs * 5.0, on_gpu = runs * 0.1 + 40;
        double best = on_cpu < on_gpu ? on_cpu : on_gpu;
        ck_assert_double_le(play_afresh((struct program){5, 0.1, 40, 0, false, runs}), 2.2 * best);
    }
}

START_TEST(a_time_loop_that_has_run_before_goes_to_the_gpu_at_once)
{
    struct ofl_account account = {0};
    struct program loop = {5, 0.1, 40, 0, false, 500};
    play(loop, &account, false);
    ck_assert_double_eq_tol(play(loop, &account, false), 40 + 500 * 0.1, 1e-6);
}

START_TEST(moves_that_never_pay_become_rare)
{
    ck_assert_double_le(play_afresh((struct program){5, 0.1, 40, 0, true, 5000}), 1.02 * 5000 * 5);
}

START_TEST(small_runs_leave_the_gpu_if_they_go_on)
{
    struct program tiny = {1, 5, 30, 0, false, 2};
    ck_assert_double_eq(play(tiny, &(struct ofl_account){0}, true), 2 * 5);
    tiny.runs = 1000;
    ck_assert_double_le(play(tiny, &(struct ofl_account){0}, true), 1.1 * 1000);
}

START_TEST(only_savings_that_outlast_the_copies_start_the_driver)
{
    struct ofl_costs stream = {0.015, 0.001, 0, 0.05, 0.05, 0.02, 0.3}, step = stream;
    step.host = 0;
    ck_assert_double_eq(ofl_forgone(stream), 0);
    ck_assert_double_eq_tol(ofl_forgone(step), 0.014, 1e-9);
    ck_assert(!ofl_repays_driver(0.1, 16) && ofl_repays_driver(0.3, 16));
    ck_assert(!ofl_repays_driver(0.3, 1));
}

START_TEST(both_sides_share_only_a_long_pass_at_which_they_are_close)
{
    struct ofl_costs close = {0.15, 0.1, 0, 0.02, 0.02, 0.01, INFINITY};
    struct ofl_costs brief = {2e-4, 1e-4, 0, 2e-5, 2e-5, 1e-5, INFINITY}, unequal = close,
                     step = close;
    unequal.cpu = 5;
    step.host = 0;
    ck_assert(!ofl_gains_from_both((struct ofl_costs){0.02, 0, 0, 0.03, 0.03, 0.02, INFINITY}));
    ck_assert(ofl_gains_from_both(close));
    ck_assert(!ofl_gains_from_both(brief));
    ck_assert(!ofl_gains_from_both(unequal));
    close.staging = close.to_gpu = close.kernel + close.to_gpu;
    close.kernel = 0;
    ck_assert(!ofl_gains_from_both(close)); /* feeding the GPU takes all of the threads */
    ck_assert(!ofl_gains_from_both(step));
}

/* The seconds until both ends are done, if the GPU asks for more whenever it starts a piece. */
static double play_race(struct ofl_race race, int *pieces)
{
    double seconds = 0;
    for (uint64_t piece; race.left > 0 && (piece = ofl_gpu_piece(race)); ++*pieces) {
        double wait = race.backlog / race.gpu_rate;
        seconds += wait;
        race.left = fmax(0, race.left - (double)piece - wait * race.cpu_rate);
        race.finished += race.backlog;
        race.backlog = fmax((double)piece, race.grain);
    }
    return seconds + fmax(race.backlog / race.gpu_rate, race.left / race.cpu_rate);
}

START_TEST(the_ends_of_the_queue_finish_together)
{
    for (double gpu_rate = 1e8; gpu_rate < 1e12; gpu_rate *= 3) {
        struct ofl_race race = {.left = 1e8, .gpu_rate = gpu_rate, .cpu_rate = 2e9, .grain = 1};
        int pieces = 0;
        ck_assert_double_le(play_race(race, &pieces), 1e8 / (gpu_rate + race.cpu_rate) + 0.3e-3);
        ck_assert_int_le(pieces, 25);
    }
}

START_TEST(the_gpu_takes_no_wave_that_would_end_after_the_cpu)
{
    struct ofl_race race = {.left = 1e6, .gpu_rate = 1e7, .cpu_rate = 1e8, .grain = 2e5};
    ck_assert_uint_eq(ofl_gpu_piece(race), 0);
    race.left = 1e8;
    ck_assert_uint_eq(ofl_gpu_piece(race), 2e5);
}

/* Counts the moves in a time loop of two regions, the second of which is brief. */
static int play_split(struct ofl_split *split, double gpu, double cpu)
{
    int moves = 0;
    for (int run = 0; run < 1000; run++) {
        double size = run % 2 ? 0.02 : 1, noise = run % 3 ? 1.04 : 0.92;
        struct ofl_split before = *split;
        *split = ofl_rebalance(
            *split,
            (struct ofl_costs){.cpu = size * noise * cpu, .kernel = size * gpu, .crossing = 20e-3});
        moves +=
            split->shared != before.shared || (split->shared && split->gpu_part != before.gpu_part);
    }
    return moves;
}

START_TEST(the_split_settles_despite_noise)
{
    struct ofl_split split = {.shared = true, .gpu_part = 0.3};
    ck_assert_int_le(play_split(&split, 3e-3, 9e-3), 2);
    ck_assert(split.shared);
    ck_assert_double_eq_tol(split.gpu_part, 0.75, 0.03);
}

START_TEST(a_side_that_cannot_help_is_left_out_until_it_can)
{
    struct ofl_split split = {.shared = true, .gpu_part = 0.3};
    ck_assert_int_eq(play_split(&split, 70e-6, 3e-3), 1);
    ck_assert(!split.shared);
    ck_assert_int_eq(play_split(&split, 20e-6, 20e-6), 0); /* halos would cost more */
    ck_assert_int_le(play_split(&split, 5e-3, 5e-3), 2);
    ck_assert(split.shared);
}

UNIT_TESTS(arrears_move_data_that_no_run_would, one_pass_goes_where_it_is_faster_with_its_copies,
           a_time_loop_of_any_length_costs_about_twice_the_best_at_most,
           a_time_loop_that_has_run_before_goes_to_the_gpu_at_once,
           moves_that_never_pay_become_rare, small_runs_leave_the_gpu_if_they_go_on,
           only_savings_that_outlast_the_copies_start_the_driver,
           both_sides_share_only_a_long_pass_at_which_they_are_close,
           the_ends_of_the_queue_finish_together,
           the_gpu_takes_no_wave_that_would_end_after_the_cpu, the_split_settles_despite_noise,
           a_side_that_cannot_help_is_left_out_until_it_can)
