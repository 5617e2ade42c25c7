// Gives each access one array, where a pointer that is written through is one of two.
//
//     p = c ? x : y;  p[i] = v;    =>    if (c) x[i] = v; else y[i] = v;
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/inserter.h"
#include "ir/sources.h"
#include "transform/transform.h"

namespace offload {
namespace {

enum { MOST_ACCESSES = 16 }; // each becomes a branch

vector<Value *> options_of(Value *base)
{
    if (base->op == Op::select)
        return {base->args[1], base->args[2]};
    return base->op == Op::phi && !is_header(base->block) && base->args.size() == 2
               ? base->args
               : vector<Value *>();
}

// True for the first option.
Value *test_of(Function &function, Value *base)
{
    if (base->op == Op::select)
        return base->args[0];
    Value *test = function.add_phi(base->block, bool_type());
    test->args = {function.integer(bool_type(), 1), function.integer(bool_type(), 0)};
    return test;
}

// The option is the same throughout the run, and it is computed only where it has been chosen.
Value *compute_again(Function &function, const Inserter &at, Value *value, const Block *place)
{
    if (!value->block || (value->block != place && dominates(value->block, place)))
        return value;
    Value *copy = function.copy(value, nullptr);
    for (Value *&arg : copy->args)
        arg = compute_again(function, at, arg, place);
    return at.insert(copy);
}

Value *rebase(const Inserter &at, Value *address, const Value *base, Value *option)
{
    return address == base
               ? option
               : at.binary(POINTER_PLUS_EXPR, rebase(at, address->args[0], base, option),
                           address->args[1]);
}

void split(Function &function, Value *access, Value *base, Value *test)
{
    Block *head = access->block, *rest = Inserter(function, access).split();
    erase_if(rest->values, [&](const Value *value) { return value == access; });
    head->test = test;
    vector<Value *> copies;
    for (Value *option : options_of(base)) {
        Block *arm = function.add_block();
        connect(head, arm);
        connect(arm, rest);
        Inserter at(function, arm, access->location);
        Value *copy = copies.emplace_back(function.copy(access, nullptr));
        copy->name = name_of_pointer(option);
        copy->args[0] =
            rebase(at, access->args[0], base, compute_again(function, at, option, base->block));
        at.insert(copy);
    }
    if (access->op != Op::load)
        return;
    Value *loaded = function.add_phi(rest, access->type);
    function.replace_uses(access, loaded);
    loaded->args = copies;
}

bool split_accesses_through(Nest &nest, Value *base)
{
    ScalarEvolution &evolution = nest.evolution();
    vector<Value *> options = options_of(base), accesses;
    auto is_fixed = [&](Value *option) {
        return evolution.is_fixed(evolution.value(option)) &&
               !any_of(sources(option), [](const Value *source) { return source->op == Op::phi; });
    };
    if (options.empty() || !all_of(options, is_fixed))
        return false;
    for (const Access &access : nest.accesses()) {
        if (access.base != base)
            continue;
        // The parts of an update must stay together, in case it has to be atomic.
        if ((access.value->op != Op::load && access.value->op != Op::store) ||
            belongs_to_update(nest.updates(), access.value) ||
            place_of(access.address).base != base || evolution.is_from_data(access.offset) ||
            !evolution.mentions_index(access.offset, nest.loop()))
            return false;
        accesses.push_back(access.value);
    }
    if (accesses.size() > MOST_ACCESSES)
        return false;
    Value *test = test_of(nest.function, base);
    for (Value *access : accesses) {
        split(nest.function, access, base, test);
        analyse_graph(nest.function);
    }
    return true;
}

} // namespace

MaybeDiagnostic split_base_choices(Nest &nest)
{
    while (nest.rewrite([&] {
        return any_of(nest.accesses(), [&](const Access &access) {
            return access.writes() && split_accesses_through(nest, access.base);
        });
    })) {
    }
    return {};
}

} // namespace offload
