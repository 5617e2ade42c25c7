/* Nothing defines `missing`, and nothing uses what refers to it. */
int missing(int);

static const int steps[] = {3, 1, 4, 1};
int bias = 5;
int (*unused_table[])(int) = {missing};

int used(int x)
{
    return x * steps[x % 4] + bias;
}

int unused(int x)
{
    return missing(x) + bias;
}

int calls_unused(int x)
{
    return unused(x) * unused_table[0](x);
}
