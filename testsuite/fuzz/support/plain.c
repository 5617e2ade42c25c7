/* The library that generated programs call, which is built without the plugin. */
#include "prelude.h"

static unsigned char *kept;
static size_t kept_size;

void keep(void *data, size_t size)
{
    kept = data;
    kept_size = size;
}

unsigned inspect(int change)
{
    unsigned hash = 0;
    for (size_t k = 0; k < kept_size; k++)
        hash = hash * 31 + kept[k];
    if (change && kept_size)
        kept[hash % kept_size] ^= 1;
    return hash;
}

void call_back(void *(*function)(void *), void *argument)
{
    function(argument);
    h += inspect(1);
}

void call_memcpy(void *to, const void *from, size_t size)
{
    memcpy(to, from, size);
}

void log_event(long what)
{
    printf("event %ld %u\n", what, inspect(0));
}
