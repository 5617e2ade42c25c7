/* Decides where a run happens. */
#include "run/place.h"

#include "base/settings.h"

/* Operations below which a launch costs more than running on the CPU. */
#define WORTH_A_LAUNCH 1e6

bool ofl_want_gpu(bool demanded)
{
    static _Atomic bool told;
    if (ofl_open_space())
        return true;
    if (demanded && !ofl_device_is_closed())
        ofl_die("OFFLOAD_DEVICE is gpu, but no GPU can be used: %s", ofl_device_error);
    if ((demanded || !(ofl_device_is_absent() || ofl_device_is_closed())) &&
        !atomic_exchange(&told, true))
        ofl_say("regions run on the CPU: %s", ofl_device_error);
    return false;
}

enum offload_device ofl_place(struct ofl_run *run)
{
    enum offload_device setting = ofl_settings()->device;
    enum offload_device wish =
        setting != OFFLOAD_AUTO ? setting : (enum offload_device)run->region->device;
    if (wish == OFFLOAD_CPU ||
        (wish == OFFLOAD_AUTO && !run->frame.space && ofl_work(run) < WORTH_A_LAUNCH))
        return OFFLOAD_CPU;
    if (!run->region->image->ptx) {
        if (setting == OFFLOAD_GPU)
            ofl_die("%s: OFFLOAD_DEVICE is gpu, but this region has no device code: the plugin was "
                    "built without the CUDA Toolkit",
                    run->state->site);
        return OFFLOAD_CPU;
    }
    if (!run->frame.space) {
        if (!ofl_want_gpu(setting == OFFLOAD_GPU)) {
            if (wish == OFFLOAD_GPU && setting == OFFLOAD_AUTO)
                ofl_tell(run->state, "this region runs on the CPU: %s", ofl_device_error);
            return OFFLOAD_CPU;
        }
        run->frame.space = ofl_enter_space(run->state->site);
    }
    return OFFLOAD_GPU;
}
