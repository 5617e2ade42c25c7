/* The runtime's own frames would overrun this coroutine's stack, so its loop runs as written.
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=cpu
 * stderr: needs 20 KiB of free stack
 * report: runs == 1 and gpu_iterations == 0
 */
#include "counting_coroutine.h"

int main(void)
{
    in_coroutine(6 << 10);
}
