/* What simulated kernels call in the simulated driver. */
#ifndef SIM_DEVICE_CALLS_H
#define SIM_DEVICE_CALLS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct sim_index {
    unsigned x, y;
};

enum { SIM_STACK_BYTES = 1 << 20 };

extern struct sim_position {
    struct sim_index thread, block, threads, grid;
    uintptr_t stack; /* the lowest address of the thread's */
} sim_position;

void sim_sync_block(void);
void sim_sync_warp(unsigned mask);
unsigned sim_match(unsigned mask, uint64_t value);
uint64_t sim_shuffle(unsigned mask, uint64_t value, unsigned source_lane);
__attribute__((noreturn)) void sim_exit_thread(void);
int sim_is_global(const void *address);

enum sim_access { SIM_LOAD, SIM_STORE, SIM_VOLATILE_LOAD, SIM_ATOMIC_STORE };

/* Ends the kernel if a GPU could not make this access, which is not to the thread's stack. */
void sim_check(uintptr_t address, size_t size, size_t alignment, enum sim_access how);

/* Atomically stores the bytes that differ.  The others may be another thread's. */
void sim_store_changes(void *address, const void *bytes, size_t size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
