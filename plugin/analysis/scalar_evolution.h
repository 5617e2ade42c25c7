// Integers and pointers as polynomials in the inputs and the loops' indices.
//
// GCC's scalar evolution gives up on unsigned i*n+j, loaded bounds and variable steps.  This goes
// on, and records what it assumed as facts, which the runtime checks.
#ifndef OFFLOAD_SCALAR_EVOLUTION_H
#define OFFLOAD_SCALAR_EVOLUTION_H

#include "analysis/poly.h"
#include "ir/ir.h"

namespace offload {

struct Atom {
    enum Kind {
        input, // value
        load, // `number` bytes at a, which the loop is assumed not to write; value is one such load
        index,     // of loop
        operation, // op applied to a, b and number
        unknown    // value; or if there is none, anything that `loop` leaves behind
    };
    Kind kind;
    Value *value = nullptr;
    const Loop *loop = nullptr;
    offload_operator op = OFFLOAD_CONSTANT;
    Poly a = 0, b = 0;
    int64_t number = 0;

    std::set<const Loop *> varies_with = {};
    bool from_data = false; // the runtime can bound it by its type at best
};

// A loop's index takes the values first, first + 1, ... up to last.  It is the counter itself if
// that steps by 1, its negation if by -1, and else the number of the iteration.
struct Count {
    bool known = false;
    Poly first = 0, last = 0; // with the facts that make them right

    Value *test = nullptr, *bound = nullptr; // the comparison, and its side that does not change
    Value *counter = nullptr;                // the phi
    tree_code relation = ERROR_MARK;         // counter relation bound, for the loop to go on
    bool compares_counter = false;           // and not the counter plus something

    Poly trips() const { return last - first + 1; } // less than 1 if there are none
};

// start + step * the number of the iteration, modulo the range of the value's type.
struct Progression {
    Value *phi;
    Poly start, step;
    vector<std::pair<Poly, tree>> stages; // the start and type of each intermediate that may wrap
};

class ScalarEvolution {
public:
    // With `trusts_loads`, a load from a fixed address becomes an atom unless a store certainly
    // may hit it.  Whoever relies on such an atom must check that no other store does.
    ScalarEvolution(Function &function, bool trusts_loads)
        : function(function), trusts_loads(trusts_loads)
    {
    }

    // Forgets what was derived, after the function has changed.  Atoms keep their meaning.
    void refresh();

    // The value as a mathematical integer, where `place` sees it.  64-bit values are signed.
    Poly at(Value *value, const Block *place);
    Poly value(Value *value);

    // The pointer that an address was derived from by arithmetic.
    Value *base_of(Value *address);

    const Count &count(const Loop *loop);
    std::optional<Progression> progression(Value *value, const Loop *loop);
    Poly index(const Loop *loop);

    // The atom for what a load of any type yields, if that is the same throughout.
    std::optional<int> fixed_load(Value *load);
    Poly load_atom(const Poly &address, int64_t size, Value *example);

    Poly apply(offload_operator op, const Poly &a, const Poly &b = 0, int64_t number = 0);
    Poly unknown(Value *value);

    const Atom &atom(int number) const { return atoms[number]; }
    const Poly &fact(int number) const { return facts[number]; }
    int add_fact(const Poly &not_negative);

    bool varies_with(const Poly &poly, const Loop *loop) const; // or with a loop inside it
    bool is_fixed(const Poly &poly) const;                      // one known value for the whole run
    bool is_from_data(const Poly &poly) const;
    bool mentions_index(const Poly &poly, const Loop *loop) const;

    // An input that the runtime computes.  A copy of the function cannot have it.
    Value *input_for(const Poly &fixed);
    std::map<const Value *, Poly> computed_inputs;

    // Pointers that only ever move within what these others point to.
    std::map<const Value *, Value *> origins;

    Function &function;

private:
    bool trusts_loads;
    std::deque<Atom> atoms;
    std::deque<Poly> facts;
    std::map<std::tuple<int, int, int, Poly, Poly, int64_t>, int> atom_numbers;
    std::map<const Value *, Poly> exact_values, modular_values;
    std::map<const Loop *, Count> counts;
    std::optional<vector<Value *>> writers;

    Poly intern(Atom atom);
    Poly operand(Value *user, size_t k, bool exact);
    Poly seen_from(const Poly &poly, const Block *place, bool head_counts);
    Poly modular(Value *value);
    Poly derive(Value *value, bool exact);
    Poly derive_fixed_bits(Value *value, bool exact);
    Poly derive_binary(Value *value, bool exact);
    std::optional<Poly> derive_choice(Value *value);
    Poly fit(Poly poly, Value *value);
    std::set<int> range_facts(const Poly &poly, tree type);
    bool is_invariant_in(Value *value, const Loop *loop);
    std::optional<Progression> follow(Value *value, const Loop *loop, Value *stop);
    void erase_true_facts(std::set<int> &numbers) const;
    Count find_count(const Loop *loop);
    Count within_limit(Count count);
    Count find_count_to_real(const Loop *loop, Value *test);
    bool count_trips(Count &count, const Progression &counter, const Poly &bound);
};

} // namespace offload

#endif
