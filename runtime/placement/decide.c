/* Nobody knows whether a region will run again, so these rules rent before they buy: they pay for a
 * move, or for the driver, once going without has cost as much.  That is at most twice the cost of
 * knowing the future, and next to nothing in a long loop. */
#include "placement/decide.h"

/* Host code touches data at about half the speed of the bus. */
#define HOST_TO_BUS 0.5

/* A program that ends while the driver starts must wait for it and for the kernels that it is
 * compiling, and then for its shutdown. */
#define DRIVER_SECONDS 0.5

/* Staging costs more than the threads spend on it: one of them only feeds the GPU, and the copies
 * clear the others' caches.  It pays only by a margin beyond that, since computing is timed amid
 * the copies and seems slower than it is. */
#define STAGING_SURCHARGE 1.2
#define STAGING_MARGIN 1.2

#define CLEAR_GAIN 2.0 /* more than estimates are likely to be wrong by */

#define LEAST_GAIN 1.12            /* for which `auto` shares a run */
#define SHARED_PASS_SECONDS 0.3e-3 /* lost while the GPU's pipeline fills and drains */

/* The GPU's pieces are short at both ends of a run, to be measured and to end on time. */
#define SHORT_PIECE 0.6e-3
#define SHORTEST_PIECE 0.1e-3
#define PIECE_LATENCY 0.1e-3
#define PIECE_OF_FAIR_SHARE 0.3 /* three may be under way before a wrong rate shows */

#define LEAST_PART (1.0 / 256) /* so that both sides stay measured */
#define TOLERATED_IMBALANCE 1.1
#define MOVE_SECONDS 200e-6
#define SHARED_STEP_SECONDS 100e-6 /* each side waits for the other, and then for its halo */
#define FADING 0.95                /* of a run's weight in the split, with each later run */

enum { MOST_MISSES = 30 };

/* The part of the data that host code has had time to touch since the last run. */
static double staleness(struct ofl_costs costs)
{
    return HOST_TO_BUS * costs.host < costs.crossing ? HOST_TO_BUS * costs.host / costs.crossing
                                                     : 1;
}

bool ofl_is_in_loop(struct ofl_costs costs)
{
    return staleness(costs) < 1;
}

struct ofl_choice ofl_choose_side(struct ofl_account account, struct ofl_costs costs)
{
    bool gpu_is_faster = costs.kernel < costs.cpu;
    enum offload_device faster = gpu_is_faster ? OFFLOAD_GPU : OFFLOAD_CPU;
    enum offload_device slower = gpu_is_faster ? OFFLOAD_CPU : OFFLOAD_GPU;
    double sign = gpu_is_faster ? 1 : -1;
    double gain = sign * (costs.cpu - costs.kernel), toll = sign * (costs.to_gpu - costs.to_cpu);

    /* What the host touches comes home anyway, so that counts against the GPU only. */
    double stale = gpu_is_faster ? staleness(costs) : 0;
    double credit = ofl_greater(0, sign * account.credit);
    credit = ofl_greater(0, credit + (1 - stale) * gain - stale * costs.crossing);

    struct ofl_choice choice = {slower, OFL_SPARES_COPIES, account};
    if (gain >= toll) {
        choice = (struct ofl_choice){faster, OFL_COMPUTES_FASTER, {0, 0}};
    } else if (credit >= toll * (double)(1U << account.misses)) {
        choice = (struct ofl_choice){
            faster, OFL_REPEATS, {0, account.misses + (account.misses < MOST_MISSES)}};
        credit -= toll;
    }
    choice.account.credit = (float)(sign * credit);
    return choice;
}

bool ofl_moves_on_arrears(struct ofl_choice choice, struct ofl_costs costs, double arrears)
{
    return choice.side == OFFLOAD_CPU && choice.reason == OFL_SPARES_COPIES &&
           arrears >= costs.to_gpu - costs.to_cpu;
}

bool ofl_gains_in_one_run(struct ofl_costs costs)
{
    return CLEAR_GAIN * (costs.kernel + costs.crossing) < costs.cpu;
}

double ofl_forgone(struct ofl_costs costs)
{
    return ofl_greater(0, costs.cpu - costs.kernel - staleness(costs) * costs.crossing);
}

/* The first term is the wait to expect.  The second makes sure that, with few threads, they have
 * saved about as much against the sequential program. */
bool ofl_repays_driver(double forgone, int threads)
{
    return forgone >= DRIVER_SECONDS / 2 + DRIVER_SECONDS / threads;
}

/* ---- Both sides, in one pass ---- */

bool ofl_staging_pays(struct ofl_costs costs)
{
    return costs.cpu > STAGING_MARGIN * STAGING_SURCHARGE * costs.staging;
}

/* If the GPU does a part p, it takes p * gpu, and the threads take (1 - p) * cpu + p * staging. */
bool ofl_gains_from_both(struct ofl_costs costs)
{
    double gpu = costs.kernel + costs.to_gpu, staging = STAGING_SURCHARGE * costs.staging;
    if (ofl_is_in_loop(costs) || costs.to_cpu > 0 || !ofl_staging_pays(costs))
        return false;
    double both = gpu * costs.cpu / (gpu + costs.cpu - staging) + SHARED_PASS_SECONDS;
    return LEAST_GAIN * both < ofl_lesser(costs.cpu, gpu);
}

/* How many more the GPU can finish by the time the CPU has done the others. */
static double fair_share(struct ofl_race race)
{
    double meanwhile = race.cpu_rate * (race.backlog / race.gpu_rate + PIECE_LATENCY);
    return ofl_greater(0, race.left - meanwhile) * race.gpu_rate / (race.gpu_rate + race.cpu_rate);
}

uint64_t ofl_gpu_piece(struct ofl_race race)
{
    double fair = fair_share(race);
    double least = ofl_greater(race.grain, SHORTEST_PIECE * race.gpu_rate);
    if (race.left <= race.cpu_rate * ((race.backlog + least) / race.gpu_rate + PIECE_LATENCY))
        return 0;
    double piece = ofl_greater(ofl_lesser(PIECE_OF_FAIR_SHARE * fair, 2 * race.finished),
                               SHORT_PIECE * race.gpu_rate);
    piece = race.grain * (double)(uint64_t)ofl_greater(1, piece / race.grain);
    return (uint64_t)ofl_lesser(race.left,
                                fair < 1.5 * piece ? ofl_greater(fair, race.grain) : piece);
}

uint64_t ofl_first_gpu_piece(struct ofl_race race, bool staging_pays)
{
    double piece = staging_pays ? (double)ofl_gpu_piece(race) : SHORTEST_PIECE * race.gpu_rate;
    return (uint64_t)ofl_lesser(piece, fair_share(race));
}

/* ---- Both sides, in a time loop ---- */

static double seconds_shared(struct ofl_split split, double gpu_part)
{
    return ofl_greater(gpu_part * split.gpu, (1 - gpu_part) * split.cpu) +
           split.runs * SHARED_STEP_SECONDS;
}

/* Going to one side is not put off here, since ofl_choose_side weighs that move. */
struct ofl_split ofl_rebalance(struct ofl_split split, struct ofl_costs costs)
{
    split.gpu = FADING * split.gpu + costs.kernel;
    split.cpu = FADING * split.cpu + costs.cpu;
    split.runs = FADING * split.runs + 1;
    double ideal =
        ofl_greater(LEAST_PART, ofl_lesser(1 - LEAST_PART, split.cpu / (split.cpu + split.gpu)));
    double alone = ofl_lesser(split.gpu, split.cpu), shared = seconds_shared(split, ideal);
    bool sharing_pays = TOLERATED_IMBALANCE * shared < alone;
    double possible = sharing_pays ? shared : alone;
    double taken = split.shared ? seconds_shared(split, split.gpu_part) : alone;
    double now = split.shared ? split.gpu_part : split.gpu < split.cpu;

    bool suffers = taken > TOLERATED_IMBALANCE * possible;
    split.lost = suffers ? split.lost + (taken - possible) / split.runs : 0;
    double toll = MOVE_SECONDS + ofl_greater(ideal - now, now - ideal) * costs.crossing;
    bool moves = suffers && (!sharing_pays || split.lost > toll);
    if (moves) {
        split.shared = sharing_pays;
        split.lost = 0;
    }
    if (moves || !split.shared)
        split.gpu_part = ideal;
    return split;
}
