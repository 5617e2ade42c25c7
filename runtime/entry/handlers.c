/* Interposes the functions that install signal handlers, and gives the kernel a relay instead.
 *
 * In the program, the relay treats the handler as any callee: one without guards finds the device
 * emptied.  Other threads' results come home too.  In the runtime or the allocator, it postpones
 * the signal until the thread leaves them.  For an iteration's own fault, it has the thread that
 * began the run suspend it for the handler.
 */
#include "entry/handlers.h"

#include "entry/export.h"

#include <errno.h>
#include <unistd.h>

#include "base/backlog.h"
#include "base/interpose.h"
#include "base/signals.h"
#include "base/spare_stack.h"
#include "coherence/space.h"
#include "exec/run.h"
#include "exec/suspend.h"
#include "memory/heap.h"

#define SITE "(a signal handler)"

typedef void handler_function(int number, siginfo_t *info, void *context);

/* What the program last installed.  The kernel has the rest of the action. */
static struct {
    handler_function *_Atomic handler;
    _Atomic int flags;
} actions[NSIG];

static _Atomic uint64_t interrupting; /* the signals given to siginterrupt */
static bool allocator_holds_signals;

static int install_in_kernel(int number, const struct sigaction *action, struct sigaction *old)
{
    return OFL_NEXT(sigaction)(number, action, old);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): a sanitizer's name */
__attribute__((weak, visibility("default"))) int __sanitizer_get_ownership(const volatile void *);

__attribute__((constructor(102))) static void look_at_allocator(void)
{
    allocator_holds_signals = !__sanitizer_get_ownership && ofl_heap_is_tracked();
}

/* The runtime and the driver allocate, which would hang a handler that has interrupted malloc. */
void ofl_provide_for_handlers(void)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (allocator_holds_signals || !offload_v2_resident || !ofl_has_async_handlers())
        return;
    if (!atomic_flag_test_and_set(&told))
        ofl_say("data comes back from the GPU after every region: the program has a signal "
                "handler, and offload is not the first to define malloc");
    offload_v2_call(NULL, SITE);
}

/* ---- Delivery ---- */

struct delivery {
    handler_function *handler;
    siginfo_t *info;
    void *context;
    bool is_cramped; /* the handler's stack may have no room for its guards' calls */
    int program_errno;
};

static void call_handler(void *argument)
{
    const struct delivery *delivery = argument;
    const void *callee = offload_v2_callee; /* the handler's own return is to unguarded code */
    offload_v2_callee = NULL;
    delivery->handler(delivery->info->si_signo, delivery->info, delivery->context);
    offload_v2_callee = callee;
}

static void bring_data_home(void *argument)
{
    struct delivery *delivery = argument;
    errno = delivery->program_errno;
    if (offload_v2_resident)
        offload_v2_call(delivery->is_cramped ? NULL : (const void *)delivery->handler, SITE);
    delivery->program_errno = errno;
    ofl_write_back_other_spaces(SITE);
}

static void show_data(struct delivery *delivery)
{
    if (!offload_v2_resident && !ofl_other_spaces_hold_data())
        return;
    OFL_HOLD_SIGNALS;
    delivery->program_errno = errno;
    delivery->is_cramped = ofl_is_on_signal_stack();
    ofl_call_off_signal_stack(bring_data_home, delivery);
    errno = delivery->program_errno;
}

static bool is_fault(const siginfo_t *info)
{
    return (OFL_SIGNAL_BIT(info->si_signo) & OFL_FAULTS) &&
           (info->si_code > 0 || (info->si_code == SI_TKILL && info->si_pid == getpid()));
}

static handler_function relay;

static void postpone(const siginfo_t *info, void *context)
{
    int saved_errno = errno;
    struct sigaction action;
    ofl_postpone_signal(info, context);
    if ((actions[info->si_signo].flags & SA_RESETHAND) &&
        install_in_kernel(info->si_signo, NULL, &action) == 0) {
        action.sa_sigaction = relay;
        install_in_kernel(info->si_signo, &action, NULL);
    }
    errno = saved_errno;
}

/* A handler of one parameter is called with three, as the kernel calls it. */
static void relay(int number, siginfo_t *info, void *context)
{
    struct delivery delivery = {actions[number].handler, info, context, false, 0};
    if (!ofl_signals_are_held()) {
        ofl_pass_through_backlog(info);
        show_data(&delivery);
        call_handler(&delivery);
    } else if (!is_fault(info)) {
        postpone(info, context);
    } else if (ofl_inside_region) {
        ofl_suspend_run(call_handler, &delivery);
    } else {
        call_handler(&delivery);
    }
}

/* ---- Installation ---- */

static bool is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static int install(int number, const struct sigaction *action, struct sigaction *old)
{
    if (number < 1 || number >= NSIG)
        return install_in_kernel(number, action, old);
    OFL_HOLD_SIGNALS;
    handler_function *old_handler = actions[number].handler;
    int old_flags = actions[number].flags;
    struct sigaction relayed = action ? *action : (struct sigaction){0};
    if (is_function(&relayed) && relayed.sa_sigaction != relay) {
        actions[number].handler = relayed.sa_sigaction;
        actions[number].flags = relayed.sa_flags;
        relayed.sa_sigaction = relay;
        relayed.sa_flags |= SA_SIGINFO;
    }
    if (install_in_kernel(number, action ? &relayed : NULL, old) != 0)
        return -1;
    if (old && old->sa_sigaction == relay) {
        old->sa_sigaction = old_handler;
        old->sa_flags &= old_flags | ~SA_SIGINFO;
    }
    if (is_function(&relayed))
        ofl_handled_signals |= OFL_SIGNAL_BIT(number);
    else if (action)
        ofl_handled_signals &= ~OFL_SIGNAL_BIT(number);
    if (action && action->sa_handler == SIG_IGN)
        ofl_drop_backlog(number);
    ofl_provide_for_handlers();
    return 0;
}

static sighandler_t install_simply(int number, sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;
    if (handler == SIG_ERR) {
        errno = EINVAL;
        return SIG_ERR;
    }
    return install(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

static sighandler_t install_as_bsd(int number, sighandler_t handler)
{
    bool interrupts = number >= 1 && number < NSIG && (interrupting & OFL_SIGNAL_BIT(number));
    return install_simply(number, handler, interrupts ? 0 : SA_RESTART);
}

/* This is `signal` under -std=c11. */
static sighandler_t install_as_system_v(int number, sighandler_t handler)
{
    return install_simply(number, handler, SA_RESETHAND | SA_NODEFER);
}

static sighandler_t install_or_block(int number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler}, old;
    sigset_t one, before;
    sigemptyset(&one);
    if (sigaddset(&one, number) != 0 ||
        install(number, handler == SIG_HOLD ? NULL : &action, &old) != 0 ||
        sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &one, &before) != 0)
        return SIG_ERR;
    return sigismember(&before, number) ? SIG_HOLD : old.sa_handler;
}

static int set_interrupting(int number, int interrupts)
{
    struct sigaction action;
    if (install_in_kernel(number, NULL, &action) != 0)
        return -1;
    if (interrupts)
        interrupting |= OFL_SIGNAL_BIT(number);
    else
        interrupting &= ~OFL_SIGNAL_BIT(number);
    action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return install_in_kernel(number, &action, NULL);
}

OFL_INTERPOSE(sigaction, install);
OFL_INTERPOSE(signal, install_as_bsd);
OFL_INTERPOSE(bsd_signal, install_as_bsd);
OFL_INTERPOSE(ssignal, install_as_bsd);
OFL_INTERPOSE(sysv_signal, install_as_system_v);
OFL_INTERPOSE(__sysv_signal, install_as_system_v);
OFL_INTERPOSE(sigset, install_or_block);
OFL_INTERPOSE(siginterrupt, set_interrupting);
