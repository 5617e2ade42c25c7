// A scan that moves one way gives each iteration a range of its own: from the value that it finds
// to the one that it leaves.
//
//     if (keep) out[n++] = x;             for (k = 0; k < size; k++) out[at + k] = x[k];
//                                         at += size;
#include "ir/graph.h"
#include "legality/coverage.h"
#include "legality/legality.h"

namespace offload {
namespace {

// Where an access lies, in bytes along the scan's direction: from `lo` past the start of its
// iteration's range, to `hi` past the end.
struct Margins {
    Poly stride;
    int64_t lo, hi;
};

class Placer {
public:
    Placer(const Nest &nest, const Scan &scan, const Access &access)
        : evolution(nest.evolution()), loop(nest.loop()), scan(scan), access(access),
          place(access.block())
    {
    }

    std::optional<Margins> find_margins()
    {
        Poly offset =
            unwrapped(is_pointer(scan.phi->type) ? access.start + access.offset : access.offset);
        std::optional<int64_t> stride, lo, hi;
        for (int number : offset.atoms())
            if (const Value *value = evolution.atom(number).value; value && scan.has(value))
                stride = offset.coefficient(number).as_constant();
        if (!stride)
            return {};
        bool is_mirrored = (*stride < 0) != (scan.direction < 0);
        Poly first = is_mirrored ? -offset - access.width : offset, end = first + access.width;
        int64_t scale = is_mirrored ? -*stride : *stride;
        for (Value *member : scan.chain) {
            auto value = value_of(member);
            if (!value)
                continue;
            // Only a step that is taken is known to go the right way.
            bool is_passed = reaches(loop->next(scan.phi), member, loop->latch, place);
            if (is_passed || precedes(member, access.value))
                lo = std::max(lo, least_at(evolution, first - *value * scale, place).as_constant());
            auto below = least_at(evolution, *value * scale - end, place).as_constant();
            if (below && is_passed)
                hi = std::min(hi.value_or(INT64_MAX), -*below);
            if (below && member == scan.phi && place == scan.advancing)
                hi = std::min(hi.value_or(INT64_MAX), -*below - std::abs(scale));
        }
        return lo && hi ? std::optional(Margins{*stride, *lo, *hi}) : std::nullopt;
    }

private:
    ScalarEvolution &evolution;
    const Loop *loop;
    const Scan &scan;
    const Access &access;
    const Block *place;

    // An index of 32 bits or more leaves its array before it wraps.
    Poly unwrapped(Poly poly) const
    {
        for (int number : poly.atoms())
            if (const Atom &atom = evolution.atom(number);
                atom.op == OFFLOAD_WRAP && std::abs(atom.number) >= 32)
                poly =
                    poly + poly.coefficient(number) * (unwrapped(atom.a) - Poly::of_atom(number));
        return poly;
    }

    // In terms of what the access sees.
    std::optional<Poly> value_of(Value *member) const
    {
        if (is_choice(member, 1))
            return precedes(member, access.value)
                       ? std::optional(unwrapped(evolution.at(member, place)))
                       : std::nullopt;
        size_t own = !scan.has(member->args[0]);
        auto before = value_of(member->args[own]);
        if (!before || member->op == Op::convert)
            return before;
        Value *step = member->args[1 - own];
        Poly amount = as_integer(step) ? sext_hwi(*as_integer(step), TYPE_PRECISION(step->type))
                                       : unwrapped(evolution.at(step, member->block));
        return member->code == MINUS_EXPR ? *before - amount : *before + amount;
    }

    // Within one iteration of the outer loop, and one trip of any loop around both.
    static bool leads(const Block *from, const Block *to)
    {
        vector<const Block *> reached = {from};
        for (size_t k = 0; k < reached.size(); k++)
            for (const Block *next : reached[k]->successors)
                if (!contains(reached, next) &&
                    !(is_header(next) && next->loop->contains(from) && next->loop->contains(to)))
                    reached.push_back(next);
        return contains(reached, to);
    }

    // Whether `value`, as `user` sees it, has come through `member` if the block `passed` has run.
    bool reaches(const Value *value, const Value *member, const Block *user,
                 const Block *passed) const
    {
        if (value == member)
            return true;
        if (value == scan.phi || !scan.has(value))
            return false;
        const Block *block = value->block;
        if (value->op == Op::phi && is_header(block)) {
            const Loop *inner = block->loop;
            if (!inner->latch || !reaches(inner->next(value), value, inner->latch, block))
                return false;
            if (!inner->contains(passed))
                return reaches(inner->initial(value), member, inner->preheader, passed);
            return !inner->contains(user) && inner->test == block && !inner->has_other_exits &&
                   reaches(inner->next(value), member, inner->latch, passed);
        }
        if (!is_choice(value, 1))
            return reaches(value->args[!scan.has(value->args[0])], member, block, passed);
        bool is_later = value->op == Op::phi && block != passed && leads(passed, block);
        for (size_t k = value->op == Op::select; k < value->args.size(); k++) {
            const Block *from = value->op == Op::phi ? block->predecessors[k] : block;
            if ((!is_later || leads(passed, from)) &&
                !reaches(value->args[k], member, from, passed))
                return false;
        }
        return true;
    }
};

} // namespace

bool keep_to_own_ranges(const Nest &nest, const Access &a, const Access &b)
{
    return a.start == b.start && nest.evolution().is_fixed(a.start) &&
           any_of(nest.scans, [&](const Scan &scan) {
               auto x = scan.direction ? Placer(nest, scan, a).find_margins() : std::nullopt,
                    y = x ? Placer(nest, scan, b).find_margins() : std::nullopt;
               return y && x->stride == y->stride && x->hi <= y->lo && y->hi <= x->lo;
           });
}

} // namespace offload
