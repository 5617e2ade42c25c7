/* A region reads a private mapping of a file that the program goes on writing, with a name and
 * without one; and a shared mapping that another process writes.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 4096 };

static int sum_of(const char *bytes)
{
    int sum = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        sum += bytes[i];
    return sum;
}

static void fill_file(int file, int byte)
{
    char bytes[N];
    if (pwrite(file, memset(bytes, byte, N), N, 0) != N)
        exit(1);
}

static void watch(int file)
{
    fill_file(file, 1);
    const char *bytes = mmap(NULL, N, PROT_READ, MAP_PRIVATE, file, 0);
    for (int round = 2; round < 6; round++) {
        usleep(round % 2 * 20000); /* a file's times are coarse */
        printf("%d\n", sum_of(bytes));
        fill_file(file, round);
    }
}

int main(void)
{
    char name[] = "/tmp/offload-test-XXXXXX", token = 0;
    watch(mkstemp(name));
    unlink(name);
    watch(fileno(tmpfile()));

    int there[2], back[2];
    char *shared = mmap(NULL, N, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (pipe(there) != 0 || pipe(back) != 0)
        return 1;
    if (fork() == 0) {
        if (read(there[0], &token, 1) == 1)
            shared[0] = shared[N - 1];
        _exit(write(back[1], &token, 1) != 1);
    }
#pragma offload
    for (int i = 1; i < N; i++)
        shared[i] = 3;
    if (write(there[1], &token, 1) != 1 || read(back[0], &token, 1) != 1)
        return 1;
    printf("%d\n", sum_of(shared));
    return wait(NULL) < 0;
}
