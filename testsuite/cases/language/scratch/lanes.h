#ifndef LANES_H
#define LANES_H

enum { LANES = 24 };

void add_moments(int *out, const int *in, const int *weights, int count, int group);
void add_neighbours(int *out, const int *in, const int *weights, int count, int group);
void add_first_lane(int *out, const int *in, const int *weights, int count, int group);
void add_from_own_row(int *out, const int *in, const int *weights, int count, int group);
void add_total(int *out, const int *in, const int *weights, int count, int group);
void add_after_partial_fill(int *out, const int *in, const int *weights, int count, int group);

#endif
