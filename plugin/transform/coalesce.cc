// Makes one loop of two that walk memory as one, if they sum into the same place.  A contraction
// over a batch of rows then has a single depth.
//
//     for (b = 0; b < B; b++)
//         for (t = 0; t < T; t++)              =>      for (n = 0; n < B * T; n++)
//             y[o] += x[b * T * C + t * C];                y[o] += x[n * C];
#include "analysis/materialise.h"
#include "ir/graph.h"
#include "transform/transform.h"

namespace offload {
namespace {

class Coalescer {
public:
    Coalescer(Nest &nest, const Loop *outer)
        : nest(nest), function(nest.function), evolution(nest.evolution()), outer(outer),
          inner(outer->children[0])
    {
    }

    bool applies() const
    {
        return is_plain(outer) && is_plain(inner) && sums() && outer->exit->phis().empty() &&
               all_of(
                   outer->blocks,
                   [&](const Block *block) {
                       return is_in_body(inner, block) ||
                              (all_of(block->values, is_harmless) &&
                               (block == outer->header || block == inner->header || !block->test));
                   }) &&
               all_of(nest.accesses(), [&](const Access &access) { return walks_on(access); });
    }

    void apply() const
    {
        location_t location = evolution.count(inner).test->location;
        Value *counters[] = {evolution.count(outer).counter, evolution.count(inner).counter};
        Inserter before(function, inner->preheader, location);
        Value *total =
            materialise(evolution, before,
                        evolution.apply(OFFLOAD_GREATER, evolution.count(outer).trips(), 0) *
                            evolution.count(inner).trips());
        Value *number = function.add_phi(inner->header, wide_type());
        number->args.resize(2, function.integer(wide_type(), 0));
        number->args[inner->header->index_of(inner->latch)] =
            Inserter(function, inner->latch, location)
                .binary(PLUS_EXPR, number, function.integer(wide_type(), 1));
        inner->header->test =
            Inserter(function, inner->header, location).compare(LT_EXPR, number, total);
        for (const Access &access : nest.accesses())
            if (Poly stride = stride_of(access, inner); stride != 0) {
                Inserter at(function, access.value);
                Value *bytes = at.binary(MULT_EXPR, number, materialise(evolution, at, stride));
                access.value->args[0] =
                    at.binary(POINTER_PLUS_EXPR, access.address, at.convert(bytes, size_type()));
            }
        for (Value *counter : counters)
            function.replace_uses(counter, counter->block->loop->initial(counter));
        remove_outer();
    }

private:
    Nest &nest;
    Function &function;
    ScalarEvolution &evolution;
    const Loop *outer, *inner;

    Poly stride_of(const Access &access, const Loop *loop) const
    {
        return access.offset.coefficient(*evolution.index(loop).as_atom());
    }

    // Whether it may run once in place of every trip of the outer loop, even if there is none.
    static bool is_harmless(const Value *value)
    {
        if (value->op == Op::load)
            return object_size(value->args[0]) >= value->size;
        return value->op < Op::load && value->code != TRUNC_DIV_EXPR &&
               value->code != TRUNC_MOD_EXPR;
    }

    // Whether it counts from 0 by 1, and its counter ends up in nothing but addresses.
    bool is_plain(const Loop *loop) const
    {
        const Count &count = evolution.count(loop);
        if (!count.known || loop->has_other_exits || loop->test != loop->header ||
            loop->body != loop->header->successors[0] || count.first != 0 ||
            !count.trips().facts.empty() || !can_materialise(evolution, count.trips()) ||
            evolution.value(count.counter) != evolution.index(loop) ||
            (loop->header->source && loop->header->source->standing != Standing::candidate) ||
            !all_of(loop->header->phis(),
                    [&](Value *phi) { return phi == count.counter || is_passed_on(phi); }))
            return false;
        vector<Value *> accesses = function.values();
        erase_if(accesses,
                 [](Value *value) { return value->op != Op::load && value->op != Op::store; });
        vector<Value *> reached = dependents(find_users(function), {count.counter}, accesses);
        return all_of(reached,
                      [&](Value *value) {
                          return value == count.counter ||
                                 (loop->contains(value) && value->op > Op::phi &&
                                  value->op < Op::load);
                      }) &&
               !any_of(accesses,
                       [&](Value *access) {
                           return (access->op == Op::store && contains(reached, access->args[1])) ||
                                  (!is_in_body(inner, access->block) &&
                                   contains(reached, access->args[0]));
                       }) &&
               !any_of(function.blocks, [&](Block *block) {
                   return block != loop->header && contains(reached, block->test);
               });
    }

    // A floating-point variable that only the inner loop changes.
    bool is_passed_on(Value *phi) const
    {
        if (phi->block == inner->header)
            return is_real(phi->type) && inner->initial(phi)->block == outer->header &&
                   outer->next(inner->initial(phi)) == phi;
        return is_real(phi->type) && outer->next(phi)->block == inner->header &&
               inner->initial(outer->next(phi)) == phi &&
               !any_of(find_users(function)[phi], [&](Value *user) {
                   return outer->contains(user) && user != outer->next(phi);
               });
    }

    bool sums() const
    {
        return inner->header->phis().size() > 1 ||
               any_of(nest.accesses(), [&](const Access &access) {
                   return nest.updates().count(access.value) && inner->contains(access.value) &&
                          !evolution.is_from_data(access.offset) && stride_of(access, inner) == 0;
               });
    }

    bool walks_on(const Access &access) const
    {
        if (!outer->contains(access.value))
            return true;
        Poly stride = stride_of(access, inner), jump = stride_of(access, outer);
        Poly rest = access.offset - stride * evolution.index(inner) - jump * evolution.index(outer);
        return (access.value->op == Op::load || access.value->op == Op::store) &&
               evolution.is_fixed(access.start) && !evolution.is_from_data(access.offset) &&
               access.offset.facts.empty() && !evolution.mentions_index(rest, outer) &&
               !evolution.mentions_index(rest, inner) && can_materialise(evolution, stride) &&
               jump == stride * evolution.count(inner).trips() &&
               (is_in_body(inner, access.block()) || evolution.fixed_load(access.value));
    }

    void remove_outer() const
    {
        Block *header = outer->header;
        for (Value *phi : header->phis())
            for (Value *user : function.values())
                if (!outer->contains(user))
                    std::replace(user->args.begin(), user->args.end(), phi, outer->next(phi));
        disconnect(header, outer->exit);
        disconnect(outer->latch, header);
        connect(outer->latch, outer->exit);
        header->source = nullptr;
    }
};

} // namespace

MaybeDiagnostic coalesce_loops(Nest &nest)
{
    while (nest.rewrite([&] {
        for (const Loop *loop : nest.function.loops)
            if (loop->parent && loop->children.size() == 1 && Coalescer(nest, loop).applies()) {
                Coalescer(nest, loop).apply();
                return true;
            }
        return false;
    })) {
    }
    return {};
}

} // namespace offload
