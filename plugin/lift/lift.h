// Lifts GIMPLE, in SSA form, into the IR.
#ifndef OFFLOAD_LIFT_H
#define OFFLOAD_LIFT_H

#include "front/request.h"
#include "ir/ir.h"

namespace offload {

// The loop's own test: the first exit that every iteration passes.  May be null.
edge main_exit(GccLoop *loop);

// A loop of the current function, which is in loop-closed form, with its callees inlined.  There is
// an output for each phi at the main exit that takes a value from the loop; its node is the phi's
// result, or a BIT_FIELD_REF for each of its parts.  The given bound, if any, is an operand of the
// test to take as an input, in the test only.
//
// A loop that resumes starts from the host's header phis, and has an output for each of those.
void lift_region(Function &function, const LoopRequest &request);

// Whether one of the loop's iterators is still in memory, once such a function is simplified.
bool has_opaque_iterator(const Function &function);

// Whether the outer loop of such a function has one exit, and that is the host's main exit.
bool leaves_by_main_exit(const Loop *loop);

// A whole function that regions call.  Its one output, if any, is the value returned.
enum class Inlining { small_callees, all_callees };
void lift_function(Function &function, tree decl, Inlining inlining);

// What matters in a host loop.
struct HostMemory {
    std::function<bool(tree)> is_guarded;         // other references yield no loads or stores
    std::function<bool(const gimple *)> is_inert; // a call that touches none of the program's
};

// A host loop, for its accesses only.  Nothing is inlined.
void lift_host_loop(Function &function, GccLoop *loop, const HostMemory &memory);

// The reference that holds a bit-field's bytes, or the reference itself if it is no bit-field.
tree whole_bytes_of(tree reference);

// Whether storing a value of this type may store a pointer.
bool may_hold_pointer(tree type);

// The same for a store to this place, which may also write part of one through a union or memcpy.
bool may_store_pointer(tree reference);

} // namespace offload

#endif
