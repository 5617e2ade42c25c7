// Finds host code that only copies, swaps and fills, which the runtime can do on the device
// instead.
//
//     for (i = 0; i < n; i++) { u[i][0] = u[i][n - 2]; flux[i] = 0; }
//
// Nothing is computed, so the result has the same bits wherever it runs.
#include "guards/glue.h"

#include "guards/guards.h"
#include "host/statements.h"
#include "ir/graph.h"

namespace offload {
namespace {

enum { SMALLEST_BLOCK = 4096 };

// The byte that all of a constant's are, if there is one.
std::optional<int> repeated_byte(const Value *value, int64_t size)
{
    unsigned char bytes[16];
    if (value->op != Op::constant || !value->node ||
        native_encode_expr(value->node, bytes, sizeof bytes) != size ||
        std::count(bytes, bytes + size, bytes[0]) != size)
        return {};
    return bytes[0];
}

// Early optimisation lets later code reuse a bound that the loop's header computes.  Moves such a
// computation before the loop, and returns whether the value is now defined outside it.
bool hoist_invariant(tree value, GccLoop *loop)
{
    gimple *definition = TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
    if (!definition || !gimple_bb(definition) ||
        !flow_bb_inside_loop_p(loop, gimple_bb(definition)))
        return true;
    if (!is_gimple_assign(definition) || gimple_vuse(definition) ||
        gimple_bb(definition) != loop->header)
        return false;
    tree operand;
    ssa_op_iter operands;
    FOR_EACH_SSA_TREE_OPERAND(operand, definition, operands, SSA_OP_USE) {
        if (!hoist_invariant(operand, loop))
            return false;
    }
    gimple_stmt_iterator at = gsi_for_stmt(definition);
    gsi_move_to_bb_end(&at, loop_preheader_edge(loop)->src);
    return true;
}

// Whether stores, of this number, are all that later code can tell of the loop.
bool only_stores(GccLoop *loop, size_t count)
{
    auto_vec<edge> exits = get_loop_exit_edges(loop);
    if (exits.length() != 1)
        return false;
    edge exit = exits[0];
    for (gphi_iterator at = gsi_start_phis(exit->dest); !gsi_end_p(at); gsi_next(&at))
        if (!virtual_operand_p(gimple_phi_result(at.phi())) &&
            !hoist_invariant(PHI_ARG_DEF_FROM_EDGE(at.phi(), exit), loop))
            return false;
    for (gimple *statement : statements_of(loop)) {
        if (gimple_has_side_effects(statement) || is_gimple_call(statement) ||
            gimple_code(statement) == GIMPLE_ASM)
            return false;
        count -= gimple_vdef(statement) != NULL_TREE;
    }
    return count == 0;
}

struct Move {
    const Access *store, *load; // a fill has no load
};

// As in `t = a[i]; a[i] = b[i]; b[i] = t;`.
bool is_swap(const Move &a, const Move &b)
{
    auto reads_first = [](const Access *load, const Access *store) {
        return load && load->start == store->start && load->offset == store->offset &&
               load->width == store->width && load->block()->loop == store->block()->loop &&
               precedes(load->value, store->value);
    };
    return reads_first(a.load, b.store) && reads_first(b.load, a.store);
}

vector<offload_assignment> assignments_for(vector<Move> moves, Summary &summary)
{
    vector<offload_assignment> assignments;
    for (size_t k = 0; k < moves.size(); k++) {
        Move move = moves[k];
        unsigned flags = move.store->flags | OFFLOAD_CERTAIN;
        auto back = std::find_if(moves.begin() + (long)k + 1, moves.end(),
                                 [&](const Move &other) { return is_swap(move, other); });
        bool swaps = back != moves.end();
        if (swaps) {
            flags |= back->store->flags;
            moves.erase(back);
        }
        const Value *store = move.store->value;
        assignments.push_back(
            {summary.add_access(*move.store, flags),
             move.load ? summary.add_access(*move.load, move.load->flags | OFFLOAD_CERTAIN)
                       : OFFLOAD_NONE,
             move.load ? 0 : *repeated_byte(store->args[1], store->size), swaps});
    }
    return assignments;
}

bool is_block_in_memory(tree reference)
{
    tree base = get_base_address(reference);
    return TREE_CODE(base) == MEM_REF ||
           (VAR_P(base) && (TREE_ADDRESSABLE(base) || TREE_PUBLIC(base)));
}

} // namespace

vector<offload_assignment> find_assignments(GccLoop *loop, const vector<Access> &accesses,
                                            ScalarEvolution &evolution, Summary &summary,
                                            const Loop *outer)
{
    auto is_regular = [&](const Access &access) {
        return evolution.is_fixed(access.start) && access.start.facts.empty() &&
               !evolution.is_from_data(access.offset) && access.width.as_constant() &&
               is_certain(evolution, outer, {access.block()});
    };
    vector<Move> moves;
    for (const Access &store : accesses) {
        if (!store.writes())
            continue;
        const Value *stored = store.value->args[1];
        auto load = std::find_if(accesses.begin(), accesses.end(),
                                 [&](const Access &access) { return access.value == stored; });
        bool copies = load != accesses.end() && is_regular(*load) && load->width == store.width &&
                      load->block()->loop == store.block()->loop;
        if (!is_regular(store) || !(copies || repeated_byte(stored, store.value->size)))
            return {};
        moves.push_back({&store, copies ? &*load : nullptr});
    }
    if (moves.size() > OFFLOAD_MOST_ASSIGNMENTS || !only_stores(loop, moves.size()))
        return {};
    return assignments_for(moves, summary);
}

void call_for_block_assignment(gimple *statement)
{
    if (!gimple_assign_single_p(statement) || !gimple_store_p(statement) ||
        gimple_has_volatile_ops(statement) || stmt_ends_bb_p(statement))
        return;
    tree to = gimple_assign_lhs(statement), from = gimple_assign_rhs1(statement);
    int64_t size = int_size_in_bytes(TREE_TYPE(to));
    bool fills = TREE_CODE(from) == CONSTRUCTOR;
    if (size < SMALLEST_BLOCK || !AGGREGATE_TYPE_P(TREE_TYPE(to)) || !is_block_in_memory(to) ||
        TREE_CODE(from) == WITH_SIZE_EXPR || (!fills && !is_block_in_memory(from)))
        return;
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    auto address_of = [&](tree reference) {
        mark_addressable(reference);
        return force_gimple_operand_gsi(&at, build_fold_addr_expr(unshare_expr(reference)), true,
                                        NULL_TREE, true, GSI_SAME_STMT);
    };
    gcall *call = gimple_build_call(
        builtin_decl_explicit(fills ? BUILT_IN_MEMSET : BUILT_IN_MEMMOVE), 3, address_of(to),
        fills ? integer_zero_node : address_of(from), build_int_cst(size_type_node, size));
    gimple_move_vops(call, statement);
    gsi_replace(&at, call, true);
}

} // namespace offload
