/* European call and put prices for 32M options, in float: three inputs, two outputs. */
#include "../harness.h"
#define N (32 << 20)
static float *S, *K, *T, *Call, *Put;

static double fill(long lo, long hi)
{
    for (long i = lo; i < hi; i++) {
        S[i] = 20 + 80 * rnd(3 * i);
        K[i] = 20 + 80 * rnd(3 * i + 1);
        T[i] = 0.25 + 4 * rnd(3 * i + 2);
        Call[i] = Put[i] = -1;
    }
    return 0;
}

static double check(long lo, long hi)
{
    double s = 0;
    for (long i = lo; i < hi; i++)
        s += weight(i) * (Call[i] + 2.0 * Put[i]);
    return s;
}

static void setup(void)
{
    S = NEW(float, N);
    K = NEW(float, N);
    T = NEW(float, N);
    Call = NEW(float, N);
    Put = NEW(float, N);
    spread(N, fill);
}

static double finish(void)
{
    double s = spread(N, check);
    free(S);
    free(K);
    free(T);
    free(Call);
    free(Put);
    return s;
}

OMP(declare target)
ACC(routine seq)
HD static inline float normal_cdf(float x)
{ /* Abramowitz and Stegun, formula 26.2.17 */
    float u = 1.0f / (1.0f + 0.2316419f * fabsf(x));
    float tail = 0.39894228f * expf(-0.5f * x * x) * u *
                 (0.31938153f + u * (-0.356563782f +
                                     u * (1.781477937f + u * (-1.821255978f + u * 1.330274429f))));
    return x > 0 ? 1.0f - tail : tail;
}

ACC(routine seq)
HD static inline void price(float s, float k, float t, float *call, float *put)
{
    const float rate = 0.03f, vol = 0.25f;
    float v = vol * sqrtf(t), d1 = (logf(s / k) + (rate + 0.5f * vol * vol) * t) / v;
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - v), pv = k * expf(-rate * t);
    *call = s * n1 - pv * n2;
    *put = pv * (1.0f - n2) - s * (1.0f - n1);
}

OMP(end declare target)

static void fetch_results(void)
{
    RESULT(Call, N);
    RESULT(Put, N);
}
