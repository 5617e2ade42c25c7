/* Every function of plugin/ir/library.def but the atomic ones, on the device and on the host.
 * flags: -O0 -D_GNU_SOURCE -fno-builtin
 */
#include <complex.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 48, MOST = 256 };

// clang-format off
#define UNARY(F) F(acos) F(acosh) F(asin) F(asinh) F(atan) F(atanh) F(cbrt) F(ceil) F(cos) F(cosh) \
    F(erf) F(erfc) F(exp) F(exp10) F(exp2) F(expm1) F(fabs) F(floor) F(j0) F(j1) F(lgamma) F(log) \
    F(log10) F(log1p) F(log2) F(logb) F(nearbyint) F(rint) F(round) F(roundeven) F(sin) F(sinh) \
    F(sqrt) F(tan) F(tanh) F(tgamma) F(trunc) F(y0) F(y1) F(ilogb) F(llrint) F(llround) F(lrint) \
    F(lround) F(finite) F(__fpclassify) F(__builtin_iceil) F(__builtin_lceil) F(__builtin_llceil) \
    F(__builtin_ifloor) F(__builtin_lfloor) F(__builtin_llfloor) F(__builtin_irint) \
    F(__builtin_iround) F(__builtin_cexpi)
#define BINARY(F) F(atan2) F(copysign) F(fdim) F(fmax) F(fmin) F(fmod) F(hypot) F(nextafter) \
    F(pow) F(remainder) F(drem)
#define SCALING(F) F(ldexp) F(scalbn) F(scalbln) F(__builtin_powi)
#define COMPLEX(F) F(cabs) F(cacos) F(cacosh) F(carg) F(casin) F(casinh) F(catan) F(catanh) \
    F(ccos) F(ccosh) F(cexp) F(cimag) F(clog) F(conj) F(cproj) F(creal) F(csin) F(csinh) F(csqrt) \
    F(ctan) F(ctanh)
#define BITS(F) F(clz) F(ctz) F(ffs) F(clrsb) F(popcount) F(parity)

#define PUT(...) *out++ = __VA_ARGS__; if (names) *names++ = #__VA_ARGS__;
#define BOTH(name, ...) PUT(name(__VA_ARGS__)) PUT(name##f(__VA_ARGS__))
#define OF_X(name) BOTH(name, x)
#define OF_XY(name) BOTH(name, x, y)
#define OF_XK(name) BOTH(name, x, k)
#define OF_Z(name) BOTH(name, z)
#define OF_BITS(name) PUT(__builtin_##name(u >> 32 | 64)) PUT(__builtin_##name##l(u)) PUT(__builtin_##name##ll(u))
#define CHECKED(name, type, a, b) { type r; PUT(__builtin_##name##_overflow(a, b, &r)) PUT(r % 9973) }
#define OVERFLOW(name) CHECKED(name, int, s, t) CHECKED(name, long, s, t) CHECKED(name, unsigned long, s, t) \
    CHECKED(name, long, (unsigned long)s, t) CHECKED(name, unsigned char, k, (int)t)

static const char *const words[] = {"", "offload", "off", "load", "loaded", "a\xe9z"};
static const long edges[] = {0, 1, -1, LONG_MAX, LONG_MIN, 1L << 32, -77};

static int sign(int x) { return (x > 0) - (x < 0); }
static long place(const char *found, const char *text) { return found ? found - text : -1; }

static void of_one_real(double complex *out, const char **names, int i)
{
    double x = (i - 20) * 0.171875 + 0.03125;
    UNARY(OF_X)
}

static void of_several(double complex *out, const char **names, int i)
{
    double x = (i - 20) * 0.171875 + 0.03125, y = i % 5 - 1.75;
    double whole, sine, cosine;
    float fwhole, fsine, fcosine;
    int k = i % 7 - 3, n;
    BINARY(OF_XY) SCALING(OF_XK) BOTH(fma, x, y, x) BOTH(jn, 2, x) BOTH(yn, 2, x)
    PUT(frexp(x, &n)) PUT(n) PUT(frexpf(x, &n)) PUT(n)
    PUT(remquo(x, y, &n)) PUT(n % 8) PUT(remquof(x, y, &n)) PUT(n % 8)
    PUT(modf(x, &whole)) PUT(whole) PUT(modff(x, &fwhole)) PUT(fwhole)
    sincos(x, &sine, &cosine);
    sincosf(x, &fsine, &fcosine);
    PUT(CMPLX(sine, cosine)) PUT(conjf(CMPLXF(fsine, fcosine)))
}

static void of_complex(double complex *out, const char **names, int i)
{
    double x = (i - 20) * 0.171875 + 0.03125, y = i % 5 - 1.75;
    double complex z = CMPLX(i % 4 ? x : -x, i % 3 ? y : i % 2 ? 0.0 : -0.0);
    COMPLEX(OF_Z) BOTH(cpow, z, CMPLX(y, 0.5))
}

static void of_specials(double complex *out, const char **names, int i)
{
    static const double specials[] = {0, -0.0, 1e-310, -2, INFINITY, -INFINITY, NAN};
    double x = specials[i % 7], y = specials[i / 7];
    double complex z = CMPLX(x == 1e-310 ? 3 : x, y == 1e-310 ? 3 : y), one = CMPLX(1 + i, 2);
    PUT(fpclassify(x)) PUT(!isnormal(x)) PUT(!isnan(x)) PUT(isinf(x)) PUT(!isfinite(x))
    PUT(!signbit(x)) PUT(isgreater(x, y)) PUT(islessgreater(x, y)) PUT(isunordered(x, y))
    PUT(z * one) PUT(z / one) PUT(one / z) PUT(cproj(z)) PUT(cabs(z)) PUT(clog(z)) PUT(cexp(z))
}

static void of_integers(double complex *out, const char **names, int i)
{
    unsigned long u = (i + 1) * 0x9e3779b97f4a7c15 >> i << i % 9;
    long s = edges[i % 7], t = edges[i / 7];
    int k = i * 9 - 100;
    BITS(OF_BITS) OVERFLOW(add) OVERFLOW(sub) OVERFLOW(mul)
    PUT(__builtin_bswap16(u)) PUT(__builtin_bswap32(u) % 9973) PUT(__builtin_bswap64(u) % 9973)
    PUT(abs(k)) PUT(labs(k)) PUT(llabs(k))
}

static void of_strings(double complex *out, const char **names, int i)
{
    const char *a = words[i % 6], *b = words[i / 6 % 6];
    char text[24], other[24];
    memset(text, 'x', sizeof text);
    PUT(strlen(a)) PUT(strnlen(a, 4)) PUT(sign(strcmp(a, b))) PUT(sign(strncmp(a, b, 3)))
    PUT(place(strchr(a, 'o'), a)) PUT(place(strrchr(a, 'o'), a)) PUT(place(strstr(a, b), a))
    PUT(strlen(strcat(strcpy(text, a), b))) PUT(place(memchr(text, 'd', 20), text))
    PUT(strncpy(other, b, 12)[i % 12]) PUT(sign(memcmp(text, other, 5)))
    memcpy(other, text, i % 20);
    memmove(text + 1, text, i % 9);
    PUT(other[i % 12] + 256 * text[i % 10])
}
// clang-format on

static int is_close(double a, double b, double tolerance)
{
    return a == b || (isnan(a) && isnan(b)) ||
           (isfinite(a) && fabs(a - b) <= tolerance * (1 + fabs(a)));
}

static double complex device[N][MOST];

static void compare(void (*group)(double complex *, const char **, int))
{
    int count = 0;
    for (int i = 0; i < N; i++) {
        double complex host[MOST];
        const char *names[MOST] = {0};
        group(host, names, i);
        for (int k = 0; names[k]; k++, count++) {
            double tolerance = strstr(names[k], "f(") ? 2e-5 : 1e-11;
            if (!is_close(creal(host[k]), creal(device[i][k]), tolerance) ||
                !is_close(cimag(host[k]), cimag(device[i][k]), tolerance))
                printf("%s at %d: %g%+gi, not %g%+gi\n", names[k], i, creal(device[i][k]),
                       cimag(device[i][k]), creal(host[k]), cimag(host[k]));
        }
    }
    printf("%d calls\n", count);
}

#define CHECK(group)                                   \
    do {                                               \
        _Pragma("offload") for (int i = 0; i < N; i++) \
        {                                              \
            group(device[i], NULL, i);                 \
        }                                              \
        compare(group);                                \
    } while (0)

int main(void)
{
    CHECK(of_one_real);
    CHECK(of_several);
    CHECK(of_complex);
    CHECK(of_specials);
    CHECK(of_integers);
    CHECK(of_strings);
    return 0;
}
