// Guards single loads and stores.
//
//     if (<marked in the filter>) offload_v2_touch(&a[i], 8, OFFLOAD_READ, "file.c:12");
//     x = a[i];
#include "guards/guards.h"
#include "ir/library.h"
#include "lift/lift.h"

namespace offload {

tree site_literal(const gimple *statement)
{
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    return string_literal(site_of(gimple_has_location(statement)
                                      ? gimple_location(statement)
                                      : DECL_SOURCE_LOCATION(current_function_decl)) +
                          (callee ? " (" + library_name(callee) + ")" : ""));
}

static unsigned mark_for(unsigned flags)
{
    return flags & OFFLOAD_WRITE ? OFFLOAD_MARK_WRITE : OFFLOAD_MARK_READ;
}

// How far the access goes, or null if only the runtime can tell.
static tree extent_of(tree size, unsigned flags)
{
    return flags & (OFFLOAD_ONWARD | OFFLOAD_STRING | OFFLOAD_VECTOR) ? NULL_TREE : size;
}

void touch(Builder &builder, tree address, tree size, unsigned flags, tree site)
{
    // Two versions would each hold the test of the filter, which saves little beside a call.
    if_marked(builder, address, makes_versions() ? NULL_TREE : extent_of(size, flags),
              mark_for(flags))
        .call(Entry::touch, {address, size, build_int_cst(integer_type_node, flags), site});
}

void synchronize_before(gimple *statement)
{
    Builder::before(statement).if_resident().call(Entry::synchronize, {site_literal(statement)});
}

static void guard_reference(HostCode &code, gimple *statement, tree reference, unsigned flags)
{
    if (reference && TREE_CODE(reference) == WITH_SIZE_EXPR)
        reference = TREE_OPERAND(reference, 0);
    if (!reference || !(DECL_P(reference) || REFERENCE_CLASS_P(reference)) ||
        !code.is_guarded(reference))
        return;
    tree whole = whole_bytes_of(reference);
    int64_t size = int_size_in_bytes(TREE_TYPE(whole));
    if (size < 0 || (whole != reference && (flags & OFFLOAD_WRITE)))
        flags = (flags & ~OFFLOAD_CERTAIN) | OFFLOAD_READ | (size < 0 ? OFFLOAD_ONWARD : 0);
    if ((flags & OFFLOAD_WRITE) && may_store_pointer(reference))
        flags |= OFFLOAD_POINTERS;
    Builder builder = Builder::before(statement);
    tree address = build_fold_addr_expr(unshare_expr(whole));
    code.marks
        .if_marked(builder, statement, address, extent_of(size_int(size), flags), mark_for(flags))
        .call(Entry::touch, {address, size_int(size), build_int_cst(integer_type_node, flags),
                             site_literal(statement)});
}

static void guard_call_operands(HostCode &code, gcall *call)
{
    for (unsigned k = 0; k < gimple_call_num_args(call); k++)
        guard_reference(code, call, gimple_call_arg(call, k), OFFLOAD_READ);
    tree target = gimple_call_lhs(call);
    if (!target || TREE_CODE(target) == SSA_NAME || !code.is_guarded(target))
        return;
    if (TREE_ADDRESSABLE(TREE_TYPE(target))) // the callee constructs it in place
        return;
    if (!call_may_launch(call) || int_size_in_bytes(TREE_TYPE(target)) < 0) {
        guard_reference(code, call, target, OFFLOAD_READ | OFFLOAD_WRITE);
        return;
    }
    // The callee may put the target on the device, so the store must come after it has returned.
    tree result = is_gimple_reg_type(TREE_TYPE(target))
                      ? make_ssa_name(TREE_TYPE(target))
                      : create_tmp_var(TYPE_MAIN_VARIANT(TREE_TYPE(target)));
    gimple_call_set_lhs(call, result);
    update_stmt(call);
    Builder builder = Builder::after(call);
    builder.store(target, result);
    guard_reference(code, gsi_stmt(gsi_last_bb(builder.block)), target,
                    OFFLOAD_WRITE | OFFLOAD_CERTAIN);
}

// An empty template, as in a compiler barrier, touches nothing.
bool is_opaque_asm(const gimple *statement)
{
    auto *assembly = dyn_cast<const gasm *>(statement);
    return assembly && gimple_vuse(statement) && *gimple_asm_string(assembly);
}

bool may_synchronize(const gimple *statement)
{
    return gimple_code(statement) == GIMPLE_ASM
               ? gimple_vuse(statement) != NULL_TREE
               : gimple_has_volatile_ops(statement) && !gimple_clobber_p(statement);
}

void guard_accesses(HostCode &code, gimple *statement)
{
    if (gimple_clobber_p(statement) || !gimple_vuse(statement) || is_version_switch(statement))
        return;
    if (is_opaque_asm(statement))
        Builder::before(statement).if_resident().call(Entry::call,
                                                      {null_pointer_node, site_literal(statement)});
    else if (may_synchronize(statement) && (!makes_versions() || !is_gimple_assign(statement)))
        synchronize_before(statement);
    auto *call = dyn_cast<gcall *>(statement);
    // A guarded version does the rest, but does not see a library store a result in memory.
    if (makes_versions() && !(call && effects_of(call) && gimple_store_p(call)))
        return;
    if (call) {
        guard_call_operands(code, call);
    } else if (auto *leave = dyn_cast<greturn *>(statement)) {
        guard_reference(code, statement, gimple_return_retval(leave), OFFLOAD_READ);
    } else if (gimple_assign_single_p(statement)) {
        guard_reference(code, statement, gimple_assign_rhs1(statement), OFFLOAD_READ);
        guard_reference(code, statement, gimple_assign_lhs(statement),
                        OFFLOAD_WRITE | OFFLOAD_CERTAIN);
    }
}

} // namespace offload
