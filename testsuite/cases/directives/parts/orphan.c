/* A worksharing loop whose parallel construct is in another file. */
void scale(int *values, int n, int factor)
{
#pragma omp for
    for (int i = 0; i < n; i++)
        values[i] = values[i] * factor % 1001;
}
