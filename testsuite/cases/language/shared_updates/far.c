#include "far.h"

void visit(struct node *node, double a, double b)
{
    node->weight = node->weight + a - b;
    node->wave += a;
    node->hits += 2;
}

int scramble(int x)
{
    return x * 31 % 97;
}

void transfer(int *to, int *from, int amount)
{
    *to += amount;
    *from -= amount;
}

int overwrite(short *cell)
{
    return *cell = 100;
}

void flip(int *side)
{
    *side ^= 1;
}
