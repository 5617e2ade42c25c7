// Built without the plugin.
#include "shared.hh"

Reader plain_reader()
{
    return middle<int>;
}

const Probe &plain_probe()
{
    static const Probe probe;
    return probe;
}

int plain_catch(void (*work)(std::vector<int> &), std::vector<int> &items)
{
    try {
        work(items);
    } catch (...) {
        return items[5];
    }
    return -1;
}
