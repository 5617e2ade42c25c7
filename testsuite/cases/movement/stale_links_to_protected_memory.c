/* Links that no iteration follows lead into a block with a guard page, and into one that another
 * thread keeps protecting.  Both go to the device with the live nodes, and neither may fault.
 * flags: -O2 -pthread
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { BUCKETS = 300, PAGE = 4096, BLOCK = 32 * PAGE };

struct node {
    struct node *next;
    long value;
};

static struct node *heads[BUCKETS];
static atomic_bool stop;

static void *come_and_go(void *block)
{
    while (!stop) {
        mprotect(block, BLOCK, PROT_NONE);
        mprotect(block, BLOCK, PROT_READ | PROT_WRITE);
    }
    return NULL;
}

int main(void)
{
    char *blocks[] = {aligned_alloc(PAGE, BLOCK), aligned_alloc(PAGE, BLOCK)};
    mprotect(blocks[0] + PAGE, PAGE, PROT_NONE);
    for (int i = 0; i < BUCKETS; i++) {
        heads[i] = malloc(sizeof **heads);
        *heads[i] = (struct node){(struct node *)(blocks[i % 2] + i * 64), i};
    }
    pthread_t thread;
    pthread_create(&thread, NULL, come_and_go, blocks[1]);
    long sum = 0;
    for (int round = 0; round < 10 && !stop; round++) {
#pragma offload independent
        for (int i = 0; i < BUCKETS; i++) {
            struct node *p = heads[i];
            for (int k = 0; k < 1 + (i < round - 10); k++, p = p->next)
                sum += p->value++;
        }
    }
    stop = 1;
    pthread_join(thread, NULL);
    printf("%ld %ld\n", sum, heads[7]->value);
    return 0;
}
