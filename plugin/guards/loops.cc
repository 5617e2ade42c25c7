// Guards a loop nest once, before it starts.
//
//     if (offload_v2_resident && !<far from the device's data>)
//         offload_v2_prepare(&loops, number, kernel arguments);
//     for (...) <as it was>
//
// If some addresses cannot be known beforehand, or conditions may skip most of them, the runtime
// may answer that it is not prepared, and a copy of the loop runs that guards each access.  A loop
// that chases pointers runs that copy whenever anything is resident.  A loop that only copies,
// swaps and fills is skipped if the runtime answers that the device has done it.
//
// In a function with two versions the guarded one serves as that copy, and a prepared loop runs in
// the other.
#include "guards/glue.h"
#include "guards/guards.h"
#include "guards/strides.h"
#include "host/statements.h"
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "lift/lift.h"

namespace offload {
namespace {

struct GuardedLoop {
    GccLoop *loop;
    location_t location;
    tree descriptors; // null if the runtime could never prepare it
    size_t number;    // among those
    vector<tree> kernel_args;
    bool has_copy;
    edge glue_exit;          // null unless the runtime may do the loop's work
    tree is_far = NULL_TREE; // a quick test that may spare the call
    tree answer = NULL_TREE; // an offload_preparation
    vector<edge> exits = {}; // if it is to run in the unguarded version once it is prepared
};

// A plain load or store, for which a loop's guard can stand.
bool is_coverable(const gimple *statement)
{
    return is_gimple_assign(statement) && !gimple_has_volatile_ops(statement);
}

// A debugger breaks at a line's first instruction, so the guard must not have a line of the body.
location_t location_of_test(GccLoop *loop)
{
    edge exit = main_exit(loop);
    return exit ? gimple_location(gsi_stmt(gsi_last_bb(exit->src))) : UNKNOWN_LOCATION;
}

bool can_guard_once(GccLoop *loop)
{
    enum { MOST_ACCESSES = 500 }; // a summary takes time that grows with their square
    vector<gimple *> statements = statements_of(loop);
    if (std::count_if(statements.begin(), statements.end(),
                      [](gimple *statement) { return gimple_vuse(statement); }) > MOST_ACCESSES)
        return false;
    basic_block *blocks = get_loop_body(loop);
    bool abnormal = std::any_of(blocks, blocks + loop->num_nodes, [](basic_block block) {
        return has_abnormal_or_eh_outgoing_edge_p(block) || bb_has_abnormal_pred(block);
    });
    free(blocks);
    return !abnormal && can_duplicate_loop_p(loop) && !any_of(statements, [](gimple *statement) {
        return is_gimple_call(statement) && call_may_launch(as_a<gcall *>(statement));
    });
}

// For a[i][k]: the access that loads a[i], if the loop does not change that table.
int table_of(const Access &access, const vector<Access> &all, Function &function, Summary &summary,
             ScalarEvolution &evolution)
{
    for (const Access &table : all)
        if (table.value == access.base && evolution.is_fixed(table.start) &&
            !evolution.is_from_data(table.offset + access.offset) &&
            !any_of(function.values(),
                    [&](Value *writer) { return may_clobber_in_any_trip(writer, table.value); }))
            return summary.index_of(table);
    return OFFLOAD_NONE;
}

// Whether a condition or an early exit can skip the access.
bool may_be_skipped(const Access &access)
{
    const Block *block = access.block();
    for (const Loop *loop = block->loop; loop; block = loop->header, loop = loop->parent)
        if (loop->has_other_exits || !always_passes(loop, {block}))
            return true;
    return false;
}

bool needs_guarded_copy(const vector<Access> &accesses, Summary &summary)
{
    return any_of(accesses, [&](const Access &access) {
        int index = summary.index_of(access);
        const offload_access &entry = summary.accesses[index];
        return entry.base == OFFLOAD_NONE || (entry.flags & OFFLOAD_INDIRECT) ||
               (may_be_skipped(access) && !(entry.flags & OFFLOAD_CERTAIN));
    });
}

// As one over the three coordinates is.  To guard each access then costs less than to ask once.
bool is_tiny(ScalarEvolution &evolution, const vector<Access> &accesses)
{
    enum { MOST_ACCESSES = 16 };
    const vector<Loop *> &loops = evolution.function.loops;
    const Count &count = evolution.count(loops[0]);
    auto trips = count.known ? count.trips().as_constant() : std::nullopt;
    return loops.size() == 1 && trips && *trips <= MOST_ACCESSES / (int64_t)accesses.size();
}

std::optional<GuardedLoop> describe(HostCode &code, GccLoop *loop, HostLoops &all)
{
    Data &data = all.packer;
    Function function;
    lift_host_loop(function, loop,
                   {[&](tree reference) { return code.is_guarded(reference); }, is_inert});
    if (function.irreducible || function.loops.empty())
        return {};
    ScalarEvolution evolution(function, true);
    if (makes_versions() && !loop->inner && !evolution.count(function.loops[0]).known)
        return {};
    vector<Access> accesses = find_accesses(function, evolution);
    if (accesses.empty() || (makes_versions() && is_tiny(evolution, accesses)))
        return {};

    KernelArguments kernel_args;
    Summary summary(evolution, kernel_args, function.loops[0]);
    summary.follows_pointers = false;
    summary.add_accesses(accesses);
    for (const Access &access : accesses)
        if (int index = summary.index_of(access); summary.accesses[index].base == OFFLOAD_NONE) {
            summary.accesses[index].table =
                table_of(access, accesses, function, summary, evolution);
            summary.accesses[index].flags &= ~OFFLOAD_CERTAIN;
        }
    location_t location = accesses[0].value->location;
    if (any_of(summary.accesses,
               [](const offload_access &access) {
                   return access.base == OFFLOAD_NONE && access.table == OFFLOAD_NONE;
               }) &&
        !loop->inner && !evolution.count(function.loops[0]).known) {
        if (any_of(statements_of(loop), is_gimple_call)) // beside a call, guards cost little
            return {};
        return GuardedLoop{loop, location_of_test(loop), NULL_TREE, 0, {}, true, nullptr};
    }

    // What the loop will overwrite need not be fetched, unless something reads it that we do not
    // see.
    if (any_of(function.values(),
               [](Value *value) { return value->op == Op::opaque && value->reads_memory; }))
        for (offload_access &access : summary.accesses)
            access.flags |= access.flags & OFFLOAD_CERTAIN ? OFFLOAD_READ : 0;
    bool has_copy = needs_guarded_copy(accesses, summary);
    // The device may be left with the only copy, which a caller's loop guard would not expect.
    vector<offload_assignment> assignments;
    if (code.may_launch && !has_copy)
        assignments = find_assignments(loop, accesses, evolution, summary, function.loops[0]);
    if (const Count &count = evolution.count(function.loops[0]); count.known)
        summary.expression(count.trips());
    vector<offload_check> checks = summary.stability_checks(accesses);

    bool is_paced = makes_versions() && assignments.empty();
    // To find the allocation around an address takes too long for every run of a short loop.
    bool is_quick =
        checks.empty() && !(is_paced && any_of(summary.accesses, [](const auto &access) {
                                return (access.flags & OFFLOAD_INDIRECT) && !access.object_size;
                            }));
    offload_loop record = {data.text(site_of(location)),
                           summary.emit(data),
                           {data.plain_array(checks), (int64_t)checks.size()},
                           has_copy,
                           data.plain_array(assignments),
                           (int64_t)assignments.size(),
                           is_paced,
                           {}};
    all.records.push_back(data.point<offload_loop>(data.emit(record)));
    return GuardedLoop{loop,
                       location_of_test(loop),
                       all.address,
                       all.records.size() - 1,
                       kernel_args.from_host,
                       has_copy,
                       assignments.empty() ? nullptr : get_loop_exit_edges(loop)[0],
                       is_quick ? test_of_strides(summary, kernel_args) : NULL_TREE};
}

void find_loops(HostCode &code, GccLoop *parent, HostLoops &all, vector<GuardedLoop> &found)
{
    for (GccLoop *loop = parent->inner; loop; loop = loop->next) {
        if (!can_guard_once(loop))
            find_loops(code, loop, all, found);
        else if (auto guarded = describe(code, loop, all))
            found.push_back(*guarded);
    }
}

tree answer_constant(offload_preparation answer)
{
    return build_int_cst(integer_type_node, answer);
}

tree call_prepare(Builder &builder, const GuardedLoop &guarded)
{
    return builder.call(Entry::prepare,
                        {guarded.descriptors, size_int(guarded.number),
                         build_fold_addr_expr(builder.fill_kernel_args(guarded.kernel_args))});
}

// Unless it is only said to be const, it has been found to touch no memory.
bool touches_nothing(tree callee)
{
    return is_system_function(callee) ||
           (is_defined_here(callee) && !lookup_attribute("const", DECL_ATTRIBUTES(callee)));
}

// Whether its guard stands for all that it does.
bool is_wholly_covered(GccLoop *loop)
{
    return all_of(statements_of(loop), [](gimple *statement) {
        auto *call = dyn_cast<gcall *>(statement);
        if (!call)
            return !gimple_vuse(statement) || is_coverable(statement);
        tree callee = gimple_call_fndecl(call);
        return is_inert(call) || (!gimple_vuse(call) && (callee ? touches_nothing(callee)
                                                                : gimple_call_internal_p(call)));
    });
}

void ask_runtime(GuardedLoop &guarded)
{
    Builder inside = Builder::on(loop_preheader_edge(guarded.loop), guarded.location).if_resident();
    tree answer = answer_constant(OFFLOAD_UNPREPARED);
    if (guarded.is_far) {
        Builder near = inside.unless_equal(guarded.is_far, integer_one_node);
        answer = near.merge(call_prepare(near, guarded), answer_constant(OFFLOAD_PREPARED));
    } else if (guarded.descriptors) {
        answer = call_prepare(inside, guarded);
    }
    if (!guarded.exits.empty()) {
        Builder prepared =
            inside.unless_equal(answer, answer_constant(OFFLOAD_UNPREPARED), Builder::Odds::even);
        enter_unguarded_version(prepared);
    }
    if ((guarded.has_copy && !makes_versions()) || guarded.glue_exit)
        guarded.answer = inside.merge(answer, answer_constant(OFFLOAD_PREPARED));
}

void skip_if_done(const GuardedLoop &guarded)
{
    edge onward = single_succ_edge(split_edge(guarded.glue_exit));
    Builder::on(loop_preheader_edge(guarded.loop), guarded.location)
        .unless_equal(guarded.answer, answer_constant(OFFLOAD_PREPARED))
        .leave_with(onward);
}

void add_guarded_copy(const GuardedLoop &guarded)
{
    profile_probability likely = profile_probability::very_likely();
    initialize_original_copy_tables();
    GccLoop *copy = loop_version(
        guarded.loop,
        build2(NE_EXPR, boolean_type_node, guarded.answer, answer_constant(OFFLOAD_UNPREPARED)),
        nullptr, likely, likely.invert(), likely, likely.invert(), true);
    gcc_assert(copy);
    free_original_copy_tables();
    update_ssa(TODO_update_ssa);
}

} // namespace

void emit_loops(HostLoops &all)
{
    if (all.records.empty())
        return;
    auto [records, addresses] = all.packer.emit_packed(all.packer.emit(all.records));
    gcc_assert(addresses.empty());
    Data data;
    data.define(all.address, offload_loops{data.point<const offload_packed>(records), nullptr});
}

void guard_loops(HostCode &code, HostLoops &all)
{
    if (number_of_loops(cfun) <= 1)
        return;
    loop_optimizer_init(LOOPS_NORMAL);
    rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
    vector<GuardedLoop> loops;
    find_loops(code, current_loops->tree_root, all, loops);

    for (const GuardedLoop &guarded : loops)
        for (gimple *statement : statements_of(guarded.loop))
            if (is_coverable(statement))
                code.covered.insert(statement);

    for (GuardedLoop &guarded : loops)
        if (makes_versions() && is_wholly_covered(guarded.loop))
            for (edge exit : get_loop_exit_edges(guarded.loop))
                guarded.exits.push_back(exit);

    free_dominance_info(CDI_DOMINATORS);
    std::for_each(loops.begin(), loops.end(), ask_runtime);
    calculate_dominance_info(CDI_DOMINATORS);
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa);
    for (const GuardedLoop &guarded : loops)
        if (guarded.has_copy && !makes_versions())
            add_guarded_copy(guarded);

    free_dominance_info(CDI_DOMINATORS);
    for (const GuardedLoop &guarded : loops) // first, so that a loop which is skipped passes there
        for (edge exit : guarded.exits)
            leave_unguarded_version(Builder::on(exit, guarded.location));
    for (const GuardedLoop &guarded : loops)
        if (guarded.glue_exit)
            skip_if_done(guarded);
}

} // namespace offload
