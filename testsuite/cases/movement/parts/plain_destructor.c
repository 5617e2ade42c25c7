#include <stdio.h>

extern int results[];

__attribute__((destructor)) static void show(void)
{
    printf("%d\n", results[999]);
}
