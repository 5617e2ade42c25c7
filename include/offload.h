/* offload.h - optional calls for programs that use `#pragma offload`.
 *
 * No program needs this header.  It serves C, C++ and CUDA files.  In one that is compiled without
 * the plugin, the calls reach the runtime if the program has it.  Otherwise there are no regions
 * either: they do nothing, and the program links without the library.
 */
#ifndef OFFLOAD_H
#define OFFLOAD_H

#include <stddef.h>

#define OFFLOAD_VERSION "0.1.0"

/* On the declaration of a function that is built without the plugin: it touches only what its
 * arguments point to, up to the end of each allocation, so other data may stay on the device.
 * It only reads through a pointer to const.  GCC's access attribute can give sizes. */
#ifdef __OFFLOAD__
#define OFFLOAD_ARGUMENTS_ONLY __attribute__((offload_arguments_only))
#else
#define OFFLOAD_ARGUMENTS_ONLY
#endif

/* What the borrower of an array will do. */
enum offload_purpose {
    OFFLOAD_TO_READ,
    OFFLOAD_TO_UPDATE,
    OFFLOAD_TO_OVERWRITE /* write every byte before reading it, so that nothing need be uploaded */
};

#if defined __OFFLOAD__ || defined OFFLOAD_LINKED
#define OFFLOAD_FUNCTION
#elif defined __GNUC__ && defined __ELF__
#define OFFLOAD_FUNCTION __attribute__((weak, visibility("default")))
#define OFFLOAD_IF_LINKED(function, arguments, otherwise) \
    (function ? function arguments : otherwise)
#else
#define OFFLOAD_FUNCTION
#define OFFLOAD_IF_LINKED(function, arguments, otherwise) (0 ? function arguments : otherwise)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Starts the device and the CPU threads now, rather than at the first region that wants them. */
OFFLOAD_FUNCTION void offload_init(void);

/* Waits for this thread's regions and makes all host memory current. */
OFFLOAD_FUNCTION void offload_sync(void);

/* Makes `bytes` bytes at `address` current on the host. */
OFFLOAD_FUNCTION void offload_sync_range(const void *address, size_t bytes);

/* The GPU on which regions run, as cudaSetDevice numbers it, or -1 if they run on the CPU.  It is
 * the one that the program had chosen when the device was started, if any.  Starts the device. */
OFFLOAD_FUNCTION int offload_cuda_device(void);

/* The cudaStream_t on which this thread's regions run, in the primary context.  Starts the device.
 * Null if regions run on the CPU.
 *
 * This and offload_lend make that context current on a thread that has none, so that its CUDA code
 * uses the same GPU.  On a thread that has chosen another GPU, both return null. */
OFFLOAD_FUNCTION void *offload_stream(void);

/* Lends these bytes to cuBLAS or a kernel of your own, and returns their device address.  Returns
 * null if they cannot be on a GPU; the host must then do the work, after offload_reclaim.
 *
 * Until then, calls into code built without the plugin bring nothing home.  That code must queue
 * its work on offload_stream(), and reach the regions' data only through lent addresses.  The host
 * must leave the lent bytes alone, and start no region. */
OFFLOAD_FUNCTION void *offload_lend(const void *address, size_t bytes,
                                    enum offload_purpose purpose);

/* Ends all of this thread's loans.  Called from code built with the plugin, it does not wait for
 * the borrowers.  Other code has no guards, so for it their results come home. */
OFFLOAD_FUNCTION void offload_reclaim(void);

/* For callers built without the plugin, as in Python or Fortran: lets these bytes stay on the
 * device when a function returns to this thread's such code.  Starts the device.
 *
 * Until offload_release, that code and other threads must not write or free the bytes, and may read
 * them only after offload_sync_range. */
OFFLOAD_FUNCTION void offload_retain(const void *address, size_t bytes);

/* Brings the bytes home, and ends that. */
OFFLOAD_FUNCTION void offload_release(const void *address, size_t bytes);

#ifdef __cplusplus
}
#endif

#ifdef OFFLOAD_IF_LINKED
#define offload_init() OFFLOAD_IF_LINKED(offload_init, (), (void)0)
#define offload_sync() OFFLOAD_IF_LINKED(offload_sync, (), (void)0)
#define offload_sync_range(address, bytes) \
    OFFLOAD_IF_LINKED(offload_sync_range, (address, bytes), ((void)(address), (void)(bytes)))
#define offload_cuda_device() OFFLOAD_IF_LINKED(offload_cuda_device, (), -1)
#define offload_stream() OFFLOAD_IF_LINKED(offload_stream, (), (void *)0)
#define offload_lend(address, bytes, purpose)                  \
    OFFLOAD_IF_LINKED(offload_lend, (address, bytes, purpose), \
                      ((void)(address), (void)(bytes), (void)(purpose), (void *)0))
#define offload_reclaim() OFFLOAD_IF_LINKED(offload_reclaim, (), (void)0)
#define offload_retain(address, bytes) \
    OFFLOAD_IF_LINKED(offload_retain, (address, bytes), ((void)(address), (void)(bytes)))
#define offload_release(address, bytes) \
    OFFLOAD_IF_LINKED(offload_release, (address, bytes), ((void)(address), (void)(bytes)))
#endif

#endif
