/* The device table, on the CUDA driver. */
#include <stdio.h>

#include "device/cuda_queue.h"

static struct cuda_allocation device_memory(void)
{
    return (struct cuda_allocation){.type = CUDA_ALLOCATION_PINNED,
                                    .location_type = CUDA_LOCATION_DEVICE,
                                    .location = ofl_cuda.device};
}

static void enter(void)
{
    CUDA_DO(cuCtxPushCurrent, ofl_cuda.context);
}

static void leave(void)
{
    void *context;
    CUDA_DO(cuCtxPopCurrent, &context);
}

static bool reserve(struct ofl_range addresses)
{
    uintptr_t granted;
    if (!CUDA_TRY(cuMemAddressReserve, &granted, ofl_size(addresses), 0, addresses.lo, 0))
        return false;
    if (granted == addresses.lo) /* the address is only a hint */
        return true;
    CUDA_DO(cuMemAddressFree, granted, ofl_size(addresses));
    snprintf(ofl_device_error, sizeof ofl_device_error, "the device addresses at %#lx are taken",
             addresses.lo);
    return false;
}

static void release(struct ofl_range addresses)
{
    CUDA_DO(cuMemUnmap, addresses.lo, ofl_size(addresses));
}

static bool back(struct ofl_range addresses)
{
    struct cuda_allocation kind = device_memory();
    struct cuda_access access = {CUDA_LOCATION_DEVICE, ofl_cuda.device, CUDA_ACCESS_READ_WRITE};
    uint64_t memory;
    if (!CUDA_TRY(cuMemCreate, &memory, ofl_size(addresses), &kind, 0))
        return false;
    bool mapped = CUDA_TRY(cuMemMap, addresses.lo, ofl_size(addresses), 0, memory, 0);
    CUDA_DO(cuMemRelease, memory); /* the mapping keeps it alive */
    if (mapped && !CUDA_TRY(cuMemSetAccess, addresses.lo, ofl_size(addresses), &access, 1)) {
        release(addresses);
        return false;
    }
    return mapped;
}

size_t ofl_cuda_available(void)
{
    size_t bytes, total;
    return CUDA_TRY(cuMemGetInfo, &bytes, &total) ? bytes : 0;
}

static uintptr_t allocate(size_t size)
{
    uintptr_t address;
    return CUDA_TRY(cuMemAlloc, &address, size) ? address : 0;
}

static void *expose_stream(ofl_stream stream)
{
    return ofl_cuda_submit(stream);
}

static ofl_event create_event(void)
{
    ofl_event event;
    return CUDA_TRY(cuEventCreate, &event, CUDA_EVENT_NO_TIMING) ? event : NULL;
}

static ofl_event create_timed_event(void)
{
    ofl_event event;
    return CUDA_TRY(cuEventCreate, &event, 0) ? event : NULL;
}

static void record(ofl_event event, ofl_stream stream)
{
    CUDA_DO(cuEventRecord, event, ofl_cuda_submit(stream));
}

static void follow(ofl_stream stream, ofl_event event)
{
    CUDA_DO(cuStreamWaitEvent, ofl_cuda_submit(stream), event, 0);
}

static bool has_passed(ofl_event event)
{
    int result = CUDA_CALL(cuEventQuery, event);
    if (result != CUDA_ERROR_NOT_READY && !ofl_cuda_succeeded(result, "cuEventQuery"))
        ofl_blame_suspects();
    return result == 0;
}

static double seconds_between(ofl_event start, ofl_event end)
{
    float milliseconds;
    CUDA_DO(cuEventElapsedTime, &milliseconds, start, end);
    return 1e-3 * milliseconds;
}

static void await_event(ofl_event event)
{
    CUDA_DO(cuEventSynchronize, event);
}

static void await_stream(ofl_stream stream)
{
    CUDA_DO(cuStreamSynchronize, ofl_cuda_submit(stream));
    ofl_clear_suspects(stream);
}

static void upload(ofl_stream stream, uintptr_t to, const void *from, size_t size)
{
    CUDA_DO(cuMemcpyHtoDAsync, to, from, size, ofl_cuda_submit(stream));
}

static void download(ofl_stream stream, void *to, uintptr_t from, size_t size)
{
    CUDA_DO(cuMemcpyDtoHAsync, to, from, size, ofl_cuda_submit(stream));
}

static void copy(ofl_stream stream, uintptr_t to, uintptr_t from, size_t size)
{
    CUDA_DO(cuMemcpyDtoDAsync, to, from, size, ofl_cuda_submit(stream));
}

static void fill(ofl_stream stream, uintptr_t to, int byte, size_t size)
{
    CUDA_DO(cuMemsetD8Async, to, (unsigned char)byte, size, ofl_cuda_submit(stream));
}

static int occupancy(ofl_kernel kernel)
{
    int blocks;
    return CUDA_TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, kernel,
                    OFFLOAD_BLOCK_THREADS, 0)
               ? blocks
               : 1;
}

static void launch(ofl_stream stream, ofl_kernel kernel, struct ofl_grid grid, void *argument)
{
    ofl_cuda_launch(ofl_cuda_submit(stream), kernel, grid, argument);
}

bool ofl_cuda_describe(struct ofl_device *device)
{
    *device = (struct ofl_device){
        .ordinal = ofl_cuda.ordinal,
        .share_context = ofl_cuda_share_context,
        .enter = enter,
        .leave = leave,
        .reserve = reserve,
        .back = back,
        .release = release,
        .available = ofl_cuda_available,
        .allocate = allocate,
        .pin = ofl_cuda_pin,
        .create_stream = ofl_cuda_create_stream,
        .expose_stream = expose_stream,
        .create_event = create_event,
        .create_timed_event = create_timed_event,
        .record = record,
        .has_passed = has_passed,
        .seconds_between = seconds_between,
        .follow = follow,
        .await_event = await_event,
        .await_stream = await_stream,
        .upload = upload,
        .download = download,
        .copy = copy,
        .fill = fill,
        .load = ofl_cuda_load,
        .occupancy = occupancy,
        .frame_bytes = ofl_cuda_frame_bytes,
        .fit_stack = ofl_cuda_fit_stack,
        .deepen_stack = ofl_cuda_deepen_stack,
        .launch = launch,
        .enqueue = ofl_cuda_enqueue,
    };
    struct cuda_allocation kind = device_memory();
    int threads = 0;
    bool described =
        CUDA_TRY(cuDeviceGetName, device->name, sizeof device->name, ofl_cuda.device) &&
        CUDA_TRY(cuMemGetAllocationGranularity, &device->granule, &kind, 0) &&
        CUDA_TRY(cuDeviceTotalMem, &device->memory, ofl_cuda.device) &&
        CUDA_TRY(cuDeviceGetAttribute, &device->processors, CUDA_ATTRIBUTE_PROCESSORS,
                 ofl_cuda.device) &&
        CUDA_TRY(cuDeviceGetAttribute, &threads, CUDA_ATTRIBUTE_THREADS_PER_PROCESSOR,
                 ofl_cuda.device);
    ofl_cuda.resident_threads = (size_t)device->processors * threads;
    return described;
}
