/* Handlers and destructors see current data, with guards or without, and the frames that an
 * exception leaves take their arrays with them.
 * plain: parts/plain.cc
 * flags: -O2
 * flags: -O0
 * flags: -O2 -flto
 */
#include "parts/shared.hh"

#include <cstdio>
#include <new>
#include <stdexcept>

static void advance(std::vector<int> &items)
{
#pragma offload
    for (size_t i = 0; i < items.size(); i++)
        items[i] += int(i);
}

struct AdvanceAtEnd {
    std::vector<int> &items;
    ~AdvanceAtEnd() { advance(items); }
};

static void throw_after_region(std::vector<int> &items)
{
    advance(items);
    throw std::runtime_error("stop");
}

static void region_while_unwinding(std::vector<int> &items)
{
    AdvanceAtEnd last = {items};
    throw 1;
}

static volatile size_t too_much = size_t(1) << 60;
static void *volatile block;

static void run_out_of_memory(std::vector<int> &items)
{
    size_t size = too_much;
    advance(items);
    block = operator new(size);
}

static void pass_another_handler(std::vector<int> &items)
{
    try {
        run_out_of_memory(items);
    } catch (int) {
        std::puts("the wrong handler");
    }
}

__attribute__((noinline)) static void leave_local_array(std::vector<int> &items)
{
    int local[600];
#pragma offload
    for (int i = 0; i < 600; i++)
        local[i] = i;
    AdvanceAtEnd last = {items};
    if (items[1] > 0)
        throw local[77];
}

// Its array lies where that one was, and is indexed by data.
__attribute__((noinline)) static int reuse_stack(const std::vector<int> &items)
{
    int bins[900] = {};
#pragma offload
    for (size_t i = 0; i < items.size(); i++)
        bins[items[i] % 900] += 1;
    return bins[0] + 2 * bins[450] + 3 * bins[899];
}

static std::vector<int> early = [] {
    std::vector<int> items(100, 1);
    advance(items);
    return items;
}();

int main()
{
    std::vector<int> items(2000);
    for (auto work : {throw_after_region, region_while_unwinding, run_out_of_memory,
                      pass_another_handler, leave_local_array}) {
        std::printf("without guards %d\n", plain_catch(work, items));
        try {
            work(items);
        } catch (...) {
            advance(items);
            std::printf("with guards %d\n", items[6]);
        }
        std::printf("%d\n", reuse_stack(items));
    }
    std::printf("%d\n", early[99]);
}
