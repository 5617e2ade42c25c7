/* io_uring reads a pipe into a buffer beside bins that a region indexes by data.  The data comes
 * while the device holds the block, and no thread is involved.  Where the system refuses io_uring,
 * the program reads the pipe itself.
 */
#include <linux/io_uring.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { N = 512, BINS = 64 };

struct block {
    char buffer[8];
    int bins[BINS];
};

static int keys[N];

/* Returns the ring, or -1. */
static long start_read(int file, char *buffer, unsigned size)
{
    struct io_uring_params layout = {0};
    long ring = syscall(SYS_io_uring_setup, 1, &layout);
    if (ring < 0)
        return -1;
    int rights = PROT_READ | PROT_WRITE;
    char *queue = mmap(NULL, layout.sq_off.array + sizeof(unsigned), rights, MAP_SHARED, (int)ring,
                       IORING_OFF_SQ_RING);
    struct io_uring_sqe *entry =
        mmap(NULL, sizeof *entry, rights, MAP_SHARED, (int)ring, IORING_OFF_SQES);
    *entry = (struct io_uring_sqe){
        .opcode = IORING_OP_READ, .fd = file, .addr = (unsigned long)buffer, .len = size};
    __atomic_store_n((unsigned *)(queue + layout.sq_off.tail), 1, __ATOMIC_RELEASE);
    return syscall(SYS_io_uring_enter, ring, 1, 0, 0, NULL, 0) == 1 ? ring : -1;
}

int main(void)
{
    struct block *block = calloc(1, sizeof *block);
    int ends[2], *bins = block->bins;
    for (int i = 0; i < N; i++)
        keys[i] = i * 7 % BINS;
    if (pipe(ends) != 0)
        return 1;
    long ring = start_read(ends[0], block->buffer, 5);
#pragma offload
    for (int i = 0; i < N; i++)
        bins[keys[i]]++;
    if (write(ends[1], "hello", 5) != 5)
        return 1;
    if (ring < 0 ? read(ends[0], block->buffer, 5) != 5
                 : syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS, NULL, 0) < 0)
        return 1;
    printf("%s %d\n", block->buffer, bins[3]);
    return 0;
}
