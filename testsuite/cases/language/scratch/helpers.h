#ifndef HELPERS_H
#define HELPERS_H

void copy_window(double *window, const double *from, int length);
void seed(unsigned *generator, int number);
unsigned draw(unsigned *generator);
void keep_least(double *least, int *at, double value, int position);

#endif
