/* Simulated modules.  For each PTX file, simcc leaves beside this library kernels/SIZE-DIGEST.ptx
 * and the same source compiled for the CPU, kernels/SIZE-DIGEST.so. */
#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim.h"

enum { MAX_IMAGES = 256 };

struct CUmod_st {
    struct CUmod_st *next; /* the driver keeps every module that is loaded */
    int count;
    char *ptx[MAX_IMAGES];
    void *libraries[MAX_IMAGES];
};

/* What cuLinkComplete returns in place of machine code. */
struct CUlinkState_st {
    char mark[8];
    struct CUmod_st module;
};

static const char linked_mark[8] = "linked";

static const char cut_mark[] = "// from a module of ";

/* The text may lack some of the file's kernels. */
static bool file_holds(const char *path, const char *text, size_t size)
{
    char *contents = calloc(size + 1, 1);
    FILE *file = fopen(path, "r");
    const char *at = file && fread(contents, 1, size, file) == size ? contents : NULL;
    const char *end = strstr(text, cut_mark) ? strstr(text, cut_mark) : text + size;
    while (at && text < end) {
        size_t length = strcspn(text, "\n") + 1;
        if (strncmp(at, text, length) == 0)
            at += length, text += length;
        else if (strncmp(at, ".visible .entry ", 16) == 0)
            at = strstr(at, "\n}\n") + 3;
        else
            at = NULL;
    }
    if (file)
        fclose(file);
    free(contents);
    return at;
}

static CUresult add_image(CUmodule module, const char *ptx)
{
    if (strstr(ptx, "{ trap; ret; }")) /* stubs for functions that nobody calls; lazy binding does
                                          without */
        return CUDA_SUCCESS;
    Dl_info self;
    char folder[PATH_MAX], path[PATH_MAX + 64];
    glob_t found;
    dladdr(linked_mark, &self);
    dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL); /* kernels call back into it */
    snprintf(folder, sizeof folder, "%s", self.dli_fname);
    const char *cut = strstr(ptx, cut_mark);
    size_t size = cut ? strtoul(cut + strlen(cut_mark), NULL, 10) : strlen(ptx);
    snprintf(path, sizeof path, "%s/kernels/%zu-*.ptx", dirname(folder), size);
    glob(path, 0, NULL, &found);
    void *library = NULL;
    for (size_t k = 0; k < found.gl_pathc && !library; k++)
        if (file_holds(found.gl_pathv[k], ptx, size)) {
            snprintf(path, sizeof path, "%.*s.so", (int)strlen(found.gl_pathv[k]) - 4,
                     found.gl_pathv[k]);
            library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
        }
    globfree(&found);
    if (!library || module->count == MAX_IMAGES)
        return sim_refuse(CUDA_ERROR_INVALID_PTX, "this device code was not built by simcc");
    module->ptx[module->count] = strdup(ptx);
    module->libraries[module->count++] = library;
    return CUDA_SUCCESS;
}

CUresult cuLinkCreate(unsigned count, CUjit_option *options, void **values, CUlinkState *link)
{
    SIM_CALL(true);
    if (count && options[0] == CU_JIT_ERROR_LOG_BUFFER)
        *(char *)values[0] = '\0';
    *link = calloc(1, sizeof **link);
    memcpy((*link)->mark, linked_mark, sizeof linked_mark);
    return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void *data, size_t size,
                       const char *name, unsigned count, CUjit_option *options,
                       void **values) /* NOLINT(readability-non-const-parameter) */
{
    SIM_CALL(true);
    if (type != CU_JIT_INPUT_PTX || size != strlen(data) + 1 || count || options || values)
        return sim_refuse(CUDA_ERROR_INVALID_VALUE, "%s is not plain PTX", name);
    return add_image(&link->module, data);
}

CUresult cuLinkComplete(CUlinkState link, void **code, size_t *size)
{
    SIM_CALL(true);
    *code = link;
    *size = sizeof *link;
    return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState link)
{
    SIM_CALL(true);
    free(link);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *code)
{
    SIM_CALL(true);
    static _Atomic CUmodule loaded;
    bool linked = strcmp(code, linked_mark) == 0;
    *module = calloc(1, sizeof **module);
    if (linked)
        **module = ((const struct CUlinkState_st *)code)->module;
    (*module)->next = atomic_exchange(&loaded, *module);
    return linked ? CUDA_SUCCESS : add_image(*module, code);
}

/* Of the function whose text has begun. */
static size_t frame_size_of(const char *ptx)
{
    const char *frame = strstr(ptx, "__local_depot");
    return frame && frame < strstr(ptx, "\n}") ? strtoul(strchr(frame, '[') + 1, NULL, 10) : 0;
}

/* The PTX says what the GPU would find, and how large a kernel's argument is. */
CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule module, const char *name)
{
    SIM_CALL(true);
    char parameter[512];
    snprintf(parameter, sizeof parameter, " %s_param_0[", name);
    for (int k = 0; k < module->count; k++) {
        const char *declared = strstr(module->ptx[k], parameter);
        if (!declared)
            continue;
        *kernel = calloc(1, sizeof **kernel);
        *(void **)&(*kernel)->code = dlsym(module->libraries[k], name);
        (*kernel)->argument_size = strtoul(declared + strlen(parameter), NULL, 10);
        (*kernel)->frame_size = frame_size_of(declared);
        snprintf((*kernel)->name, sizeof(*kernel)->name, "%s", name);
        return CUDA_SUCCESS;
    }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction kernel)
{
    SIM_CALL(true);
    *value = (int)kernel->frame_size;
    return attribute == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES ? CUDA_SUCCESS
                                                           : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction kernel, int threads,
                                                     size_t shared_bytes)
{
    SIM_CALL(true);
    *blocks = 1;
    return kernel && threads > 0 && !shared_bytes ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    SIM_CALL(true);
    *size = 0;
    for (int k = 0; k < module->count; k++)
        if (strstr(module->ptx[k], name) &&
            (*address = (uintptr_t)dlsym(module->libraries[k], name)))
            return CUDA_SUCCESS;
    return CUDA_ERROR_NOT_FOUND;
}

bool sim_module_holds(uintptr_t address, struct sim_area *area)
{
    Dl_info home;
    *area = (struct sim_area){address & ~(uintptr_t)4095, (address | 4095) + 1, SIM_MODULE, true};
    return dladdr((void *)address, &home) && home.dli_fname && strstr(home.dli_fname, "/kernels/");
}
