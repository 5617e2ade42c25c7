/* Dependences that have no fixed distance, and their harmless look-alikes. */
enum { N = 100 };
double a[N], b[N], m[N][N];
static unsigned seed;

static unsigned draw(void)
{
    return seed = seed * 69069 + 1;
}

void refused(int n, double *p, double **rows)
{
#pragma offload
    for (int i = 0; i < n; i++)
        p[i] = p[n - 1 - i]; /* error: reads an element of 'p' that another iteration writes */
#pragma offload
    for (int i = 0; i < n; i++)
        p[i] = p[(i + 1) % n]; /* error: reads an element of 'p' */
#pragma offload
    for (int i = 0; i < N; i++)
        a[i] /= a[0]; /* error: reads an element of 'a' */
#pragma offload
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++)
            p[i] -= m[i][j] * p[j]; /* error: reads an element of 'p' */
#pragma offload
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n; j++)
            rows[i][j] = rows[i - 1][j]; /* error: reads an element of 'rows' */
#pragma offload collapse(2)
    for (int i = 0; i < n; i++)
        for (int j = 1; j < n; j++)
            m[i][j] = m[i][j - 1] / 2; /* error: reads an element of 'm' */
#pragma offload
    for (int step = 0; step < n; step++) {
        for (int j = 1; j < N - 1; j++)
            b[j] = 2 * a[j + 1]; /* error: reads an element of 'a' */
        for (int j = 1; j < N - 1; j++)
            a[j] = b[j];
    }
#pragma offload
    for (int i = 0; i < N; i++)
        a[i] = draw(); /* error: reads the value of 'seed' */
    double before = 0, now = 1;
#pragma offload
    for (int i = 0; i < N; i++) {
        double next = before + now; /* error: reads the value of '(before|now)' */
        before = now;
        now = next;
    }
    *p = now;
}

void allowed(int n, int k, int lo, double *p, double **rows)
{
#pragma offload
    for (int i = 0; i < 2 * n; i++)
        p[i] = p[i + k];
#pragma offload
    for (int i = lo; i <= n; i++)
        p[i] /= p[k];
#pragma offload
    for (int i = 0; i < n / 2; i++)
        p[i] = p[n - 1 - i];
#pragma offload
    for (int i = 0; i < N; i++)
        for (int j = 0; j < i; j++)
            m[i][j] = m[j][i];
#pragma offload
    for (int i = k + 1; i < n; i++)
        for (int j = k; j < n; j++)
            rows[i][j] -= rows[k][j];
}
