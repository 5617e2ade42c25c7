/* Guards the allocator where a program calls it through a pointer, as libraries do that let their
 * users choose one.  Each stand-in does what the guards of a direct call do. */
#include "entry/export.h"

#include <stdbool.h>
#include <stdlib.h>

#include "memory/files.h"

static const char site[] = "(the allocator, through a pointer)";

static void *fresh(void *block)
{
    offload_v2_release_block(block, false, site);
    return block;
}

static void *guarded_malloc(size_t size)
{
    return fresh(malloc(size));
}

static void *guarded_calloc(size_t count, size_t size)
{
    return fresh(calloc(count, size));
}

static void *guarded_realloc(void *block, size_t size)
{
    offload_v2_release_block(block, true, site);
    return fresh(realloc(block, size));
}

static void guarded_free(void *block)
{
    offload_v2_release_block(block, false, site);
    free(block);
}

#define ADDRESS(function) (__extension__(const void *)(function))

static const void *const originals[] = {ADDRESS(malloc), ADDRESS(calloc), ADDRESS(realloc),
                                        ADDRESS(free)};
static const void *const stand_ins[] = {ADDRESS(guarded_malloc), ADDRESS(guarded_calloc),
                                        ADDRESS(guarded_realloc), ADDRESS(guarded_free)};
enum { COUNT = sizeof originals / sizeof *originals };

__attribute__((constructor(101))) static void vouch_for_stand_ins(void)
{
    ofl_add_file(&(struct offload_file){.functions = stand_ins, .function_count = COUNT});
}

const void *offload_v2_call_through(const void *callee, const char *call_site)
{
    for (size_t k = 0; k < COUNT; k++)
        if (callee == originals[k])
            return stand_ins[k];
    offload_v2_call(callee, call_site);
    return callee;
}
