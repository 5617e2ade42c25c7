/* The part of errno_read_unseen.c that is built without the plugin. */
#include <errno.h>
#include <stdio.h>

void call_and_show(const char *name, void (*function)(void))
{
    errno = 0;
    function();
    printf("%s: %d\n", name, errno);
}

void show_plainly(void)
{
    printf("plain callee: %d\n", errno);
}
