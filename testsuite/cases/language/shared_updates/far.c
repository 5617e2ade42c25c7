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

void push(struct link *link)
{
    link->force += 5;
    link->next->force -= 3;
}

int overwrite(short *cell)
{
    return *cell = 100;
}

void flip(int *side)
{
    *side ^= 1;
}
