#include <stdint.h>

struct __attribute__((packed)) packed {
    char tag;
    int64_t wide;
    int16_t narrow;
    double real;
};

struct fields {
    unsigned low : 3;
    int middle : 9;
    uint64_t high : 40;
};

struct pair {
    double x;
    int16_t y[5];
};

struct counters {
    uint8_t bytes[8];
    int16_t shorts[8];
    int ints[8], least[8];
    uint64_t bits[8];
    double reals[8], in_steps[8];
};

int8_t narrow_arithmetic(int8_t a, uint16_t b, _Bool c);
uint64_t wide_arithmetic(int64_t a, uint64_t b);
uint32_t rotations(uint32_t a, int by);
int comparisons(double a, float b);
double conversions(int64_t a, uint32_t b, float c);
double exact_math(double a, float b);
double library_math(double a);
int64_t through_packed(struct packed *p, int k);
int64_t through_fields(struct fields *f, int k);
struct pair by_value(struct pair p, int k);
int strings(const char *text, int k);
int control(int k);
int pointers(const int *first, const int *end, int k);
void count(struct counters *c, int key, int k);
void append(int *chain, int k);
