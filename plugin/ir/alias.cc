// What can be said about two addresses from the IR alone.
#include "ir/alias.h"

#include "ir/library.h"
#include "ir/supplied.h"

namespace offload {
namespace {

constexpr int64_t FAR = int64_t(1) << 56; // farther than any object reaches

std::pair<int64_t, int64_t> range_of_offset(const Value *bytes)
{
    if (auto constant = as_integer(bytes))
        return {*constant, *constant};
    if (bytes->is(Op::binary, MULT_EXPR) && as_integer(bytes->args[1]) > 0 &&
        bytes->args[0]->op == Op::subscript)
        return {0, bytes->args[0]->size ? (bytes->args[0]->size - 1) * *as_integer(bytes->args[1])
                                        : FAR};
    if (bytes->op == Op::subscript)
        return {0, bytes->size ? bytes->size - 1 : FAR};
    return {-FAR, FAR};
}

// Whether the function and its callees write only their own variables.
bool is_pure_function(tree decl, std::set<tree> &seen)
{
    if (flags_from_decl_or_type(decl) & (ECF_CONST | ECF_PURE) || !seen.insert(decl).second)
        return true;
    if (!has_body(decl))
        return false;
    basic_block block;
    FOR_EACH_BB_FN(block, DECL_STRUCT_FUNCTION(decl))
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
            gimple *statement = gsi_stmt(at);
            if (!gimple_vdef(statement))
                continue;
            tree target = gimple_get_lhs(statement);
            if (target && TREE_CODE(target) != SSA_NAME &&
                !auto_var_in_fn_p(get_base_address(target), decl))
                return false;
            tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
            if (!is_gimple_assign(statement) && !(callee && is_pure_function(callee, seen)))
                return false;
        }
    return true;
}

// A call that returns a struct writes it to memory.
bool is_pure_call(const Value *value)
{
    static std::map<unsigned, bool> answers; // by DECL_UID
    if (value->op != Op::call || is_composite(TREE_TYPE(TREE_TYPE(value->node))))
        return false;
    auto [answer, is_new] = answers.insert({DECL_UID(value->node), false});
    if (std::set<tree> seen; is_new)
        answer->second = is_pure_function(value->node, seen);
    return answer->second;
}

} // namespace

Place place_of(Value *address)
{
    Place place = {resolved(address), 0, 0};
    while (place.base->is(Op::binary, POINTER_PLUS_EXPR)) {
        auto [least, most] = range_of_offset(resolved(place.base->args[1]));
        place = {resolved(place.base->args[0]),
                 std::clamp(place.least + std::clamp(least, -FAR, FAR), -FAR, FAR),
                 std::clamp(place.most + std::clamp(most, -FAR, FAR), -FAR, FAR)};
    }
    return place;
}

bool are_distinct_objects(const Value *a, const Value *b)
{
    auto is_named = [](const Value *base) { return base->op == Op::local || object_of(base); };
    auto is_from_outside = [](const Value *base) {
        return base->op == Op::input || base->op == Op::parameter;
    };
    return a != b && ((is_named(a) && is_named(b)) || is_temporary(a) || is_temporary(b) ||
                      (a->op == Op::local && is_from_outside(b)) ||
                      (b->op == Op::local && is_from_outside(a)));
}

// An array of no length is used to reach what follows it.
bool are_distinct_members(const Value *a, const Value *b)
{
    auto has_size = [](tree member) { return int_size_in_bytes(TREE_TYPE(member)) > 0; };
    return any_of(a->members, [&](tree x) {
        return any_of(b->members, [&](tree y) {
            return x != y && DECL_CONTEXT(x) == DECL_CONTEXT(y) &&
                   has_size(int_byte_position(x) <= int_byte_position(y) ? x : y);
        });
    });
}

bool offsets_may_overlap(Value *load, Value *store)
{
    Place a = place_of(load->args[0]), b = place_of(store->args[0]);
    int64_t written =
        store->op == Op::store ? store->size : as_integer(store->args[2]).value_or(FAR);
    return a.least < b.most + written && b.least < a.most + load->size;
}

bool may_clobber(Value *writer, Value *load)
{
    Value *read = place_of(load->args[0]).base;
    if (tree object = object_of(read);
        !writes_memory(writer) || is_pure_call(writer) || manages_heap(writer) ||
        has_hidden_state(writer) ||
        (object &&
         (TREE_CODE(object) == STRING_CST || (TREE_READONLY(object) && is_global_var(object)))))
        return false;
    if (writer->op != Op::store && writer->op != Op::copy && writer->op != Op::fill)
        return true;
    Value *written = place_of(writer->args[0]).base;
    if (read == written)
        return offsets_may_overlap(load, writer);
    return !are_distinct_objects(read, written) && !are_distinct_members(writer, load) &&
           alias_sets_conflict_p(writer->alias, load->alias);
}

bool may_clobber_in_any_trip(Value *writer, Value *load)
{
    const Value *base = place_of(load->args[0]).base;
    bool shares_moving_base = base->block && base->block->loop && writes_memory(writer) &&
                              !writer->args.empty() && place_of(writer->args[0]).base == base;
    return may_clobber(writer, load) ||
           (shares_moving_base && alias_sets_conflict_p(writer->alias, load->alias));
}

bool has_visible_effect(const Value *value)
{
    return has_effect(value) && !is_pure_call(value);
}

} // namespace offload
