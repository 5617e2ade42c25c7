/* Batched lookups in a table of records, by name through a chained hash table
 * and by nearest key through a binary search tree.
 * Exercises: pointer chasing over one malloc per node, recursion, strcmp, an
 * atomic counter in each node, a pointer stored by a region and followed by the
 * host, and a host edit of one node between batches.
 *
 * Hand-placed copies would move 1736816 bytes.
 * report: gpu_iterations > 0 and cpu_iterations == 0
 * report: bytes_to_device + bytes_to_host <= 1.15 * 1736816
 * report: copies_to_device + copies_to_host <= 4 * runs + 100
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAMELEN 12

struct node {
    char name[NAMELEN];
    unsigned hits;
    unsigned long key;
    double value;
    struct node *next, *left, *right;
};

struct query {
    char name[NAMELEN];
    unsigned key;
};

static unsigned long long state = 11;

static unsigned next_random(void)
{
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return state >> 33;
}

static unsigned hash(const char *s)
{
    unsigned h = 5381;
    while (*s)
        h = h * 33 + (unsigned char)*s++;
    return h;
}

/* The node with the greatest key that is at most `key`, or NULL. */
static struct node *floor_node(struct node *t, unsigned long key)
{
    if (!t)
        return NULL;
    if (t->key > key)
        return floor_node(t->left, key);
    struct node *better = floor_node(t->right, key);
    return better ? better : t;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 8192;
    int batches = argc > 2 ? atoi(argv[2]) : 4;
    if (n < 4 || batches < 1) {
        fprintf(stderr, "usage: %s [records >= 4] [batches >= 1]\n", argv[0]);
        return 2;
    }
    int nbuckets = n / 2 + 1, nq = 4 * n;
    struct node **bucket = calloc(nbuckets, sizeof *bucket), *root = NULL;
    struct query *query = calloc(nq, sizeof *query);
    struct node **nearest = malloc(nq * sizeof *nearest);

    for (int i = 0; i < n; i++) {
        struct node *p = calloc(1, sizeof *p), **link = &root;
        snprintf(p->name, NAMELEN, "r%u", 2u * i);
        p->key = next_random();
        p->value = next_random() % 1000 / 10.0;
        unsigned b = hash(p->name) % nbuckets;
        p->next = bucket[b];
        bucket[b] = p;
        while (*link)
            link = p->key < (*link)->key ? &(*link)->left : &(*link)->right;
        *link = p;
    }
    for (int q = 0; q < nq; q++) {
        snprintf(query[q].name, NAMELEN, "r%u", next_random() % (2u * n));
        query[q].key = next_random();
    }

    for (int batch = 0; batch < batches; batch++) {
        int found = 0;
        double by_name = 0.0, by_key = 0.0;
        root->value += 1e4;
#pragma offload
        for (int q = 0; q < nq; q++) {
            struct node *p = bucket[hash(query[q].name) % nbuckets];
            while (p && strcmp(p->name, query[q].name) != 0)
                p = p->next;
            if (p) {
                found++;
                by_name += p->value;
                __atomic_fetch_add(&p->hits, 1, __ATOMIC_RELAXED);
            }
        }
#pragma offload
        for (int q = 0; q < nq; q++) {
            nearest[q] = floor_node(root, query[q].key ^ (batch * 0x01234567u >> 1));
            if (nearest[q])
                by_key += nearest[q]->value;
        }
        printf("batch %d found %d by name %.9e by key %.9e\n", batch, found, by_name, by_key);
    }

    long letters = 0, hits = 0;
    unsigned most = 0;
    for (int q = 0; q < nq; q++)
        if (nearest[q])
            letters += strlen(nearest[q]->name);
    for (int b = 0; b < nbuckets; b++)
        for (struct node *p = bucket[b], *next; p; p = next) {
            next = p->next;
            hits += p->hits;
            most = p->hits > most ? p->hits : most;
            free(p);
        }
    printf("hits %ld most %u letters %ld\n", hits, most, letters);
    free(bucket);
    free(query);
    free(nearest);
    return 0;
}
