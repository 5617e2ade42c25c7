/* A handler fills a protected page when it is first read.  A kernel would not raise that fault.
 * run: OFFLOAD_DEVICE=gpu
 * report: gpu_iterations == 0
 * stderr: protected pages, and the program handles SIGSEGV
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

static char *bytes;

static void fill(int number)
{
    mprotect(bytes + PAGE, PAGE, PROT_READ | PROT_WRITE);
    memset(bytes + PAGE, number, PAGE);
}

int main(void)
{
    int sum = 0;
    bytes = memset(aligned_alloc(PAGE, 2 * PAGE), 1, 2 * PAGE);
    signal(SIGSEGV, fill);
    mprotect(bytes + PAGE, PAGE, PROT_NONE);
#pragma offload
    for (int i = 0; i < 2 * PAGE; i++)
        sum += bytes[i];
    printf("%d\n", sum);
    return 0;
}
