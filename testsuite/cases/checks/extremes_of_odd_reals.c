/* A NaN or a signed zero gives what the sequential loop gives, in every way to write an extreme.
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3 OFFLOAD_SHUFFLE=5
 * stderr: meets a NaN
 * report: gpu_iterations >= 4 * 3000
 */
#include <math.h>
#include <stdio.h>

enum { N = 3000 };
static double x[N];

#define EXTREME(start, statement)                                 \
    do {                                                          \
        double m = start;                                         \
        _Pragma("offload") for (int i = 0; i < N; i++) statement; \
        printf(" %g", m);                                         \
    } while (0)

static void print_extremes(void)
{
    EXTREME(x[0], m = x[i] > m ? x[i] : m);
    EXTREME(x[0], m = m > x[i] ? m : x[i]);
    EXTREME(x[0], if (!(x[i] >= m)) m = x[i]); /* warning: may read the value of 'm' */
    EXTREME(-1e9, if (x[i] >= m) m = x[i]);
    EXTREME(1e9, m = m < x[i] ? m : x[i]);
    printf("\n");
}

static void fill(double sign)
{
    for (int i = 0; i < N; i++)
        x[i] = sign * (1 + i * 37 % 1001);
}

int main(void)
{
    static const int places[] = {0, 1, N / 2, N - 2, N - 1};
    fill(1);
    print_extremes();
    for (int k = 0; k < 5; k++) {
        fill(1);
        x[places[k]] = NAN;
        print_extremes();
        for (int sign = -1; sign < 2; sign += 2) {
            fill(sign);
            x[places[k]] = -0.0;
            x[places[(k + 2) % 5]] = 0.0;
            print_extremes();
        }
    }
    return 0;
}
