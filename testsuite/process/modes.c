/* What a process may do around its regions, besides computing.  The argument picks a mode, and
 * scripts/process_life compares each with the plain build. */
#include <fenv.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { N = 4096 };

static int shared[N], order[N], *borrowed;
static pthread_barrier_t begun;

static void count_up(int *values)
{
#pragma offload
    for (int i = 0; i < 64; i++)
        if (order[i] == 0)
            values[i] = i;
}

static void *count_for_ever(void *unused)
{
    count_up(shared);
    pthread_barrier_wait(&begun);
    for (;;) {
        count_up(shared);
        pthread_testcancel();
    }
    return unused;
}

/* It is cancelled in fputs, while an array of its stack is on the device. */
static void *print_for_ever(void *unused)
{
    int own[N];
    FILE *sink = fopen("/dev/null", "w");
    setvbuf(sink, NULL, _IONBF, 0);
    pthread_barrier_wait(&begun);
#pragma offload
    for (int i = 0; i < N; i++)
        own[i] = i;
    while (own[0] == 0)
        fputs("no news", sink);
    return unused;
}

static pthread_t start(void *(*run)(void *))
{
    pthread_t thread;
    pthread_barrier_init(&begun, NULL, 2);
    pthread_create(&thread, NULL, run, NULL);
    pthread_barrier_wait(&begun);
    return thread;
}

static void cancel(void)
{
    for (int k = 0; k < 6; k++) {
        pthread_t thread = start(k % 2 ? count_for_ever : print_for_ever);
        pthread_cancel(thread);
        pthread_join(thread, NULL);
    }
    printf("%d\n", shared[63]);
}

static void linger(void)
{
    usleep(50000);
}

static void exit_amid_regions(void)
{
    atexit(linger); /* it runs after the driver has shut down */
    start(count_for_ever);
    puts("leaving");
}

/* Each iteration needs more stack than a GPU thread has, or a CPU thread by default under `ulimit
 * -s unlimited`. */
static void large_frames(void)
{
    enum { LENGTH = 700000 };
#pragma offload
    for (int i = 0; i < 16; i++) {
        int table[LENGTH];
        for (int j = 0; j < LENGTH; j++)
            table[j] = i ^ j;
        for (int j = 0; j < LENGTH; j += 100)
            shared[i] ^= table[j * 31 % LENGTH];
    }
    printf("%d\n", shared[15]);
}

static void *outlive(void *main_thread)
{
    pthread_join(*(pthread_t *)main_thread, NULL);
    int *mapped =
        mmap(NULL, sizeof shared, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    count_up(mapped);
    printf("%d\n", mapped[63]);
    return NULL;
}

static void main_thread_ends(void)
{
    static pthread_t self, other;
    large_frames();
    self = pthread_self();
    pthread_create(&other, NULL, outlive, &self);
    pthread_exit(NULL);
}

static void fork_amid_regions(void)
{
    start(count_for_ever);
    int failures = 0;
    for (int k = 0, status; k < 20; k++) {
        if (fork() == 0) {
            count_up(shared);
            exit(shared[63] != 63);
        }
        wait(&status);
        failures += status != 0;
    }
    printf("%d failures\n", failures);
}

static void tick(int number)
{
    signal(number, tick);
    waitpid(-1, NULL, WNOHANG);
}

/* Most ticks come inside malloc, while data is on the device. */
static void timer(void)
{
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    for (int round = 0; round < 30; round++) {
        count_up(shared);
        for (int k = 0; k < 10000; k++) {
            void *volatile block = malloc(2000);
            free(block);
        }
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    printf("%d\n", shared[63]);
}

static void tiny_blocks(void)
{
    long *cells[64], sum = 0;
    for (int i = 0; i < 64; i++)
        *(cells[i] = malloc(sizeof(long))) = i;
#pragma offload
    for (int i = 0; i < 64; i++)
        *cells[i] *= 2;
    for (int i = 0; i < 64; i++)
        sum += *cells[i];
    printf("%ld\n", sum);
}

static void spare_bytes(void)
{
    int *block = malloc(200000);
    int length = (int)(malloc_usable_size(block) / sizeof *block);
    count_up(block + length - 64);
    printf("%d\n", block[length - 1]);
}

static void gather(const int *from)
{
#pragma offload
    for (int i = 0; i < 64; i++)
        shared[i] = from[order[i] + i];
    printf("%d\n", shared[63]);
}

/* The mapping is longer than the file, even after that has grown. */
static void short_file(void)
{
    FILE *file = tmpfile();
    int *mapped = mmap(NULL, 1 << 20, PROT_READ, MAP_SHARED, fileno(file), 0);
    for (int part = 0; part < 2; part++) {
        count_up(shared);
        fwrite(shared, sizeof shared, 1, file);
        fflush(file);
        gather(mapped + part * N);
    }
}

static void add_up_live(int *const *rows, int live)
{
#pragma offload
    for (int i = 0; i < 8; i++)
        shared[i] = order[i] + i < live ? rows[i][0] : 0;
    printf("%d\n", shared[0]);
}

/* Memory goes back to the system between two regions, and the table still points there.  A block
 * of the first size has a mapping of its own, and those of the second let the heap shrink. */
static void dangling_pointers(void)
{
    static int *rows[8];
    rows[0] = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    add_up_live(rows, 1);
    for (size_t size = 400000; size >= 100000; size /= 4) {
        for (int k = 1; k < 8; k++)
            rows[k] = calloc(1, size);
        munmap(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
        gather(rows[0]);
        for (int k = 1; k < 8; k++)
            free(rows[k]);
        add_up_live(rows, 1);
    }
}

/* The program takes memory from the break, between that of malloc. */
static void own_break(void)
{
    int *own = sbrk(64 * sizeof *own);
    for (int k = 0; k < 8; k++)
        borrowed = malloc(100000);
    count_up(own);
    gather(own);
}

static ucontext_t contexts[3];

static __attribute__((noinline)) void fill_borrowed(void)
{
    int own[64];
    count_up(own);
    swapcontext(&contexts[1], &contexts[2]);
    count_up(borrowed);
}

/* A frame that began before the other coroutine's array ends before it. */
static void borrow(void)
{
    fill_borrowed();
    swapcontext(&contexts[1], &contexts[2]);
}

static void lend(void)
{
    int own[64] = {0};
    borrowed = own;
    swapcontext(&contexts[2], &contexts[1]);
    gather(own);
#pragma offload
    for (int i = 0; i < 64; i++)
        borrowed[order[i] + i]++;
    gather(own);
    borrowed = NULL;
}

static void coroutines(void)
{
    for (int k = 1; k <= 2; k++) {
        getcontext(&contexts[k]);
        contexts[k].uc_stack = (stack_t){.ss_sp = malloc(1 << 20), .ss_size = 1 << 20};
        contexts[k].uc_link = &contexts[0];
        makecontext(&contexts[k], k == 1 ? borrow : lend, 0);
    }
    swapcontext(&contexts[0], &contexts[1]);
}

static void change_folder(void)
{
    count_up(shared);
    printf("%d\n", chdir("/proc"));
}

static void round_upward(void)
{
    static float fractions[N];
    fesetround(FE_UPWARD);
#pragma offload
    for (int i = 0; i < N; i++)
        fractions[i] = 1 / (float)(i + 1);
    printf("%a\n", fractions[24]);
}

/* Leaves the process 8 MiB more of addresses than it has. */
static void little_memory(void)
{
    rlim_t pages = 0;
    FILE *sizes = fopen("/proc/self/statm", "r");
    char line[100];
    if (sizes && fgets(line, sizeof line, sizes))
        pages = strtoul(line, NULL, 10);
    setrlimit(RLIMIT_AS, &(struct rlimit){pages * 4096 + (8 << 20), RLIM_INFINITY});
    count_up(shared);
    printf("%d\n", shared[63]);
}

int main(int argc, char **argv)
{
#define MODE(name)                               \
    if (argc > 1 && strcmp(argv[1], #name) == 0) \
    name()
    MODE(cancel);
    MODE(exit_amid_regions);
    MODE(large_frames);
    MODE(main_thread_ends);
    MODE(fork_amid_regions);
    MODE(timer);
    MODE(tiny_blocks);
    MODE(spare_bytes);
    MODE(short_file);
    MODE(dangling_pointers);
    MODE(own_break);
    MODE(coroutines);
    MODE(change_folder);
    MODE(round_upward);
    MODE(little_memory);
    return 0;
}
