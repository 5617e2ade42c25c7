// Lifts memory references into byte addresses, loads and stores.
#include "langhooks.h"
#include "lift/lifter.h"

namespace offload {
namespace {

struct Leaf {
    int64_t offset;
    tree type;
};

// The scalars of a small aggregate.  False if it has too many, or unions or bit-fields.
bool find_leaves(tree type, int64_t at, vector<Leaf> &leaves)
{
    enum { MOST = 24 };
    if (scalar_type(type)) {
        leaves.push_back({at, type});
        return leaves.size() <= MOST;
    }
    int64_t size = int_size_in_bytes(type);
    if ((TREE_CODE(type) == ARRAY_TYPE || has_parts(type)) && size >= 0) {
        tree item = has_parts(type) ? part_type(type) : TREE_TYPE(type);
        for (int64_t k = 0, step = int_size_in_bytes(item); k < size; k += step)
            if (!find_leaves(item, at + k, leaves))
                return false;
        return true;
    }
    if (TREE_CODE(type) != RECORD_TYPE || size < 0)
        return false;
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
        if (TREE_CODE(field) == FIELD_DECL && DECL_SIZE(field) &&
            (DECL_BIT_FIELD_TYPE(field) ||
             !find_leaves(TREE_TYPE(field), at + int_byte_position(field), leaves)))
            return false;
    return true;
}

// Empty if the reference goes through a union, a bit-field or a change of type.
vector<tree> members_of(tree reference)
{
    vector<tree> members;
    for (; handled_component_p(reference); reference = TREE_OPERAND(reference, 0)) {
        if (TREE_CODE(reference) == ARRAY_REF)
            continue;
        tree member =
            TREE_CODE(reference) == COMPONENT_REF ? TREE_OPERAND(reference, 1) : NULL_TREE;
        if (!member || DECL_BIT_FIELD(member) || TREE_CODE(DECL_CONTEXT(member)) != RECORD_TYPE)
            return {};
        members.push_back(member);
    }
    return members;
}

// In C++, its functions and types follow in the same list.
bool is_last_member(tree field)
{
    for (tree next = DECL_CHAIN(field); next; next = DECL_CHAIN(next))
        if (TREE_CODE(next) == FIELD_DECL && DECL_SIZE(next) && !DECL_ARTIFICIAL(next))
            return false;
    return true;
}

bool is_bit_field(tree reference)
{
    return TREE_CODE(reference) == BIT_FIELD_REF ||
           (TREE_CODE(reference) == COMPONENT_REF && DECL_BIT_FIELD(TREE_OPERAND(reference, 1)));
}

// Whether it takes whole bytes out of a vector or a 128-bit integer.
bool is_lane(tree reference)
{
    return TREE_CODE(reference) == BIT_FIELD_REF &&
           has_parts(TREE_TYPE(TREE_OPERAND(reference, 0))) &&
           tree_to_shwi(TREE_OPERAND(reference, 2)) % BITS_PER_UNIT == 0 &&
           tree_int_cst_equal(TREE_OPERAND(reference, 1), TYPE_SIZE(TREE_TYPE(reference)));
}

int bit_count(tree reference)
{
    return (int)tree_to_shwi(TREE_CODE(reference) == BIT_FIELD_REF
                                 ? TREE_OPERAND(reference, 1)
                                 : DECL_SIZE(TREE_OPERAND(reference, 1)));
}

unsigned alignment_of(tree reference)
{
    return std::max(get_object_alignment(reference) / BITS_PER_UNIT, 1U);
}

// Whether the name is loaded from memory, and then only stored.
bool is_only_moved(tree name)
{
    if (TREE_CODE(name) != SSA_NAME || !gimple_assign_load_p(SSA_NAME_DEF_STMT(name)) ||
        TREE_CODE(gimple_assign_rhs1(SSA_NAME_DEF_STMT(name))) != MEM_REF)
        return false;
    use_operand_p use;
    imm_use_iterator at;
    FOR_EACH_IMM_USE_FAST(use, at, name)
    if (gimple *user = USE_STMT(use);
        !is_gimple_debug(user) &&
        !(gimple_assign_single_p(user) && TREE_CODE(gimple_assign_lhs(user)) == MEM_REF &&
          gimple_bb(user) == gimple_bb(SSA_NAME_DEF_STMT(name))))
        return false;
    return true;
}

} // namespace

string name_of_reference(tree reference)
{
    for (; handled_component_p(reference); reference = TREE_OPERAND(reference, 0))
        if (tree member =
                TREE_CODE(reference) == COMPONENT_REF ? TREE_OPERAND(reference, 1) : NULL_TREE) {
            string name = name_of(member); // what a lambda captures is a member with a prefix
            return lang_GNU_CXX() && startswith(name.c_str(), "__") ? name.substr(2) : name;
        }
    return name_of(reference);
}

tree whole_bytes_of(tree reference)
{
    if (!is_bit_field(reference))
        return reference;
    tree whole = TREE_OPERAND(reference, 0);
    tree group = TREE_CODE(reference) == COMPONENT_REF
                     ? DECL_BIT_FIELD_REPRESENTATIVE(TREE_OPERAND(reference, 1))
                     : NULL_TREE;
    return group ? build3(COMPONENT_REF, TREE_TYPE(group), whole, group, TREE_OPERAND(reference, 2))
                 : whole_bytes_of(whole);
}

bool may_hold_pointer(tree type)
{
    if (TREE_CODE(type) == ARRAY_TYPE)
        return may_hold_pointer(TREE_TYPE(type));
    if (!RECORD_OR_UNION_TYPE_P(
            type)) // a pointer can also be copied as an integer, or byte by byte
        return POINTER_TYPE_P(type) || VECTOR_TYPE_P(type) ||
               (INTEGRAL_TYPE_P(type) &&
                (TYPE_PRECISION(type) >= POINTER_SIZE || TYPE_PRECISION(type) == BITS_PER_UNIT));
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
        if (TREE_CODE(field) == FIELD_DECL && may_hold_pointer(TREE_TYPE(field)))
            return true;
    return false;
}

bool may_store_pointer(tree reference)
{
    if (may_hold_pointer(TREE_TYPE(reference)))
        return true;
    for (; handled_component_p(reference); reference = TREE_OPERAND(reference, 0))
        if (tree whole = TREE_TYPE(TREE_OPERAND(reference, 0));
            TREE_CODE(whole) == UNION_TYPE && may_hold_pointer(whole))
            return true;
    // What is left of a short memcpy.
    return (TREE_CODE(reference) == MEM_REF || TREE_CODE(reference) == TARGET_MEM_REF) &&
           TYPE_REF_CAN_ALIAS_ALL(TREE_TYPE(TREE_OPERAND(reference, 1)));
}

Value *Lifter::make_local(tree type, const string &name)
{
    Value *local = function.make(Op::local, ptr_type_node);
    local->size = std::max<int64_t>(int_size_in_bytes(type), 1);
    local->align = TYPE_ALIGN_UNIT(type);
    local->name = name;
    return local;
}

// An iterator lives in memory, since its operators take its address.  The region counts with a
// copy instead, which simplifying takes apart.  The host reads what it starts with.
void Lifter::copy_iterators()
{
    for (tree iterator : iterators_of(outer, *source)) {
        vector<Leaf> leaves;
        if (!find_leaves(TREE_TYPE(iterator), 0, leaves))
            continue;
        Value *copy = frame->locals[iterator] = make_local(TREE_TYPE(iterator), name_of(iterator));
        for (Leaf leaf : leaves) {
            tree type = scalar_type(leaf.type);
            tree part = build2(MEM_REF, type, build_fold_addr_expr(iterator),
                               build_int_cst(build_pointer_type(char_type_node), leaf.offset));
            access(Op::store, leaf.type, {offset(copy, size(leaf.offset)), function.input(part)},
                   NULL_TREE);
        }
    }
}

Value *Lifter::offset(Value *address, Value *bytes)
{
    return as_integer(bytes) == 0 ? address
                                  : binary(POINTER_PLUS_EXPR, address, convert(bytes, size_type()));
}

Value *Lifter::variable_address(tree decl)
{
    bool automatic = (VAR_P(decl) && !is_global_var(decl)) || TREE_CODE(decl) == PARM_DECL ||
                     TREE_CODE(decl) == RESULT_DECL;
    if (automatic && (frame->locals.count(decl) || is_iteration_variable(decl))) {
        Value *&local = frame->locals[decl];
        if (!local) {
            local = make_local(TREE_TYPE(decl), name_of(decl));
            local->align = std::max<unsigned>(local->align, DECL_ALIGN_UNIT(decl));
        }
        return local;
    }
    if (varpool_node *node = VAR_P(decl) && !automatic ? varpool_node::get(decl) : nullptr;
        node && node->alias && node->analyzed)
        decl = node->ultimate_alias_target()->decl;
    if (VAR_P(decl) && (DECL_HARD_REGISTER(decl) || (!outer && DECL_THREAD_LOCAL_P(decl))))
        return opaque(ptr_type_node, "the thread's own variable " + quoted(name_of(decl)));
    return function.input(build1(ADDR_EXPR, build_pointer_type(TREE_TYPE(decl)), decl));
}

// A size or offset that GCC gives either as a constant or, for a VLA, in units of alignment.
Value *Lifter::scaled(tree explicit_size, int64_t unit, tree constant_size)
{
    if (explicit_size)
        return binary(MULT_EXPR, convert(operand(explicit_size), size_type()), size(unit));
    return TREE_CODE(constant_size) == INTEGER_CST ? operand(constant_size)
                                                   : opaque(sizetype, "a type of unknown size");
}

// An address that is only taken may be that of the array's end.
Value *Lifter::element_address(tree reference, bool may_be_end)
{
    tree array = TREE_OPERAND(reference, 0), element = TREE_TYPE(reference);
    Value *index = operand(TREE_OPERAND(reference, 1));
    if (!index->type)
        return opaque(ptr_type_node, index->problem);
    index = convert(index, size_type());
    // An array inside a struct is not indexed out of bounds; a trailing one may be longer.
    if (TREE_CODE(array) == COMPONENT_REF && TREE_CODE(TREE_OPERAND(reference, 1)) != INTEGER_CST &&
        !AGGREGATE_TYPE_P(element)) {
        int64_t bytes = int_size_in_bytes(TREE_TYPE(array)), step = int_size_in_bytes(element);
        index = emit(Op::subscript, size_type(), {index});
        if (!is_last_member(TREE_OPERAND(array, 1)) &&
            TREE_CODE(TREE_TYPE(TREE_OPERAND(array, 0))) == RECORD_TYPE && bytes > 0 && step > 0)
            index->size = bytes / step + may_be_end;
    }
    Value *step =
        scaled(TREE_OPERAND(reference, 3), TYPE_ALIGN_UNIT(element), TYPE_SIZE_UNIT(element));
    return offset(address_of(array), binary(MULT_EXPR, index, step));
}

Value *Lifter::address_of(tree reference)
{
    if (is_lane(reference))
        return offset(address_of(TREE_OPERAND(reference, 0)),
                      size(tree_to_shwi(TREE_OPERAND(reference, 2)) / BITS_PER_UNIT));
    if (TREE_CODE(reference) != STRING_CST && !host_memory &&
        (TREE_CODE(reference) == SSA_NAME || is_gimple_min_invariant(reference)))
        return spill(reference);
    switch (TREE_CODE(reference)) {
    case MEM_REF:
        if (!ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(reference))))
            return opaque(ptr_type_node, "an access to another address space");
        return offset(operand(TREE_OPERAND(reference, 0)),
                      size(mem_ref_offset(reference).force_shwi().to_constant()));
    case COMPONENT_REF: {
        tree field = TREE_OPERAND(reference, 1);
        Value *start = scaled(TREE_OPERAND(reference, 2), DECL_OFFSET_ALIGN(field) / BITS_PER_UNIT,
                              DECL_FIELD_OFFSET(field));
        return offset(offset(address_of(TREE_OPERAND(reference, 0)), start),
                      size(tree_to_shwi(DECL_FIELD_BIT_OFFSET(field)) / BITS_PER_UNIT));
    }
    case ARRAY_REF:
        return element_address(reference);
    case REALPART_EXPR:
    case VIEW_CONVERT_EXPR:
        return address_of(TREE_OPERAND(reference, 0));
    case IMAGPART_EXPR:
        return offset(address_of(TREE_OPERAND(reference, 0)),
                      size(int_size_in_bytes(TREE_TYPE(reference))));
    case STRING_CST:
        return function.input(
            build1(ADDR_EXPR, build_pointer_type(TREE_TYPE(reference)), reference));
    case VAR_DECL:
    case PARM_DECL:
    case RESULT_DECL:
    case FUNCTION_DECL:
        return variable_address(reference);
    default:
        return opaque(ptr_type_node,
                      "the address of " + quoted(get_tree_code_name(TREE_CODE(reference))));
    }
}

// A load or store.  `reference` says what is known about it; without one, nothing is.
Value *Lifter::access(Op op, tree type, vector<Value *> args, tree reference)
{
    Value *value = emit(op, op == Op::load ? scalar_type(type) : NULL_TREE, std::move(args));
    value->size = int_size_in_bytes(type);
    value->moves_pointers =
        op == Op::store && (may_hold_pointer(type) || (reference && may_store_pointer(reference)));
    if (reference) {
        value->align = alignment_of(reference);
        value->alias = get_alias_set(reference);
        value->members =
            value->alias && flag_strict_aliasing ? members_of(reference) : vector<tree>();
        value->name = name_of_reference(reference);
        if (startswith(value->name.c_str(), "_M_"))
            value->name = frame->object;
        value->node = value->alias == get_alias_set(type) ? type : NULL_TREE;
    }
    return value;
}

static const char REVERSED[] = "a value in reversed byte order";

Value *Lifter::load(tree reference)
{
    tree_code code = TREE_CODE(reference);
    tree type = TREE_TYPE(reference),
         inner = handled_component_p(reference) ? TREE_OPERAND(reference, 0) : NULL_TREE;
    bool is_in_register = inner && TREE_CODE(inner) != STRING_CST &&
                          (TREE_CODE(inner) == SSA_NAME || is_gimple_min_invariant(inner));
    if (is_in_register && is_split(inner) && is_lane(reference) &&
        scalar_type(type) == scalar_type(part_type(TREE_TYPE(inner))))
        return parts_of(inner)[tree_to_shwi(TREE_OPERAND(reference, 2)) / bit_count(reference)];
    if (is_in_register && !is_split(inner)) {
        Value *whole = operand(inner);
        if (code == BIT_FIELD_REF && is_integer(whole->type) && is_integer(scalar_type(type)))
            return convert(with(RSHIFT_EXPR, whole, tree_to_shwi(TREE_OPERAND(reference, 2))),
                           scalar_type(type));
        if (!whole->type || code == BIT_FIELD_REF || code == ARRAY_REF)
            return opaque(type, whole->type ? "a part of a register" : whole->problem);
        if (code != VIEW_CONVERT_EXPR)
            return emit(Op::unary, scalar_type(type), {whole}, code);
        Value *bits = is_pointer(whole->type) ? convert(whole, size_type()) : whole;
        return emit(Op::bitcast, is_pointer(type) ? size_type() : scalar_type(type), {bits});
    }
    if (reverse_storage_order_for_component_p(reference))
        return opaque(type, REVERSED);
    if (is_bit_field(reference) && !is_lane(reference))
        return load_bits(reference);
    return access(Op::load, type, {address_of(reference)}, reference);
}

void Lifter::store(tree reference, Value *value)
{
    if (!value->type)
        opaque(NULL_TREE, value->problem, true);
    else if (reverse_storage_order_for_component_p(reference))
        opaque(NULL_TREE, REVERSED, true);
    else if (is_bit_field(reference) && !is_lane(reference))
        store_bits(reference, value);
    else
        access(Op::store, TREE_TYPE(reference), {address_of(reference), value}, reference);
}

// A bit-field that spans bytes goes in one access to its whole group, which can then be atomic.  If
// that is not an aligned integer, it goes a byte at a time.  Neither touches another member.
Lifter::BitPlace Lifter::place_bits(tree reference)
{
    tree byte = scalar_type(unsigned_char_type_node);
    if (TREE_CODE(reference) != COMPONENT_REF) {
        int64_t bit = tree_to_shwi(TREE_OPERAND(reference, 2));
        return {offset(address_of(TREE_OPERAND(reference, 0)), size(bit / BITS_PER_UNIT)), byte,
                (int)(bit % BITS_PER_UNIT)};
    }
    tree field = TREE_OPERAND(reference, 1), group = whole_bytes_of(reference),
         unit = TREE_TYPE(group);
    int start = (int)(tree_to_shwi(DECL_FIELD_BIT_OFFSET(field)) % BITS_PER_UNIT);
    if (start + bit_count(reference) <= BITS_PER_UNIT || !DECL_BIT_FIELD_REPRESENTATIVE(field) ||
        TREE_OPERAND(reference, 2) || !INTEGRAL_TYPE_P(unit) || !scalar_type(unit) ||
        alignment_of(group) < int_size_in_bytes(unit))
        return {address_of(reference), byte, start};
    return {address_of(group), scalar_type(unit),
            (int)(int_bit_position(field) - int_bit_position(TREE_OPERAND(group, 1)))};
}

// `first_bit` is the field's number for the unit's lowest bit.
Value *Lifter::access_unit(Op op, const BitPlace &place, int first_bit, Value *stored)
{
    vector<Value *> args = {offset(place.address, size((first_bit + place.start) / BITS_PER_UNIT))};
    if (stored)
        args.push_back(stored);
    Value *value = access(op, place.unit, args, NULL_TREE);
    value->align = value->size;
    value->moves_pointers = false;
    return value;
}

Value *Lifter::load_bits(tree reference)
{
    BitPlace place = place_bits(reference);
    int count = bit_count(reference);
    Value *bits = size(0);
    for (int at = -place.start; at < count; at += TYPE_PRECISION(place.unit))
        bits =
            binary(BIT_IOR_EXPR, bits,
                   binary(at < 0 ? RSHIFT_EXPR : LSHIFT_EXPR,
                          convert(access_unit(Op::load, place, at), size_type()), size(abs(at))));
    tree type = TREE_TYPE(reference);
    if (!INTEGRAL_TYPE_P(type))
        return opaque(type, "a part of a vector");
    return convert(convert(bits, build_nonstandard_integer_type(count, TYPE_UNSIGNED(type))),
                   scalar_type(type));
}

void Lifter::store_bits(tree reference, Value *value)
{
    BitPlace place = place_bits(reference);
    int count = bit_count(reference), width = TYPE_PRECISION(place.unit);
    uint64_t all = UINT64_MAX >> (64 - width);
    auto masked = [&](Value *unit, uint64_t mask) {
        return binary(BIT_AND_EXPR, unit, function.integer(place.unit, (int64_t)mask));
    };
    for (int at = -place.start; at < count; at += width) {
        uint64_t mask = (all << std::max(-at, 0)) & (all >> std::max(at + width - count, 0));
        Value *unit = convert(
            binary(at < 0 ? LSHIFT_EXPR : RSHIFT_EXPR, convert(value, size_type()), size(abs(at))),
            place.unit);
        if (mask != all)
            unit = binary(BIT_IOR_EXPR, masked(unit, mask),
                          masked(access_unit(Op::load, place, at), ~mask));
        access_unit(Op::store, place, at, unit);
    }
}

// With no `from`, fills with zeros.  Small aggregates go scalar by scalar, so that they can live in
// registers and their members can be told apart.  `references` are the sides that are not locals.
void Lifter::copy_aggregate(Value *to, Value *from, tree type, const vector<tree> &references)
{
    vector<Leaf> leaves;
    int64_t bytes = int_size_in_bytes(type);
    if (bytes < 0) {
        opaque(NULL_TREE, "a copy of a type of variable size", true);
        return;
    }
    unsigned align = least_bit_hwi(bytes | 8);
    for (tree reference : references)
        align = std::min(align, alignment_of(reference));
    // Through a union, or for memcpy, the type does not tell what is there.
    alias_set_type alias = get_alias_set(type);
    if (!all_of(references, [&](tree reference) { return get_alias_set(reference) == alias; }) ||
        !find_leaves(type, 0, leaves)) {
        Value *block = emit(
            from ? Op::copy : Op::fill, NULL_TREE,
            {to, from ? from : function.integer(scalar_type(integer_type_node), 0), size(bytes)});
        block->align = align;
        block->moves_pointers = may_hold_pointer(type);
        return;
    }
    auto describe = [&](Value *value, Leaf leaf) {
        value->align = leaf.offset ? std::min<unsigned>(align, least_bit_hwi(leaf.offset)) : align;
        bool is_wide = leaf.type == part_type(intTI_type_node); // its halves have no type in C
        value->alias = alias && !is_wide ? get_alias_set(leaf.type) : 0;
        value->node = leaf.type;
        return value;
    };
    vector<Value *> values;
    for (Leaf leaf : leaves)
        values.push_back(from ? describe(access(Op::load, leaf.type,
                                                {offset(from, size(leaf.offset))}, NULL_TREE),
                                         leaf)
                              : function.constant(build_zero_cst(leaf.type)));
    for (size_t k = 0; k < leaves.size(); k++)
        describe(access(Op::store, leaves[k].type, {offset(to, size(leaves[k].offset)), values[k]},
                        NULL_TREE),
                 leaves[k]);
}

void Lifter::assign_aggregate(tree target, tree from)
{
    Value *to = address_of(target);
    if (TREE_CODE(from) == CONSTRUCTOR) {
        copy_aggregate(to, nullptr, TREE_TYPE(target), {target});
    } else if (TREE_CODE(from) == STRING_CST &&
               TREE_STRING_LENGTH(from) < int_size_in_bytes(TREE_TYPE(target))) {
        copy_aggregate(to, nullptr, TREE_TYPE(target), {target});
        emit(Op::copy, NULL_TREE, {to, address_of(from), size(TREE_STRING_LENGTH(from))});
    } else {
        copy_aggregate(to, address_of(from), TREE_TYPE(target), {target, from});
    }
}

// GCC turns memcpy(to, from, 16) into the load and the store of one wide integer.  Its name then
// stands for the address of a copy.  Returns false for any other statement.
bool Lifter::move_wide_integer(gassign *assignment)
{
    tree target = gimple_assign_lhs(assignment), from = gimple_assign_rhs1(assignment),
         type = TREE_TYPE(target);
    if (!gimple_assign_single_p(assignment) || !INTEGRAL_TYPE_P(type) || scalar_type(type))
        return false;
    int64_t bytes = int_size_in_bytes(type);
    auto copy = [&](Value *to, Value *source) {
        emit(Op::copy, NULL_TREE, {to, source, size(bytes)})->moves_pointers = true;
        return to;
    };
    if (is_only_moved(target)) {
        frame->names[target] = copy(make_local(type, ""), address_of(from));
    } else if (is_only_moved(from) && frame->names.count(from)) {
        copy(address_of(target), operand(from));
    } else if (TREE_CODE(from) == INTEGER_CST && TREE_CODE(target) == MEM_REF &&
               !is_split(target)) {
        for (int64_t at = 0; at < bytes; at += sizeof(uint64_t))
            access(Op::store, size_type(),
                   {offset(address_of(target), size(at)),
                    size((int64_t)wi::extract_uhwi(wi::to_wide(from), at * BITS_PER_UNIT, 64))},
                   NULL_TREE);
    } else {
        return false;
    }
    return true;
}

} // namespace offload
