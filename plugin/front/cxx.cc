// Finds the statement that a directive stands before, in C++.
//
// That parser has read all tokens before it calls a pragma's handler, so it cannot be fed a
// wrapper.  Instead two brackets go around the statement.  They are hints for branch prediction,
// which a template's instances inherit and constant evaluation ignores.
//
//     <open D>  statement  <close D>     =>     while (__offload_mark(D)) statement
#include "front/c_front_end.h"
#include "front/directive.h"
#include "gimple-predict.h"

namespace offload {
namespace {

// No statement of a program's predicts this.  GCC reads only the low bits of the number.
const br_predictor BRACKET = PRED_LOOP_EXTRA_EXIT;
enum { NUMBER_SHIFT = 32 };

std::set<int> unclosed;
bool has_directives;

tree make_bracket(int number)
{
    tree bracket = build_predict_expr(BRACKET, NOT_TAKEN);
    TREE_OPERAND(bracket, 0) =
        build_int_cst(long_integer_type_node, (int64_t(number) << NUMBER_SHIFT) | BRACKET);
    TREE_SIDE_EFFECTS(bracket) = 1;
    SET_EXPR_LOCATION(bracket, directive_number(number).location);
    return bracket;
}

std::optional<int> bracket_number(tree node)
{
    if (TREE_CODE(node) != PREDICT_EXPR || (uint32_t)tree_to_shwi(TREE_OPERAND(node, 0)) != BRACKET)
        return {};
    return (int)(tree_to_shwi(TREE_OPERAND(node, 0)) >> NUMBER_SHIFT);
}

// Calls back with the place of each bracket.  One that is alone in its scope gets a list first.
void for_each_bracket(tree *root, const std::function<void(tree_stmt_iterator &, int)> &act)
{
    visit_tree(root, [&](tree *node) {
        if (tree alone = *node; bracket_number(alone)) {
            *node = alloc_stmt_list();
            append_to_statement_list_force(alone, node);
        }
        if (TREE_CODE(*node) != STATEMENT_LIST)
            return true;
        for (tree_stmt_iterator at = tsi_start(*node); !tsi_end_p(at); tsi_next(&at)) {
            if (auto number = bracket_number(*at))
                act(at, *number);
            if (!bracket_number(*at))
                for_each_bracket(&*at, act);
        }
        return false;
    });
}

// A `for` loop has a scope of its own, except in a template.  Braces would add another.
bool is_for_loop(tree statement)
{
    tree_code code = TREE_CODE(statement);
    if (code != BIND_EXPR)
        return code == FOR_STMT || code == RANGE_FOR_STMT ||
               (code >= OACC_PARALLEL && code <= OMP_ATOMIC);
    tree last = BIND_EXPR_BODY(statement);
    while (last && (TREE_CODE(last) == STATEMENT_LIST || TREE_CODE(last) == CLEANUP_STMT))
        last = TREE_CODE(last) == CLEANUP_STMT ? TREE_OPERAND(last, 0) : expr_last(last);
    return BIND_EXPR_BLOCK(statement) && last && last == sole_for_loop(statement);
}

void close_directive(tree_stmt_iterator &opening, int number)
{
    tree_stmt_iterator at = opening;
    while (!tsi_end_p(at) && (bracket_number(*at) || TREE_CODE(*at) == DEBUG_BEGIN_STMT))
        tsi_next(&at);
    tree next = tsi_end_p(at) ? error_mark_node : *at;
    Directive &directive = directive_number(number);
    directive.precedes_for = is_for_loop(next);
    bool is_block =
        !directive.precedes_for && (TREE_CODE(next) == BIND_EXPR || TREE_CODE(next) == WHILE_STMT ||
                                    TREE_CODE(next) == DO_STMT);
    if (!check_statement(directive, is_block))
        *opening = build_empty_stmt(directive.location);
    else
        tsi_link_after(&at, make_bracket(number), TSI_SAME_STMT);
}

// Each instance of a template has variables of its own.
Directive instantiate(Directive directive, tree *statement)
{
    visit_tree(statement, [&](tree *node) {
        if (VAR_P(*node) || TREE_CODE(*node) == PARM_DECL)
            for (auto *list : {&directive.reductions, &directive.privates})
                for (ClauseVariable &named : *list)
                    if (named.declared == DECL_SOURCE_LOCATION(*node) &&
                        named.name == name_of(*node))
                        named.uid = DECL_UID(*node);
        return true;
    });
    return directive;
}

void wrap(tree_stmt_iterator &opening, int number)
{
    tree body = alloc_stmt_list();
    tree_stmt_iterator at = opening;
    for (tsi_next(&at); !tsi_end_p(at) && bracket_number(*at) != number; tsi_delink(&at))
        append_to_statement_list_force(*at, &body);
    if (!tsi_end_p(at))
        tsi_delink(&at);
    *opening = wrap_in_directive(instantiate(directive_number(number), &body), body);
}

} // namespace

void open_directive(int number)
{
    has_directives = true;
    unclosed.insert(number);
    add_stmt(make_bracket(number));
    keep_next_level(true);
}

void close_directives(tree function)
{
    if (!unclosed.empty() && function && TREE_CODE(function) == FUNCTION_DECL)
        for_each_bracket(&DECL_SAVED_TREE(function), [](tree_stmt_iterator &at, int number) {
            if (unclosed.erase(number))
                close_directive(at, number);
        });
}

void wrap_directives(tree function)
{
    close_directives(function);
    if (has_directives)
        for_each_bracket(&DECL_SAVED_TREE(function), wrap);
}

// GCC rewrites the body of a coroutine before a plugin sees it.
void warn_of_lost_directives()
{
    std::set<location_t> lost;
    cgraph_node *node;
    basic_block block;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
        FOR_EACH_BB_FN(block, node->get_fun())
            for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
                if (gimple_code(gsi_stmt(at)) == GIMPLE_PREDICT &&
                    gimple_predict_predictor(gsi_stmt(at)) == BRACKET)
                    lost.insert(LOCATION_LOCUS(gimple_location(gsi_stmt(at))));
    for (location_t location : lost)
        if (options.warns)
            warning_at(location, 0,
                       "%<#pragma offload%> has no effect in a coroutine; its loops run in order "
                       "on the host");
}

} // namespace offload
