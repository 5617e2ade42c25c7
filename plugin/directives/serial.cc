//     #pragma omp parallel for firstprivate(w) reduction(+: s)
//     for (i = 0; i < n; i++)
//         s += w * a[i];
//
// becomes, with new variables of the same names:
//
//     double w' = w, s' = 0;
//     int i';
//     #pragma offload
//     for (i' = 0; i' < n; i'++) {
//         if (<the region has declined>) goto way_out;
//         s' += w' * a[i'];
//     }
//     s += s';
#include "directives/serial.h"

#include "directives/cxx.h"
#include "directives/sharing.h"
#include "gomp-constants.h"

namespace offload {
namespace {

// Whether `*address = value` gives one result in any order, and orders nothing else.
bool is_commuting_update(tree atomic)
{
    if (TREE_CODE(atomic) != OMP_ATOMIC ||
        (OMP_ATOMIC_MEMORY_ORDER(atomic) & OMP_MEMORY_ORDER_MASK) != OMP_MEMORY_ORDER_RELAXED)
        return false;
    tree address = TREE_OPERAND(atomic, 0);
    auto bare = [](tree value) {
        while (CONVERT_EXPR_P(value) || TREE_CODE(value) == COMPOUND_EXPR)
            value = TREE_OPERAND(value, TREE_CODE(value) == COMPOUND_EXPR);
        return value;
    };
    auto is_old = [&](tree value) {
        value = bare(value);
        return TREE_CODE(value) == INDIRECT_REF
                   ? TREE_OPERAND(value, 0) == address
                   : TREE_CODE(address) == ADDR_EXPR && TREE_OPERAND(address, 0) == value;
    };
    tree step = bare(TREE_OPERAND(atomic, 1));
    return TREE_CODE(step) == MINUS_EXPR
               ? is_old(TREE_OPERAND(step, 0))
               : BINARY_CLASS_P(step) && commutative_tree_code(TREE_CODE(step)) &&
                     (is_old(TREE_OPERAND(step, 0)) || is_old(TREE_OPERAND(step, 1)));
}

class Lowering : public Copier {
public:
    SerialCopy made;
    MaybeDiagnostic obstacle;

    explicit Lowering(const SerialRequest &request)
        : Copier(request.construct), request(request), outermost(EXPR_LOCATION(request.construct))
    {
        outermost.add(copy(request.construct));
        made.statement = outermost.finish();
    }

private:
    const SerialRequest &request;
    Scope outermost;
    vector<tree> unset_arrays; // of the source, of which each thread has its own

    // What the constructs around the current node have asked for.
    struct Context {
        vector<ClauseVariable> array_reductions = {};
        std::set<tree> last_values = {};
        vector<tree> linear = {};               // clauses
        location_t location = UNKNOWN_LOCATION; // of a composite's first construct
        bool is_in_loop = false, is_in_team = false, has_private_memory = false;
    } context;

    tree refuse(location_t location, const string &what)
    {
        if (!obstacle)
            obstacle = Diagnostic{location, what};
        return build_empty_stmt(location);
    }

    tree translate(tree node) override
    {
        if (TREE_CODE(node) == CALL_EXPR)
            return call(node);
        for (tree decl = TREE_CODE(node) == BIND_EXPR ? BIND_EXPR_VARS(node) : NULL_TREE; decl;
             decl = DECL_CHAIN(decl)) {
            tree type = strip_array_types(TREE_TYPE(decl));
            if ((TREE_CODE(decl) == FUNCTION_DECL && DECL_INITIAL(decl)) ||
                (RECORD_OR_UNION_TYPE_P(type) && variably_modified_type_p(type, NULL_TREE)))
                return refuse(DECL_SOURCE_LOCATION(decl),
                              "it declares a nested function, or a struct of variable size");
            context.has_private_memory |= VAR_P(decl) && is_in_memory(decl);
            if (VAR_P(decl) && context.is_in_team && !context.is_in_loop && !is_global_var(decl) &&
                !DECL_INITIAL(decl))
                note_unset(decl);
        }
        if (!is_construct(node))
            return NULL_TREE;
        Context around = context;
        tree statement = construct(node);
        context = around;
        return statement;
    }

    void note_unset(tree variable)
    {
        if (TREE_CODE(TREE_TYPE(variable)) == ARRAY_TYPE)
            unset_arrays.push_back(variable);
    }

    // Any iteration may be a thread's first, unless a clause says how they are dealt.
    vector<unsigned> find_unset(tree loop)
    {
        vector<unsigned> found;
        tree schedule = find_clause(loop, OMP_CLAUSE_SCHEDULE);
        if (TREE_CODE(loop) != OMP_FOR ||
            (schedule && (OMP_CLAUSE_SCHEDULE_CHUNK_EXPR(schedule) ||
                          (OMP_CLAUSE_SCHEDULE_KIND(schedule) & OMP_CLAUSE_SCHEDULE_MASK) ==
                              OMP_CLAUSE_SCHEDULE_STATIC)))
            return found;
        for (tree array : unset_arrays) {
            auto mentions_in = [&](tree root) {
                int count = 0;
                any_part(root, [&](tree node) { return count += node == array, false; });
                return count;
            };
            if (replacements.count(array) && mentions_in(loop) == mentions_in(request.construct))
                found.push_back(source_uid(replacements[array]));
        }
        return found;
    }

    static bool is_in_memory(tree variable)
    {
        return AGGREGATE_TYPE_P(TREE_TYPE(variable)) || TREE_ADDRESSABLE(variable);
    }

    tree call(tree node)
    {
        string name = callee_name(node);
        location_t location = EXPR_LOCATION(node);
        if (name == "GOMP_barrier" || name == "GOACC_wait")
            return build_empty_stmt(location);
        if (name == "acc_on_device" && call_expr_nargs(node) == 1) {
            tree type = save_expr(fold_convert(integer_type_node, copy(CALL_EXPR_ARG(node, 0))));
            auto is = [&](int device) {
                return build2(EQ_EXPR, boolean_type_node, type,
                              build_int_cst(integer_type_node, device));
            };
            return fold_convert(TREE_TYPE(node),
                                build2(TRUTH_OR_EXPR, boolean_type_node, is(GOMP_DEVICE_NONE),
                                       is(GOMP_DEVICE_HOST)));
        }
        if (tree callee = get_callee_fndecl(node);
            callee && lookup_attribute("omp declare variant base", DECL_ATTRIBUTES(callee)))
            return refuse(location, "the constructs around this call choose its callee"), NULL_TREE;
        if (context.is_in_loop && flag_openmp && is_flush(node))
            return refuse(location, "a " + quoted("flush") + " orders its iterations");
        if (starts_with(name, "GOMP_"))
            return refuse(location, "a directive here needs GCC's runtime"), NULL_TREE;
        return flag_openmp && is_team_query(node) ? query(node, name) : NULL_TREE;
    }

    tree query(tree node, const string &name)
    {
        bool is_same =
            call_expr_nargs(node) == 0 && !VOID_TYPE_P(TREE_TYPE(node)) &&
            (name == "omp_is_initial_device" ||
             (request.queries == SerialRequest::all_queries && !context.is_in_team) ||
             (request.queries == SerialRequest::thread_number && name == "omp_get_thread_num"));
        // The threads that it counts get no iterations.
        bool is_size = name == "omp_get_num_threads" && has_usual_team(request.construct) &&
                       !context.is_in_loop;
        if (!is_same && !is_size)
            return refuse(EXPR_LOCATION(node), quoted(name) + " depends on the team"), NULL_TREE;
        tree &answer = replacements[get_identifier(name.c_str())];
        if (!answer)
            answer = outermost.declare(
                TREE_TYPE(node),
                is_size ? build_runtime_call(Entry::team_size, {0}, EXPR_LOCATION(node))
                        : copy_plainly(node),
                name.c_str());
        if (name == "omp_get_thread_num")
            made.per_thread.insert(DECL_UID(answer));
        return answer;
    }

    tree construct(tree node)
    {
        location_t location = EXPR_LOCATION(node);
        switch (TREE_CODE(node)) {
        case OMP_ATOMIC:
            return atomic(node);
        case OMP_ATOMIC_READ:
        case OMP_ATOMIC_CAPTURE_OLD:
        case OMP_ATOMIC_CAPTURE_NEW:
        case OMP_CRITICAL:
            return NULL_TREE;
        case OACC_CACHE:
        case OACC_DECLARE:
        case OACC_UPDATE:
            return build_empty_stmt(location);
        case OACC_KERNELS:
            return wrap_in_directive({.location = location, .origin = Origin::openacc},
                                     copy(TREE_OPERAND(node, 0)));
        case OMP_PARALLEL:
        case OMP_TEAMS:
            context.is_in_team = true;
            return with_sharing(node);
        case OMP_FOR:
        case OMP_DISTRIBUTE:
        case OMP_SIMD:
        case OMP_LOOP:
        case OMP_TARGET:
        case OMP_SINGLE:
        case OMP_MASTER:
        case OMP_MASKED:
        case OACC_PARALLEL:
        case OACC_SERIAL:
        case OACC_LOOP:
            return with_sharing(node);
        default:
            if (is_structured_block(node))
                return copy(TREE_OPERAND(node, 0));
            return refuse(location, name_of_construct(node) + " needs GCC's runtime");
        }
    }

    tree atomic(tree node)
    {
        if (!is_commuting_update(node))
            return NULL_TREE;
        auto before = replacements; // the two forms share no temporaries
        tree real = copy_plainly(node);
        replacements = before;
        tree address = copy(TREE_OPERAND(node, 0)), type = TREE_TYPE(TREE_TYPE(address));
        tree plain =
            build2_loc(EXPR_LOCATION(node), MODIFY_EXPR, type, build_fold_indirect_ref(address),
                       fold_convert(type, copy(TREE_OPERAND(node, 1))));
        return build_if(build_question(Question::excludes_others, EXPR_LOCATION(node)), plain, real,
                        EXPR_LOCATION(node));
    }

    tree privatise(Scope &scope, tree variable, tree original)
    {
        tree own = scope.declare_like(original);
        DECL_NAME(own) = DECL_NAME(variable);
        if (made.per_thread.count(DECL_UID(variable)))
            made.per_thread.insert(DECL_UID(own));
        context.has_private_memory |= is_in_memory(variable);
        return replacements[variable] = own;
    }

    // A pointer of its own lets the loop's analysis tell which accesses are to it, also where GCC
    // has outlined the code.
    void reduce_in_place(Scope &scope, const Sharing &sharing)
    {
        tree variable = sharing.variable, original = copy(variable);
        vector<tree> names = {root_variable(original)};
        if (POINTER_TYPE_P(TREE_TYPE(variable))) {
            scope.assign(names[0] = privatise(scope, variable, original), original);
        } else if (DECL_P(original) && !is_global_var(variable)) {
            TREE_ADDRESSABLE(original) = 1;
            tree address = build_fold_addr_expr(original);
            names.push_back(scope.declare(TREE_TYPE(address), address, name_of(variable).c_str()));
            replacements[variable] = build1(INDIRECT_REF, TREE_TYPE(variable), names.back());
        }
        for (tree name : names)
            context.array_reductions.push_back(
                {DECL_UID(name), name_of(variable), combiner_for(sharing.operation)});
    }

    tree with_sharing(tree node)
    {
        auto found = find_sharing(node, request.mapped);
        if (found.problem)
            return refuse(found.problem->location, found.problem->what);
        note_per_thread(node);
        Scope scope(EXPR_LOCATION(node));
        auto around = replacements;
        vector<std::tuple<tree_code, tree, tree>> merges;
        for (const Sharing &sharing : found.value) {
            if (sharing.kind == Sharing::reduced_in_place) {
                reduce_in_place(scope, sharing);
                continue;
            }
            tree original = copy(sharing.variable);
            bool is_reference = object_type(sharing.variable) != TREE_TYPE(sharing.variable);
            if (is_reference)
                original = build_fold_indirect_ref(original);
            tree own = privatise(scope, sharing.variable, original);
            if (is_reference) { // it refers to the copy
                TREE_ADDRESSABLE(own) = context.has_private_memory = true;
                replacements[sharing.variable] =
                    fold_convert(TREE_TYPE(sharing.variable), build_fold_addr_expr(own));
            }
            if (sharing.kind == Sharing::unset)
                note_unset(sharing.variable);
            if (sharing.kind == Sharing::copied)
                scope.assign(own, original);
            if (sharing.kind == Sharing::reduced) {
                made.per_thread.erase(DECL_UID(own));
                scope.assign(own, reduction_identity(sharing.operation, TREE_TYPE(own)));
                merges.emplace_back(sharing.operation, original, own);
            }
        }
        context.last_values.merge(find_last_values(node));
        scope.add(is_loop_construct(node) ? loop(node) : copy(TREE_OPERAND(node, 0)));
        for (auto [operation, original, own] : merges)
            scope.assign(original, reduction_step(operation, original, own));
        for (const Sharing &sharing : found.value)
            restore(sharing.variable, around);
        return scope.finish();
    }

    void restore(tree variable, const std::map<tree, tree> &around)
    {
        if (around.count(variable))
            replacements[variable] = around.at(variable);
        else
            replacements.erase(variable);
    }

    void note_per_thread(tree node)
    {
        if (!request.per_thread || !is_loop_construct(node))
            return;
        if (auto known = request.per_thread->loops.find(innermost_construct(node));
            known != request.per_thread->loops.end())
            for (tree variable : known->second.reads)
                if (tree own = root_variable(copy(variable)))
                    made.per_thread.insert({DECL_UID(variable), DECL_UID(own)});
    }

    // A bound of a non-rectangular nest comes as the counter, a factor and a term.
    tree bound(Scope &scope, tree value, tree type)
    {
        if (TREE_CODE(value) != TREE_VEC)
            return TREE_SIDE_EFFECTS(value) ? scope.declare(TREE_TYPE(value), copy(value))
                                            : copy(value);
        auto part = [&](int k) {
            return fold_convert(type, bound(scope, TREE_VEC_ELT(value, k), type));
        };
        if (POINTER_TYPE_P(type))
            return fold_build_pointer_plus(part(0), bound(scope, TREE_VEC_ELT(value, 2), type));
        return fold_build2(PLUS_EXPR, type, fold_build2(MULT_EXPR, type, part(0), part(1)),
                           part(2));
    }

    // Each iteration starts from its own multiple of the step.
    tree linear_steps(Scope &scope, tree node)
    {
        Scope steps(EXPR_LOCATION(node));
        std::set<tree> seen;
        for (int k = 0; k < TREE_VEC_LENGTH(OMP_FOR_INIT(node)); k++)
            seen.insert(TREE_OPERAND(TREE_VEC_ELT(OMP_FOR_INIT(node), k), 0));
        for (tree clause : context.linear) {
            if (!seen.insert(OMP_CLAUSE_DECL(clause)).second)
                continue;
            tree variable = copy(OMP_CLAUSE_DECL(clause)),
                 type = TYPE_MAIN_VARIANT(TREE_TYPE(variable));
            tree next = scope.declare(type, variable, name_of(variable).c_str());
            tree step = bound(scope, OMP_CLAUSE_LINEAR_STEP(clause), type);
            steps.assign(variable, next);
            steps.assign(next, POINTER_TYPE_P(type)
                                   ? fold_build_pointer_plus(next, step)
                                   : build2(PLUS_EXPR, type, next, fold_convert(type, step)));
        }
        return steps.finish();
    }

    // Null for a loop that stays as plain C.
    std::optional<Directive> directive_for(tree node) const
    {
        bool is_openacc = TREE_CODE(node) == OACC_LOOP;
        bool is_shared = context.location != UNKNOWN_LOCATION;
        if (find_clause(node, OMP_CLAUSE_SEQ) ||
            (!is_openacc && !is_shared && (context.is_in_loop || context.is_in_team)))
            return {};
        Directive directive = {is_shared ? context.location : EXPR_LOCATION(node)};
        directive.origin = is_openacc ? Origin::openacc : Origin::openmp;
        directive.collapse = TREE_VEC_LENGTH(OMP_FOR_INIT(node));
        directive.precedes_for = !find_clause(node, OMP_CLAUSE_AUTO);
        directive.reductions = context.array_reductions;
        directive.may_decline = request.way_out && !context.is_in_loop;
        // The claim allows for private copies, which must be proved private here too.
        directive.is_independent = find_clause(node, OMP_CLAUSE_INDEPENDENT) &&
                                   !context.has_private_memory && directive.reductions.empty() &&
                                   node != request.construct;
        return directive;
    }

    // Each iteration starts from a copy of the first iterator.
    tree iteration(tree node, const vector<tree> &trailing)
    {
        if (trailing.empty())
            return copy(OMP_FOR_BODY(node));
        Scope scope(EXPR_LOCATION(node));
        auto around = replacements;
        for (tree variable : trailing) {
            tree first = copy(variable);
            scope.assign(replacements[variable] = scope.declare_like(variable), first);
        }
        scope.add(copy(OMP_FOR_BODY(node)));
        for (tree variable : trailing)
            restore(variable, around);
        return scope.finish();
    }

    tree loop(tree node)
    {
        for (tree clause : clauses_of(node))
            if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_LINEAR)
                context.linear.push_back(clause);
        if (is_worksharing(node) && context.location == UNKNOWN_LOCATION)
            context.location = EXPR_LOCATION(node);
        if (!OMP_FOR_INIT(node))
            return copy(OMP_FOR_BODY(node));

        Scope scope(EXPR_LOCATION(node));
        auto around = replacements;
        int depth = TREE_VEC_LENGTH(OMP_FOR_INIT(node));
        vector<tree> counters, originals, starts, tests, steps;
        tree first_steps = linear_steps(scope, node);
        vector<tree> trailing = trailing_variables(node);
        if (!all_of(trailing, [](tree variable) {
                return variable && !TREE_ADDRESSABLE(TREE_TYPE(variable));
            }))
            return refuse(EXPR_LOCATION(node), "its iterator has a copy constructor of its own");
        if (!trailing.empty())
            scope.add(copy(OMP_FOR_PRE_BODY(node)));
        for (int k = 0; k < depth; k++) {
            tree start = TREE_VEC_ELT(OMP_FOR_INIT(node), k),
                 test = TREE_VEC_ELT(OMP_FOR_COND(node), k);
            tree counter = counters.emplace_back(TREE_OPERAND(start, 0)), type = TREE_TYPE(counter);
            tree first = bound(scope, TREE_OPERAND(start, 1), type);
            originals.push_back(copy(counter));
            tree own = replacements[counter] = scope.declare_like(counter);
            starts.push_back(build2_loc(location_of_loop(node, k), MODIFY_EXPR, type, own, first));
            tests.push_back(copy_node(test));
            TREE_OPERAND(tests[k], 0) = copy(TREE_OPERAND(test, 0));
            TREE_OPERAND(tests[k], 1) = bound(scope, TREE_OPERAND(test, 1), type);
            steps.push_back(copy(TREE_VEC_ELT(OMP_FOR_INCR(node), k)));
        }

        std::optional<Directive> directive = directive_for(node);
        if (directive)
            directive->unset = find_unset(node);
        Context outside =
            std::exchange(context, {.is_in_loop = context.is_in_loop || directive,
                                    .is_in_team = context.is_in_team,
                                    .has_private_memory = context.has_private_memory});
        tree nest = build_sequence({first_steps, iteration(node, trailing)});
        context = outside;
        for (int k = depth - 1; k >= 0; k--) {
            location_t location = location_of_loop(node, k);
            if (k == 0 && directive && directive->may_decline)
                nest = build_sequence({build_if(build_question(Question::has_declined, location),
                                                build1(GOTO_EXPR, void_type_node, request.way_out),
                                                NULL_TREE, UNKNOWN_LOCATION),
                                       nest});
            nest = build_sequence({starts[k], build_for(tests[k], steps[k], nest, location)});
        }
        if (directive) {
            nest = wrap_in_directive(*directive, nest);
            if (!context.is_in_loop)
                made.loops[&last_directive()] = node;
        }
        scope.add(nest);
        for (int k = 0; k < depth; k++) {
            if (context.last_values.count(counters[k]))
                scope.assign(originals[k], copy(counters[k]));
            restore(counters[k], around);
        }
        return scope.finish();
    }
};

} // namespace

Expected<SerialCopy> make_serial(const SerialRequest &request)
{
    Lowering lowering(request);
    if (lowering.obstacle)
        return *lowering.obstacle;
    return lowering.made;
}

location_t location_of_loop(tree construct, int level)
{
    return EXPR_LOC_OR_LOC(TREE_VEC_ELT(OMP_FOR_COND(construct), level), EXPR_LOCATION(construct));
}

tree with_plain_form(tree atomic)
{
    return is_commuting_update(atomic) ? make_serial({atomic}).value.statement : NULL_TREE;
}

string name_of_construct(tree construct)
{
    string name = get_tree_code_name(TREE_CODE(construct));
    if (starts_with(name, "oacc"))
        name.erase(0, 1);
    std::replace(name.begin(), name.end(), '_', ' ');
    return quoted(TREE_CODE(construct) >= OMP_ATOMIC ? "omp atomic" : name);
}

} // namespace offload
