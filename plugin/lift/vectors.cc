// Lifts operations on GCC's vector types, lane by lane.
#include "lift/lifter.h"

namespace offload {

// The mask's lanes number those of both vectors, modulo their count.
Parts Lifter::shuffle(gassign *assignment)
{
    Parts lanes = parts_of(gimple_assign_rhs1(assignment)), chosen;
    for (Value *lane : parts_of(gimple_assign_rhs2(assignment)))
        lanes.push_back(lane);
    for (Value *number : parts_of(gimple_assign_rhs3(assignment))) {
        if (auto known = as_integer(number)) {
            chosen.push_back(lanes[(uint64_t)*known % lanes.size()]);
            continue;
        }
        number = with(BIT_AND_EXPR, convert(number, size_type()), (int64_t)lanes.size() - 1);
        Value *lane = lanes[0];
        for (size_t k = 1; k < lanes.size(); k++)
            lane = select(compare(EQ_EXPR, number, size((int64_t)k)), lanes[k], lane);
        chosen.push_back(lane);
    }
    return chosen;
}

Parts Lifter::vector_operation(gassign *assignment)
{
    tree_code code = gimple_assign_rhs_code(assignment);
    tree type = TREE_TYPE(gimple_assign_lhs(assignment)), lane_type = TREE_TYPE(type);
    if (code == VEC_PERM_EXPR)
        return shuffle(assignment);
    vector<Parts> operands;
    vector<tree> types;
    for (unsigned k = 1; k < gimple_num_ops(assignment); k++) {
        tree node = gimple_op(assignment, k);
        bool is_vector = VECTOR_TYPE_P(TREE_TYPE(node));
        operands.push_back(is_vector ? values_of(node) : Parts(part_count(type), operand(node)));
        types.push_back(is_vector ? TREE_TYPE(TREE_TYPE(node)) : TREE_TYPE(node));
        if (!operands.back()[0]->type || (int)operands.back().size() != part_count(type))
            return unknown_parts(type, "this use of a vector");
    }
    if (code == BIT_INSERT_EXPR) {
        int64_t at =
            tree_to_shwi(gimple_assign_rhs3(assignment)) / tree_to_shwi(TYPE_SIZE(lane_type));
        operands[0][at] = convert(operands[1][0], scalar_type(lane_type));
        return operands[0];
    }
    Parts lanes;
    for (int lane = 0; lane < part_count(type); lane++) {
        vector<Value *> args;
        for (size_t k = 0; k < operands.size(); k++)
            args.push_back(code == VEC_COND_EXPR ? operands[k][lane]
                                                 : widened(operands[k][lane], types[k]));
        auto constant = [&](int number) {
            return function.integer(scalar_type(lane_type), number);
        };
        if (code == VEC_COND_EXPR)
            lanes.push_back(select(compare(NE_EXPR, args[0], function.integer(args[0]->type, 0)),
                                   args[1], args[2]));
        else if (TREE_CODE_CLASS(code) == tcc_comparison)
            lanes.push_back(select(compare(code, args[0], args[1]), constant(-1), constant(0)));
        else
            lanes.push_back(fitted(apply(code, lane_type, args), lane_type));
    }
    return lanes;
}

// __builtin_convertvector
void Lifter::convert_vector(gcall *statement)
{
    tree target = gimple_call_lhs(statement), from = gimple_call_arg(statement, 0);
    if (!target || !is_split(target) || !is_split(from)) {
        define(target, opaque(NULL_TREE, "this use of a vector"));
        return;
    }
    Parts lanes = parts_of(from);
    for (Value *&lane : lanes)
        lane = fitted(widened(lane, part_type(TREE_TYPE(from))), part_type(TREE_TYPE(target)));
    define_parts(target, lanes);
}

} // namespace offload
