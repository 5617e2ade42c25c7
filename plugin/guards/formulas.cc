// Offers the device the assignments that host code makes between regions, so that it need not wait.
//
//     if (!(offload_v2_resident && offload_v2_assign({&u[0], {2, &u[1], *, &u[2], -}})))
//         u[0] = 2 * u[1] - u[2];
//
// The operations are those that are rounded exactly, so the result has the same bits on both sides.
#include "guards/guards.h"
#include "host/statements.h"
#include "ir/library.h"
#include "support/steps.h"

#include "tree-ssa-loop-ivopts.h"
#include "tree-ssa.h"

namespace offload {
namespace {

bool may_use_errno(gimple *statement)
{
    return is_gimple_call(statement) ||
           (gimple_assign_load_p(statement) &&
            alias_sets_conflict_p(get_alias_set(gimple_assign_rhs1(statement)),
                                  get_alias_set(integer_type_node)));
}

class Formula {
public:
    Formula(const HostCode &code, gassign *store) : code(code), store(store) {}

    bool find()
    {
        if (!is_cell(gimple_assign_lhs(store)) || stmt_could_throw_p(cfun, store))
            return false;
        find_window();
        words = {address_of(gimple_assign_lhs(store))};
        if (!add(gimple_assign_rhs1(store)) || words.size() > 1 + 2 * OFFLOAD_FORMULA_STEPS)
            return false;
        if (words.size() < 1 + 2 * OFFLOAD_FORMULA_STEPS)
            words.push_back(build_zero_cst(long_unsigned_type_node));
        // A root may set errno, so it must not move past what may use that.
        auto stays = std::find_if(window.begin(), window.end(), [&](gimple *other) {
            return !contains(members, other) && may_use_errno(other);
        });
        return std::none_of(stays, window.end(), [&](gimple *other) {
            return gimple_vdef(other) && contains(members, other);
        });
    }

    void offer()
    {
        for (gimple *member : members) {
            reset_debug_uses(member);
            gimple_stmt_iterator from = gsi_for_stmt(member), to = gsi_for_stmt(store);
            gsi_move_before(&from, &to);
        }
        Builder before = Builder::before(members.empty() ? store : members[0]);
        Builder inside = before.if_resident();
        tree formula = build_fold_addr_expr(inside.fill_kernel_args(words));
        tree is_done = inside.merge(inside.call(Entry::assign, {formula, site_literal(store)}),
                                    integer_zero_node);
        edge onward = single_succ_edge(Builder::after(store).block);
        before.unless_equal(is_done, integer_zero_node).leave_with(onward);
    }

private:
    const HostCode &code;
    gassign *store;
    vector<gimple *> window; // the statements before the store, backwards, that loads may move past
    vector<gimple *> members; // those that only serve it, in order
    vector<tree> words;       // of its struct offload_formula

    static tree address_of(tree reference) { return build_fold_addr_expr(unshare_expr(reference)); }

    bool is_cell(tree reference) const
    {
        return is_single_or_double(TREE_TYPE(reference)) && !is_gimple_val(reference) &&
               !TREE_THIS_VOLATILE(reference) &&
               !reverse_storage_order_for_component_p(reference) &&
               ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(reference))) &&
               TREE_CODE(reference) != BIT_FIELD_REF && !may_be_nonaddressable_p(reference) &&
               get_object_alignment(reference) >= TYPE_PRECISION(TREE_TYPE(reference)) &&
               code.is_guarded(reference);
    }

    void find_window()
    {
        enum { LONGEST = 64 };
        gimple_stmt_iterator at = gsi_for_stmt(store);
        for (gsi_prev_nondebug(&at); !gsi_end_p(at) && window.size() < LONGEST;
             gsi_prev_nondebug(&at)) {
            gimple *statement = gsi_stmt(at);
            if (!is_inert(statement) && (!is_gimple_assign(statement) || gimple_vdef(statement) ||
                                         gimple_has_side_effects(statement)))
                return;
            window.push_back(statement);
        }
    }

    void add_step(offload_step_kind kind, tree result, tree operand = NULL_TREE)
    {
        words.push_back(step_header(kind, result));
        words.push_back(operand ? operand : build_zero_cst(long_unsigned_type_node));
    }

    // Whether only this formula uses the value, and it may come from the device's data.
    bool is_own(tree value) const
    {
        gimple *definition = TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
        if (!definition || !contains(window, definition) || !has_single_use(value) ||
            !is_single_or_double(TREE_TYPE(value)))
            return false;
        if (is_gimple_call(definition) && !is_root(definition))
            return false;
        if (gimple_assign_load_p(definition))
            return is_cell(gimple_assign_rhs1(definition));
        vector<tree> operands = operands_of(definition);
        return kind_of(definition) &&
               all_of(operands,
                      [](tree operand) { return is_single_or_double(TREE_TYPE(operand)); }) &&
               any_of(operands, [&](tree operand) { return is_own(operand); });
    }

    static vector<tree> operands_of(gimple *statement)
    {
        if (is_root(statement))
            return {gimple_call_arg(statement, 0)};
        if (tree second = gimple_assign_rhs2(statement))
            return {gimple_assign_rhs1(statement), second};
        return {gimple_assign_rhs1(statement)};
    }

    static offload_step_kind kind_of(gimple *statement)
    {
        if (is_root(statement))
            return gimple_vdef(statement) ? OFFLOAD_STEP_ROOT_WITH_ERRNO : OFFLOAD_STEP_ROOT;
        return gimple_assign_rhs_code(statement) == ABS_EXPR
                   ? OFFLOAD_STEP_ABSOLUTE
                   : kind_of_step(as_a<gassign *>(statement), gimple_assign_rhs1(statement));
    }

    // Whether the host may round a product and a sum as one.
    static bool is_contracted(gimple *statement)
    {
        offload_step_kind kind = kind_of(statement);
        return (kind == OFFLOAD_STEP_ADD || kind == OFFLOAD_STEP_SUBTRACT) &&
               may_contract(TREE_TYPE(gimple_get_lhs(statement))) &&
               any_of(operands_of(statement), may_be_product);
    }

    // Inlining and folding may yet turn a parameter, or pow(x, 2), into one.
    static bool may_be_product(tree value)
    {
        gimple *definition = TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
        if (!definition)
            return false;
        if (is_gimple_call(definition))
            return !is_inert(definition) ||
                   library_name(gimple_call_fndecl(definition)).find("pow") != string::npos;
        if (!is_gimple_assign(definition))
            return true;
        tree_code operation = gimple_assign_rhs_code(definition);
        return operation == MULT_EXPR || ((operation == NEGATE_EXPR || operation == SSA_NAME) &&
                                          may_be_product(gimple_assign_rhs1(definition)));
    }

    bool add(tree value)
    {
        if (!is_gimple_val(value))
            return false;
        if (!is_own(value)) {
            add_step(OFFLOAD_STEP_PUSH, value, value);
            return true;
        }
        gimple *definition = SSA_NAME_DEF_STMT(value);
        if (gimple_assign_load_p(definition))
            add_step(OFFLOAD_STEP_LOAD, value, address_of(gimple_assign_rhs1(definition)));
        else if (!is_contracted(definition) &&
                 all_of(operands_of(definition), [&](tree operand) { return add(operand); }))
            add_step(kind_of(definition), value);
        else
            return false;
        members.push_back(definition);
        return true;
    }
};

// Where a region may come soon before and after: in a loop with a call that may launch, or anywhere
// in a function that has a region itself.
std::set<const GccLoop *> find_loops_around_launches(const vector<gimple *> &statements)
{
    std::set<const GccLoop *> loops;
    for (gimple *statement : statements)
        if (auto *call = dyn_cast<gcall *>(statement); call && call_may_launch(call))
            if (GccLoop *loop = gimple_bb(call)->loop_father;
                loop_outer(loop) || gimple_call_fndecl(call) == runtime_decl(Entry::run))
                loops.insert(loop);
    return loops;
}

bool file_tests_flags()
{
    return any_of(vector{"fetestexcept", "fegetexceptflag"}, [](const char *name) {
        return symtab_node::get_for_asmname(get_identifier(name));
    });
}

} // namespace

void offer_formulas(const HostCode &code)
{
    if (!code.may_launch || !allows_steps() || optimize_size || file_tests_flags())
        return;
    vector<gimple *> statements = statements_in(cfun);
    std::set<const GccLoop *> loops = find_loops_around_launches(statements);
    vector<Formula> formulas;
    for (gimple *statement : statements)
        if (auto *store = dyn_cast<gassign *>(statement);
            store && gimple_store_p(store) && loops.count(gimple_bb(store)->loop_father) &&
            !formulas.emplace_back(code, store).find())
            formulas.pop_back();
    if (formulas.empty())
        return;
    free_dominance_info(CDI_DOMINATORS);
    for (Formula &formula : formulas)
        formula.offer();
    finish_rewriting();
}

} // namespace offload
