/* The arrays of the run that this thread is making. */
#ifndef SWEEPS_H
#define SWEEPS_H

enum { ROWS = 12000, WIDTH = 64, BINS = 16 };

struct sweep {
    unsigned long *from, *to, *bins;
};

extern _Thread_local const struct sweep *current_sweep;

#endif
