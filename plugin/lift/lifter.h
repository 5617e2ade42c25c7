// The lifter's state, shared by the lift*.cc files.
#ifndef OFFLOAD_LIFTER_H
#define OFFLOAD_LIFTER_H

#include "lift/lift.h"

namespace offload {

// One activation of a GIMPLE function: the one being lifted, or a callee being inlined.
struct Activation {
    tree decl;
    Activation *caller = nullptr;
    std::set<basic_block> members = {}; // the blocks that are lifted
    std::map<tree, Value *> names = {}; // SSA names, and register parameters
    std::map<tree, Value *> locals = {};
    std::map<tree, std::pair<Value *, Value *>> checked = {}; // a result, and whether it overflowed
    Block *after = nullptr;          // where returns, or exits of the loop, lead
    vector<Value *> returned = {};   // one for each predecessor of `after`
    Value *result_address = nullptr; // for an aggregate
};

class Lifter {
public:
    explicit Lifter(Function &function);

    Inlining inlining = Inlining::all_callees;

    void region(GccLoop *loop, const SourceLoop &source, tree given);
    void whole_function(tree decl);
    void host_loop(GccLoop *loop, const HostMemory &memory);

private:
    Function &function;
    Activation *frame = nullptr;
    Block *current = nullptr;
    location_t location = UNKNOWN_LOCATION;
    int inlined_statements = 0, calls_made = 0;

    GccLoop *outer = nullptr; // null when lifting a function
    const SourceLoop *source = nullptr;
    gimple *given_test = nullptr;
    tree given_operand = NULL_TREE;
    const HostMemory *host_memory = nullptr; // set for a host loop only

    // lift.cc
    Value *emit(Op op, tree type, vector<Value *> args, tree_code code = ERROR_MARK);
    Value *opaque(tree type, const string &problem, bool writes = false);
    Value *convert(Value *value, tree type);
    Value *binary(tree_code code, Value *a, Value *b);
    Value *compare(tree_code code, Value *a, Value *b);
    Value *size(int64_t bytes) { return function.integer(size_type(), bytes); }
    Value *operand(tree node);
    Value *outside_name(tree name);
    Value *operation(gassign *assignment);
    void assignment(gassign *assignment);
    void statement(gimple *statement);
    void define(tree target, Value *value);
    void define_unknown_results(gimple *statement);
    void body(basic_block first, edge entry);
    vector<std::pair<Block *, edge>> branches(basic_block block);
    vector<std::pair<Block *, edge>> cases(gswitch *statement);
    bool is_iteration_variable(tree decl) const;

    // memory.cc
    Value *make_local(tree type, const string &name);
    Value *offset(Value *address, Value *bytes);
    Value *address_of(tree reference);
    Value *variable_address(tree decl);
    Value *element_address(tree reference, bool may_be_end = false);
    Value *scaled(tree explicit_size, int64_t unit, tree constant_size);
    Value *access(Op op, tree type, vector<Value *> args, tree reference);
    Value *load(tree reference);
    void store(tree reference, Value *value);
    Value *load_bits(tree reference);
    void store_bits(tree reference, Value *value);
    struct BitPlace {
        Value *address; // of the unit that holds the first bit
        tree unit;
        int start; // that bit's number in it
    };
    BitPlace place_bits(tree reference);
    Value *access_unit(Op op, const BitPlace &place, int first_bit, Value *stored = nullptr);
    void copy_aggregate(Value *to, Value *from, tree type, const vector<tree> &references);
    void assign_aggregate(tree target, tree from);
    bool move_wide_integer(gassign *assignment);

    // host.cc
    void host_access(tree reference, bool write, tree value);
    void host_statement(gimple *statement);

    // print.cc
    bool print(gcall *statement, const string &name);

    // overflow.cc
    bool checked_arithmetic(gcall *statement);

    // calls.cc
    void call(gcall *statement);
    void internal_call(gcall *statement);
    bool exclude_others();
    bool intrinsic(gcall *statement, const string &name);
    void library_call(gcall *statement, const LibraryFunction *library);
    bool can_inline(tree callee) const;
    vector<Value *> arguments(gcall *statement, tree callee);
    void own_call(gcall *statement, tree callee);
    Value *activate(tree callee, const vector<Value *> &args);
    void leave(greturn *statement);
};

} // namespace offload

#endif
