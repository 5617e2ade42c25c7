/* Two threads may load one kernel at once, and the second module then goes unused. */
#include "exec/kernels.h"

#include <stdio.h>
#include <string.h>

static const struct ofl_loaded *load(struct ofl_loaded *loaded, const struct ofl_device *device,
                                     const struct offload_region *region, const char *name)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (loaded->kernel)
        return loaded;
    if (loaded->error) { /* compiling it again for each run would take far longer than the run */
        snprintf(ofl_device_error, sizeof ofl_device_error, "%s", loaded->error);
        return NULL;
    }
    const struct ofl_program *program = &((const struct ofl_region_state *)region->state)->program;
    ofl_kernel kernel = device->load(program->images.items, program->images.count, name);
    pthread_mutex_lock(&lock);
    if (!kernel && !loaded->error)
        loaded->error = strdup(ofl_device_error);
    if (kernel && !loaded->kernel) {
        loaded->frame_bytes = device->frame_bytes(kernel);
        loaded->kernel = kernel;
    }
    pthread_mutex_unlock(&lock);
    return kernel ? loaded : NULL;
}

const struct ofl_loaded *ofl_load_kernel(const struct ofl_device *device,
                                         const struct offload_region *region, int version)
{
    const struct ofl_region_state *state = region->state;
    return load(&state->kernels[version], device, region, region->versions[version].kernel);
}

ofl_kernel ofl_load_mover(const struct ofl_device *device, const struct offload_region *region)
{
    static struct ofl_loaded mover;
    return load(&mover, device, region, region->image->mover) ? mover.kernel : NULL;
}
