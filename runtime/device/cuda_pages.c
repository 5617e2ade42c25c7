/* Pinned host memory.  Registering our own pages is ten times faster than cuMemHostAlloc, and most
 * of what is left is the first touch of each page.  So a stock of them is touched while the driver
 * starts, which leaves the other cores idle. */
#include <stdatomic.h>
#include <sys/mman.h>

#include "base/threads.h"
#include "device/cuda_driver.h"

#define STOCK (64 * OFL_MIB) /* the staging buffers of one thread's large copies */
#define HUGE_PAGE (2 * OFL_MIB)

static struct {
    char *pages; /* null if there is no stock */
    atomic_size_t taken;
    atomic_bool filling;
    pthread_t filler;
} stock;

static void *map_for_pinning(size_t size)
{
    void *pages = ofl_pages_for_device(size);
    if (!pages)
        return NULL;
    madvise(pages, size, MADV_DONTFORK);
    madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

static void touch(char *pages, size_t size)
{
    for (size_t at = 0; at < size; at += OFL_PAGE)
        pages[at] = 0;
}

static void *fill_stock(void *unused)
{
    for (size_t at = 0; at < STOCK && stock.filling; at += HUGE_PAGE)
        touch(stock.pages + at, HUGE_PAGE);
    return unused;
}

static void drop_stock(void)
{
    ofl_unmap_pages(stock.pages, STOCK);
    stock.pages = NULL;
}

void ofl_cuda_begin_stocking(void)
{
    stock.pages = map_for_pinning(STOCK);
    stock.filling = true;
    if (stock.pages && ofl_start_thread(&stock.filler, fill_stock, NULL) != 0)
        drop_stock();
}

void ofl_cuda_end_stocking(bool keep)
{
    if (!stock.pages)
        return;
    stock.filling = false;
    pthread_join(stock.filler, NULL);
    if (!keep)
        drop_stock();
}

/* Null if too little is left.  Small requests leave the stock to the large ones. */
static char *take_from_stock(size_t size)
{
    size_t taken = stock.taken;
    do {
        if (!stock.pages || size < STOCK / 4 || size % OFL_PAGE || size > STOCK - taken)
            return NULL;
    } while (!atomic_compare_exchange_weak(&stock.taken, &taken, taken + size));
    return stock.pages + taken;
}

void *ofl_cuda_pin(size_t size, uintptr_t *on_device)
{
    char *stocked = take_from_stock(size), *pages = stocked ? stocked : map_for_pinning(size);
    if (!pages)
        return NULL;
    touch(pages, size);
    if (CUDA_TRY(cuMemHostRegister, pages, size, CUDA_REGISTER_DEVICE_MAP))
        return !on_device || CUDA_TRY(cuMemHostGetDevicePointer, on_device, pages, 0) ? pages
                                                                                      : NULL;
    if (stocked)
        madvise(pages, size, MADV_DONTNEED);
    else
        ofl_unmap_pages(pages, size);
    return NULL;
}
