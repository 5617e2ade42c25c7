/* The region of sweeps.c, as the fake device runs it. */
#include "fake_device.h"
#include "sweeps.h"

void fake_kernel(const struct offload_launch *launch)
{
    const struct sweep *sweep = current_sweep;
    unsigned long long *sum = ((struct offload_mailbox *)launch->mailbox)->results;
    if (launch->first_partial == 0)
        *sum = 0;
    for (unsigned long long i = launch->first; i < launch->last; i++) {
        unsigned long left = *(unsigned long *)fake_mirror(launch, &sweep->from[i * WIDTH]);
        unsigned long right = *(unsigned long *)fake_mirror(launch, &sweep->from[(i + 2) * WIDTH]);
        *(unsigned long *)fake_mirror(launch, &sweep->to[(i + 1) * WIDTH]) = left + 3 * right;
        ++*(unsigned long *)fake_mirror(launch, &sweep->bins[left % BINS]);
        *sum += right;
    }
}
