// Device code: notes what the C library's math functions would store in errno.  offload_launch.h
// describes the keys.

static __device__ __noinline__ void post_error(u64 scratch, u64 mailbox, u64 key, u64 earlier)
{
    offload_scratch *shared = (offload_scratch *)scratch;
    u64 *greatest = &shared->errors[threadIdx.x % OFFLOAD_ERROR_SLOTS];
    if (earlier == key + 1) // EDOM follows ERANGE in one iteration
        atomicCAS(greatest, earlier, key);
    atomicMax(greatest, key);
    if (!earlier && !*(volatile u64 *)&shared->has_errors && !atomicExch(&shared->has_errors, 1ULL))
        ((offload_mailbox *)mailbox)->has_errors = 1;
}

enum MathError { NO_MATH_ERROR, DOMAIN_ERROR, RANGE_ERROR };

INLINE void note_error(const Context &c, u64 iteration, MathError error)
{
    if (!error)
        return;
    const u64 key =
        c.launch.errors + 2 * (iteration * c.launch.width + c.point) + (error == RANGE_ERROR);
    if (key != c.error && c.launch.errors)
        post_error(c.launch.scratch, c.launch.mailbox, key, c.error);
    c.error = key;
}

// The tests of a result are on its bits, which leaves the floating-point units alone.
INLINE u32 top_of(float x)
{
    return bit_cast<u32>(x) << 1;
}
INLINE u32 top_of(double x)
{
    return u32(bit_cast<u64>(x) >> 32) << 1;
}

// Follows a call with these real arguments.  A first one that is zero makes a zero exact.
template <bool Underflows, class T, class... More>
INLINE MathError check_result(T result, T first, More... more)
{
    const u32 top = top_of(result), infinite = sizeof(T) == 4 ? 0xff000000 : 0xffe00000;
    if (__builtin_expect(top - Underflows < infinite - Underflows, 1))
        return NO_MATH_ERROR;
    if (result != result
            ? ((first == first) && ... && (more == more))
            : (c_finite(first) && ... && c_finite(more)) && (top || (result == 0 && first != 0)))
        return result == result ? RANGE_ERROR : DOMAIN_ERROR;
    return NO_MATH_ERROR;
}

// For sincos, which has no result; and ilogb, which has an integer.
template <bool IsLogarithm, class T> INLINE MathError check_argument(T x)
{
    return (IsLogarithm ? x == 0 || !c_finite(x) : c_isinf(x)) ? DOMAIN_ERROR : NO_MATH_ERROR;
}
