/* The other file of an ordinary program, which is built with the plugin. */
#include "ordinary.h"

enum { MOST_WATCHED = 64, PAGE = 4096 };

static struct {
    const void *data;
    size_t bytes;
} arrays[MOST_WATCHED];
static int array_count;

void *watch(void *data, long count, size_t size, unsigned limit)
{
    static unsigned state;
    if (!state)
        atexit(show_watched);
    for (long k = 0; k < count; k++) {
        state = state * 1664525 + 1013904223;
        unsigned long value = (state >> 8) % limit;
        memset((char *)data + k * size, 0, size);
        memcpy((char *)data + k * size, &value, size < sizeof value ? size : sizeof value);
    }
    state |= 1;
    arrays[array_count].data = data;
    arrays[array_count++].bytes = count * size;
    return data;
}

void *watched(enum home home, long count, size_t size, unsigned limit)
{
    size_t bytes = count * size, room = (bytes / PAGE + 1) * PAGE;
    if (home == ON_HEAP)
        return watch(malloc(bytes), count, size, limit);
    char *first =
        mmap(NULL, room + 2 * (size_t)PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(first += PAGE, room, PROT_READ | PROT_WRITE);
    return watch(home == AFTER_FENCE ? first : first + room - bytes, count, size, limit);
}

void show_watched(void)
{
    for (int k = 0; k < array_count; k++) {
        h = 0;
        digest(arrays[k].data, arrays[k].bytes);
        printf("array %d: %u\n", k, h);
    }
    array_count = 0;
}

void note(long value)
{
    printf("%ld\n", value);
}

void note_real(long double value)
{
    printf("%La\n", isnan(value) ? NAN : value);
}

int iteration_at(int n, int fraction)
{
    return fraction == 255 && n ? n - 1 : n * fraction / 256;
}

void spoil(int *numbers, int n, int first, int step, int garbage)
{
    enum { MOST_SPOILED = 5 }; /* each may keep a simulated thread busy for long */
    for (int k = first; k >= 0 && k < n && abs(k - first) < MOST_SPOILED; k += step)
        numbers[k] = garbage;
}
