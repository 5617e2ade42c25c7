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

template <class T> INLINE int c_fpclassify(T x)
{
    enum { NOT_A_NUMBER, INFINITE, ZERO, SUBNORMAL, NORMAL }; // as glibc numbers them
    T least = sizeof x == 4 ? T(0x1p-126) : T(0x1p-1022);
    return x != x            ? NOT_A_NUMBER
           : c_isinf(x)      ? INFINITE
           : x == 0          ? ZERO
           : fabs(x) < least ? SUBNORMAL
                             : NORMAL;
}

template <class T> INLINE T c_powi(T base, int exponent)
{
    T power = 1;
    for (u32 bits = absolute(exponent); bits; bits /= 2, base *= base)
        power *= bits % 2 ? base : 1;
    return exponent < 0 ? 1 / power : power;
}

INLINE u64 c_strnlen(ptr text, u64 most)
{
    u64 length = 0;
    while (length < most && text[length])
        length++;
    return length;
}

INLINE u64 c_strlen(ptr text)
{
    return c_strnlen(text, ~0ULL);
}

INLINE int c_strncmp(ptr a, ptr b, u64 most)
{
    for (u64 k = 0; k < most; k++)
        if (a[k] != b[k] || !a[k])
            return u8(a[k]) - u8(b[k]);
    return 0;
}

INLINE int c_strcmp(ptr a, ptr b)
{
    return c_strncmp(a, b, ~0ULL);
}

// A search that fails returns nullptr here, which is not the device's form of the host's null.
INLINE ptr or_null(const Context &c, ptr found)
{
    return found ? found : c.to_device(0);
}

INLINE ptr c_memchr(ptr bytes, int wanted, u64 size)
{
    for (u64 k = 0; k < size; k++)
        if (bytes[k] == char(wanted))
            return bytes + k;
    return nullptr;
}

INLINE ptr c_strchr(ptr text, int wanted)
{
    return c_memchr(text, wanted, c_strlen(text) + 1);
}

INLINE ptr c_strrchr(ptr text, int wanted)
{
    for (u64 k = c_strlen(text) + 1; k-- > 0;)
        if (text[k] == char(wanted))
            return text + k;
    return nullptr;
}

INLINE ptr c_strstr(ptr text, ptr part)
{
    for (u64 length = c_strlen(part); c_strncmp(text, part, length) != 0; text++)
        if (!*text)
            return nullptr;
    return text;
}

INLINE ptr c_strncpy(ptr to, ptr from, u64 size)
{
    for (u64 k = 0, length = c_strnlen(from, size); k < size; k++)
        to[k] = k < length ? from[k] : 0;
    return to;
}

INLINE ptr c_strcpy(ptr to, ptr from)
{
    return c_strncpy(to, from, c_strlen(from) + 1);
}

INLINE ptr c_strcat(ptr to, ptr from)
{
    c_strcpy(to + c_strlen(to), from);
    return to;
}

INLINE int c_memcmp(ptr a, ptr b, u64 size)
{
    for (u64 k = 0; k < size; k++)
        if (a[k] != b[k])
            return u8(a[k]) - u8(b[k]);
    return 0;
}
