/* Calls that need more stack than a program's thread, coroutine or signal handler may have left. */
#ifndef OFL_SPARE_STACK_H
#define OFL_SPARE_STACK_H

/* Makes the call on a stack of the usual size, which this thread keeps.  A process that is out of
 * addresses stays on the present one. */
void ofl_call_on_spare_stack(void (*run)(void *), void *argument);

/* On an alternate signal stack, makes the call on a new stack of the usual size. */
void ofl_call_off_signal_stack(void (*run)(void *), void *argument);

#endif
