/* When the runtime stops the program, what is in the buffer of any file is written first.
 * run: OFFLOAD_DEVICE=gpu
 * fails: the log so far
 */
#include <stdio.h>
#include <unistd.h>

#include <offload.h>

int main(void)
{
    static int values[4];
    FILE *log = fdopen(dup(STDERR_FILENO), "w");
    fputs("the log so far", log);
    offload_lend(values, sizeof values, -1);
    return 0;
}
