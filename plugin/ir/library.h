// The C library functions and GCC builtins that a region may call.
#ifndef OFFLOAD_LIBRARY_H
#define OFFLOAD_LIBRARY_H

#include "ir/ir.h"

namespace offload {

struct LibraryFunction {
    string device_name; // empty if only CPU threads can call it
    // One letter for each argument, as far as there are pointers:
    //   -  a number           s  reads a string      n  reads at most as many bytes as the last
    //   r  reads one item     S  changes a string       argument says
    //   w  writes one item    a  updates one item atomically
    // A first letter f means that the call must stay where it is, as a fence must.
    string effects;

    // When it sets errno: never; if it makes a NaN or an infinity; or also if it rounds to zero.
    enum Errors { none, unless_finite, also_underflow } errors = none;
    bool has_domain_error = false, has_range_error = false;

    bool writes() const { return effects.find_first_of("Swaf") != string::npos; }
    char effect(size_t argument) const
    {
        return argument < effects.size() ? effects[argument] : '-';
    }
};

// The name without __builtin_, and without the affixes of _FORTIFY_SOURCE.
string library_name(tree function);

const LibraryFunction *find_library_function(const string &name);

// What printf and its relatives become; lift/print.cc describes the arguments.
const LibraryFunction *print_function(const string &effects);
bool is_print(const Value *value);

// Whether it is a call such as rand(), which changes only the C library's own state.
bool has_hidden_state(const Value *value);

// Whether it is a call that may set errno.
bool may_set_errno(const Value *value);

// The same, or a call to the program's own function, which may make such calls.
bool may_reach_errno(const Value *value);

// Whether it may set both EDOM and ERANGE.  The order of an iteration's calls then shows in errno.
bool mixes_math_errors(const Function &function);

// What the lifter makes of types and functions that the IR lacks.  Each has device code under its
// name, and codegen/cpu_primitives.cc writes it for the CPU.
const LibraryFunction *primitive(const string &name, const char *effects = "");
bool is_primitive(const Value *value, const char *name = "");

// Whether it is a primitive that allocates or frees.  The program's own calls may ask for the loop
// as written; those that the compiler adds do not.
bool manages_heap(const Value *value);
bool is_heap_call_of_program(const Value *value);

// A new local that stands for blocks on the heap.
Value *make_heap(Function &function, const string &name);

// Stands for the declaration of a variable-length array, and takes its size and its local.  It has
// no code.
const LibraryFunction *reserve_function();

// Whether it is an atomic operation, on what its first argument points to.
bool is_atomic(const Value *value);

// Whether it is a fence, or an atomic operation whose order is not relaxed.
bool orders_memory(const Value *value);

// What a library function's pointer parameter points to.
tree item_type(tree function, size_t parameter);

} // namespace offload

#endif
