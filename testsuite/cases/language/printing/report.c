#include <stdio.h>

void report(int row, int column, const char *what)
{
    printf("(%d, %d) is %s\n", row, column, what);
}
