// Built without the plugin.  It retains one array, changes another between calls, and lends both.
#include <cstdio>
#include <offload.h>

extern "C" void add(long *items, const long *others, long count);
extern "C" long growth_by_one(long *items, long count);

enum { COUNT = 4000 };

static long items[COUNT], others[COUNT];

int main()
{
    offload_retain(items, sizeof items);
    bool is_right = growth_by_one(items, COUNT) == 1;
    for (long step = 1; step <= 3; step++) {
        others[7] = step;
        add(items, others, COUNT);
    }
    offload_sync_range(&items[7], sizeof *items);
    is_right &= items[7] == 6;
    add(items, others, COUNT);
    offload_release(items, sizeof items);
    is_right &= items[0] == 1 && items[7] == 9;

    bool is_lent = offload_lend(others, sizeof others, OFFLOAD_TO_READ);
    offload_reclaim();
    others[7] = items[7] = 10;
    add(items, others, COUNT);
    is_right &= items[7] == 20;
    std::printf("stream %d, lent %d, right %d\n", offload_stream() != nullptr, is_lent, is_right);
}
