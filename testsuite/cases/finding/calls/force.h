/* Functions in another file, of which a found loop knows only the declarations. */
#ifndef FORCE_H
#define FORCE_H

struct body {
    double place, force;
};

extern double strength;

double pull(const struct body *on, const struct body *from);
double relay(const struct body *from);
double scaled(double x);
int next_ticket(void);
void move(double *place, double by);

#endif
