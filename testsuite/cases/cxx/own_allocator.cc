/* A program replaces new and delete with a pool, whose links lie in the blocks that regions wrote.
 * plain: parts/pool.cc
 */
#include <cstdio>
#include <vector>

static std::vector<long> squares(long offset)
{
    std::vector<long> items(500);
#pragma offload
    for (size_t i = 0; i < items.size(); i++)
        items[i] = long(i * i) + offset;
    return items;
}

int main()
{
    std::vector<long> kept = squares(1);
    for (int round = 0; round < 4; round++) {
        std::vector<long> first = squares(round), second = squares(-round);
#pragma offload
        for (size_t i = 0; i < kept.size(); i++)
            kept[i] += first[i] - second[i];
    }
    std::printf("%ld %ld\n", kept[0], kept[499]);
}
