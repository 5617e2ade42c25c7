/* The CUDA driver, loaded at run time.  We declare what we use, so that building needs no Toolkit.
 */
#ifndef OFL_CUDA_DRIVER_H
#define OFL_CUDA_DRIVER_H

#include "device/suspects.h"

enum {
    CUDA_ERROR_OUT_OF_MEMORY = 2,
    CUDA_ERROR_INVALID_CONTEXT = 201,
    CUDA_ERROR_NOT_FOUND = 500,
    CUDA_ERROR_NOT_READY = 600,
    CUDA_ERROR_NO_DEVICE = 100,
    CUDA_ERROR_UNSUPPORTED_PTX_VERSION = 222,
    CUDA_ATTRIBUTE_PROCESSORS = 16,
    CUDA_ATTRIBUTE_KERNEL_TIMEOUT = 17,
    CUDA_ATTRIBUTE_THREADS_PER_PROCESSOR = 39,
    CUDA_ATTRIBUTE_MAJOR = 75,
    CUDA_ATTRIBUTE_MINOR = 76,
    CUDA_ALLOCATION_PINNED = 1,
    CUDA_LOCATION_DEVICE = 1,
    CUDA_ACCESS_READ_WRITE = 3,
    CUDA_REGISTER_DEVICE_MAP = 2,
    CUDA_STREAM_NON_BLOCKING = 1,
    CUDA_EVENT_NO_TIMING = 2,
    CUDA_LIMIT_STACK_SIZE = 0,
    CUDA_FUNCTION_LOCAL_BYTES = 3,
    CUDA_JIT_ERROR_LOG = 5,
    CUDA_JIT_ERROR_LOG_SIZE = 6,
    CUDA_JIT_INPUT_PTX = 1
};

struct cuda_allocation { /* CUmemAllocationProp */
    int type, handle_types, location_type, location;
    void *windows_only;
    unsigned char flags[8];
};

struct cuda_access { /* CUmemAccessDesc */
    int location_type, location, flags;
};

struct cuda_kernel_node { /* CUDA_KERNEL_NODE_PARAMS_v1 */
    ofl_kernel kernel;
    unsigned grid[3], block[3], shared_bytes;
    void **arguments, **extra;
};

typedef struct ofl_module *ofl_module;
typedef struct cuda_stream *cuda_stream;

extern struct ofl_cuda {
#define DRIVER(name, symbol, ...)               \
    struct {                                    \
        int (*relay)(void *entry, __VA_ARGS__); \
        void *entry;                            \
    } name; /* NOLINT(bugprone-macro-parentheses) */
#include "device/cuda_driver.def"
#undef DRIVER
    int device, ordinal, architecture;
    size_t resident_threads;
    void *context;
} ofl_cuda;

/* Whether a call succeeded.  If not, ofl_device_error says which and why.  Any call may
 * report a kernel's fault, and that stops the program. */
bool ofl_cuda_succeeded(int result, const char *call);

#define CUDA_CALL(name, ...) ofl_cuda.name.relay(ofl_cuda.name.entry, __VA_ARGS__)
#define CUDA_TRY(name, ...) ofl_cuda_succeeded(CUDA_CALL(name, __VA_ARGS__), #name)
#define CUDA_DO(name, ...) (CUDA_TRY(name, __VA_ARGS__) ? (void)0 : ofl_blame_suspects())

enum ofl_cuda_state { OFL_CUDA_READY, OFL_CUDA_ABSENT, OFL_CUDA_BROKEN };

/* Loads the driver and retains the primary context, which cudart and cuBLAS share. */
enum ofl_cuda_state ofl_cuda_start(void);

/* Fills in the table. */
bool ofl_cuda_describe(struct ofl_device *device);

size_t ofl_cuda_available(void);

/* cuda_choice.c.  A thread of the program's calls the first before the driver is started. */
void ofl_cuda_note_choice(void);
bool ofl_cuda_choose_device(void);
bool ofl_cuda_share_context(void);

/* cuda_load.c.  The first gives the image's best code for a GPU of that architecture. */
void ofl_cuda_choose_ptx(char *ptx, int architecture);
const void *ofl_cuda_code_for(const struct offload_image *image, int architecture);
ofl_kernel ofl_cuda_load(struct offload_image *const *images, size_t count, const char *name);

/* The module without its other kernels.  The caller frees it. */
char *ofl_cuda_isolate_kernel(const char *ptx, const char *name);

/* cuda_pages.c.  Pages are made ready for pinning between the first two calls. */
void ofl_cuda_begin_stocking(void);
void ofl_cuda_end_stocking(bool keep);
void *ofl_cuda_pin(size_t size, uintptr_t *on_device);

/* cuda_stacks.c */
size_t ofl_cuda_frame_bytes(ofl_kernel kernel);
bool ofl_cuda_fit_stack(size_t bytes);
size_t ofl_cuda_deepen_stack(void);

/* Whether the kernel has the driver, or the program its library.  Loading that takes long. */
bool ofl_cuda_is_installed(void);

#endif
