// CUDA's built-in names, for compiling device source for the CPU.  simcc has GCC put a call to a
// __tsan_* function before every load and store, and those lead to the simulated driver.
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS // the C header alone, which compiles ten times faster
#include <math.h>
#include <string.h>

#include "device_calls.h"

#define __CUDA_ARCH__ 900
#define __device__
#define __global__ __attribute__((visibility("default")))
#define __shared__ static
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define UNCHECKED __attribute__((no_sanitize("thread")))
#define HOOK extern "C" UNCHECKED void

UNCHECKED static inline void check(const void *address, size_t size, size_t alignment,
                                   sim_access how)
{
    if ((uintptr_t)address - sim_position.stack >= SIM_STACK_BYTES)
        sim_check((uintptr_t)address, size, alignment, how);
}

#define CHECK(name, size, how)                          \
    HOOK __tsan_##name##size(void *address)             \
    {                                                   \
        check(address, size, size < 8 ? size : 8, how); \
    }
#define CHECKS(size)                              \
    CHECK(read, size, SIM_LOAD)                   \
    CHECK(write, size, SIM_STORE)                 \
    CHECK(volatile_read, size, SIM_VOLATILE_LOAD) \
    CHECK(volatile_write, size, SIM_ATOMIC_STORE)
CHECKS(1);
CHECKS(2);
CHECKS(4);
CHECKS(8);
CHECKS(16);
HOOK __tsan_read_range(void *address, long size)
{
    check(address, size, 1, SIM_LOAD);
}
HOOK __tsan_write_range(void *address, long size)
{
    check(address, size, 1, SIM_STORE);
}
HOOK __tsan_init() {}

#define POSITION(name, member)                     \
    UNCHECKED static __noinline__ sim_index name() \
    {                                              \
        return sim_position.member;                \
    }
POSITION(thread_index, thread);
POSITION(block_index, block);
POSITION(block_size, threads);
POSITION(grid_size, grid);
#define threadIdx thread_index()
#define blockIdx block_index()
#define blockDim block_size()
#define gridDim grid_size()

static inline void __syncthreads()
{
    sim_sync_block();
}
static inline void __syncwarp(unsigned mask = ~0U)
{
    sim_sync_warp(mask);
}
static inline long long clock64()
{
    return __builtin_ia32_rdtsc();
}
static inline void __nanosleep(unsigned /*unused*/) {}
static inline void __threadfence() {}
static inline void __threadfence_system() {}
static inline bool __isGlobal(const void *address)
{
    return sim_is_global(address);
}
static inline void *__cvta_global_to_generic(size_t address)
{
    return (void *)address;
}

template <class T> static T __ldg(const T *address)
{
    return *address;
}

template <class T> static T __shfl_sync(unsigned mask, T value, unsigned lane)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    bits = sim_shuffle(mask, bits, lane);
    memcpy(&value, &bits, sizeof value);
    return value;
}

template <class T> static T __shfl_xor_sync(unsigned mask, T value, unsigned distance)
{
    return __shfl_sync(mask, value, threadIdx.x ^ distance);
}

// mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64.  A shuffle is slow, so the lanes only meet in
// one, and pass their operands through memory.
UNCHECKED static void sim_multiply_add(double &c0, double &c1, double &c2, double &c3, double a0,
                                       double a1, double b)
{
    static struct {
        double upper, lower, right;
    } warps[32][32];
    const unsigned thread = sim_position.thread.x, lane = thread % 32;
    auto *lanes = warps[thread / 32];
    lanes[lane] = {a0, a1, b};
    sim_shuffle(~0U, 0, 0);
    const auto *row = lanes + lane / 4 * 4, *even = lanes + lane % 4 * 8, *odd = even + 4;
    for (unsigned k = 0; k < 4; k++) {
        c0 = fma(row[k].upper, even[k].right, c0);
        c1 = fma(row[k].upper, odd[k].right, c1);
        c2 = fma(row[k].lower, even[k].right, c2);
        c3 = fma(row[k].lower, odd[k].right, c3);
    }
    sim_shuffle(~0U, 0, 0);
}

static inline unsigned __match_any_sync(unsigned mask, unsigned value)
{
    return sim_match(mask, value);
}
static inline unsigned __ballot_sync(unsigned mask, bool holds)
{
    unsigned alike = sim_match(mask, holds), alive = sim_match(mask, 0);
    return holds ? alike : alive & ~alike;
}
// Fibers switch only at barriers, so a load and a store are atomic together.
template <class T, class Change> static T change_word(T *address, Change change)
{
    T old = *(volatile T *)address, fresh = change(old);
    sim_store_changes(address, &fresh, sizeof fresh);
    return old;
}
#define ATOMIC(name, fresh)                                           \
    template <class T> static T atomic##name(T *address, T value)     \
    {                                                                 \
        return change_word(address, [=](T old) { return T(fresh); }); \
    }
// clang-format off
ATOMIC(Exch, value)
ATOMIC(Add, old + value)
ATOMIC(And, old & value)
ATOMIC(Or, old | value)
ATOMIC(Xor, old ^ value)
ATOMIC(Min, value < old ? value : old)
ATOMIC(Max, value > old ? value : old)
// clang-format on
template <class T> static T atomicCAS(T *address, T expected, T value)
{
    return change_word(address, [=](T old) { return old == expected ? value : old; });
}
static inline unsigned atomicInc(unsigned *address, unsigned limit)
{
    return change_word(address, [=](unsigned old) { return old >= limit ? 0 : old + 1; });
}

static inline int __clz(int x)
{
    return x ? __builtin_clz(x) : 32;
}
static inline int __clzll(long long x)
{
    return x ? __builtin_clzll(x) : 64;
}
static inline int __ffs(int x)
{
    return __builtin_ffs(x);
}
static inline int __ffsll(long long x)
{
    return __builtin_ffsll(x);
}
static inline int __popc(unsigned x)
{
    return __builtin_popcount(x);
}
static inline int __popcll(unsigned long long x)
{
    return __builtin_popcountll(x);
}
static inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b)
{
    return (unsigned __int128)a * b >> 64;
}

// To or from the bits of a half.
static inline void sim_convert(float &to, unsigned short from)
{
    to = __builtin_bit_cast(_Float16, from);
}
template <class Real> static void sim_convert(unsigned short &to, Real from)
{
    to = __builtin_bit_cast(unsigned short, _Float16(from));
}

#define __fmul_rn(x, y) (float(x) * float(y))
#define __dmul_rn(x, y) (double(x) * double(y))
#define __fdiv_rn(x, y) (float(x) / float(y))
#define __ddiv_rn(x, y) (double(x) / double(y))

#define FOR_FLOAT(name)               \
    static inline float name(float x) \
    {                                 \
        return name##f(x);            \
    }
#define FOR_FLOATS(name)                       \
    static inline float name(float x, float y) \
    {                                          \
        return name##f(x, y);                  \
    }
FOR_FLOAT(fabs);
FOR_FLOAT(sqrt);
FOR_FLOAT(exp);
FOR_FLOAT(log);
FOR_FLOAT(sin);
FOR_FLOAT(cos);
FOR_FLOATS(fmin);
FOR_FLOATS(fmax);
FOR_FLOATS(hypot);
FOR_FLOATS(atan2);
FOR_FLOATS(copysign);
