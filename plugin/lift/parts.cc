// Lifts the values that take several of the IR's: vectors and 128-bit integers.  Where GIMPLE views
// one as another type, it goes through a local.
#include "lift/lifter.h"

namespace offload {

tree part_type(tree type)
{
    return VECTOR_TYPE_P(type) ? TREE_TYPE(type) : size_type();
}

int part_count(tree type)
{
    return VECTOR_TYPE_P(type) ? (int)TYPE_VECTOR_SUBPARTS(type).to_constant() : 2;
}

tree part_reference(tree whole, int number)
{
    tree type = part_type(TREE_TYPE(whole));
    return build3(BIT_FIELD_REF, type, whole, TYPE_SIZE(type),
                  bitsize_int(number * tree_to_shwi(TYPE_SIZE(type))));
}

static bool is_odd_member(tree reference)
{
    return reverse_storage_order_for_component_p(reference) ||
           (TREE_CODE(reference) == COMPONENT_REF && DECL_BIT_FIELD(TREE_OPERAND(reference, 1)));
}

Parts Lifter::unknown_parts(tree type, const string &problem)
{
    return Parts(part_count(type), opaque(part_type(type), problem));
}

Parts Lifter::parts_of_name(tree name)
{
    tree type = TREE_TYPE(name), variable = SSA_NAME_VAR(name);
    if (frame->parts.count(name))
        return frame->parts[name];
    if (frame->names.count(name))
        return unknown_parts(type, frame->names[name]->problem);
    if (SSA_NAME_IS_DEFAULT_DEF(name) && frame->parts.count(variable))
        return frame->parts[variable];
    bool is_unset =
        SSA_NAME_IS_DEFAULT_DEF(name) && !(variable && TREE_CODE(variable) == PARM_DECL);
    Parts parts;
    for (int k = 0; k < part_count(type); k++) {
        parts.push_back(is_unset ? function.undefined(scalar_type(part_type(type)))
                                 : function.input(part_reference(name, k)));
        parts.back()->name = is_unset ? "" : name_of(variable);
    }
    return parts;
}

Parts Lifter::parts_of(tree node)
{
    tree type = TREE_TYPE(node), part = part_type(type);
    Parts parts;
    switch (TREE_CODE(node)) {
    case SSA_NAME:
        return parts_of_name(node);
    case INTEGER_CST:
        return {size((int64_t)wi::extract_uhwi(wi::to_wide(node), 0, 64)),
                size((int64_t)wi::extract_uhwi(wi::to_wide(node), 64, 64))};
    case VECTOR_CST:
        for (int k = 0; k < part_count(type); k++)
            parts.push_back(function.constant(vector_cst_elt(node, k)));
        return parts;
    case CONSTRUCTOR:
        for (unsigned k = 0; k < CONSTRUCTOR_NELTS(node); k++)
            for (Value *lane : values_of(CONSTRUCTOR_ELT(node, k)->value))
                parts.push_back(convert(lane, scalar_type(part)));
        parts.resize(part_count(type), function.constant(build_zero_cst(part)));
        return parts;
    default:
        break;
    }
    tree inner = TREE_CODE(node) == VIEW_CONVERT_EXPR ? TREE_OPERAND(node, 0) : NULL_TREE;
    if (inner && is_gimple_val(inner) && is_split(inner) &&
        part_count(TREE_TYPE(inner)) == part_count(type)) {
        for (Value *lane : parts_of(inner))
            parts.push_back(is_real(lane->type) == is_real(scalar_type(part))
                                ? convert(lane, scalar_type(part))
                                : emit(Op::bitcast, scalar_type(part), {lane}));
        return parts;
    }
    if (is_odd_member(node))
        return unknown_parts(type, "this member");
    return access_parts(address_of(node), type, node);
}

// Loads them, or with `stored`, stores them.  Without a reference, they lie in a local.
Parts Lifter::access_parts(Value *address, tree type, tree reference, const Parts &stored)
{
    tree part = part_type(type);
    Parts accesses;
    for (int k = 0; k < part_count(type); k++) {
        int64_t bytes = int_size_in_bytes(part), at = k * bytes;
        vector<Value *> args = {offset(address, size(at))};
        if (!stored.empty())
            args.push_back(stored[k]);
        Value *value = access(stored.empty() ? Op::load : Op::store, part, args, reference);
        value->align = reference ? std::min<int64_t>(value->align, bytes) : bytes;
        value->moves_pointers &= may_hold_pointer(part) || (reference && !value->alias);
        accesses.push_back(value);
    }
    return accesses;
}

void Lifter::define_parts(tree target, const Parts &parts)
{
    if (TREE_CODE(target) == SSA_NAME)
        frame->parts[target] = parts;
    else if (is_odd_member(target))
        opaque(NULL_TREE, "this member", true);
    else
        access_parts(address_of(target), TREE_TYPE(target), target, parts);
}

// The address of a copy of a register or a constant.
Value *Lifter::spill(tree node)
{
    Value *local = make_local(TREE_TYPE(node), "");
    if (is_split(node))
        access_parts(local, TREE_TYPE(node), NULL_TREE, parts_of(node));
    else if (Value *value = operand(node); value->type)
        store_at(local, 0, value);
    else
        return opaque(ptr_type_node, value->problem);
    return local;
}

// False unless the result has parts.
bool Lifter::assign_parts(gassign *assignment)
{
    tree target = gimple_assign_lhs(assignment);
    if (!is_split(target))
        return false;
    Parts parts = gimple_assign_single_p(assignment) ? parts_of(gimple_assign_rhs1(assignment))
                  : VECTOR_TYPE_P(TREE_TYPE(target)) ? vector_operation(assignment)
                                                     : wide_operation(assignment);
    if (auto lost =
            std::find_if(parts.begin(), parts.end(), [](Value *part) { return !part->type; });
        lost != parts.end())
        parts = unknown_parts(TREE_TYPE(target), (*lost)->problem);
    define_parts(target, parts);
    return true;
}

} // namespace offload
