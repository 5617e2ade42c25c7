/* The part of the compiler-runtime interface that guards use.  offload_abi.h has the summaries. */
#ifndef OFFLOAD_GUARD_ABI_H
#define OFFLOAD_GUARD_ABI_H

#include "offload_abi.h"

/* The access `to` gets what the access `from` reads, or if there is none, `byte` in every byte. */
struct offload_assignment {
    int32_t to, from, byte;
    int32_t swaps; /* and the bytes of `from` get what those of `to` held */
};

/* The device makes no more assignments for one loop.  A smaller fill, or copy of clean data, costs
 * the host less than a call to the driver. */
enum { OFFLOAD_MOST_ASSIGNMENTS = 16, OFFLOAD_SMALLEST_GLUE = 1024 };

/* The runtime's notes on how often a loop asks.  Threads share them, as hints. */
struct offload_pace {
    uint64_t commands, time; /* the device's count and the processor's, after the last answer */
    uint32_t streak, skips;
};

struct offload_loop {
    const char *site; /* "file:line", here and below */
    struct offload_summary summary;
    struct offload_checks checks;
    int64_t has_guarded_copy;
    const struct offload_assignment *assignments; /* if they are all that it does */
    int64_t assignment_count;
    int64_t is_paced; /* it may always go unprepared */
    struct offload_pace pace;
};

/* A file's host loops.  They stay packed until one runs with data on the device. */
struct offload_loops {
    const struct offload_packed *records; /* the root has a pointer to each */
    void *state;                          /* the runtime's */
};

enum offload_preparation {
    OFFLOAD_UNPREPARED, /* run the copy of the loop that has guards */
    OFFLOAD_PREPARED,
    OFFLOAD_DONE /* the device has made the loop's assignments */
};

/* A thread's filter has a byte of marks for each address, at (address >> SHIFT) % SIZE.  Where a
 * mark is missing, the action that it names needs no call. */
enum { OFFLOAD_FILTER_SHIFT = 12, OFFLOAD_FILTER_SIZE = 1 << 24, OFFLOAD_FILTER_REACH = 512 };

enum offload_mark {
    OFFLOAD_MARK_READ = 1,  /* to read the REACH bytes there */
    OFFLOAD_MARK_WRITE = 2, /* to read or write them */
    OFFLOAD_MARK_BLOCK = 4  /* to free the heap block there, or to get a new one of REACH bytes */
};

/* The filter as a function's guarded version reads it: marks[(address >> SHIFT) & mask].  That is
 * safe at any time, as the mask is 0 while nothing is resident. */
struct offload_filter_view {
    const unsigned char *marks;
    uint64_t mask;
    uint64_t is_quiet; /* a volatile access needs no call */
};

/* What a guard in machine code stands before. */
enum offload_guard_kind {
    OFFLOAD_GUARD_BYTES,    /* an access to `size` bytes */
    OFFLOAD_GUARD_REPEATED, /* one to %rcx items of that size, by a string instruction */
    OFFLOAD_GUARD_BLOCK,    /* one to %rdx bytes, by memcpy or its like */
    OFFLOAD_GUARD_STRING,
    OFFLOAD_GUARD_CALL,   /* a call of the address */
    OFFLOAD_GUARD_RETURN, /* a return to it */
    OFFLOAD_GUARD_VOLATILE,
    OFFLOAD_GUARD_END, /* of the life of a local, which the bytes are */
    OFFLOAD_GUARD_ANYTHING
};

enum { OFFLOAD_LARGEST_GUARD = 256, OFFLOAD_MOST_DISPLACEMENT = 255, OFFLOAD_MOST_SITES = 1 << 12 };

/* It follows such a guard's call, as the operand of `test $..., %eax`. */
struct offload_guard {
    uint32_t is_for_bytes : 1; /* its kind is OFFLOAD_GUARD_BYTES */
    uint32_t flags : 3;        /* offload_access_flags >> 1; it reads unless it is certain */
    uint32_t detail : 8;       /* for bytes, their distance from the address; or else the kind */
    uint32_t last_byte : 8;
    uint32_t site : 12;
};

/* This word comes somewhere after each guard, in the same section.  Then 32 bits give the distance
 * from themselves to the guards' packed sites. */
#define OFFLOAD_SITES_MARK 0x9d7c0b0f6c666f2f

/* A call that may launch is followed by an instruction that does nothing.  These are its first four
 * bytes, in each version.  In the unguarded one, the next four give the distance from it to its
 * counterpart, and a callee that leaves data on the device returns there instead. */
#define OFFLOAD_GUARDED_RETURN 0x6f401f0f   /* nopl 0x6f(%rax) */
#define OFFLOAD_UNGUARDED_RETURN 0xf7841f0f /* nopl ...(%rdi, %rsi, 8) */

/* A function with guards that other code can call starts with this, after any endbr64.  If it
 * cannot, its file lists it. */
#define OFFLOAD_ENTRY_MARK 0x66401f0f /* nopl 0x66(%rax) */

enum { OFFLOAD_VOUCHED = 4096 };

#ifndef __cplusplus

/* This thread's filter while it has data on the device, and else null.  Every guard tests it first.
 * Those that go by the filter may act on an old answer, so what they call must test it again. */
extern _Thread_local const unsigned char *offload_v2_resident;

extern _Thread_local struct offload_filter_view offload_v2_filter;

/* The guard of machine code.  It takes an address in %r11, and changes only that and the flags.
 * For a return, that is where the return address lies. */
void offload_v2_guard(void);

/* Functions that are known to have guards, each at (address / 16) % OFFLOAD_VOUCHED. */
extern const void *_Atomic offload_v2_vouched[OFFLOAD_VOUCHED];

/* Only for guards in GIMPLE.  A guarded caller stores the callee's address here; a callee that
 * finds its own address clears it, and may leave data on the device when it returns. */
extern _Thread_local const void *offload_v2_callee;

/* The host is about to run a loop.  Returns an offload_preparation. */
int offload_v2_prepare(struct offload_loops *loops, int number, const uint64_t *kernel_args);
/* 1 only if `count` runs of `width` bytes, and at least one, do not need the offload_mark.  A width
 * of 0 stands for the allocation around `first`. */
int offload_v2_is_far(uintptr_t first, int64_t stride, int64_t count, uint64_t width, int mark);
/* The host is about to touch these bytes. */
void offload_v2_touch(const void *address, size_t size, unsigned flags, const char *site);
/* Returns 1 if the device has made the assignment.  Its addresses are the host's. */
int offload_v2_assign(const struct offload_formula *formula, const char *site);
/* In place of memmove and memset.  They return 0 if the caller must still make the call. */
int offload_v2_copy(void *to, const void *from, size_t size, const char *site);
int offload_v2_fill(void *to, int byte, size_t size, const char *site);
/* A call is about to overwrite some of these bytes.  A touch after it will tell how many. */
void offload_v2_receive(const void *address, size_t size, const char *site);
/* The C library is about to use a stream; stdin, stdout or stderr, by its usual file descriptor;
 * the environment; or the arguments in a va_list. */
void offload_v2_stream(void *stream, const char *site);
void offload_v2_standard_stream(int file, const char *site);
void offload_v2_environment(const char *site);
void offload_v2_format(const char *format, void *arguments, const char *site);

/* `callee` is about to be called, or with null, control passes to code without guards. */
void offload_v2_call(const void *callee, const char *site);
/* The same for a pointer that may lead to the C library.  Returns what to call instead. */
const void *offload_v2_call_through(const void *callee, const char *site);
/* A function is about to return to code without guards. */
void offload_v2_leave(const char *site);
/* This thread may be about to synchronise with another. */
void offload_v2_synchronize(const char *site);
/* A clock is about to be read. */
void offload_v2_wait(void);
/* main is about to return to this address, or with null, exit is about to be called. */
void offload_v2_exit(const void *return_address, const char *site);

/* These bytes are dead, or new. */
void offload_v2_forget(const void *address, size_t size);
/* These pages are about to be unmapped, or have just been mapped. */
void offload_v2_remap(const void *address, size_t size);
/* This heap block is about to be freed; `keep` if its contents are still wanted, as by realloc. */
void offload_v2_release_block(void *block, int keep, const char *site);
/* C++'s operator delete is about to get the block.  Or operator new has returned it, or with null,
 * is about to be called. */
void offload_v2_allocator(const void *function, void *block, const char *site);
/* C++'s library is about to write to a std::ostream. */
void offload_v2_ostream(const void *stream, const char *site);
/* A stack object's life begins.  A cut ends the lives of all that began after `depth` was read. */
void offload_v2_stack_enter(const void *address, size_t size);
size_t offload_v2_stack_depth(void);
void offload_v2_stack_cut(size_t depth);
/* The caller has caught an exception, so the frames below its own are dead. */
void offload_v2_stack_unwound(void);

#endif
#endif
