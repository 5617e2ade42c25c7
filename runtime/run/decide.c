/* Nobody knows whether a region will run again, so these rules rent before they buy: they pay for a
 * move, or for the driver, once going without has cost as much.  That is at most twice the cost of
 * knowing the future, and next to nothing in a long loop. */
#include "run/decide.h"

/* Host code touches data at about half the speed of the bus. */
#define HOST_TO_BUS 0.5

/* A program that ends while the driver starts must wait for it, and then for its shutdown.  The
 * first term is about half of that wait.  The second makes sure that, with few threads, they have
 * saved about as much against the sequential program. */
#define DRIVER_SECONDS 0.15
#define DRIVER_THREAD_SECONDS 0.3

#define SHORTEST_SHARED 4e-3 /* a run; in less, the GPU's pieces are mostly latency */
#define MOST_UNEQUAL 1.5     /* sides; a slower one adds less than it takes in memory traffic */
#define STAGING_MARGIN 1.5   /* staged bytes also load the memory as they cross the bus */
#define SHORTEST_PIECE 0.4e-3
#define PIECE_OF_FAIR_SHARE 0.7 /* leaves room to correct a wrong rate */

#define LEAST_PART (1.0 / 256) /* so that both sides stay measured */
#define TOLERATED_IMBALANCE 1.1
#define MOVE_SECONDS 200e-6

enum { MOST_MISSES = 30 };

static double lesser(double a, double b)
{
    return a < b ? a : b;
}

static double greater(double a, double b)
{
    return a > b ? a : b;
}

/* The part of the data that host code has had time to touch since the last run. */
static double staleness(struct ofl_costs costs)
{
    return HOST_TO_BUS * costs.host < costs.crossing ? HOST_TO_BUS * costs.host / costs.crossing
                                                     : 1;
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
    double credit = greater(0, sign * account.credit);
    credit = greater(0, credit + (1 - stale) * gain - stale * costs.crossing);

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

double ofl_forgone(struct ofl_costs costs)
{
    return greater(0, costs.cpu - costs.kernel - staleness(costs) * costs.crossing);
}

bool ofl_repays_driver(double forgone, int threads)
{
    return forgone >= DRIVER_SECONDS + DRIVER_THREAD_SECONDS / threads;
}

static double whole_on_gpu(struct ofl_costs costs)
{
    return costs.kernel + costs.to_gpu;
}

bool ofl_staging_comes_first(struct ofl_costs costs)
{
    return costs.cpu > STAGING_MARGIN * costs.staging;
}

bool ofl_gains_from_both(struct ofl_costs costs)
{
    double best = lesser(costs.cpu, whole_on_gpu(costs));
    return staleness(costs) == 1 && costs.to_cpu == 0 && best >= SHORTEST_SHARED &&
           ofl_staging_comes_first(costs) &&
           greater(costs.cpu, whole_on_gpu(costs)) <= MOST_UNEQUAL * best;
}

uint64_t ofl_gpu_piece(uint64_t left, double gpu_rate, double cpu_rate)
{
    double fair = (double)left * gpu_rate / (gpu_rate + cpu_rate);
    double shortest = SHORTEST_PIECE * gpu_rate;
    if ((double)left <= SHORTEST_PIECE * cpu_rate)
        return 0;
    double piece = fair < 4 * shortest ? fair : PIECE_OF_FAIR_SHARE * fair;
    return piece + 1 < (double)left ? (uint64_t)piece + 1 : left;
}

struct ofl_split ofl_rebalance(struct ofl_split split, double gpu, double cpu, double crossing)
{
    split.gpu += gpu;
    split.cpu += cpu;
    double ideal = greater(LEAST_PART, lesser(1 - LEAST_PART, split.cpu / (split.cpu + split.gpu)));
    double taken = greater(split.gpu_part * split.gpu, (1 - split.gpu_part) * split.cpu);
    double possible = greater(ideal * split.gpu, (1 - ideal) * split.cpu);
    double moved = greater(ideal - split.gpu_part, split.gpu_part - ideal);
    if (taken > TOLERATED_IMBALANCE * possible &&
        taken - possible > MOVE_SECONDS + moved * crossing)
        return (struct ofl_split){.gpu_part = ideal};
    return split;
}
