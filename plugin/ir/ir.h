// A small SSA form, into which a loop or a function is lifted from GIMPLE.
//
// It has only scalars, byte addresses and two-way branches, and calls are inlined.  So the analyses
// see the same thing at every -O level, and two back ends, for the CPU and for CUDA, stay short.
#ifndef OFFLOAD_IR_H
#define OFFLOAD_IR_H

#include "front/directive.h"

namespace offload {

struct Block;
struct LibraryFunction;

enum class Op {
    // These belong to no block.
    constant, // node
    undefined,
    input,     // node: a value that the host has before the loop, or the address of a variable
    parameter, // number
    local,     // the address of `size` bytes that each iteration has to itself
    position,  // one more than the number of the outer loop's current iteration
    // These compute.
    phi,     // one argument for each predecessor
    unary,   // code
    binary,  // code
    compare, // code
    convert,
    bitcast,
    select,    // test, if true, if false
    subscript, // its argument, which is known to lie in [0, size), or [0, infinity) if size is 0
    // These touch memory.
    load,    // address.  For this and the next, node is the C type if that tells what may alias.
    store,   // address, value
    copy,    // to, from, bytes; the two may overlap
    fill,    // to, byte, bytes
    library, // a function of library.def
    call,    // node: a function that was not inlined.  Aggregates pass by address, the result last.
    track,   // address, bytes: an inspector's stand-in for an access; yields an offload_verdict
    // And these end something.
    fault,  // number: an offload_fault; the arguments are its details
    output, // a value that outlives the loop or is returned
    opaque  // what cannot be expressed; `problem` says why
};

// The `number` of an output that goes to the runtime, as an offload_verdict.
enum { VERDICT_OUTPUT = -1 };

// Why an iteration stops: the `mode` of such a fault.
enum StopKind {
    FATAL_STOP, // the program is about to end, or jump far away
    EXIT_STOP,  // the iteration leaves the loop
    COLD_STOP   // the loop goes on once the host has run the iteration
};

struct Value {
    int id = 0;
    Op op = Op::undefined;
    tree type = NULL_TREE; // from scalar_type; null if there is no value
    vector<Value *> args;
    Block *block = nullptr;
    location_t location = UNKNOWN_LOCATION;
    tree_code code = ERROR_MARK;
    tree node = NULL_TREE;
    int number = 0;
    int64_t size = 0;   // bytes
    unsigned align = 1; // bytes
    alias_set_type alias = 0;
    vector<tree> members;        // of a load or store: the members of structs that lead to it
    int mode = 0;                // of `track`: an offload_mode; `number` is the site
    bool moves_pointers = false; // a store, copy or fill that may write a pointer
    bool reads_memory = false, writes_memory = false; // an opaque value that may
    bool is_private_copy = false; // a local that is copied from and to a variable of the host's
    bool is_heap = false; // the local at address 0, in which lies all that the iteration allocates
    bool is_kept = false; // in a variable, so it may outlive the expression that computes it
    const LibraryFunction *library = nullptr;
    vector<tree> argument_types; // of a call, as C has them
    string name;                 // of the variable or array, for messages
    string problem;
    Value *replacement = nullptr; // see Function::apply_replacements

    bool is(Op wanted, tree_code with) const { return op == wanted && code == with; }
};

struct Loop {
    int id = 0, depth = 0;
    Block *header = nullptr;
    Block *preheader = nullptr, *latch = nullptr; // null unless there is exactly one
    Block *test = nullptr; // the first block that every iteration passes and that can leave
    Block *body = nullptr, *exit = nullptr; // its successors
    bool has_other_exits = false;           // faults aside
    Loop *parent = nullptr;
    vector<Loop *> children;
    vector<Block *> blocks; // in order, those of inner loops included

    bool contains(const Loop *other) const;
    bool contains(const Block *block) const;
    bool contains(const Value *value) const;
    Value *initial(const Value *phi) const;
    Value *next(const Value *phi) const;
};

struct Block {
    int id = 0;
    vector<Value *> values; // phis first
    Value *test = nullptr;  // with two successors: true goes to the first
    vector<Block *> successors, predecessors;
    const SourceLoop *source = nullptr; // the loop whose marker was here

    // Set by analyse_graph.
    int order = -1;
    bool is_dead_end = false; // all paths from here end in a fault or are undefined
    Block *dominator = nullptr;
    Loop *loop = nullptr;

    size_t index_of(const Block *predecessor) const;
    vector<Value *> phis() const;
};

class Function {
public:
    Function() = default;
    Function(const Function &) = delete;
    Function &operator=(const Function &) = delete;

    Block *entry = nullptr, *exit = nullptr;
    vector<Block *> blocks; // in reverse postorder, after analyse_graph
    vector<Loop *> loops;   // outer ones first
    bool is_region = false; // its first loop's iterations each have their own locals
    bool irreducible = false;
    Value *limit = nullptr; // if the host resumes the loop: the most trips that one run makes
    location_t exclusion = UNKNOWN_LOCATION; // a critical or atomic construct, lifted as plain code

    // Makes an empty function a copy of another, with the same ids.  Its graph is not analysed.
    void copy_from(const Function &other);
    Value *value_with(int id) { return &value_store[id - 1]; }

    Block *add_block();
    Loop *add_loop();
    Value *make(Op op, tree type, vector<Value *> args = {});
    Value *copy(const Value *value, Block *block); // with the same arguments, and in no list yet
    Value *constant(tree node);
    Value *integer(tree type, int64_t number);
    Value *undefined(tree type);
    Value *input(tree node);
    Value *add_phi(Block *block, tree type);

    // All values in blocks, in order.
    vector<Value *> values() const;

    // Redirects every use of a value that has a replacement, and removes that value.
    void apply_replacements();
    void replace_uses(const Value *from, Value *to);

    void dump(FILE *out) const;

private:
    std::deque<Value> value_store;
    std::deque<Block> block_store;
    std::deque<Loop> loop_store;
    vector<Value *> floating;
    Value *intern(Op op, tree type, tree node);
};

void connect(Block *from, Block *to);
void disconnect(Block *from, Block *to);
Value *resolved(Value *value);

// For each value, those that use it.  A block's test is not a use.
using Users = std::map<const Value *, vector<Value *>>;
Users find_users(const Function &function);

// The roots, and then all that is computed from them, short of the `ends`.
vector<Value *> dependents(const Users &users, vector<Value *> roots,
                           const vector<Value *> &ends = {});

// The IR's type for a GCC type, or null if a GPU has none: integers by precision and sign, one
// pointer type, float, double and their complex forms.  It also has long double, for CPU threads.
tree scalar_type(tree type);
// Whether its values lie in memory, and pass by address: aggregates, vectors and 128-bit integers.
bool is_composite(tree type);
// Such a value is its bits, as an integer.
inline bool is_half(tree type)
{
    return SCALAR_FLOAT_TYPE_P(type) && TYPE_MODE(type) == HFmode;
}
tree bool_type();
tree size_type();
inline bool is_pointer(tree type)
{
    return type && POINTER_TYPE_P(type);
}
inline bool is_integer(tree type)
{
    return type && INTEGRAL_TYPE_P(type);
}
inline bool is_real(tree type)
{
    return type && SCALAR_FLOAT_TYPE_P(type);
}
inline bool is_complex(tree type)
{
    return type && TREE_CODE(type) == COMPLEX_TYPE;
}
offload_type runtime_type(tree type);

std::optional<int64_t> as_integer(const Value *value);

// The variable or string whose address this is, or null; and its size, or 0 if that is not known.
tree object_of(const Value *value);
int64_t object_size(const Value *value);

// Whether a load or store may be less aligned than its type.
bool is_packed(const Value *access);

// Whether it is a fault that only asks for the loop as written; and whether the block branches to
// one.
bool is_veto(const Value *value);
bool is_veto_test(const Block *block);

// Whether it is a fault that leaves this iteration, and those after it, to the host.
bool is_stop(const Value *value);

// What it is about the value that only a CPU can do, or nothing.
string describe_cpu_only(const Value *value);

bool writes_memory(const Value *value);
bool has_effect(const Value *value);

} // namespace offload

#endif
