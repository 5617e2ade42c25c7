/* The slowest of the three stages should never wait, and the others should keep it waiting as
 * little as possible at the start and at the end.
 *
 * So the first chunk is small, and each of the next is larger by the ratio of the slowest stage to
 * those before it: it is then ready just as that stage ends the one before.  Towards the end chunks
 * shrink in the same way, by the ratio of the slowest stage to those after it.  How many chunks
 * there are is settled by playing each choice through.
 */
#include "plan/chunks.h"

#include "base/range.h"

/* A steeper ratio gains next to nothing, and an error in a rate would cost much. */
#define STEEPEST 4.0

/* The two directions share the host's memory and threads, so beside the slower one the other may
 * take up to this many times as long as it does alone. */
#define CONTENTION 2.0

/* Estimates are rough, so a more intricate plan must promise this fraction of the time or less. */
#define CLEAR_GAIN 0.995

struct slopes {
    double growth, shrinkage; /* each at least 1, or 0 if that end needs no small chunks */
};

/* A wave that is not full ends sooner, but not in proportion: count half of its idle part. */
static double busy_iterations(uint64_t iterations, uint64_t wave)
{
    if (iterations <= wave || !wave)
        return (double)ofl_max(iterations, wave);
    return (double)iterations + (double)((wave - iterations % wave) % wave) / 2;
}

uint64_t ofl_chunk_unit(const struct ofl_workload *load)
{
    bool in_waves = load->wave >= load->alignment && load->wave <= load->iterations / 2;
    return in_waves ? load->wave - load->wave % load->alignment : load->alignment;
}

double ofl_compute_fraction(uint64_t some, uint64_t all, uint64_t wave)
{
    return busy_iterations(some, wave) / busy_iterations(all, wave);
}

static double transfer_seconds(const struct ofl_workload *load, double whole, uint64_t iterations)
{
    return whole > 0 ? load->latency + whole * (double)iterations / (double)load->iterations : 0;
}

double ofl_predict_seconds(const struct ofl_workload *load, const struct ofl_chunks *chunks)
{
    double uploaded = 0, computed = 0, downloaded = 0;
    for (int k = 0; k < chunks->count; k++) {
        uint64_t size = chunks->ends[k] - (k ? chunks->ends[k - 1] : 0);
        uploaded += transfer_seconds(load, load->upload, size);
        computed = ofl_greater(computed, uploaded) +
                   load->compute * ofl_compute_fraction(size, load->iterations, load->wave);
        downloaded =
            ofl_greater(downloaded, computed) + transfer_seconds(load, load->download, size);
    }
    return downloaded;
}

static double slope(double slowest, double others)
{
    return others <= 0 ? 0 : slowest > STEEPEST * others ? STEEPEST : slowest / others;
}

static struct slopes slopes_of(const struct ofl_workload *load)
{
    if (load->compute >= ofl_greater(load->upload, load->download))
        return (struct slopes){slope(load->compute, load->upload),
                               slope(load->compute, load->download)};
    double slower = ofl_greater(load->upload, load->download);
    double other = load->upload + load->download - slower;
    double ratio = slope(slower, ofl_greater(load->compute, CONTENTION * other));
    ratio = ratio > 0 ? ofl_greater(ratio, 1) : 0;
    return load->upload >= load->download ? (struct slopes){0, ratio} : (struct slopes){ratio, 0};
}

/* The ratio to the power `steps`; without a ratio, more than any other weight. */
static double climb(double ratio, int steps)
{
    double weight = ratio > 0 ? 1 : 1e100;
    for (int k = 0; ratio > 0 && k < steps; k++)
        weight *= ratio;
    return weight;
}

/* Chunks that round to nothing are left out. */
static struct ofl_chunks cut(const struct ofl_workload *load, int count, struct slopes slopes)
{
    double weights[OFL_MAX_CHUNKS], total = 0, sum = 0;
    for (int k = 0; k < count; k++) {
        double rising = climb(slopes.growth, k), falling = climb(slopes.shrinkage, count - 1 - k);
        total += weights[k] = rising < falling ? rising : falling;
    }
    uint64_t unit = ofl_chunk_unit(load), units = ofl_divide_up(load->iterations, unit),
             reached = 0;
    struct ofl_chunks chunks = {0};
    for (int k = 0; k + 1 < count && units > 1; k++) {
        sum += weights[k];
        uint64_t end =
            ofl_min(ofl_max((uint64_t)((double)units * sum / total + 0.5), 1), units - 1);
        if (end > reached)
            chunks.ends[chunks.count++] = (reached = end) * unit;
    }
    chunks.ends[chunks.count++] = load->iterations;
    return chunks;
}

static void keep_better(const struct ofl_workload *load, struct ofl_chunks *best,
                        struct ofl_chunks rival)
{
    if (ofl_predict_seconds(load, &rival) < CLEAR_GAIN * ofl_predict_seconds(load, best))
        *best = rival;
}

static struct ofl_chunks best_cut(const struct ofl_workload *load, struct slopes slopes)
{
    struct ofl_chunks best = cut(load, 2, slopes);
    for (int count = 3; count <= OFL_MAX_CHUNKS; count += 1 + count / 4)
        keep_better(load, &best, cut(load, count, slopes));
    return best;
}

struct ofl_chunks ofl_plan_chunks(const struct ofl_workload *load, enum ofl_chunking kind)
{
    const struct slopes level = {1, 1};
    if (kind == OFL_CHUNKS_EQUAL)
        return best_cut(load, level);
    if (kind == OFL_CHUNKS_PROPORTIONAL)
        return best_cut(load, slopes_of(load));
    struct ofl_chunks best = cut(load, 1, level);
    if (kind == OFL_CHUNKS_AUTO) {
        keep_better(load, &best, best_cut(load, level));
        keep_better(load, &best, best_cut(load, slopes_of(load)));
    }
    return best;
}
