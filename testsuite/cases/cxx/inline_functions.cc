/* The linker keeps the copies from a file without guards.  Calls by name still reach this file's,
 * and move only what they read.  The function has one address, and a call through it is right too.
 * plain first: parts/plain.cc
 * flags: -O2
 * flags: -O0 -fPIC
 * report: cpu_iterations == 0 and bytes_to_host < 2 * 80000 + 20000
 */
#include "parts/shared.hh"

#include <cstdio>

static void advance(std::vector<int> &items)
{
#pragma offload
    for (size_t i = 0; i < items.size(); i++)
        items[i] += int(i % 7);
}

int main()
{
    std::vector<int> items(20000);
    for (int step = 0; step < 10; step++) {
        advance(items);
        std::printf("%d\n", middle(items));
    }
    advance(items);
    Reader volatile reader = middle<int>;
    std::printf("%d %d\n", reader == plain_reader(), reader(items));
    advance(items);
    Probe own;
    const Probe *volatile probe = &own;
    std::printf("%d %d\n", probe->last(items), plain_probe().last(items));
}
