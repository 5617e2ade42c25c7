/* What programs with dependences build on, beyond prelude.h. */
#ifndef DEPENDENT_H
#define DEPENDENT_H

#include "prelude.h"

/* An index that is far outside every array.  A run in order never uses it. */
enum { WILD = 1 << 29 };

/* These have no padding, so all their bytes can be compared. */

struct mixed {
    unsigned char tiny, other;
    unsigned short half;
    unsigned low : 5, middle : 14, high : 13;
    unsigned long wide;
};

struct __attribute__((packed)) tight {
    unsigned char tiny;
    unsigned whole;
    unsigned short half;
    unsigned low : 3, high : 13;
};

union word {
    unsigned whole;
    unsigned short halves[2];
    unsigned char bytes[4];
};

struct node {
    unsigned value, visits;
    struct node *next;
};

/* The part of VARIABLES and SHOW that most programs need, which is quicker to compile. */
#define FEW_VARIABLES(step)                                \
    int n = rows * columns, stride = (step) + zero;        \
    unsigned scale = 3, sum = 0, count = 0, temporary = 0; \
    long at = -1, last = -1

#define SHOW_FEW() printf("%u %u %u %ld %ld\n", sum, count, temporary, at, last)

/* A block whose bytes are the same in every run. */
void *scrambled(size_t size);

/* With whole numbers below 1,000, in elements of this size. */
void fill_wholes(void *data, int count, size_t size);
void fill_reals(void *data, int count, size_t size);

/* Adds the bytes to the hash `h`. */
void digest(const void *data, size_t size);

/* The numbers below n: in order for seed 0, else shuffled.  The next call overwrites them. */
int *permutation(int n, unsigned seed);

/* These change the numbers and return them. */
int *with_pair(int *numbers, int to, int from);
int *folded(int *numbers, int n, int distinct);

void copy_on_host(int *to, const int *from, int n);
void copy_in_region(int *to, const int *from, int n);

/* For regions to call. */
void far_stir(unsigned char *to, const unsigned char *from, unsigned by);
unsigned far_ticket(unsigned by);

#endif
