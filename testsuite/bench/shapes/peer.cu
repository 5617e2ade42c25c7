// Five of the shapes in plain CUDA, with the C programs' layouts.  usage: peer SHAPE [size]
#include <cstring>
#include <utility>
#include <vector>

#include "workloads.h"

enum { WARP = 32, BLOCK = 256, LARGEST_BLOCK = 1024 };

static int blocks_for(long threads, int block = BLOCK)
{
    return int((threads + block - 1) / block);
}

static __device__ int thread_number()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

template <class T> static T *zeros(int count)
{
    T *array;
    cudaError_t error = cudaMalloc(&array, count * sizeof(T));
    require(error == cudaSuccess, cudaGetErrorString(error));
    cudaMemset(array, 0, count * sizeof(T));
    return array;
}

template <class T, class Element>
static __global__ void fill_kernel(T *array, int count, Element element)
{
    int i = thread_number();
    if (i < count)
        array[i] = element(i);
}

template <class T, class Element> static void fill(T *array, int count, Element element)
{
    fill_kernel<<<blocks_for(count), BLOCK>>>(array, count, element);
}

template <class T> static double checksum_of(const T *array, int count)
{
    std::vector<T> values(count);
    cudaMemcpy(values.data(), array, count * sizeof(T), cudaMemcpyDeviceToHost);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += share(values[i], i);
    return sum;
}

// ---- decode_attention: a warp for each dot product, then a block for each head ----

static __global__ void dot_products(float *score, const float *query, const float *keys, int heads,
                                    int width, int n)
{
    int pair = thread_number() / WARP, lane = threadIdx.x % WARP, t = pair / heads,
        h = pair % heads;
    if (t >= n)
        return;
    float dot = 0;
    for (int i = lane; i < width; i += WARP)
        dot += query[h * width + i] * keys[pair * width + i];
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        dot += __shfl_down_sync(~0U, dot, distance);
    if (lane == 0)
        score[h * n + t] = dot;
}

static __global__ void subtract_top(float *score, int n)
{
    __shared__ float tops[LARGEST_BLOCK];
    float *row = score + blockIdx.x * n, top = 0;
    int me = threadIdx.x;
    for (int t = me; t < n; t += LARGEST_BLOCK)
        top = fmaxf(top, row[t]);
    tops[me] = top;
    __syncthreads();
    for (int half = LARGEST_BLOCK / 2; half > 0; half /= 2) {
        if (me < half)
            tops[me] = fmaxf(tops[me], tops[me + half]);
        __syncthreads();
    }
    top = tops[0];
    for (int t = me; t < n; t += LARGEST_BLOCK)
        row[t] -= top;
}

static double decode_attention(int n)
{
    float *score = zeros<float>(HEADS * n), *query = zeros<float>(HEADS * HEAD_WIDTH),
          *keys = zeros<float>(n * HEADS * HEAD_WIDTH);
    fill(query, HEADS * HEAD_WIDTH, [] __device__(int i) { return QUERY(i); });
    fill(keys, n * HEADS * HEAD_WIDTH, [] __device__(int i) { return KEY(i); });
    while (wants_another_run()) {
        start_timer();
        dot_products<<<blocks_for(n * HEADS * WARP), BLOCK>>>(score, query, keys, HEADS, HEAD_WIDTH,
                                                              n);
        subtract_top<<<HEADS, LARGEST_BLOCK>>>(score, n);
        stop_timer();
    }
    return checksum_of(score, HEADS * n);
}

// ---- cell_list_atomics: a block for each cell, and a thread for each of its particles ----

static __global__ void forces(int cells, const int *__restrict__ count,
                              const double *__restrict__ at, double *__restrict__ force)
{
    int c = blockIdx.x;
    for (int mine = c * ROOM + threadIdx.x; mine < c * ROOM + count[c]; mine += blockDim.x) {
        double sum[3] = {};
        for (int n = 0; n < 27; n++) {
            int other = (c + n) % cells;
            for (int his = other * ROOM; his < other * ROOM + count[other]; his++) {
                double d[3], r2 = 0;
                for (int m = 0; m < 3; m++)
                    d[m] = at[3 * mine + m] - at[3 * his + m], r2 += d[m] * d[m];
                if (r2 < 30)
                    for (int m = 0; m < 3; m++)
                        sum[m] += d[m] * r2;
            }
        }
        for (int m = 0; m < 3; m++)
            force[3 * mine + m] += sum[m];
    }
}

static double cell_list_atomics(int cells)
{
    int values = cells * ROOM * 3, *count = zeros<int>(cells);
    double *at = zeros<double>(values), *force = zeros<double>(values);
    fill(count, cells, [] __device__(int c) { return PARTICLES_IN(c); });
    fill(at, values, [] __device__(int i) { return COORDINATE(i / 3, i % 3); });
    while (wants_another_run()) {
        cudaMemset(force, 0, values * sizeof *force);
        start_timer();
        forces<<<cells, WARP>>>(cells, count, at, force);
        stop_timer();
    }
    return checksum_of(force, values);
}

// ---- line_solves: a thread for each line, in small blocks, since there are few lines ----

static __global__ void solve_lines(int n, const double *__restrict__ f, double *__restrict__ g,
                                   double *__restrict__ up, double *__restrict__ rhs)
{
    int line = 1 + thread_number(), row = line * n;
    if (line >= n - 1)
        return;
    double last_up = up[row], last_rhs = rhs[row], last_g = g[row + n - 1];
    for (int i = row + 1; i < row + n - 1; i++) {
        double pivot = 3 - last_up;
        up[i] = last_up = 1 / pivot;
        rhs[i] = last_rhs = (0.5 * (f[i - n] + f[i + n]) + last_rhs) / pivot;
    }
    for (int i = row + n - 2; i > row; i--)
        g[i] = last_g = up[i] * last_g + rhs[i];
}

static double line_solves(int n)
{
    double *f = zeros<double>(n * n), *g = zeros<double>(n * n), *up = zeros<double>(n * n),
           *rhs = zeros<double>(n * n);
    while (wants_another_run()) {
        fill(f, n * n, [n] __device__(int i) { return SOLVE_START(i / n, i % n); });
        cudaMemset(g, 0, n * n * sizeof *g);
        start_timer();
        for (int t = 0; t < SOLVE_STEPS; t++) {
            solve_lines<<<blocks_for(n - 2, WARP), WARP>>>(n, f, g, up, rhs);
            std::swap(f, g);
        }
        stop_timer();
    }
    return checksum_of(f, n * n);
}

// ---- sums_through_rows: a thread for each feature of a point, and sums for each block ----

static __global__ void add_points(int n, const float *x, float *sum)
{
    __shared__ float part[GROUPS * FEATURES];
    int me = threadIdx.x;
    if (me < GROUPS * FEATURES)
        part[me] = 0;
    __syncthreads();
    for (int e = thread_number(); e < n * FEATURES; e += gridDim.x * blockDim.x) {
        int g = (e / FEATURES * 2654435761U >> 8) % GROUPS;
        atomicAdd(&part[g * FEATURES + e % FEATURES], x[e]);
    }
    __syncthreads();
    if (me < GROUPS * FEATURES)
        atomicAdd(&sum[me], part[me]);
}

static double sums_through_rows(int n)
{
    const int blocks = 1024; // about as many as a large GPU holds at once
    float *x = zeros<float>(n * FEATURES), *sum = zeros<float>(GROUPS * FEATURES);
    fill(x, n * FEATURES, [] __device__(int i) { return FEATURE(i); });
    while (wants_another_run()) {
        cudaMemset(sum, 0, GROUPS * FEATURES * sizeof *sum);
        start_timer();
        for (int round = 0; round < ROUNDS; round++)
            add_points<<<blocks, BLOCK>>>(n, x, sum);
        stop_timer();
    }
    return checksum_of(sum, GROUPS * FEATURES);
}

// ---- wavefront: a launch for each wave; point (a, b) takes step t in wave a + b + 2t ----

static __global__ void relax_wave(int n, double *u, int wave)
{
    int a = 1 + thread_number() / WAVE_STEPS, t = thread_number() % WAVE_STEPS;
    int b = wave - a - 2 * t, i = a * n + b;
    if (a <= n - 2 && b >= 1 && b <= n - 2)
        u[i] = 0.25 * (u[i - n] + u[i - 1] + u[i + n] + u[i + 1]);
}

static double wavefront(int n)
{
    double *u = zeros<double>(n * n);
    while (wants_another_run()) {
        fill(u, n * n, [n] __device__(int i) { return WAVE_START(i / n, i % n); });
        start_timer();
        for (int wave = 2; wave <= 2 * (n - 2) + 2 * (WAVE_STEPS - 1); wave++)
            relax_wave<<<blocks_for((n - 2) * WAVE_STEPS), BLOCK>>>(n, u, wave);
        stop_timer();
    }
    return checksum_of(u, n * n);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        double (*run)(int size);
        int full_size;
    } shapes[] = {
        {"decode_attention", decode_attention, POSITIONS},
        {"cell_list_atomics", cell_list_atomics, CELLS},
        {"line_solves", line_solves, LINES},
        {"sums_through_rows", sums_through_rows, POINTS},
        {"wavefront", wavefront, WAVE_SIDE},
    };
    for (const auto &shape : shapes)
        if (argc > 1 && strcmp(argv[1], shape.name) == 0) {
            report(shape.run(size_from(argc - 1, argv + 1, shape.full_size)));
            return 0;
        }
    fprintf(stderr, "usage: %s SHAPE [size]\n", argv[0]);
    return 2;
}
