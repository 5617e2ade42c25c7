// Describes what an access reaches in the source's own terms, so that OFFLOAD_VERIFY can compare
// it by type and name the element that differs.
#ifndef OFFLOAD_LAYOUT_H
#define OFFLOAD_LAYOUT_H

#include "analysis/accesses.h"
#include "support/runtime.h"

namespace offload {

struct Subject {
    string spelling; // of the base: `a`, `g->u` or `rows[]`
    tree type;
    bool is_array_of_type; // the base is a pointer, not a variable's address
};

Subject subject_of(ScalarEvolution &evolution, const Access &access);

// Whether the value is an atomic operation whose outcome depends on which iteration comes first.
bool depends_on_order(const Function &function, const Value *value);

// Emits each layout once.
class Layouts {
public:
    explicit Layouts(Data &data) : data(data) {}
    const offload_layout *of(const Subject &subject);

private:
    Data &data;
    std::map<tree, offload_layout> types;
    std::map<std::tuple<string, tree, bool>, const offload_layout *> subjects;

    offload_layout of(tree type);
    offload_layout array_of(tree element);
    void add_bit_field(tree field, vector<offload_layout> &members);
    vector<offload_layout> members_of(tree record);
};

} // namespace offload

#endif
