/* What plain_caller.cc calls. */

void add(long *items, const long *others, long count)
{
#pragma offload
    for (long i = 0; i < count; i++)
        items[i] += others[i];
}

static __attribute__((pure, noinline)) long sum(const long *items, long count)
{
    long total = 0;
#pragma offload
    for (long i = 0; i < count; i++)
        total += items[i];
    return total;
}

/* The device keeps its copy though a pure function returns, so the store must tell it. */
long growth_by_one(long *items, long count)
{
    long before = sum(items, count);
    items[0]++;
    return sum(items, count) - before;
}
