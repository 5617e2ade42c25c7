// Undoes blocking for registers, which hides both parallelism and contractions.
//
//     for (i = 0; i < n; i += 4) {                   for (i = 0; i < n; i++) {
//         for (r = 0; r < 4; r++) s[r] = 0;              s = 0;
//         for (k...)                          =>         for (k...)
//             for (r...) s[r] += f(i + r, k);                s += f(i, k);
//         for (r...) y[i + r] = s[r];                    y[i] = s;
//     }                                              }
//
// Each row keeps the order of its own statements, so this is right if the rows are independent.
#include "analysis/materialise.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "restructure/restructure.h"

namespace offload {
namespace {

enum { LARGEST_BLOCK = 64 };

class Unjammer {
public:
    explicit Unjammer(const Nest &nest)
        : nest(nest), evolution(nest.evolution()), outer(nest.loop()), count(evolution.count(outer))
    {
        if (count.known)
            rows = evolution.progression(count.counter, outer)->step.as_constant().value_or(0);
        for (const Loop *loop : nest.function.loops)
            if (const Count &own = evolution.count(loop);
                loop->parent && own.known && own.trips() == rows && own.first == 0 &&
                own.counter == loop->header->values[0] &&
                evolution.value(own.counter) == evolution.index(loop) && is_in_an_address(loop))
                row_loops.push_back(loop);
    }

    bool applies()
    {
        return rows > 1 && rows <= LARGEST_BLOCK && !row_loops.empty() &&
               is_integer(count.counter->type) && TYPE_OVERFLOW_UNDEFINED(count.counter->type) &&
               can_materialise(evolution, count.trips()) &&
               outer->body == outer->header->successors[0] && only_places(outer) &&
               all_of(row_loops,
                      [&](const Loop *loop) {
                          return only_places(loop) && row_loop_around(loop->preheader) == nullptr;
                      }) &&
               all_of(nest.function.values(),
                      [&](Value *value) {
                          return !has_effect(value) || value->op == Op::output ||
                                 (value->op == Op::store && row_loop_around(value->block));
                      }) &&
               all_of(nest.accesses(), [&](const Access &access) { return follows_row(access); });
    }

    void apply(Function &function) const
    {
        Value *counter = count.counter;
        const Loop *loop = counter->block->loop;
        Inserter before(function, loop->preheader, count.test->location),
            header(function, loop->header, count.test->location);
        Value *end = before.binary(PLUS_EXPR, before.convert(loop->initial(counter), wide_type()),
                                   materialise(evolution, before, count.trips() * rows));
        loop->header->test = header.compare(LT_EXPR, header.convert(counter, wide_type()), end);
        counter->args[loop->header->index_of(loop->latch)] =
            Inserter(function, loop->latch, count.test->location)
                .binary(PLUS_EXPR, counter, function.integer(counter->type, 1));
        for (const Loop *row_loop : row_loops) {
            Value *row = evolution.count(row_loop).counter;
            const Loop *once = row->block->loop;
            function.replace_uses(row, function.integer(row->type, 0));
            disconnect(once->header, once->exit);
            disconnect(once->latch, once->header);
            connect(once->latch, once->exit);
        }
    }

private:
    const Nest &nest;
    ScalarEvolution &evolution;
    const Loop *outer;
    const Count &count;
    int64_t rows = 0;
    vector<const Loop *> row_loops;
    std::map<const Value *, Poly> local_strides;

    Poly stride_of(const Access &access, const Loop *loop) const
    {
        return access.offset.coefficient(*evolution.index(loop).as_atom());
    }

    bool is_in_an_address(const Loop *loop) const
    {
        return any_of(nest.accesses(),
                      [&](const Access &access) { return stride_of(access, loop) != 0; });
    }

    const Loop *row_loop_around(const Block *block) const
    {
        for (const Loop *loop : row_loops)
            if (loop->contains(block))
                return loop;
        return nullptr;
    }

    // Whether the loop carries only a counter, which ends up in nothing but addresses.
    bool only_places(const Loop *loop) const
    {
        Value *counter = evolution.count(loop).counter;
        if (loop->header->phis().size() != 1 || loop->test != loop->header ||
            loop->has_other_exits || !loop->exit->phis().empty())
            return false;
        vector<Value *> accesses = nest.function.values();
        erase_if(accesses,
                 [](Value *value) { return value->op != Op::load && value->op != Op::store; });
        vector<Value *> reached = dependents(find_users(nest.function), {counter}, accesses);
        return all_of(reached,
                      [&](Value *value) {
                          return value == counter ||
                                 (loop->contains(value) ? value->op != Op::phi : loop == outer);
                      }) &&
               !any_of(accesses,
                       [&](Value *access) {
                           return access->op == Op::store && contains(reached, access->args[1]);
                       }) &&
               !any_of(nest.function.values(),
                       [&](Value *value) {
                           return (value->op == Op::library || !loop->contains(value)) &&
                                  value->op != Op::output && any_of(value->args, [&](Value *arg) {
                                      return loop != outer
                                                 ? loop->contains(arg) && !loop->contains(value)
                                                 : contains(reached, arg);
                                  });
                       }) &&
               !any_of(nest.function.blocks, [&](Block *block) {
                   return block != loop->header && contains(reached, block->test);
               });
    }

    bool follows_row(const Access &access)
    {
        const Loop *loop = row_loop_around(access.block());
        Poly stride = loop ? stride_of(access, loop) : 0, by_block = stride_of(access, outer);
        Poly rest = access.offset - by_block * evolution.index(outer) -
                    (loop ? stride * evolution.index(loop) : 0);
        if (evolution.is_from_data(access.offset) || !access.offset.facts.empty() ||
            evolution.mentions_index(rest, outer) || (loop && evolution.mentions_index(rest, loop)))
            return false;
        if (!access.is_local())
            return evolution.is_fixed(access.start) && by_block == stride * rows;
        // Each row has its own part of a local.
        return loop && by_block == 0 && rest.as_constant() >= 0 &&
               (stride - rest - access.width).as_constant() >= 0 &&
               local_strides.emplace(access.base, stride).first->second == stride;
    }
};

} // namespace

std::unique_ptr<const Region> unjam(const Nest &whole)
{
    if (!Unjammer(whole).applies() || mixes_math_errors(whole.function))
        return nullptr;
    std::unique_ptr<Nest> nest = whole.copy(whole.request);
    nest->rewrite([&] {
        Unjammer(*nest).apply(nest->function);
        return true;
    });
    std::unique_ptr<const Region> region = plan_region(nest).value;
    bool is_proved = region && region->nest->results.empty() && region->nest->privates.empty() &&
                     all_of(region->legality.stores, [](const auto &store) {
                         return store.second.kind == StoreClass::local ||
                                store.second.kind == StoreClass::proved;
                     });
    return is_proved ? std::move(region) : nullptr;
}

} // namespace offload
