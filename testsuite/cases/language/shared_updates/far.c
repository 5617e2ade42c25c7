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
