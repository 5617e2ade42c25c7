/* Searches with a bad element before the hit, and with one after it. */
#include <errno.h>
#include <stdio.h>

int find_large(const double *x, int n);

int main(void)
{
    enum { N = 900, HIT = 500 };
    static double x[N];
    for (int bad = HIT - 100; bad < N; bad += 300) {
        for (int i = 0; i < N; i++)
            x[i] = i == bad ? -1 : i == HIT ? 1e300 : 2;
        errno = 0;
        int found = find_large(x, N);
        printf("%d %d\n", found, errno);
    }
}
