/* Simulated streams.  Work waits in its queue until something waits for it. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "sim.h"

/* Work is done when its queue is this long, or when an event after it is asked about this often. */
enum { LONGEST_QUEUE = 1024, PATIENCE = 4 };

struct CUevent_st {
    CUstream stream;
    uint64_t count; /* of the stream's operations that come before it */
    bool timed;
    int queries;
    double time;
};

struct operation {
    struct operation *next;
    enum { COPY, FILL, LAUNCH, FOLLOW, STAMP } kind;
    uintptr_t to, from;
    size_t size;
    int byte;
    struct CUevent_st event;
    struct sim_launch launch;
    _Alignas(16) char argument[];
};

struct CUstream_st {
    struct operation *first, *last;
    uint64_t queued, done;
};

static struct CUstream_st default_stream;

static CUstream resolve(CUstream stream)
{
    return stream ? stream : &default_stream;
}

static void run_until(struct CUevent_st point);

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static CUresult run_operation(const struct operation *operation)
{
    bool moves = operation->kind == COPY || operation->kind == FILL;
    if (moves && (!sim_is_all(operation->to, operation->size, SIM_DEVICE | SIM_PINNED) ||
                  (operation->kind == COPY &&
                   !sim_is_all(operation->from, operation->size, SIM_DEVICE | SIM_PINNED))))
        return sim_refuse(CUDA_ERROR_ILLEGAL_ADDRESS,
                          "memory was unmapped while a copy was queued");
    if (operation->kind == COPY)
        memcpy((void *)operation->to, (const void *)operation->from, operation->size);
    else if (operation->kind == FILL)
        memset((void *)operation->to, operation->byte, operation->size);
    else if (operation->kind == FOLLOW)
        run_until(operation->event);
    else if (operation->kind == STAMP)
        ((CUevent)operation->to)->time = now();
    else
        return sim_run_kernel(operation->launch.kernel, operation->launch.grid_x,
                              operation->launch.grid_y, operation->launch.threads,
                              operation->argument);
    return sim_sticky_error;
}

static void run_until(struct CUevent_st point)
{
    CUstream stream = point.stream;
    while (stream && stream->done < point.count && !sim_sticky_error) {
        struct operation *operation = stream->first;
        sim_sticky_error = run_operation(operation);
        stream->first = operation->next;
        stream->done++;
        free(operation);
    }
}

static CUresult enqueue(CUstream stream, struct operation operation, const void *argument,
                        size_t argument_size)
{
    struct operation *queued = malloc(sizeof operation + argument_size);
    if (!queued)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *queued = operation;
    if (argument)
        memcpy(queued->argument, argument, argument_size);
    stream = resolve(stream);
    *(stream->first ? &stream->last->next : &stream->first) = queued;
    stream->last = queued;
    if (++stream->queued > LONGEST_QUEUE)
        run_until((struct CUevent_st){.stream = stream, .count = stream->queued - LONGEST_QUEUE});
    return CUDA_SUCCESS;
}

static CUresult enqueue_copy(CUstream stream, uintptr_t to, unsigned to_kind, uintptr_t from,
                             unsigned from_kind, size_t size)
{
    if (!sim_is_all(to, size, to_kind) || !sim_is_all(from, size, from_kind))
        return sim_refuse(
            CUDA_ERROR_INVALID_VALUE,
            "a copy of %zu bytes from %#lx to %#lx meets memory that is not mapped, or not pinned",
            size, from, to);
    return enqueue(stream, (struct operation){.kind = COPY, .to = to, .from = from, .size = size},
                   NULL, 0);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    SIM_CALL(true);
    struct sim_area variables;
    if (!stream &&
        sim_module_holds(to, &variables)) { /* the one copy from pageable memory that we expect */
        memcpy((void *)to, from, size);
        return CUDA_SUCCESS;
    }
    sim_note_read(from, size);
    return enqueue_copy(stream, to, SIM_DEVICE, (uintptr_t)from, SIM_PINNED, size);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    SIM_CALL(true);
    sim_note_write(to, size);
    return enqueue_copy(stream, (uintptr_t)to, SIM_PINNED, from, SIM_DEVICE, size);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    SIM_CALL(true);
    return enqueue_copy(stream, to, SIM_DEVICE, from, SIM_DEVICE, size);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t size, CUstream stream)
{
    SIM_CALL(true);
    return enqueue(stream, (struct operation){.kind = FILL, .to = to, .size = size, .byte = byte},
                   NULL, 0);
}

CUresult sim_enqueue_launch(CUstream stream, struct sim_launch launch, const void *argument)
{
    if (!launch.grid_x || launch.grid_x > INT32_MAX || !launch.grid_y ||
        launch.grid_y > UINT16_MAX || !launch.threads || launch.threads > 1024)
        return sim_refuse(CUDA_ERROR_INVALID_VALUE,
                          "a grid of %u by %u blocks of %u threads is not valid", launch.grid_x,
                          launch.grid_y, launch.threads);
    return enqueue(stream, (struct operation){.kind = LAUNCH, .launch = launch}, argument,
                   launch.kernel->argument_size);
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned threads, unsigned threads_y, unsigned threads_z,
                        unsigned shared_bytes, CUstream stream, void **arguments, void **extra)
{
    SIM_CALL(true);
    if (grid_z * threads_y * threads_z != 1 || shared_bytes || extra)
        return sim_refuse(CUDA_ERROR_NOT_SUPPORTED, "this kind of launch is not simulated");
    return sim_enqueue_launch(stream, (struct sim_launch){kernel, grid_x, grid_y, threads},
                              arguments[0]);
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority)
{
    SIM_CALL(true);
    *stream = calloc(1, sizeof **stream);
    return flags == CU_STREAM_NON_BLOCKING && priority <= 0 ? CUDA_SUCCESS
                                                            : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    SIM_CALL(true);
    run_until((struct CUevent_st){.stream = resolve(stream), .count = resolve(stream)->queued});
    return sim_sticky_error;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    SIM_CALL(true);
    return flags ? CUDA_ERROR_NOT_SUPPORTED
                 : enqueue(stream, (struct operation){.kind = FOLLOW, .event = *event}, NULL, 0);
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    SIM_CALL(true);
    *event = calloc(1, sizeof **event);
    (*event)->timed = !(flags & CU_EVENT_DISABLE_TIMING);
    return flags & CU_EVENT_INTERPROCESS ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    SIM_CALL(true);
    CUresult result = CUDA_SUCCESS;
    if (event->timed)
        result =
            enqueue(stream, (struct operation){.kind = STAMP, .to = (uintptr_t)event}, NULL, 0);
    event->stream = resolve(stream);
    event->count = event->stream->queued;
    event->queries = 0;
    return result;
}

static bool has_passed(CUevent event)
{
    return !event->stream || event->stream->done >= event->count;
}

CUresult cuEventQuery(CUevent event)
{
    SIM_CALL(true);
    if (++event->queries >= PATIENCE)
        run_until(*event);
    return sim_sticky_error || has_passed(event) ? sim_sticky_error : CUDA_ERROR_NOT_READY;
}

/* The first version, which every driver has. */
#undef cuEventElapsedTime
__attribute__((visibility("default"))) CUresult cuEventElapsedTime(float *milliseconds,
                                                                   CUevent start, CUevent end)
{
    SIM_CALL(true);
    if (!start->timed || !end->timed || !start->stream || !end->stream)
        return CUDA_ERROR_INVALID_HANDLE;
    *milliseconds = (float)(1e3 * (end->time - start->time));
    return has_passed(start) && has_passed(end) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent event)
{
    SIM_CALL(true);
    run_until(*event);
    return sim_sticky_error;
}
