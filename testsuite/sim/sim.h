/* A stand-in for libcuda.so.1 that is stricter than a GPU.
 *
 * Device memory is separate from the host's and starts out poisoned.  Streams put work off until
 * something waits for it, so a missing wait shows.  Kernels are the plugin's device source, which
 * simcc compiles for the CPU; one that touches a host or unmapped address fails.
 *
 *   SIM_FAIL=cuMemCreate[:N]  that call fails, from its Nth use on
 *   SIM_FAIL=N                the Nth call of any kind fails, once
 *   SIM_ERROR=N               what it returns; by default, out of memory or no device
 *   SIM_GPUS=N                the number of GPUs to choose from
 *   SIM_WATCHDOG=1            they drive a display, and so report a time limit on kernels
 *   SIM_MEMORY=BYTES          the size of device memory
 *   SIM_GRANULE=BYTES         its unit, a power of two from 4096, so small data can exceed a limit
 *   SIM_RACES=1               a kernel fails if its threads race, as races.c defines it
 */
#ifndef SIM_H
#define SIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

/* ---- driver.c ---- */

/* Every entry point starts with this.  It holds the one lock until the function returns. */
#define SIM_CALL(needs_context)                                                                  \
    __attribute__((cleanup(sim_leave))) CUresult sim_state = sim_enter(__func__, needs_context); \
    if (sim_state != CUDA_SUCCESS)                                                               \
    return sim_state

CUresult sim_enter(const char *function, bool needs_context);
void sim_leave(const CUresult *unused);

/* Prints the message and returns the error. */
__attribute__((format(printf, 2, 3))) CUresult sim_refuse(CUresult error, const char *format, ...);

/* Once set, every call returns it, as after a fault on a GPU. */
extern CUresult sim_sticky_error;

bool sim_is_device(CUdevice device);

/* ---- memory.c ---- */

enum sim_kind { SIM_RESERVED = 1, SIM_DEVICE = 2, SIM_PINNED = 4, SIM_MODULE = 8 };

struct sim_area {
    uintptr_t lo, hi;
    enum sim_kind kind;
    bool accessible;
};

/* Zeroed pages between two inaccessible ones, so that the kernel never merges them with a mapping
 * of the program's.  Null if there are none. */
void *sim_map_apart(size_t size);

/* The accessible area of one of these kinds that holds the address, or null. */
const struct sim_area *sim_area_at(uintptr_t address, unsigned kinds);
bool sim_is_all(uintptr_t address, size_t size, unsigned kinds);

/* ---- streams.c ---- */

struct sim_launch {
    CUfunction kernel;
    unsigned grid_x, grid_y, threads;
};

CUresult sim_enqueue_launch(CUstream stream, struct sim_launch launch, const void *argument);

/* ---- sanitizer.c ---- */

/* Whether ThreadSanitizer has fenced these addresses off. */
bool sim_is_fenced(uintptr_t address, size_t size);

/* Tells it that this thread reads or writes host memory. */
void sim_note_read(const void *address, size_t size);
void sim_note_write(void *address, size_t size);

/* ---- races.c ---- */

enum { SIM_MAX_THREADS = 1024 };

void sim_races_begin_launch(void);
void sim_races_begin_block(void);
void sim_races_begin_turn(void);
void sim_races_pass_barrier(void);
void sim_races_meet(unsigned thread, unsigned mask);

/* A race is returned in words.  That of a store is known when it has been made. */
const char *sim_races_load(uintptr_t address, size_t size, bool is_shared);
void sim_races_store(uintptr_t address, size_t size, bool is_shared, bool is_atomic);
const char *sim_races_end_store(uintptr_t *address);

/* ---- kernels.c and threads.c ---- */

struct CUfunc_st {
    void (*code)(const void *argument);
    size_t argument_size, frame_size;
    char name[256];
};

/* Whether the address is in a module's own variables.  If so, sets the range around it. */
bool sim_module_holds(uintptr_t address, struct sim_area *area);

CUresult sim_run_kernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned threads,
                        const void *argument);

#endif
