// Attaches each directive to its statement, while the function is still a syntax tree.
//
//     while (__offload_mark(D))                  __offload_mark(-1);
//         for (init; test; step) body     =>     init;
//                                                for (; __offload_mark(L), test; step) body
//
// The first marker keeps the loop's header apart from that of a loop around it.
#include "front/c_front_end.h"
#include "front/directive.h"
#include "tree-nested.h"

namespace offload {
namespace {

std::deque<SourceLoop> loops;

enum { FIRST_GATE = -8 }; // in a marker; the others count down from it

bool is_loop(tree node)
{
    return TREE_CODE(node) == FOR_STMT || TREE_CODE(node) == WHILE_STMT ||
           TREE_CODE(node) == DO_STMT;
}

tree &condition_of(tree loop)
{
    return TREE_CODE(loop) == FOR_STMT  ? FOR_COND(loop)
           : TREE_CODE(loop) == DO_STMT ? DO_COND(loop)
                                        : WHILE_COND(loop);
}

tree &body_of(tree loop)
{
    return TREE_CODE(loop) == FOR_STMT  ? FOR_BODY(loop)
           : TREE_CODE(loop) == DO_STMT ? DO_BODY(loop)
                                        : WHILE_BODY(loop);
}

// If the statement is a wrapper, its number: that of a directive, or CARRIER.
std::optional<int> wrapper_number(tree node)
{
    std::optional<int> found;
    if (TREE_CODE(node) == WHILE_STMT)
        visit_tree(&WHILE_COND(node), [&](tree *part) {
            if (TREE_CODE(*part) == CALL_EXPR && is_marker(get_callee_fndecl(*part)))
                found = tree_to_shwi(tree_strip_nop_conversions(CALL_EXPR_ARG(*part, 0)));
            return !is_loop(*part); // a statement expression may hold a wrapper of its own
        });
    return found;
}

// A loop's test, inside what `GCC unroll` and `GCC ivdep` put around it.
tree &bare_condition_of(tree loop)
{
    tree *test = &condition_of(loop);
    while (*test && TREE_CODE(*test) == ANNOTATE_EXPR)
        test = &TREE_OPERAND(*test, 0);
    return *test;
}

// The statements of a subtree, with its scopes and lists opened.
void flatten(tree node, vector<tree> &statements)
{
    if (!node || TREE_CODE(node) == DEBUG_BEGIN_STMT)
        return;
    if (TREE_CODE(node) == BIND_EXPR)
        flatten(BIND_EXPR_BODY(node), statements);
    else if (TREE_CODE(node) == CLEANUP_STMT)
        flatten(TREE_OPERAND(node, 0), statements);
    else if (wrapper_number(node))
        flatten(WHILE_BODY(node), statements);
    else if (TREE_CODE(node) == STATEMENT_LIST)
        for (tree statement : tsi_range(node))
            flatten(statement, statements);
    else
        statements.push_back(node);
}

// The parser has taken a wrapper for the loop that these belong to.
void check_stray_jumps(tree *root, bool in_switch)
{
    visit_tree(root, [&](tree *node) {
        if (TREE_CODE(*node) == CONTINUE_STMT || (TREE_CODE(*node) == BREAK_STMT && !in_switch)) {
            error_at(EXPR_LOCATION(*node), "%qs is not within a loop",
                     TREE_CODE(*node) == BREAK_STMT ? "break" : "continue");
            *node = build_empty_stmt(EXPR_LOCATION(*node));
        }
        if (TREE_CODE(*node) == SWITCH_STMT)
            check_stray_jumps(&SWITCH_STMT_BODY(*node), true);
        bool is_openmp_loop = TREE_CODE(*node) >= OMP_FOR && TREE_CODE(*node) <= OACC_LOOP;
        return !is_loop(*node) && !is_openmp_loop && TREE_CODE(*node) != SWITCH_STMT;
    });
}

tree marker_call(int number, location_t location)
{
    return build_call_expr_loc(location, lookup_name(get_identifier(marker_name)), 1,
                               build_int_cst(integer_type_node, number));
}

// A marker that stays in the function, and must not keep it from being a constant expression.
tree loop_marker(int number, location_t location)
{
    tree call = marker_call(number, location);
    if (!EVALUATES_CHANGED_BODIES || !lang_GNU_CXX())
        return call;
    tree is_constant = lookup_name(get_identifier("__builtin_is_constant_evaluated"));
    return build3_loc(location, COND_EXPR, integer_type_node,
                      build_call_expr_loc(location, is_constant, 0), integer_zero_node, call);
}

// Replaces a carrier with its body, and gives its annotations to the loop there.
void unload_carrier(tree *node)
{
    tree carrier = *node;
    vector<tree> statements;
    flatten(carrier, statements);
    if (!statements.empty() && is_loop(statements.back()) && condition_of(statements.back())) {
        bare_condition_of(carrier) = condition_of(statements.back());
        condition_of(statements.back()) = WHILE_COND(carrier);
    }
    *node = WHILE_BODY(carrier) ? WHILE_BODY(carrier) : build_empty_stmt(EXPR_LOCATION(carrier));
}

// Each file would have a copy of a region in one of a library's templates.
bool is_searched(tree loop)
{
    return options.automatic && !(lang_GNU_CXX() && in_system_header_at(EXPR_LOCATION(loop)));
}

void note_variables(tree *root, SourceLoop &record)
{
    visit_tree(root, [&](tree *part) {
        if (TREE_CODE(*part) == BIND_EXPR)
            for (tree variable = BIND_EXPR_VARS(*part); variable; variable = DECL_CHAIN(variable))
                record.variables.insert(DECL_UID(variable));
        if (TREE_CODE(*part) == DECL_EXPR) // that of a range-based loop has an outer scope
            record.variables.insert(DECL_UID(DECL_EXPR_DECL(*part)));
        if (TREE_CODE(*part) == TARGET_EXPR) // a temporary, as operations on _Atomic have
            record.variables.insert(DECL_UID(TARGET_EXPR_SLOT(*part)));
        return true;
    });
}

// A test may name any struct, so only the end that a range-based loop declares counts there.
void note_iterators(tree *root, bool is_test, SourceLoop &record)
{
    visit_tree(root, [&](tree *part) {
        tree object = TREE_CODE(*part) == ADDR_EXPR ? TREE_OPERAND(*part, 0) : *part;
        if (VAR_P(object) && TREE_CODE(TREE_TYPE(object)) == RECORD_TYPE &&
            (is_test ? DECL_ARTIFICIAL(object) : object != *part))
            record.iterators.insert(DECL_UID(object));
        return true;
    });
}

class Attacher {
public:
    // `around` is the innermost directive that covers the subtree.
    void attach(tree *root, const Directive *around)
    {
        visit_tree(root, [&](tree *node) {
            while (wrapper_number(*node) == CARRIER)
                unload_carrier(node);
            if (auto number = wrapper_number(*node)) {
                unwrap(node, directive_number(*number));
                return false;
            }
            // A team has the cores, and its loops have copies.
            if (options.openmp && !is_in_team && TREE_CODE(*node) >= OMP_PARALLEL &&
                TREE_CODE(*node) <= OMP_TEAMS) {
                is_in_team = true;
                attach(&TREE_OPERAND(*node, 0), nullptr);
                is_in_team = false;
                return false;
            }
            if (!is_loop(*node))
                return true;
            tree loop = *node;
            if ((around || (is_searched(loop) && !is_in_team)) && !requested.count(loop))
                requested[loop] = {Standing::candidate, around};
            attach(&condition_of(loop), around);
            if (TREE_CODE(loop) == FOR_STMT)
                attach(&FOR_EXPR(loop), around);
            attach(&body_of(loop), around);
            if (requested.count(loop))
                mark(node);
            return false;
        });
    }

private:
    std::map<tree, std::pair<Standing, const Directive *>> requested;
    bool is_in_team = false;

    void mark(tree *node)
    {
        tree loop = *node, &test = bare_condition_of(loop);
        auto [standing, directive] = requested[loop];
        location_t location = EXPR_LOCATION(loop);
        SourceLoop record = {standing, location, directive, {}};
        note_variables(&body_of(loop), record);
        note_variables(&test, record);
        note_iterators(&test, true, record);
        if (TREE_CODE(loop) == FOR_STMT) {
            note_variables(&FOR_EXPR(loop), record);
            note_iterators(&FOR_EXPR(loop), false, record);
        }
        loops.push_back(record);

        tree original = test ? test : boolean_true_node;
        test = build2_loc(location, COMPOUND_EXPR, TREE_TYPE(original),
                          loop_marker((int)loops.size() - 1, location), original);
        *node = alloc_stmt_list();
        append_to_statement_list_force(loop_marker(-1, location), node);
        append_to_statement_list_force(loop, node);
    }

    void request(tree loop, const Directive &directive)
    {
        requested[loop] = {Standing::marked, &directive};
        for (int depth = 1; depth < directive.collapse; depth++) {
            if (!(loop = sole_for_loop(FOR_BODY(loop)))) {
                error_at(directive.location,
                         "%<collapse(%d)%> needs a perfect nest of %d %<for%> loops, "
                         "but this one has %d",
                         directive.collapse, directive.collapse, depth);
                return;
            }
            requested[loop] = {Standing::collapsed, &directive};
        }
    }

    void unwrap(tree *node, const Directive &directive)
    {
        tree body = WHILE_BODY(*node);
        *node = body ? body : build_empty_stmt(directive.location);
        vector<tree> statements;
        flatten(body, statements);
        tree last = statements.empty() ? error_mark_node : statements.back();
        // With another pragma between, only now can we see what the directive stands before.
        bool is_block = !directive.precedes_for || (is_loop(last) && TREE_CODE(last) != FOR_STMT);
        if (!is_block && TREE_CODE(last) == FOR_STMT)
            request(last, directive);
        else if (!is_block && !seen_error() && options.warns)
            warning_at(
                directive.location, 0,
                "%<#pragma offload%> has no effect, because the next pragma takes the statement");
        attach(node, &directive);
    }
};

} // namespace

bool is_marker(tree callee)
{
    return callee && DECL_NAME(callee) && id_equal(DECL_NAME(callee), marker_name);
}

void visit_tree(tree *root, std::function<bool(tree *)> visitor)
{
    auto step = [](tree *node, int *descend, void *data) -> tree {
        *descend = !TYPE_P(*node) && (*(std::function<bool(tree *)> *)data)(node);
        return NULL_TREE;
    };
    walk_tree_without_duplicates_1(root, step, &visitor, nullptr);
}

// The parser emits a `for` loop's initialisation as statements before the loop.  They follow the
// keyword in the source, which tells them from statements in braces.
tree sole_for_loop(tree body)
{
    vector<tree> statements;
    flatten(body, statements);
    if (statements.empty() || TREE_CODE(statements.back()) != FOR_STMT)
        return NULL_TREE;
    tree loop = statements.back();
    statements.pop_back();
    for (tree statement : statements)
        if (is_loop(statement) ||
            (EXPR_HAS_LOCATION(statement) &&
             linemap_location_before_p(line_table, get_pure_location(EXPR_LOCATION(statement)),
                                       get_pure_location(EXPR_LOCATION(loop))) &&
             get_pure_location(EXPR_LOCATION(statement)) != get_pure_location(EXPR_LOCATION(loop))))
            return NULL_TREE;
    return loop;
}

tree build_question(Question question, location_t location)
{
    return marker_call((int)question, location);
}

tree build_gate_marker(int gate, location_t location)
{
    return marker_call(FIRST_GATE - gate, location);
}

tree wrap_in_directive(const Directive &directive, tree statement)
{
    tree wrapper = make_node(WHILE_STMT);
    TREE_TYPE(wrapper) = void_type_node;
    WHILE_COND(wrapper) = marker_call((int)count_directives(), directive.location);
    WHILE_BODY(wrapper) = statement;
    add_directive(directive);
    return wrapper;
}

const Directive &last_directive()
{
    return directive_number(count_directives() - 1);
}

void attach_directives(tree function)
{
    if (!DECL_SAVED_TREE(function))
        return;
    Attacher().attach(&DECL_SAVED_TREE(function), nullptr);
    check_stray_jumps(&DECL_SAVED_TREE(function), false);
    // GCC does not tell plugins of nested functions.
    if (cgraph_node *node = cgraph_node::get(function))
        for (node = first_nested_function(node); node; node = next_nested_function(node))
            attach_directives(node->decl);
}

const SourceLoop *marked_loop(const gimple *statement)
{
    if (!is_marker_call(statement))
        return nullptr;
    HOST_WIDE_INT number = tree_to_shwi(gimple_call_arg(statement, 0));
    return number < 0 ? nullptr : &loops.at(number);
}

std::optional<Question> question_of(const gimple *statement)
{
    HOST_WIDE_INT number =
        is_marker_call(statement) ? tree_to_shwi(gimple_call_arg(statement, 0)) : 0;
    return number < -1 && number > FIRST_GATE ? std::optional(Question(number)) : std::nullopt;
}

std::optional<int> gate_marked_by(const gimple *statement)
{
    HOST_WIDE_INT number =
        is_marker_call(statement) ? tree_to_shwi(gimple_call_arg(statement, 0)) : 0;
    return number <= FIRST_GATE ? std::optional(int(FIRST_GATE - number)) : std::nullopt;
}

bool is_marker_call(const gimple *statement)
{
    return is_gimple_call(statement) && is_marker(gimple_call_fndecl(statement));
}

} // namespace offload
