/* The part of the compiler-runtime interface that kernels see.  offload_abi.h has the rest.
 * The plugin pastes this file into device source, so it includes nothing.
 */
#ifndef OFFLOAD_LAUNCH_H
#define OFFLOAD_LAUNCH_H

/* Device address = (host address ^ OFFLOAD_MIRROR_FLIP) + offload_launch.shift. */
#define OFFLOAD_MIRROR_FLIP (1ULL << 46)

enum {
    OFFLOAD_BLOCK_THREADS = 256,
    OFFLOAD_MAX_KERNEL_ARGS =
        480,                   /* with the launch header, within the 4 KiB of kernel arguments */
    OFFLOAD_MAX_RESULTS = 256, /* 8-byte words */
    OFFLOAD_MAX_PRINTED = 30,  /* arguments of one printf */
    OFFLOAD_OUTPUT_BYTES = 32 << 20, /* of the records that one run prints */
    OFFLOAD_TILE = 128, /* rows, and columns, of the points that a block of a contraction takes */
    OFFLOAD_MAX_SUMS_BYTES = 64,       /* of what one point's inner reduction reduces */
    OFFLOAD_SHARED_SCRATCH = 20 << 10, /* bytes of shared memory, for all of a block's teams */
    OFFLOAD_MAX_SLICED_GROUPS = 512,
    OFFLOAD_MAX_PIECES = 160,
    OFFLOAD_LOCKS = 1024,
    OFFLOAD_FUTURES = 256,
    OFFLOAD_MOST_STEPS = 3, /* on a future */
    OFFLOAD_FORMULA_STEPS = 12,
    OFFLOAD_ERROR_SLOTS = 128,
    OFFLOAD_TILE_STATE_BYTES = 64, /* at most, of what a tile publishes for one scan */
    OFFLOAD_GROWTH = 1 << 10,      /* of a linear recurrence, beyond which it must not cancel */
    OFFLOAD_SORT_TILE = 2048,      /* keys that a block sorts */
    OFFLOAD_DIGIT_BITS = 8,
    OFFLOAD_MAX_SPECULATIVE_TRIPS = 1
                                    << 24 /* of the loops in one iteration that data can prolong */
};

/* How two partial values of a variable combine. */
enum offload_combiner {
    OFFLOAD_SUM,
    OFFLOAD_PRODUCT,
    OFFLOAD_MIN,
    OFFLOAD_MAX,
    OFFLOAD_FMIN, /* as fmin: a NaN loses */
    OFFLOAD_FMAX,
    OFFLOAD_BIT_AND,
    OFFLOAD_BIT_OR,
    OFFLOAD_BIT_XOR,
    OFFLOAD_ALL, /* && */
    OFFLOAD_ANY, /* || */
    /* The rest carry a position: one more than the last iteration that assigned, or 0. */
    OFFLOAD_LAST,
    OFFLOAD_FIRST_MIN,
    OFFLOAD_LAST_MIN,
    OFFLOAD_FIRST_MAX,
    OFFLOAD_LAST_MAX,
    /* These have none, and follow the nearest result before them that has. */
    OFFLOAD_PAYLOAD,
    OFFLOAD_TIE_MIN, /* it also decides between equal keys, ahead of the position */
    OFFLOAD_TIE_MAX,
    OFFLOAD_CARRIED /* a range of iterations starts from the value that the one before it left */
};

/* The launches of a kernel that groups its iterations by a key.  The second to the fourth repeat
 * for each digit. */
enum offload_phase {
    OFFLOAD_FIND_KEYS,
    OFFLOAD_COUNT_DIGITS,
    OFFLOAD_ADD_UP_COUNTS,
    OFFLOAD_MOVE_KEYS,
    OFFLOAD_RUN_GROUPS
};

enum offload_fault {
    OFFLOAD_FAULT_NONE,
    OFFLOAD_FAULT_ASSERT,   /* detail: the four arguments of __assert_fail */
    OFFLOAD_FAULT_ABORT,    /* detail: none */
    OFFLOAD_FAULT_OUTSIDE,  /* detail: the index of the access, the host address */
    OFFLOAD_FAULT_STACK,    /* detail: the bytes of stack that a thread has */
    OFFLOAD_FAULT_OUTPUT,   /* there is no room for what the run prints */
    OFFLOAD_FAULT_ARENA,    /* detail: the bytes of arena that a thread needs at least */
    OFFLOAD_FAULT_VETO,     /* see OFFLOAD_VETO */
    OFFLOAD_FAULT_STOP,     /* only in the compiler: kernels note it in the scratch, and go on */
    OFFLOAD_FAULT_SKEW,     /* too many iterations have one key */
    OFFLOAD_FAULT_CONFLICT, /* of a speculative run; detail: the site */
    OFFLOAD_FAULT_ENDLESS   /* of a speculative run: an iteration has used up its trips */
};

/* Pinned host memory that kernels write. */
struct offload_mailbox {
    unsigned long long fault, region, detail[4];
    unsigned long long stop;                                    /* not 0 if the scratch's is not */
    unsigned long long has_errors, errors[OFFLOAD_ERROR_SLOTS]; /* the host copies the scratch's */
    unsigned long long results[OFFLOAD_MAX_RESULTS];
    unsigned long long futures[OFFLOAD_FUTURES]; /* as in the scratch */
};

/* One call of printf.  Words follow: the stream or 0 for stdout, the format or 0 to flush, and the
 * arguments.  If bit k of `strings` is set, word k is the distance from word 0 to a string. */
struct offload_print {
    unsigned long long iteration;
    unsigned size, strings;
};

struct offload_output {
    unsigned long long used, buffer;
};

/* Device memory that kernels share.  The partial results of each block follow it. */
struct offload_scratch {
    unsigned blocks_done, faulted;
    unsigned long long stop; /* the complement of the first iteration that has stopped */
    struct offload_output output;
    unsigned slices_done[OFFLOAD_MAX_SLICED_GROUPS];
    unsigned long long futures[OFFLOAD_FUTURES]; /* results that later kernels read; 0 is unused */
    unsigned locks[OFFLOAD_LOCKS];               /* for updates that are not aligned */
    /* What math functions would have stored in errno.  An error's key is offload_launch.errors +
     * 2 * its point's number, + 1 for ERANGE.  The greatest key is the last. */
    unsigned long long has_errors, errors[OFFLOAD_ERROR_SLOTS];
};

/* Host arithmetic that the device does instead.  A step turns a value x into another, with an
 * operand y: DIVIDE gives x / y, and DIVIDE_INTO y / x. */
enum offload_step_kind {
    OFFLOAD_NO_STEP,
    OFFLOAD_STEP_ADD,
    OFFLOAD_STEP_SUBTRACT,
    OFFLOAD_STEP_SUBTRACT_FROM,
    OFFLOAD_STEP_MULTIPLY,
    OFFLOAD_STEP_DIVIDE,
    OFFLOAD_STEP_DIVIDE_INTO,
    OFFLOAD_STEP_NEGATE, /* this and the rest have no y */
    OFFLOAD_STEP_CONVERT,
    OFFLOAD_STEP_ABSOLUTE, /* offload_take_step leaves this and the rest to formulas */
    OFFLOAD_STEP_ROOT,
    OFFLOAD_STEP_ROOT_WITH_ERRNO,
    OFFLOAD_STEP_PUSH, /* the float or double whose bits are the operand */
    OFFLOAD_STEP_LOAD  /* the one at that address */
};

struct offload_step {
    unsigned kind, is_single; /* the second is of the result */
    union {
        double operand;
        unsigned long long word;
    };
};

/* A double is so much wider than a float that rounding twice changes nothing. */
static inline double offload_take_step(const struct offload_step *step, double x, double y)
{
    unsigned kind = step->kind;
    if (kind == OFFLOAD_STEP_DIVIDE || kind == OFFLOAD_STEP_DIVIDE_INTO)
        x = (kind == OFFLOAD_STEP_DIVIDE ? x : y) / (kind == OFFLOAD_STEP_DIVIDE ? y : x);
    else
        x = kind == OFFLOAD_STEP_ADD             ? x + y
            : kind == OFFLOAD_STEP_SUBTRACT      ? x - y
            : kind == OFFLOAD_STEP_SUBTRACT_FROM ? y - x
            : kind == OFFLOAD_STEP_MULTIPLY      ? x * y
            : kind == OFFLOAD_STEP_NEGATE        ? -x
                                                 : x;
    return step->is_single ? (double)(float)x : x;
}

static inline int offload_count_steps(const struct offload_step *steps, int most)
{
    int count = 0;
    while (steps && count < most && steps[count].kind)
        count++;
    return count;
}

static inline double offload_take_steps(double x, const struct offload_step *steps)
{
    for (int k = 0; k < OFFLOAD_MOST_STEPS && steps[k].kind; k++)
        x = offload_take_step(&steps[k], x, steps[k].operand);
    return x;
}

/* One assignment of the host's.  Its steps work on a stack, whose top is y, and end at the first
 * that has no kind.  What is left is stored at `target`. */
struct offload_formula {
    unsigned long long target;
    struct offload_step steps[OFFLOAD_FORMULA_STEPS];
};

/* What is in the slot, a float or a double, after the steps. */
struct offload_awaited {
    unsigned slot, is_single;
    struct offload_step steps[OFFLOAD_MOST_STEPS];
};

/* A kernel's first argument; the region's kernel arguments follow it.
 *
 * The kernel runs iterations [first, last) of the outer loop, each of `width` points.  They are cut
 * into groups of `group_rows` iterations, one for each blockIdx.y, and a group into runs of
 * `block_points` points, one for each blockIdx.x.  `lanes` threads share a point.  A block leaves
 * its partial results at index `first_partial` + its number.  If `partials` is not 0, the last
 * block to end combines that many and posts them to the mailbox.  If `future` is not 0, it also
 * combines the one result with `future_start`, and leaves that in the slot of that number.
 * With `is_reversed`, blocks are numbered from the grid's end, so the last points run first.
 * With `divides_call`, a point's threads all make its one call, and the callee divides its work.
 * In an inner reduction, `slices` successive blocks have the same points, and divide the inner
 * loop. `tags` is the device address of a struct offload_tags, or 0.
 * `arena` is that of `arena_bytes` for each thread.  If teams have scratch, `arena_bytes` is a
 * team's instead, and `arena` is 0 for shared memory.  If `errors` is 0, none is noted. `workspace`
 * is for the tiles of scans or for sorting; device/scan.cuh and device/groups.cuh have its layout.
 * `digit` counts those that are sorted, of `digits`.
 */
struct offload_launch {
    unsigned long long shift, mailbox, scratch, region, stack_bytes, tags, is_speculative;
    unsigned long long errors, arena, arena_bytes, workspace;
    unsigned long long first, last, width, group_rows, block_points;
    unsigned long long future, future_start;
    unsigned divides_call, is_reversed;
    long long wave;
    unsigned first_partial, partials, lanes, slices;
    unsigned phase, digit, digits, longest_group;
    struct offload_awaited awaited; /* if it has a slot, that replaces the awaited argument */
};

/* The argument of an image's mover kernel, which packs pieces into `packed`, or unpacks them.
 * A piece is `count` runs of `size` bytes, `period` apart.  All addresses are the device's. */
struct offload_piece {
    unsigned long long address;
    unsigned size, count, period, packed_at;
};

/* To expand a piece, the mover clears its `size` bytes and sets `count` of its 32-bit words.  Their
 * values are packed first, and then their 16-bit indices. */
enum offload_movement { OFFLOAD_PACK, OFFLOAD_UNPACK, OFFLOAD_EXPAND };

struct offload_move {
    unsigned long long packed, movement;
    struct offload_formula formula; /* if it has a target, one thread evaluates it instead */
    unsigned long long mailbox, scratch, errors; /* for that, as in a launch */
    struct offload_piece pieces[OFFLOAD_MAX_PIECES];
};

#endif
