// The runtime finds the array that an access indexes by data from the access's base.  So it must
// hear of a base that lies outside its array:
//
//     v = block - low;
//     if (v < block) offload_v2_offset_pointer(block, v);
//
// Most arithmetic that goes back only moves a cursor, and cannot afford a call.  What counts is an
// offset from a new block or a named array, and one that makes a base for other code to index.
#include "host/offsets.h"

#include "host/statements.h"
#include "ir/library.h"
#include "support/edit.h"

namespace offload {
namespace {

enum { DEPTH = 8 }; // of the definitions, or stores, that are followed back

bool is_in_loop(const gimple *statement)
{
    GccLoop *loop = gimple_bb(statement)->loop_father;
    return loop && loop_outer(loop);
}

gassign *assignment_of(tree value)
{
    return safe_dyn_cast<gassign *>(source_of_value(value));
}

bool is_negative(tree value)
{
    return TREE_CODE(value) == INTEGER_CST && tree_int_cst_sign_bit(value);
}

// Whether the offset subtracts a variable, or is a negative constant.  `n - 1` does neither.
bool goes_back(tree offset, int depth = DEPTH)
{
    gassign *step = assignment_of(offset);
    if (!step || !depth)
        return is_negative(original_of(offset));
    tree left = gimple_assign_rhs1(step), right = gimple_assign_rhs2(step);
    switch (gimple_assign_rhs_code(step)) {
    case NEGATE_EXPR:
    case BIT_NOT_EXPR:
        return true;
    case MINUS_EXPR: // `1 - low`, but not `high - low`, or a length that has a name
        return (TREE_CODE(left) == INTEGER_CST || goes_back(left, depth - 1)) &&
               !SSA_NAME_VAR(gimple_assign_lhs(step));
    case PLUS_EXPR:
        return goes_back(left, depth - 1) || (!is_negative(right) && goes_back(right, depth - 1));
    case MULT_EXPR:
        return goes_back(left, depth - 1) || goes_back(right, depth - 1);
    default:
        return false;
    }
}

bool comes_from_memory(tree value, int depth = DEPTH)
{
    gimple *source = source_of_value(value);
    if (!source || !depth)
        return false;
    if (is_gimple_call(source) || gimple_assign_load_p(source))
        return true;
    for (unsigned k = 1; is_gimple_assign(source) && k < gimple_num_ops(source); k++)
        if (comes_from_memory(gimple_op(source, k), depth - 1))
            return true;
    return false;
}

bool has_index_from_memory(tree reference)
{
    for (; handled_component_p(reference); reference = TREE_OPERAND(reference, 0))
        if (TREE_CODE(reference) == ARRAY_REF && comes_from_memory(TREE_OPERAND(reference, 1)))
            return true;
    return false;
}

bool allocates(const gimple *call)
{
    tree callee = gimple_call_fndecl(call);
    string name = callee ? name_of(callee) : "";
    return (gimple_call_flags(call) & ECF_MALLOC) || name.find("alloc") != string::npos ||
           name.rfind("mmap", 0) == 0;
}

bool is_fresh(tree pointer, const GccLoop *loop, int depth = DEPTH);

// As in `rows[i] = malloc(...); if (!rows[i]) fail(); rows[i] -= low;`.
bool follows_fresh_store(tree memory, const GccLoop *loop, int depth)
{
    gimple *last = memory && depth ? SSA_NAME_DEF_STMT(memory) : nullptr;
    if (!last || gimple_nop_p(last) || gimple_bb(last)->loop_father != loop)
        return false;
    if (auto *phi = dyn_cast<gphi *>(last))
        return follows_fresh_store(gimple_phi_arg_def(phi, 0), loop, depth - 1);
    tree stored = gimple_assign_single_p(last) ? gimple_assign_rhs1(last) : NULL_TREE;
    return (stored && POINTER_TYPE_P(TREE_TYPE(stored)) && is_fresh(stored, loop, depth - 1)) ||
           follows_fresh_store(gimple_vuse(last), loop, depth - 1);
}

// Whether it leads from an allocation in the same trip of the loop, which costs more than our call.
bool is_fresh(tree pointer, const GccLoop *loop, int depth)
{
    gimple *source = source_of_value(pointer);
    if (!source || !depth || !gimple_bb(source) || gimple_bb(source)->loop_father != loop)
        return false;
    if (is_gimple_call(source))
        return allocates(source);
    if (gimple_assign_load_p(source))
        return follows_fresh_store(gimple_vuse(source), loop, depth);
    return is_gimple_assign(source) && gimple_assign_rhs_code(source) == POINTER_PLUS_EXPR &&
           is_fresh(gimple_assign_rhs1(source), loop, depth - 1);
}

bool is_stored(gimple *user, tree pointer)
{
    return gimple_assign_single_p(user) && gimple_assign_rhs1(user) == pointer;
}

bool is_sum_with(const gimple *user, tree pointer)
{
    return is_gimple_assign(user) && gimple_assign_rhs_code(user) == POINTER_PLUS_EXPR &&
           gimple_assign_rhs1(user) == pointer;
}

// Whether a loop or a callee may index it by data; or with `may_escape`, any code at all.
bool may_become_base(tree pointer, bool may_escape, int depth = DEPTH)
{
    return any_use(pointer, [&](gimple *user, tree name) {
        if (is_sum_with(user, name))
            return is_in_loop(user)
                       ? comes_from_memory(gimple_assign_rhs2(user))
                       : depth && may_become_base(gimple_assign_lhs(user), may_escape, depth - 1);
        if (is_gimple_call(user))
            return !gimple_call_internal_p(user) &&
                   !(gimple_call_fndecl(user) && is_system_function(gimple_call_fndecl(user)));
        if (is_stored(user, name) || is_a<greturn *>(user))
            return may_escape;
        return is_in_loop(user) && gimple_assign_single_p(user) && // as in (*row)[index[i]]
               (has_index_from_memory(gimple_assign_lhs(user)) ||
                has_index_from_memory(gimple_assign_rhs1(user)));
    });
}

// The variable that a constant address lies before, or null.
tree variable_after(tree pointer)
{
    if (TREE_CODE(pointer) != ADDR_EXPR && TREE_CODE(pointer) != POINTER_PLUS_EXPR &&
        !CONVERT_EXPR_P(pointer))
        return NULL_TREE;
    HOST_WIDE_INT bytes = 0;
    for (STRIP_NOPS(pointer); TREE_CODE(pointer) == POINTER_PLUS_EXPR;) {
        if (TREE_CODE(TREE_OPERAND(pointer, 1)) != INTEGER_CST)
            return NULL_TREE;
        bytes += int_cst_value(TREE_OPERAND(pointer, 1));
        pointer = TREE_OPERAND(pointer, 0);
        STRIP_NOPS(pointer);
    }
    poly_int64 inside;
    tree base = TREE_CODE(pointer) == ADDR_EXPR
                    ? get_addr_base_and_unit_offset(TREE_OPERAND(pointer, 0), &inside)
                    : NULL_TREE;
    return base && VAR_P(base) && known_lt(inside + bytes, 0) ? base : NULL_TREE;
}

struct Offset {
    gimple *statement;
    tree origin, pointer;
    bool only_back;
};

void add_if_offset(gassign *sum, tree origin, tree offset, vector<Offset> &found)
{
    tree pointer = gimple_assign_lhs(sum);
    bool is_constant = TREE_CODE(offset) == INTEGER_CST;
    if (TREE_CODE(pointer) != SSA_NAME || (is_constant && integer_zerop(offset)))
        return;
    if (is_fresh(origin, gimple_bb(sum)->loop_father)) {
        if (may_become_base(pointer, true))
            found.push_back({sum, origin, pointer, false});
    } else if (goes_back(offset) &&
               (is_in_loop(sum) ? !is_constant && any_use(pointer, is_stored) // a table of rows
                                : may_become_base(pointer, !is_constant))) {
        found.push_back({sum, origin, pointer, true});
    }
}

void find_in_assignment(gassign *statement, vector<Offset> &found)
{
    tree first = gimple_assign_rhs1(statement);
    if (gimple_assign_rhs_code(statement) == POINTER_PLUS_EXPR) {
        add_if_offset(statement, first, gimple_assign_rhs2(statement), found);
    } else if (TREE_CODE(first) == ADDR_EXPR && TREE_CODE(TREE_OPERAND(first, 0)) == ARRAY_REF) {
        tree element = TREE_OPERAND(first, 0), variable = get_base_address(element);
        if (VAR_P(variable) && TREE_CODE(TREE_OPERAND(element, 1)) == SSA_NAME)
            add_if_offset(statement, build_fold_addr_expr(variable), TREE_OPERAND(element, 1),
                          found);
    }
}

void announce(const Offset &offset)
{
    if (TREE_CODE(offset.pointer) != SSA_NAME) {
        Builder::before(offset.statement)
            .call(Entry::offset_pointer, {offset.origin, offset.pointer});
        return;
    }
    tree origin = offset.origin;
    if (TREE_CODE(origin) == SSA_NAME && SSA_NAME_OCCURS_IN_ABNORMAL_PHI(origin)) {
        origin = make_ssa_name(TREE_TYPE(origin)); // it must not outlive its variable's next value
        Builder::before(offset.statement).store(origin, offset.origin);
    }
    Builder builder = Builder::after(offset.statement);
    tree word = long_integer_type_node;
    builder =
        builder.unless_equal(build2(offset.only_back ? LT_EXPR : NE_EXPR, boolean_type_node,
                                    fold_convert(word, offset.pointer), fold_convert(word, origin)),
                             boolean_false_node);
    builder.call(Entry::offset_pointer, {origin, offset.pointer});
}

void announce_at_start(tree variable, tree pointer, tree *calls)
{
    append_to_statement_list(
        build_call_expr(runtime_decl(Entry::offset_pointer), 2,
                        fold_convert(ptr_type_node, build_fold_addr_expr(variable)),
                        fold_convert(ptr_type_node, unshare_expr(pointer))),
        calls);
}

void find_in_operand(gimple *statement, tree operand, vector<Offset> &found, tree *calls)
{
    tree variable = operand ? variable_after(operand) : NULL_TREE;
    if (variable && is_global_var(variable) && !DECL_THREAD_LOCAL_P(variable))
        announce_at_start(variable, operand, calls);
    else if (variable)
        found.push_back({statement, build_fold_addr_expr(variable), operand, true});
}

void announce_in_current_function(tree *calls)
{
    vector<Offset> found;
    for (gimple *statement : statements_in(cfun)) {
        if (auto *assignment = dyn_cast<gassign *>(statement))
            find_in_assignment(assignment, found);
        for (unsigned k = 0; !is_a<gcond *>(statement) && k < gimple_num_ops(statement); k++)
            find_in_operand(statement, gimple_op(statement, k), found, calls);
    }
    if (found.empty())
        return;
    free_dominance_info(CDI_DOMINATORS);
    std::for_each(found.begin(), found.end(), announce);
    finish_rewriting();
}

void find_in_initializer(tree value, tree *calls)
{
    if (TREE_CODE(value) == CONSTRUCTOR) {
        for (const constructor_elt &element : CONSTRUCTOR_ELTS(value))
            find_in_initializer(element.value, calls);
    } else if (tree variable = POINTER_TYPE_P(TREE_TYPE(value)) ? variable_after(value) : nullptr) {
        announce_at_start(variable, value, calls);
    }
}

} // namespace

void announce_offset_pointers()
{
    tree calls = NULL_TREE; // for a constructor
    for (tree function : program_functions()) {
        push_cfun(DECL_STRUCT_FUNCTION(function));
        announce_in_current_function(&calls);
        pop_cfun();
    }
    varpool_node *node;
    FOR_EACH_DEFINED_VARIABLE(node)
        if (tree initial = DECL_INITIAL(node->decl);
            initial && initial != error_mark_node && !is_ours(node->decl))
            find_in_initializer(initial, &calls);
    if (calls) // after the files have registered their variables
        cgraph_build_static_cdtor('I', calls, MAX_RESERVED_INIT_PRIORITY + 1);
}

} // namespace offload
