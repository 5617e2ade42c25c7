// Each rule changes one value in place, and leaves what it no longer needs for simplify to remove.
#include "region/spellings.h"

#include "analysis/carried.h"
#include "ir/graph.h"

namespace offload {
namespace {

class Respeller {
public:
    Respeller(Function &function, const Loop *loop)
        : function(function), loop(loop), users(find_users(function))
    {
    }

    bool respell(Value *value)
    {
        return extremum_of_integers(value) || extremum_beside_test(value) || complex_sum(value);
    }

private:
    Function &function;
    const Loop *loop;
    std::map<const Value *, vector<Value *>> users;

    bool is_variable(const Value *value) const
    {
        return value->op == Op::phi && value->block == loop->header;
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

    // In `part + a - b ...`, the operand that holds that part of a variable.
    Value **first_term(Value **sum, tree_code part)
    {
        if (users[*sum].size() != 1)
            return nullptr;
        if ((*sum)->is(Op::unary, part))
            return is_variable((*sum)->args[0]) ? sum : nullptr;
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
        if (!re || !im || (*re)->args[0] != (*im)->args[0])
            return false;
        Value *variable = (*re)->args[0];
        *re = *im =
            function.constant(const_unop(NEGATE_EXPR, (*re)->type, build_zero_cst((*re)->type)));
        Value *amount = function.make(Op::binary, value->type, value->args);
        amount->code = COMPLEX_EXPR;
        amount->block = value->block;
        auto &values = value->block->values;
        values.insert(std::find(values.begin(), values.end(), value), amount);
        return become(value, Op::binary, PLUS_EXPR, {variable, amount});
    }
};

} // namespace

bool respell_reductions(Function &function, const Loop *loop)
{
    Respeller respeller(function, loop);
    bool changed = false;
    for (Value *value : function.values())
        changed |= respeller.respell(value);
    return changed;
}

} // namespace offload
