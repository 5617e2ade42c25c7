/* Threads may compile different kernels at once, but each is compiled only once. */
#include "exec/kernels.h"

#include <stdio.h>
#include <string.h>

static const struct ofl_loaded *load(struct ofl_loaded *loaded, const struct ofl_device *device,
                                     const struct offload_region *region, const char *name)
{
    if (loaded->kernel)
        return loaded;
    const struct ofl_program *program = &((const struct ofl_region_state *)region->state)->program;
    pthread_mutex_lock(&loaded->lock);
    if (loaded->error) { /* compiling it again for each run would take far longer than the run */
        snprintf(ofl_device_error, sizeof ofl_device_error, "%s", loaded->error);
    } else if (!loaded->kernel) {
        ofl_kernel kernel = device->load(program->images.items, program->images.count, name);
        if (kernel)
            loaded->frame_bytes = device->frame_bytes(kernel);
        else
            loaded->error = strdup(ofl_device_error);
        loaded->kernel = kernel;
    }
    pthread_mutex_unlock(&loaded->lock);
    return loaded->kernel ? loaded : NULL;
}

const struct ofl_loaded *ofl_load_kernel(const struct ofl_device *device,
                                         const struct offload_region *region, int version)
{
    const struct ofl_region_state *state = region->state;
    return load(&state->kernels[version], device, region, region->versions[version].kernel);
}

ofl_kernel ofl_load_mover(const struct ofl_device *device, const struct offload_region *region)
{
    static struct ofl_loaded mover = {.lock = PTHREAD_MUTEX_INITIALIZER};
    return load(&mover, device, region, region->image->mover) ? mover.kernel : NULL;
}
