/* errno is read where the compiler of this file cannot see it: by code without the plugin, and in
 * another file.  The loops stay parallel, and leave what the last error stored.
 * with: parts/prints_errno.c
 * plain: parts/reads_errno_plainly.c
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3 OFFLOAD_SHUFFLE=1
 */
#include <fcntl.h>
#include <math.h>
#include <stdio.h>

enum { N = 700 };

void call_and_show(const char *name, void (*function)(void));
void show_plainly(void), show_text(void), show_by_format(const char *format), put_errno(int value);
double root_of(double x);

static double x[N], y[N], total;
static float narrow[N];

static void fill(double early, double late)
{
    for (int i = 0; i < N; i++)
        x[i] = i == 300 ? early : i == 301 ? late : 1 + i % 7;
}

static void logarithms(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        y[i] = log(x[i]);
}

static void roots(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        narrow[i] = sqrtf((float)x[i]);
}

static void roots_elsewhere(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        y[i] = root_of(x[i]);
}

static void sum_of_powers(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        total += exp(1000 * x[i] - 7000 * (x[i] > 0)) * (i == 0);
}

/* Both kinds in one iteration. */
static void pole_then_root(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        y[i] = sqrt(log(x[i]));
}

static void sines(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        y[i] = sin(x[i]) + ilogb(x[i]);
}

static void try_each(double early, double late)
{
    fill(early, late);
    call_and_show("log", logarithms);
    call_and_show("sqrtf", roots);
    call_and_show("another file", roots_elsewhere);
    call_and_show("exp", sum_of_powers);
    call_and_show("both", pole_then_root);
    call_and_show("sin", sines);
}

int main(void)
{
    try_each(1, 1);
    try_each(-1, 0);
    try_each(0, -1);
    try_each(NAN, INFINITY);

    fill(0, -1);
    put_errno(0);
    logarithms();
    show_text();
    put_errno(5);
    roots();
    show_by_format("format %d: %m\n");
    put_errno(0);
    roots();
    show_plainly();

    /* What comes later wins, even if it is what errno held before. */
    open("", O_RDONLY);
    logarithms();
    open("", O_RDONLY);
    show_text();
    put_errno(0);
    logarithms();
    put_errno(0);
    show_text();

    fill(1, 0);
    put_errno(5);
    roots();
    show_text();
    logarithms();
    roots();
    show_text();
}
