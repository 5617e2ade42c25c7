/* Threads leave a loop's data in their caches, and sequential code that reads it much later may
 * lose more than they gained.  No one loop's times show that.  So a *round* is a few whole steps of
 * the time loop, and now and then some rounds try the other way. */
#include "placement/rounds.h"

#include "base/range.h"

#define SHORTEST_ROUND 2e-3
#define LEAST_PATIENCE 10e-3 /* for the anchor's next run */

/* Threads that should make a round this much faster are not put to the test. */
#define CLEAR_GAIN 2.0
#define CLEAR_LOSS 1.3 /* at which a trial ends early */

/* The first round of a trial finds the data where the other way left it. */
enum { TRIAL_ROUNDS = 3, FIRST_WAIT = 6, WAIT_GROWTH_BITS = 3, MOST_TRIALS = 6 };

static void start_over(struct ofl_rounds *rounds, const void *anchor, double work, double now)
{
    *rounds = (struct ofl_rounds){.anchor = anchor,
                                  .anchor_work = work,
                                  .last_seen = now,
                                  .patience = ofl_greater(rounds->patience, LEAST_PATIENCE),
                                  .start = now,
                                  .trials = rounds->trials};
}

static void change_way(struct ofl_rounds *rounds, bool turns, bool is_trial)
{
    rounds->is_written ^= turns;
    rounds->is_trial = is_trial;
    rounds->best_before = rounds->best;
    rounds->rounds = 0;
}

/* A round can be slow by accident, but not fast. */
static void end_round(struct ofl_rounds *rounds, double seconds)
{
    unsigned wait = FIRST_WAIT << WAIT_GROWTH_BITS * rounds->trials;
    bool is_first =
        !rounds->rounds++ || (!rounds->is_trial && rounds->rounds + TRIAL_ROUNDS == wait + 1);
    rounds->best = is_first ? seconds : ofl_lesser(rounds->best, seconds);
    if (rounds->is_trial &&
        (rounds->rounds == TRIAL_ROUNDS || seconds > CLEAR_LOSS * rounds->best_before)) {
        rounds->trials += rounds->trials < MOST_TRIALS;
        change_way(rounds, rounds->best > rounds->best_before, false);
    } else if (!rounds->is_trial && rounds->rounds == wait) {
        bool is_clear = seconds + rounds->hoped > CLEAR_GAIN * seconds;
        change_way(rounds, !is_clear, !is_clear);
    }
}

/* The largest loop is the likeliest to run once in each step.  A larger one is no part of them. */
static bool outweighs_anchor(const struct ofl_rounds *rounds, const void *loop, double work)
{
    return loop != rounds->anchor && work > 2 * rounds->anchor_work;
}

bool ofl_all_run_as_written(struct ofl_rounds *rounds, const void *loop, double work, double now)
{
    if (!rounds->anchor || outweighs_anchor(rounds, loop, work))
        return false;
    if (now - rounds->last_seen > rounds->patience) {
        rounds->patience *= 2;
        start_over(rounds, NULL, 0, now);
    } else if (loop == rounds->anchor) {
        rounds->patience = ofl_greater(rounds->patience, 4 * (now - rounds->last_seen));
        rounds->last_seen = now;
        rounds->steps++;
        if (!rounds->steps_per_round && now - rounds->start >= SHORTEST_ROUND)
            rounds->steps_per_round = rounds->steps;
        if (rounds->steps == rounds->steps_per_round) {
            end_round(rounds, now - rounds->start);
            rounds->start = now;
            rounds->steps = 0;
            rounds->hoped = 0;
        }
    }
    return rounds->is_written;
}

void ofl_note_threads(struct ofl_rounds *rounds, const void *loop, double work, double saved,
                      double now)
{
    if (!rounds->anchor || outweighs_anchor(rounds, loop, work))
        start_over(rounds, loop, work, now);
    else
        rounds->hoped += saved;
}
