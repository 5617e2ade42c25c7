#ifndef FAR_H
#define FAR_H

struct node {
    unsigned hits;
    double weight;
    double _Complex wave;
};

struct link {
    struct link *next;
    int force;
};

void visit(struct node *node, double a, double b);
int scramble(int x);
void transfer(int *to, int *from, int amount);
int overwrite(short *cell);
void push(struct link *link);
void flip(int *side);

#endif
