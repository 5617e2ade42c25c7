/* The other file of a program with dependences, which is built with the plugin. */
#include "dependent.h"

enum { MOST_NUMBERS = 4096 };

static unsigned data_state;

static unsigned next_random(unsigned *state)
{
    *state = *state * 1664525 + 1013904223;
    return *state >> 16;
}

void *scrambled(size_t size)
{
    unsigned char *bytes = malloc(size);
    for (size_t k = 0; k < size; k++)
        bytes[k] = (unsigned char)next_random(&data_state);
    return bytes;
}

void fill_wholes(void *data, int count, size_t size)
{
    for (int k = 0; k < count; k++) {
        unsigned long value = next_random(&data_state) % 1000;
        memcpy((char *)data + k * size, &value, size);
    }
}

void fill_reals(void *data, int count, size_t size)
{
    for (int k = 0; k < count; k++)
        if (size == sizeof(float))
            ((float *)data)[k] = (float)(next_random(&data_state) % 1000);
        else
            ((double *)data)[k] = next_random(&data_state) % 1000;
}

void digest(const void *data, size_t size)
{
    const unsigned char *bytes = data;
    for (size_t k = 0; k < size; k++)
        h = h * 31 + bytes[k];
}

int *permutation(int n, unsigned seed)
{
    static int numbers[MOST_NUMBERS];
    unsigned state = seed;
    for (int k = 0; k < n; k++) {
        int other = seed ? (int)next_random(&state) % (k + 1) : k;
        numbers[k] = numbers[other];
        numbers[other] = k;
    }
    return numbers;
}

int *with_pair(int *numbers, int to, int from)
{
    numbers[to] = numbers[from];
    return numbers;
}

int *folded(int *numbers, int n, int distinct)
{
    for (int k = 0; k < n; k++)
        numbers[k] %= distinct;
    return numbers;
}

void copy_on_host(int *to, const int *from, int n)
{
    for (int k = 0; k < n; k++)
        if (to[k] != from[k])
            to[k] = from[k];
}

void copy_in_region(int *to, const int *from, int n)
{
#pragma offload
    for (int k = 0; k < n; k++)
        to[k] = from[k];
}

void far_stir(unsigned char *to, const unsigned char *from, unsigned by)
{
    *to = (unsigned char)(*from * 3 + by);
}

unsigned far_ticket(unsigned by)
{
    static unsigned ticket;
    return ticket = ticket * 3 + by;
}
