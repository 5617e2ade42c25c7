/* The runtime cannot read the list of mappings, and a region indexes a mapping by data.
 * run: OFFLOAD_DEVICE=gpu
 * stderr: mapped memory is found page by page
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { N = 2048, PAGE = 4096, FILES = 64 };

static int order[N];

int main(void)
{
    char *fenced = mmap(NULL, 4 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int *values = mmap(fenced + PAGE, 2 * PAGE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    long sum = 0;
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < N; i++)
            values[i] = order[i] = (i * 7 + round) % N;
#pragma offload
        for (int i = 0; i < N; i++)
            sum += values[order[i]] * (long)i;
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){FILES, FILES});
        while (!round && open("/dev/null", O_RDONLY) >= 0) {
        }
    }
    close(FILES - 1);
    printf("%ld\n", sum);
}
