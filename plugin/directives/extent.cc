// One thread can stand for a team if the other threads would only repeat its work.  Their plain
// stores can be left out: unless they know their numbers, they store to their own variables, or
// they race.
#include "directives/extent.h"

#include "directives/cxx.h"
#include "directives/partial_sums.h"
#include "directives/serial.h"
#include "directives/trees.h"
#include "ir/library.h"

namespace offload {
namespace {

// Who runs a statement.
enum class Place {
    initial,    // a target's thread, which has no team
    replicated, // each thread of a team
    single,     // one of them
    iteration
};

// Whether nothing shows how many threads have made the call.
bool is_repeatable(tree call, const string &name)
{
    static const vector<string> names = words_of(
        "malloc calloc realloc aligned_alloc posix_memalign free alloca memcpy memmove memset "
        "__memcpy_chk __memmove_chk __memset_chk clock clock_gettime gettimeofday time "
        "omp_get_wtime "
        "omp_get_wtick omp_is_initial_device GOMP_barrier");
    return (call_expr_flags(call) & (ECF_CONST | ECF_PURE | ECF_NORETURN)) ||
           contains(names, name) || (find_library_function(name) && !starts_with(name, "__"));
}

bool may_wait_for_thread(tree call, const string &name)
{
    return is_flush(call) || starts_with(name, "pthread_") || starts_with(name, "GOMP_cancel") ||
           starts_with(name, "__atomic_load") ||
           (starts_with(name, "omp_") && name.find("_lock") != string::npos);
}

bool ends_program(tree list)
{
    tree last = expr_last(list);
    return last && TREE_CODE(last) == CALL_EXPR && (call_expr_flags(last) & ECF_NORETURN);
}

class Survey {
public:
    Extent extent;

    Survey(tree code, const FunctionFacts &facts) : root(code), facts(facts)
    {
        visit(code, is_construct(code) ? Place::initial : Place::replicated, EXPR_LOCATION(code));
    }

private:
    tree root;
    const FunctionFacts &facts;
    std::set<tree> reduced; // by the team, to which each thread would add
    std::set<tree> seen;

    static void note(MaybeDiagnostic &first, location_t location, const string &what)
    {
        if (!first)
            first = Diagnostic{location, what};
    }

    void note_replicated(Place place, location_t location, const string &what)
    {
        if (place == Place::replicated)
            note(extent.needs_replicas, location, "every thread " + what);
    }

    void note_waiting(location_t location, const string &what)
    {
        note(extent.needs_overlap, location, "its threads may wait for each other through " + what);
    }

    void call(tree node, Place place, location_t location)
    {
        tree callee = get_callee_fndecl(node);
        string name = callee_name(node);
        if (may_wait_for_thread(node, name))
            note_waiting(location, is_flush(node) ? "a " + quoted("flush") : quoted(name));
        extent.asks_thread_number |=
            name == "omp_get_thread_num" || (callee && function_extents.count(DECL_UID(callee)) &&
                                             function_extents[DECL_UID(callee)].asks_thread_number);
        if (place == Place::iteration || place == Place::initial || !CALL_EXPR_FN(node) ||
            is_marker(callee) || is_standard_accessor(callee))
            return;
        if (!callee)
            note(extent.needs_team, location, "it calls through a pointer");
        else if (name == "omp_get_num_threads" && has_usual_team(root))
            extent.asks_team_size = true;
        else if (is_team_query(node) && name != "omp_is_initial_device")
            note(extent.needs_team, location, quoted(name) + " depends on the team");
        else if (starts_with(name, "GOMP_") && name != "GOMP_barrier")
            note(extent.needs_team, location, "a directive here needs GCC's runtime");
        else if (!is_system_function(callee))
            extent.calls.push_back({DECL_UID(callee), name, location, place == Place::replicated,
                                    facts.per_thread.calls.count(node) > 0});
        else if (!is_repeatable(node, name))
            note_replicated(place, location, "calls " + quoted(name));
    }

    Place place_within(tree node, Place place, location_t location)
    {
        tree_code code = TREE_CODE(node);
        if (code == OMP_ORDERED || code == OMP_ATOMIC_READ)
            note_waiting(location, name_of_construct(node));
        if (is_worksharing(node) && place != Place::iteration) {
            if (auto known = facts.loops.find(innermost_construct(node));
                known != facts.loops.end())
                extent.loops.push_back(known->second);
            return Place::iteration;
        }
        if (place == Place::iteration || code == OMP_SIMD || code == OMP_LOOP ||
            (node == root && code == OMP_TARGET))
            return place;
        if (code == OMP_SINGLE || code == OMP_MASTER || code == OMP_MASKED)
            return Place::single;
        if (code == OMP_CRITICAL || code >= OMP_ATOMIC) {
            if (!only_adds_partial_sums(node, root))
                note_replicated(place, location, "runs this " + name_of_construct(node));
        } else if ((code == OMP_PARALLEL || code == OMP_TEAMS) && place == Place::initial) {
            for (tree clause : clauses_of(node))
                if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION)
                    reduce(node, OMP_CLAUSE_DECL(clause));
            return Place::replicated;
        } else if (!is_structured_block(node)) {
            note(extent.needs_team, location, name_of_construct(node) + " needs GCC's runtime");
        }
        return place;
    }

    void reduce(tree team, tree item)
    {
        reduced.insert(root_variable(item));
        if (!sole_loop_of(team) && (!DECL_P(item) || AGGREGATE_TYPE_P(TREE_TYPE(item))))
            note(extent.needs_team, EXPR_LOCATION(team), "the team as a whole reduces an array");
    }

    void visit(tree node, Place place, location_t location)
    {
        if (TREE_CODE(node) == SAVE_EXPR && !seen.insert(node).second)
            return;
        location = EXPR_LOC_OR_LOC(node, location);
        if ((is_variable(node) || REFERENCE_CLASS_P(node)) && TREE_THIS_VOLATILE(node))
            note_waiting(location, "a " + quoted("volatile") + " object");
        if (reduced.count(node))
            note_replicated(place, location, "uses its own " + quoted(name_of(node)));
        if (VAR_P(node) && DECL_THREAD_LOCAL_P(node)) {
            extent.asks_thread_number = true;
            note_replicated(place, location, "uses its own " + quoted(name_of(node)));
        }
        extent.has_loops |=
            contains(vector{FOR_STMT, WHILE_STMT, DO_STMT, GOTO_EXPR}, TREE_CODE(node));
        if (TREE_CODE(node) == ASM_EXPR)
            note_replicated(place, location, "runs this inline assembly");
        if ((TREE_CODE(node) == AGGR_INIT_EXPR || TREE_CODE(node) == VEC_INIT_EXPR) &&
            (place == Place::replicated || place == Place::single))
            note(extent.needs_team, location, "it constructs an object");
        if (TREE_CODE(node) == CALL_EXPR)
            call(node, place, location);
        if (is_construct(node))
            place = place_within(node, place, location);
        if (TREE_CODE(node) == COND_EXPR && place == Place::replicated &&
            ends_program(body_of_block(COND_EXPR_THEN(node)))) {
            visit(COND_EXPR_COND(node), place, location);
            if (COND_EXPR_ELSE(node))
                visit(COND_EXPR_ELSE(node), place, location);
            return;
        }
        for_each_part(node, [&](tree *part) { visit(*part, place, location); });
    }

    static tree body_of_block(tree node)
    {
        return node && TREE_CODE(node) == BIND_EXPR ? BIND_EXPR_BODY(node) : node;
    }
};

Partition partition_of(tree construct)
{
    Partition partition = TREE_CODE(construct) == OMP_LOOP ? Partition::unknown : Partition::usual;
    tree inner = innermost_construct(construct);
    any_part(construct, [&](tree node) {
        if (tree schedule =
                TREE_CODE(node) == OMP_FOR ? find_clause(node, OMP_CLAUSE_SCHEDULE) : nullptr) {
            int kind = OMP_CLAUSE_SCHEDULE_KIND(schedule) & OMP_CLAUSE_SCHEDULE_MASK;
            partition = kind == OMP_CLAUSE_SCHEDULE_STATIC ? Partition::named
                        : kind == OMP_CLAUSE_SCHEDULE_DYNAMIC || kind == OMP_CLAUSE_SCHEDULE_GUIDED
                            ? Partition::unknown
                            : Partition::usual;
        }
        return node == inner;
    });
    return partition;
}

} // namespace

FunctionFacts gather_facts(tree function)
{
    FunctionFacts facts;
    tree body = DECL_SAVED_TREE(function);
    if (!any_part(body, [](tree node) {
            return is_construct(node) || callee_name(node) == "omp_get_thread_num";
        }))
        return facts;
    facts.per_thread = find_per_thread(function);
    visit_tree(&body, [&](tree *node) {
        if (!is_worksharing(*node))
            return true;
        tree inner = innermost_construct(*node);
        const PerThread::Loop &own = facts.per_thread.loops[inner];
        facts.loops[inner] = (int)shared_loops.size();
        shared_loops.push_back({location_of_loop(inner, 0), DECL_UID(function), partition_of(*node),
                                !own.reads.empty(), own.leaves});
        return false;
    });
    return facts;
}

Extent find_extent(tree code, const FunctionFacts &facts)
{
    return Survey(code, facts).extent;
}

tree sole_loop_of(tree construct)
{
    tree found = NULL_TREE;
    bool has_more = false;
    visit_tree(&construct, [&](tree *node) {
        tree_code code = TREE_CODE(*node);
        if (contains(vector{OMP_TARGET, OMP_TEAMS, OMP_PARALLEL, BIND_EXPR}, code)) {
            tree inner = sole_loop_of(TREE_OPERAND(*node, code == BIND_EXPR));
            has_more |= !inner || std::exchange(found, inner);
        } else if (is_loop_construct(*node)) {
            has_more |= std::exchange(found, *node) != NULL_TREE;
        } else if (code == DECL_EXPR) {
            has_more |= any_part(*node, [](tree part) {
                return TREE_CODE(part) != DECL_EXPR && TREE_SIDE_EFFECTS(part);
            });
        } else {
            has_more |=
                code != STATEMENT_LIST && TREE_SIDE_EFFECTS(*node) && code != DEBUG_BEGIN_STMT;
        }
        return code == STATEMENT_LIST;
    });
    return has_more ? NULL_TREE : found;
}

} // namespace offload
