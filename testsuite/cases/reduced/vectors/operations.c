#include "operations.h"

double dot(int n, const double *x, const double *y)
{
    if (n <= 0)
        return 1;
    double sum = 0;
#pragma offload
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

float sum_of(int n, const float *x)
{
    float sum = 1;
#pragma offload
    for (int i = 0; i < n; i++)
        sum += x[i];
    return sum;
}

void axpy(int n, double a, const double *x, double *y)
{
#pragma offload
    for (int i = 0; i < n; i++)
        y[i] += a * x[i];
}

void scale(int n, float a, float *x)
{
#pragma offload
    for (int i = 0; i < n; i++)
        x[i] *= a;
}

double axpy_and_sum(int n, double a, const double *x, double *y)
{
    double sum = 0;
#pragma offload
    for (int i = 0; i < n; i++)
        sum += y[i] += a * x[i];
    return sum;
}

__attribute__((target_clones("avx2", "default"))) void scale_on_cpu(int n, double a, double *x)
{
#pragma offload device(cpu)
    for (int i = 0; i < n; i++)
        x[i] *= a;
}

void add_if_positive(int n, double a, double *x)
{
    if (a > 0)
#pragma offload
        for (int i = 0; i < n; i++)
            x[i] += a;
}

void set_first(double a, double *x)
{
    *x = a;
}

double first_of(const double *x)
{
    return *x;
}
