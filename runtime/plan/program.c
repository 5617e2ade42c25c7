/* Joins the summaries of a region and its callees into one graph of pointer nodes. */
#include "plan/program.h"

#include <stdlib.h>

#include "memory/files.h"

static void add_image(struct ofl_program *program, struct offload_image *image)
{
    for (size_t k = 0; k < program->images.count; k++)
        if (program->images.items[k] == image)
            return;
    OFL_PUSH(&program->images, image);
}

static void add_flow(struct ofl_program *program, struct offload_flow flow)
{
    OFL_PUSH(&program->nodes.items[flow.from].flows, flow);
}

static void add_graph(struct ofl_program *program, const struct offload_summary *summary, int first)
{
    for (int k = 0; k < summary->node_count; k++)
        OFL_PUSH(&program->nodes, (struct ofl_node){0});
    struct ofl_node *nodes = program->nodes.items + first;
    for (int k = 0; k < summary->access_count; k++)
        if (summary->accesses[k].node != OFFLOAD_NONE)
            nodes[summary->accesses[k].node].access_flags |= summary->accesses[k].flags;
    for (int k = 0; k < summary->access_count; k++)
        program->reads_library_state |= (summary->accesses[k].flags & OFFLOAD_LIBRARY_STATE) != 0;
    for (int k = 0; k < summary->flow_count; k++) {
        struct offload_flow flow = summary->flows[k];
        if (flow.kind == OFFLOAD_FLOW_SCAN || flow.kind == OFFLOAD_FLOW_LOAD)
            nodes[flow.to].loaded = true;
        if (flow.kind == OFFLOAD_FLOW_SEED || flow.kind == OFFLOAD_FLOW_SCAN)
            continue;
        flow.from += first;
        flow.to += first;
        add_flow(program, flow);
    }
}

static void bind_call(struct ofl_program *program, const struct offload_call *call,
                      int caller_first, struct ofl_part callee)
{
    int at = caller_first + call->first_node;
    add_flow(program,
             (struct offload_flow){.kind = OFFLOAD_FLOW_MOVE, .to = at, .from = callee.first_node});
    for (int k = 1; k <= call->argument_count && k <= callee.function->parameter_count; k++)
        add_flow(program, (struct offload_flow){.kind = OFFLOAD_FLOW_MOVE,
                                                .to = callee.first_node + k,
                                                .from = at + k});
    if (callee.function->prints)
        program->printing_callee = callee.function->name;
}

struct chain { /* the functions that are being added, innermost first */
    const struct offload_function *function;
    const struct chain *caller;
};

static struct ofl_part add_part(struct ofl_program *program, struct ofl_part part,
                                const struct chain *callers)
{
    for (const struct chain *link = callers; link; link = link->caller)
        program->recursive |= link->function == part.function;
    for (size_t k = 0; k < program->parts.count; k++)
        if (program->parts.items[k].summary == part.summary)
            return program->parts.items[k];

    part.first_node = (int)program->nodes.count;
    OFL_PUSH(&program->parts, part);
    add_image(program, part.image);
    add_graph(program, part.summary, part.first_node);
    for (int k = 0; k < part.summary->call_count; k++) {
        const struct offload_call *call = &part.summary->calls[k];
        struct ofl_part callee = {.image = part.image};
        callee.function = call->function != OFFLOAD_NONE
                              ? &part.image->functions[call->function]
                              : ofl_find_function(call->address, &callee.image);
        if (!callee.function) {
            program->unresolved = call;
            continue;
        }
        callee.summary = &callee.function->summary;
        callee = add_part(program, callee, &(struct chain){part.function, callers});
        bind_call(program, call, part.first_node, callee);
    }
    return part;
}

static void find_atomics(struct ofl_program *program)
{
    bool orders = false, has_plain_footprint = false;
    for (size_t part = 0; part < program->parts.count; part++) {
        const struct offload_summary *summary = program->parts.items[part].summary;
        for (int k = 0; k < summary->access_count; k++) {
            const struct offload_access *access = &summary->accesses[k];
            bool is_explicit = access->flags & OFFLOAD_EXPLICIT;
            if (is_explicit && (!program->atomic || (access->flags & OFFLOAD_ORDERING)))
                program->atomic = access;
            orders |= (access->flags & OFFLOAD_ORDERING) != 0;
            has_plain_footprint |=
                is_explicit ? access->depends_on_order : (access->flags & OFFLOAD_WRITE) != 0;
        }
    }
    program->synchronises = orders && has_plain_footprint;
}

static bool leads_backward(const struct ofl_program *program, const struct ofl_node *node)
{
    for (const struct offload_flow *flow = node->flows.items;
         flow < node->flows.items + node->flows.count; flow++)
        if (flow->kind == OFFLOAD_FLOW_MOVE &&
            (flow->offset < 0 || program->nodes.items[flow->to].backward))
            return true;
    return node->access_flags & OFFLOAD_BACKWARD;
}

static void find_backward_nodes(struct ofl_program *program)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t k = program->nodes.count; k--;) {
            struct ofl_node *node = &program->nodes.items[k];
            if (!node->backward && leads_backward(program, node))
                changed = node->backward = true;
        }
    }
}

struct ofl_program ofl_compose(const struct offload_region *region)
{
    struct ofl_program program = {0};
    add_part(&program, (struct ofl_part){.summary = &region->summary, .image = region->image},
             NULL);
    find_backward_nodes(&program);
    find_atomics(&program);
    program.prints = region->prints || program.printing_callee;
    return program;
}
