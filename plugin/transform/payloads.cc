// A short array that some iterations overwrite, and none reads, is a set of last values or
// payloads:
//
//     if (e < best) { best = e; memcpy(where, p, sizeof where); }
//     if (e < best) { best = e; for (d = 0; d < 3; d++) where[d] = p[d]; }
//
// This spells such writes out element by element, so that each element can become a promoted
// scalar.
#include "ir/graph.h"
#include "ir/inserter.h"
#include "transform/transform.h"

namespace offload {
namespace {

enum { MOST_ELEMENTS = 64 }; // in a region; each takes one or two of its result words

bool is_left_for_after(Nest &nest, const Access &write)
{
    ScalarEvolution &evolution = nest.evolution();
    return write.writes() && !write.is_local() && evolution.is_fixed(write.start) &&
           !evolution.is_from_data(write.offset) &&
           !evolution.mentions_index(write.offset, nest.loop()) &&
           !is_certain(evolution, nest.loop(), {write.block()}) &&
           !any_of(nest.accesses(), [&](const Access &other) {
               // Members beside the array, as the key may be, lie at constant offsets.
               return other.start == write.start &&
                      (other.offset.as_constant() && other.value->op != Op::copy
                           ? other.reads() && other.offset == write.offset.constant_term()
                           : other.reads() || evolution.is_from_data(other.offset) ||
                                 evolution.mentions_index(other.offset, nest.loop()));
           });
}

// The next two return the number of stores that they made, which is 0 if that would be over `room`.
int64_t split_copy(Nest &nest, const Access &write, int64_t room)
{
    Value *copy = write.value;
    int64_t bytes = write.width.as_constant().value_or(0),
            unit = std::gcd<int64_t>(bytes, sizeof(uint64_t));
    if (!bytes || bytes / unit > room || !nest.evolution().is_fixed(write.offset))
        return 0;
    tree word = scalar_type(build_nonstandard_integer_type(unit * BITS_PER_UNIT, 1));
    Inserter at(nest.function, copy);
    vector<Value *> words;
    for (int64_t offset = 0; offset < bytes; offset += unit)
        words.push_back(at.load(at.offset(copy->args[1], offset), word));
    for (int64_t offset = 0; offset < bytes; offset += unit)
        at.store(at.offset(copy->args[0], offset), words[offset / unit])->moves_pointers =
            copy->moves_pointers;
    erase_if(copy->block->values, [&](Value *value) { return value == copy; });
    return bytes / unit;
}

// The trips are made before the loop, which is then left at once.
int64_t unroll(Nest &nest, const Loop *loop, int64_t room)
{
    const Count &count = nest.evolution().count(loop);
    int64_t trips = count.known ? count.trips().as_constant().value_or(0) : 0, stores = 0;
    for (const Access &access : nest.accesses())
        if (access.writes() && loop->contains(access.value)) {
            if (!is_left_for_after(nest, access) || access.value->op != Op::store)
                return 0;
            stores += trips;
        }
    if (trips <= 0 || trips > room || stores > room || !count.trips().facts.empty() ||
        loop->blocks.size() != 2 || loop->test != loop->header || loop->has_other_exits ||
        !loop->preheader || loop->preheader->test)
        return 0;
    Inserter before(nest.function, loop->preheader, UNKNOWN_LOCATION);
    vector<Value *> phis = loop->header->phis();
    for (int64_t trip = 0; trip < trips; trip++) {
        std::map<const Value *, Value *> copies;
        auto copy_of = [&](Value *value) { return copies.count(value) ? copies[value] : value; };
        for (Value *phi : phis)
            copies[phi] = loop->initial(phi);
        for (const Block *block : loop->blocks)
            for (Value *value : block->values) {
                if (copies.count(value))
                    continue;
                Value *copy = before.insert(nest.function.copy(value, loop->preheader));
                std::transform(copy->args.begin(), copy->args.end(), copy->args.begin(), copy_of);
                copies[value] = copy;
            }
        for (Value *phi : phis)
            phi->args[loop->header->index_of(loop->preheader)] = copy_of(loop->next(phi));
    }
    loop->header->test =
        nest.function.integer(bool_type(), loop->header->successors[0] == loop->exit);
    return stores;
}

} // namespace

MaybeDiagnostic expand_payloads(Nest &nest)
{
    int64_t room = MOST_ELEMENTS;
    for (size_t k = 0; room && k < nest.accesses().size();) {
        const Access &write = nest.accesses()[k++];
        const Loop *loop = write.block()->loop;
        if (!loop || !is_left_for_after(nest, write))
            continue;
        int64_t made = 0;
        if (nest.rewrite([&] {
                made = write.value->op == Op::copy ? split_copy(nest, write, room)
                       : loop != nest.loop() && !nest.evolution().is_fixed(write.offset)
                           ? unroll(nest, loop, room)
                           : 0;
                return made > 0;
            }))
            k = 0;
        room -= made;
    }
    return {};
}

} // namespace offload
