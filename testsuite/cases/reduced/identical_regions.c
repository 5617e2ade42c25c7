/* Regions whose CPU functions are the same, which GCC would fold into one.
 * flags: -O2 -g
 */
#include <stdio.h>

#define COUNT_UP(name)                                            \
    __attribute__((noipa)) void name(int n, int *to)              \
    {                                                             \
        _Pragma("offload") for (int i = 0; i < n; i++) to[i] = i; \
    }

COUNT_UP(first)
COUNT_UP(second)
COUNT_UP(third)
COUNT_UP(fourth)
COUNT_UP(fifth)
COUNT_UP(sixth)
COUNT_UP(seventh)

int main(void)
{
    int values[100];
    first(100, values);
    seventh(50, values + 50);
    printf("%d %d\n", values[49], values[99]);
    return 0;
}
