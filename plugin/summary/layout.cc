// Turns C types into the runtime's layouts.
#include "summary/layout.h"

#include "ir/library.h"

namespace offload {
namespace {

string spell(ScalarEvolution &evolution, Value *pointer)
{
    if (pointer->op != Op::load)
        return name_of_pointer(pointer);
    Value *holder = evolution.base_of(pointer->args[0]);
    string outer = spell(evolution, holder), member = pointer->name;
    tree variable = object_of(holder);
    if (variable && POINTER_TYPE_P(TREE_TYPE(variable)))
        return outer;
    if (member.empty() || member == outer)
        return outer + "[]";
    return outer + (variable ? "." : "->") + member;
}

// What the pointer is declared to point to, or null.
tree declared_target(const Value *pointer)
{
    tree type = !pointer->node || TYPE_P(pointer->node) ? pointer->node : TREE_TYPE(pointer->node);
    return type && POINTER_TYPE_P(type) ? TREE_TYPE(type) : NULL_TREE;
}

// Whether the pointer is the address of a variable, which for a variable-length array is computed.
bool is_variable_address(const Value *pointer)
{
    tree node = pointer->op == Op::input ? pointer->node : NULL_TREE;
    gimple *origin = node && TREE_CODE(node) == SSA_NAME ? SSA_NAME_DEF_STMT(node) : nullptr;
    return object_of(pointer) || (origin && gimple_alloca_call_p(origin) &&
                                  gimple_call_alloca_for_var_p(as_a<gcall *>(origin)));
}

// The scalar that the access moves, or null if it moves bytes.
tree moved_type(const Access &access)
{
    const Value *value = access.value;
    if (value->op == Op::library && !is_print(value))
        return item_type(value->node,
                         std::find(value->args.begin(), value->args.end(), access.address) -
                             value->args.begin());
    return value->op == Op::load    ? value->type
           : value->op == Op::store ? value->args[1]->type
                                    : NULL_TREE;
}

// False where a cast has made the declaration say nothing of what is there.
bool agrees(tree declared, tree moved)
{
    tree item = strip_array_types(declared);
    if (RECORD_OR_UNION_TYPE_P(item))
        return COMPLETE_TYPE_P(item);
    return scalar_type(item) && (!moved || is_complex(item) || TYPE_MODE(item) == TYPE_MODE(moved));
}

} // namespace

Subject subject_of(ScalarEvolution &evolution, const Access &access)
{
    string spelling = spell(evolution, access.base);
    tree declared = declared_target(access.base), moved = moved_type(access);
    if (declared && agrees(declared, moved))
        return {spelling, TYPE_MAIN_VARIANT(declared), !is_variable_address(access.base)};
    return {spelling, moved ? moved : unsigned_char_type_node, true};
}

bool depends_on_order(const Function &function, const Value *value)
{
    if (!is_atomic(value))
        return false;
    return value->library->device_name.find("fetch") == string::npos ||
           any_of(function.values(), [&](Value *user) { return contains(user->args, value); }) ||
           any_of(function.blocks, [&](Block *block) { return block->test == value; });
}

offload_layout Layouts::array_of(tree element)
{
    offload_layout layout = {};
    layout.kind = OFFLOAD_LAYOUT_ARRAY;
    layout.parts = data.array(vector{of(element)});
    layout.part_count = 1;
    return layout;
}

// Bit-fields go by the byte, which has the name of the first one in it.
void Layouts::add_bit_field(tree field, vector<offload_layout> &members)
{
    int64_t first = int_bit_position(field), end = first + tree_to_shwi(DECL_SIZE(field));
    for (int64_t bit = first; DECL_NAME(field) && bit < end; bit++) {
        if (members.empty() || members.back().offset != bit / BITS_PER_UNIT) {
            members.push_back(of(unsigned_char_type_node));
            members.back().name = data.text(name_of(field));
            members.back().offset = bit / BITS_PER_UNIT;
            members.back().unused_bits = UCHAR_MAX;
        }
        members.back().unused_bits &= ~(1 << bit % BITS_PER_UNIT);
    }
}

// The runtime takes the first member that holds a byte, so a union's floating members come first.
vector<offload_layout> Layouts::members_of(tree record)
{
    vector<offload_layout> members;
    for (tree field = TYPE_FIELDS(record); field; field = DECL_CHAIN(field)) {
        if (TREE_CODE(field) != FIELD_DECL || TREE_CODE(byte_position(field)) != INTEGER_CST)
            continue;
        if (DECL_BIT_FIELD_TYPE(field)) {
            add_bit_field(field, members);
            continue;
        }
        offload_layout member = of(TREE_TYPE(field));
        member.name = DECL_NAME(field) ? data.text(name_of(field)) : nullptr;
        member.offset = int_byte_position(field);
        bool leads =
            TREE_CODE(record) == UNION_TYPE && FLOAT_TYPE_P(strip_array_types(TREE_TYPE(field)));
        members.insert(leads ? members.begin() : members.end(), member);
    }
    return members;
}

offload_layout Layouts::of(tree type)
{
    if (types.count(type))
        return types[type];
    offload_layout layout = {};
    bool is_open_ended = false;
    if (RECORD_OR_UNION_TYPE_P(type)) {
        vector<offload_layout> members = members_of(type);
        is_open_ended = !members.empty() && members.back().size == 0;
        layout.kind = OFFLOAD_LAYOUT_RECORD;
        layout.parts = data.array(members);
        layout.part_count = (int)members.size();
    } else if (!scalar_type(type)) {
        layout =
            array_of(TREE_CODE(type) == ARRAY_TYPE ? TREE_TYPE(type) : unsigned_char_type_node);
    } else {
        layout.kind = is_pointer(type) ? OFFLOAD_LAYOUT_POINTER : OFFLOAD_LAYOUT_NUMBER;
        layout.type = runtime_type(type);
    }
    layout.size = is_open_ended ? 0 : std::max<int64_t>(int_size_in_bytes(type), 0);
    return types[type] = layout;
}

const offload_layout *Layouts::of(const Subject &subject)
{
    const offload_layout *&known =
        subjects[{subject.spelling, subject.type, subject.is_array_of_type}];
    if (!known) {
        offload_layout layout =
            subject.is_array_of_type ? array_of(subject.type) : of(subject.type);
        layout.name = data.text(subject.spelling);
        known = data.array(vector{layout});
    }
    return known;
}

} // namespace offload
