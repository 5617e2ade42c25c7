/* What happens when there turns out to be no GPU to use. */
#include "exec/absence.h"

#include <string.h>

#include "base/settings.h"
#include "coherence/space.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static OFL_ARRAY(char *) causes; /* that have been told */

static bool is_news(const char *cause)
{
    size_t k = 0, size = strlen(cause) + 1;
    pthread_mutex_lock(&lock);
    while (k < causes.count && strcmp(causes.items[k], cause) != 0)
        k++;
    bool news = k == causes.count;
    if (news)
        OFL_PUSH(&causes, memcpy(ofl_allocate(size, 1), cause, size));
    pthread_mutex_unlock(&lock);
    return news;
}

void ofl_do_without_gpu(void)
{
    if (ofl_settings()->device == OFFLOAD_GPU)
        ofl_die("OFFLOAD_DEVICE is gpu, but no GPU can be used: %s", ofl_device_error);
    if (is_news(ofl_device_error))
        ofl_say("regions run on the CPU: %s", ofl_device_error);
}

/* A forked child and an exit handler are meant to do without, so that is no error.  The child must
 * not take the lock. */
static void do_without_closed_gpu(void)
{
    static atomic_bool told;
    if (ofl_settings()->device == OFFLOAD_GPU && !atomic_exchange(&told, true))
        ofl_say("regions run on the CPU: %s", ofl_device_error);
}

bool ofl_want_gpu(void)
{
    static _Thread_local bool refused; /* each try takes addresses and pinned memory for good */
    if (refused && !ofl_device_is_closed())
        return false;
    if (ofl_open_space())
        return true;
    refused = true;
    if (ofl_device_is_closed())
        do_without_closed_gpu();
    else
        ofl_do_without_gpu();
    return false;
}
