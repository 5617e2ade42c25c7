// Builds, inspects and copies syntax trees.
#include "directives/trees.h"

#include "front/c_front_end.h"
#include "front/directive.h"

namespace offload {

static tree build_block(tree variables, tree body, location_t location)
{
    tree block = make_node(BLOCK);
    BLOCK_VARS(block) = variables;
    TREE_USED(block) = 1;
    tree made = build3_loc(location, BIND_EXPR, void_type_node, variables, body, block);
    TREE_SIDE_EFFECTS(made) = 1;
    return made;
}

void Scope::add(tree statement)
{
    append_to_statement_list_force(statement, &statements);
}

// The value may be unset, as that of a private copy's original often is.
void Scope::assign(tree target, tree value)
{
    if (DECL_P(value))
        suppress_warning(value, OPT_Wuninitialized);
    if (TREE_CODE(TREE_TYPE(target)) != ARRAY_TYPE) {
        add(build2_loc(location, MODIFY_EXPR, TREE_TYPE(target), target,
                       fold_convert(TREE_TYPE(target), value)));
        return;
    }
    TREE_ADDRESSABLE(target) = 1;
    if (DECL_P(value))
        TREE_ADDRESSABLE(value) = 1;
    add(build_call_expr_loc(location, builtin_decl_explicit(BUILT_IN_MEMCPY), 3,
                            build_fold_addr_expr(target), build_fold_addr_expr(value),
                            unshare_expr(TYPE_SIZE_UNIT(TREE_TYPE(target)))));
}

tree Scope::declare_like(tree variable)
{
    tree type = TREE_TYPE(variable);
    tree made = declare(AGGREGATE_TYPE_P(type) ? type : TYPE_MAIN_VARIANT(type), NULL_TREE,
                        name_of(variable).c_str());
    if (DECL_P(variable))
        DECL_SOURCE_LOCATION(made) = DECL_SOURCE_LOCATION(variable);
    if (!INTEGRAL_TYPE_P(type) && !POINTER_TYPE_P(type) && !SCALAR_FLOAT_TYPE_P(type)) {
        TREE_ADDRESSABLE(made) = TREE_ADDRESSABLE(variable);
        DECL_NOT_GIMPLE_REG_P(made) = DECL_NOT_GIMPLE_REG_P(variable);
    }
    if (DECL_P(variable) && DECL_USER_ALIGN(variable)) {
        SET_DECL_ALIGN(made, DECL_ALIGN(variable));
        DECL_USER_ALIGN(made) = 1;
    }
    return made;
}

tree Scope::declare(tree type, tree value, const char *name)
{
    tree made =
        build_decl(location, VAR_DECL, name && *name ? get_identifier(name) : nullptr, type);
    DECL_CONTEXT(made) = current_function_decl;
    TREE_USED(made) = DECL_READ_P(made) = 1;
    DECL_ARTIFICIAL(made) = DECL_IGNORED_P(made) = !DECL_NAME(made);
    suppress_warning(made);
    variables = chainon(variables, made);
    add(build1_loc(location, DECL_EXPR, void_type_node, made));
    if (value)
        assign(made, value);
    return made;
}

tree Scope::finish()
{
    return build_block(variables, statements, location);
}

tree truth_of(tree value)
{
    return TREE_CODE(TREE_TYPE(value)) == BOOLEAN_TYPE
               ? value
               : build2(NE_EXPR, boolean_type_node, value, build_zero_cst(TREE_TYPE(value)));
}

tree build_if(tree test, tree then, tree otherwise, location_t location)
{
    tree made = build3_loc(location, COND_EXPR, void_type_node, truth_of(test), then,
                           otherwise ? otherwise : build_empty_stmt(location));
    TREE_SIDE_EFFECTS(made) = 1;
    return made;
}

tree build_for(tree test, tree step, tree body, location_t location)
{
    tree loop = make_node(FOR_STMT);
    TREE_TYPE(loop) = void_type_node;
    SET_EXPR_LOCATION(loop, location);
    FOR_COND(loop) = test;
    FOR_EXPR(loop) = step;
    FOR_BODY(loop) = body;
    return loop;
}

tree build_sequence(const vector<tree> &statements)
{
    tree list = alloc_stmt_list();
    for (tree statement : statements)
        append_to_statement_list_force(statement, &list);
    return list;
}

tree runtime_callee(Entry entry)
{
    tree callee = runtime_decl(entry);
    if (lang_GNU_CXX() && !DECL_LANG_SPECIFIC(callee))
        retrofit_lang_decl(callee);
    return callee;
}

tree build_runtime_call(Entry entry, const vector<int> &args, location_t location)
{
    tree callee = runtime_callee(entry);
    vector<tree> operands;
    for (int arg : args)
        operands.push_back(
            build_int_cst(type_argument_type(TREE_TYPE(callee), operands.size() + 1), arg));
    return build_call_expr_loc_array(location, callee, (int)operands.size(), operands.data());
}

bool is_variable(tree node)
{
    return node && (VAR_P(node) || TREE_CODE(node) == PARM_DECL);
}

bool is_construct(tree node)
{
    return TREE_CODE(node) >= OACC_PARALLEL && TREE_CODE(node) <= OMP_ATOMIC_CAPTURE_NEW;
}

bool is_loop_construct(tree node)
{
    return TREE_CODE(node) >= OMP_FOR && TREE_CODE(node) <= OACC_LOOP;
}

static vector<int> order_of_operands(tree node)
{
    if (is_construct(node))
        return TREE_CODE(node) < OACC_CACHE         ? vector{0}
               : TREE_CODE(node) < OMP_ATOMIC       ? vector<int>()
               : TREE_CODE(node) == OMP_ATOMIC_READ ? vector{0}
                                                    : vector{0, 1};
    switch (TREE_CODE(node)) {
    case BIND_EXPR:
    case TARGET_EXPR:
        return {1};
    case FOR_STMT:
        return {0, 1, 3, 2};
    case DO_STMT:
    case MODIFY_EXPR:
    case INIT_EXPR:
        return {1, 0};
    default:
        vector<int> order(TREE_OPERAND_LENGTH(node));
        std::iota(order.begin(), order.end(), 0);
        return order;
    }
}

void for_each_part(tree node, const std::function<void(tree *)> &visit)
{
    auto visit_if_any = [&](tree *part) {
        if (*part && !TYPE_P(*part))
            visit(part);
    };
    if (TREE_CODE(node) == STATEMENT_LIST) {
        for (tree_stmt_iterator at = tsi_start(node); !tsi_end_p(at); tsi_next(&at))
            visit_if_any(tsi_stmt_ptr(at));
    } else if (TREE_CODE(node) == DECL_EXPR) {
        if (VAR_P(DECL_EXPR_DECL(node)) && !is_global_var(DECL_EXPR_DECL(node)))
            visit_if_any(&DECL_INITIAL(DECL_EXPR_DECL(node)));
    } else if (TREE_CODE(node) == CONSTRUCTOR) {
        for (unsigned k = 0; k < CONSTRUCTOR_NELTS(node); k++)
            visit_if_any(&CONSTRUCTOR_ELT(node, k)->value);
    } else if (TREE_CODE(node) == TREE_VEC) {
        for (int k = 0; k < TREE_VEC_LENGTH(node); k++)
            visit_if_any(&TREE_VEC_ELT(node, k));
    } else if (TREE_CODE(node) == TREE_LIST) {
        visit_if_any(&TREE_VALUE(node));
        visit_if_any(&TREE_CHAIN(node));
    } else if (EXPR_P(node)) {
        for (int k : order_of_operands(node))
            visit_if_any(&TREE_OPERAND(node, k));
    }
}

bool any_part(tree node, const std::function<bool(tree)> &test)
{
    std::set<tree> seen;
    for (vector<tree> pending = {node}; !pending.empty();) {
        tree next = pending.back();
        pending.pop_back();
        if (!next || (TREE_CODE(next) == SAVE_EXPR && !seen.insert(next).second))
            continue;
        if (test(next))
            return true;
        for_each_part(next, [&](tree *part) { pending.push_back(*part); });
        if (is_loop_construct(next))
            pending.insert(pending.end(), {OMP_FOR_INIT(next), OMP_FOR_COND(next),
                                           OMP_FOR_INCR(next), OMP_FOR_PRE_BODY(next)});
    }
    return false;
}

tree root_variable(tree reference)
{
    while (handled_component_p(reference) || CONVERT_EXPR_P(reference) ||
           contains(vector{INDIRECT_REF, MEM_REF, ADDR_EXPR, POINTER_PLUS_EXPR, SAVE_EXPR,
                           NON_LVALUE_EXPR, POSTINCREMENT_EXPR, POSTDECREMENT_EXPR},
                    TREE_CODE(reference)))
        reference = TREE_OPERAND(reference, 0);
    return is_variable(reference) ? reference : NULL_TREE;
}

tree written_variable(tree node)
{
    return contains(vector{MODIFY_EXPR, INIT_EXPR, PREINCREMENT_EXPR, PREDECREMENT_EXPR,
                           POSTINCREMENT_EXPR, POSTDECREMENT_EXPR},
                    TREE_CODE(node))
               ? root_variable(TREE_OPERAND(node, 0))
               : NULL_TREE;
}

vector<tree> clauses_of(tree construct)
{
    vector<tree> clauses;
    tree_code code = TREE_CODE(construct);
    tree first = code < OMP_SECTION                        ? TREE_OPERAND(construct, 1)
                 : code >= OACC_CACHE && code < OMP_ATOMIC ? TREE_OPERAND(construct, 0)
                                                           : NULL_TREE;
    for (tree clause = first; clause; clause = OMP_CLAUSE_CHAIN(clause))
        clauses.push_back(clause);
    return clauses;
}

tree find_clause(tree construct, omp_clause_code code)
{
    for (tree clause : clauses_of(construct))
        if (OMP_CLAUSE_CODE(clause) == code)
            return clause;
    return NULL_TREE;
}

string callee_name(tree call)
{
    string name = TREE_CODE(call) == CALL_EXPR ? name_of(get_callee_fndecl(call)) : "";
    return starts_with(name, "__builtin_") ? name.substr(strlen("__builtin_")) : name;
}

bool is_flush(tree call)
{
    return callee_name(call) == "__sync_synchronize" ||
           callee_name(call) == "__atomic_thread_fence";
}

bool is_team_query(tree call)
{
    static const vector<string> others = words_of(
        "omp_get_wtime omp_get_wtick omp_get_num_procs omp_get_num_devices omp_get_initial_device");
    string name = callee_name(call);
    return starts_with(name, "omp_") && DECL_EXTERNAL(get_callee_fndecl(call)) &&
           !contains(others, name);
}

// ---- Copying ----

bool mentions(tree node, tree variable)
{
    return any_part(node, [&](tree part) { return part == variable; });
}

bool has_usual_team(tree node)
{
    return TREE_CODE(node) == OMP_PARALLEL && !find_clause(node, OMP_CLAUSE_NUM_THREADS) &&
           !find_clause(node, OMP_CLAUSE_IF);
}

Copier::Copier(tree root)
{
    bool saves = false;
    any_part(root, [&](tree node) {
        if (TREE_CODE(node) == LABEL_EXPR || TREE_CODE(node) == CASE_LABEL_EXPR)
            copy_declaration(TREE_CODE(node) == LABEL_EXPR ? LABEL_EXPR_LABEL(node)
                                                           : CASE_LABEL(node));
        saves |= TREE_CODE(node) == SAVE_EXPR || TREE_CODE(node) == TARGET_EXPR ||
                 (TREE_TYPE(node) && variably_modified_type_p(TREE_TYPE(node), NULL_TREE));
        return false;
    });
    if (saves)
        visit_tree(&DECL_SAVED_TREE(current_function_decl), [&](tree *node) {
            if (TREE_CODE(*node) == SAVE_EXPR)
                saved_outside.insert(*node);
            return *node != root;
        });
}

tree Copier::copy_declaration(tree decl)
{
    if (replacements.count(decl) || is_global_var(decl) || TREE_CODE(decl) == FUNCTION_DECL ||
        TREE_CODE(decl) == CONST_DECL)
        return copy(decl);
    tree made = replacements[decl] = copy_node(decl);
    DECL_CHAIN(made) = NULL_TREE;
    TREE_TYPE(made) = copy_type(TREE_TYPE(decl));
    if (TREE_CODE(decl) == LABEL_DECL)
        LABEL_DECL_UID(made) = -1;
    if (TREE_CODE(decl) == TYPE_DECL) {
        DECL_ORIGINAL_TYPE(made) = NULL_TREE;
        DECL_IGNORED_P(made) = 1;
    }
    if (VAR_P(decl)) {
        DECL_SIZE(made) = copy(DECL_SIZE(decl));
        DECL_SIZE_UNIT(made) = copy(DECL_SIZE_UNIT(decl));
    }
    return made;
}

// Only the type of a variable-length array, or of a pointer to one, can differ in the copy.
tree Copier::copy_type(tree type)
{
    if (!type || !variably_modified_type_p(type, NULL_TREE))
        return type;
    if (replacements.count(type))
        return replacements[type];
    tree made = type;
    if (POINTER_TYPE_P(type) && copy_type(TREE_TYPE(type)) != TREE_TYPE(type)) {
        made =
            build_qualified_type(build_pointer_type(copy_type(TREE_TYPE(type))), TYPE_QUALS(type));
    } else if (TREE_CODE(type) == ARRAY_TYPE && any_part(TYPE_SIZE_UNIT(type), [&](tree part) {
                   return TREE_CODE(part) == SAVE_EXPR && !saved_outside.count(part);
               })) {
        made = build_distinct_type_copy(type);
        TYPE_NAME(made) = NULL_TREE;
        TREE_TYPE(made) = copy_type(TREE_TYPE(type));
        TYPE_SIZE(made) = copy(TYPE_SIZE(type));
        TYPE_SIZE_UNIT(made) = copy(TYPE_SIZE_UNIT(type));
        TYPE_DOMAIN(made) = build_distinct_type_copy(TYPE_DOMAIN(type));
        TYPE_MAX_VALUE(TYPE_DOMAIN(made)) = copy(TYPE_MAX_VALUE(TYPE_DOMAIN(type)));
    }
    return replacements[type] = made;
}

tree Copier::copy_block(tree block)
{
    tree variables = NULL_TREE;
    for (tree decl = BIND_EXPR_VARS(block); decl; decl = DECL_CHAIN(decl))
        if (VAR_P(decl) && !is_global_var(decl)) {
            replacements.erase(decl);
            variables = chainon(variables, copy_declaration(decl));
        }
    for (tree decl = variables; decl; decl = DECL_CHAIN(decl))
        if (DECL_HAS_VALUE_EXPR_P(decl)) // as the names in `auto [x, y]` have
            SET_DECL_VALUE_EXPR(decl, copy(DECL_VALUE_EXPR(decl)));
    tree made = build_block(variables, copy(BIND_EXPR_BODY(block)), EXPR_LOCATION(block));
    TREE_TYPE(made) = copy_type(TREE_TYPE(block));
    return made;
}

tree Copier::copy_expression(tree node)
{
    if (TREE_CODE(node) == DECL_EXPR || TREE_CODE(node) == TARGET_EXPR)
        copy_declaration(TREE_OPERAND(node, 0));
    if (tree decl = TREE_OPERAND_LENGTH(node) ? TREE_OPERAND(node, 0) : NULL_TREE;
        TREE_CODE(node) == DECL_EXPR && VAR_P(decl) && !is_global_var(decl))
        DECL_INITIAL(copy(decl)) = copy(DECL_INITIAL(decl));
    tree made = copy_node(node);
    TREE_TYPE(made) = copy_type(TREE_TYPE(node));
    for (int k = VL_EXP_CLASS_P(node); k < TREE_OPERAND_LENGTH(node); k++) {
        tree operand = TREE_OPERAND(made, k) = copy(TREE_OPERAND(node, k));
        if (operand && EXPR_P(operand) && !TREE_CONSTANT(operand))
            TREE_CONSTANT(made) = 0;
    }
    if (TREE_CODE(node) == ADDR_EXPR) {
        if (tree base = get_base_address(TREE_OPERAND(made, 0)); is_variable(base))
            TREE_ADDRESSABLE(base) = 1;
        recompute_tree_invariant_for_addr_expr(made);
    }
    if (TREE_CODE(node) == SAVE_EXPR || TREE_CODE(node) == TARGET_EXPR)
        replacements[node] = made;
    return made;
}

tree Copier::copy_plainly(tree node)
{
    if (TYPE_P(node))
        return copy_type(node);
    if (TREE_CODE(node) == BIND_EXPR)
        return copy_block(node);
    if (EXPR_P(node))
        return copy_expression(node);
    if (TREE_CODE(node) == STATEMENT_LIST) {
        tree list = alloc_stmt_list();
        for (tree statement : tsi_range(node))
            append_to_statement_list_force(copy(statement), &list);
        TREE_TYPE(list) = copy_type(TREE_TYPE(node));
        return list;
    }
    if (!contains(vector{CONSTRUCTOR, TREE_LIST, TREE_VEC, OMP_CLAUSE}, TREE_CODE(node)))
        return node;
    tree made = copy_node(node);
    if (TREE_CODE(node) == CONSTRUCTOR)
        CONSTRUCTOR_ELTS(made) = vec_safe_copy(CONSTRUCTOR_ELTS(node));
    if (TREE_CODE(node) == TREE_LIST || TREE_CODE(node) == OMP_CLAUSE)
        TREE_CHAIN(made) = TREE_CHAIN(node);
    for_each_part(made, [&](tree *part) { *part = copy(*part); });
    return made;
}

tree Copier::copy(tree node)
{
    if (!node || saved_outside.count(node))
        return node;
    if (auto known = replacements.find(node); known != replacements.end())
        return TREE_CODE(known->second) == INDIRECT_REF ? copy_node(known->second) : known->second;
    tree translated = translate(node);
    return translated ? translated : copy_plainly(node);
}

} // namespace offload
