/* Every function of <complex.h> gives glibc's values for zeros, infinities and NaNs.  Annex G
 * leaves some signs open where a NaN is involved, so those are not printed.
 */
#include <complex.h>
#include <math.h>
#include <stdio.h>

/* clang-format off */
#define FUNCTIONS(F) \
    F(cexp) F(clog) F(csqrt) F(cproj) F(csinh) F(ccosh) F(ctanh) F(csin) F(ccos) F(ctan) \
    F(casinh) F(cacosh) F(catanh) F(casin) F(cacos) F(catan)
/* clang-format on */
#define NAME(name) #name,
#define CALL(name) wide[i][k] = name(z[i]), narrow[i][k++] = name##f((float complex)z[i]);

static const char *const names[] = {FUNCTIONS(NAME) "cpow"};
static const double parts[] = {0.0, -0.0, 0.5, -2, 40, INFINITY, -INFINITY, NAN};
enum {
    PARTS = sizeof parts / sizeof *parts,
    N = PARTS * PARTS,
    COUNT = sizeof names / sizeof *names
};
static double complex z[N], wide[N][COUNT];
static float complex narrow[N][COUNT];

static void print(double complex argument, double complex value)
{
    double re = creal(value), im = cimag(value);
    if (isnan(re) || isnan(im) || isnan(creal(argument)) || isnan(cimag(argument)))
        re = fabs(re), im = fabs(im);
    printf(" (%.3g, %.3g)", re, im);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        z[i] = CMPLX(parts[i / PARTS], parts[i % PARTS]);
#pragma offload
    for (int i = 0; i < N; i++) {
        int k = 0;
        FUNCTIONS(CALL)
        wide[i][k] = cpow(z[i], CMPLX(0.75, 0.25));
        narrow[i][k] = cpowf((float complex)z[i], CMPLXF(0.75F, 0.25F));
    }
    for (int k = 0; k < COUNT; k++)
        for (int i = 0; i < N; i++) {
            printf("%s(%g, %g):", names[k], creal(z[i]), cimag(z[i]));
            print(z[i], wide[i][k]);
            print(z[i], narrow[i][k]);
            printf("\n");
        }
    return 0;
}
