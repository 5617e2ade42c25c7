/* A launch costs the host and the GPU some microseconds, and a node of a graph a fraction of that.
 * So short launches gather into a batch, and a batch whose kernels have come in that order often
 * enough becomes a graph.  Nodes whose grid or argument differs from last time are set again. */
#include "device/cuda_queue.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/report.h"

enum {
    SHORTEST_GRAPH = 2,
    FULL_BATCH = 32, /* from here on, a batch ends where its launches begin to repeat */
    LONGEST_BATCH = 96,
    SIGHTINGS = 4, /* making a graph costs about as much as launching its kernels this often */
    GRAPHS = 32,
    ARGUMENT_BYTES = 4096 /* the most that a kernel takes */
};

struct launch {
    ofl_kernel kernel;
    struct ofl_grid grid;
    size_t size;
    char *argument; /* ARGUMENT_BYTES, made at the first use of this place */
};

struct batch {
    struct launch launches[LONGEST_BATCH];
    int count;
};

struct graph {
    uint64_t key, used_at;
    unsigned sightings;
    void *source, *executable, *nodes[LONGEST_BATCH]; /* null until it has been made */
    struct batch *batch;                              /* what the nodes are set to */
};

struct ofl_stream {
    cuda_stream handle;
    pthread_mutex_t lock; /* a signal handler may wait for another thread's stream */
    struct batch *waiting;
    struct graph *graphs;
    uint64_t batches;
};

static atomic_bool has_no_graphs;

ofl_stream ofl_cuda_create_stream(bool is_urgent)
{
    cuda_stream handle;
    if (!CUDA_TRY(cuStreamCreateWithPriority, &handle, CUDA_STREAM_NON_BLOCKING,
                  is_urgent ? -1 : 0))
        return NULL;
    ofl_stream stream = ofl_allocate(1, sizeof *stream);
    stream->handle = handle;
    pthread_mutex_init(&stream->lock, NULL);
    return stream;
}

static bool are_same(const struct launch *a, const struct launch *b)
{
    return a->kernel == b->kernel && a->grid.x == b->grid.x && a->grid.y == b->grid.y &&
           memcmp(a->argument, b->argument, a->size) == 0;
}

static void copy_launch(struct launch *to, const struct launch *from)
{
    char *argument = to->argument ? to->argument : ofl_allocate(ARGUMENT_BYTES, 1);
    *to = *from;
    to->argument = memcpy(argument, from->argument, from->size);
}

/* ---- Graphs ---- */

static struct cuda_kernel_node node_for(struct launch *launch)
{
    return (struct cuda_kernel_node){.kernel = launch->kernel,
                                     .grid = {launch->grid.x, launch->grid.y, 1},
                                     .block = {OFFLOAD_BLOCK_THREADS, 1, 1},
                                     .arguments = (void **)&launch->argument};
}

/* The driver keeps what is still running. */
static void drop_graph(struct graph *graph)
{
    if (graph->executable)
        CUDA_DO(cuGraphExecDestroy, graph->executable);
    if (graph->source)
        CUDA_DO(cuGraphDestroy, graph->source);
    *graph = (struct graph){.batch = graph->batch};
}

static bool make_graph(struct graph *graph, const struct batch *batch)
{
    if (!graph->batch)
        graph->batch = ofl_allocate(1, sizeof *graph->batch);
    bool good = CUDA_TRY(cuGraphCreate, &graph->source, 0);
    for (int k = 0; good && k < batch->count; k++) {
        copy_launch(&graph->batch->launches[k], &batch->launches[k]);
        struct cuda_kernel_node node = node_for(&graph->batch->launches[k]);
        good = CUDA_TRY(cuGraphAddKernelNode, &graph->nodes[k], graph->source,
                        k ? &graph->nodes[k - 1] : NULL, k > 0, &node);
    }
    graph->batch->count = batch->count;
    return good && CUDA_TRY(cuGraphInstantiateWithFlags, &graph->executable, graph->source, 0);
}

/* That does not affect the graph's earlier launches. */
static bool update_graph(struct graph *graph, const struct batch *batch)
{
    for (int k = 0; k < batch->count; k++) {
        struct launch *launch = &graph->batch->launches[k];
        if (are_same(launch, &batch->launches[k]))
            continue;
        copy_launch(launch, &batch->launches[k]);
        struct cuda_kernel_node node = node_for(launch);
        if (!CUDA_TRY(cuGraphExecKernelNodeSetParams, graph->executable, graph->nodes[k], &node))
            return false;
    }
    return true;
}

static uint64_t key_of(const struct batch *batch)
{
    uint64_t key = batch->count;
    for (int k = 0; k < batch->count; k++)
        key = (key ^ key >> 29 ^ (uintptr_t)batch->launches[k].kernel) * 0x9e3779b97f4a7c15U;
    return key;
}

static bool has_kernels_of(const struct graph *graph, const struct batch *batch)
{
    bool has = graph->batch->count == batch->count;
    for (int k = 0; has && k < batch->count; k++)
        has = graph->batch->launches[k].kernel == batch->launches[k].kernel;
    return has;
}

/* If there is none, it takes the place of the one that has gone unused for longest. */
static struct graph *find_graph(ofl_stream stream, const struct batch *batch)
{
    uint64_t key = key_of(batch);
    struct graph *oldest = stream->graphs;
    for (struct graph *graph = stream->graphs; graph < stream->graphs + GRAPHS; graph++) {
        if (graph->key == key && (!graph->executable || has_kernels_of(graph, batch)))
            return graph;
        if (graph->used_at < oldest->used_at)
            oldest = graph;
    }
    drop_graph(oldest);
    oldest->key = key;
    return oldest;
}

static bool submit_as_graph(ofl_stream stream, const struct batch *batch)
{
    if (batch->count < SHORTEST_GRAPH || has_no_graphs)
        return false;
    struct graph *graph = find_graph(stream, batch);
    graph->used_at = ++stream->batches;
    if (!graph->executable && ++graph->sightings < SIGHTINGS)
        return false;
    if (!(graph->executable ? update_graph(graph, batch) : make_graph(graph, batch))) {
        if (!atomic_exchange(&has_no_graphs, true))
            ofl_say("kernels are launched one by one: %s", ofl_device_error);
        return false;
    }
    CUDA_DO(cuGraphLaunch, graph->executable, stream->handle);
    ofl_record_launch();
    return true;
}

/* ---- Batches ---- */

void ofl_cuda_launch(cuda_stream stream, ofl_kernel kernel, struct ofl_grid grid, void *argument)
{
    CUDA_DO(cuLaunchKernel, kernel, grid.x, grid.y, 1, OFFLOAD_BLOCK_THREADS, 1, 1, 0, stream,
            &argument, NULL);
    ofl_record_launch();
}

static void submit_batch(ofl_stream stream)
{
    struct batch *batch = stream->waiting;
    if (!batch)
        return;
    if (!submit_as_graph(stream, batch))
        for (struct launch *launch = batch->launches; launch < batch->launches + batch->count;
             launch++)
            ofl_cuda_launch(stream->handle, launch->kernel, launch->grid, launch->argument);
    batch->count = 0;
}

/* A batch of whole periods is followed by one like it.  If no launch repeats exactly, as when each
 * has the step's number, the kernels alone tell the period. */
static bool ends_before(const struct batch *batch, const struct launch *next)
{
    if (batch->count < FULL_BATCH)
        return false;
    return batch->count == LONGEST_BATCH || are_same(batch->launches, next) ||
           (batch->count >= 2 * FULL_BATCH && batch->launches->kernel == next->kernel);
}

void ofl_cuda_enqueue(ofl_stream stream, ofl_kernel kernel, struct ofl_grid grid,
                      const void *argument, size_t size)
{
    const struct launch launch = {kernel, grid, size, (char *)argument};
    pthread_mutex_lock(&stream->lock);
    if (!stream->waiting) {
        stream->waiting = ofl_allocate(1, sizeof *stream->waiting);
        stream->graphs = ofl_allocate(GRAPHS, sizeof *stream->graphs);
    }
    if (ends_before(stream->waiting, &launch))
        submit_batch(stream);
    copy_launch(&stream->waiting->launches[stream->waiting->count++], &launch);
    pthread_mutex_unlock(&stream->lock);
}

cuda_stream ofl_cuda_submit(ofl_stream stream)
{
    pthread_mutex_lock(&stream->lock);
    submit_batch(stream);
    pthread_mutex_unlock(&stream->lock);
    return stream->handle;
}
