// Tests the runtime's filter in line.
//
//     marks = offload_v2_resident ? offload_v2_resident[(node >> SHIFT) % SIZE] : 0;
//     if (marks & OFFLOAD_MARK_READ) offload_v2_touch(&node->key, ...);
//     key = node->key;
//     if (marks & OFFLOAD_MARK_WRITE) offload_v2_touch(&node->next, ...);
//     node->next = 0;
//
// Marks are added only when data goes to the device, so until then an old answer is safe.
#include "guards/filter.h"

#include "guards/guards.h"

namespace offload {
namespace {

bool is_within_mod_ref(tree size, int64_t offset = 0)
{
    return size && offset >= 0 && offset < OFFLOAD_FILTER_REACH && tree_fits_uhwi_p(size) &&
           tree_to_uhwi(size) <= (uint64_t)(OFFLOAD_FILTER_REACH - offset);
}

// `size`, unless it is null, is not a constant: one that is out of reach gets every mark.
tree look_up(Builder &builder, tree address, tree size)
{
    tree word = long_unsigned_type_node, byte = unsigned_char_type_node;
    tree filter = builder.value(runtime_decl(Entry::resident));
    Builder inside = builder.unless_equal(filter, null_pointer_node, Builder::Odds::even);
    tree page = fold_build2(RSHIFT_EXPR, word, fold_convert(word, address),
                            build_int_cst(integer_type_node, OFFLOAD_FILTER_SHIFT));
    tree index =
        fold_build2(BIT_AND_EXPR, word, page, build_int_cst(word, OFFLOAD_FILTER_SIZE - 1));
    tree marks = build2(MEM_REF, byte, fold_build_pointer_plus(filter, index),
                        build_int_cst(build_pointer_type(byte), 0));
    if (size) {
        tree far = fold_build2(GT_EXPR, boolean_type_node, fold_convert(word, size),
                               build_int_cst(word, OFFLOAD_FILTER_REACH));
        marks =
            build2(BIT_IOR_EXPR, byte, marks, build1(NEGATE_EXPR, byte, fold_convert(byte, far)));
    }
    return inside.merge(inside.value(marks), build_zero_cst(byte));
}

Builder if_among(Builder &builder, tree marks, unsigned mark)
{
    tree type = TREE_TYPE(marks);
    return builder.unless_equal(build2(BIT_AND_EXPR, type, marks, build_int_cst(type, mark)),
                                build_zero_cst(type));
}

// The start of the object of which the bytes are a member, if its marks cover them.
tree anchor_of(tree address, tree size)
{
    STRIP_NOPS(address);
    poly_int64 offset;
    tree base = TREE_CODE(address) == ADDR_EXPR
                    ? get_addr_base_and_unit_offset(TREE_OPERAND(address, 0), &offset)
                    : NULL_TREE;
    if (!base)
        return address;
    bool indirect = TREE_CODE(base) == MEM_REF;
    if (indirect)
        offset += mem_ref_offset(base).force_shwi();
    if (!is_within_mod_ref(size, offset.to_constant()))
        return address;
    return indirect ? TREE_OPERAND(base, 0) : build_fold_addr_expr(base);
}

} // namespace

Builder if_marked(Builder &builder, tree address, tree size, unsigned mark)
{
    bool is_near = is_within_mod_ref(size);
    if (!is_near && (!size || TREE_CONSTANT(size)))
        return builder.if_resident();
    Builder inside = makes_versions() ? builder.if_resident() : builder; // for one version alone
    Builder &tester = makes_versions() ? inside : builder;
    return if_among(tester, look_up(tester, address, is_near ? NULL_TREE : size), mark);
}

void SharedMarks::scan(const vector<gimple *> &statements, bool may_launch)
{
    calculate_dominance_info(CDI_DOMINATORS);
    basic_block block = nullptr;
    int stretch = 0;
    for (gimple *statement : statements) {
        auto *call = dyn_cast<gcall *>(statement);
        stretch += may_launch && gimple_bb(statement) != block;
        block = gimple_bb(statement);
        // The guards of such a call lie on both sides of it, so it has no place.
        if (call &&
            (call_may_launch(call) || gimple_call_fndecl(call) == runtime_decl(Entry::prepare)))
            stretch += may_launch;
        else
            places[statement] = {bb_dom_dfs_in(CDI_DOMINATORS, block),
                                 bb_dom_dfs_out(CDI_DOMINATORS, block), stretch};
    }
    free_dominance_info(CDI_DOMINATORS);
}

Builder SharedMarks::if_marked(Builder &builder, gimple *statement, tree address, tree size,
                               unsigned mark)
{
    if (makes_versions() || !places.count(statement) || !is_within_mod_ref(size))
        return offload::if_marked(builder, address, size, mark);
    Place here = places[statement];
    tree anchor = anchor_of(address, size);
    vector<LookUp> &alike = look_ups[iterative_hash_expr(anchor, here.stretch)];
    for (const LookUp &earlier : alike)
        if (earlier.place.stretch == here.stretch && earlier.place.first <= here.first &&
            earlier.place.last >= here.last && operand_equal_p(earlier.address, anchor, 0))
            return if_among(builder, earlier.marks, mark);
    alike.push_back({anchor, look_up(builder, anchor, NULL_TREE), here});
    return if_among(builder, alike.back().marks, mark);
}

} // namespace offload
