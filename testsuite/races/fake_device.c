/* A device for ThreadSanitizer, in place of the CUDA back end.
 *
 * The simulated GPU maps pages at the mirrored addresses, where the sanitizer keeps its shadow.
 * This one keeps its memory in ordinary pages, and does each piece of work as it is queued.  Its
 * one kernel is the program's fake_kernel.
 */
#include "fake_device.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/threads.h"
#include "device/cuda_driver.h"

/* The device's table fixes the parameters, and work done at once needs few of them. */
/* NOLINTBEGIN(misc-unused-parameters) */

#define GRANULE (2 * OFL_MIB)

struct granule {
    uintptr_t address;
    char *bytes;
};

struct ofl_event {
    double time;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static OFL_ARRAY(struct granule) granules;
static char region_kernel, mover_kernel;

/* Memory appears where it is first used. */
static char *locate(uintptr_t address)
{
    size_t k = 0;
    pthread_mutex_lock(&lock);
    while (k < granules.count && granules.items[k].address != address - address % GRANULE)
        k++;
    if (k == granules.count)
        OFL_PUSH(&granules, (struct granule){address - address % GRANULE, ofl_map_pages(GRANULE)});
    char *bytes = granules.items[k].bytes;
    pthread_mutex_unlock(&lock);
    return bytes + address % GRANULE;
}

void *fake_mirror(const struct offload_launch *launch, const void *host)
{
    return locate(((uintptr_t)host ^ OFFLOAD_MIRROR_FLIP) + launch->shift);
}

static size_t within_granule(uintptr_t address, size_t size)
{
    return ofl_min(size, GRANULE - address % GRANULE);
}

static void upload(ofl_stream stream, uintptr_t to, const void *from, size_t size)
{
    for (size_t at = 0, part; at < size; at += part)
        memcpy(locate(to + at), (const char *)from + at, part = within_granule(to + at, size - at));
}

static void download(ofl_stream stream, void *to, uintptr_t from, size_t size)
{
    for (size_t at = 0, part; at < size; at += part)
        memcpy((char *)to + at, locate(from + at), part = within_granule(from + at, size - at));
}

static void copy(ofl_stream stream, uintptr_t to, uintptr_t from, size_t size)
{
    for (size_t at = 0, part; at < size; at += part)
        upload(stream, to + at, locate(from + at), part = within_granule(from + at, size - at));
}

static void fill(ofl_stream stream, uintptr_t to, int byte, size_t size)
{
    for (size_t at = 0, part; at < size; at += part)
        memset(locate(to + at), byte, part = within_granule(to + at, size - at));
}

static void launch(ofl_stream stream, ofl_kernel kernel, struct ofl_grid grid, void *argument)
{
    const struct offload_move *move = argument;
    if (kernel == (ofl_kernel)&region_kernel) {
        fake_kernel(argument);
        return;
    }
    for (const struct offload_piece *piece = move->pieces; piece < move->pieces + grid.x; piece++)
        for (uintptr_t k = 0; k < piece->count; k++) {
            uintptr_t loose = piece->address + k * piece->period;
            uintptr_t packed = move->packed + piece->packed_at + k * ((piece->size + 7) & ~7U);
            copy(stream, move->unpack ? loose : packed, move->unpack ? packed : loose, piece->size);
        }
}

static ofl_module load(struct offload_image *const *images, size_t count)
{
    return (ofl_module)images[0];
}

static ofl_kernel find_kernel(ofl_module module, const char *name)
{
    bool moves = strcmp(name, ((const struct offload_image *)module)->mover) == 0;
    return (ofl_kernel)(moves ? &mover_kernel : &region_kernel);
}

static uintptr_t allocate(size_t size)
{
    static _Atomic uintptr_t next = 2 * OFL_ADDRESS_END;
    return atomic_fetch_add(&next, size);
}

static void *pin(size_t size, uintptr_t *on_device)
{
    void *pages = ofl_map_pages(size);
    if (on_device)
        *on_device = (uintptr_t)pages;
    return pages;
}

/* clang-format off */
static void do_nothing(void) {}
static bool grant(struct ofl_range addresses) { return true; }
static void release(struct ofl_range addresses) {}
static size_t available(void) { return 1024 * OFL_MIB; }
static ofl_stream create_stream(void) { return ofl_allocate(1, 1); }
static ofl_event create_event(void) { return ofl_allocate(1, sizeof(struct ofl_event)); }
static void record(ofl_event event, ofl_stream stream) { event->time = ofl_now(); }
static void follow(ofl_stream stream, ofl_event event) {}
static bool has_passed(ofl_event event) { return true; }
static double seconds_between(ofl_event start, ofl_event end) { return end->time - start->time; }
static void await_event(ofl_event event) {}
static void await_stream(ofl_stream stream) {}
static int occupancy(ofl_kernel kernel) { return 1; }
/* clang-format on */

enum ofl_cuda_state ofl_cuda_start(void)
{
    return OFL_CUDA_READY;
}

bool ofl_cuda_describe(struct ofl_device *device)
{
    *device = (struct ofl_device){
        .name = "fake",
        .granule = GRANULE,
        .memory = available(),
        .processors = 1,
        .enter = do_nothing,
        .leave = do_nothing,
        .reserve = grant,
        .back = grant,
        .release = release,
        .available = available,
        .allocate = allocate,
        .pin = pin,
        .create_stream = create_stream,
        .create_event = create_event,
        .create_timed_event = create_event,
        .record = record,
        .follow = follow,
        .has_passed = has_passed,
        .seconds_between = seconds_between,
        .await_event = await_event,
        .await_stream = await_stream,
        .upload = upload,
        .download = download,
        .copy = copy,
        .fill = fill,
        .load = load,
        .find_kernel = find_kernel,
        .occupancy = occupancy,
        .launch = launch,
    };
    return true;
}

/* NOLINTEND(misc-unused-parameters) */
