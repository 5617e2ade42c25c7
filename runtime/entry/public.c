/* The functions of <offload.h>. */
#include "entry/export.h"

#include "base/pool.h"
#include "base/settings.h"
#include "base/signals.h"
#include "coherence/access.h"
#include "coherence/staging_ring.h"
#include "exec/absence.h"
#include "exec/lend.h"

static bool open_gpu(void)
{
    return ofl_settings()->device != OFFLOAD_CPU && ofl_want_gpu();
}

/* Whether this thread's own CUDA code will run on the regions' GPU. */
static bool share_gpu(const char *caller)
{
    OFL_HOLD_SIGNALS;
    static atomic_bool told;
    if (!open_gpu())
        return false;
    if (ofl_own_space->device->share_context())
        return true;
    if (!atomic_exchange(&told, true))
        ofl_say("%s returns null: %s", caller, ofl_device_error);
    return false;
}

void offload_init(void)
{
    ofl_pool_start();
    if (open_gpu())
        ofl_open_staging_ring(ofl_own_space->device);
}

void offload_sync(void)
{
    if (!offload_v2_resident)
        return;
    struct ofl_space *space = ofl_enter_space("offload_sync");
    ofl_write_back(space);
    ofl_leave_space(space);
}

void offload_sync_range(const void *address, size_t bytes)
{
    if (!offload_v2_resident)
        return;
    struct ofl_space *space = ofl_enter_space("offload_sync_range");
    ofl_host_acquire_range(space, ofl_range_at(address, bytes), OFL_FOOTPRINT_READ);
    ofl_leave_space(space);
}

int offload_cuda_device(void)
{
    return open_gpu() ? ofl_own_space->device->ordinal : -1;
}

void *offload_stream(void)
{
    if (!share_gpu("offload_stream"))
        return NULL;
    struct ofl_space *space = ofl_enter_space("(offload_stream)");
    void *stream = space->device->expose_stream(space->compute_stream);
    ofl_leave_space(space);
    return stream;
}

void *offload_v2_lend(const void *address, size_t bytes, enum offload_purpose purpose)
{
    static const unsigned flags[] = {
        [OFFLOAD_TO_READ] = OFL_FOOTPRINT_READ,
        [OFFLOAD_TO_UPDATE] =
            OFL_FOOTPRINT_READ | OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_EXACT | OFL_FOOTPRINT_POINTERS,
        [OFFLOAD_TO_OVERWRITE] = OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_EXACT | OFL_FOOTPRINT_POINTERS,
    };
    if ((unsigned)purpose > OFFLOAD_TO_OVERWRITE)
        ofl_die("offload_lend: %d is not an offload_purpose", purpose);
    if (!address || !bytes || !share_gpu("offload_lend"))
        return NULL;
    struct ofl_space *space = ofl_enter_space("offload_lend");
    uintptr_t lent = ofl_lend(space, (struct ofl_footprint){.range = ofl_range_at(address, bytes),
                                                            .flags = flags[purpose]});
    ofl_leave_space(space);
    return (void *)lent;
}

void offload_v2_reclaim(void)
{
    if (!ofl_is_lending())
        return;
    struct ofl_space *space = ofl_enter_space("offload_reclaim");
    ofl_reclaim(space);
    ofl_leave_space(space);
}

/* Code with guards calls those two, and looks at offload_v2_resident afterwards.  Any other caller
 * would not see what stays on the device once no loan is open. */
void *offload_lend(const void *address, size_t bytes, enum offload_purpose purpose)
{
    void *lent = offload_v2_lend(address, bytes, purpose);
    if (offload_v2_resident)
        offload_v2_leave("offload_lend");
    return lent;
}

void offload_reclaim(void)
{
    offload_v2_reclaim();
    if (offload_v2_resident)
        offload_v2_leave("offload_reclaim");
}

void offload_retain(const void *address, size_t bytes)
{
    OFL_HOLD_SIGNALS;
    if (!address || !bytes || !open_gpu())
        return;
    struct ofl_space *space = ofl_enter_space("offload_retain");
    ofl_map_set(&space->retained, ofl_range_at(address, bytes), 1);
    ofl_leave_space(space);
}

void offload_release(const void *address, size_t bytes)
{
    if (!offload_v2_resident || !bytes)
        return;
    struct ofl_space *space = ofl_enter_space("offload_release");
    ofl_map_set(&space->retained, ofl_range_at(address, bytes), 0);
    ofl_give_up(space, ofl_range_at(address, bytes));
    ofl_await_kernels(space);
    ofl_leave_space(space);
}
