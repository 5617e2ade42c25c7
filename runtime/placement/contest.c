/* A small part of a loop's time, with its tail, is set aside.  That pays for trying the way that
 * seems slower, and for checks that fail, so neither costs more than that part. */
#include "placement/contest.h"

#define PART_SET_ASIDE 0.02

/* Whatever a trial is expected to lose, it takes this part of a run's time, doubled for each before
 * it.  But the first may be free. */
#define LEAST_STAKE 0.25
enum { MOST_DOUBLINGS = 12 };

/* A short run is timed a few times in a row, since the first finds its data in other caches. */
#define SHORT_RUN 1e-3
enum { SHORT_TRIAL = 4 };
#define CLEAR_LOSS 4 /* of the loop as written, which caches do not explain */

/* The first run starts the threads, and often touches its pages for the first time. */
enum { TELLING_RUNS = 2 };

/* A run that is this much shorter than its tail is lost in the tail's noise.  Threads can gain
 * little on it, and may slow the tail, whose data they leave in other caches. */
#define LONGEST_TAIL 32

/* The first runs on threads cost about this much more, for starting them and for cold code. */
#define FIRST_RUNS_SECONDS 100e-6

static double seconds_at(double rate, double work)
{
    return rate > 0 ? work / rate : 0;
}

double ofl_written_seconds(const struct ofl_contest *contest, double work)
{
    return seconds_at(contest->written_rate, work);
}

static void consider_trial(struct ofl_contest *contest, double taken, double written, double hope)
{
    int runs = taken < SHORT_RUN ? SHORT_TRIAL : 1, trials = contest->trials;
    double loss = written > 0 ? ofl_greater(taken - written, written - taken) : hope - taken;
    double stake = runs * ofl_greater(loss, LEAST_STAKE * ((1 << trials) - 1) * taken);
    if (contest->credit < stake)
        return;
    contest->credit = 0;
    contest->trials = trials + (trials < MOST_DOUBLINGS);
    contest->tries_written = written == 0 || written >= taken;
    contest->best_on_trial = 0;
    contest->trial_runs = runs;
}

bool ofl_chooses_written(struct ofl_contest *contest, double work, struct ofl_prospects prospects)
{
    double taken = seconds_at(contest->taken_rate, work),
           written = ofl_written_seconds(contest, work);
    int left = contest->trial_runs;
    if (taken == 0)
        return contest->credit < (prospects.may_wait ? FIRST_RUNS_SECONDS : 0) ||
               prospects.fear > (written > 0 ? written : prospects.hope);
    if (prospects.keeps_team) {
        contest->trial_runs = written == 0;
        return true;
    }
    if (contest->taken_runs >= TELLING_RUNS &&
        contest->tail > LONGEST_TAIL * ofl_greater(taken, prospects.hope)) {
        contest->trial_runs = 0;
        return true;
    }
    if (left > 0)
        contest->trial_runs = written > CLEAR_LOSS * taken ? 0 : left - 1;
    else if (contest->taken_runs >= TELLING_RUNS || prospects.fear > 0)
        consider_trial(contest, taken, written, prospects.hope);
    if (ofl_is_on_trial(contest))
        return contest->tries_written;
    return contest->credit < 0 || (written > 0 && written < taken);
}

/* A mean of rates is not thrown by a run that was slow by accident. */
static void note(struct ofl_contest *contest, _Atomic double *rate, double work, double seconds)
{
    double old = *rate, seen = work / seconds;
    if (ofl_is_on_trial(contest))
        *rate = contest->best_on_trial = ofl_greater(contest->best_on_trial, seen);
    else
        *rate = contest->taken_runs < TELLING_RUNS ? ofl_greater(old, seen) : (3 * old + seen) / 4;
}

void ofl_note_taken(struct ofl_contest *contest, double work, double seconds)
{
    if (seconds <= 0)
        return;
    if (!contest->taken_runs) /* that was only a bound */
        contest->written_rate = 0;
    note(contest, &contest->taken_rate, work, seconds);
    if (contest->taken_runs < TELLING_RUNS)
        contest->taken_runs++;
    contest->credit = contest->credit + PART_SET_ASIDE * (seconds + contest->tail);
}

void ofl_note_written(struct ofl_contest *contest, double work, double lap, double tail)
{
    double seconds = lap - ofl_greater(0, tail);
    if (!contest->taken_runs && lap > 0) /* no tail is known yet, so this is an upper bound */
        contest->written_rate = ofl_greater(contest->written_rate, work / lap);
    else if (tail >= 0 && lap > 0 && (ofl_is_on_trial(contest) || contest->written_rate > 0))
        note(contest, &contest->written_rate, work, ofl_greater(seconds, tail / LONGEST_TAIL));
    contest->credit = contest->credit + PART_SET_ASIDE * ofl_greater(0, seconds);
}

void ofl_note_refused(struct ofl_contest *contest, double wasted, double rest)
{
    contest->credit = contest->credit + PART_SET_ASIDE * rest - wasted;
}
