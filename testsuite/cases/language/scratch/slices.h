#ifndef SLICES_H
#define SLICES_H

enum { GROUP = 16 };

void sum_along_row(int *grid, const int *from, int row, int width);
void sum_into_next_row(int *grid, const int *from, int row, int width);
void mix_group(int *grid, const int *from, int group);

#endif
