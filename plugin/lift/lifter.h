// The lifter's state, shared by the lift*.cc files.
#ifndef OFFLOAD_LIFTER_H
#define OFFLOAD_LIFTER_H

#include "lift/lift.h"

namespace offload {

// The lanes of a vector, or the low and the high half of a 128-bit integer.
using Parts = vector<Value *>;
inline bool has_parts(tree type)
{
    return is_composite(type) && !AGGREGATE_TYPE_P(type);
}
tree part_type(tree type);
int part_count(tree type);
tree part_reference(tree whole, int number);

// One activation of a GIMPLE function: the one being lifted, or a callee being inlined.
struct Activation {
    tree decl;
    Activation *caller = nullptr;
    std::set<basic_block> members = {}; // the blocks that are lifted
    std::map<tree, Value *> names = {}; // SSA names, and register parameters
    std::map<tree, Parts> parts = {};   // the same, for those that have parts
    std::map<tree, Value *> locals = {};
    std::map<tree, std::pair<Value *, Value *>> checked = {}; // a result, and whether it overflowed
    Block *after = nullptr;          // where returns, or exits of the loop, lead
    vector<Value *> returned = {};   // one for each predecessor of `after`
    Value *result_address = nullptr; // for an aggregate
    string object = "";              // what the program calls the container that a library works on
};

// memory.cc.  The array, member or variable, for messages.  Empty if only the address can tell.
string name_of_reference(tree reference);

// iterators.cc.  Those that nothing outside the loop sees, but to give them their first value.
vector<tree> iterators_of(GccLoop *loop, const SourceLoop &source);

class Lifter {
public:
    explicit Lifter(Function &function);

    Inlining inlining = Inlining::all_callees;

    void region(const LoopRequest &request);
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
    Resumption resumption = Resumption::none;
    bool has_no_team = false;
    basic_block glued = nullptr; // the block that starts with `glue`
    vector<gimple *> glue;
    gimple *given_test = nullptr;
    tree given_operand = NULL_TREE;
    const HostMemory *host_memory = nullptr; // set for a host loop only
    Value *heap = nullptr;                   // of the program's own blocks

    // lift.cc
    Value *emit(Op op, tree type, vector<Value *> args, tree_code code = ERROR_MARK);
    Value *opaque(tree type, const string &problem, bool writes = false);
    Value *convert(Value *value, tree type);
    Value *binary(tree_code code, Value *a, Value *b);
    Value *compare(tree_code code, Value *a, Value *b);
    Value *size(int64_t bytes) { return function.integer(size_type(), bytes); }
    Value *operand(tree node);
    Value *outside_name(tree name);
    Value *compare(tree_code code, tree a, tree b);
    Value *apply(tree_code code, tree declared, const vector<Value *> &args);
    Value *insert_bits(Value *whole, Value *part, int64_t position);
    Value *operation(gassign *assignment);
    void assignment(gassign *assignment);
    void statement(gimple *statement);
    void define(tree target, Value *value);
    void define_unknown_results(gimple *statement);
    Parts values_of(tree node); // its parts, or its one value
    void body(basic_block first, edge entry);
    vector<std::pair<Block *, edge>> branches(basic_block block);
    vector<std::pair<Block *, edge>> cases(gswitch *statement);
    bool is_iteration_variable(tree decl) const;

    void emit_outputs(edge exit);
    void wrap_in_one_trip();
    static bool is_dead_end(basic_block block);

    // resumption.cc
    Parts incoming_values(gphi *phi, edge e);
    bool stop_on(edge e);
    void prepare_to_resume();

    // memory.cc
    Value *make_local(tree type, const string &name);
    void copy_iterators();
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

    // halves.cc
    Value *widened(Value *value, tree declared);
    Value *fitted(Value *value, tree declared);
    Value *number(tree node) { return widened(operand(node), TREE_TYPE(node)); }

    // parts.cc
    bool is_split(tree node) const { return !host_memory && has_parts(TREE_TYPE(node)); }
    Parts parts_of(tree node);
    Parts parts_of_name(tree name);
    Parts access_parts(Value *address, tree type, tree reference, const Parts &stored = {});
    void define_parts(tree target, const Parts &parts);
    Value *spill(tree node);
    Parts unknown_parts(tree type, const string &problem);
    bool assign_parts(gassign *assignment);

    // vectors.cc
    Parts vector_operation(gassign *assignment);
    Parts shuffle(gassign *assignment);
    void convert_vector(gcall *statement);

    // wide_integers.cc
    Parts wide_operation(gassign *assignment);
    Parts to_wide(tree node, tree type);
    Value *from_wide(tree node, tree declared);
    Value *compare_wide(tree_code code, const Parts &a, const Parts &b, bool is_signed);
    Parts subtract_wide(const Parts &a, const Parts &b);
    Parts shift_wide(tree_code code, const Parts &a, Value *count, bool is_signed);

    // structured.cc: for code that has no GIMPLE
    struct Variable {
        Value *local;
        tree type;
    };
    using Code = std::function<void()>;
    Variable variable(Value *initial);
    Value *get(const Variable &variable) { return load_at(variable.local, 0, variable.type); }
    void set(const Variable &variable, Value *value) { store_at(variable.local, 0, value); }
    Value *load_at(Value *address, int64_t bytes, tree type);
    void store_at(Value *address, int64_t bytes, Value *value);
    Value *copy_bytes(Value *to, Value *from, Value *bytes);
    Value *select(Value *test, Value *yes, Value *no);
    Value *with(tree_code code, Value *a, int64_t constant);
    Value *call_primitive(const char *name, tree type, vector<Value *> args,
                          const char *effects = "");
    void branch(Value *test, const Code &yes, const Code &no = nullptr);
    void repeat(const std::function<Value *()> &test, const Code &body);

    // characters.cc, random.cc, sorting.cc and allocation.cc.  Each is false for other functions.
    bool character_function(gcall *statement, const string &name);
    bool random_function(gcall *statement, const string &name);
    bool sorting_function(gcall *statement, const string &name);
    bool allocation_function(gcall *statement, const string &name);
    Value *library_state_at(size_t bytes);
    Value *step_48(Value *state, Value *multiplier, Value *addend);
    Value *next_rand_r(Value *seed);
    Value *call_comparator(tree pointer, const vector<Value *> &args);
    struct Sort;
    void merge(const Sort &sort, Value *first, Value *count);
    void sort(gcall *statement);
    Value *search(gcall *statement);

    // indirect.cc
    Parts dispatch(tree pointer, tree type, const std::function<Parts(tree)> &call_target);
    void indirect_call(gcall *statement);

    // host.cc
    void host_access(tree reference, bool write, tree value);
    void host_statement(gimple *statement);

    // print.cc
    bool print(gcall *statement, const string &name);

    // overflow.cc
    bool checked_arithmetic(gcall *statement);

    // calls.cc
    void call(gcall *statement);
    void compare_and_swap(gcall *statement);
    void internal_call(gcall *statement);
    bool exclude_others();
    bool intrinsic(gcall *statement, const string &name);
    void direct_call(gcall *statement, tree callee);
    Value *invoke(tree callee, const vector<Value *> &args, const vector<tree> &types,
                  const string &object = "");
    void library_call(gcall *statement, tree callee, const LibraryFunction *library);
    bool can_inline(tree callee) const;
    vector<Value *> arguments(gcall *statement, tree callee);
    void own_call(gcall *statement, tree callee);
    Value *activate(tree callee, const vector<Value *> &args, const string &object = "");
    void leave(greturn *statement);
};

} // namespace offload

#endif
