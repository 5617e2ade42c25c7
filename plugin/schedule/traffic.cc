// Chooses what a kernel keeps in registers and shared memory, and which loads it may move.
#include "ir/graph.h"
#include "ir/library.h"
#include "legality/pairs.h"
#include "schedule/schedule.h"

namespace offload {
namespace {

enum {
    MOST_ARRAY_REDUCTIONS = 8, // they divide one block's shared memory
    LIGHT_POINT = 120, // operations; a point with more hides its own loads, and is costly to copy
    BYTES_AHEAD = 192, // of early loads that a thread's registers can spare
    MOST_POINTS_AHEAD = 4
};

// The cells of a wavefront keep apart, though their stores are classed as sequential.
bool is_observed(const Nest &nest, const Legality &legality, const Value *store)
{
    return legality.class_of(store).kind > StoreClass::commutative && !nest.request.has_wavefronts;
}

bool is_part_of_sum(const Nest &nest, const Legality &legality, const Value *access)
{
    return any_of(nest.updates(), [&](const auto &entry) {
        const Update &update = entry.second;
        const Form *form = legality.forms.of(update.store);
        return update.combiner == OFFLOAD_SUM && !is_observed(nest, legality, update.store) &&
               !(form && form->needs_cas_loop) && update.store->args[1]->type != bool_type() &&
               !is_packed(update.store) && (update.store == access || update.load == access);
    });
}

// An integer minimum, maximum or bitwise update of the point's own, whose old value has no other
// use.
bool is_lone_update(const Nest &nest, const Legality &legality, const Value *store)
{
    if (!nest.updates().count(store))
        return false;
    const Update &update = nest.updates().at(store);
    tree type = store->args[1]->type;
    auto only_leads_to_store = [&](const Value *value) {
        return value == store || value == update.load ||
               ((value->op == Op::convert || value->op == Op::compare || value->op == Op::select ||
                 value->op == Op::binary) &&
                !any_of(nest.loop()->blocks, [&](Block *block) { return block->test == value; }));
    };
    return contains(
               vector{OFFLOAD_MIN, OFFLOAD_MAX, OFFLOAD_BIT_AND, OFFLOAD_BIT_OR, OFFLOAD_BIT_XOR},
               update.combiner) &&
           is_integer(type) && type != bool_type() && store->size <= 8 &&
           update.operand->type == type && !is_packed(store) &&
           !is_observed(nest, legality, store) &&
           legality.class_of(store).kind != StoreClass::commutative &&
           all_of(dependents(find_users(nest.function), {update.load}), only_leads_to_store);
}

bool has_calls(const Nest &nest, const Loop *loop)
{
    return any_of(nest.function.values(),
                  [&](Value *value) { return value->op == Op::call && loop->contains(value); });
}

// Whether nothing in `loop` can tell that the update reaches memory late.  Sums cannot of a sum.
bool can_delay(const Nest &nest, const Legality &legality, const Access &sum, const Loop *loop,
               Conditions &conditions)
{
    const Update &update = nest.updates().at(sum.value);
    return all_of(nest.accesses(), [&](const Access &other) {
        if (!loop->contains(other.value) || other.value == update.store ||
            other.value == update.load ||
            (update.combiner == OFFLOAD_SUM && is_part_of_sum(nest, legality, other.value)) ||
            keep_apart(nest, sum, other, conditions))
            return true;
        // The proof covers other iterations, and the order covers this one.
        auto proof =
            !other.writes() && other.block()->loop == loop && precedes(other.value, sum.value)
                ? prove_independent(nest.evolution(), loop, sum, other)
                : std::nullopt;
        if (proof)
            conditions.add(*proof);
        return proof.has_value();
    });
}

// Whether the access is directly in the loop, and stays in one place while a point runs that.  A
// point makes one trip of a column loop, and a lane one of the loop in a sunk one, so being in one
// of those makes no difference.
bool has_one_address(const Nest &nest, const LoopVersion &version, const Access &access,
                     const Loop *loop)
{
    const Loop *inner = access.block()->loop;
    Poly address = access.start + access.offset;
    if (inner && inner->parent == loop &&
        (contains(version.inner_reduction.columns, inner) || contains(version.teams.sunk, loop))) {
        Poly index = nest.evolution().index(inner), stride = address.coefficient(*index.as_atom());
        return nest.evolution().is_fixed(stride) &&
               !nest.evolution().varies_with(address - stride * index, loop);
    }
    return inner == loop && !nest.evolution().varies_with(address, loop);
}

bool is_light(const Nest &nest, const LoopVersion &version)
{
    vector<Value *> values = nest.function.values();
    return nest.function.loops.size() == version.flat.size() && values.size() <= LIGHT_POINT &&
           !any_of(values, [](Value *value) {
               return value->op == Op::call || (value->op == Op::library && !combiner_of(value, 0));
           });
}

// Other points do not write what this one reads, so only its own earlier stores are in the way.
bool can_load_early(const Nest &nest, const LoopVersion &version, Value *load,
                    Conditions &conditions)
{
    ScalarEvolution &evolution = nest.evolution();
    return all_of(slice_of(nest, version, {load}), [&](Value *value) {
        if (!is_movable(nest, version, value) || value->op != Op::load)
            return is_movable(nest, version, value);
        const Access &read = access_of(nest, value);
        return !evolution.is_from_data(read.offset) &&
               all_of(nest.accesses(), [&](const Access &write) {
                   bool comes_after =
                       write.block()->order > read.block()->order || precedes(value, write.value);
                   return !write.writes() || comes_after || !may_alias(write, read) ||
                          (evolution.is_fixed(write.start) && evolution.is_fixed(read.start) &&
                           keep_apart(nest, write, read, conditions));
               });
    });
}

// Whether a point loads early much the same as one in a row nearby, as in a stencil.
bool shares_rows(const Nest &nest, const LoopVersion &version)
{
    enum { NEAR_BYTES = 32 };
    if (version.flat.size() < 2 || version.fastest_loop() != version.flat.back())
        return false;
    auto row = *nest.evolution().index(version.flat.end()[-2]).as_atom();
    return any_of(version.early, [&](const Value *load) {
        const Access &above = access_of(nest, load);
        Poly stride = above.offset.coefficient(row);
        return absu_hwi(stride.as_constant().value_or(INT_MAX)) > 2 * NEAR_BYTES &&
               any_of(version.early, [&](const Value *other) {
                   const Access &below = access_of(nest, other);
                   Poly distance = below.start + below.offset - above.start - above.offset;
                   return any_of(vector{1, 2}, [&](int rows) {
                       auto columns = (distance - stride * rows).as_constant();
                       return columns && absu_hwi(*columns) <= NEAR_BYTES;
                   });
               });
    });
}

// The pairs of accesses that never meet when the version runs.
class KnownApart {
public:
    KnownApart(const Legality &legality, Inspections inspections, const LoopVersion &version)
    {
        add(version.conditions);
        add(legality.required);
        if (!inspections.has_inspector)
            add(legality.hoped);
    }

    bool holds(const Access &a, const Access &b) const
    {
        return !may_alias(a, b) || checked.count(key_of(a, b));
    }

private:
    std::set<std::pair<AccessKey, AccessKey>> checked;

    static std::pair<AccessKey, AccessKey> key_of(const Access &a, const Access &b)
    {
        return std::minmax({AccessKey(a.value, a.address), AccessKey(b.value, b.address)});
    }

    void add(const Conditions &conditions)
    {
        for (const auto &[a, b] : conditions.disjoint)
            checked.insert(key_of(a, b));
    }
};

} // namespace

bool is_held(const Nest &nest, const LoopVersion &version, const Value *access)
{
    return any_of(version.held, [&](Value *store) {
        return store == access || nest.updates().at(store).load == access;
    });
}

bool can_delay_sum(const Nest &nest, const Legality &legality, const Access &write,
                   const Loop *loop, Conditions &conditions)
{
    return is_part_of_sum(nest, legality, write.value) &&
           can_delay(nest, legality, write, loop, conditions);
}

void hold_updates(const Nest &nest, const Legality &legality, LoopVersion &version,
                  const Loop *loop)
{
    if (!loop->test || !loop->preheader || loop->has_other_exits || has_calls(nest, loop))
        return;
    for (const Access &sum : nest.accesses()) {
        Conditions conditions;
        if (!sum.writes() || sum.is_local() ||
            !(is_part_of_sum(nest, legality, sum.value) ||
              is_lone_update(nest, legality, sum.value)) ||
            contains(version.held, sum.value) || !has_one_address(nest, version, sum, loop) ||
            !can_delay(nest, legality, sum, loop, conditions))
            continue;
        version.conditions.add(conditions);
        version.held.push_back(sum.value);
    }
}

// A recurrence through memory would wait for its own store in every trip.
void forward_stores(const Nest &nest, LoopVersion &version)
{
    ScalarEvolution &evolution = nest.evolution();
    for (const Access &read : nest.accesses())
        for (const Access &write : nest.accesses()) {
            const Loop *loop = read.block()->loop;
            if (read.value->op != Op::load || write.value->op != Op::store || read.is_local() ||
                write.start != read.start || write.block()->loop != loop || !loop ||
                version.is_numbered(loop) || contains(version.waves.cells, loop) ||
                !version.teams.empty() || !version.atomic_on_gpu.empty() ||
                evolution.varies_with(read.start, loop) || evolution.is_from_data(read.offset) ||
                write.value->args[1]->type != read.value->type ||
                !always_passes(loop, {write.block()}) || !precedes(read.value, write.value))
                continue;
            Poly index = evolution.index(loop), stride = read.offset.coefficient(*index.as_atom());
            Conditions conditions;
            if (stride != 0 && write.offset == read.offset + stride && !has_calls(nest, loop) &&
                !evolution.varies_with(stride, loop) &&
                !evolution.varies_with(read.offset - stride * index, loop) &&
                all_of(nest.accesses(), [&](const Access &other) {
                    return !other.writes() || &other == &write || !loop->contains(other.value) ||
                           keep_apart(nest, other, read, conditions);
                })) {
                conditions.add_facts(evolution, read.offset + write.offset);
                conditions.add(
                    {{evolution.apply(OFFLOAD_GREATER, stride, -stride) - read.width}, {}});
                version.conditions.add(conditions);
                version.forwarded[read.value] = write.value;
            }
        }
}

// An address that moves on with the outer loop is shared by few iterations, and gains nothing.
void choose_array_reductions(const Nest &nest, const Legality &legality, LoopVersion &version)
{
    ScalarEvolution &evolution = nest.evolution();
    int index = *evolution.index(nest.loop()).as_atom();
    auto moves_on = [&](int number) {
        const Atom &atom = evolution.atom(number);
        return number == index || (atom.kind == Atom::index &&
                                   evolution.count(atom.loop).first.coefficient(index) != 0);
    };
    if (has_calls(nest, nest.loop()) || !version.teams.scratch.empty()) // both take shared memory
        return;
    for (const Access &sum : nest.accesses()) {
        if (!sum.writes() || !version.atomic_on_gpu.count(sum.value) ||
            !is_part_of_sum(nest, legality, sum.value))
            continue;
        tree type = sum.value->args[1]->type;
        Conditions conditions;
        if (is_complex(type) || version.reduced_arrays.size() == MOST_ARRAY_REDUCTIONS ||
            !(evolution.is_fixed(sum.start) || sum.base->op == Op::load) ||
            any_of(sum.offset.atoms(), moves_on) ||
            !all_of(nest.accesses(), [&](const Access &other) {
                return is_part_of_sum(nest, legality, other.value)
                           ? !other.writes() ||
                                 (other.start != sum.start && evolution.is_fixed(sum.start)) ||
                                 version.atomic_on_gpu.count(other.value)
                           : keep_apart(nest, sum, other, conditions);
            }))
            continue;
        version.conditions.add(conditions);
        version.reduced_arrays.push_back(sum.value);
    }
}

void choose_early_loads(const Nest &nest, const Legality &legality, LoopVersion &version)
{
    if (!is_light(nest, version) || !nest.privates.empty() || version.has_waves() ||
        !branches_to_dead_ends(nest.function).empty()) // a test may keep a load within its array
        return;
    int64_t bytes = 0;
    Conditions all;
    for (const Access &access : nest.accesses()) {
        Value *load = access.value;
        const Form *form = legality.forms.of(load);
        bool feeds_atomic =
            form && (form->kind == Form::marking || version.atomic_on_gpu.count(form->stores[0]));
        Conditions conditions;
        if (load->op != Op::load || feeds_atomic ||
            nest.evolution().is_fixed(access.start + access.offset) ||
            !is_certain(nest.evolution(), nest.loop(), {load->block}) ||
            !can_load_early(nest, version, load, conditions))
            continue;
        all.add(conditions);
        version.early.push_back(load);
        bytes += load->size;
    }
    version.points_ahead = MOST_POINTS_AHEAD;
    while (version.points_ahead > 1 && version.points_ahead * bytes > BYTES_AHEAD)
        version.points_ahead /= 2;
    if (version.points_ahead > 1)
        version.conditions.add(all);
    else
        version.early.clear();
    version.has_bands = nest.results.empty() && shares_rows(nest, version);
}

// In an inner loop that stores, this lets the next trips' loads go ahead.  It adds no checks.
void mark_read_only(const Nest &nest, const Legality &legality, Inspections inspections,
                    LoopVersion &version)
{
    if (has_calls(nest, nest.loop()))
        return;
    KnownApart known(legality, inspections, version);
    for (const Access &read : nest.accesses()) {
        const Loop *loop = read.block()->loop;
        if (read.value->op == Op::load && loop && !version.is_numbered(loop) &&
            nest.evolution().is_fixed(read.start) && !is_complex(read.value->type) &&
            !is_pointer(read.value->type) && read.value->align >= read.value->size &&
            nest.evolution().mentions_index(read.offset, loop) &&
            any_of(nest.accesses(),
                   [&](const Access &write) {
                       return write.writes() && loop->contains(write.value);
                   }) &&
            all_of(nest.accesses(), [&](const Access &write) {
                return !write.writes() || known.holds(write, read);
            }))
            version.read_only.insert(read.value);
    }
}

// Told that arrays lie apart, the device compiler keeps their elements in registers.  It would do
// so across barriers and atomic operations too.  This adds no checks.
void mark_unaliased(const Nest &nest, const Legality &legality, Inspections inspections,
                    LoopVersion &version)
{
    if (!version.teams.empty() || !version.early.empty() || version.has_waves() ||
        !nest.privates.empty() || has_calls(nest, nest.loop()) ||
        !all_of(legality.stores,
                [](const auto &store) { return store.second.kind <= StoreClass::proved; }) ||
        !version.atomic_on_gpu.empty())
        return;
    KnownApart known(legality, inspections, version);
    std::map<Poly, vector<const Access *>> arrays;
    for (const Access &access : nest.accesses())
        if (access.base->op == Op::input && !is_fixed_load(nest.evolution(), access))
            arrays[access.start].push_back(&access);
    for (const auto &[start, accesses] : arrays)
        if (all_of(accesses, [&, own = &accesses](const Access *access) {
                return all_of(nest.accesses(), [&](const Access &other) {
                    return (!access->writes() && !other.writes()) || contains(*own, &other) ||
                           known.holds(*access, other);
                });
            }))
            version.unaliased.push_back(accesses[0]->base);
    std::sort(version.unaliased.begin(), version.unaliased.end(),
              [](const Value *a, const Value *b) { return a->id < b->id; });
}

} // namespace offload
