/* OpenMP's loops in C++ are regions, and their data stays from one to the next.
 * flags: -std=c++17 -O2 -fopenmp -fplugin-arg-offload-openmp
 * flags: -std=c++20 -O0 -g -fopenmp -fplugin-arg-offload-openmp
 * run: OFFLOAD_DEVICE=gpu OMP_NUM_THREADS=3
 * run: OFFLOAD_DEVICE=cpu OMP_NUM_THREADS=3
 * report: len(regions) == 9 and cpu_iterations == 0 and bytes_to_device < 3 * 16000
 */
#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>
#include <vector>

template <class T, class Body> static void for_all(std::vector<T> &items, Body body)
{
#pragma omp parallel for
    for (size_t i = 0; i < items.size(); i++)
        body(items[i], i);
}

struct Field {
    explicit Field(int count) : cells(count)
    {
#pragma omp parallel for
        for (int i = 0; i < count; i++)
            cells[i] = i % 11;
    }

    void add_up(double &sum)
    {
#pragma omp parallel for private(term) firstprivate(weight) reduction(+ : sum)
        for (size_t i = 0; i < cells.size(); i++) {
            term = cells[i] * weight;
            sum += term;
        }
    }

    std::vector<double> cells;
    double term = -1, weight = 0.5;
};

static void relax(std::vector<double> &cells, const double &rate)
{
#pragma omp parallel firstprivate(rate)
    {
        const size_t half = cells.size() / 2;
#pragma omp for
        for (size_t i = 0; i < half; i++) {
            auto [low, high] = std::pair(cells[i], cells[half + i]);
            cells[i] = low + rate * (high - low);
        }
#pragma omp for
        for (auto at = cells.begin(); at < cells.end(); at += 2)
            *at += 1;
    }
}

int main()
{
    Field field(2000);
    double sum = 1, largest = 0;
    for (int step = 0; step < 4; step++) {
        relax(field.cells, 0.25);
#pragma omp parallel for
        for (double &cell : field.cells)
            cell /= 2;
        for_all(field.cells, [step](double &cell, size_t i) { cell += double(i % 3) * step; });
        field.add_up(sum);
    }
    std::array<double, 2> scratch = {7, 7};
#pragma omp parallel for private(scratch) reduction(max : largest)
    for (int i = 0; i < 1999; i++) {
        scratch = {field.cells[i], field.cells[i + 1]};
        largest = std::max(largest, scratch[0] - scratch[1]);
    }
    [&] {
        double *cells = field.cells.data();
#pragma omp target teams distribute parallel for map(cells[:2000]) reduction(+ : sum)
        for (int i = 0; i < 2000; i++)
            sum += cells[i];
    }();
#pragma offload
    for (double cell : field.cells)
        sum += cell * cell;
    std::printf("%.4f %.4f %.1f %.1f\n", sum, largest, field.term, scratch[0]);
}
