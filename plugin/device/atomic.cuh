// Device code: atomic updates, and GCC's atomic builtins.

// Replaces *address by change(*address), and returns what it was.  A pointer may be to a local,
// on which the hardware has no atomic operations and needs none.
template <class T, class Change> INLINE T change_atomically(T *address, Change change)
{
    if (!__isGlobal(address)) {
        T old = *address;
        *address = change(old);
        return old;
    }
    if constexpr (sizeof(T) == 8) {
        for (u64 seen = *(volatile u64 *)address, old;;)
            if (old = seen, (seen = atomicCAS((u64 *)address, old,
                                              bit_cast<u64>(change(bit_cast<T>(old))))) == old)
                return bit_cast<T>(old);
    } else { // within the aligned word that holds it
        u32 *word = (u32 *)(ptr(address) - u64(address) % 4), shift = u64(address) % 4 * 8,
            mask = ~0U >> (32 - 8 * sizeof(T)) << shift;
        for (u32 seen = *(volatile u32 *)word, old;;) {
            u64 fresh;
            to_words(&fresh, change(from_word<T>((old = seen) >> shift)));
            if ((seen = atomicCAS(word, old, (old & ~mask) | u32(fresh) << shift)) == old)
                return from_word<T>(old >> shift);
        }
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

// *address = *address op operand, computed in the operand's type.
template <int Combiner, class T, class Wide> INLINE void update(T *address, Wide operand)
{
    if constexpr (Combiner == OFFLOAD_SUM && IsInteger<T>::value) {
        c_fetch_add(address, u64(operand));
        return;
    } else if constexpr (Combiner == OFFLOAD_SUM && sizeof(T) == sizeof(Wide)) {
        if (__isGlobal(address)) {
            atomicAdd(address, operand);
            return;
        }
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
    while (atomicExch(lock, 1U)) {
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

// Stores `fresh` if `old` is still there.  Otherwise sets `old` to what is.
template <class T, class Fresh> INLINE bool exchange(ptr address, T &old, Fresh fresh)
{
    auto is_old = [expected = old](T held) {
        u64 a, b;
        to_words(&a, held);
        to_words(&b, expected);
        return a == b;
    };
    old = change_atomically((T *)address, [=](T held) { return is_old(held) ? T(fresh) : held; });
    return is_old(old);
}

// Iterations share no plain data, so the builtins ignore their memory order.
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
