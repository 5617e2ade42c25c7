/* _Atomic, <stdatomic.h>, __atomic_* and __sync_* are atomic among a region's iterations.
 * flags: -O2 -Wl,--no-as-needed -latomic
 */
#include <stdatomic.h>
#include <stdio.h>

enum { N = 3000 };

struct node {
    struct node *next;
    int value;
};

static _Atomic double total;
static volatile atomic_int hits;
static _Atomic(struct node *) head;
static struct node nodes[N];

static void operators(void)
{
    _Atomic float halves = 0;
    _Atomic unsigned char small = 0;
    _Atomic unsigned product = 1, bits = 0;
    atomic_flag taken = ATOMIC_FLAG_INIT;
    atomic_long largest = 0;
    int firsts = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        total += i;
        halves -= 0.5f;
        small++;
        product *= 2 * i + 1;
        bits |= 1u << i % 19;
        atomic_fetch_add_explicit(&hits, 2, memory_order_relaxed);
        hits++;
        firsts += !atomic_flag_test_and_set(&taken);
        atomic_thread_fence(memory_order_seq_cst);
        long seen = atomic_load(&largest), mine = i * 7919L % 2999;
        while (seen < mine && !atomic_compare_exchange_weak(&largest, &seen, mine)) {
        }
        nodes[i].value = i;
        nodes[i].next = atomic_exchange(&head, &nodes[i]);
    }
    long sum = 0;
    for (const struct node *node = head; node; node = node->next)
        sum += node->value;
    printf("%.1f %.1f %d %u %u %d %d %ld %ld\n", (double)total, (float)halves, (int)small,
           (unsigned)product, (unsigned)bits, (int)hits, firsts, (long)largest, sum);
}

static void builtins(void)
{
    static int queue[N], owners[7], lock;
    unsigned short mixed = 0;
    unsigned long all = -1, flipped = 5;
    int length = 0, winners = 0, down = N;
    long tickets = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        if (i % 3 == 0)
            queue[__sync_fetch_and_add(&length, 1)] = i;
        tickets += __atomic_sub_fetch(&down, 1, __ATOMIC_SEQ_CST);
        __atomic_xor_fetch(&mixed, i * 31, __ATOMIC_RELAXED);
        __sync_and_and_fetch(&all, ~(1UL << i % 40));
        __atomic_fetch_nand(&flipped, -1, __ATOMIC_ACQ_REL);
        winners += __sync_bool_compare_and_swap(&owners[i % 7], 0, 1);
        winners += __sync_val_compare_and_swap(&owners[i % 7], 9, 1) == 9;
        winners += !__sync_lock_test_and_set(&lock, 1);
        __sync_synchronize();
    }
    long sum = 0;
    for (int k = 0; k < length; k++)
        sum += queue[k];
    printf("%d %ld %ld %d %lx %lx %d\n", length, sum, tickets, mixed, all, flipped, winners);
}

int main(void)
{
    operators();
    builtins();
    return 0;
}
