/* Loads a kernel: from machine code if there is some for this GPU, else from PTX.  The driver
 * compiles all the PTX that it is given, and a run needs few of a file's kernels.  So each is a
 * module. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/report.h"
#include "base/unpack.h"
#include "device/cuda_driver.h"

static const char declaration_mark[] = "\n.extern .func";

static long target_of(const char *ptx)
{
    static const char mark[] = "\n.target sm_";
    return strtol(strstr(ptx, mark) + strlen(mark), NULL, 10);
}

/* Of modules with form feeds between them, oldest first, leaves the newest that the GPU can run. */
void ofl_cuda_choose_ptx(char *ptx, int architecture)
{
    char *chosen = ptx, *end;
    while ((end = strchr(chosen, '\f')) && target_of(end) <= architecture)
        chosen = end + 1;
    if (end)
        *end = '\0';
    memmove(ptx, chosen, strlen(chosen) + 1);
}

/* It is kept, as the image may be linked again for another region. */
static const char *ptx_of(struct offload_image *image)
{
    void *text = __atomic_load_n(&image->text, __ATOMIC_ACQUIRE);
    if (text || !image->ptx)
        return text;
    char *unpacked = ofl_unpack_ptx(image->ptx);
    ofl_cuda_choose_ptx(unpacked, ofl_cuda.architecture);
    if (__atomic_compare_exchange_n(&image->text, &text, unpacked, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return unpacked;
    free(unpacked);
    return text;
}

char *ofl_cuda_isolate_kernel(const char *ptx, const char *name)
{
    static const char start_mark[] = "\n.visible .entry ", end_mark[] = "\n}\n";
    char *text;
    size_t size, length = strlen(name), whole = strlen(ptx);
    FILE *out = open_memstream(&text, &size);
    if (!out)
        ofl_die("out of host memory");
    for (const char *start; (start = strstr(ptx, start_mark));) {
        const char *own = start + strlen(start_mark),
                   *end = strstr(own, end_mark) + strlen(end_mark) - 1;
        bool is_wanted = strncmp(own, name, length) == 0 && own[length] == '(';
        fwrite(ptx, 1, (is_wanted ? end : start) - ptx, out);
        ptx = end;
    }
    fprintf(out, "%s// from a module of %zu bytes\n", ptx, whole);
    fclose(out);
    return text;
}

/* An image may declare functions that no image defines, for kernels that will never be launched.
 * The linker wants them all, so give each a weak body, which a true definition replaces.
 * Returns null if there are none.  The caller frees the text. */
static char *write_stubs(const char *ptx)
{
    const char *header_end = strstr(ptx, ".address_size"), *at = strstr(ptx, declaration_mark);
    if (!header_end || !at)
        return NULL;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        ofl_die("out of host memory");
    fprintf(out, "%.*s.address_size 64\n", (int)(header_end - ptx), ptx);
    for (; at; at = strstr(at, declaration_mark)) {
        at += strlen(declaration_mark);
        fprintf(out, ".weak .func%.*s{ trap; ret; }\n", (int)strcspn(at, ";"), at);
    }
    fclose(out);
    return text;
}

static bool add_ptx(void *link, const char *ptx)
{
    return !ptx || CUDA_TRY(cuLinkAddData, link, CUDA_JIT_INPUT_PTX, ptx, strlen(ptx) + 1,
                            "offload", 0, NULL, NULL);
}

/* `first` stands for the first image's PTX. */
static ofl_module link_images(struct offload_image *const *images, size_t count, const char *first)
{
    char log[256] = "";
    int options[] = {CUDA_JIT_ERROR_LOG, CUDA_JIT_ERROR_LOG_SIZE};
    void *values[] = {log, (void *)sizeof log}, *link, *code;
    if (!CUDA_TRY(cuLinkCreate, 2, options, values, &link))
        return NULL;
    bool good = true;
    for (size_t k = 0; k < count; k++)
        good = good && add_ptx(link, k ? ptx_of(images[k]) : first);
    for (size_t k = 0; good && k < count; k++) {
        char *stubs = write_stubs(ptx_of(images[k]));
        good = add_ptx(link, stubs);
        free(stubs);
    }
    ofl_module module;
    size_t size;
    good = good && CUDA_TRY(cuLinkComplete, link, &code, &size) &&
           CUDA_TRY(cuModuleLoadData, &module, code);
    size_t said = strlen(ofl_device_error);
    if (!good && *log)
        snprintf(ofl_device_error + said, sizeof ofl_device_error - said, ": %.*s",
                 (int)strcspn(log, "\n"), log);
    CUDA_DO(cuLinkDestroy, link);
    return good ? module : NULL;
}

/* Machine code runs on any later GPU of the same major version.  Null if there is none. */
const void *ofl_cuda_code_for(const struct offload_image *image, int architecture)
{
    const struct offload_cubin *best = NULL;
    for (int k = 0; k < image->cubin_count; k++) {
        int64_t made_for = image->cubins[k].architecture;
        if (made_for / 10 == architecture / 10 && made_for <= architecture &&
            (!best || made_for > best->architecture))
            best = &image->cubins[k];
    }
    return best ? best->code : NULL;
}

static bool fill_address_table(ofl_module module, const struct offload_image *image)
{
    uintptr_t table;
    size_t size;
    if (!image->address_count)
        return true;
    int result = CUDA_CALL(cuModuleGetGlobal, &table, &size, module, image->address_table);
    if (result == CUDA_ERROR_NOT_FOUND) /* the linker found that no kernel here uses it */
        return true;
    if (!ofl_cuda_succeeded(result, "cuModuleGetGlobal"))
        return false;
    size = image->address_count * sizeof *image->addresses;
    ofl_record_copies(OFL_TO_DEVICE, 1, size, "(loading device code)");
    return CUDA_TRY(cuMemcpyHtoDAsync, table, image->addresses, size, NULL) &&
           CUDA_TRY(cuStreamSynchronize, NULL);
}

static ofl_module with_tables(ofl_module module, struct offload_image *const *images, size_t count)
{
    for (size_t k = 0; module && k < count; k++)
        if (!fill_address_table(module, images[k]))
            return NULL;
    return module;
}

static ofl_module load_data(const void *code)
{
    ofl_module module;
    return CUDA_TRY(cuModuleLoadData, &module, code) ? module : NULL;
}

/* All of the image's kernels share it. */
static ofl_module load_machine_code(struct offload_image *image, const void *code)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!image->state)
        image->state = with_tables(load_data(code), &image, 1);
    pthread_mutex_unlock(&lock);
    return image->state;
}

/* The driver's linker compiles on several threads at once, and its loader only on one. */
static ofl_module compile(struct offload_image *const *images, size_t count, const char *name)
{
    char *ptx = ofl_cuda_isolate_kernel(ptx_of(images[0]), name);
    ofl_module module = link_images(images, images[0]->relocatable ? count : 1, ptx);
    free(ptx);
    return with_tables(module, images, count);
}

ofl_kernel ofl_cuda_load(struct offload_image *const *images, size_t count, const char *name)
{
    const void *code =
        images[0]->relocatable ? NULL : ofl_cuda_code_for(images[0], ofl_cuda.architecture);
    ofl_module module = code ? load_machine_code(images[0], code) : compile(images, count, name);
    ofl_kernel kernel;
    return module && CUDA_TRY(cuModuleGetFunction, &kernel, module, name) ? kernel : NULL;
}
