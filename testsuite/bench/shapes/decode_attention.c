/* One query against a cache of keys, for a few heads.  The size is the number of positions. */
#include "workloads.h"

#ifdef _OPENMP
/* There are fewer heads than threads, so threads divide the positions. */
void scores(float *score, const float *query, const float *keys, int heads, int width, int n)
{
#pragma omp parallel for
    for (int t = 0; t < n; t++)
        for (int h = 0; h < heads; h++) {
            float dot = 0;
#pragma omp simd reduction(+ : dot)
            for (int i = 0; i < width; i++)
                dot += query[h * width + i] * keys[(t * heads + h) * width + i];
            score[h * n + t] = dot;
        }
    for (int h = 0; h < heads; h++) {
        float *row = score + h * n, top = 0;
#pragma omp parallel for simd reduction(max : top)
        for (int t = 0; t < n; t++)
            top = row[t] > top ? row[t] : top;
#pragma omp parallel for
        for (int t = 0; t < n; t++)
            row[t] -= top;
    }
}
#else
__attribute__((noinline)) void scores(float *score, const float *query, const float *keys,
                                      int heads, int width, int n)
{
#pragma offload
    for (int h = 0; h < heads; h++) {
        float *row = score + h * n, top = 0;
        for (int t = 0; t < n; t++) {
            float dot = 0;
            for (int i = 0; i < width; i++)
                dot += query[h * width + i] * keys[(t * heads + h) * width + i];
            row[t] = dot;
        }
        for (int t = 0; t < n; t++)
            top = fmaxf(top, row[t]);
        for (int t = 0; t < n; t++)
            row[t] -= top;
    }
}
#endif

int main(int argc, char **argv)
{
    int heads = HEADS, width = HEAD_WIDTH, n = size_from(argc, argv, POSITIONS);
    float *score = calloc(heads * n, sizeof *score), *query = malloc(heads * width * sizeof *query),
          *keys = malloc(n * heads * width * sizeof *keys);
    require(score && query && keys, "out of memory");
    for (int i = 0; i < heads * width; i++)
        query[i] = QUERY(i);
    SET_UP
    for (int i = 0; i < n * heads * width; i++)
        keys[i] = KEY(i);
    while (wants_another_run()) {
        start_timer();
        scores(score, query, keys, heads, width, n);
        stop_timer();
    }
    report(checksum_of_floats(score, heads * n));
}
