// Device code: operations and library functions that CUDA lacks, or defines differently from C.

template <class T> INLINE T absolute(T x)
{
    return x < 0 ? T(0 - u64(x)) : x;
}
INLINE float absolute(float x)
{
    return fabsf(x);
}
INLINE double absolute(double x)
{
    return fabs(x);
}

template <class T> INLINE T negate(T x)
{
    return -x;
}
INLINE i32 negate(i32 x)
{
    return i32(0 - u32(x));
}
INLINE i64 negate(i64 x)
{
    return i64(0 - u64(x));
}

template <class T> INLINE u64 bits_of(T x)
{
    return u64(x) & (~0ULL >> (64 - 8 * sizeof x));
}

template <class T> INLINE T rotate_left(T x, u32 by)
{
    const u32 mask = 8 * sizeof x - 1;
    return T(bits_of(x) << (by & mask) | bits_of(x) >> (-by & mask));
}

template <class T> INLINE T rotate_right(T x, u32 by)
{
    return rotate_left(x, -by);
}

template <class T> INLINE int c_clz(T x)
{
    return sizeof x == 8 ? __clzll(x) : __clz(int(x));
}
template <class T> INLINE int c_ffs(T x)
{
    return sizeof x == 8 ? __ffsll(x) : __ffs(int(x));
}
template <class T> INLINE int c_popcount(T x)
{
    return sizeof x == 8 ? __popcll(x) : __popc(u32(x));
}
template <class T> INLINE int c_ctz(T x)
{
    return x ? c_ffs(x) - 1 : 8 * sizeof x;
}
template <class T> INLINE int c_parity(T x)
{
    return c_popcount(x) & 1;
}
template <class T> INLINE int c_clrsb(T x)
{
    return c_clz(x < 0 ? ~x : x) - 1;
}

template <class T> INLINE T c_bswap(T x)
{
    u64 swapped = 0;
    for (u32 k = 0; k < sizeof x; k++)
        swapped = swapped << 8 | (u64(x) >> 8 * k & 0xff);
    return T(swapped);
}

template <class T> INLINE int c_signbit(T x)
{
    return copysign(T(1), x) < 0;
}
template <class T> INLINE int c_isnan(T x)
{
    return x != x;
}
template <class T> INLINE int c_finite(T x)
{
    return fabs(x) < T(from_word<float>(0x7f800000));
}
template <class T> INLINE int c_isinf(T x)
{
    return c_finite(x) || c_isnan(x) ? 0 : x < 0 ? -1 : 1;
}

INLINE u64 c_strlen(ptr text)
{
    u64 length = 0;
    while (text[length])
        length++;
    return length;
}

INLINE int c_strcmp(ptr a, ptr b)
{
    while (*a && *a == *b)
        a++, b++;
    return u8(*a) - u8(*b);
}

INLINE int c_memcmp(ptr a, ptr b, u64 size)
{
    for (u64 k = 0; k < size; k++)
        if (a[k] != b[k])
            return u8(a[k]) - u8(b[k]);
    return 0;
}
