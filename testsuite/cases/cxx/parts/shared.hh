// What files with and without guards both define, and the linker keeps one copy of.
#include <vector>

template <class T> __attribute__((noinline)) T middle(const std::vector<T> &items)
{
    return items[items.size() / 2];
}

struct Probe {
    virtual ~Probe() = default;
    virtual int last(const std::vector<int> &items) const { return items.back(); }
};

using Reader = int (*)(const std::vector<int> &);

Reader plain_reader();
const Probe &plain_probe();
int plain_catch(void (*work)(std::vector<int> &), std::vector<int> &items);
