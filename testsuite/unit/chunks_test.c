/* The planner of chunks, and the forecast of what the host will fetch. */
#include <stdlib.h>

#include "coherence/demand.h"
#include "plan/chunks.h"
#include "unit.h"

static const struct ofl_workload base = {
    .iterations = 1000000, .alignment = 1, .wave = 1, .latency = 1e-4};

static struct ofl_workload load_of(double upload, double compute, double download)
{
    struct ofl_workload load = base;
    load.upload = upload;
    load.compute = compute;
    load.download = download;
    return load;
}

static double size_of(const struct ofl_chunks *chunks, int k)
{
    return (double)(chunks->ends[k] - (k ? chunks->ends[k - 1] : 0));
}

static double seconds(const struct ofl_workload *load, enum ofl_chunking kind)
{
    struct ofl_chunks chunks = ofl_plan_chunks(load, kind);
    return ofl_predict_seconds(load, &chunks);
}

static double some_seconds(unsigned *seed)
{
    return rand_r(seed) % 4 ? (1 + rand_r(seed) % 1000) * (rand_r(seed) % 2 ? 1e-3 : 1e-6) : 0;
}

START_TEST(every_plan_covers_the_iterations_in_aligned_chunks_and_auto_is_best)
{
    unsigned seed = 1;
    for (int trial = 0; trial < 3000; trial++) {
        struct ofl_workload load = base;
        load.upload = some_seconds(&seed);
        load.compute = some_seconds(&seed);
        load.download = some_seconds(&seed);
        load.iterations = ((uint64_t)1 << rand_r(&seed) % 63) + rand_r(&seed) % 5;
        load.alignment = 1 + rand_r(&seed) % 2 * (rand_r(&seed) % 3000);
        load.wave = rand_r(&seed) % 5000;
        bool good = true;
        for (enum ofl_chunking kind = 0; kind <= OFL_CHUNKS_PROPORTIONAL; kind++) {
            struct ofl_chunks chunks = ofl_plan_chunks(&load, kind);
            good &= chunks.count > 0 && chunks.ends[chunks.count - 1] == load.iterations;
            for (int k = 0; k + 1 < chunks.count; k++)
                good &= chunks.ends[k] % load.alignment == 0 && chunks.ends[k] > 0 &&
                        chunks.ends[k] < chunks.ends[k + 1];
            if (kind != OFL_CHUNKS_AUTO)
                good &= (chunks.count > 1) ==
                        (kind != OFL_CHUNKS_NONE && load.iterations > load.alignment);
            good &= seconds(&load, OFL_CHUNKS_AUTO) <= 1.011 * ofl_predict_seconds(&load, &chunks);
        }
        ck_assert_msg(good, "trial %d", trial);
    }
}
END_TEST

START_TEST(chunks_grow_by_the_ratio_when_the_kernel_is_slower)
{
    struct ofl_workload load = load_of(1, 2, 0);
    struct ofl_chunks chunks = ofl_plan_chunks(&load, OFL_CHUNKS_PROPORTIONAL);
    ck_assert_int_gt(chunks.count, 4);
    for (int k = 1; k < chunks.count; k++)
        ck_assert_double_eq_tol(size_of(&chunks, k) / size_of(&chunks, k - 1), 2, 0.01);
    ck_assert_double_lt(seconds(&load, OFL_CHUNKS_PROPORTIONAL), 1.01 * load.compute);
    ck_assert_double_lt(seconds(&load, OFL_CHUNKS_PROPORTIONAL), seconds(&load, OFL_CHUNKS_EQUAL));
}
END_TEST

START_TEST(chunks_shrink_by_the_ratio_when_the_bus_is_slower)
{
    struct ofl_workload load = load_of(3, 1, 0);
    struct ofl_chunks chunks = ofl_plan_chunks(&load, OFL_CHUNKS_PROPORTIONAL);
    ck_assert_int_gt(chunks.count, 3);
    for (int k = 1; k < chunks.count; k++)
        ck_assert_double_eq_tol(size_of(&chunks, k - 1) / size_of(&chunks, k), 3, 0.01);
}
END_TEST

START_TEST(a_slow_kernel_between_transfers_gets_small_chunks_at_both_ends)
{
    struct ofl_workload load = load_of(1, 3, 1);
    struct ofl_chunks chunks = ofl_plan_chunks(&load, OFL_CHUNKS_PROPORTIONAL);
    ck_assert_double_lt(size_of(&chunks, 0), 0.02 * (double)load.iterations);
    ck_assert_double_lt(size_of(&chunks, chunks.count - 1), 0.02 * (double)load.iterations);
    ck_assert_double_lt(seconds(&load, OFL_CHUNKS_PROPORTIONAL), 1.02 * load.compute);
}
END_TEST

START_TEST(chunks_are_whole_waves)
{
    struct ofl_workload load = load_of(1, 20, 1);
    load.wave = 70100;
    load.alignment = 1000;
    struct ofl_chunks chunks = ofl_plan_chunks(&load, OFL_CHUNKS_AUTO);
    ck_assert_int_gt(chunks.count, 2);
    for (int k = 0; k + 1 < chunks.count; k++)
        ck_assert_uint_eq(chunks.ends[k] % 70000, 0);
}
END_TEST

START_TEST(auto_leaves_a_run_whole_if_latency_or_an_idle_gpu_would_eat_the_gain)
{
    struct ofl_workload brief = load_of(5e-5, 5e-5, 0), narrow = load_of(1, 2, 0);
    narrow.wave = narrow.iterations;
    ck_assert_int_eq(ofl_plan_chunks(&brief, OFL_CHUNKS_AUTO).count, 1);
    ck_assert_int_eq(ofl_plan_chunks(&narrow, OFL_CHUNKS_AUTO).count, 1);
}
END_TEST

/* In `fetches`, 'y' is a run whose output the host reads.  The answer has 'y' for each run whose
 * output is downloaded unasked. */
static const char *forecasts(const char *fetches, bool hinted)
{
    static char answer[32];
    struct ofl_demand demand = {0};
    struct ofl_output output = {answer, 0, {1000, 2000}, hinted};
    for (; fetches[output.run]; output.run++) {
        answer[output.run] = ofl_expect_fetch(&demand, output) ? 'y' : '-';
        if (fetches[output.run] == 'y' || answer[output.run] == 'y')
            ofl_note_fetch(&demand, output.range);
        else
            ofl_note_fetch(&demand, (struct ofl_range){1000, 1008});
    }
    answer[output.run] = '\0';
    return answer;
}

START_TEST(output_comes_back_unasked_while_the_host_keeps_reading_it)
{
    ck_assert_str_eq(forecasts("yyyyyyy", false), "-yyy-yy");
    ck_assert_str_eq(forecasts("yyyyyyy", true), "yyy-yyy");
    ck_assert_str_eq(forecasts("-------", true), "yyy----");
    ck_assert_str_eq(forecasts("--y--y--y", false), "---------");
}
END_TEST

UNIT_TESTS(every_plan_covers_the_iterations_in_aligned_chunks_and_auto_is_best,
           chunks_grow_by_the_ratio_when_the_kernel_is_slower,
           chunks_shrink_by_the_ratio_when_the_bus_is_slower,
           a_slow_kernel_between_transfers_gets_small_chunks_at_both_ends, chunks_are_whole_waves,
           auto_leaves_a_run_whole_if_latency_or_an_idle_gpu_would_eat_the_gain,
           output_comes_back_unasked_while_the_host_keeps_reading_it)
