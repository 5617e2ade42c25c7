/* What guards in machine code call.  They come between any two instructions of the program, so
 * nothing here may change a register.  Each step is slower than the last, and is seldom reached:
 *
 *   offload_v2_guard_read and its like    test the filter, or a cache
 *   ofl_guard_is_idle                     runs with the general registers saved
 *   ofl_serve_guard                       runs with all saved, and may call anything
 *
 * The Makefile keeps the compiler from using other registers in this file.
 */
#include "entry/trampolines.h"

#include "entry/export.h"

#include <cpuid.h>

#include "base/signals.h"
#include "coherence/access.h"
#include "memory/files.h"

#define TEXT(value) #value
#define TEXT_OF(macro) TEXT(macro)

_Static_assert(OFFLOAD_FILTER_SHIFT == 12 && OFFLOAD_MARK_READ == 1 && OFFLOAD_MARK_WRITE == 2 &&
                   offsetof(struct offload_filter_view, mask) == 8,
               "the assembly code has these numbers");

/* x87, SSE, AVX, AVX-512 and APX.  No function that the runtime calls uses AMX's large tiles. */
#define SAVED_COMPONENTS 0x800e7

/* clang-format off */
__asm__(".macro begin name\n"
        "    .globl \\name; .type \\name, @function; .p2align 5\n"
        "\\name: .cfi_startproc; endbr64\n"
        ".endm\n"
        ".macro end name\n"
        "    .cfi_endproc; .size \\name, . - \\name\n"
        ".endm\n"
        ".macro save register\n"
        "    push \\register; .cfi_adjust_cfa_offset 8\n"
        ".endm\n"
        ".macro restore register\n"
        "    pop \\register; .cfi_adjust_cfa_offset -8\n"
        ".endm\n"
        ".macro test_filter name, mark\n"
        "begin \\name\n"
        "    save %rax; save %r11\n"
        "    mov offload_v2_filter@gottpoff(%rip), %rax\n"
        "    shr $12, %r11; and %fs:8(%rax), %r11; add %fs:(%rax), %r11\n"
        "    testb $\\mark, (%r11)\n"
        "    restore %r11; restore %rax\n"
        "    jnz .Lguard\n"
        "    ret\n"
        "end \\name\n"
        ".endm\n"

        ".pushsection .text\n"
        ".hidden ofl_vouched, ofl_guard_is_idle, ofl_saved_state_size, ofl_serve_guard\n"
        "test_filter offload_v2_guard_read, 1\n"
        "test_filter offload_v2_guard_write, 2\n"

        "begin offload_v2_guard_call\n"
        "    save %rax; save %rcx\n"
        "    mov %r11d, %eax; shr $4, %eax; and $" TEXT_OF(OFL_VOUCHED) " - 1, %eax\n"
        "    lea ofl_vouched(%rip), %rcx; cmp (%rcx, %rax, 8), %r11\n"
        "    restore %rcx; restore %rax\n"
        "    jne .Lguard\n"
        "    ret\n"
        "end offload_v2_guard_call\n"

        "begin offload_v2_guard_return\n"
        "    cmpw $0x1f0f, (%r11); jne .Lguard\n"
        "    cmpl $" TEXT_OF(OFFLOAD_RETURN_MARK) ", 3(%r11); jne .Lguard\n"
        "    ret\n"
        "end offload_v2_guard_return\n"

        "begin offload_v2_guard\n"
        ".Lguard:\n"
        "    save %rbp; .cfi_offset %rbp, -16\n"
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
        "end offload_v2_guard\n"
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

/* The unguarded version tests offload_v2_resident there.  The linker may have relaxed the load. */
static bool leads_to_guarded_version(const unsigned char *code)
{
    const unsigned char *test = code + 7;
    bool is_loaded = code[0] == 0x4c && code[1] == 0x8b && code[2] == 0x1d;
    if (!is_loaded && !(code[0] == 0x49 && code[1] == 0xc7 && code[2] == 0xc3))
        return false;
    typedef int32_t unaligned __attribute__((aligned(1), may_alias));
    intptr_t operand = *(const unaligned *)(code + 3);
    return test[0] == 0x64 && test[1] == 0x49 && test[2] == 0x83 && test[3] == 0x3b &&
           (is_loaded ? *(const intptr_t *)(test + operand) : operand) ==
               (char *)&offload_v2_resident - (char *)__builtin_thread_pointer();
}

bool ofl_guard_is_idle(const struct ofl_guarded *guarded)
{
    const ofl_guard *guard = ofl_guard_of(guarded);
    struct ofl_space *space = ofl_own_space;
    if (!offload_v2_resident)
        return true;
    switch (guard->kind) {
    case OFFLOAD_GUARD_BYTES:
    case OFFLOAD_GUARD_REPEATED:
    case OFFLOAD_GUARD_BLOCK: {
        struct ofl_range range = ofl_range_at(guarded->address, ofl_guarded_size(guarded));
        bool write = guard->flags & OFFLOAD_WRITE;
        return ofl_passes_filter(&space->filter, range,
                                 write ? OFFLOAD_MARK_WRITE : OFFLOAD_MARK_READ) ||
               is_clear(space, range, write);
    }
    case OFFLOAD_GUARD_RETURN:
        return leads_to_guarded_version(guarded->address);
    case OFFLOAD_GUARD_VOLATILE:
        space->has_synchronized = true;
        return space->company == OFL_ALONE;
    default:
        return false;
    }
}
