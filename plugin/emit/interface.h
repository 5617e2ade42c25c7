// What passes between the host, the runtime and a region's code: its slots and its summary.
#ifndef OFFLOAD_INTERFACE_H
#define OFFLOAD_INTERFACE_H

#include "emit/summary.h"
#include "region/arguments.h"

namespace offload {

// Back ends ask for slots as they go, so the descriptor is emitted after them.
class Interface {
public:
    explicit Interface(Region &region);

    Region &region;
    Slots slots;
    Summary summary;
    vector<offload_result> results;    // as region.results
    std::optional<int> output_slot;    // if the region's own code prints
    std::optional<int> exclusive_slot; // if the run decides whether callees share updates

    // The slot that holds a value, if the code is to take it from there.
    std::optional<int> slot_of(const Value *value);
    int slot_of(const Poly &fixed);

    // For a load or store to check: the index of the access, and the first of its two slots.
    std::optional<std::pair<int, int>> bounds_of(const Value *access) const;
    std::optional<int> tally_slot(const Value *store) const;
    uint64_t exclusive_arguments(const Value *call) const;

    // The rest of the descriptor.  `variants` has the code; this adds their checks and shapes.
    tree emit(Data &data, vector<offload_variant> variants, tree image,
              const std::function<int(tree)> &function_index);

private:
    vector<offload_derived> derived;
    vector<offload_tally> tallies;
    vector<int> cell_accesses;
    std::map<const Value *, int> value_slots, tally_slots;
    std::map<const Value *, std::pair<int, int>> bounds;
    Exclusives exclusives;

    int derived_slot(int expression);
    int cell_slot(const Cell &cell);
    void add_memory();
    void add_calls();
    void add_results();
    void add_tallies();
    vector<offload_check> cell_checks();
};

// The value that a thread's partial result starts from, or null for the variable's own.
tree identity_of(const Carried &variable);

// What stops the region's interface from being built, if anything.
Outcome check_describable(Region &region);

} // namespace offload

#endif
