/* libstdc++'s check of an index fails in a region as it does on the host.
 * flags: -O2 -D_GLIBCXX_ASSERTIONS
 * fails: stl_vector.h:\d+: .*Assertion .__n < this->size\(\). failed
 */
#include <vector>

int main()
{
    std::vector<int> items(200);
    items.resize(100);
#pragma offload
    for (int i = 0; i < 101; i++)
        items[i] = i;
    return items[7] != 7;
}
