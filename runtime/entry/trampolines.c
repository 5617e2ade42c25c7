/* What guards in machine code call.  They come between any two instructions of the program, so
 * nothing here may change a register.  Each step is slower than the last, and is seldom reached:
 *
 *   the program's own thunks    test the filter, or a cache; plugin/guards/thunks.cc prints them
 *   ofl_guard_is_idle           runs with the general registers saved
 *   ofl_serve_guard             runs with all saved, and may call anything
 *
 * The Makefile keeps the compiler from using other registers in this file.
 */
#include "entry/trampolines.h"

#include "entry/export.h"

#include <cpuid.h>

#include "base/signals.h"
#include "coherence/access.h"

#define TEXT(value) #value
#define TEXT_OF(macro) TEXT(macro)

/* x87, SSE, AVX, AVX-512 and APX.  No function that the runtime calls uses AMX's large tiles. */
#define SAVED_COMPONENTS 0x800e7

/* clang-format off */
__asm__(".pushsection .text\n"
        ".hidden ofl_guard_is_idle, ofl_saved_state_size, ofl_serve_guard\n"
        ".globl offload_v2_guard; .type offload_v2_guard, @function; .p2align 5\n"
        "offload_v2_guard: .cfi_startproc; endbr64\n"
        "    push %rbp; .cfi_adjust_cfa_offset 8; .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
        "    push %rax; push %rsi; push %rdi; push %r8; push %r9; push %r10\n"
        "    push 8(%rbp); push %rdx; push %rcx; push %r11\n" /* a struct ofl_guarded */
        "    mov %rsp, %rdi; and $-16, %rsp\n"
        "    call ofl_guard_is_idle\n"
        "    test %al, %al; jnz 4f\n"
        "    call ofl_saved_state_size\n"
        "    test %rax, %rax; jz 2f\n"
        "    sub %rax, %rsp; and $-64, %rsp\n"
        "    xor %edx, %edx\n"
        "    .irp at, 512, 520, 528, 536, 544, 552, 560, 568\n" /* xsave's header */
        "    mov %rdx, \\at(%rsp)\n"
        "    .endr\n"
        "    mov $" TEXT_OF(SAVED_COMPONENTS) ", %eax; xsave64 (%rsp)\n"
        "    emms; lea -80(%rbp), %rdi; call ofl_serve_guard\n"
        "    xor %edx, %edx; mov $" TEXT_OF(SAVED_COMPONENTS) ", %eax; xrstor64 (%rsp)\n"
        "    jmp 4f\n"
        "2:  sub $512, %rsp; fxsave64 (%rsp)\n"
        "    emms; lea -80(%rbp), %rdi; call ofl_serve_guard\n"
        "    fxrstor64 (%rsp)\n"
        "4:  lea -72(%rbp), %rsp; pop %rcx; pop %rdx; pop %r11\n"
        "    pop %r10; pop %r9; pop %r8; pop %rdi; pop %rsi; pop %rax\n"
        "    pop %rbp; .cfi_def_cfa %rsp, 8; .cfi_restore %rbp\n"
        "    ret\n"
        "    .cfi_endproc; .size offload_v2_guard, . - offload_v2_guard\n"
        ".popsection\n");
/* clang-format on */

/* The bytes that xsave writes, or 0 if the processor has only fxsave. */
static size_t find_state_size(void)
{
    enum { STATE_LEAF = 13, LEGACY_AND_HEADER = 576 };
    unsigned a, b, c, d, size = LEGACY_AND_HEADER;
    __cpuid(1, a, b, c, d);
    if (!(c & bit_OSXSAVE))
        return 0;
    for (unsigned component = 2; SAVED_COMPONENTS >> component; component++) {
        __cpuid_count(STATE_LEAF, component, a, b, c, d);
        if ((SAVED_COMPONENTS >> component & 1) && a + b > size)
            size = a + b;
    }
    return size;
}

size_t ofl_saved_state_size(void)
{
    static _Atomic size_t known = SIZE_MAX;
    if (known == SIZE_MAX)
        known = find_state_size();
    return known;
}

/* As offload_v2_touch begins. */
static bool is_clear(struct ofl_space *space, struct ofl_range range, bool write)
{
    ofl_hold_signals();
    bool clear = ofl_is_known_clear(space, range, write) && space->filter.patience > 0;
    space->filter.patience -= clear;
    atomic_signal_fence(memory_order_seq_cst);
    ofl_signal_holds--; /* a signal that came meanwhile is left to ofl_serve_guard */
    return clear && !ofl_postponed_signals;
}

/* Without a shadow stack the instruction does nothing. */
static bool has_shadow_stack(void)
{
    uint64_t pointer = 0;
    __asm__ volatile("rdsspq %0" : "+r"(pointer));
    return pointer;
}

/* Returns false if the caller has no guarded version. */
static bool return_to_guarded_version(const char **return_address)
{
    typedef int32_t unaligned __attribute__((aligned(1), may_alias));
    const unaligned *code = (const unaligned *)*return_address;
    if ((uint32_t)code[0] != OFFLOAD_UNGUARDED_RETURN || has_shadow_stack())
        return code[0] == OFFLOAD_GUARDED_RETURN;
    *return_address += code[1];
    return true;
}

bool ofl_guard_is_idle(const struct ofl_guarded *guarded)
{
    const ofl_guard *guard = ofl_guard_of(guarded);
    struct ofl_space *space = ofl_own_space;
    if (!offload_v2_resident)
        return true;
    switch (ofl_guard_kind(guard)) {
    case OFFLOAD_GUARD_BYTES:
    case OFFLOAD_GUARD_REPEATED:
    case OFFLOAD_GUARD_END:
    case OFFLOAD_GUARD_BLOCK: {
        struct ofl_range range = ofl_guarded_range(guarded);
        bool write = ofl_guard_flags(guard) & OFFLOAD_WRITE;
        return ofl_passes_filter(&space->filter, range,
                                 write ? OFFLOAD_MARK_WRITE : OFFLOAD_MARK_READ) ||
               is_clear(space, range, write);
    }
    case OFFLOAD_GUARD_STRING:
        return ofl_string_passes_filter(&space->filter, guarded->address, SIZE_MAX);
    case OFFLOAD_GUARD_CALL:
        return guarded->address && *ofl_known_callee(space, guarded->address) == guarded->address;
    case OFFLOAD_GUARD_RETURN:
        return return_to_guarded_version((const char **)guarded->address);
    case OFFLOAD_GUARD_VOLATILE: /* until the thread next leaves its space */
        space->has_synchronized = true;
        offload_v2_filter.is_quiet = space->company == OFL_ALONE;
        return space->company == OFL_ALONE;
    default:
        return false;
    }
}
