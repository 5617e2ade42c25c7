// Turns locals into SSA values.
#include "ir/alias.h"
#include "ir/inserter.h"
#include "ir/simplify.h"

namespace offload {
namespace {

tree accessed_type(const Value *access)
{
    return access->op == Op::load ? access->type : access->args[1]->type;
}

bool is_full_integer(tree type)
{
    return TREE_CODE(type) == INTEGER_TYPE && type_has_mode_precision_p(type);
}

// As a test of the byte order does.  Both start at one address, and all targets are little-endian.
bool reads_low_part(const Value *access, const Value *whole)
{
    return access->op == Op::load && access->size < whole->size && is_full_integer(access->type) &&
           is_full_integer(accessed_type(whole));
}

// One scalar inside a local.
class Variable {
public:
    vector<Value *> accesses; // in order

    const Value *widest() const
    {
        return *std::max_element(accesses.begin(), accesses.end(),
                                 [](Value *a, Value *b) { return a->size < b->size; });
    }

    void promote(Function &owner, const Value *local)
    {
        function = &owner;
        type = accessed_type(widest());
        name = local->name;
        for (Value *access : accesses)
            if (access->op == Op::store)
                at_end[access->block] = access->args[1];
        if (function->is_region && !at_end.count(function->entry) && !function->loops.empty())
            at_start[function->loops[0]->header] = function->undefined(type);

        Value *held = nullptr;
        for (size_t k = 0; k < accesses.size(); k++) {
            if (k && accesses[k]->block != accesses[k - 1]->block)
                held = nullptr;
            if (accesses[k]->op == Op::store) {
                held = accesses[k]->args[1];
                held->is_kept = true;
            }
            Value *whole = held ? held : entering(accesses[k]->block);
            accesses[k]->replacement =
                Inserter(owner, accesses[k]).convert(whole, accessed_type(accesses[k]));
        }
        while (!unfilled.empty()) {
            Value *phi = unfilled.back();
            unfilled.pop_back();
            for (Block *predecessor : phi->block->predecessors)
                phi->args.push_back(at_end.count(predecessor) ? at_end[predecessor]
                                                              : entering(predecessor));
        }
    }

private:
    Function *function = nullptr;
    tree type = NULL_TREE;
    string name;
    std::map<const Block *, Value *> at_start, at_end;
    vector<Value *> unfilled;

    // Every join gets a phi.  Those that are not needed fold away.
    Value *entering(Block *block)
    {
        while (!at_start.count(block) && block->predecessors.size() == 1) {
            block = block->predecessors[0];
            if (at_end.count(block))
                return at_end[block];
        }
        Value *&value = at_start[block];
        if (!value && block->predecessors.empty())
            value = function->undefined(type);
        if (!value) {
            value = function->add_phi(block, type);
            value->name = name;
            value->location = accesses[0]->location;
            unfilled.push_back(value);
        }
        return value;
    }
};

struct Local {
    Value *address = nullptr;
    bool escapes = false;
    std::map<int64_t, Variable> parts; // by offset

    bool has_clean_parts() const
    {
        int64_t end = 0;
        for (const auto &[offset, part] : parts) {
            const Value *whole = part.widest();
            if (offset < end || !all_of(part.accesses, [&](Value *v) {
                    return accessed_type(v) == accessed_type(whole) || reads_low_part(v, whole);
                }))
                return false;
            end = offset + whole->size;
        }
        return true;
    }
};

} // namespace

bool scalarize(Function &function)
{
    std::map<int, Local> locals;
    for (Value *value : function.values())
        for (size_t k = 0; k < value->args.size(); k++) {
            Place place = place_of(value->args[k]);
            if (place.base->op != Op::local || (k == 0 && value->is(Op::binary, POINTER_PLUS_EXPR)))
                continue;
            Local &local = locals[place.base->id];
            local.address = place.base;
            if (k == 0 && (value->op == Op::load || value->op == Op::store) && place.is_fixed())
                local.parts[place.least].accesses.push_back(value);
            else
                local.escapes = true;
        }
    bool changed = false;
    for (auto &[id, local] : locals) {
        if (local.escapes || local.address->is_private_copy || !local.has_clean_parts())
            continue;
        for (auto &[offset, part] : local.parts)
            part.promote(function, local.address);
        changed = true;
    }
    function.apply_replacements();
    return changed;
}

} // namespace offload
