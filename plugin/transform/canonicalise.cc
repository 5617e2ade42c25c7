// Each rule changes one value in place, and leaves what it no longer needs for simplify to remove.
#include "transform/canonicalise.h"

#include "analysis/carried.h"
#include "ir/graph.h"
#include "ir/inserter.h"

namespace offload {
namespace {

class Canonicaliser {
public:
    Canonicaliser(Function &function, const Loop *loop)
        : function(function), loop(loop), users(find_users(function))
    {
    }

    bool canonicalise(Value *value)
    {
        return extremum_of_integers(value) || extremum_beside_test(value) || nested_choice(value) ||
               change_of_sign(value) || parity(value) || narrowed_complex_step(value) ||
               complex_sum(value);
    }

private:
    Function &function;
    const Loop *loop;
    std::map<const Value *, vector<Value *>> users;

    bool is_variable(const Value *value) const
    {
        return value->op == Op::phi && value->block == loop->header;
    }

    // Whether it is a variable, or what choices and steps of a reduction have made of one.
    bool follows_variable(const Value *value) const
    {
        vector<const Value *> reached = {value};
        for (size_t k = 0; k < reached.size(); k++) {
            if (is_variable(reached[k]))
                return true;
            for (size_t m = 0; m < reached[k]->args.size(); m++)
                if ((is_choice(reached[k], m) || combiner_of(reached[k], m)) &&
                    !contains(reached, reached[k]->args[m]))
                    reached.push_back(reached[k]->args[m]);
        }
        return false;
    }

    static bool become(Value *value, Op op, tree_code code, vector<Value *> args)
    {
        value->op = op;
        value->code = code;
        value->args = std::move(args);
        return true;
    }

    // (int)fmax(m, k), where both are integers  =>  max(m, k)
    bool extremum_of_integers(Value *value)
    {
        const Value *call = value->op == Op::convert ? value->args[0] : nullptr;
        auto combiner = call ? combiner_of(call, 0) : std::nullopt;
        if (!(combiner >= OFFLOAD_MIN && combiner <= OFFLOAD_FMAX) || !is_integer(value->type) ||
            TYPE_PRECISION(value->type) >= TYPE_PRECISION(call->type) ||
            !all_of(call->args, [&](Value *arg) {
                return arg->op == Op::convert && arg->args[0]->type == value->type;
            }))
            return false;
        return become(value, Op::binary,
                      combiner == OFFLOAD_MIN || combiner == OFFLOAD_FMIN ? MIN_EXPR : MAX_EXPR,
                      {call->args[0]->args[0], call->args[1]->args[0]});
    }

    // if (e > m) at = i;  m = max(m, e);  =>  m = e > m ? e : m
    bool extremum_beside_test(Value *value)
    {
        if (!value->is(Op::binary, MIN_EXPR) && !value->is(Op::binary, MAX_EXPR))
            return false;
        size_t own = is_variable(value->args[1]);
        Value *old = value->args[own], *fresh = value->args[1 - own];
        for (Value *test : is_variable(old) ? users[old] : vector<Value *>()) {
            if (test->op != Op::compare || !contains(test->args, fresh) || !precedes(test, value))
                continue;
            auto kind = extremum_of(test, test->args[1] == old, true);
            if (kind && (kind == OFFLOAD_FIRST_MIN || kind == OFFLOAD_LAST_MIN) ==
                            (value->code == MIN_EXPR))
                return become(value, Op::select, ERROR_MARK, {test, fresh, old});
        }
        return false;
    }

    // m = e < m ? (c ? e : m) : m  =>  m = e < m & c ? e : m
    bool nested_choice(Value *value)
    {
        if (value->op != Op::select)
            return false;
        Value *test = value->args[0], *inner = value->args[1], *old = value->args[2];
        if (inner->op != Op::select || inner->args[2] != old ||
            (test->op != Op::compare && test->op != Op::unary) ||
            !any_of(test->args, [&](Value *side) { return follows_variable(side); }))
            return false;
        return become(value, Op::select, ERROR_MARK,
                      {Inserter(function, value).binary(BIT_AND_EXPR, test, inner->args[0]),
                       inner->args[1], old});
    }

    // if (c) sign = -sign;  =>  sign * -1
    bool change_of_sign(Value *value)
    {
        if (!value->is(Op::unary, NEGATE_EXPR) || is_complex(value->type) ||
            !is_variable(value->args[0]) || !all_of(users[value], [&](Value *user) {
                return contains(user->args, value->args[0]) &&
                       (user->op == Op::phi || user->op == Op::select);
            }))
            return false;
        return become(value, Op::binary, MULT_EXPR,
                      {value->args[0], function.constant(build_minus_one_cst(value->type))});
    }

    static bool is_zero_or_one(const Value *value)
    {
        return value->type == bool_type() || as_integer(value) == 1 ||
               (value->op == Op::convert && is_integer(value->args[0]->type) &&
                is_zero_or_one(value->args[0])) ||
               (value->is(Op::binary, BIT_AND_EXPR) && any_of(value->args, is_zero_or_one));
    }

    // odd ^= k & 1, odd = odd != c or odd = !odd, on a _Bool  =>  odd ^ c
    bool parity(Value *value)
    {
        vector<Value *> sides = value->args;
        if (value->is(Op::unary, BIT_NOT_EXPR) && value->type == bool_type() &&
            all_of(users[value],
                   [&](Value *user) {
                       return user->op == Op::phi ||
                              (user->op == Op::select && user->args[0] != value);
                   }) &&
            !users[value].empty())
            sides.push_back(function.integer(bool_type(), 1));
        else if (!value->is(Op::compare, NE_EXPR) || !is_integer(sides[0]->type))
            return false;
        else if (as_integer(sides[1]) == 0 && sides[0]->is(Op::binary, BIT_XOR_EXPR))
            sides = vector<Value *>(sides[0]->args);
        for (size_t own = 0; own < 2; own++) {
            Value *flag = sides[own]->op == Op::convert ? sides[own]->args[0] : sides[own];
            if (flag->type == bool_type() && follows_variable(flag) &&
                is_zero_or_one(sides[1 - own]))
                return become(
                    value, Op::binary, BIT_XOR_EXPR,
                    {flag, Inserter(function, value).convert(sides[1 - own], bool_type())});
        }
        return false;
    }

    // The complex value of another precision whose parts this one is made of, or null.
    static Value *converted_complex(const Value *value)
    {
        auto whole = [&](size_t k, tree_code part) {
            const Value *converted = value->args[k];
            return converted->op == Op::convert && converted->args[0]->is(Op::unary, part)
                       ? converted->args[0]->args[0]
                       : nullptr;
        };
        return value->is(Op::binary, COMPLEX_EXPR) &&
                       whole(0, REALPART_EXPR) == whole(1, IMAGPART_EXPR)
                   ? whole(0, REALPART_EXPR)
                   : nullptr;
    }

    // z += w, with a float z and a double w  =>  z + (float complex)w
    bool narrowed_complex_step(Value *value)
    {
        Value *step = converted_complex(value);
        for (size_t own = 0; step && step->op == Op::binary && own < 2; own++) {
            Value *variable = converted_complex(step->args[own]);
            if (!variable || variable->type != value->type || !combiner_of(step, own) ||
                !follows_variable(variable))
                continue;
            Inserter at(function, value);
            vector<Value *> parts;
            for (tree_code part : {REALPART_EXPR, IMAGPART_EXPR})
                parts.push_back(at.convert(
                    at.add(Op::unary, TREE_TYPE(step->type), {step->args[1 - own]}, part),
                    TREE_TYPE(value->type)));
            return become(value, Op::binary, step->code,
                          {variable, at.add(Op::binary, value->type, parts, COMPLEX_EXPR)});
        }
        return false;
    }

    // In `part + a - b ...`, the operand that holds that part of a variable.
    Value **first_term(Value **sum, tree_code part)
    {
        if (users[*sum].size() != 1)
            return nullptr;
        if ((*sum)->is(Op::unary, part))
            return follows_variable((*sum)->args[0]) ? sum : nullptr;
        if ((*sum)->op == Op::convert && is_real((*sum)->args[0]->type))
            return first_term((*sum)->args.data(), part);
        bool adds = (*sum)->is(Op::binary, PLUS_EXPR);
        Value **found = adds || (*sum)->is(Op::binary, MINUS_EXPR)
                            ? first_term((*sum)->args.data(), part)
                            : nullptr;
        return found || !adds ? found : first_term(&(*sum)->args[1], part);
    }

    // z += x with a real x, which GCC writes part by part  =>  z + complex(x, -0.0)
    bool complex_sum(Value *value)
    {
        if (!value->is(Op::binary, COMPLEX_EXPR))
            return false;
        Value **re = first_term(value->args.data(), REALPART_EXPR),
              **im = first_term(&value->args[1], IMAGPART_EXPR);
        if (!re || !im || (*re)->args[0] != (*im)->args[0] || (*re)->args[0]->type != value->type)
            return false;
        Value *variable = (*re)->args[0];
        *re = *im =
            function.constant(const_unop(NEGATE_EXPR, (*re)->type, build_zero_cst((*re)->type)));
        Value *amount =
            Inserter(function, value).add(Op::binary, value->type, value->args, COMPLEX_EXPR);
        return become(value, Op::binary, PLUS_EXPR, {variable, amount});
    }
};

} // namespace

bool canonicalise_reductions(Function &function, const Loop *loop)
{
    Canonicaliser canonicaliser(function, loop);
    bool changed = false;
    for (Value *value : function.values())
        changed |= canonicaliser.canonicalise(value);
    return changed;
}

} // namespace offload
