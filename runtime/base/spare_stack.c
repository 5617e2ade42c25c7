/* Switches stacks for one call. */
#include "base/spare_stack.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/local.h"
#include "base/signals.h"
#include "base/threads.h"

#define STACK_BYTES (8 * OFL_MIB)

/* Debuggers and profilers unwind through it, by the frame pointer. */
void ofl_call_below(void *argument, void (*run)(void *), char *top);
__asm__(".pushsection .text\n"
        ".globl ofl_call_below; .hidden ofl_call_below; .type ofl_call_below, @function\n"
        "ofl_call_below: .cfi_startproc\n"
        "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
        "mov %rdx, %rsp; call *%rsi\n"
        "leave; .cfi_def_cfa %rsp, 8\n"
        "ret; .cfi_endproc\n"
        ".size ofl_call_below, . - ofl_call_below\n"
        ".popsection");

struct spare {
    char *stack;
    volatile bool is_taken; /* by a call that made this one, or that a handler has interrupted */
};

static void unmap(void *value)
{
    const struct spare *spare = value;
    if (spare->stack)
        ofl_unmap_pages(spare->stack, STACK_BYTES);
}

/* The kernel then takes the signal stack to be free, so no other signal may come meanwhile. */
static void leave_signal_stack(void (*run)(void *), void *argument)
{
    uint64_t all = UINT64_MAX, before;
    char *stack = ofl_map_pages(STACK_BYTES);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    ofl_call_below(argument, run, stack + STACK_BYTES);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
    ofl_unmap_pages(stack, STACK_BYTES);
}

/* It spares most programs a system call. */
static bool may_be_on_signal_stack(void)
{
    return ofl_handled_signals || !ofl_is_within_own_stack(__builtin_frame_address(0));
}

void ofl_call_on_spare_stack(void (*run)(void *), void *argument)
{
    if (may_be_on_signal_stack() && ofl_is_on_signal_stack()) {
        leave_signal_stack(run, argument);
        return;
    }
    static struct ofl_local own = {.size = sizeof(struct spare), .clear = unmap};
    struct spare *spare = ofl_local(&own);
    if (!spare->stack)
        spare->stack = ofl_try_pages(STACK_BYTES);
    if (spare->is_taken || !spare->stack) {
        run(argument);
        return;
    }
    spare->is_taken = true;
    ofl_call_below(argument, run, spare->stack + STACK_BYTES);
    spare->is_taken = false;
}

void ofl_call_off_signal_stack(void (*run)(void *), void *argument)
{
    if (ofl_is_on_signal_stack())
        leave_signal_stack(run, argument);
    else
        run(argument);
}
