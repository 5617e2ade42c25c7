/* The registry of files built with the plugin.  Constructors fill it, some before ours run. */
#include "memory/files.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/map.h"
#include "base/unpack.h"
#include "memory/peek.h"

enum { OBJECT = 1, FUNCTION = 2 };

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER; /* guards all below */
static struct ofl_map symbols = {.keep_apart = true};
static OFL_ARRAY(struct offload_exports *) exports;

__attribute__((visibility("default"))) const void *_Atomic offload_v2_vouched[OFFLOAD_VOUCHED];

static void set_symbols(const struct offload_file *file, bool present)
{
    for (int k = 0; k < file->function_count; k++)
        if (file->functions[k])
            ofl_map_set(&symbols, ofl_range_at(file->functions[k], 1), present ? FUNCTION : 0);
    for (int k = 0; k < file->object_count; k++)
        if (file->objects[k].address)
            ofl_map_set(&symbols, ofl_range_at(file->objects[k].address, file->objects[k].size),
                        present ? OBJECT : 0);
}

void ofl_add_file(struct offload_file *file)
{
    pthread_rwlock_wrlock(&lock);
    set_symbols(file, true);
    for (int k = 0; k < file->export_count; k++)
        OFL_PUSH(&exports, &file->exports[k]);
    pthread_rwlock_unlock(&lock);
}

void ofl_remove_file(struct offload_file *file)
{
    pthread_rwlock_wrlock(&lock);
    set_symbols(file, false);
    for (size_t k = 0; k < OFFLOAD_VOUCHED; k++) /* its marked functions are in no list */
        if (atomic_load_explicit(&offload_v2_vouched[k], memory_order_relaxed))
            offload_v2_vouched[k] = NULL;
    for (int own = 0; own < file->export_count; own++)
        for (size_t k = exports.count; k--;)
            if (exports.items[k] == &file->exports[own])
                exports.items[k] = exports.items[--exports.count];
    pthread_rwlock_unlock(&lock);
}

static void hold_off_writers(void)
{
    pthread_rwlock_rdlock(&lock);
}

static void drop_lock(void)
{
    pthread_rwlock_unlock(&lock);
}

static void forget_readers(void)
{
    drop_lock();
    pthread_rwlock_init(&lock, NULL);
}

__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(hold_off_writers, drop_lock, forget_readers);
}

bool ofl_is_in_executable(const void *address)
{
    Dl_info symbol;
    struct link_map *object;
    return dladdr1(address, &symbol, (void **)&object, RTLD_DL_LINKMAP) && !object->l_prev;
}

static bool symbol_at(uintptr_t address, unsigned kind, struct ofl_range *range)
{
    struct ofl_span span;
    pthread_rwlock_rdlock(&lock);
    bool found =
        ofl_map_next(&symbols, address, &span) && span.range.lo <= address && span.value == kind;
    pthread_rwlock_unlock(&lock);
    if (found)
        *range = span.range;
    return found;
}

/* A program may call code that it cannot read. */
static bool has_entry_mark(const void *function)
{
    static const uint32_t endbr64 = 0xfa1e0ff3;
    uint32_t code[2];
    int saved_errno = errno;
    ofl_peek(code, ofl_range_at(function, sizeof code));
    errno = saved_errno;
    return code[code[0] == endbr64] == OFFLOAD_ENTRY_MARK;
}

bool ofl_is_guarded(const void *function)
{
    struct ofl_range range;
    if (*ofl_vouched_place(function) == function)
        return function;
    if (!symbol_at((uintptr_t)function, FUNCTION, &range) && !has_entry_mark(function))
        return false;
    *ofl_vouched_place(function) = function;
    return true;
}

bool ofl_global_at(uintptr_t address, struct ofl_range *object)
{
    return symbol_at(address, OBJECT, object);
}

/* It is never freed: a thread may run a region while another's exit unregisters the file. */
static struct offload_image *image_of(struct offload_exports *packed)
{
    void *image = __atomic_load_n(&packed->state, __ATOMIC_ACQUIRE), *memory;
    if (image)
        return image;
    struct offload_image *fresh = ofl_unpack_records(packed->records, packed->addresses, &memory);
    if (__atomic_compare_exchange_n(&packed->state, &image, fresh, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return fresh;
    free(memory);
    return image;
}

const struct offload_function *ofl_find_function(const void *address, struct offload_image **image)
{
    const struct offload_function *found = NULL;
    pthread_rwlock_rdlock(&lock);
    for (size_t k = 0; address && k < exports.count && !found; k++)
        for (int f = 0; f < exports.items[k]->function_count; f++)
            if (exports.items[k]->addresses[f] == address) {
                *image = image_of(exports.items[k]);
                found = &(*image)->functions[f];
            }
    pthread_rwlock_unlock(&lock);
    return found;
}
