// Device code: the primitives for _Float16 and __int128.  The arguments that choose a sign, a half
// or the remainder are constants.

typedef __int128 i128;
typedef unsigned __int128 u128;

INLINE float primitive_widen(u16 bits)
{
    float number;
    asm("cvt.f32.f16 %0, %1;" : "=f"(number) : "h"(bits));
    return number;
}

INLINE u16 primitive_narrow(float number)
{
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(number));
    return bits;
}

INLINE u16 primitive_narrow(double number)
{
    u16 bits;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(number));
    return bits;
}

INLINE u128 joined(u64 low, u64 high)
{
    return u128(high) << 64 | low;
}

INLINE u64 primitive_multiply_high(u64 a, u64 b)
{
    return __umul64hi(a, b);
}

INLINE u64 primitive_divide(u64 low, u64 high, u64 by_low, u64 by_high, bool wants_remainder,
                            bool is_signed, bool is_high)
{
    const u128 a = joined(low, high), b = joined(by_low, by_high);
    const u128 result = is_signed ? u128(wants_remainder ? i128(a) % i128(b) : i128(a) / i128(b))
                        : wants_remainder ? a % b
                                          : a / b;
    return u64(result >> 64 * is_high);
}

INLINE u64 primitive_real_to_wide(double number, bool is_signed, bool is_high)
{
    return u64((is_signed ? u128(i128(number)) : u128(number)) >> 64 * is_high);
}

INLINE float primitive_wide_to_float(u64 low, u64 high, bool is_signed)
{
    return is_signed ? float(i128(joined(low, high))) : float(joined(low, high));
}

INLINE double primitive_wide_to_double(u64 low, u64 high, bool is_signed)
{
    return is_signed ? double(i128(joined(low, high))) : double(joined(low, high));
}
