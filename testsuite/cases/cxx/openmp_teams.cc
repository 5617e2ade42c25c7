/* What shows the team in C++ keeps it: constructors, destructors and a thread's own storage.
 * flags: -std=c++17 -O2 -fopenmp -fplugin-arg-offload-openmp
 * run: OFFLOAD_DEVICE=gpu
 * report: cpu_iterations == 0
 */
#include <atomic>
#include <cstdio>
#include <omp.h>
#include <utility>
#include <vector>

static std::atomic<int> made, ended;

struct Counted {
    Counted() { made++; }
    Counted(const Counted &other) : value(other.value) { made++; }
    ~Counted() { ended++; }
    int value = 2;
};

static Counted make()
{
    return {};
}

template <class T> T &own()
{
    static thread_local T value;
    return value;
}

template <class T> T thread_number()
{
    return omp_get_thread_num();
}

static void show(const std::vector<int> &items)
{
    long sum = 0;
    for (size_t i = 0; i < items.size(); i++)
        sum += items[i] * long(i);
    std::printf("%ld %d %d\n", sum, made.load(), ended.load());
}

int main()
{
    omp_set_num_threads(3);
    std::vector<int> items(600);
    Counted counted;
#pragma omp parallel for firstprivate(counted)
    for (int i = 0; i < 600; i++)
        items[i] += counted.value;
    show(items);
#pragma omp parallel
    {
        Counted local = make();
#pragma omp for
        for (int i = 0; i < 600; i++)
            items[i] += local.value;
    }
    show(items);
#pragma omp parallel
    {
        own<int>() = thread_number<int>();
#pragma omp for schedule(static)
        for (int i = 0; i < 600; i++)
            items[i] += own<int>();
    }
    show(items);
#pragma omp parallel for schedule(static)
    for (int i = 0; i < 600; i++)
        items[i] += own<int>();
    show(items);
#pragma omp parallel for schedule(static)
    for (int i = 0; i < 600; i++)
        items[i] += thread_number<long>();
    show(items);
#pragma omp parallel
    {
        auto [number, unused] = std::pair(omp_get_thread_num(), 0);
        int mine = 0;
        int &alias = mine;
        if (number > 0)
            alias = 5;
#pragma omp for schedule(static)
        for (int i = 0; i < 600; i++)
            items[i] += mine;
    }
    show(items);
#pragma omp parallel
    {
        int mine = 0, *pointer = &mine;
        mine = omp_get_thread_num();
#pragma omp for schedule(static)
        for (int i = 0; i < 600; i++)
            items[i] += *pointer;
    }
    show(items);
#pragma omp parallel
    {
        int mine = 0;
        auto set = [&mine](int value) { mine = value; };
        set(omp_get_thread_num());
#pragma omp for schedule(static)
        for (int i = 0; i < 600; i++)
            items[i] += mine;
    }
    show(items);
#pragma omp parallel
    {
        int mine = omp_get_thread_num();
        auto sweep = [&] {
#pragma omp for schedule(static)
            for (int i = 0; i < 600; i++)
                items[i] += mine;
        };
        sweep();
    }
    show(items);
#pragma omp parallel
    {
        std::vector<int> mine(1, omp_get_thread_num());
#pragma omp for schedule(static)
        for (int i = 0; i < 600; i++)
            items[i] += mine[0];
    }
    show(items);
}
