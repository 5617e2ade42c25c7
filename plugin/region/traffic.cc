// Chooses what a kernel keeps in registers and shared memory, and which loads it may move.
#include "ir/graph.h"
#include "ir/library.h"
#include "region/schedule.h"

namespace offload {
namespace {

enum {
    MOST_TALLIES = 8,  // they divide one block's shared memory
    LIGHT_POINT = 120, // operations; a point with more hides its own loads, and is costly to copy
    BYTES_AHEAD = 192, // of early loads that a thread's registers can spare
    MOST_POINTS_AHEAD = 4
};

bool is_part_of_sum(const Region &region, const Value *access)
{
    return any_of(region.updates, [&](const auto &entry) {
        const Update &update = entry.second;
        const Form *form = region.legality.forms.of(update.store);
        bool is_observed = region.legality.class_of(update.store).kind > StoreClass::commutative;
        return update.combiner == OFFLOAD_SUM && !is_observed && !(form && form->is_exchange) &&
               update.store->args[1]->type != bool_type() && !is_packed(update.store) &&
               (update.store == access || update.load == access);
    });
}

bool has_calls(const Region &region, const Loop *loop)
{
    return any_of(region.function.values(),
                  [&](Value *value) { return value->op == Op::call && loop->contains(value); });
}

// Whether nothing in `loop` can tell that the sum reaches memory late.  Other sums cannot.
bool can_delay(Region &region, const Access &sum, const Loop *loop, Conditions &conditions)
{
    return all_of(region.accesses, [&](const Access &other) {
        if (!loop->contains(other.value) || is_part_of_sum(region, other.value) ||
            keep_apart(region, sum, other, conditions))
            return true;
        // The proof covers other iterations, and the order covers this one.
        auto proof =
            !other.writes() && other.block()->loop == loop && precedes(other.value, sum.value)
                ? prove_independent(region.evolution, loop, sum, other)
                : std::nullopt;
        if (proof)
            conditions.add(*proof);
        return proof.has_value();
    });
}

// Whether the access is directly in the loop, and stays in one place while a point runs that.  A
// point makes one trip of a column loop, so being in one of those makes no difference.
bool has_one_address(Region &region, const Variant &variant, const Access &access, const Loop *loop)
{
    const Loop *inner = access.block()->loop;
    Poly address = access.start + access.offset;
    if (contains(variant.sweep.columns, inner) && inner->parent == loop) {
        Poly index = region.evolution.index(inner), stride = address.coefficient(*index.as_atom());
        return region.evolution.is_fixed(stride) &&
               !region.evolution.varies_with(address - stride * index, loop);
    }
    return inner == loop && !region.evolution.varies_with(address, loop);
}

bool is_light(const Region &region, const Variant &variant)
{
    vector<Value *> values = region.function.values();
    return region.function.loops.size() == variant.flat.size() && values.size() <= LIGHT_POINT &&
           !any_of(values, [](Value *value) {
               return value->op == Op::call || (value->op == Op::library && !combiner_of(value, 0));
           });
}

// Other points do not write what this one reads, so only its own earlier stores are in the way.
bool can_load_early(Region &region, const Variant &variant, Value *load, Conditions &conditions)
{
    Evolution &evolution = region.evolution;
    return all_of(slice_of(region, variant, {load}), [&](Value *value) {
        if (!is_movable(region, variant, value) || value->op != Op::load)
            return is_movable(region, variant, value);
        const Access &read = access_of(region, value);
        return !evolution.is_from_data(read.offset) &&
               all_of(region.accesses, [&](const Access &write) {
                   bool comes_after =
                       write.block()->order > read.block()->order || precedes(value, write.value);
                   return !write.writes() || comes_after || !may_alias(write, read) ||
                          (evolution.is_fixed(write.start) && evolution.is_fixed(read.start) &&
                           keep_apart(region, write, read, conditions));
               });
    });
}

} // namespace

bool is_held(const Region &region, const Variant &variant, const Value *access)
{
    return any_of(variant.held, [&](Value *store) {
        return store == access || region.updates.at(store).load == access;
    });
}

void hold_sums(Region &region, Variant &variant, const Loop *loop)
{
    if (!loop->test || !loop->preheader || loop->has_other_exits || has_calls(region, loop))
        return;
    for (const Access &sum : region.accesses) {
        Conditions conditions;
        if (!sum.writes() || sum.is_local() || !is_part_of_sum(region, sum.value) ||
            !has_one_address(region, variant, sum, loop) ||
            !can_delay(region, sum, loop, conditions))
            continue;
        variant.conditions.add(conditions);
        variant.held.push_back(sum.value);
    }
}

// An address that moves on with the outer loop is shared by few iterations, and gains nothing.
void choose_tallies(Region &region, Variant &variant)
{
    Evolution &evolution = region.evolution;
    int index = *evolution.index(region.loop).as_atom();
    if (has_calls(region, region.loop))
        return;
    for (const Access &sum : region.accesses) {
        if (!sum.writes() || !variant.atomic_on_gpu.count(sum.value) ||
            !is_part_of_sum(region, sum.value))
            continue;
        tree type = sum.value->args[1]->type;
        Conditions conditions;
        if (is_complex(type) || variant.tallied.size() == MOST_TALLIES ||
            !evolution.is_fixed(sum.start) || sum.offset.coefficient(index) != 0 ||
            !all_of(region.accesses, [&](const Access &other) {
                return is_part_of_sum(region, other.value)
                           ? !other.writes() || other.start != sum.start ||
                                 variant.atomic_on_gpu.count(other.value)
                           : keep_apart(region, sum, other, conditions);
            }))
            continue;
        variant.conditions.add(conditions);
        variant.tallied.push_back(sum.value);
    }
}

void choose_early_loads(Region &region, Variant &variant)
{
    if (!is_light(region, variant) || !region.privates.empty())
        return;
    int64_t bytes = 0;
    Conditions all;
    for (const Access &access : region.accesses) {
        Value *load = access.value;
        const Form *form = region.legality.forms.of(load);
        bool feeds_atomic =
            form && (form->kind == Form::marking || variant.atomic_on_gpu.count(form->stores[0]));
        Conditions conditions;
        if (load->op != Op::load || feeds_atomic ||
            region.evolution.is_fixed(access.start + access.offset) ||
            !is_certain(region.evolution, region.loop, {load->block}) ||
            !can_load_early(region, variant, load, conditions))
            continue;
        all.add(conditions);
        variant.early.push_back(load);
        bytes += load->size;
    }
    variant.points_ahead = MOST_POINTS_AHEAD;
    while (variant.points_ahead > 1 && variant.points_ahead * bytes > BYTES_AHEAD)
        variant.points_ahead /= 2;
    if (variant.points_ahead > 1)
        variant.conditions.add(all);
    else
        variant.early.clear();
}

// In an inner loop that stores, this lets the next trips' loads go ahead.  It adds no checks.
void mark_read_only(Region &region, Variant &variant)
{
    if (has_calls(region, region.loop))
        return;
    auto are_checked = [&](const Access &a, const Access &b) {
        auto is_pair = [&](const std::pair<Access, Access> &pair) {
            return std::minmax(pair.first.address, pair.second.address) ==
                       std::minmax(a.address, b.address) &&
                   std::minmax(pair.first.value, pair.second.value) ==
                       std::minmax(a.value, b.value);
        };
        return any_of(variant.conditions.disjoint, is_pair) ||
               any_of(region.legality.required.disjoint, is_pair) ||
               (!region.inspector.slice && any_of(region.legality.hoped.disjoint, is_pair));
    };
    for (const Access &read : region.accesses) {
        const Loop *loop = read.block()->loop;
        if (read.value->op == Op::load && loop && !variant.is_numbered(loop) &&
            region.evolution.is_fixed(read.start) && !is_complex(read.value->type) &&
            !is_pointer(read.value->type) && read.value->align >= read.value->size &&
            region.evolution.mentions_index(read.offset, loop) &&
            any_of(region.accesses,
                   [&](const Access &write) {
                       return write.writes() && loop->contains(write.value);
                   }) &&
            all_of(region.accesses, [&](const Access &write) {
                return !write.writes() || !may_alias(write, read) || are_checked(write, read);
            }))
            variant.read_only.insert(read.value);
    }
}

} // namespace offload
