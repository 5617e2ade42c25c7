/* What programs with threads, signals and streams build on, beyond prelude.h. */
#ifndef SYSTEM_H
#define SYSTEM_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#endif
#include <aio.h>
#include <errno.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/time.h>

#include "dependent.h"

enum { PAGE = 4096, MOST_MEMBERS = 3, BINS = 8 };

/* Carries signals from one thread or process to another, in any one of several ways. */
struct channel {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    pthread_barrier_t barrier;
    pthread_spinlock_t spin;
    sem_t semaphore;
    int ends[2], event;
    FILE *in, *out;
    int sent, received;
    atomic_int flag;
};

/* What the members of a team update at once. */
struct common {
    _Atomic unsigned total, bins[BINS];
    _Atomic unsigned long wide;
    _Atomic unsigned char narrow;
    _Atomic double real;
    unsigned plain[BINS], guarded[BINS], results[MOST_MEMBERS];
    atomic_int lock;
};

/* All that a program's threads and handlers share. */
extern struct scene {
    int n;
    unsigned *data, *source, *spare;
    int *keys;
    _Atomic unsigned *marks;
    struct common *common;
    struct channel *channels;
    sigjmp_buf way_out;
    volatile sig_atomic_t signals, digest;
} scene;

/* Zeroed memory.  With MAP_SHARED, a forked child shares it. */
void *mapped(size_t size, int sharing);

/* Sets all of the scene but its data.  Keys are a permutation, or have only `distinct` values. */
void set_scene(int n, int distinct, int sharing);
void show_scene(void);

/* These may be called from any thread or handler. */
unsigned hash_of(const unsigned *data, int n);
void write_number(unsigned number);

void on_signal(int number, void (*handler)(int));
void mask_signal(int how, int number);

/* SIGALRM comes after the first time, and then at intervals of the second.  Zero is never. */
void set_timer(int microseconds, int interval);

#endif
