/* What compiled code calls to load files and run regions. */
#include "entry/export.h"

#include <errno.h>

#include "memory/files.h"
#include "run/combine.h"
#include "run/output.h"
#include "run/verify.h"

void offload_v1_register(struct offload_file *file)
{
    ofl_add_file(file);
}

void offload_v1_unregister(struct offload_file *file)
{
    ofl_remove_file(file);
}

int offload_v1_run(struct offload_region *region, uint64_t *slots)
{
    int saved = errno;
    bool taken = !ofl_inside_region && ofl_run_region(region, slots);
    errno = saved;
    return taken;
}

void offload_v1_ran_as_written(const uint64_t *slots)
{
    ofl_ran_as_written(slots);
}

void offload_v1_ran_on_host(struct offload_region *region, uint64_t iterations)
{
    if (!ofl_inside_region)
        ofl_count_host_run(region, iterations);
}

void offload_v1_update(void *address, int combiner, int type, int wide, uint64_t operand)
{
    ofl_update(address, combiner, type, wide, operand);
}

void offload_v1_print(void *output, uint64_t iteration, const uint64_t *words)
{
    ofl_print(output, iteration, words);
}
