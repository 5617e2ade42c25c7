#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

void show_text(void)
{
    printf("text: %s\n", strerror(errno));
}

void show_by_format(const char *format)
{
    printf(format, 1);
}

void put_errno(int value)
{
    errno = value;
}

double root_of(double x)
{
    return sqrt(x);
}
