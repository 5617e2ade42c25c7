/* offload.h - optional calls for programs that use `#pragma offload`.
 *
 * No program needs this header.  Without the plugin every call does nothing, and the program
 * links without the library.
 */
#ifndef OFFLOAD_H
#define OFFLOAD_H

#include <stddef.h>

/* On the declaration of a function that is built without the plugin: it touches only what its
 * arguments point to, up to the end of each allocation, so other data may stay on the device.
 * It only reads through a pointer to const.  GCC's access attribute can give sizes. */
#ifdef __OFFLOAD__
#define OFFLOAD_ARGUMENTS_ONLY __attribute__((offload_arguments_only))
#else
#define OFFLOAD_ARGUMENTS_ONLY
#endif

#if defined __OFFLOAD__ || defined OFFLOAD_LINKED

/* Starts the device and the CPU threads now, rather than at the first region that wants them. */
void offload_init(void);

/* Waits for this thread's regions and makes all host memory current. */
void offload_sync(void);

/* Makes `bytes` bytes at `address` current on the host. */
void offload_sync_range(const void *address, size_t bytes);

#else

#define offload_init() ((void)0)
#define offload_sync() ((void)0)
#define offload_sync_range(address, bytes) ((void)(address), (void)(bytes))

#endif
#endif
