// The forms that take several steps from the old value to the new.  Each matcher says why its form
// commutes.
#include "analysis/carried.h"
#include "analysis/flow.h"
#include "ir/alias.h"
#include "ir/graph.h"
#include "legality/forms.h"

namespace offload {
namespace {

// Through conversions between integers that keep at least so many low bits.
Value *unconverted(Value *value, int bits)
{
    while (value->op == Op::convert && is_integer(value->type) &&
           is_integer(value->args[0]->type) && TYPE_PRECISION(value->type) >= bits &&
           TYPE_PRECISION(value->args[0]->type) >= bits)
        value = value->args[0];
    return value;
}

class Matcher {
public:
    Matcher(ScalarEvolution &evolution, const Flow &flow, const vector<Value *> &stores)
        : evolution(evolution), function(evolution.function), flow(flow), stores(stores),
          old(flow.steps[0]), fresh(stores[0]->args[1]), form{Form::repeated, stores, old}
    {
    }

    std::optional<Form> match()
    {
        form.flags = flow.flags;
        form.has_companions = flow.has_companions;
        bool applies_one_function = is_one_function();
        if (applies_one_function && stores.size() == 1 && !flow.has(fresh)) {
            form.kind = Form::marking;
            form.parameter = fresh;
            return flow.branches.empty() ? std::nullopt : std::optional(form);
        }
        form.needs_cas_loop = true;
        if (is_pointer(old->type) || any_of(stores, [&](Value *store) {
                return any_between(old, store, has_visible_effect);
            }))
            return {};
        bool is_direct = stores.size() == 1 && flow.branches.empty() && flow.has(fresh);
        bool matches = is_direct && (is_combining() ||
                                     (is_integer(old->type) &&
                                      (is_field() || is_bit() || is_saturating() || is_modular())));
        return matches || applies_one_function ? std::optional(form) : std::nullopt;
    }

private:
    ScalarEvolution &evolution;
    Function &function;
    const Flow &flow;
    const vector<Value *> &stores;
    Value *old, *fresh;
    Form form;

    int bits() const { return TYPE_PRECISION(old->type); }

    bool found(Form::Kind kind, offload_combiner combiner, Value *parameter = nullptr)
    {
        form.kind = kind;
        form.combiner = combiner;
        form.parameter = parameter;
        return true;
    }

    // Iterations differ only in whether they apply the function, so only their number counts.
    bool is_one_function() const
    {
        bool only_guards = stores.size() == 1 && flow.guards_of(stores[0]) &&
                           !any_of(flow.steps, [](Value *step) { return step->op == Op::phi; });
        auto is_given = [&](Value *arg) { return flow.has(arg) || is_uniform(evolution, arg); };
        auto is_conjunction = [&](const Value *step) {
            return only_guards && step->op == Op::binary && step->type == bool_type() &&
                   !any_of(flow.steps, [&](Value *user) {
                       return contains(user->args, step) &&
                              (user->code != step->code || user == fresh);
                   });
        };
        auto chooses_by_iteration = [&](const Block *block) {
            return block->test && !is_given(block->test) && dominates(old->block, block) &&
                   any_of(stores, [&](Value *store) { return block->order < store->block->order; });
        };
        return std::all_of(flow.steps.begin() + 1, flow.steps.end(),
                           [&](Value *step) {
                               return all_of(step->args, is_given) ||
                                      (step != fresh && is_conjunction(step));
                           }) &&
               all_of(stores, [&](Value *store) { return is_given(store->args[1]); }) &&
               (only_guards || !any_of(function.blocks, chooses_by_iteration));
    }

    // peak = peaks[k]; for (...) peak = fmax(peak, x); peaks[k] = peak;  It is a reduction.
    bool is_combining()
    {
        std::set<offload_combiner> combiners;
        for (auto step = flow.steps.begin() + 1; step != flow.steps.end(); ++step) {
            const vector<Value *> &args = (*step)->args;
            size_t members = 0;
            for (size_t k = 0; k < args.size(); k++)
                if (is_choice(*step, k) ? !flow.has(args[k]) : flow.has(args[k])) {
                    auto combiner = combiner_of(*step, k);
                    if (members++ || (!combiner && !keeps_variable(*step, old->type)))
                        return false;
                    if (combiner)
                        combiners.insert(*combiner);
                }
        }
        if (combiners.size() != 1)
            return false;
        offload_combiner combiner = *combiners.begin();
        bool compares = combiner == OFFLOAD_MIN || combiner == OFFLOAD_MAX;
        form.compares_unsigned = compares && is_integer(old->type) && TYPE_UNSIGNED(old->type);
        return (!compares ||
                all_of(flow.steps, [&](Value *step) { return step->type == old->type; })) &&
               found(Form::combining, combiner);
    }

    // If `fresh` is `old & keep | rest`: those two.
    std::optional<std::pair<Value *, Value *>> split_insertion() const
    {
        Value *whole = unconverted(fresh, bits());
        for (size_t k = 0; k < 2 && whole->is(Op::binary, BIT_IOR_EXPR); k++)
            if (Value *kept = unconverted(whole->args[k], bits());
                kept->is(Op::binary, BIT_AND_EXPR))
                for (size_t m = 0; m < 2; m++)
                    if (unconverted(kept->args[m], bits()) == old && !flow.has(kept->args[1 - m]))
                        return std::pair(kept->args[1 - m], whole->args[1 - k]);
        return {};
    }

    // Through a shift by `distance`, which may have been left out if that is 0.
    static Value *unshifted(Value *value, tree_code code, int distance)
    {
        if (value->is(Op::binary, BIT_IOR_EXPR) && as_integer(value->args[0]) == 0)
            value = value->args[1];
        bool shifts =
            (value->is(Op::binary, code) || (!distance && (value->is(Op::binary, LSHIFT_EXPR) ||
                                                           value->is(Op::binary, RSHIFT_EXPR)))) &&
            as_integer(value->args[1]) == distance;
        return shifts ? value->args[0] : distance ? nullptr : value;
    }

    // The low bits of a sum, a product or a bitwise operation depend only on those of its operands.
    // So a field is combined like a variable of its own, and other fields are left alone.
    bool is_field()
    {
        auto parts = split_insertion();
        if (!parts || !as_integer(parts->first))
            return false;
        uint64_t mask = zext_hwi(~*as_integer(parts->first), bits());
        int start = ctz_hwi(mask), width = popcount_hwi(mask);
        Value *inserted = parts->second;
        if (!mask || mask >> start != zext_hwi(-1, width))
            return false;
        if (auto constant = as_integer(inserted);
            constant && !zext_hwi(*constant & ~mask, bits())) {
            form.mask = mask;
            return found(Form::field, OFFLOAD_LAST, inserted);
        }
        if (!inserted->is(Op::binary, BIT_AND_EXPR) || !as_integer(inserted->args[1]) ||
            zext_hwi(*as_integer(inserted->args[1]), bits()) != mask)
            return false;
        if (is_uniform(evolution, inserted)) {
            form.mask = mask;
            return found(Form::field, OFFLOAD_LAST, inserted);
        }
        Value *step = unshifted(unconverted(inserted->args[0], start + width), LSHIFT_EXPR, start);
        step = step ? unconverted(step, width) : nullptr;
        for (size_t k = 0; step && step->op == Op::binary && k < 2; k++) {
            auto combiner = combiner_of(step, k);
            Value *unit = unshifted(unconverted(step->args[k], width), RSHIFT_EXPR, start);
            if (combiner && combiner != OFFLOAD_MIN && combiner != OFFLOAD_MAX && unit &&
                unconverted(unit, start + width) == old && !flow.has(step->args[1 - k])) {
                form.mask = mask;
                return found(Form::field, *combiner);
            }
        }
        return false;
    }

    // Iterations that have different bits do not meet at all.
    bool is_bit()
    {
        auto parts = split_insertion();
        Value *keep = parts ? unconverted(parts->first, bits()) : nullptr;
        if (!keep || !keep->is(Op::unary, BIT_NOT_EXPR) || flow.has(parts->second))
            return false;
        Value *mask = unconverted(keep->args[0], bits()),
              *inserted = unconverted(parts->second, bits());
        if (!mask->is(Op::binary, LSHIFT_EXPR) || !inserted->is(Op::binary, LSHIFT_EXPR) ||
            mask->args[1] != inserted->args[1])
            return false;
        Value *truth = unconverted(inserted->args[0], 1);
        if ((truth->type != bool_type() || TYPE_PRECISION(inserted->args[0]->type) == 1) &&
            !(truth->is(Op::binary, BIT_AND_EXPR) && as_integer(truth->args[1]) == 1))
            return false;
        form.only_bit = find_bit(evolution, stores[0], mask);
        return form.only_bit && found(Form::bit, OFFLOAD_LAST);
    }

    // If the step combines the old value with an operand: requires of both, and of `limit`, that
    // they lie in [0, most], so that no order of the steps can overflow.
    bool confine(Value *step, Value *limit, const wide_int &most)
    {
        tree type = step->type;
        size_t own = flow.has(step->args[1]);
        Value *before = step->args[own];
        if (flow.has(step->args[1 - own]) || !is_uniform(evolution, limit) || limit->type != type ||
            (before->op == Op::convert ? before->args[0] : before) != old ||
            TYPE_PRECISION(type) < bits())
            return false;
        tree top = wide_int_to_tree(type, most);
        if (tree_int_cst_lt(TYPE_MAX_VALUE(old->type), top))
            form.at_least.emplace_back(
                function.constant(fold_convert(type, TYPE_MAX_VALUE(old->type))), limit);
        for (Value *value : {before, step->args[1 - own], limit}) {
            form.at_least.emplace_back(value, function.integer(type, 0));
            form.at_least.emplace_back(function.constant(top), value);
        }
        return true;
    }

    static wide_int greatest(tree type) { return wi::to_wide(TYPE_MAX_VALUE(type)); }

    // Amounts that are not negative reach the limit in any order, or in none.
    bool is_saturating()
    {
        Value *least = unconverted(fresh, bits());
        for (size_t k = 0; k < 2 && least->is(Op::binary, MIN_EXPR); k++)
            if (Value *sum = least->args[k];
                sum->is(Op::binary, PLUS_EXPR) && flow.has(sum) &&
                confine(sum, least->args[1 - k], wi::lrshift(greatest(sum->type), 1)))
                return found(Form::saturating, OFFLOAD_SUM, least->args[1 - k]);
        return false;
    }

    // Remainders of numbers that are not negative form a ring.
    bool is_modular()
    {
        Value *rest = unconverted(fresh, bits());
        Value *step = rest->is(Op::binary, TRUNC_MOD_EXPR) ? rest->args[0] : nullptr;
        if (!step || (!step->is(Op::binary, PLUS_EXPR) && !step->is(Op::binary, MULT_EXPR)))
            return false;
        int spare_bits = step->code == PLUS_EXPR ? 1 : TYPE_PRECISION(step->type) / 2;
        return confine(step, rest->args[1], wi::lrshift(greatest(step->type), spare_bits)) &&
               found(Form::modular, *combiner_of(step, 0), rest->args[1]);
    }
};

} // namespace

std::optional<Form> match_read_modify_write(ScalarEvolution &evolution, const Flow &flow,
                                            const vector<Value *> &stores)
{
    return Matcher(evolution, flow, stores).match();
}

// The position must be e % width, and the word's number e / width.
std::optional<Access> find_bit(ScalarEvolution &evolution, Value *store, Value *mask)
{
    int width = (int)store->size * BITS_PER_UNIT;
    mask = unconverted(mask, width);
    if (!mask->is(Op::binary, LSHIFT_EXPR) || as_integer(mask->args[0]) != 1)
        return {};
    Poly position = evolution.at(unconverted(mask->args[1], BITS_PER_UNIT), store->block);
    auto number = position.as_atom();
    if (!number || evolution.atom(*number).kind != Atom::operation)
        return {};
    Atom atom = evolution.atom(*number);
    if (atom.b != (atom.op == OFFLOAD_REMAINDER ? width : atom.op == OFFLOAD_MASK ? width - 1 : -1))
        return {};
    Access access = describe_access(evolution, store, store->args[0], 1, OFFLOAD_WRITE);
    for (const Poly &word : {evolution.apply(OFFLOAD_DIVIDE, atom.a, width),
                             evolution.apply(OFFLOAD_SHIFT_RIGHT, atom.a, exact_log2(width))})
        if (Poly rest = access.offset - word * store->size; evolution.is_fixed(rest)) {
            access.offset = (rest * BITS_PER_UNIT + atom.a).assuming(position.facts);
            return access;
        }
    return {};
}

} // namespace offload
