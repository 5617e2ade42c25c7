/* The functions of <offload.h>. */
#include "entry/export.h"

#include "base/pool.h"
#include "base/settings.h"
#include "coherence/access.h"
#include "coherence/conveyor.h"
#include "run/place.h"

void offload_init(void)
{
    ofl_pool_start();
    if (ofl_settings()->device != OFFLOAD_CPU &&
        ofl_want_gpu(ofl_settings()->device == OFFLOAD_GPU))
        ofl_open_conveyor(ofl_own_space->device);
}

void offload_sync(void)
{
    if (!offload_v1_resident)
        return;
    struct ofl_space *space = ofl_enter_space("offload_sync");
    ofl_write_back(space);
    ofl_leave_space(space);
}

void offload_sync_range(const void *address, size_t bytes)
{
    if (!offload_v1_resident)
        return;
    struct ofl_space *space = ofl_enter_space("offload_sync_range");
    ofl_host_acquire_range(space, ofl_range_at(address, bytes), OFL_USE_READ);
    ofl_leave_space(space);
}
