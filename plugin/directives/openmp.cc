// A parallel, teams, target or simd construct becomes
//
//     if (offload_v2_run_alone(serial gate)) {
//         <serial copy>
//     } else {
//     way_out:
//         team = offload_v2_open_team(team gate);
//         #pragma omp parallel firstprivate(team)
//         { offload_v2_join_team(team); <body> }
//         offload_v2_close_team(team);
//     }
//     offload_v2_end_construct(serial gate);
//
// and a worksharing loop in that body, or in a function that a team may call, becomes
//
//     role = offload_v2_offer_loop(offer gate);
//     if (role == OFFLOAD_ROLE_TAKE) {
//         <serial copy>
//         role = OFFLOAD_ROLE_SKIP;
//     way_out:
//         offload_v2_end_offer(role);
//     }
//     if (role == OFFLOAD_ROLE_SKIP) <barrier> else <the loop>
//
// The host and the GPU have one memory, so data constructs go, and targets run on the host.
#include "directives/openmp.h"

#include "directives/extent.h"
#include "directives/serial.h"
#include "directives/trees.h"
#include "offload_openmp_abi.h"

namespace offload {
namespace {

// A simd loop is meant for one thread, and most are short.  They must not pay for a call.
enum { SHORTEST_SIMD = 4096 };

void add_clause(tree construct, tree clause)
{
    tree &first = TREE_OPERAND(construct, TREE_CODE(construct) < OMP_SECTION);
    OMP_CLAUSE_CHAIN(clause) = first;
    first = clause;
}

void remove_clauses(tree construct, omp_clause_code code)
{
    for (tree *link = &TREE_OPERAND(construct, TREE_CODE(construct) < OMP_SECTION); *link;)
        if (OMP_CLAUSE_CODE(*link) == code)
            *link = OMP_CLAUSE_CHAIN(*link);
        else
            link = &OMP_CLAUSE_CHAIN(*link);
}

// Whether the construct is worth asking the runtime about; or null if it always is.
tree condition_for(tree construct)
{
    if (TREE_CODE(construct) != OMP_SIMD) {
        tree clause = find_clause(construct, OMP_CLAUSE_IF);
        return clause && !TREE_SIDE_EFFECTS(OMP_CLAUSE_IF_EXPR(clause))
                   ? unshare_expr(OMP_CLAUSE_IF_EXPR(clause))
                   : NULL_TREE;
    }
    tree first = TREE_OPERAND(TREE_VEC_ELT(OMP_FOR_INIT(construct), 0), 1),
         last = TREE_OPERAND(TREE_VEC_ELT(OMP_FOR_COND(construct), 0), 1);
    if (TREE_SIDE_EFFECTS(first) || TREE_SIDE_EFFECTS(last) ||
        TREE_VEC_LENGTH(OMP_FOR_INIT(construct)) > 1)
        return NULL_TREE;
    tree distance = fold_build2(MINUS_EXPR, sizetype, fold_convert(sizetype, unshare_expr(last)),
                                fold_convert(sizetype, unshare_expr(first)));
    return fold_build2(GE_EXPR, boolean_type_node,
                       fold_build2(PLUS_EXPR, sizetype, distance, size_int(SHORTEST_SIMD - 1)),
                       size_int(2 * SHORTEST_SIMD - 1));
}

// Where an offloading compiler is installed, GCC would give the construct a memory of its own.
void keep_on_host(tree construct, bool may_defer)
{
    remove_clauses(construct, OMP_CLAUSE_IF);
    if (!may_defer) // so no task is pending when a serial copy starts
        remove_clauses(construct, OMP_CLAUSE_NOWAIT);
    tree clause = build_omp_clause(EXPR_LOCATION(construct), OMP_CLAUSE_IF);
    OMP_CLAUSE_IF_EXPR(clause) = boolean_false_node;
    OMP_CLAUSE_IF_MODIFIER(clause) = ERROR_MARK;
    add_clause(construct, clause);
}

// Device numbers that are in range all mean the host.
void use_host_memory(tree call)
{
    static const std::map<string, vector<int>> device_arguments = {
        {"omp_target_alloc", {1}},           {"omp_target_free", {1}},
        {"omp_target_is_present", {1}},      {"omp_target_memcpy", {5, 6}},
        {"omp_target_memcpy_rect", {9, 10}}, {"omp_target_associate_ptr", {4}},
        {"omp_target_disassociate_ptr", {1}}};
    auto known = device_arguments.find(callee_name(call));
    if (known == device_arguments.end() || call_expr_nargs(call) <= known->second.back())
        return;
    for (int k : known->second) {
        tree given = save_expr(CALL_EXPR_ARG(call, k)), type = TREE_TYPE(given);
        tree host =
            fold_convert(type, build_runtime_call(Entry::initial_device, {0}, EXPR_LOCATION(call)));
        CALL_EXPR_ARG(call, k) =
            build3(COND_EXPR, type, build2(GE_EXPR, boolean_type_node, given, build_zero_cst(type)),
                   build2(MAX_EXPR, type, given, host), given);
    }
}

class Rewriter {
public:
    explicit Rewriter(tree function) : facts(gather_facts(function))
    {
        function_extents[DECL_UID(function)] = find_extent(DECL_SAVED_TREE(function), facts);
        visit_tree(&DECL_SAVED_TREE(function), [](tree *node) {
            use_host_memory(*node);
            return true;
        });
        rewrite(&DECL_SAVED_TREE(function), {});
    }

private:
    FunctionFacts facts;

    struct Context {
        int serial = -1, team = -1; // the gates around
        bool is_nested = false;     // in a team, a task or a loop's iteration
        bool is_offered = true;     // a worksharing loop here gets an offer
    };

    static int add_gate(Gate::Kind kind, tree construct, int parent)
    {
        gates.push_back({kind, EXPR_LOCATION(construct), name_of_construct(construct)});
        gates.back().parent = parent;
        return (int)gates.size() - 1;
    }

    // Null if there can be none.
    tree copy_for(int number, const SerialRequest &request)
    {
        Gate &gate = gates[number];
        Expected<SerialCopy> copy = make_serial(request);
        if ((gate.obstacle = copy.problem))
            return NULL_TREE;
        for (auto [directive, construct] : copy.value.loops)
            gate.copies[directive] = facts.loops.count(construct) ? facts.loops[construct] : -1;
        gate.per_thread = copy.value.per_thread;
        return build_sequence({build_gate_marker(number, gate.location), copy.value.statement});
    }

    void rewrite_parts(tree node, const Context &context)
    {
        if (TREE_CODE(node) != SAVE_EXPR)
            for_each_part(node, [&](tree *part) { rewrite(part, context); });
    }

    void rewrite(tree *node, Context context)
    {
        tree_code code = TREE_CODE(*node);
        if (contains(vector{OMP_TARGET, OMP_TEAMS, OMP_PARALLEL}, code) ||
            (code == OMP_SIMD && !context.is_nested)) {
            if (!context.is_nested && context.serial < 0)
                add_serial_copy(node, context);
            else
                rewrite_original(node, context);
        } else if (is_worksharing(*node)) {
            add_offer(node, context);
        } else if (contains(vector{OMP_TARGET_DATA, OMP_TARGET_UPDATE, OMP_TARGET_ENTER_DATA,
                                   OMP_TARGET_EXIT_DATA},
                            code)) {
            drop_data_construct(node, context);
        } else if (tree plain = code == OMP_ATOMIC && !context.is_nested ? with_plain_form(*node)
                                                                         : NULL_TREE) {
            *node = plain; // a region may call this function
        } else {
            if (code == OMP_TASK || code == OMP_TASKLOOP)
                context = {.is_nested = true, .is_offered = false};
            rewrite_parts(*node, context);
        }
    }

    void drop_data_construct(tree *node, const Context &context)
    {
        rewrite_parts(*node, context);
        if (TREE_CODE(*node) == OMP_TARGET_DATA && OMP_TARGET_DATA_BODY(*node))
            *node = OMP_TARGET_DATA_BODY(*node);
        else if (find_clause(*node, OMP_CLAUSE_DEPEND))
            keep_on_host(*node, context.is_nested);
        else
            *node = build_empty_stmt(EXPR_LOCATION(*node));
    }

    void add_serial_copy(tree *node, Context context)
    {
        tree construct = *node;
        location_t location = EXPR_LOCATION(construct);
        int number = context.serial = add_gate(Gate::serial, construct, -1);
        Gate &gate = gates[number];
        gate.extent = find_extent(construct, facts);
        gate.is_sole_loop = sole_loop_of(construct);
        gate.is_simd = TREE_CODE(construct) == OMP_SIMD;
        tree way_out = create_artificial_label(location), end = create_artificial_label(location);
        SerialRequest request = {construct, gate.is_sole_loop ? way_out : NULL_TREE,
                                 gate.is_sole_loop ? SerialRequest::thread_number
                                                   : SerialRequest::no_queries,
                                 &facts.per_thread};
        gate.obstacle =
            gate.extent.needs_team ? gate.extent.needs_team : gate.extent.needs_replicas;
        tree copy = gate.obstacle ? NULL_TREE : copy_for(number, request);
        tree test = truth_of(build_runtime_call(Entry::run_alone, {number}, location));
        if (tree condition = condition_for(construct))
            test = build2(TRUTH_ANDIF_EXPR, boolean_type_node, truth_of(condition), test);
        if (gate.is_simd)
            test = build2(TRUTH_ORIF_EXPR, boolean_type_node,
                          truth_of(build_question(Question::is_in_region, location)), test);
        context.is_offered = !(copy && gate.is_sole_loop);
        rewrite_original(node, context);
        if (copy)
            *node = build_sequence(
                {build_if(test, build_sequence({copy, build1(GOTO_EXPR, void_type_node, end)}),
                          NULL_TREE, location),
                 build1(LABEL_EXPR, void_type_node, way_out), *node,
                 build1(LABEL_EXPR, void_type_node, end)});
        if (copy && !gates[number].is_sole_loop && !gates[number].is_simd)
            *node = build_sequence(
                {*node, build_runtime_call(Entry::end_construct, {number}, location)});
    }

    void rewrite_original(tree *node, Context context)
    {
        tree construct = *node;
        if (TREE_CODE(construct) == OMP_PARALLEL) {
            announce_team(node, context);
            return;
        }
        if (TREE_CODE(construct) != OMP_TARGET)
            context = {.serial = context.serial, .is_nested = true, .is_offered = false};
        else
            keep_on_host(construct, context.is_nested);
        if (!context.is_nested && !OMP_TARGET_COMBINED(construct) && gates[context.serial].obstacle)
            context.serial = -1; // the constructs inside may yet have copies
        rewrite_parts(construct, context);
    }

    void announce_team(tree *node, Context context)
    {
        tree construct = *node;
        location_t location = EXPR_LOCATION(construct);
        context.team = add_gate(Gate::team, construct, context.serial);
        Gate &gate = gates[context.team];
        gate.extent = find_extent(construct, facts);
        if (context.is_nested)
            gate.obstacle = Diagnostic{location, "it lies within another construct"};
        else if (find_clause(construct, OMP_CLAUSE_LASTPRIVATE))
            gate.obstacle = gates[context.serial].obstacle; // only GCC's loop delivers the value
        context.is_offered &= !gate.obstacle;
        context.is_nested = true;
        rewrite_parts(construct, context);

        Scope scope(location), body(location);
        tree team = scope.declare(long_unsigned_type_node,
                                  build_runtime_call(Entry::open_team, {context.team}, location));
        tree clause = build_omp_clause(location, OMP_CLAUSE_FIRSTPRIVATE);
        OMP_CLAUSE_DECL(clause) = team;
        add_clause(construct, clause);
        body.add(build_call_expr_loc(location, runtime_callee(Entry::join_team), 1, team));
        body.add(OMP_PARALLEL_BODY(construct));
        OMP_PARALLEL_BODY(construct) = body.finish();
        scope.add(construct);
        scope.add(build_call_expr_loc(location, runtime_callee(Entry::close_team), 1, team));
        *node = scope.finish();
    }

    void add_offer(tree *node, const Context &context)
    {
        tree construct = *node;
        location_t location = EXPR_LOCATION(construct);
        tree binding = find_clause(construct, OMP_CLAUSE_BIND);
        bool is_bound = binding ? OMP_CLAUSE_BIND_KIND(binding) == OMP_CLAUSE_BIND_PARALLEL
                                : TREE_CODE(construct) == OMP_FOR ||
                                      (TREE_CODE(construct) == OMP_LOOP && context.team >= 0);
        int number =
            context.is_offered && is_bound ? add_gate(Gate::offer, construct, context.team) : -1;
        tree way_out = create_artificial_label(location);
        tree copy = number < 0 ? NULL_TREE
                               : copy_for(number, {construct, way_out, SerialRequest::all_queries,
                                                   &facts.per_thread});
        if (auto loop = facts.loops.find(innermost_construct(construct));
            number >= 0 && loop != facts.loops.end())
            shared_loops[loop->second].obstacle = gates[number].obstacle;
        rewrite_parts(innermost_construct(construct), {.is_nested = true, .is_offered = false});
        if (!copy)
            return;

        Scope scope(location), taken(location);
        tree role = scope.declare(integer_type_node,
                                  build_runtime_call(Entry::offer_loop, {number}, location));
        auto is = [&](int value) {
            return build2(EQ_EXPR, boolean_type_node, role,
                          build_int_cst(integer_type_node, value));
        };
        taken.add(copy);
        taken.assign(role, build_int_cst(integer_type_node, OFFLOAD_ROLE_SKIP));
        taken.add(build1(LABEL_EXPR, void_type_node, way_out));
        taken.add(build_call_expr_loc(location, runtime_callee(Entry::end_offer), 1, role));
        scope.add(build_if(is(OFFLOAD_ROLE_TAKE), taken.finish(), NULL_TREE, location));
        tree barrier =
            find_clause(construct, OMP_CLAUSE_NOWAIT)
                ? build_empty_stmt(location)
                : build_call_expr_loc(location, builtin_decl_explicit(BUILT_IN_GOMP_BARRIER), 0);
        scope.add(build_if(is(OFFLOAD_ROLE_SKIP), barrier, construct, location));
        *node = scope.finish();
    }
};

} // namespace

void rewrite_openmp(tree function)
{
    Rewriter rewriter(function);
}

} // namespace offload
