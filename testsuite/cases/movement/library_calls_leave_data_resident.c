/* The C library is called in every step, on other data, and the array crosses once each way.
 * A second array is never read back, not even at exit.
 * flags: -O2 -D_FORTIFY_SOURCE=2
 * flags: -O0
 * plain: parts/plain_library.c
 * report: cpu_iterations == 0 and bytes_to_device <= 4 * 20000 + 8 * 16
 * report: bytes_to_host <= 4 * 20000 + 8 * 32
 */
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "parts/plain_library.h"

enum { N = 20000, STEPS = 8 };

static int field[N], unread[N];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
}

static int ascending(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void use_memory(int step)
{
    void *aligned;
    int *block = calloc(500, sizeof *block);
    if (posix_memalign(&aligned, 64, 4000))
        exit(1);
    block = realloc(block, 1000 * sizeof *block);
    for (int k = 0; k < 1000; k++)
        block[k] = (k * 7919 + step) % 1000;
    qsort(block, 1000, sizeof *block, ascending);
    char *pages = mmap(NULL, 8000, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(pages, memcpy(aligned, block, 4000), 4000);
    say("%s %g %Lg %d\n", "sorted", 0.5, 1.5L, ((int *)pages)[999]);
    munmap(pages, 8000);
    if (getentropy(aligned, 16) || getrandom(block, 16, 0) != 16)
        exit(1);
    free(aligned);
    free(block);
}

/* As a library does that lets its users choose an allocator. */
static struct {
    void *(*allocate)(size_t);
    void *(*resize)(void *, size_t);
    void (*release)(void *);
} volatile allocator = {malloc, realloc, free};

static void use_chosen_allocator(int step)
{
    int *block = allocator.allocate(sizeof *block);
    *block = step;
    block = allocator.resize(block, 5000);
    say("%d\n", *block);
    allocator.release(block);
}

static void use_files(int step)
{
    char *line = NULL, date[16];
    size_t capacity = 0;
    int number;
    FILE *file = tmpfile();
    struct iovec parts[] = {{"12 ", 3}, {"apples\n", 7}};
    if (writev(fileno(file), parts, 2) < 0)
        exit(1);
    rewind(file);
    if (fscanf(file, "%d", &number) != 1 || getline(&line, &capacity, file) < 0)
        exit(1);
    errno = 0;
    close(open("/nonexistent", O_RDONLY));
    time_t when = step * 86400L;
    strftime(date, sizeof date, "%F", gmtime(&when));
    printf("%d %c %d %d %s\n", number, toupper(line[1]), !!isalpha(line[2]), errno, date);
    free(line);
    fclose(file);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        field[i] = i;
    for (int step = 0; step < STEPS; step++) {
#pragma offload
        for (int i = 0; i < N; i++)
            unread[i] = field[i] = (field[i] * 3 + step) % 1009;
        use_memory(step);
        use_chosen_allocator(step);
        use_files(step);
        pthread_mutex_lock(&lock);
        __asm__ volatile("" ::: "memory");
        pthread_mutex_unlock(&lock);
        int small[4] = {step, 1, 2, 3};
        negate(field + 100, 4);
        printf("%d %d\n", sum_of(small, 4), sum_of(field + 98, 4));
    }
    long sum = 0;
    for (int i = 0; i < N; i++)
        sum += (long)field[i] * i;
    printf("%ld\n", sum);
    return 0;
}
