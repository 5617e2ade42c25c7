/* Simulated device memory: host pages at the device's addresses. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "sim.h"

enum { MAX_AREAS = 1 << 16, POISON = 0xf5 };

static struct sim_area areas[MAX_AREAS];
static int area_count;
static size_t bytes_in_use;

static size_t total_bytes(void)
{
    const char *text = getenv("SIM_MEMORY");
    return text ? strtoull(text, NULL, 10) : (size_t)8 << 30;
}

static size_t granule_bytes(void)
{
    const char *text = getenv("SIM_GRANULE");
    return text ? strtoull(text, NULL, 10) : (size_t)2 << 20;
}

static struct sim_area *find_area(uintptr_t lo, uintptr_t hi, unsigned kinds)
{
    for (int k = area_count; k--;)
        if ((areas[k].kind & kinds) && areas[k].lo < hi && lo < areas[k].hi)
            return &areas[k];
    return NULL;
}

static CUresult add_area(uintptr_t lo, size_t size, enum sim_kind kind, bool accessible)
{
    if (area_count == MAX_AREAS)
        return CUDA_ERROR_OUT_OF_MEMORY;
    areas[area_count++] = (struct sim_area){lo, lo + size, kind, accessible};
    return CUDA_SUCCESS;
}

static bool remove_area(uintptr_t lo, size_t size, enum sim_kind kind)
{
    struct sim_area *area = find_area(lo, lo + 1, kind);
    if (!area || area->lo != lo || area->hi != lo + size)
        return false;
    *area = areas[--area_count];
    return true;
}

const struct sim_area *sim_area_at(uintptr_t address, unsigned kinds)
{
    const struct sim_area *area = find_area(address, address + 1, kinds);
    return area && area->accessible ? area : NULL;
}

bool sim_is_all(uintptr_t address, size_t size, unsigned kinds)
{
    for (uintptr_t end = address + size; address < end; address = sim_area_at(address, kinds)->hi)
        if (!sim_area_at(address, kinds))
            return false;
    return true;
}

static void *map_pages(uintptr_t address, size_t size, int protection, int flags)
{
    return mmap((void *)address, size, protection,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

void *sim_map_apart(size_t size)
{
    const size_t page = 4096;
    char *fenced = map_pages(0, size + 2 * page, PROT_NONE, 0);
    return fenced != MAP_FAILED && mprotect(fenced + page, size, PROT_READ | PROT_WRITE) == 0
               ? fenced + page
               : NULL;
}

CUresult cuDeviceTotalMem(size_t *total, CUdevice device)
{
    SIM_CALL(false);
    *total = total_bytes();
    return sim_is_device(device) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuMemGetInfo(size_t *available, size_t *total)
{
    SIM_CALL(true);
    *total = total_bytes();
    *available = *total - bytes_in_use;
    return CUDA_SUCCESS;
}

static bool is_device_memory(const CUmemAllocationProp *kind)
{
    return kind->type == CU_MEM_ALLOCATION_TYPE_PINNED &&
           kind->location.type == CU_MEM_LOCATION_TYPE_DEVICE;
}

CUresult cuMemGetAllocationGranularity(size_t *granule, const CUmemAllocationProp *kind,
                                       CUmemAllocationGranularity_flags option)
{
    SIM_CALL(false);
    *granule = granule_bytes();
    return is_device_memory(kind) && option == CU_MEM_ALLOC_GRANULARITY_MINIMUM
               ? CUDA_SUCCESS
               : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemAddressReserve(CUdeviceptr *granted, size_t size, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags)
{
    SIM_CALL(true);
    if (alignment || flags || (size | hint) % granule_bytes())
        return CUDA_ERROR_INVALID_VALUE;
    bool is_ours_to_take = !find_area(hint, hint + size, SIM_RESERVED) && sim_is_fenced(hint, size);
    void *pages = map_pages(hint, size, PROT_NONE, is_ours_to_take ? MAP_FIXED : 0);
    *granted = (uintptr_t)pages;
    return pages == MAP_FAILED ? CUDA_ERROR_OUT_OF_MEMORY
                               : add_area(*granted, size, SIM_RESERVED, true);
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size)
{
    SIM_CALL(true);
    return remove_area(address, size, SIM_RESERVED) && munmap((void *)address, size) == 0
               ? CUDA_SUCCESS
               : CUDA_ERROR_INVALID_VALUE;
}

/* A handle is the size.  The memory is counted while it is mapped. */
CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                     const CUmemAllocationProp *kind, unsigned long long flags)
{
    SIM_CALL(true);
    if (!size || size % granule_bytes() || flags || !is_device_memory(kind))
        return CUDA_ERROR_INVALID_VALUE;
    *handle = size;
    return bytes_in_use + size > total_bytes() ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
    SIM_CALL(true);
    return handle ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    SIM_CALL(true);
    const struct sim_area *window = sim_area_at(address, SIM_RESERVED);
    if (offset || flags || size != handle || address % granule_bytes() || !window ||
        address + size > window->hi || find_area(address, address + size, SIM_DEVICE))
        return sim_refuse(CUDA_ERROR_INVALID_VALUE, "cannot map %zu bytes at %#llx", size, address);
    if (map_pages(address, size, PROT_READ | PROT_WRITE, MAP_FIXED) == MAP_FAILED)
        return CUDA_ERROR_OUT_OF_MEMORY;
    memset((void *)address, POISON, size);
    bytes_in_use += size;
    return add_area(address, size, SIM_DEVICE, false);
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *access,
                        size_t count)
{
    SIM_CALL(true);
    struct sim_area *area = find_area(address, address + 1, SIM_DEVICE);
    if (!area || area->lo != address || area->hi != address + size || count != 1)
        return CUDA_ERROR_INVALID_VALUE;
    area->accessible = access->flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE &&
                       access->location.type == CU_MEM_LOCATION_TYPE_DEVICE;
    return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size)
{
    SIM_CALL(true);
    if (!remove_area(address, size, SIM_DEVICE))
        return sim_refuse(CUDA_ERROR_INVALID_VALUE, "%zu bytes at %#llx are not one whole mapping",
                          size, address);
    map_pages(address, size, PROT_NONE, MAP_FIXED);
    bytes_in_use -= size;
    return CUDA_SUCCESS;
}

/* These blocks are few and small, and are not counted. */
CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    SIM_CALL(true);
    if (!total_bytes())
        return CUDA_ERROR_OUT_OF_MEMORY;
    void *pages = sim_map_apart(size);
    if (!pages)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *address = (uintptr_t)memset(pages, POISON, size);
    return add_area(*address, size, SIM_DEVICE, true);
}

CUresult cuMemHostRegister(void *pages, size_t size, unsigned flags)
{
    SIM_CALL(true);
    if (flags & ~(CU_MEMHOSTREGISTER_DEVICEMAP | CU_MEMHOSTREGISTER_PORTABLE))
        return CUDA_ERROR_INVALID_VALUE;
    if (find_area((uintptr_t)pages, (uintptr_t)pages + size, SIM_PINNED))
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    return add_area((uintptr_t)pages, size, SIM_PINNED, true);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *pages, unsigned flags)
{
    SIM_CALL(true);
    *address = (uintptr_t)pages;
    return !flags && sim_area_at(*address, SIM_PINNED) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
