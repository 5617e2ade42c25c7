/* How a library keeps memory coherent that it touches for a thread, or from another one.
 * liboffload-ga uses it.  Like offload_abi.h, it does not change once released. */
#ifndef OFL_SHARING_H
#define OFL_SHARING_H

#include <stddef.h>

/* `count` runs of `run` bytes, `period` apart. */
struct offload_runs {
    const void *address;
    size_t run, period, count;
};

struct offload_thread;

/* The calling thread.  The result is good until it ends. */
struct offload_thread *offload_v2_thread(void);

/* Does for the runs what a guard in `thread` would do; any thread may call it.  The flags are
 * OFFLOAD_READ, OFFLOAD_WRITE and OFFLOAD_CERTAIN.
 *
 * While `thread` goes on, its regions may upload the bytes again at any time.  So a writer calls
 * this both before it writes and after. */
void offload_v2_acquire(struct offload_thread *thread, const struct offload_runs *runs,
                        size_t count, unsigned flags, const char *site);

/* Copy the runs, one after another, to or from a buffer that no region uses.  Runs that are on the
 * device stay there.  Like a guard, these are called only while offload_v2_resident is set. */
void offload_v2_pack(const struct offload_runs *runs, size_t count, void *buffer, const char *site);
void offload_v2_unpack(const struct offload_runs *runs, size_t count, const void *buffer,
                       const char *site);

#endif
