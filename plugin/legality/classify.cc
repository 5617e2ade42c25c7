// Classifies a region's stores.  Each pair of a write and another access is, by the first that
// applies:
//
//   proved       apart, perhaps under conditions that the launch checks
//   commuting    both belong to forms that give one result in either order
//   unproved     the run must track both, unless they certainly meet
//
// A condition that looks at whole allocations, or at loose bounds, may fail for a loop that is
// parallel.  It is only a hope, and if it fails the run tracks that pair too.
#include "analysis/carried.h"
#include "analysis/witness.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "legality/legality.h"
#include "legality/pairs.h"

namespace offload {
namespace {

AccessKey key_of(const Access &access)
{
    return {access.value, access.address};
}

class StoreClassifier {
public:
    StoreClassifier(const Nest &nest, Legality &legality)
        : nest(nest), evolution(nest.evolution()), loop(nest.loop()), legality(legality)
    {
        for (const Access &access : nest.accesses())
            if (!access.is_local())
                accesses.push_back(&access);
    }

    MaybeDiagnostic classify()
    {
        if (!nest.request.is_vouched_for())
            legality.forms = Forms(evolution, nest.updates());
        drop_probed_forms();
        prove_pairs();
        drop_forms_in_doubt();
        for (const Pair &pair : pairs)
            if (MaybeDiagnostic problem = settle(pair))
                return problem;
        choose_modes();
        for (const Access &access : nest.accesses())
            if (access.writes())
                legality.stores[access.value] =
                    std::max(legality.stores[access.value], classification_of(access),
                             [](const auto &a, const auto &b) { return a.kind < b.kind; });
        return {};
    }

private:
    struct Pair {
        const Access *write, *other;
        std::optional<Conditions> proof;
    };

    const Nest &nest;
    ScalarEvolution &evolution;
    const Loop *loop;
    Legality &legality;
    vector<const Access *> accesses;
    int searches = 0;                  // for a witness
    vector<Pair> pairs;                // those that are not simply apart
    std::set<const Access *> commuted; // writes that rest on their form
    std::set<const Access *> checked;  // writes that rest on a condition
    std::set<const Access *> exposed;  // writes that may meet more than plain overwriting
    std::map<std::pair<const Access *, bool>, bool> exactly_bounded;

    const Form *form_of(const Access &access) const
    {
        const Form *form = legality.forms.of(access.value);
        return form && access.address == access.value->args[0] ? form : nullptr;
    }

    // A probe would see another value than the update does.
    void drop_probed_forms()
    {
        for (const Scan &scan : nest.scans)
            for (const Value *value : scan.probe.values)
                if (const Form *form = legality.forms.of(value))
                    legality.forms.drop(form);
    }

    void prove_pairs()
    {
        PairProver prover(evolution, loop, accesses);
        bool may_move_rows =
            any_of(accesses, [](const Access *access) { return access->flags & OFFLOAD_POINTERS; });
        for (const Access *write : accesses)
            for (const Access *other : accesses) {
                if (!write->writes() || (other->writes() && other < write) ||
                    keep_to_own_ranges(nest, *write, *other))
                    continue;
                auto proof = prover.prove(*write, *other);
                if (proof && !proof->rows_apart.empty() && may_move_rows)
                    proof.reset();
                if (!proof || !proof->empty())
                    pairs.push_back({write, other, proof});
            }
    }

    std::optional<Conditions> prove_commuting(const Pair &pair)
    {
        if (is_atomic(pair.write->value) && is_atomic(pair.other->value) &&
            pair.write->address == pair.write->value->args[0] &&
            pair.other->address == pair.other->value->args[0])
            return Conditions();
        // What a read through another pointer sees of one depends only on when it is reached.
        if ((pair.proof || !evolution.is_fixed(pair.write->start)) &&
            is_atomic(pair.write->value) && form_of(*pair.write) && !pair.other->writes() &&
            !is_fixed_load(evolution, *pair.other))
            return Conditions();
        const Form *a = form_of(*pair.write), *b = form_of(*pair.other);
        return a && b ? offload::prove_commuting(evolution, *a, *b) : std::nullopt;
    }

    // An update that must be tracked anyway is tracked as a plain store, and so needs no atomics.
    void drop_forms_in_doubt()
    {
        for (bool dropped = true; std::exchange(dropped, false);)
            for (const Pair &pair : pairs)
                if (!pair.proof && !prove_commuting(pair))
                    for (const Access *access : {pair.write, pair.other})
                        if (const Form *form = form_of(*access);
                            form && form->kind != Form::atomic) {
                            legality.forms.drop(form);
                            dropped = true;
                        }
    }

    // Whether the runtime's bounds for it are tight.
    bool is_bounded_exactly(const Access &access, bool within_one_array)
    {
        auto [known, is_new] = exactly_bounded.insert({{&access, within_one_array}, false});
        if (is_new)
            known->second = evolution.is_fixed(access.start) &&
                            all_of((access.offset + access.width * 3).atoms(), [&](int number) {
                                const Atom &atom = evolution.atom(number);
                                return !atom.from_data &&
                                       (!within_one_array || atom.varies_with.empty() ||
                                        (atom.kind == Atom::index &&
                                         evolution.is_fixed(evolution.count(atom.loop).trips())));
                            });
        return known->second;
    }

    bool is_sure(const Pair &pair)
    {
        bool within_one_array = pair.write->start == pair.other->start;
        return !pair.proof->doubtful && is_bounded_exactly(*pair.write, within_one_array) &&
               is_bounded_exactly(*pair.other, within_one_array);
    }

    void make_atomic(const Pair &pair, std::set<const Value *> &atomic)
    {
        for (const Access *access : {pair.write, pair.other})
            if (const Form *form = form_of(*access); form && form->must_be_atomic())
                atomic.insert(form->stores.begin(), form->stores.end());
    }

    void track(const Pair &pair, bool is_unproved)
    {
        for (const Access *access : {pair.write, pair.other}) {
            auto [entry, is_new] = legality.tracked.insert({key_of(*access), {}});
            entry->second.is_unproved |= is_unproved;
            if (is_new)
                entry->second.site = site_of(*access);
        }
    }

    int site_of(const Access &access)
    {
        auto &sites = legality.sites;
        auto known = std::find_if(sites.begin(), sites.end(),
                                  [&](const auto &site) { return site.first == access.name; });
        if (known != sites.end())
            return int(known - sites.begin());
        if (sites.size() < OFFLOAD_MAX_SITES)
            sites.emplace_back(sites.size() + 1 < OFFLOAD_MAX_SITES ? access.name : "memory",
                               access.value->location);
        return (int)sites.size() - 1;
    }

    static bool only_overwrites(const Access &access)
    {
        return !access.reads() && access.width.as_constant() &&
               (access.value->op == Op::store || access.value->op == Op::copy);
    }

    bool has_witness(const Access &write, const Access &other)
    {
        enum { MOST_SEARCHES = 200 }; // each takes up to a few milliseconds
        return !other.writes() && write.name == other.name && write.address != other.address &&
               searches++ < MOST_SEARCHES && certainly_meet(evolution, write, other);
    }

    // Whether every run with a few iterations has this dependence.
    bool is_certain_dependence(const Access &write, const Access &other)
    {
        if (has_witness(write, other))
            return true;
        if (other.writes() || write.start != other.start || !evolution.is_fixed(write.start) ||
            !is_certain(evolution, loop, {write.block()}) ||
            !is_certain(evolution, loop, {other.block()}))
            return false;
        if (auto distance = certain_distance(evolution, loop, write, other))
            return *distance < evolution.count(loop).trips().as_constant().value_or(3);
        return all_of(vector{&write, &other}, [&](const Access *access) {
            return !evolution.is_from_data(access->offset) &&
                   !evolution.mentions_index(access->offset, loop);
        });
    }

    Diagnostic describe_conflict(const Access &write, const Access &other, bool is_certain) const
    {
        string met =
            &write == &other
                ? "writes too"
                : format("%s%s on line %d", other.writes() ? "writes" : "reads",
                         other.name == write.name ? "" : (" as " + quoted(other.name)).c_str(),
                         LOCATION_LINE(other.value->location));
        bool is_scratch = is_certain && evolution.is_fixed(write.start) &&
                          !evolution.mentions_index(write.offset, loop) &&
                          !evolution.is_from_data(write.offset) &&
                          write.block()->order <= other.block()->order &&
                          !precedes(other.value, write.value);
        return {
            write.value->location,
            format("this %s an element of %s that another iteration %s",
                   is_certain ? "writes" : "may write", quoted(write.name).c_str(), met.c_str()),
            is_scratch ? "if it is scratch space, declare it inside the loop"
            : is_certain
                ? ""
                : "put " + quoted("#pragma offload") + " before the loop, and each run will check",
            Diagnostic::dependence};
    }

    MaybeDiagnostic settle(const Pair &pair)
    {
        const Access &write = *pair.write, &other = *pair.other;
        auto commuting = prove_commuting(pair);
        if (nest.request.is_vouched_for()) {
            if (!commuting && !pair.proof && is_certain_dependence(write, other))
                return describe_conflict(write, other, true);
            if (!commuting)
                track(pair, true);
            // The claim allows an iteration to change what it alone reads.
            if (is_fixed_load(evolution, other))
                legality.required.add(pair.proof && is_sure(pair)
                                          ? *pair.proof
                                          : Conditions{{evolution.count(loop).trips() - 2}, {}});
            return {};
        }
        const Form *form = form_of(write);
        if (commuting && (!pair.proof || !form || !form->must_be_atomic() || !is_sure(pair))) {
            legality.required.add(*commuting);
            commuted.insert({&write, &other});
            make_atomic(pair, pair.proof ? legality.maybe_shared : legality.shared);
            if (pair.proof && form && form->must_be_atomic() &&
                !(legality.shared.count(write.value) &&
                  legality.shared.count(form_of(other)->stores[0])))
                legality.unshared.add(*pair.proof);
            return {};
        }
        if (pair.proof && !(pair.proof->doubtful && has_witness(write, other))) {
            checked.insert({&write, &other});
            (is_sure(pair) ? legality.required : legality.hoped).add(*pair.proof);
            if (!is_sure(pair))
                track(pair, false);
            return {};
        }
        bool is_certain = is_certain_dependence(write, other);
        if (is_certain || !nest.request.may_speculate())
            return describe_conflict(write, other, is_certain);
        track(pair, true);
        if (!only_overwrites(write) || !only_overwrites(other))
            exposed.insert({&write, &other});
        return {};
    }

    // Forms share a mode only if all of them commute.
    unsigned mode_of(const Form *form)
    {
        if (auto mode = fixed_mode(*form))
            return *mode;
        auto &modes = legality.modes;
        unsigned mode = FIRST_FREE_MODE;
        auto commutes_with = [&](const Form *other) {
            auto proof = offload::prove_commuting(evolution, *form, *other);
            if (proof)
                legality.required.add(*proof);
            return proof.has_value();
        };
        if (!commutes_with(form))
            return OFFLOAD_MODE_EXCLUSIVE;
        while (any_of(modes, [&](const auto &entry) {
            return entry.second == mode && !commutes_with(entry.first);
        }))
            mode++;
        return mode;
    }

    // An update that is not atomic needs its bytes to itself.
    void choose_modes()
    {
        for (const Access *access : accesses) {
            const Form *form = form_of(*access);
            if (form && !legality.modes.count(form) &&
                (!form->must_be_atomic() || legality.shared.count(form->stores[0]))) {
                unsigned mode = mode_of(form);
                legality.modes[form] = mode;
            }
        }
        for (const Access *access : accesses)
            if (auto entry = legality.tracked.find(key_of(*access));
                entry != legality.tracked.end()) {
                bool overwrites = entry->second.is_unproved && only_overwrites(*access) &&
                                  !exposed.count(access) && !nest.request.is_vouched_for();
                entry->second.mode =
                    overwrites ? unsigned(OFFLOAD_MODE_OVERWRITE) : usual_mode(legality, *access);
            }
    }

    Classification classification_of(const Access &write) const
    {
        if (write.is_local())
            return {StoreClass::local};
        if (nest.request.is_vouched_for())
            return {StoreClass::vouched};
        if (Legality::Tracked tracking = legality.tracking_of(write); tracking.is_unproved)
            return {tracking.mode == OFFLOAD_MODE_OVERWRITE ? StoreClass::overwriting
                                                            : StoreClass::tracked};
        if (commuted.count(&write))
            return {StoreClass::commutative, form_of(write)->evidence()};
        return {StoreClass::proved, checked.count(&write) ? "with checks at the launch" : ""};
    }

public:
    static unsigned usual_mode(const Legality &legality, const Access &access)
    {
        bool is_subject = access.address == access.value->args[0];
        const Form *form = is_subject ? legality.forms.of(access.value) : nullptr;
        if (is_subject && is_atomic(access.value))
            return OFFLOAD_MODE_ATOMIC;
        if (legality.modes.count(form))
            return legality.modes.at(form);
        return access.writes() ? OFFLOAD_MODE_EXCLUSIVE : OFFLOAD_MODE_READ;
    }
};

MaybeDiagnostic classify_calls(const Nest &nest, Legality &legality)
{
    vector<Value *> calls = nest.function.values();
    erase_if(calls, [](Value *value) { return value->op != Op::call; });
    if (calls.empty())
        return {};
    if (!nest.request.is_vouched_for()) {
        legality.by_mod_ref = prove_calls_by_mod_ref(nest);
        if (legality.by_mod_ref)
            legality.by_slices = prove_calls_by_slices(nest);
        if (nest.request.may_speculate())
            legality.by_closure = prove_calls_by_closure(nest);
        else if (!legality.by_mod_ref)
            return Diagnostic{calls[0]->location,
                              "the calls to " + quoted(name_of(calls[0]->node)) +
                                  " may depend on each other",
                              "", Diagnostic::dependence};
    }
    for (const Value *call : calls)
        legality.stores[call] = {nest.request.is_vouched_for() ? StoreClass::vouched
                                                               : StoreClass::proved,
                                 "by the summaries of the callees"};
    return {};
}

// A directive gives leave to buffer output, and to reorder the atomic operations.
MaybeDiagnostic classify_ordered_effects(const Nest &nest, Legality &legality)
{
    for (const Value *value : nest.function.values()) {
        if (manages_heap(value))
            legality.stores[value] = {StoreClass::local};
        if (!shows_order(value) || is_veto(value) || is_stop(value))
            continue;
        if (!nest.request.is_marked() || has_hidden_state(value))
            return Diagnostic{value->location, "this must happen in order"};
        if (!legality.stores.count(value))
            legality.stores[value] = {StoreClass::commutative, "a fence, a fault or output"};
    }
    if ((legality.may_overrun = nest.may_overrun) &&
        (!nest.request.may_speculate() || nest.request.is_vouched_for()))
        return Diagnostic{nest.request.source.location,
                          "the iterations after one that leaves the loop may not be safe to run"};
    for (const Result &result : nest.results) {
        if (nest.request.is_vouched_for() || result.variable.role == Role::scanned)
            continue;
        auto proof = prove_safe_to_overrun(nest, result.variable);
        if (!proof && !nest.request.may_speculate())
            return Diagnostic{nest.request.source.location,
                              "what " + quoted(result.variable.phi->name) +
                                  " lets an iteration skip may not be safe to run"};
        legality.may_overrun |= !proof;
        legality.required.add(proof.value_or(Conditions()));
    }
    return {};
}

// All that it needs is that the loads which the runtime makes for it stay right.
Expected<Legality> classify_in_order(const Nest &nest)
{
    Legality legality;
    legality.required = nest.required;
    if (nest.request.has_wavefronts) // whose inner loops may hold sums
        legality.forms = Forms(nest.evolution(), nest.updates());
    for (Value *value : nest.function.values())
        if (writes_memory(value))
            legality.stores[value] = {StoreClass::sequential};
    for (const Access &read : nest.accesses())
        for (const Access &write : nest.accesses())
            if (write.writes() && is_fixed_load(nest.evolution(), read) && may_alias(write, read))
                legality.required.disjoint.emplace_back(write, read);
    return legality;
}

} // namespace

const char *name_of(StoreClass kind)
{
    static const char *const names[] = {"ordered",     "local",       "proved",     "vouched for",
                                        "commutative", "overwriting", "sequential", "tracked"};
    return names[(int)kind];
}

Classification Legality::class_of(const Value *store) const
{
    return stores.count(store) ? stores.at(store) : Classification();
}

bool Legality::has_unproved() const
{
    return may_overrun ||
           any_of(tracked, [](const auto &entry) { return entry.second.is_unproved; });
}

Legality::Tracked Legality::tracking_of(const Access &access) const
{
    auto known = tracked.find(key_of(access));
    if (known != tracked.end())
        return known->second;
    auto site = std::find_if(sites.begin(), sites.end(),
                             [&](const auto &named) { return named.first == access.name; });
    return {StoreClassifier::usual_mode(*this, access),
            site == sites.end() ? OFFLOAD_MAX_SITES : int(site - sites.begin())};
}

Expected<Legality> classify(const Nest &nest)
{
    if (nest.request.is_ordered)
        return classify_in_order(nest);
    if (MaybeDiagnostic problem =
            nest.request.may_speculate() ? MaybeDiagnostic() : check_pairs(nest))
        return *problem;
    Legality legality;
    legality.required = nest.required;
    for (const auto &[local, bytes] : nest.array_sizes) // an own one may take the limit's square
        legality.required.fit_on_stack.push_back(
            local ? nest.evolution().apply(OFFLOAD_DIVIDE, bytes, OFFLOAD_LARGEST_VLA) : bytes);
    if (MaybeDiagnostic problem = StoreClassifier(nest, legality).classify())
        return *problem;
    legality.required.add(prove_originals_untouched(nest));
    if (MaybeDiagnostic problem = classify_ordered_effects(nest, legality))
        return *problem;
    if (MaybeDiagnostic problem = classify_calls(nest, legality))
        return *problem;
    return legality;
}

Legality without_tracking(Legality legality)
{
    legality.required.add(std::exchange(legality.hoped, {}));
    legality.tracked.clear();
    return legality;
}

std::optional<Conditions> prove_inner_parallel(const Nest &nest, const Legality &legality,
                                               const Loop *loop, Atomics atomics,
                                               std::set<const Value *> &atomic,
                                               const std::function<bool(const Access &)> &ignored,
                                               const Access **conflict)
{
    const SourceLoop *source = loop->header->source;
    if (source && source->is_vouched_for())
        return Conditions();
    const Forms &forms = legality.forms;
    bool may_be_atomic =
        atomics == Atomics::freely || (source && source->standing != Standing::candidate);
    vector<const Access *> accesses;
    for (const Access &access : nest.accesses())
        if (loop->contains(access.value) && !ignored(access))
            accesses.push_back(&access);
    auto moves_on = [&](const Access &access) {
        return access.offset.coefficient(*nest.evolution().index(loop).as_atom()) != 0;
    };
    Conditions conditions;
    std::set<const Value *> made_atomic;
    PairProver prover(nest.evolution(), loop, accesses);
    for (const Access *write : accesses)
        for (const Access *other : accesses) {
            if (!write->writes() || (other->writes() && other < write))
                continue;
            auto proof = prover.prove(*write, *other, PairProver::Aim::independent);
            const Form *a = forms.of(write->value), *b = forms.of(other->value);
            bool are_atomic = a && b && atomic.count(a->stores[0]) && atomic.count(b->stores[0]);
            // Those that are atomic anyway cost no more, unless all trips contend for one place.
            if ((may_be_atomic || (are_atomic && !proof && moves_on(*write) && moves_on(*other))) &&
                a && b && !a->needs_cas_loop && !b->needs_cas_loop && !a->may_veto() &&
                !b->may_veto() && !a->only_bit && !b->only_bit && (!proof || are_atomic) &&
                prove_commuting(nest.evolution(), *a, *b)) {
                proof = Conditions();
                for (const Form *form : {a, b})
                    if (form->must_be_atomic())
                        made_atomic.insert(form->stores[0]);
            }
            if (!proof && conflict && !prover.has_given_up())
                *conflict = write;
            if (!proof)
                return {};
            conditions.add(*proof);
        }
    atomic.insert(made_atomic.begin(), made_atomic.end());
    return conditions;
}

bool may_be_shared(const Nest &nest, const Access &access)
{
    return access.writes() && !access.is_local() && !nest.request.is_vouched_for() &&
           !prove_apart(nest.evolution(), nest.loop(), access, access);
}

} // namespace offload
