/* A postponed signal is blocked and queued again for its thread.  So it is the kernel that delivers
 * it in the end, with the sender's data and the mask and stack that the program asked for. */
#include "base/signals.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/backlog.h"

_Atomic uint64_t ofl_handled_signals;
_Thread_local volatile unsigned ofl_signal_holds;
_Thread_local _Atomic uint64_t ofl_postponed_signals;

static void change_mask(int how, uint64_t signals)
{
    syscall(SYS_rt_sigprocmask, how, &signals, NULL, sizeof signals);
}

void ofl_unblock_signals(uint64_t signals)
{
    change_mask(SIG_UNBLOCK, signals);
}

void ofl_deliver_postponed(void)
{
    ofl_unblock_signals(atomic_exchange(&ofl_postponed_signals, 0));
}

/* A handler that came in just before the delivery would block those signals again by returning. */
bool ofl_signals_are_held(void)
{
    return ofl_signal_holds || ofl_postponed_signals;
}

void ofl_postpone_signal(const siginfo_t *info, ucontext_t *interrupted)
{
    change_mask(SIG_BLOCK, OFL_SIGNAL_BIT(info->si_signo)); /* with SA_NODEFER it is not yet */
    sigaddset(&interrupted->uc_sigmask, info->si_signo);
    ofl_postponed_signals |= OFL_SIGNAL_BIT(info->si_signo);
    siginfo_t again = ofl_join_backlog(info);
    syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), info->si_signo, &again);
}

struct ofl_range ofl_signal_stack(void)
{
    stack_t stack;
    bool exists = sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE);
    return exists ? ofl_range_at(stack.ss_sp, stack.ss_size) : (struct ofl_range){0, 0};
}

bool ofl_is_on_signal_stack(void)
{
    stack_t stack;
    return sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK);
}
