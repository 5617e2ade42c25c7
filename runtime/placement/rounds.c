/* Threads leave a loop's data in their caches, and sequential code that reads it much later may
 * lose more than they gained.  Or one loop may do best as written only because its neighbours do.
 * No loop's own times show that.  So a *round* is a few whole steps of the time loop, and now and
 * then some rounds try another way.  The first rounds on the GPU are held against those too. */
#include "placement/rounds.h"

#include "base/range.h"

#define SHORTEST_ROUND 2e-3
#define LEAST_PATIENCE 20e-3 /* for the anchor's next run */

#define CLEAR_GAIN 2.0 /* threads that should gain this much are not put to the test */
#define CLEAR_LOSS 1.3 /* at which a trial ends early */
#define TOLERANCE 1.05 /* of the GPU */
#define DRIFT 1.02     /* of the least time, in each round: the work may grow */

/* The first round of a trial finds the data where the other way left it.  The first on the GPU move
 * data and load kernels. */
enum {
    TRIAL_ROUNDS = 3,
    FIRST_WAIT = 6,
    WAIT_GROWTH_BITS = 3,
    MOST_TRIALS = 12,
    SETTLING_ROUNDS = 3
};

static void start_over(struct ofl_rounds *rounds, struct ofl_arrival anchor)
{
    *rounds = (struct ofl_rounds){.anchor = anchor.loop,
                                  .anchor_work = anchor.work,
                                  .last_seen = anchor.now,
                                  .patience = ofl_greater(rounds->patience, LEAST_PATIENCE),
                                  .start = anchor.now,
                                  .trials = rounds->trials};
}

/* The largest loop is the likeliest to run once in each step.  A larger one is no part of them. */
static bool outweighs_anchor(const struct ofl_rounds *rounds, struct ofl_arrival arrival)
{
    return arrival.loop != rounds->anchor && arrival.work > 2 * rounds->anchor_work;
}

/* Returns the time of the round that it ends, or 0. */
static double count_step(struct ofl_rounds *rounds, struct ofl_arrival arrival)
{
    if (arrival.loop != rounds->anchor)
        return 0;
    double seconds = arrival.now - rounds->start;
    rounds->last_seen = arrival.now;
    rounds->steps++;
    if (!rounds->steps_per_round && seconds >= SHORTEST_ROUND)
        rounds->steps_per_round = rounds->steps;
    if (rounds->steps != rounds->steps_per_round)
        return 0;
    rounds->start = arrival.now;
    rounds->steps = 0;
    return seconds;
}

static void end_trial(struct ofl_rounds *rounds, bool has_won)
{
    rounds->way = rounds->chosen = has_won ? rounds->way : rounds->chosen;
    rounds->trials = rounds->trials < MOST_TRIALS ? rounds->trials + 1 : MOST_TRIALS - 1;
    rounds->rounds = 0;
}

static void begin_trial(struct ofl_rounds *rounds, double seconds)
{
    enum ofl_way other = rounds->trials % 2 ? OFL_ALL_ON_THREADS : OFL_ALL_AS_WRITTEN;
    rounds->way = other == rounds->chosen ? OFL_EACH_ITS_OWN : other;
    rounds->best_before = rounds->best;
    rounds->rounds = 0;
    if (rounds->way == OFL_ALL_AS_WRITTEN && seconds + rounds->hoped > CLEAR_GAIN * seconds)
        end_trial(rounds, false);
}

/* A round can be slow by accident, but not fast. */
static void end_round(struct ofl_rounds *rounds, double seconds)
{
    unsigned wait = FIRST_WAIT << WAIT_GROWTH_BITS * (rounds->trials / 2);
    bool is_trial = rounds->way != rounds->chosen;
    bool is_first = !rounds->rounds++ || (!is_trial && rounds->rounds + TRIAL_ROUNDS == wait + 1);
    rounds->best = is_first ? seconds : ofl_lesser(rounds->best, seconds);
    rounds->on_host = rounds->on_host > 0 ? ofl_lesser(DRIFT * rounds->on_host, seconds) : seconds;
    if (is_trial && (rounds->rounds == TRIAL_ROUNDS || seconds > CLEAR_LOSS * rounds->best_before))
        end_trial(rounds, rounds->best < rounds->best_before);
    else if (!is_trial && rounds->rounds == wait)
        begin_trial(rounds, seconds);
}

enum ofl_way ofl_choose_way(struct ofl_rounds *rounds, struct ofl_arrival arrival,
                            bool are_cores_busy)
{
    if (!rounds->anchor || outweighs_anchor(rounds, arrival))
        return OFL_EACH_ITS_OWN;
    double gap = arrival.now - rounds->last_seen;
    if (gap > rounds->patience && !are_cores_busy) {
        rounds->patience *= 4;
        start_over(rounds, (struct ofl_arrival){0});
    } else if (arrival.loop == rounds->anchor) {
        rounds->patience = ofl_greater(rounds->patience, 4 * gap);
    }
    double seconds = count_step(rounds, arrival);
    if (seconds > 0) {
        if (!are_cores_busy)
            end_round(rounds, seconds);
        rounds->hoped = 0;
        rounds->resident_rounds = 0;
    }
    return rounds->way;
}

void ofl_note_threads(struct ofl_rounds *rounds, struct ofl_arrival arrival, double saved)
{
    if (!rounds->anchor || outweighs_anchor(rounds, arrival))
        start_over(rounds, arrival);
    else
        rounds->hoped += saved;
}

double ofl_judge_stay(struct ofl_rounds *rounds, struct ofl_arrival arrival)
{
    double seconds = count_step(rounds, arrival);
    if (seconds == 0 || rounds->resident_rounds >= SETTLING_ROUNDS + TRIAL_ROUNDS)
        return 0;
    unsigned count = ++rounds->resident_rounds;
    rounds->on_device =
        count <= SETTLING_ROUNDS + 1 ? seconds : ofl_lesser(rounds->on_device, seconds);
    if (count < SETTLING_ROUNDS + TRIAL_ROUNDS || rounds->on_host == 0 ||
        rounds->on_device <= TOLERANCE * rounds->on_host)
        return 0;
    double lost = count * (rounds->on_device - rounds->on_host);
    rounds->on_host = 0; /* the steps may have grown, so it is measured afresh */
    return lost;
}
