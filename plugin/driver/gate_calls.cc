// The calls at a gate have its number for an argument.  This gives them its descriptor, or takes
// them away if it is closed.
#include "codegen/descriptor.h"
#include "driver/gates.h"
#include "offload_openmp_abi.h"
#include "omp-offload.h"
#include "support/edit.h"

namespace offload {
namespace {

bool calls(const gimple *statement, Entry entry)
{
    return is_gimple_call(statement) && gimple_call_fndecl(statement) == runtime_decl(entry);
}

// With no team these have nothing to do, but their guards would bring all data back.
bool is_for_teams(const gimple *statement)
{
    return gimple_call_builtin_p(statement, BUILT_IN_GOMP_BARRIER) ||
           gimple_call_builtin_p(statement, BUILT_IN_GOMP_SINGLE_START);
}

void replace_result(gcall *call, tree value)
{
    if (tree result = gimple_call_lhs(call))
        replace_uses_by(result, value);
    gimple_stmt_iterator at = gsi_for_stmt(call);
    unlink_stmt_vdef(call);
    gsi_remove(&at, true);
    release_defs(call);
}

void make_only_in_team(gcall *call, tree library)
{
    Builder before = Builder::before(call);
    Builder inside = before.unless_equal(before.call(Entry::has_team, {library}), integer_zero_node,
                                         Builder::Odds::even);
    tree result = inside.call(gimple_call_fndecl(call), {});
    replace_result(call,
                   result ? inside.merge(result, build_one_cst(TREE_TYPE(result))) : NULL_TREE);
}

tree address_of_function(const char *name)
{
    symtab_node *known = symtab_node::get_for_asmname(get_identifier(name));
    tree decl = known ? known->decl
                      : build_fn_decl(name, build_function_type_list(void_type_node, NULL_TREE));
    if (!known)
        DECL_VISIBILITY_SPECIFIED(decl) = 1;
    TREE_ADDRESSABLE(decl) = 1;
    return build_fold_addr_expr(decl);
}

} // namespace

bool is_gate_call(const gimple *statement)
{
    return options.openmp &&
           (is_for_teams(statement) ||
            any_of(vector{Entry::run_alone, Entry::end_construct, Entry::open_team,
                          Entry::offer_loop, Entry::initial_device, Entry::team_size},
                   [&](Entry entry) { return calls(statement, entry); }));
}

tree Gates::describe_library()
{
    if (library)
        return library;
    offload_openmp record = {data.point<int()>(address_of_function("omp_get_level")),
                             data.point<int()>(address_of_function("omp_get_thread_num")),
                             data.point<int()>(address_of_function("omp_get_num_threads")),
                             data.point<int()>(address_of_function("omp_get_initial_device")),
                             data.point<void(void (*)(void *), void *, unsigned)>(
                                 address_of_function("GOMP_parallel_start")),
                             data.point<void()>(address_of_function("GOMP_parallel_end"))};
    return library = data.emit(record);
}

tree Gates::describe(int gate, Descriptors &descriptors)
{
    State &state = states[gate];
    if (state.descriptor)
        return state.descriptor;
    vector<offload_region *> regions;
    if (gates[gate].kind == Gate::serial && !gates[gate].is_sole_loop)
        for (const Launch *launch : launches_within(gate))
            for (const auto &piece : launch->pieces)
                regions.push_back(data.point<offload_region>(descriptors.of(*piece).descriptor));
    offload_gate record = {};
    record.openmp = data.point<const offload_openmp>(describe_library());
    record.regions = data.array(regions);
    record.region_count = (int)regions.size();
    record.has_spanning_regions = any_of(
        launches_within(gate), [](const Launch *launch) { return launch && launch->is_spanned; });
    record.offers = !state.why_shared;
    return state.descriptor = data.emit(record);
}

void Gates::rewrite_calls(Descriptors &descriptors)
{
    vector<gcall *> found;
    basic_block block;
    FOR_EACH_BB_FN(block, cfun)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (is_gate_call(gsi_stmt(at)))
                found.push_back(as_a<gcall *>(gsi_stmt(at)));
    for (gcall *call : found) {
        if (is_for_teams(call)) {
            make_only_in_team(call, describe_library());
            continue;
        }
        int gate = calls(call, Entry::initial_device) || calls(call, Entry::team_size)
                       ? NONE
                       : (int)TREE_INT_CST_LOW(gimple_call_arg(call, 0));
        if (!is_open(gate)) {
            replace_result(call, integer_zero_node);
            continue;
        }
        gimple_call_set_arg(
            call, 0, unshare_expr(gate == NONE ? describe_library() : describe(gate, descriptors)));
        update_stmt(call);
    }
}

void keep_constructs_on_host()
{
    if (!options.openmp && !options.openacc)
        return;
    g->have_offload = false;
    vec_safe_truncate(offload_funcs, 0);
    vec_safe_truncate(offload_vars, 0);
}

} // namespace offload
