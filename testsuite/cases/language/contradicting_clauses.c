/* A reduction clause must agree with the loop. */
double x[100];
int bins[4];

double product(double p)
{
#pragma offload reduction(+ : p)
    for (int i = 0; i < 100; i++)
        p *= x[i]; /* error: 'reduction\(\+: p\)' contradicts .* with '\*' */
    return p;
}

double last(double m)
{
#pragma offload reduction(max : m)
    for (int i = 0; i < 100; i++) /* error: overwrites 'm' */
        m = x[i];
    return m;
}

void count(void)
{
#pragma offload reduction(max : bins)
    for (int i = 0; i < 100; i++)
        bins[i % 4]++; /* error: combines 'bins' with '\+' */
}
