// Built without the plugin.  Blocks of one size come from one of malloc's, and go back to a list.
#include <cstdlib>

enum { BLOCK = 4000, BLOCKS = 8 };

static char *pool, *unused;
static void *freed;

void *operator new(size_t size)
{
    if (size != BLOCK)
        return malloc(size);
    if (!pool)
        unused = pool = static_cast<char *>(malloc(BLOCK * BLOCKS));
    void *block = freed ? freed : (unused += BLOCK) - BLOCK;
    freed = freed ? *static_cast<void **>(freed) : nullptr;
    return block;
}

void operator delete(void *block) noexcept
{
    if (block < pool || block >= unused)
        return free(block);
    *static_cast<void **>(block) = freed;
    freed = block;
}
