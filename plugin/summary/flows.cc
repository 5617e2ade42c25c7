// A summary's pointer nodes.  They come from use, not from declared types: a node is made for each
// value through which memory is reached, and for the values that it comes from.
#include "ir/graph.h"
#include "ir/library.h"
#include "summary/summary.h"

namespace offload {

static bool may_be_pointer(const Value *value)
{
    return value->op != Op::constant && value->op != Op::undefined &&
           (is_pointer(value->type) ||
            (is_integer(value->type) && TYPE_PRECISION(value->type) == 64));
}

// `to` gains the pointer, or with OFFLOAD_FLOW_LOAD what it points to.
void Summary::flow_into(int to, Value *user, Value *pointer, offload_flow_kind kind,
                        int64_t extra_stride)
{
    if (!may_be_pointer(pointer))
        return;
    Access place = describe_access(
        evolution, user, pointer,
        user->op == Op::copy ? evolution.at(user->args[2], user->block) : Poly(8), OFFLOAD_READ);
    offload_flow flow = {kind,
                         to,
                         OFFLOAD_NONE,
                         0,
                         place.offset.constant_term(),
                         std::gcd(place.offset.variable_part().content(), extra_stride)};
    if (place.is_local()) {
        flow.from = node_count++; // empty, but a load from it finds what has been stored
    } else if (!evolution.is_fixed(place.start) || !place.start.facts.empty()) {
        flow.from = node_of(place.base);
    } else {
        flow.kind = kind == OFFLOAD_FLOW_LOAD ? OFFLOAD_FLOW_SCAN : OFFLOAD_FLOW_SEED;
        flow.from = kind == OFFLOAD_FLOW_LOAD ? index_of(place) : expression(place.start);
    }
    flows.push_back(flow);
}

int Summary::node_of(Value *pointer)
{
    if (pointer->op == Op::parameter)
        return pointer->number + 1;
    if (nodes.count(pointer))
        return nodes[pointer];
    int node = nodes[pointer] = node_count++;
    bool is_library = pointer->op == Op::library && !pointer->library->effects.empty();
    if (is_library && is_pointer(pointer->type)) // strchr and its like point into their argument
        flow_into(node, pointer, pointer->args[0], OFFLOAD_FLOW_MOVE, 1);
    else if (is_library || pointer->op == Op::load)
        flow_into(node, pointer, pointer->args[0], OFFLOAD_FLOW_LOAD);
    for (size_t k = 0; pointer->op < Op::load && k < pointer->args.size(); k++) {
        Value *from = pointer->args[k];
        int64_t stride = pointer->op == Op::binary || pointer->op == Op::unary
                             ? 1
                             : 0; // arithmetic that we do not follow
        if (pointer->op == Op::phi && may_be_pointer(from) &&
            evolution.base_of(from)->op == Op::phi) // it may step round a loop
            stride = describe_access(evolution, pointer, from, 0, 0).offset.content();
        flow_into(node, pointer, from, OFFLOAD_FLOW_MOVE, stride);
    }
    return node;
}

void Summary::add_call(Value *call)
{
    int first = nodes[call] = node_count;
    node_count += (int)call->args.size() + 1;
    calls.push_back({call, first});
}

void Summary::add_stored_contents(const Access &object)
{
    int node = node_count++;
    flows.push_back({OFFLOAD_FLOW_SCAN, node, add_access(object, OFFLOAD_READ), 0, 0, 8});
    flows.push_back({OFFLOAD_FLOW_STORE, node, node, 0, 0, 0});
}

void Summary::add_escapes(const Function &function)
{
    for (const Call &call : vector<Call>(calls))
        for (size_t k = 0; k < call.value->args.size(); k++)
            flow_into(call.first_node + 1 + (int)k, call.value, call.value->args[k],
                      OFFLOAD_FLOW_MOVE);
    bool loads_pointers = any_of(flows, [](const offload_flow &flow) {
        return flow.kind == OFFLOAD_FLOW_LOAD || flow.kind == OFFLOAD_FLOW_SCAN;
    });
    if (outer && calls.empty() && !loads_pointers)
        return;
    bool makes_pointers = any_of(function.values(), [](Value *value) {
        return value->op == Op::convert && is_pointer(value->type);
    });
    for (Value *value : function.values()) {
        if (value->op == Op::output && !outer)
            flow_into(0, value, value->args[0], OFFLOAD_FLOW_MOVE);
        bool copies = value->op == Op::copy && value->moves_pointers;
        for (size_t k = 1; k < value->args.size(); k++) {
            Value *item = value->args[k];
            bool stores = value->op == Op::store ||
                          (value->op == Op::library && value->library->effect(0) == 'a' &&
                           value->library->effect(k) == '-');
            if (copies ? k != 1
                       : !stores ||
                             !(is_pointer(item->type) || (makes_pointers && may_be_pointer(item))))
                continue;
            int node = node_count++;
            flow_into(node, value, item, copies ? OFFLOAD_FLOW_LOAD : OFFLOAD_FLOW_MOVE,
                      copies ? 8 : 0);
            flows.push_back({OFFLOAD_FLOW_STORE, node, node, 0, 0, 0});
        }
    }
}

} // namespace offload
