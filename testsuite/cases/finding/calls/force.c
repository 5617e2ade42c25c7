#include "force.h"

double strength = 2;

double pull(const struct body *on, const struct body *from)
{
    return strength * (from->place - on->place);
}

double relay(const struct body *from)
{
    return from->force + 1;
}

double scaled(double x)
{
    return strength * x;
}

int next_ticket(void)
{
    static int count;
    return count++;
}

void move(double *place, double by)
{
    *place += by;
}
