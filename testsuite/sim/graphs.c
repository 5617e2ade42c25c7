/* Simulated graphs.  Only chains of kernels are accepted. */
#include <stdlib.h>
#include <string.h>

#include "sim.h"

enum { MAX_NODES = 256 };

struct CUgraphNode_st {
    struct sim_launch launch;
    _Alignas(16) char argument[4096];
};

struct CUgraph_st {
    int count;
    struct CUgraphNode_st nodes[MAX_NODES];
};

struct CUgraphExec_st {
    CUgraph source; /* whose nodes name this one's */
    struct CUgraph_st copy;
};

/* The first versions, which every driver has. */
#undef cuGraphAddKernelNode
#undef cuGraphExecKernelNodeSetParams
#define EXPORTED __attribute__((visibility("default")))

static CUresult set_node(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1 *given)
{
    if (given->gridDimZ * given->blockDimY * given->blockDimZ != 1 || given->sharedMemBytes ||
        given->extra)
        return sim_refuse(CUDA_ERROR_NOT_SUPPORTED, "this kind of node is not simulated");
    node->launch =
        (struct sim_launch){given->func, given->gridDimX, given->gridDimY, given->blockDimX};
    memcpy(node->argument, given->kernelParams[0], given->func->argument_size);
    return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    SIM_CALL(true);
    *graph = calloc(1, sizeof **graph);
    return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

EXPORTED CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                       size_t after_count, const CUDA_KERNEL_NODE_PARAMS_v1 *given)
{
    SIM_CALL(true);
    if (graph->count == MAX_NODES || after_count != (graph->count > 0) ||
        (after_count && *after != &graph->nodes[graph->count - 1]))
        return sim_refuse(CUDA_ERROR_NOT_SUPPORTED, "this graph is not a short chain");
    *node = &graph->nodes[graph->count++];
    return set_node(*node, given);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long flags)
{
    SIM_CALL(true);
    *executable = calloc(1, sizeof **executable);
    (*executable)->source = graph;
    (*executable)->copy.count = graph->count;
    memcpy((*executable)->copy.nodes, graph->nodes, graph->count * sizeof *graph->nodes);
    return flags ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

EXPORTED CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                                 const CUDA_KERNEL_NODE_PARAMS_v1 *given)
{
    SIM_CALL(true);
    size_t number = ((uintptr_t)node - (uintptr_t)executable->source->nodes) / sizeof *node;
    if (number >= (size_t)executable->copy.count || node->launch.kernel != given->func)
        return sim_refuse(CUDA_ERROR_INVALID_VALUE, "a node is another graph's, or kernel's");
    return set_node(&executable->copy.nodes[number], given);
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
    SIM_CALL(true);
    CUresult result = CUDA_SUCCESS;
    for (int k = 0; !result && k < executable->copy.count; k++)
        result = sim_enqueue_launch(stream, executable->copy.nodes[k].launch,
                                    executable->copy.nodes[k].argument);
    return result;
}

CUresult cuGraphExecDestroy(CUgraphExec executable)
{
    SIM_CALL(true);
    free(executable);
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph)
{
    SIM_CALL(true);
    free(graph);
    return CUDA_SUCCESS;
}
