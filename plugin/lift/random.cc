// Lifts the generators whose state the caller keeps: rand_r, erand48, nrand48, jrand48 and the
// forms that end in 48_r.  They give glibc's numbers.
#include "lift/lifter.h"

namespace offload {
namespace {

constexpr int64_t MULTIPLIER_48 = 0x5deece66d, ADDEND_48 = 0xb, SEED_LOW_48 = 0x330e;

tree short_type()
{
    return scalar_type(short_unsigned_type_node);
}

tree unit_of_48_bits()
{
    REAL_VALUE_TYPE unit;
    real_ldexp(&unit, &dconst1, -48);
    return build_real(double_type_node, unit);
}

} // namespace

// Three steps of a congruential generator, which give 11, 10 and 10 bits.
Value *Lifter::next_rand_r(Value *seed)
{
    Value *state = load_at(seed, 0, unsigned_type_node), *result = function.integer(state->type, 0);
    for (int bits : {11, 10, 10}) {
        state = with(PLUS_EXPR, with(MULT_EXPR, state, 1103515245), 12345);
        Value *drawn = with(BIT_AND_EXPR, with(RSHIFT_EXPR, state, 16), (1 << bits) - 1);
        result = binary(BIT_IOR_EXPR, with(LSHIFT_EXPR, result, bits), drawn);
    }
    store_at(seed, 0, state);
    return result;
}

// The state is three shorts.  Returns the new one.
Value *Lifter::step_48(Value *state, Value *multiplier, Value *addend)
{
    Value *x = size(0);
    for (int64_t k = 0; k < 3; k++)
        x = binary(
            BIT_IOR_EXPR, x,
            with(LSHIFT_EXPR, convert(load_at(state, 2 * k, short_type()), size_type()), 16 * k));
    x = with(BIT_AND_EXPR, binary(PLUS_EXPR, binary(MULT_EXPR, x, multiplier), addend),
             (int64_t(1) << 48) - 1);
    for (int64_t k = 0; k < 3; k++)
        store_at(state, 2 * k, convert(with(RSHIFT_EXPR, x, 16 * k), short_type()));
    return x;
}

bool Lifter::random_function(gcall *statement, const string &name)
{
    static const std::map<string, unsigned> argument_counts = {
        {"rand_r", 1},    {"erand48", 1},   {"nrand48", 1},   {"jrand48", 1},
        {"srand48_r", 2}, {"drand48_r", 2}, {"lrand48_r", 2}, {"mrand48_r", 2},
        {"erand48_r", 3}, {"nrand48_r", 3}, {"jrand48_r", 3}};
    unsigned count = gimple_call_num_args(statement);
    if (!argument_counts.count(name) || argument_counts.at(name) != count)
        return false;
    tree target = gimple_call_lhs(statement);
    auto arg = [&](unsigned k) { return operand(gimple_call_arg(statement, k)); };
    auto scaled_by_kind = [&](Value *x) {
        if (contains(string("de"), name[0]))
            return binary(MULT_EXPR, convert(x, double_type_node),
                          function.constant(unit_of_48_bits()));
        Value *drawn = contains(string("ln"), name[0])
                           ? with(RSHIFT_EXPR, x, 17)
                           : convert(with(RSHIFT_EXPR, x, 16), scalar_type(integer_type_node));
        return convert(drawn, scalar_type(long_integer_type_node));
    };
    if (name == "rand_r") {
        define(target, next_rand_r(arg(0)));
        return true;
    }
    if (count == 1) { // lcong48 may have changed the constants
        Value *multiplier =
            load_at(library_state_at(offsetof(offload_library, multiplier)), 0, size_type());
        Value *addend =
            load_at(library_state_at(offsetof(offload_library, addend)), 0, size_type());
        define(target, scaled_by_kind(step_48(arg(0), multiplier, addend)));
        return true;
    }
    bool seeds = name[0] == 's';
    Value *data = arg(seeds ? 1 : count - 2);
    auto reset = [&] {
        store_at(data, offsetof(drand48_data, __a), size(MULTIPLIER_48));
        store_at(data, offsetof(drand48_data, __c), function.integer(short_type(), ADDEND_48));
        store_at(data, offsetof(drand48_data, __init), function.integer(short_type(), 1));
    };
    if (seeds) {
        Value *seed = convert(arg(0), size_type());
        store_at(data, 0, function.integer(short_type(), SEED_LOW_48));
        store_at(data, 2, convert(seed, short_type()));
        store_at(data, 4, convert(with(RSHIFT_EXPR, seed, 16), short_type()));
        reset();
    } else {
        branch(
            compare(EQ_EXPR, load_at(data, offsetof(drand48_data, __init), short_type()), size(0)),
            reset);
        Value *multiplier = load_at(data, offsetof(drand48_data, __a), size_type());
        Value *addend =
            convert(load_at(data, offsetof(drand48_data, __c), short_type()), size_type());
        store_at(arg(count - 1), 0, scaled_by_kind(step_48(arg(0), multiplier, addend)));
    }
    define(target, size(0));
    return true;
}

} // namespace offload
