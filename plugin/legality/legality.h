// Why each store of a region is safe in parallel, and what a run must check for that to hold.
#ifndef OFFLOAD_LEGALITY_H
#define OFFLOAD_LEGALITY_H

#include "analysis/nest.h"
#include "legality/forms.h"

namespace offload {

enum class StoreClass {
    ordered,     // nothing is known.  No parallel code may hold such a store.
    local,       // to the iteration's own variables
    proved,      // no other iteration touches the bytes, if the launch's checks hold
    vouched,     // the same, by an `independent` clause
    commutative, // iterations share the bytes, in forms that give one result in any order
    overwriting, // iterations may share the bytes but only write them, and the last one wins
    sequential,  // one thread runs all the iterations, in order
    tracked      // the run finds out whether iterations meet
};

const char *name_of(StoreClass kind);

struct Classification {
    StoreClass kind = StoreClass::ordered;
    string evidence = "";
};

// Of the accesses that a value makes, the one through this address.
using AccessKey = std::pair<const Value *, const Value *>;

struct Legality {
    std::map<const Value *, Classification> stores; // all that write memory, calls too
    Forms forms;

    Conditions required; // without these the loop runs as written

    // The iterations may well be independent though these fail, so the run then tracks the
    // accesses.
    Conditions hoped;
    std::optional<Conditions> by_mod_ref, by_slices, by_closure; // any clears the calls

    struct Tracked {
        unsigned mode = OFFLOAD_MODE_EXCLUSIVE;
        int site = 0;
        bool is_unproved = false; // and not only in doubt if a hope fails
    };
    std::map<AccessKey, Tracked> tracked;
    vector<std::pair<string, location_t>> sites;
    std::map<const Form *, unsigned> modes;

    // An iteration may run what the sequential loop skips, which only speculation makes safe.
    bool may_overrun = false;

    // Stores that must be atomic: always, and unless `unshared` holds.
    std::set<const Value *> shared, maybe_shared;
    Conditions unshared;

    Classification class_of(const Value *store) const;
    bool has_unproved() const;
    bool tracks() const { return !tracked.empty() || may_overrun || by_closure; }

    // How a run that tracks treats any access.
    Tracked tracking_of(const Access &access) const;
};

// Fails with the dependence that keeps the loop in order.
Expected<Legality> classify(const Nest &nest);

// The same for a region that cannot track: what it would have hoped for, it requires.
Legality without_tracking(Legality legality);

// When an inner loop may make updates atomic, in order to be parallel.
enum class Atomics { if_asked_for, freely };

// The conditions under which an inner loop's iterations are independent in memory, apart from the
// `ignored` accesses and from updates, which are added to `atomic`.  On failure, `conflict` gets
// the write.
std::optional<Conditions> prove_inner_parallel(const Nest &nest, const Legality &legality,
                                               const Loop *loop, Atomics atomics,
                                               std::set<const Value *> &atomic,
                                               const std::function<bool(const Access &)> &ignored,
                                               const Access **conflict = nullptr);

// Whether the access writes what another iteration may write through it too.
bool may_be_shared(const Nest &nest, const Access &access);

// Stands for all that called functions read or write, in a check.
Access access_of_callees(const Nest &nest, unsigned flags);

// ---- appends.cc ----

// Whether both accesses stay between where a scan is when their iteration starts and when it ends.
bool keep_to_own_ranges(const Nest &nest, const Access &a, const Access &b);

// ---- calls.cc ----

// That what callees touch through their arguments keeps the iterations apart.  The runtime compares
// it with what they do touch.
std::optional<Conditions> prove_calls_by_mod_ref(const Nest &nest);

// That the one callee writes only slices of arrays, and another slice in each iteration.
std::optional<Conditions> prove_calls_by_slices(const Nest &nest);

// That callees write nothing, and read nothing that the loop writes.
Conditions prove_calls_by_closure(const Nest &nest);

struct Callee;

// What a function touches through each parameter, then a closing entry.  Empty if it does anything
// else but read globals.
vector<offload_mod_ref> find_mod_ref(Callee &callee, int parameter_count);

// ---- copies.cc ----

// That nothing reaches the originals of what the region keeps in registers and private copies.
Conditions prove_originals_untouched(const Nest &nest);

// ---- hazards.cc ----

struct Carried;

// Whether it is output, a fault or an atomic operation.
bool shows_order(const Value *value);

// `ok = ok && *p[i] > 0` stops reading once ok is false, but a thread sees only its own ok. Returns
// the conditions under which all that the variable lets its loop skip is safe to run.
std::optional<Conditions> prove_safe_to_overrun(const Nest &nest, const Carried &variable);

} // namespace offload

#endif
