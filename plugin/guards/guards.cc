// The pass that guards host code, and tells the runtime what the file holds.
#include "guards/guards.h"

#include "guards/glue.h"
#include "host/statements.h"
#include "host/status.h"
#include "ir/library.h"
#include "langhooks.h"
#include "support/weak_tables.h"
#include "tree-inline.h"

namespace offload {
namespace {

// GCC's inliner counts a guard's call, though it seldom runs.  A function that was small enough to
// inline without its guards gets the higher limit of one that is declared inline.  That would also
// keep another object from overriding it.
void keep_inlinable(tree decl, int size_before)
{
    enum { CALL_SIZE = 6 }; // what inlining saves, with a few arguments
    if (size_before <= opt_for_fn(decl, param_max_inline_insns_auto) + CALL_SIZE &&
        opt_for_fn(decl, flag_inline_functions) && !opt_for_fn(decl, optimize_size) &&
        is_defined_here(decl) && !DECL_DECLARED_INLINE_P(decl) && !DECL_UNINLINABLE(decl) &&
        estimate_num_insns_fn(decl, &eni_size_weights) > size_before)
        DECL_DECLARED_INLINE_P(decl) = DECL_NO_INLINE_WARNING_P(decl) = 1;
}

// Each guard splits its block, which takes time for all the statements after it.
void split_long_blocks()
{
    enum { LONGEST = 1000 };
    basic_block block;
    FOR_EACH_BB_FN(block, cfun) {
        int count = 0;
        for (gimple_stmt_iterator at = gsi_last_nondebug_bb(block); !gsi_end_p(at);
             gsi_prev_nondebug(&at))
            if (gimple *statement = gsi_stmt(at); ++count > LONGEST && !is_a<glabel *>(statement)) {
                split_block(block, statement);
                at = gsi_for_stmt(statement);
                count = 1;
            }
    }
}

void guard_function(tree decl, HostLoops &loops)
{
    push_cfun(DECL_STRUCT_FUNCTION(decl));
    HostCode code = {decl, function_may_launch(decl)};
    if (code.may_launch)
        remember_launching(decl);
    add_countdowns(code);
    int size = estimate_num_insns_fn(decl, &eni_size_weights);
    offer_formulas(code);
    guard_loops(code, loops);
    free_dominance_info(CDI_DOMINATORS);
    split_long_blocks();
    vector<gimple *> statements = statements_in(cfun);
    code.marks.scan(statements, code.may_launch);
    for (gimple *statement : statements) {
        if (uses_errno(statement))
            Builder::before(statement).if_resident().call(Entry::settle_errno, {});
        if (!code.covered.count(statement))
            guard_accesses(code, statement);
        if (auto *call = dyn_cast<gcall *>(statement)) {
            guard_call(code, call);
            call_interposed_version(call);
        }
    }
    guard_frame(code, statements);
    for (gimple *statement : statements_in(cfun))
        if (auto *call = dyn_cast<gcall *>(statement))
            call_own_copy(call);
    leave_tests_to_guarded_version();
    finish_rewriting();
    keep_inlinable(decl, size);
    if (dump_file)
        dump_function_to_file(decl, dump_file, dump_flags);
    pop_cfun();
}

// Whether a pointer to the variable may reach a region, and its size here is the true one.
bool is_worth_registering(varpool_node *node)
{
    tree decl = node->decl;
    return (TREE_ADDRESSABLE(decl) || TREE_PUBLIC(decl)) && !node->alias && !DECL_EXTERNAL(decl) &&
           !is_ours(decl) && !DECL_THREAD_LOCAL_P(decl) && !DECL_HARD_REGISTER(decl) &&
           !DECL_WEAK(decl) && !DECL_COMMON(decl) && !DECL_SECTION_NAME(decl) &&
           !DECL_IN_CONSTANT_POOL(decl) && tree_fits_uhwi_p(DECL_SIZE_UNIT(decl));
}

// Other files have their own copy of an inline function, unless it was explicitly instantiated.
bool is_called_by_address(tree function)
{
    cgraph_node *node = cgraph_node::get(function);
    if (DECL_COMDAT(function))
        return is_own_copy(function) && (node->address_taken || node->forced_by_abi);
    return (TREE_PUBLIC(function) || node->address_taken) && !node->get_comdat_group();
}

// The runtime must hear when a library with marked functions is unloaded.
void register_file(const vector<tree> &guarded)
{
    Data data;
    bool may_be_unloaded = flag_shlib && !guarded.empty();
    vector<const void *> functions;
    vector<offload_object> objects;
    vector<tree> function_decls, object_decls;
    for (tree decl : guarded)
        if (!gets_entry_mark(decl) && is_called_by_address(decl) && !DECL_EXTERNAL(decl) &&
            !MAIN_NAME_P(DECL_NAME(decl)) && !DECL_STATIC_CHAIN(decl) &&
            !lookup_attribute("target_clones", DECL_ATTRIBUTES(decl))) {
            functions.push_back(data.point(own_address(decl)));
            function_decls.push_back(decl);
        }
    varpool_node *node;
    FOR_EACH_DEFINED_VARIABLE(node)
        if (is_worth_registering(node)) {
            TREE_ADDRESSABLE(node->decl) = 1;
            object_decls.push_back(node->decl);
            objects.push_back({data.point(build_fold_addr_expr(node->decl)),
                               tree_to_uhwi(DECL_SIZE_UNIT(node->decl))});
        }
    tree function_table = data.emit(functions), object_table = data.emit(objects);
    weaken_table(function_table, [&](size_t word) { return vector{function_decls[word]}; });
    weaken_table(object_table, [&](size_t word) { // one that starts as zeros refers to nothing
        tree decl = object_decls[word * sizeof(void *) / sizeof(offload_object)];
        return bss_initializer_p(decl, true) ? vector<tree>() : vector{decl};
    });
    if (function_table || object_table || may_be_unloaded)
        data.emit_registration({data.point<const void *const>(function_table),
                                data.point<const offload_object>(object_table), nullptr,
                                (int)functions.size(), (int)objects.size(), 0});
}

} // namespace

void guard_host_code(void (*before_guards)())
{
    vector<tree> functions;
    cgraph_node *node;
    if (lang_GNU_CXX()) // most functions have been inlined into all their callers
        symtab->remove_unreachable_nodes(nullptr);
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
        if (needs_guards(node->decl))
            functions.push_back(node->decl);
    choose_versioning(functions);
    restore_inline_limits();
    for (tree decl : functions) {
        push_cfun(DECL_STRUCT_FUNCTION(decl));
        for (gimple *statement : statements_in(cfun))
            call_for_block_assignment(statement);
        pop_cfun();
    }
    find_launching_functions();
    before_guards();
    HostLoops loops;
    for (tree decl : functions)
        guard_function(decl, loops);
    emit_loops(loops);
    register_file(functions);
    emit_constructor();
}

} // namespace offload
