// Writes the IR's values as statements of a region's CPU function.
#ifndef OFFLOAD_CPU_VALUES_H
#define OFFLOAD_CPU_VALUES_H

#include "codegen/cpu_function.h"
#include "codegen/interface.h"

namespace offload {

class CpuValues : public CpuFunction {
public:
    CpuValues(Interface &interface, const LoopVersion &version)
        : CpuFunction(interface.region), interface(interface), region(interface.region),
          version(version)
    {
    }

protected:
    Interface &interface;
    const Region &region;
    const LoopVersion &version;
    tree iteration = variable(size_type()); // the number of the outer loop's
    bool has_own_array_reductions = false;  // here `has_own_array_reduction` is known to hold

    void write_value(const Value *value);

    tree leave() const { return build1(GOTO_EXPR, void_type_node, ending); }
    void write_ending(); // where `leave` goes

    tree use(const Value *value);
    tree truth(const Value *value);
    tree fixed(const Poly &poly);

    // The variable in which a phi's next value waits.
    tree incoming_for(const Value *phi);

    // Tests whether no other thread makes this update in the same copy of its array.
    tree has_own_array_reduction(const Value *store);

private:
    std::map<const Value *, tree> values, incoming, cas_loops; // the last are labels, by load
    std::map<tree, tree> negative_roots;                       // see write_root_check; by type

    tree ending = create_artificial_label(UNKNOWN_LOCATION);

    // cpu_heap.cc.  `arrays` is what `blocks` holds between iterations.
    tree blocks = NULL_TREE, arrays = NULL_TREE;
    tree list_of_blocks();
    void make_room_for_array(tree address, int negated_size_arg, unsigned align);
    void write_heap_call(const Value *call);

    tree accessed(const Value *access, tree type, tree address);
    tree call(const Value *value);
    tree expression(const Value *value);
    tree atomic_update(const Update &update, tree address, tree operand);
    tree plain_update(const Update &update, tree address, tree operand);
    void write_update(const Update &update);
    void write_cas_loop(const Value *store, const Form &form);
    void write_shared(const Value *value, const Form &form);
    void veto_signed_zeros(const Form &form);
    void write_overwrite(const Value *store);
    void write_plain(const Value *value);
    void write_root_check(const Value *call);
    void write_audit(const Value *value);
    tree control();
    tree track(tree address, tree size, unsigned mode, int site);
    tree veto();
    void print(tree words);
    void write_print(const Value *call);
    void write_fault(const Value *fault);
};

} // namespace offload

#endif
