/* malloc and its relatives, for blocks that die in their iteration: a buffer that grows past the
 * first arena, rows behind a table, a list, aligned blocks, and a copy of a string.  A test for
 * failure costs nothing, whatever it leads to.
 * flags: -O2
 * flags: -O0
 */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 600 };

struct node {
    struct node *next;
    int value;
};

static long results[N];
static const char *const words[] = {"one", "three", "eleven"};

static void *checked_malloc(size_t size)
{
    void *block = malloc(size);
    if (!block) {
        perror("malloc");
        exit(1);
    }
    return block;
}

static long misalignment(int count)
{
    int *line = aligned_alloc(256, 256), *page, *near = alloca(count * sizeof *near);
    if (posix_memalign((void **)&page, 4096, count * sizeof *page) != 0)
        exit(1);
    line[count % 64] = page[count - 1] = near[count / 2] = count;
    long result = (long)line % 256 + (long)page % 4096;
    line = realloc(line, 1000);
    result += line[count % 64] + page[count - 1] + near[count / 2];
    free(line);
    free(page);
    return result;
}

static long grow(int count)
{
    int *items = NULL, room = 0;
    short *beside = calloc(count + 1, sizeof *beside);
    for (int k = 0; k < count; k++) {
        if (k == room && !(items = realloc(items, (room = 2 * room + 1) * sizeof *items)))
            abort();
        items[k] = k * k + beside[k];
        free(malloc(k));
    }
    long sum = 0;
    for (int k = 0; k < count; k++)
        sum = sum % 9973 * 3 + items[k];
    free(beside);
    free(items);
    return sum;
}

static void with_rows(void)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        int side = 1 + i % 5;
        double **rows = malloc(side * sizeof *rows);
        for (int r = 0; r < side; r++)
            rows[r] = checked_malloc(side * sizeof **rows);
        for (int r = 0; r < side; r++)
            for (int c = 0; c < side; c++)
                rows[r][c] = r ? rows[r - 1][c] * 2 + c : i;
        results[i] += (long)rows[side - 1][side / 2];
        for (int r = 0; r < side; r++)
            free(rows[r]);
        free(rows);
    }
}

static void with_list(void)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        struct node *head = NULL;
        for (int k = 0; k < i % 9; k++) {
            struct node *made = malloc(sizeof *made);
            *made = (struct node){head, i + k};
            head = made;
        }
        while (head) {
            struct node *next = head->next;
            results[i] = results[i] * 2 + head->value;
            free(head);
            head = next;
        }
    }
}

int main(void)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        results[i] = grow(i == 77 ? 3000 : i % 40);
        char *word = strdup(words[i % 3]);
        word[i % 3] = 0;
        results[i] += (long)strlen(word) + misalignment(1 + i % 70);
        free(word);
    }
    with_rows();
    with_list();
    unsigned long hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + results[i];
    printf("%lu\n", hash);
}
