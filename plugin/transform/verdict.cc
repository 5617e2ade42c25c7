// A comparison picks the same winner in any order, but for three kinds of value:
//
//     m = m > e ? m : e      takes a NaN, and drops it again at the next value
//     -0.0                   ties with 0.0, and prints differently
//     if (e < m) m = e       with a wider e, may truncate it to a greater value
#include "transform/verdict.h"

#include "analysis/zeros.h"

namespace offload {

VerdictWord::VerdictWord(Function &function, location_t location)
    : local(function.make(Op::local, ptr_type_node))
{
    local->size = int_size_in_bytes(type());
    Inserter(function, function.entry, location).store(local, function.integer(type(), 0));
    Inserter end(function, function.exit, location);
    end.add(Op::output, NULL_TREE, {end.load(local, type())})->number = VERDICT_OUTPUT;
}

void VerdictWord::add(const Inserter &at, Value *bits) const
{
    at.store(local, at.binary(BIT_IOR_EXPR, at.load(local, type()), bits));
}

Value *fault_unless(Function &function, Value *test, const Inserter &at, offload_fault kind)
{
    Block *after = at.split(), *before = at.where(), *failure = function.add_block();
    before->test = test;
    connect(before, after);
    connect(before, failure);
    Value *fault = Inserter(function, failure, test->location).add(Op::fault, NULL_TREE, {});
    fault->number = kind;
    return fault;
}

void veto_unless(Nest &nest, Value *test, Value *user, const string &reason)
{
    fault_unless(nest.function, test, Inserter(nest.function, user), OFFLOAD_FAULT_VETO)->location =
        user->location;
    nest.vetoes.insert(reason);
}

static Value *compare_with_negative_zero(Function &function, const Inserter &at, tree_code relation,
                                         Value *value)
{
    int bits = TYPE_PRECISION(value->type);
    tree word = scalar_type(build_nonstandard_integer_type(bits, true));
    return at.compare(relation, at.add(Op::bitcast, word, {value}),
                      function.integer(word, (int64_t)(uint64_t(1) << (bits - 1))));
}

void veto_negative_zero(Nest &nest, Value *value, Value *user, const string &reason)
{
    Inserter at(nest.function, user);
    veto_unless(nest, compare_with_negative_zero(nest.function, at, NE_EXPR, value), user, reason);
}

namespace {

class ExtremumWatcher {
public:
    explicit ExtremumWatcher(Nest &nest) : nest(nest), function(nest.function) {}

    std::optional<VerdictWord> verdict;

    void watch(const Carried &variable, Value *comparison)
    {
        Value *rival = comparison->args[contains(variable.chain, comparison->args[0])];
        Inserter at = Inserter::after(function, comparison);
        string name = "'" + variable.phi->name + "'";
        if (variable.may_truncate) {
            raise(at, OFFLOAD_VETO, is_truncated(at, variable, rival));
            nest.vetoes.insert("a value does not fit in " + name);
        }
        if (!is_real(rival->type))
            return;
        for (Value *value : {rival, nest.loop()->initial(variable.phi)}) {
            if (value->op == Op::undefined)
                continue;
            if (variable.takes_nan) {
                raise(at, OFFLOAD_VETO, at.compare(UNORDERED_EXPR, value, value));
                nest.vetoes.insert(name + " meets a NaN");
            }
            if (!variable.has_position() && may_be_negative_zero(value, variable.phi->type)) {
                raise(at, OFFLOAD_NEGATIVE_ZERO,
                      compare_with_negative_zero(function, at, EQ_EXPR,
                                                 at.convert(value, variable.phi->type)));
                nest.vetoes.insert("the sign of a zero in " + name + " depends on the order");
            }
        }
    }

private:
    Nest &nest;
    Function &function;

    void raise(const Inserter &at, offload_verdict bit, Value *test)
    {
        if (!verdict)
            verdict.emplace(function, nest.request.source.location);
        tree type = VerdictWord::type();
        verdict->add(at, at.add(Op::select, type,
                                {test, function.integer(type, bit), function.integer(type, 0)}));
    }

    // A value beyond the end that the variable moves away from never wins.
    Value *is_truncated(const Inserter &at, const Carried &variable, Value *rival)
    {
        tree own = variable.phi->type, wide = rival->type;
        if (!int_fits_type_p(TYPE_MIN_VALUE(own), wide))
            return at.compare(NE_EXPR, rival, at.convert(at.convert(rival, own), wide));
        bool wants_least = variable.combiner == OFFLOAD_MIN ||
                           variable.combiner == OFFLOAD_FIRST_MIN ||
                           variable.combiner == OFFLOAD_LAST_MIN;
        return at.compare(wants_least ? LT_EXPR : GT_EXPR, rival,
                          function.constant(fold_convert(wide, wants_least ? TYPE_MIN_VALUE(own)
                                                                           : TYPE_MAX_VALUE(own))));
    }
};

} // namespace

bool watch_extrema(Nest &nest)
{
    ExtremumWatcher watcher(nest);
    for (const Carried &variable : classify_carried(nest.function, nest.evolution(), nest.loop()))
        if (variable.role == Role::combined)
            for (Value *comparison : variable.comparisons)
                watcher.watch(variable, comparison);
    return watcher.verdict.has_value();
}

} // namespace offload
