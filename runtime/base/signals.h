/* Holds the program's signal handlers off while a thread is in the runtime or the allocator, with
 * no system call unless a signal comes.  entry/handlers.c sees to it that one does come here. */
#ifndef OFL_SIGNALS_H
#define OFL_SIGNALS_H

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/range.h"

#define OFL_SIGNAL_BIT(number) ((uint64_t)1 << ((number)-1))

/* The signals that a thread brings on itself, and that cannot wait. */
#define OFL_FAULTS                                                               \
    (OFL_SIGNAL_BIT(SIGSEGV) | OFL_SIGNAL_BIT(SIGBUS) | OFL_SIGNAL_BIT(SIGFPE) | \
     OFL_SIGNAL_BIT(SIGILL) | OFL_SIGNAL_BIT(SIGTRAP) | OFL_SIGNAL_BIT(SIGSYS) | \
     OFL_SIGNAL_BIT(SIGABRT))

/* The signals for which the program has a handler. */
extern _Atomic uint64_t ofl_handled_signals;

/* Whether a handler may run between any two instructions. */
static inline bool ofl_has_async_handlers(void)
{
    return atomic_load_explicit(&ofl_handled_signals, memory_order_relaxed) & ~OFL_FAULTS;
}

extern _Thread_local volatile unsigned ofl_signal_holds;
extern _Thread_local _Atomic uint64_t ofl_postponed_signals; /* blocked, and pending again */

void ofl_unblock_signals(uint64_t signals);
void ofl_deliver_postponed(void);

/* Holds nest.  The last release runs the handlers that are due, which need not return. */
static inline int ofl_hold_signals(void)
{
    ofl_signal_holds++;
    atomic_signal_fence(memory_order_seq_cst);
    return 0;
}

static inline void ofl_release_signals(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (!--ofl_signal_holds &&
        __builtin_expect(atomic_load_explicit(&ofl_postponed_signals, memory_order_relaxed) != 0,
                         0))
        ofl_deliver_postponed();
}

static inline void ofl_end_hold(const int *unused)
{
    (void)unused;
    ofl_release_signals();
}

/* Until the end of the block. */
#define OFL_HOLD_SIGNALS \
    __attribute__((cleanup(ofl_end_hold), unused)) const int signal_hold = ofl_hold_signals()

/* For a handler: whether it must leave the signal for later, and the way to do so. */
bool ofl_signals_are_held(void);
void ofl_postpone_signal(const siginfo_t *info, ucontext_t *interrupted);

/* This thread's alternate signal stack.  It may be empty. */
struct ofl_range ofl_signal_stack(void);
bool ofl_is_on_signal_stack(void);

#endif
