#ifndef FAR_H
#define FAR_H

struct node {
    unsigned is_seen : 1, hits : 20;
    double weight;
    double _Complex wave;
};

void visit(struct node *node, double a, double b);
int scramble(int x);

#endif
