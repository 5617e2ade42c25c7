/* A region that relinks a pool's nodes does not bring the pool back to follow its pointers again.
 * A link that the host then changes, to a node outside the pool, is still found.
 * run: OFFLOAD_DEVICE=gpu
 * report: cpu_iterations == 0
 * report: bytes_to_host < 4 * 4000 * 5 * 16
 */
#include <stdio.h>
#include <stdlib.h>

enum { LISTS = 4000, LENGTH = 4 };

struct node {
    struct node *next;
    long rank;
};

static void reverse(struct node **head)
{
#pragma offload
    for (int i = 0; i < LISTS; i++) {
        struct node *reversed = NULL;
        for (struct node *p = head[i], *next; p; p = next) {
            next = p->next;
            p->next = reversed;
            p->rank += reversed ? reversed->rank % 7 : 1;
            reversed = p;
        }
        head[i] = reversed;
    }
}

int main(void)
{
    struct node *pool = calloc(LISTS * LENGTH, sizeof *pool), *extra = calloc(1, sizeof *extra);
    struct node **head = calloc(LISTS, sizeof(void *));
    for (int k = 0; k < LISTS * LENGTH; k++) {
        pool[k] = (struct node){head[k % LISTS], k % 13};
        head[k % LISTS] = &pool[k];
    }
    for (int run = 0; run < 6; run++)
        reverse(head);
    pool[LISTS - 1].next = extra;
    for (int run = 0; run < 2; run++)
        reverse(head);
    long check = extra->rank * 1000000;
    for (int k = 0; k < LISTS * LENGTH; k++)
        check += pool[k].rank * (k % 5);
    printf("%ld\n", check);
    free(head);
    free(extra);
    free(pool);
    return 0;
}
