/* Runs a region on the GPU: load its code, bring its data, launch, and leave the data there. */
#include <stdlib.h>
#include <string.h>

#include "coherence/backing.h"
#include "run/combine.h"
#include "run/geometry.h"

/* Trips assumed for an inner loop whose bounds come from data, such as a sparse row. */
enum { UNKNOWN_TRIPS = 32 };

struct arguments {
    struct offload_launch launch;
    uint64_t slots[OFFLOAD_MAX_SLOTS];
};

/* Regions of one image share a module, unless they link with other images. */
static ofl_module load_module(const struct ofl_device *device, const struct ofl_program *program)
{
    struct offload_image *image = program->images.items[0];
    if (program->images.count > 1)
        return device->load(program->images.items, program->images.count);
    if (!image->state)
        image->state = device->load(&image, 1);
    return image->state;
}

static ofl_kernel *find_kernels(const struct ofl_device *device, const struct ofl_run *run)
{
    const struct offload_region *region = run->region;
    ofl_module module = load_module(device, &run->state->program);
    ofl_kernel *kernels = ofl_allocate(region->variant_count + 1, sizeof(ofl_kernel));
    for (int k = 0; k <= region->variant_count; k++) {
        const char *name =
            k < region->variant_count ? region->variants[k].kernel : region->image->mover;
        if (!module || !(kernels[k] = device->find_kernel(module, name))) {
            free(kernels);
            return NULL;
        }
    }
    return kernels;
}

static ofl_kernel load_kernel(struct ofl_run *run)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct ofl_space *space = run->frame.space;
    if (!run->state->kernels) {
        pthread_mutex_lock(&lock);
        if (!run->state->kernels)
            run->state->kernels = find_kernels(space->device, run);
        pthread_mutex_unlock(&lock);
        if (!run->state->kernels)
            return NULL;
    }
    space->mover = run->state->kernels[run->region->variant_count];
    return run->state->kernels[run->variant - run->region->variants];
}

static bool bring_data(struct ofl_space *space, const ofl_uses *uses)
{
    if (ofl_device_acquire(space, uses))
        return true;
    ofl_flush(space);
    ofl_release_backing(space);
    return ofl_device_acquire(space, uses);
}

static struct ofl_extent_of_run extent_of(const struct ofl_run *run)
{
    struct ofl_interval lane_trips = ofl_value(&run->frame, run->variant->lane_trips);
    struct ofl_extent_of_run extent = {
        .trips = run->trips,
        .width = ofl_value(&run->frame, run->variant->width).lo,
        .lane_trips = lane_trips.hi > INT32_MAX / 2 ? UNKNOWN_TRIPS
                      : lane_trips.hi < 0           ? 0
                                                    : lane_trips.hi,
        .lanes_coalesce = run->variant->flags & OFFLOAD_LANES_COALESCE,
        .result_words = run->region->result_words,
    };
    return extent;
}

static void launch(struct ofl_run *run, ofl_kernel kernel)
{
    struct ofl_space *space = run->frame.space;
    struct ofl_extent_of_run extent = extent_of(run);
    struct ofl_geometry geometry = ofl_choose_geometry(extent);
    struct ofl_grid grid = {geometry.blocks_per_group,
                            ofl_divide_up(run->trips, geometry.group_rows)};
    struct arguments arguments;
    arguments.launch = (struct offload_launch){
        .shift = space->shift,
        .mailbox = space->mailbox_on_device,
        .scratch = space->scratch,
        .region = (uintptr_t)run->region,
        .stack_bytes = run->state->program.recursive ? space->device->grow_stack() : 0,
        .last = run->trips,
        .width = extent.width,
        .group_rows = geometry.group_rows,
        .block_points = geometry.block_points,
        .partials = extent.result_words ? grid.x * grid.y : 0,
        .lanes = geometry.lanes,
    };
    memcpy(arguments.slots, run->slots, run->region->slot_count * sizeof *run->slots);
    ofl_last_launch = run->state->site;
    space->device->launch(space->compute_stream, kernel, grid, &arguments);
}

bool ofl_run_on_gpu(struct ofl_run *run)
{
    struct ofl_space *space = run->frame.space;
    ofl_uses uses = {0};
    ofl_kernel kernel = load_kernel(run);
    if (kernel)
        ofl_add_footprint(&run->frame, &run->state->program, run->slots, &uses);
    bool ready = kernel && bring_data(space, &uses);
    if (ready) {
        launch(run, kernel);
        ofl_device_commit(space, &uses);
    } else {
        ofl_tell(run->state, "this region runs on the CPU, because %s: %s",
                 kernel ? "its data does not fit on the GPU" : "its device code cannot be loaded",
                 ofl_device_error);
    }
    free(uses.items);
    if (ready && run->region->result_words) {
        ofl_await_kernels(space);
        ofl_merge_results(run->region, run->totals, (const uint64_t *)space->mailbox->results);
        ofl_record_copies(OFL_TO_HOST, 1, run->region->result_words * sizeof(uint64_t),
                          space->site);
    }
    return ready;
}
