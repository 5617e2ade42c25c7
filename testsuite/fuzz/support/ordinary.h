/* What programs with scans, exits, cold paths and remainders build on, beyond dependent.h. */
#ifndef ORDINARY_H
#define ORDINARY_H

#include <assert.h>
#include <stdbool.h>

#include "dependent.h"

struct entry {
    unsigned key;
    unsigned short part, other;
};

/* The last two lie against a page that cannot be touched. */
enum home { ON_HEAP, BEFORE_FENCE, AFTER_FENCE };

/* These give the elements whole numbers below `limit`, and return the array.  `show_watched`, which
 * also runs at exit, prints a hash of each and forgets them. */
void *watch(void *data, long count, size_t size, unsigned limit);
void *watched(enum home home, long count, size_t size, unsigned limit);
void show_watched(void);

void note(long value);
void note_real(long double value);

/* An iteration that lies this far along, in 256ths; or none, which is n. */
int iteration_at(int n, int fraction);

/* Sets a few numbers from `first` on, in the direction of `step`. */
void spoil(int *numbers, int n, int first, int step, int garbage);

static const float oddities[8] = {0.0F, -0.0F, NAN, INFINITY, -INFINITY, 1, -1, 0.0F};

#endif
