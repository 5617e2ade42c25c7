// Splits a complex load and store.
#include "ir/parts.h"

#include "ir/alias.h"
#include "ir/inserter.h"
#include "ir/sources.h"

namespace offload {
namespace {

// `access`, but of one part.
Value *add_part(const Inserter &at, const Value *access, int part, Value *stored = nullptr)
{
    Value *address = at.offset(access->args[0], part * access->size / 2);
    Value *made =
        stored ? at.store(address, stored) : at.load(address, scalar_type(TREE_TYPE(access->type)));
    made->align = std::min<unsigned>(access->align, made->size);
    made->alias = access->alias;
    made->name = access->name;
    made->is_kept = access->is_kept;
    return made;
}

Value *part_of(const Inserter &at, Value *value, int part)
{
    return at.add(Op::unary, scalar_type(TREE_TYPE(value->type)), {value},
                  part ? IMAGPART_EXPR : REALPART_EXPR);
}

// Whether the value is the load's own part.
bool is_part(const Value *value, const Value *load, int part)
{
    return value->is(Op::unary, part ? IMAGPART_EXPR : REALPART_EXPR) && value->args[0] == load;
}

} // namespace

bool split_into_parts(Function &function, Value *store)
{
    Value *stored = store->args[1];
    if (!stored->is(Op::binary, COMPLEX_EXPR))
        return false;
    vector<const Value *> feeding = sources_in_iteration(stored, store);
    vector<Value *> values = function.values();
    auto found = std::find_if(values.begin(), values.end(), [&](Value *load) {
        return load->op == Op::load && load->args[0] == store->args[0] &&
               load->type == stored->type && contains(feeding, load);
    });
    if (found == values.end())
        return false;
    Value *load = *found;
    bool may_have_changed =
        any_between(load, store, [&](Value *other) { return may_clobber(other, load); });
    Inserter before(function, load), at(function, store);
    for (int part : {0, 1})
        if (!is_part(stored->args[part], load, part) || may_have_changed)
            add_part(at, store, part, stored->args[part]);
    erase_if(store->block->values, [&](Value *value) { return value == store; });
    load->replacement =
        before.add(Op::binary, load->type, {add_part(before, load, 0), add_part(before, load, 1)},
                   COMPLEX_EXPR);

    // With a conversion, GCC puts the parts together for one addition and takes them apart again.
    for (Value *sum : values)
        if (is_complex(sum->type) &&
            (sum->is(Op::binary, PLUS_EXPR) || sum->is(Op::binary, MINUS_EXPR)) &&
            contains(feeding, sum)) {
            Inserter here(function, sum);
            auto add = [&](int part) {
                return here.binary(sum->code, part_of(here, sum->args[0], part),
                                   part_of(here, sum->args[1], part));
            };
            sum->replacement = here.add(Op::binary, sum->type, {add(0), add(1)}, COMPLEX_EXPR);
        }
    function.apply_replacements();
    return true;
}

} // namespace offload
