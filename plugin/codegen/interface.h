// What passes between the host, the runtime and a region's code: its kernel arguments and its
// summary.
#ifndef OFFLOAD_INTERFACE_H
#define OFFLOAD_INTERFACE_H

#include "region/region.h"
#include "summary/summary.h"

namespace offload {

// Back ends ask for kernel arguments as they go, so the descriptor is emitted after them.
// Whether a GPU thread keeps the local in its arena.
bool is_too_large_for_stack(const Value *local);

class Interface {
public:
    explicit Interface(const Region &region);

    const Region &region;
    KernelArguments kernel_args;
    Summary summary;
    vector<offload_result> results;                              // as region.results
    std::optional<int> output_arg;                               // if the region's own code prints
    int inspector_arg = OFFLOAD_NONE, census_arg = OFFLOAD_NONE; // the host points them to theirs
    int future_arg = OFFLOAD_NONE, awaited_arg = OFFLOAD_NONE, awaited_future_arg = OFFLOAD_NONE;

    // The kernel argument that holds a value, if the code is to take it from there.
    std::optional<int> arg_of(const Value *value);
    int arg_of(const Poly &fixed);

    // For a load or store to check: the index of the access, and the first of its two kernel
    // arguments.
    std::optional<std::pair<int, int>> bounds_of(const Value *access) const;
    std::optional<int> array_reduction_arg(const Value *store) const;
    int control_arg(); // for CPU functions

    // Null too for a load that the runtime makes in the code's place.
    const Watch *watch_on(const Access &access) const;

    // The descriptor, but for its image, its summary and its code.  Call it after the back ends.
    offload_region describe(Data &data);
    // Adds a version's checks and shape to a record that has its code.
    offload_loop_version describe(Data &data, const LoopVersion &version,
                                  offload_loop_version record);
    // Adds the summary.  No more can be described then.
    tree emit(Data &data, offload_region record, const std::function<int(tree)> &function_index);
    // For a variable-length array: the kernel argument with minus the most bytes that it takes.
    std::optional<int> negated_size_arg(const Value *local);

private:
    int describe_arena();
    vector<offload_derived> derived;
    vector<offload_array_reduction> array_reductions;
    vector<int> promoted_accesses;
    std::map<const Value *, int> value_args, array_reduction_args;
    std::map<const Value *, std::pair<int, int>> bounds;
    int control = OFFLOAD_NONE;

    int derived_arg(int expression);
    int promoted_arg(const PromotedScalar &promoted);
    void add_memory();
    void mark_tracked();
    void add_results();
    void add_array_reductions();
    offload_checks describe(Data &data, const Conditions &conditions);
    offload_tracking describe_tracking(Data &data);
};

vector<offload_supplied> find_supplied(const KernelArguments &kernel_args);

// The value that a thread's partial result starts from, or null for the variable's own.
tree identity_of(const Carried &variable);

} // namespace offload

#endif
