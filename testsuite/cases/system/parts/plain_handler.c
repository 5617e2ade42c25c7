/* Built without the plugin: a signal handler, and the call that installs it. */
#include <signal.h>

extern int cells[];
extern volatile sig_atomic_t step, ticks, stale;

static void look(int number)
{
    (void)number;
    stale |= cells[7] < step;
    ticks++;
}

void install_plain_handler(int flags)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = look, .sa_flags = flags}, 0);
}
