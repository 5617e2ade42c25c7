// The forms of writing to shared memory whose result is proved not to depend on the order.
#ifndef OFFLOAD_FORMS_H
#define OFFLOAD_FORMS_H

#include "analysis/dependence.h"
#include "analysis/updates.h"

namespace offload {

struct Form {
    enum Kind {
        combining,  // h[k] += x, if (e < d[k]) d[k] = e
        same_value, // seen[k] = 1
        marking,    // if (level[k] < 0) level[k] = depth
        repeated,   // if (h[k] < 255) h[k]++: all iterations apply one function
        field,      // a bit-field is combined with something, or set to one value
        bit,        // w[e / 32] = w[e / 32] & ~(1 << e % 32) | x << e % 32
        saturating, // h[k] = MIN(h[k] + x, most)
        modular,    // h[k] = (h[k] + x) % m
        atomic      // as the user wrote it
    };
    Kind kind;
    vector<Value *> stores;
    Value *load = nullptr;

    // To be atomic, it must store only if the old value is still there, and else load again.
    bool needs_cas_loop = false;

    offload_combiner combiner = OFFLOAD_LAST;
    bool compares_unsigned = false;
    Value *parameter = nullptr;          // the value stored, the limit or the modulus
    uint64_t mask = 0;                   // of a field
    std::optional<Access> only_bit = {}; // if it changes one bit: as if bits were bytes
    std::set<const Value *> flags = {};  // see Flow
    bool has_companions = false;

    // The proof holds while the first of each pair is at least the second.  A run that finds
    // otherwise is vetoed.
    vector<std::pair<Value *, Value *>> at_least = {};

    // Likewise while none of these is -0.0 in the stored type, where `zero_test` compares them.
    vector<Value *> signed_zeros = {};
    const Value *zero_test = nullptr;

    bool may_veto() const { return !at_least.empty() || zero_test; }
    bool must_be_atomic() const { return load && kind != marking; }
    const char *evidence() const;
};

class Forms {
public:
    Forms() = default;
    Forms(ScalarEvolution &evolution, const Updates &updates);

    // The form that a load, store or atomic operation belongs to, or null.
    const Form *of(const Value *access) const;
    const Form *with_zero_test(const Value *value) const;
    void drop(const Form *form);

private:
    std::deque<Form> all;
    std::map<const Value *, size_t> numbers;

    void add(const Form &form);
};

// The conditions under which two iterations may apply them to the same bytes in either order.
std::optional<Conditions> prove_commuting(ScalarEvolution &evolution, const Form &a, const Form &b);

// The mode for tags, if it can be told without a look at the other forms.
std::optional<unsigned> fixed_mode(const Form &form);
enum { FIRST_FREE_MODE = 1 << 10 };

// The form of an access, if a speculative run lets iterations and their callees share it.
const Form *form_shared_with_callees(const Forms &forms, const Value *access);

// ---- read_modify_write.cc ----

struct Flow;

// The form of a load and the stores to its place that follow, if they have one.
std::optional<Form> match_read_modify_write(ScalarEvolution &evolution, const Flow &flow,
                                            const vector<Value *> &stores);

// For an update of `store`'s place by a mask of the one bit `1 << position`.
std::optional<Access> find_bit(ScalarEvolution &evolution, Value *store, Value *mask);

} // namespace offload

#endif
