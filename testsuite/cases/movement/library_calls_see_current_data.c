/* Each library call follows a region that changed what it reads, and precedes one that reads what
 * it wrote.
 * flags: -O2 -D_FORTIFY_SOURCE=2 -mcx16
 * flags: -O0 -flto -mcx16
 * plain: parts/plain_library.c
 * run: OFFLOAD_DEVICE=gpu
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "parts/plain_library.h"

enum { N = 3000 };

static char text[N];
static int numbers[N], copies[N];
static volatile size_t few = 10; /* unknown to the compiler, so that calls stay fortified */

static void stir(char *letters, int n)
{
#pragma offload
    for (int i = 0; i < n; i++)
        if (letters[i] >= 'a')
            letters[i] = 'a' + (letters[i] + i) % 26;
}

static void bump(int *a, int n)
{
#pragma offload
    for (int i = 0; i < n; i++)
        a[i] += i % 7 + 1;
}

static void show(const char *what, const char *letters, int n)
{
    unsigned hash = 0;
    for (int i = 0; i < n; i++)
        hash = hash * 31 + letters[i];
    printf("%s %u\n", what, hash);
}

static void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stdout, format, arguments);
    va_end(arguments);
}

static void files(void)
{
    FILE *file = tmpfile();
    struct iovec parts[] = {{text + 5, 20}, {text + 900, 20}};
    stir(text, N);
    say("%d %f %.*s %s\n", 1, 2.0, 12, text + 40, text + N - 9);
    stir(text, N);
    printf("%zd\n", writev(fileno(file), parts, 2));
    stir(text, N);
    printf("%zd\n", preadv(fileno(file), (struct iovec[]){{text + 70, 30}}, 1, 0));
    stir(text, N);
    rewind(file);
    printf("%zu\n", fread(text + 200, 2, few, file));
    stir(text, N);
    rewind(file); /* it ends within the second item */
    printf("%zu\n", fread(text + 2000, 3 * few, 2, file));
    stir(text, N);
    show("files", text, N);

    size_t capacity = 100;
    char *line = memset(malloc(capacity), 'q', capacity);
    stir(line, 100);
    rewind(file);
    printf("%zd\n", getline(&line, &capacity, file));
    stir(line, 100);
    show("getline", line, 100);
    free(line);
    fclose(file);
}

/* The new block takes the place of a freed row, between two that the device holds. */
static void scanning(void)
{
    enum { ROWS = 40, LENGTH = 100 };
    char *rows[ROWS], *word;
    for (int i = 0; i < ROWS; i++)
        rows[i] = calloc(LENGTH, 1);
    for (int i = 1; i < ROWS; i += 2)
        free(rows[i]);
    for (int i = 0; i < ROWS / 2; i++)
        rows[i] = rows[2 * i];
    memset(rows + ROWS / 2, 0, sizeof rows / 2);
#pragma offload
    for (int i = 0; i < ROWS / 2; i++)
        for (int j = 0; j < LENGTH; j++)
            rows[i][j] = 'a' + j % 26;
    if (sscanf(text, "%99ms", &word) != 1)
        abort();
    stir(word, LENGTH);
    show("new block", word, LENGTH);
    stir(text, N);
    sscanf("ab%a-word-that-is-much-longer-than-any-number-could-be", "%[^]%]%%%s", text + 2900,
           text + 10);
    stir(text, N);
    show("set", text, N);
}

static void dates(void)
{
    struct timeval now;
    bump(numbers, N);
    gettimeofday(&now, numbers + 100);
    for (time_t day = 1; day < 3; day++) {
        struct tm *date = gmtime(&(time_t){day * 86400});
        bump(&date->tm_sec, 1);
        printf("date %d %d\n", date->tm_sec, date->tm_mday);
    }
    printf("zone %d\n", numbers[100]);
}

static void memory_streams(void)
{
    FILE *stream = fmemopen(text, 100, "r+");
    setvbuf(stream, NULL, _IONBF, 0);
    stir(text, N);
    printf("%c\n", getc(stream));
    stir(text, N);
    fputs("written", stream);
    stir(text, N);
    fclose(stream);
    show("fmemopen", text, N);
}

static void mappings(void)
{
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stir(memset(pages, 'k', 8192), 8192);
    mmap(pages, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    stir(pages, 8192);
    show("mmap", pages, 8192);
    stir(pages, 8192);
    munmap(pages, 8192);
}

static int plus_first(int value)
{
    return value + numbers[0];
}

__attribute__((pure, noinline)) static long total(const int *a)
{
    long sum = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        sum += a[i];
    return sum;
}

static void attributes(void)
{
    watch(&numbers[9]);
    long before = total(numbers);
    numbers[3] += 5;
    printf("pure region %ld %ld\n", before, total(numbers));
    bump(numbers, N);
    printf("pure %d\n", watched());
    bump(numbers, N);
    printf("const %d\n", watched_plus(numbers[0]));
    bump(numbers, N);
    bump(copies, N);
    copy_with(copies + 10, numbers + 20, N - 20, plus_first);
    bump(copies, N);
    show("promise", (const char *)copies, sizeof copies);
}

static void atomics(void)
{
    bump(numbers, N);
    int expected = -1;
    __atomic_compare_exchange_n(&numbers[5], &expected, 0, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    int seen = expected;
    __atomic_compare_exchange_n(&numbers[5], &expected, 77, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    bump(numbers, N);
    printf("exchange %d %d\n", seen, numbers[5]);

    static __int128 wide[N / 4];
    bump(memset(wide, 0, sizeof wide), N);
    __int128 before = __sync_val_compare_and_swap(&wide[200], 0, 0);
    printf("wide %ld\n", (long)(before >> 64));
}

/* The region takes the whole block, and with it what the library keeps there. */
static void shared_block(void)
{
    struct {
        int bins[64];
        pthread_mutex_t lock;
        jmp_buf again;
    } *shared = calloc(1, sizeof *shared);
    int *bins = shared->bins;
    pthread_mutex_lock(&shared->lock);
#pragma offload
    for (int i = 0; i < 64; i++)
        bins[numbers[i] & 63]++;
    pthread_mutex_unlock(&shared->lock);
    if (!setjmp(shared->again))
        longjmp(shared->again, 1);
    printf("lock %d %d\n", pthread_mutex_trylock(&shared->lock), shared->bins[7]);
}

int main(void)
{
    memset(text, 'e', N - 1);
    files();
    scanning();
    dates();
    memory_streams();
    mappings();
    attributes();
    atomics();
    shared_block();
    return 0;
}
