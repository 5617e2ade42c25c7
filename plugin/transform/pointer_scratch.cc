// Nothing declares the size of such space, or that it is all of a block.  So the copy is of a
// window: the bytes that one iteration may write, if those are the same in all.
//
//     for (i ...) {                          char own[8 * n];
//         for (k = 0; k < n; k++)     =>     for (i ...) {
//             work[at + k] = ...;                for (k = 0; k < n; k++) own[k] = ...;
//         ... = work[at + j];                    ... = own[j];
//     }                                      }  and the last iteration copies own to work + at
#include "transform/pointer_scratch.h"

#include "analysis/materialise.h"
#include "ir/graph.h"
#include "ir/inserter.h"
#include "legality/coverage.h"
#include "transform/last_writes.h"
#include "transform/stamps.h"
#include "transform/transform.h"

namespace offload {
namespace {

enum { FEWEST_TRIPS = 64 }; // with fewer, the loops inside a found one keep more threads busy

struct Window {
    Poly lo, hi; // from the pointer
};

// The call that allocates the block, if only the loop uses it before it is freed.
gcall *find_own_block(const Nest &nest, const Value *pointer)
{
    tree name = pointer->op == Op::input ? pointer->node : NULL_TREE;
    gcall *allocation = nullptr;
    vector<tree> names;
    for (; name && TREE_CODE(name) == SSA_NAME && !allocation;) {
        gimple *maker = SSA_NAME_DEF_STMT(names.emplace_back(name));
        if (gimple_call_builtin_p(maker, BUILT_IN_MALLOC))
            allocation = as_a<gcall *>(maker);
        name = gimple_assign_ssa_name_copy_p(maker) ? gimple_assign_rhs1(maker) : NULL_TREE;
    }
    for (tree alias : names) {
        use_operand_p use;
        imm_use_iterator at;
        FOR_EACH_IMM_USE_FAST(use, at, alias)
        {
            gimple *user = USE_STMT(use);
            bool is_harmless = is_gimple_debug(user) || is_a<gcond *>(user) ||
                               gimple_call_builtin_p(user, BUILT_IN_FREE) ||
                               contains(names, gimple_get_lhs(user)) ||
                               (alias == pointer->node &&
                                flow_bb_inside_loop_p(nest.request.host_loop, gimple_bb(user)));
            allocation = is_harmless ? allocation : nullptr;
        }
    }
    return allocation;
}

// The greatest value of an atom that counts what the iteration has stored so far.
std::optional<Poly> highest_of(ScalarEvolution &evolution, int number, const Block *place)
{
    const Atom &atom = evolution.atom(number);
    return atom.kind == Atom::unknown && atom.value ? highest_count(evolution, atom.value, place)
                                                    : std::nullopt;
}

class Scratch {
public:
    Scratch(Nest &nest, const Access &write)
        : nest(nest), evolution(nest.evolution()), usage(nest, write.base), first(write)
    {
        usage.accesses.clear();
        for (const Access &access : nest.accesses())
            if (access.start == write.start &&
                access.offset.coefficient(*evolution.index(nest.loop()).as_atom()) == 0) {
                Usage other(nest, access.base);
                is_handed_on |= other.escapes || !other.takers.empty();
                usage.accesses.push_back(&access);
            }
    }

    bool privatize()
    {
        bool is_plain = all_of(usage.accesses, [](const Access *access) {
            return !(access->flags & (OFFLOAD_UPDATE | OFFLOAD_POINTERS)) &&
                   access->value->op != Op::library;
        });
        if (is_handed_on || !is_plain ||
            !any_of(usage.accesses, [](const Access *access) { return access->reads(); }))
            return false;
        block = find_own_block(nest, first.base);
        if (!find_window() || !can_materialise(evolution, window.lo) || !prove())
            return false;
        rewrite();
        return true;
    }

private:
    Nest &nest;
    ScalarEvolution &evolution;
    Usage usage;
    const Access first;
    bool is_handed_on = false, is_copied_back = false;
    bool varies = false; // in which parts of it the iterations write
    gcall *block = nullptr;
    Window window;
    Conditions conditions;
    vector<const Access *> doubtful;

    Poly bytes() const { return window.hi - window.lo; }

    Window hull_of(const Access &access) const
    {
        Poly lo = access.offset, hi = access.offset + access.width;
        for (int number : access.offset.atoms()) {
            Poly stride = access.offset.coefficient(number);
            auto highest = highest_of(evolution, number, access.block());
            if (!highest || !(stride.as_constant() > 0))
                continue;
            lo = lo - stride * Poly::of_atom(number);
            hi = hi + stride * (*highest - Poly::of_atom(number));
        }
        return {least_at(evolution, lo, access.block()), -least_at(evolution, -hi, access.block())};
    }

    bool find_window()
    {
        window = hull_of(first);
        bool is_known = true;
        for (const Access *write : usage.accesses) {
            if (!write->writes())
                continue;
            Window hull = hull_of(*write);
            auto below = (window.lo - hull.lo).as_constant(),
                 above = (hull.hi - window.hi).as_constant();
            is_known &= below && evolution.is_fixed(hull.lo) && evolution.is_fixed(hull.hi);
            conditions.add_facts(evolution, hull.lo + hull.hi);
            window = {below > 0 ? hull.lo : window.lo,
                      !above      ? evolution.apply(OFFLOAD_GREATER, window.hi, hull.hi)
                      : above > 0 ? hull.hi
                                  : window.hi};
        }
        if (!is_known && block) {
            tree size = gimple_call_arg(block, 0);
            conditions = {};
            window = {0,
                      evolution.value(TREE_CODE(size) == SSA_NAME ? nest.function.input(size)
                                                                  : nest.function.constant(size))};
        }
        erase_if(usage.accesses, [&](const Access *read) {
            Window hull = hull_of(*read);
            return !read->writes() && ((hull.lo - window.hi).as_constant() >= 0 ||
                                       (window.lo - hull.hi).as_constant() >= 0);
        });
        return (is_known || block) && bytes().as_constant().value_or(1) > 0 &&
               bytes().as_constant() <= largest_private(nest);
    }

    bool prove()
    {
        std::deque<Access> shifted;
        vector<const Access *> members;
        for (const Access *access : usage.accesses) {
            members.push_back(&shifted.emplace_back(*access));
            shifted.back().offset = access->offset - window.lo;
            shifted.back().base = nullptr; // nothing follows from the address's own form
        }
        Coverage coverage(evolution, nest.loop(), members, bytes(), true);
        coverage.is_window = true;
        for (size_t k = 0; k < members.size(); k++)
            if (auto proof =
                    members[k]->reads() ? coverage.prove_written(*members[k]) : Conditions())
                conditions.add(*proof);
            else
                doubtful.push_back(usage.accesses[k]);
        if (!doubtful.empty() &&
            !(nest.request.may_speculate() && stamped_unit(usage, doubtful, local_size())))
            return false;
        // If the conditions fail in a later run, the loop as written reads what this run left.
        is_copied_back = !block || ((!conditions.empty() || !doubtful.empty()) &&
                                    loop_depth(nest.request.host_loop) > 1);
        auto whole = is_copied_back ? coverage.prove_always_written(nullptr) : Conditions();
        conditions.add(whole.value_or(Conditions()));
        conditions.add({{bytes()}, {}});
        if (!nest.request.is_marked())
            conditions.add({{Poly(largest_private(nest)) - bytes(),
                             evolution.count(nest.loop()).trips() - FEWEST_TRIPS},
                            {}});
        varies = !whole;
        return whole || (nest.request.may_speculate() && !first.base->block &&
                         all_of(usage.accesses, [](const Access *access) {
                             return access->reads() || access->value->op == Op::store;
                         }));
    }

    int64_t local_size() const { return bytes().as_constant().value_or(OFFLOAD_LARGEST_VLA); }

    unsigned alignment_in_copy(const Access &access) const
    {
        return least_bit_hwi((access.offset - window.lo).content() |
                             BIGGEST_ALIGNMENT / BITS_PER_UNIT);
    }

    tree element_in_copy() const
    {
        tree element = tracked_element(usage, *bytes().as_constant());
        return element && *window.lo.as_constant() % int_size_in_bytes(element) == 0 ? element
                                                                                     : NULL_TREE;
    }

    void rewrite()
    {
        Value *local = make_variable_local(nest, bytes());
        local->name = first.name;
        local->is_private_copy = true;
        Access whole = first;
        whole.value = nest.stand_in(first.value->location);
        whole.value->alias = first.value->alias;
        whole.offset = window.lo;
        whole.width = bytes();
        for (const Access *access : usage.accesses)
            whole.value->alias =
                access->value->alias == whole.value->alias ? whole.value->alias : 0;
        nest.privates.push_back({local, whole, is_copied_back && !varies, false, false, true});
        nest.privates.back().align = std::min(first.value->align, alignment_in_copy(first));
        nest.required.add(conditions);

        std::deque<Access> moved;
        tree element = varies && bytes().as_constant() && window.lo.as_constant()
                           ? element_in_copy()
                           : NULL_TREE;
        Usage own = usage;
        vector<const Access *> own_doubtful;
        own.accesses.clear();
        for (const Access *access : usage.accesses) {
            Inserter at(nest.function, access->value);
            if (varies && !element && access->writes()) // the last iteration to make it will win
                at.insert(nest.function.copy(access->value, nullptr));
            Value *distance = at.binary(MINUS_EXPR, at.convert(access->address, size_type()),
                                        at.convert(access->base, size_type()));
            Value *address = at.binary(
                POINTER_PLUS_EXPR, local,
                at.binary(MINUS_EXPR, distance,
                          at.convert(materialise(evolution, at, window.lo), size_type())));
            *std::find(access->value->args.begin(), access->value->args.end(), access->address) =
                address;
            access->value->align = std::min(access->value->align, alignment_in_copy(*access));
            own.accesses.push_back(&moved.emplace_back(*access));
            moved.back().address = address;
            moved.back().offset = access->offset - window.lo;
            if (contains(doubtful, access))
                own_doubtful.push_back(&moved.back());
        }
        if (element)
            keep_last_writes(nest, own, local,
                             Inserter(nest.function, nest.loop()->latch, first.value->location)
                                 .offset(first.base, *window.lo.as_constant()),
                             element);
        if (!doubtful.empty())
            add_stamps(nest, own, local, own_doubtful);
    }
};

// Scalars are promoted instead.
bool may_be_scratch(const Nest &nest, const Access &write)
{
    ScalarEvolution &evolution = nest.evolution();
    auto is_count = [&](int number) {
        const Atom &atom = evolution.atom(number);
        return !atom.from_data || atom.kind == Atom::index ||
               highest_of(evolution, number, write.block());
    };
    return write.writes() && !write.is_local() && !object_of(write.base) &&
           !variable_array_at(write.base) && evolution.is_fixed(write.start) &&
           !evolution.mentions_index(write.offset, nest.loop()) &&
           all_of(write.offset.atoms(), is_count) &&
           !(evolution.is_fixed(write.offset) && write.value->op == Op::store);
}

} // namespace

void privatize_pointer_scratch(Nest &nest)
{
    std::set<Poly> tried;
    while (nest.rewrite([&] {
        return any_of(nest.accesses(), [&](const Access &write) {
            return may_be_scratch(nest, write) && tried.insert(write.start).second &&
                   Scratch(nest, write).privatize();
        });
    }))
        ;
}

bool may_outgrow_scratch(const Nest &nest)
{
    return any_of(nest.privates, [&](const PrivateCopy &copy) {
        return copy.is_window && !nest.request.is_marked();
    });
}

} // namespace offload
