// Floating-point arithmetic that gives the host's bits.  The compiler can fuse none of it, and NaNs
// follow the host's rules.

constexpr u64 SIGN_BIT = 1ULL << 63, QUIET_BIT = 1ULL << 51, INFINITE_BITS = 0x7ffULL << 52;
enum { EXTRA_DIGITS = 29 }; // of a double, beyond a float's

INLINE bool is_nan_bits(u64 bits)
{
    return (bits & ~SIGN_BIT) > INFINITE_BITS;
}

INLINE u64 widen_bits(u32 bits)
{
    return bits << 1 > 0xffU << 24
               ? (u64(bits) << 32 & SIGN_BIT) | INFINITE_BITS | u64(bits << 9 >> 9) << EXTRA_DIGITS
               : bit_cast<u64>(double(bit_cast<float>(bits)));
}

INLINE u32 narrow_bits(u64 bits)
{
    return is_nan_bits(bits) ? u32((bits & SIGN_BIT) >> 32) | u32(bits >> EXTRA_DIGITS) << 1 >> 1
                             : bit_cast<u32>(float(bit_cast<double>(bits)));
}

// As a double has them.
template <class Real> INLINE u64 wide_bits_of(Real x)
{
    if constexpr (sizeof x == sizeof(float))
        return widen_bits(bit_cast<u32>(x));
    else
        return bit_cast<u64>(x);
}

template <class Real> INLINE Real from_wide_bits(u64 bits)
{
    if constexpr (sizeof(Real) == sizeof(float))
        return bit_cast<float>(narrow_bits(bits));
    else
        return bit_cast<double>(bits);
}

// The NaN that an operation on these yields, unless GCC has swapped them.
INLINE u64 host_nan(u64 x, u64 y)
{
    return QUIET_BIT | (is_nan_bits(x) ? x : is_nan_bits(y) ? y : SIGN_BIT | INFINITE_BITS);
}

template <class Result, class Real> INLINE Result with_host_nan(Result result, Real x, Real y)
{
    return result == result ? result
                            : from_wide_bits<Result>(host_nan(wide_bits_of(x), wide_bits_of(y)));
}

template <class Real> INLINE Real flip_sign(Real x)
{
    return from_wide_bits<Real>(wide_bits_of(x) ^ SIGN_BIT);
}

template <class Real> INLINE Real clear_sign(Real x)
{
    return from_wide_bits<Real>(wide_bits_of(x) & ~SIGN_BIT);
}

template <class Real> INLINE Real product(Real x, Real y)
{
    return sizeof x == sizeof(float) ? Real(__fmul_rn(x, y)) : Real(__dmul_rn(x, y));
}

template <class Real> INLINE Real quotient(Real x, Real y)
{
    return sizeof x == sizeof(float) ? Real(__fdiv_rn(x, y)) : Real(__ddiv_rn(x, y));
}
