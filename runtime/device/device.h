/* A device, as a table of functions.  Nothing above this layer names the CUDA driver.
 *
 * A function that can report failure returns false or null and sets ofl_device_error.  Any other
 * failure stops the program, since data that is only on the device may be lost.
 */
#ifndef OFL_DEVICE_H
#define OFL_DEVICE_H

#include "base/range.h"
#include "offload_abi.h"

typedef struct ofl_stream *ofl_stream;
typedef struct ofl_event *ofl_event;
typedef struct ofl_kernel *ofl_kernel;

struct ofl_grid {
    unsigned x, y; /* blocks of OFFLOAD_BLOCK_THREADS */
};

struct ofl_device {
    char name[128];
    int ordinal;    /* among the GPUs that the process can see */
    size_t granule; /* of back and release */
    size_t memory;
    int processors;

    /* Makes this the device of the calling thread's own CUDA code, unless it has chosen another. */
    bool (*share_context)(void);

    /* A thread brackets its other calls with these. */
    void (*enter)(void);
    void (*leave)(void);

    bool (*reserve)(struct ofl_range addresses);
    bool (*back)(struct ofl_range addresses);
    void (*release)(struct ofl_range addresses); /* exactly what one call backed */
    size_t (*available)(void);                   /* bytes of memory */
    uintptr_t (*allocate)(size_t size);
    void *(*pin)(size_t size, uintptr_t *on_device);

    ofl_stream (*create_stream)(bool is_urgent); /* if so, its kernels overtake the others' */
    void *(*expose_stream)(ofl_stream stream); /* for the program, which queues after all so far */
    ofl_event (*create_event)(void);
    ofl_event (*create_timed_event)(void);
    void (*record)(ofl_event event, ofl_stream stream);
    void (*follow)(ofl_stream stream, ofl_event event);
    bool (*has_passed)(ofl_event event);
    double (*seconds_between)(ofl_event start, ofl_event end); /* both timed, and passed */
    void (*await_event)(ofl_event event);
    void (*await_stream)(ofl_stream stream);

    /* These return at once.  Host memory must be pinned, and left alone until the copy ends. */
    void (*upload)(ofl_stream stream, uintptr_t to, const void *from, size_t size);
    void (*download)(ofl_stream stream, void *to, uintptr_t from, size_t size);
    void (*copy)(ofl_stream stream, uintptr_t to, uintptr_t from, size_t size);
    void (*fill)(ofl_stream stream, uintptr_t to, int byte, size_t size);

    /* A kernel of the first image, linked with the others.  Threads may load at the same time. */
    ofl_kernel (*load)(struct offload_image *const *images, size_t count, const char *name);
    int (*occupancy)(ofl_kernel kernel);      /* the blocks that a processor runs at once */
    size_t (*frame_bytes)(ofl_kernel kernel); /* of a thread's stack that its variables take */
    bool (*fit_stack)(size_t bytes);          /* gives each thread at least that */
    size_t (*deepen_stack)(void); /* for recursion; the bytes that a thread now has, or 0 */
    void (*launch)(ofl_stream stream, ofl_kernel kernel, struct ofl_grid grid, void *argument);

    /* The same for a short kernel, which need not start until the stream is next used otherwise. */
    void (*enqueue)(ofl_stream stream, ofl_kernel kernel, struct ofl_grid grid,
                    const void *argument, size_t size);
};

/* Why this thread's last failed call failed. */
typedef char ofl_error_text[512];
ofl_error_text *ofl_own_device_error(void);
#define ofl_device_error (*ofl_own_device_error())

/* The bytes of addresses that `ulimit -v` allows the process, or SIZE_MAX. */
size_t ofl_address_limit(void);

/* Adds to ofl_device_error that there is such a limit, if there is. */
void ofl_blame_address_limit(void);

/* As ofl_try_pages, but a failure sets ofl_device_error. */
void *ofl_pages_for_device(size_t size);

/* Starts the device at the first call.  Null if there is none, or no longer one that this process
 * may use. */
const struct ofl_device *ofl_open_device(void);

/* Starts the device on a thread of its own and returns, unless that has been done.  That thread
 * then calls `prepare`, with null if the start failed. */
typedef void ofl_preparation(const struct ofl_device *device);
void ofl_start_device_ahead(ofl_preparation *prepare);
void ofl_await_device_start(void);

/* Whether a thread that is ending waits for that, so that `prepare` should do no more. */
bool ofl_is_start_abandoned(void);

/* None of these waits, and none holds before a start has been asked for. */
bool ofl_device_is_starting(void);
bool ofl_device_is_ready(void);
bool ofl_device_has_failed(void);

/* False if it is clear, without starting the driver, that no GPU can be used. */
bool ofl_may_have_device(void);

/* Whether ofl_open_device found no driver or no GPU at all, as opposed to one that failed. */
bool ofl_device_is_absent(void);

/* Whether this is a forked child, or a process whose driver is shutting down. */
bool ofl_device_is_closed(void);

/* A call to the driver has failed.  If that is because another thread is in exit, gives it time to
 * end the process with its own status. */
void ofl_yield_to_exit(void);

/* The process is exiting, and the driver is about to shut down. */
void ofl_close_device(void);

#endif
