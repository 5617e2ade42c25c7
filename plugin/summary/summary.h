// Builds the runtime's summary of a region, a function or a host loop.
#ifndef OFFLOAD_SUMMARY_H
#define OFFLOAD_SUMMARY_H

#include "analysis/dependence.h"
#include "summary/layout.h"

namespace offload {

// The words that pass from the host's code to the runtime.
class KernelArguments {
public:
    vector<tree> from_host; // null where the runtime fills the kernel argument, or a value goes on

    int of_host(tree value);                    // shared by all who ask for an equal value
    int add(int count, tree value = NULL_TREE); // for one owner, who may change it

private:
    std::set<int> shared;
};

class Summary {
public:
    // `outer` is null for a function.
    Summary(ScalarEvolution &evolution, KernelArguments &kernel_args, const Loop *outer)
        : evolution(evolution), kernel_args(kernel_args), outer(outer)
    {
    }

    vector<offload_expression> expressions;
    vector<offload_access> accesses;
    vector<offload_axis> axes;
    std::map<const Value *, Poly> promoted_addresses; // by the input that stands for the contents

    // ---- summary.cc ----

    int expression(const Poly &poly);
    int load_expression(const Poly &address, int64_t size);
    int operation(offload_operator op, int a, int b = OFFLOAD_NONE, int64_t value = 0);

    // Adds accesses to memory that is not local, merging neighbours.
    void add_accesses(const vector<Access> &list);
    int add_access(const Access &access, unsigned flags); // on its own
    int index_of(const Access &access);
    std::set<const Value *> passed_loads; // which the runtime makes, so that kernels need not

    vector<offload_check> checks_for(const Conditions &conditions);

    bool has_atom(int atom) const { return atom_expressions.count(atom); }

    // That no write changes a load which the expressions take to be fixed.  To be called last.
    vector<offload_check> stability_checks(const vector<Access> &list);

    // A stand-in access for all that called functions read or write.
    int callees_access(unsigned flags);

    // `function_index` gives a callee's place in the image, or none if it is in another file.
    offload_summary emit(Data &data, const std::function<int(tree)> &function_index = nullptr);

    // ---- tables.cc ----

    bool reads_tables = false; // the run starts with its checks, and nothing comes between

    // ---- flows.cc ----

    bool follows_pointers = true; // false for a host loop
    void reserve_nodes(int count) { node_count = count; }
    int node_of(Value *pointer);
    void add_call(Value *call);
    void add_escapes(
        const Function &function); // stored and returned pointers; after the accesses and calls
    void add_stored_contents(const Access &object);

private:
    struct Call {
        Value *value;
        int first_node;
    };

    ScalarEvolution &evolution;
    KernelArguments &kernel_args;
    const Loop *outer;
    std::map<std::tuple<int, int, int, int64_t>, int> expression_numbers;
    std::map<int, int> atom_expressions;
    vector<string> names;            // of the accesses
    std::map<int, Subject> subjects; // by access
    std::map<std::tuple<const Value *, const Value *, unsigned>, int> access_numbers;
    vector<offload_flow> flows;
    vector<Call> calls;
    std::map<const Value *, int> nodes;
    int node_count = 0;

    int constant(int64_t value)
    {
        return operation(OFFLOAD_CONSTANT, OFFLOAD_NONE, OFFLOAD_NONE, value);
    }
    int span(int64_t least, int64_t most)
    {
        return operation(OFFLOAD_SPAN, constant(least), constant(most));
    }
    int atom_expression(int number);
    int index_expression(const Loop *loop);
    int unknown_expression(const Value *value);
    int table_expression(const Poly &bound);
    std::optional<offload_axis> axis_from_table(const Access &access, const Loop *loop);
    int validity(const std::set<int> &facts);
    Poly add_axes(const Access &access, offload_access &entry);
    void add_group(vector<const Access *> group);
    void flow_into(int to, Value *user, Value *pointer, offload_flow_kind kind,
                   int64_t extra_stride = 0);
};

} // namespace offload

#endif
