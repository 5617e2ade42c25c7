// Device code: atomic updates, and GCC's atomic builtins.

// Only one of the threads that contend for a word can succeed, so the others wait, longer each
// time. They spin for a random time, because threads that __nanosleep all wake at the same tick.
INLINE void back_off(u32 &failures)
{
    enum { FIRST_CYCLES = 512, DOUBLINGS = 12 };
    const u32 start = u32(clock64()), seed = start + blockIdx.x * 40503 + threadIdx.x / WARP * 977,
              cycles = u64(seed * 2654435761U) * (FIRST_CYCLES << failures) >> 32;
    while (failures && u32(clock64()) - start < cycles) {
    }
    failures += failures < DOUBLINGS;
}

template <int Size> INLINE auto unsigned_of_size()
{
    if constexpr (Size == 1)
        return u8();
    else if constexpr (Size == 2)
        return u16();
    else if constexpr (Size == 4)
        return u32();
    else
        return u64();
}
template <int Size> using Unsigned = decltype(unsigned_of_size<Size>());

// Replaces *address by change(*address), and returns what it was.  A pointer may be to a local,
// on which the hardware has no atomic operations and needs none.
template <class T, class Change> INLINE T change_atomically(T *address, Change change)
{
    if (!__isGlobal(address)) {
        T old = *address;
        *address = change(old);
        return old;
    }
    // It works on the aligned word that holds the value.
    typedef Unsigned<sizeof(T) == 8 ? 8 : 4> W;
    W *word = (W *)(ptr(address) - u64(address) % sizeof(W));
    const u32 shift = u64(address) % sizeof(W) * 8;
    const W mask = ~W(0) >> 8 * (sizeof(W) - sizeof(T)) << shift;
    for (u32 failures = 0;; back_off(failures)) {
        const W seen = *(volatile W *)word;
        const T old = from_word<T>(seen >> shift);
        u64 bits;
        to_words(&bits, T(change(old)));
        const W fresh = (seen & ~mask) | W(bits) << shift;
        if (fresh == seen || atomicCAS(word, seen, fresh) == seen)
            return old;
    }
}

template <class T> INLINE T c_fetch_add(T *address, u64 amount, int = 0)
{
    if constexpr (sizeof(T) >= 4)
        if (__isGlobal(address))
            return sizeof(T) == 4 ? T(atomicAdd((u32 *)address, u32(amount)))
                                  : T(atomicAdd((u64 *)address, amount));
    return change_atomically(address, [=](T old) { return T(old + amount); });
}

// It ties with 0.0, so a minimum or maximum that meets it depends on the order.
template <class T> INLINE bool is_negative_zero(T value)
{
    return bit_cast<Unsigned<sizeof(T)>>(value) == u64(1) << (8 * sizeof(T) - 1);
}

// *address = *address op operand, computed in the operand's type.
template <int Combiner, class T, class Wide> INLINE void update(T *address, Wide operand)
{
    constexpr bool is_bitwise = Combiner >= OFFLOAD_BIT_AND && Combiner <= OFFLOAD_BIT_XOR,
                   is_extremum = Combiner == OFFLOAD_MIN || Combiner == OFFLOAD_MAX;
    if constexpr (Combiner == OFFLOAD_SUM && IsInteger<T>::value) {
        c_fetch_add(address, u64(operand));
        return;
    } else if constexpr (Combiner == OFFLOAD_SUM && sizeof(T) == sizeof(Wide)) {
        if (__isGlobal(address))
            return (void)atomicAdd(address, operand);
    } else if constexpr (is_bitwise && sizeof(T) >= 4) {
        typedef Unsigned<sizeof(T)> W;
        if (__isGlobal(address))
            return (void)(Combiner == OFFLOAD_BIT_AND  ? atomicAnd((W *)address, W(operand))
                          : Combiner == OFFLOAD_BIT_OR ? atomicOr((W *)address, W(operand))
                                                       : atomicXor((W *)address, W(operand)));
    } else if constexpr (is_extremum && IsInteger<T>::value && sizeof(T) >= 4 &&
                         sizeof(T) == sizeof(Wide)) {
        if (__isGlobal(address))
            return (void)(Combiner == OFFLOAD_MIN ? atomicMin((Wide *)address, operand)
                                                  : atomicMax((Wide *)address, operand));
    }
    change_atomically(address, [=](T old) { return T(combine<Combiner>(Wide(old), operand)); });
}

template <int Combiner, class T, class Wide>
INLINE void update(Complex<T> *address, Complex<Wide> operand)
{
    update<Combiner>(&address->re, operand.re);
    update<Combiner>(&address->im, operand.im);
}

// The hardware has no atomic operation on what is not aligned, so this takes a lock.
template <int Combiner, class T, class Wide>
INLINE void update_packed(const Context &c, ptr address, Wide operand)
{
    if (u64(address) % alignof(T) == 0)
        return update<Combiner>((T *)address, operand);
    u32 *lock = ((offload_scratch *)c.launch.scratch)->locks + u64(address) / 2 % OFFLOAD_LOCKS;
    volatile u8 *place = (volatile u8 *)address;
    u8 bytes[sizeof(T)];
    while (*(volatile u32 *)lock ||
           atomicExch(lock, 1U)) { // to back off would hold up the owner's warp
    }
    __threadfence();
    for (u32 k = 0; k < sizeof bytes; k++)
        bytes[k] = place[k];
    store_packed(ptr(bytes), T(combine<Combiner>(Wide(load_packed<T>(ptr(bytes))), operand)));
    for (u32 k = 0; k < sizeof bytes; k++)
        place[k] = bytes[k];
    __threadfence();
    atomicExch(lock, 0U);
}

// The builtins are relaxed.  The compiler puts fences around those that must not be.
template <class T> INLINE T c_fetch_sub(T *address, u64 amount, int = 0)
{
    return c_fetch_add(address, -amount);
}

#define BITWISE(name, expression)                                                \
    template <class T> INLINE T c_fetch_##name(T *address, u64 operand, int = 0) \
    {                                                                            \
        return change_atomically(address, [=](T old) { return T(expression); }); \
    }                                                                            \
    AND_FETCH(name, expression)
#define AND_FETCH(name, expression)                                                \
    template <class T> INLINE T c_##name##_fetch(T *address, u64 operand, int = 0) \
    {                                                                              \
        T old = c_fetch_##name(address, operand);                                  \
        return T(expression);                                                      \
    }
// clang-format off
AND_FETCH(add, old + operand)
AND_FETCH(sub, old - operand)
BITWISE(and, old & operand)
BITWISE(or, old | operand)
BITWISE(xor, old ^ operand)
BITWISE(nand, ~(old & operand))
// clang-format on

template <class T> INLINE T c_atomic_load(T *address, int)
{
    return *(volatile T *)address;
}
template <class T> INLINE void c_atomic_store(T *address, u64 value, int)
{
    *(volatile T *)address = T(value);
}
template <class T> INLINE void c_atomic_clear(T *address, int order = 0)
{
    c_atomic_store(address, 0, order);
}
template <class T> INLINE T c_atomic_exchange(T *address, u64 value, int = 0)
{
    return change_atomically(address, [=](T) { return T(value); });
}
template <class T> INLINE bool c_test_and_set(T *address, int)
{
    return c_atomic_exchange(address, 1);
}

template <class T> INLINE T c_val_compare_and_swap(T *address, u64 expected, u64 desired)
{
    return change_atomically(address, [=](T old) { return old == T(expected) ? T(desired) : old; });
}
// For a loop that retries: after a failure it waits, and returns what is there then.
template <class T> INLINE T c_swap_or_wait(const Context &c, T *address, u64 expected, u64 desired)
{
    while (c_val_compare_and_swap(address, expected, desired) != T(expected)) {
        back_off(c.failures);
        if (T seen = *(volatile T *)address; seen != T(expected))
            return seen;
    }
    c.failures = 0;
    return T(expected);
}

// The same for any type.  Returns whether it stored `fresh`; if not, it renews `old`.
template <class T, class Fresh>
INLINE bool exchange(const Context &c, ptr address, T &old, Fresh fresh)
{
    u64 expected, desired;
    to_words(&expected, old);
    to_words(&desired, T(fresh));
    const u64 seen = c_swap_or_wait(c, (Unsigned<sizeof(T)> *)address, expected, desired);
    old = from_word<T>(seen);
    return seen == expected;
}

template <class T> INLINE bool c_bool_compare_and_swap(T *address, u64 expected, u64 desired)
{
    return c_val_compare_and_swap(address, expected, desired) == T(expected);
}

template <class T>
INLINE bool c_atomic_compare_exchange(T *address, T *expected, u64 desired, int, int, int)
{
    T wanted = *expected, found = c_val_compare_and_swap(address, wanted, desired);
    if (found != wanted)
        *expected = found;
    return found == wanted;
}

INLINE void c_fence(int = 0)
{
    __threadfence();
}
