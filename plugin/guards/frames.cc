// Guards the entry and exit of a function that may launch.
//
//     trusted = offload_v2_callee == f;  offload_v2_callee = 0;    // if it has unknown callers
//     depth = offload_v2_stack_depth();
//     offload_v2_stack_enter(array, sizeof array);                 // if its address escapes
//     ...
//     offload_v2_stack_cut(depth);
//     if (offload_v2_resident) offload_v2_forget(&scalar, sizeof scalar);
//     if (offload_v2_resident && !trusted) offload_v2_leave(site);
//     return;
//
// In a function with two versions, guards in machine code do the last two.
//
// Nothing is on the device while the unwinder runs, since it may stop in code without guards.  A
// throw is a call into such code, and so is the end of each cleanup.
#include "guards/guards.h"

#include <csetjmp>

namespace offload {
namespace {

// Smaller structs are not worth announcing: the runtime takes the stack around them instead.
enum { SMALLEST_ANNOUNCED_STRUCT = 128 };

vector<tree> escaping_locals(HostCode &code, const vector<gimple *> &statements)
{
    vector<tree> locals;
    std::pair context = {&code, &locals};
    auto note = [](gimple * /*unused*/, tree operand, tree /*unused*/, void *data) {
        auto [host, found] = *(decltype(context) *)data;
        tree base = get_base_address(operand);
        if (base && (VAR_P(base) || TREE_CODE(base) == PARM_DECL) && !is_global_var(base) &&
            host->is_guarded(base) && !contains(*found, base))
            found->push_back(base);
        return false;
    };
    for (gimple *statement : statements)
        walk_stmt_load_store_addr_ops(statement, &context, nullptr, nullptr, note);
    basic_block block;
    FOR_EACH_BB_FN(block, cfun)
        for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
            walk_stmt_load_store_addr_ops(at.phi(), &context, nullptr, nullptr, note);
    return locals;
}

bool is_announced(tree local)
{
    return TREE_CODE(TREE_TYPE(local)) == ARRAY_TYPE ||
           int_size_in_bytes(TREE_TYPE(local)) >= SMALLEST_ANNOUNCED_STRUCT;
}

// The device may hold such a local until the function returns, so no other may share its place.
void keep_alive(const vector<tree> &locals, const vector<gimple *> &statements)
{
    for (gimple *statement : statements)
        if (gimple_clobber_p(statement) &&
            contains(locals, get_base_address(gimple_assign_lhs(statement)))) {
            gimple_stmt_iterator at = gsi_for_stmt(statement);
            unlink_stmt_vdef(statement);
            gsi_remove(&at, true);
            release_defs(statement);
        }
}

// It is in memory, where it survives longjmp.
tree make_variable(tree type)
{
    tree variable = create_tmp_var(build_qualified_type(type, TYPE_QUAL_VOLATILE));
    TREE_THIS_VOLATILE(variable) = TREE_SIDE_EFFECTS(variable) = 1;
    mark_as_ours(variable);
    suppress_warning(variable);
    return variable;
}

tree remember_depth(Builder builder)
{
    tree depth = make_variable(long_unsigned_type_node);
    builder.store(depth, builder.call(Entry::stack_depth, {}));
    return depth;
}

// VLAs and alloca.  Returns whether there are any.
bool announce_allocas(const vector<gimple *> &statements)
{
    std::map<tree, tree> depths; // by the saved stack pointer
    bool any = false;
    for (gimple *statement : statements) {
        tree result = is_gimple_call(statement) ? gimple_call_lhs(statement) : NULL_TREE;
        if (result && gimple_call_builtin_p(statement, BUILT_IN_STACK_SAVE))
            depths[result] = remember_depth(Builder::before(statement));
        if (result && gimple_alloca_call_p(statement)) {
            Builder::after(statement).call(Entry::stack_enter,
                                           {result, gimple_call_arg(statement, 0)});
            any = true;
        }
    }
    for (gimple *statement : statements) {
        tree saved = gimple_call_builtin_p(statement, BUILT_IN_STACK_RESTORE)
                         ? gimple_call_arg(statement, 0)
                         : NULL_TREE;
        while (saved && TREE_CODE(saved) == SSA_NAME &&
               gimple_assign_ssa_name_copy_p(SSA_NAME_DEF_STMT(saved)))
            saved = gimple_assign_rhs1(SSA_NAME_DEF_STMT(saved));
        if (depths.count(saved))
            Builder::before(statement).call(Entry::stack_cut, {depths[saved]});
    }
    return any;
}

// Nothing may come before setjmp in its block, so the guard for what it fills goes on the way in.
void guard_jump_buffer(Builder &builder, gimple *call)
{
    tree buffer = gimple_call_num_args(call) ? gimple_call_arg(call, 0) : integer_zero_node;
    if (TREE_CODE(buffer) == SSA_NAME && gimple_bb(SSA_NAME_DEF_STMT(buffer)) == gimple_bb(call))
        buffer = PHI_ARG_DEF_FROM_EDGE(as_a<gphi *>(SSA_NAME_DEF_STMT(buffer)),
                                       single_succ_edge(builder.block));
    if (POINTER_TYPE_P(TREE_TYPE(buffer)))
        touch(builder, buffer, size_int(sizeof(jmp_buf)), OFFLOAD_READ | OFFLOAD_WRITE,
              site_literal(call));
}

// When setjmp returns a second time, the frames that longjmp left are dead.
void cut_at_setjmp(const vector<gimple *> &statements)
{
    for (gimple *statement : statements) {
        if (!is_gimple_call(statement) || !(gimple_call_flags(statement) & ECF_RETURNS_TWICE))
            continue;
        tree depth = make_variable(long_unsigned_type_node);
        for (edge e :
             vector<edge>(begin(gimple_bb(statement)->preds), end(gimple_bb(statement)->preds)))
            if (!(e->flags & EDGE_COMPLEX)) {
                Builder builder = Builder::on(e, gimple_location(statement));
                builder.store(depth, builder.call(Entry::stack_depth, {}));
                guard_jump_buffer(builder, statement);
            }
        Builder::after(statement).call(Entry::stack_cut, {depth});
    }
}

void forget_scalars(Builder &builder, vector<tree> locals)
{
    static_assert(SMALLEST_ANNOUNCED_STRUCT <= (int)OFFLOAD_LARGEST_GUARD);
    erase_if(locals, is_announced);
    if (locals.empty())
        return;
    Builder inside = makes_versions() ? builder : builder.if_resident();
    for (tree local : locals)
        if (makes_versions())
            mark_end_of_life(inside, local);
        else
            inside.call(Entry::forget, {build_fold_addr_expr(local), DECL_SIZE_UNIT(local)});
}

void return_to_unguarded(Builder builder, tree function)
{
    tree site = string_literal(site_of(DECL_SOURCE_LOCATION(function)) + " (return from " +
                               name_of(function) + ")");
    if (MAIN_NAME_P(DECL_NAME(function)) && TREE_PUBLIC(function))
        builder.call(Entry::exit, {build_call_expr(builtin_decl_explicit(BUILT_IN_RETURN_ADDRESS),
                                                   1, build_zero_cst(unsigned_type_node)),
                                   site});
    else
        builder.call(Entry::leave, {site});
}

// As `new` does.  Such a call leaves data on the device.
bool throws_unnoticed(gimple *statement)
{
    auto *call = dyn_cast<gcall *>(statement);
    return call && stmt_could_throw_p(cfun, call) && effects_of(call);
}

// `depth` is null if the function announces nothing.
void guard_unwinding(const HostCode &code, const vector<gimple *> &statements, tree depth)
{
    bool must_land = depth || any_of(statements, throws_unnoticed);
    if (must_land)
        land_every_exception();
    if (!must_land && !code.may_launch)
        return;
    for (gimple *statement : exceptional_exits()) {
        Builder exit = Builder::before(statement);
        if (depth)
            exit.call(Entry::stack_cut, {depth});
        exit.if_resident().call(
            Entry::call,
            {null_pointer_node,
             string_literal(site_of(DECL_SOURCE_LOCATION(code.decl)) + " (an exception)")});
    }
}

// A file that is compiled without -fexceptions has no cleanups.
void cut_at_catch(const vector<gimple *> &statements)
{
    for (gimple *statement : statements)
        if (is_gimple_call(statement) &&
            name_of(gimple_call_fndecl(statement)) == "__cxa_begin_catch")
            Builder::before(statement).call(Entry::stack_unwound, {});
}

} // namespace

void guard_frame(HostCode &code, const vector<gimple *> &statements)
{
    cut_at_setjmp(statements);
    cut_at_catch(statements);
    if (!code.may_launch) {
        guard_unwinding(code, statements, NULL_TREE);
        return;
    }
    vector<tree> locals = escaping_locals(code, statements);
    bool has_objects = announce_allocas(statements) || any_of(locals, is_announced);
    Builder entry = Builder::on(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)),
                                DECL_SOURCE_LOCATION(code.decl));
    tree caller = NULL_TREE, depth = has_objects ? entry.call(Entry::stack_depth, {}) : NULL_TREE;
    if (has_unknown_callers(code.decl) && is_told_of_caller(code.decl) &&
        !lookup_attribute("always_inline", DECL_ATTRIBUTES(code.decl))) {
        caller = entry.value(runtime_decl(Entry::callee));
        entry.store(runtime_decl(Entry::callee), null_pointer_node);
    }
    for (tree local : locals)
        if (is_announced(local))
            entry.call(Entry::stack_enter, {build_fold_addr_expr(local), DECL_SIZE_UNIT(local)});

    for (gimple *statement : statements) {
        if (gimple_code(statement) != GIMPLE_RETURN)
            continue;
        Builder exit = Builder::before(statement);
        if (depth)
            exit.call(Entry::stack_cut, {depth});
        forget_scalars(exit, locals);
        if (caller)
            return_to_unguarded(exit.if_resident().unless_equal(
                                    caller,
                                    fold_convert(ptr_type_node, build_fold_addr_expr(code.decl)),
                                    Builder::Odds::even),
                                code.decl);
    }
    guard_unwinding(code, statements, depth);
    keep_alive(locals, statements);
}

} // namespace offload
