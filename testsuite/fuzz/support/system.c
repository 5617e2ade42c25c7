/* The other file of a program with threads, signals and streams, which is built with the plugin. */
#include "system.h"

struct scene scene;

void *mapped(size_t size, int sharing)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        abort();
    return pages;
}

static void open_channel(struct channel *channel)
{
    pthread_mutexattr_t mutex;
    pthread_mutexattr_init(&mutex);
    pthread_mutexattr_setpshared(&mutex, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&channel->mutex, &mutex);
    pthread_condattr_t condition;
    pthread_condattr_init(&condition);
    pthread_condattr_setpshared(&condition, PTHREAD_PROCESS_SHARED);
    pthread_cond_init(&channel->condition, &condition);
    pthread_barrierattr_t barrier;
    pthread_barrierattr_init(&barrier);
    pthread_barrierattr_setpshared(&barrier, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&channel->barrier, &barrier, 2);
    pthread_spin_init(&channel->spin, PTHREAD_PROCESS_SHARED);
    sem_init(&channel->semaphore, 1, 0);
    if (pipe(channel->ends) != 0)
        abort();
    channel->event = eventfd(0, EFD_SEMAPHORE);
    channel->in = fdopen(channel->ends[0], "r");
    channel->out = fdopen(channel->ends[1], "w");
}

static void *allocate(size_t count, size_t size, int sharing)
{
    return sharing == MAP_SHARED ? mapped(count * size, sharing) : calloc(count, size);
}

void set_scene(int n, int distinct, int sharing)
{
    scene.n = n;
    scene.source = scrambled(n * sizeof *scene.source);
    scene.spare = calloc(n, sizeof *scene.spare);
    scene.keys = malloc(n * sizeof *scene.keys);
    copy_on_host(scene.keys, folded(permutation(n, distinct), n, distinct), n);
    scene.marks = allocate((size_t)MOST_MEMBERS * n, sizeof *scene.marks, sharing);
    scene.common = allocate(1, sizeof *scene.common, sharing);
    scene.channels = allocate(2, sizeof *scene.channels, sharing);
    open_channel(&scene.channels[0]);
    open_channel(&scene.channels[1]);
}

void show_scene(void)
{
    const struct common *common = scene.common;
    printf("%u %u %u %lu %u %.0f\n", h, hash_of(scene.data, scene.n), common->total, common->wide,
           common->narrow, common->real);
    for (int k = 0; k < BINS; k++)
        printf("%u %u %u\n", common->bins[k], common->plain[k], common->guarded[k]);
    digest(scene.marks, (size_t)MOST_MEMBERS * scene.n * sizeof *scene.marks);
    printf("%u %u\n", h, hash_of(common->results, MOST_MEMBERS));
}

unsigned hash_of(const unsigned *data, int n)
{
    unsigned hash = 0;
    for (int k = 0; k < n; k++)
        hash = hash * 31 + data[k];
    return hash;
}

void write_number(unsigned number)
{
    char text[] = "00000000\n";
    for (int k = 8; k--; number /= 16)
        text[k] = "0123456789abcdef"[number % 16];
    if (write(STDOUT_FILENO, text, sizeof text - 1) < 0)
        abort();
}

void on_signal(int number, void (*handler)(int))
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

void mask_signal(int how, int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(how, &set, NULL);
}

void set_timer(int microseconds, int interval)
{
    setitimer(ITIMER_REAL, &(struct itimerval){{0, interval}, {0, microseconds}}, NULL);
}
