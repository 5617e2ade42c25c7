#ifndef FAR_H
#define FAR_H

struct node {
    unsigned is_seen : 1, hits : 20;
    double weight;
};

void visit(struct node *node, double a, double b);
int scramble(int x);

#endif
