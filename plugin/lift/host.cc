// Lifts the statements of a host loop that touch memory.  Only their addresses matter, and the
// integers and pointers that they load, and the constants and loads that they store as they are.
#include "lift/lifter.h"

namespace offload {
namespace {

// Whether the loop leaves alone a variable whose address is never taken.
bool is_unchanged(tree variable, const std::set<basic_block> &blocks, const HostMemory &memory)
{
    for (basic_block block : blocks)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
            gimple *statement = gsi_stmt(at);
            tree target = gimple_get_lhs(statement);
            if (gimple_vdef(statement) && target && get_base_address(target) == variable)
                return false;
            if (gimple_vdef(statement) && !is_gimple_assign(statement) &&
                !memory.is_inert(statement) && !TREE_READONLY(variable) &&
                (is_global_var(variable) || TREE_ADDRESSABLE(variable) ||
                 gimple_code(statement) == GIMPLE_ASM))
                return false;
        }
    return true;
}

bool is_loaded_in(tree name, const std::set<basic_block> &blocks)
{
    return TREE_CODE(name) == SSA_NAME && gimple_assign_load_p(SSA_NAME_DEF_STMT(name)) &&
           blocks.count(gimple_bb(SSA_NAME_DEF_STMT(name)));
}

} // namespace

// `value` is what is stored, or the register that is loaded, if there is one.
void Lifter::host_access(tree reference, bool write, tree value)
{
    tree result = write ? NULL_TREE : value;
    tree whole = whole_bytes_of(reference), type = TREE_TYPE(whole),
         base = get_base_address(reference);
    bool is_native = whole == reference && !reverse_storage_order_for_component_p(reference);
    poly_int64 constant_offset;
    bool is_constant_place = get_addr_base_and_unit_offset(reference, &constant_offset);
    // As in `buffers[step % 2][i]`.  The table may need no guard, but the runtime must read it.
    bool picks_array = result && POINTER_TYPE_P(type) && VAR_P(base) && !is_constant_place &&
                       !TREE_THIS_VOLATILE(reference) &&
                       is_unchanged(base, frame->members, *host_memory);
    if (picks_array || host_memory->is_guarded(reference)) {
        Value *address = address_of(whole);
        if (whole != reference || !write) {
            Value *loaded =
                access(Op::load, type, {address}, whole == reference ? reference : NULL_TREE);
            if (result && is_native && loaded->type)
                define(result, loaded);
        }
        bool is_plain = write && is_native && scalar_type(type) && is_gimple_val(value) &&
                        (CONSTANT_CLASS_P(value) || is_loaded_in(value, frame->members));
        if (write)
            access(Op::store, type,
                   {address, is_plain ? operand(value) : function.undefined(size_type())},
                   whole == reference ? reference : NULL_TREE);
        return;
    }
    if (result && scalar_type(type) && DECL_P(base) && !TREE_THIS_VOLATILE(reference) &&
        (!TREE_ADDRESSABLE(base) || TREE_READONLY(base)) && is_constant_place && is_native &&
        is_unchanged(base, frame->members, *host_memory))
        define(result, function.input(reference));
    else if (write && DECL_P(base) && TREE_ADDRESSABLE(base))
        opaque(NULL_TREE, "an unguarded store", true);
}

void Lifter::host_statement(gimple *statement)
{
    tree target = gimple_get_lhs(statement);
    bool to_register = target && TREE_CODE(target) == SSA_NAME;
    if (gimple_clobber_p(statement) || is_gimple_debug(statement))
        return;
    if (gimple_assign_load_p(statement))
        host_access(gimple_assign_rhs1(statement), false, to_register ? target : NULL_TREE);
    if (is_gimple_assign(statement) && gimple_store_p(statement))
        host_access(target, true, gimple_assign_rhs1(statement));
    // Another thread may be told to look at what the loop has not overwritten yet.
    if (is_gimple_assign(statement) && gimple_has_volatile_ops(statement))
        opaque(NULL_TREE, "a volatile access", false)->reads_memory = true;
    if (!is_gimple_assign(statement) && gimple_vuse(statement) && !host_memory->is_inert(statement))
        opaque(NULL_TREE, "a call", gimple_vdef(statement))->reads_memory = true;
}

} // namespace offload
