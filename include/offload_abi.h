/* The interface between code that the plugin compiled and the runtime.  Programs do not use it.
 *
 * The compiler describes accesses; the runtime tracks which bytes are current where.  One kind of
 * table, the summary, describes a region, a function that regions call, and a host loop.
 *
 * The number in the names of the entry points goes up in each release that changes this interface,
 * so that an object from another release fails to link or load.
 */
#ifndef OFFLOAD_ABI_H
#define OFFLOAD_ABI_H

#include <stddef.h>
#include <stdint.h>

#include "offload_launch.h"
#include "offload_packed_abi.h"
#include "offload_tags.h"

enum { OFFLOAD_NONE = -1 }; /* in place of any index */

/* ---- Expressions ----
 * Each has an interval of 64-bit integers as its value.  Operands come earlier in the table. */

enum offload_operator {
    OFFLOAD_CONSTANT,   /* value */
    OFFLOAD_KERNEL_ARG, /* kernel arguments[value] */
    OFFLOAD_LOAD,       /* the `value` bytes at a, zero-extended; no value if a is not readable */
    OFFLOAD_ITERATION,  /* the numbers, from 0, of those of the outer loop's a trips in question */
    OFFLOAD_SPAN,       /* from the least a to the greatest b */
    OFFLOAD_ADD,
    OFFLOAD_MULTIPLY,
    OFFLOAD_DIVIDE, /* rounds toward zero */
    OFFLOAD_REMAINDER,
    OFFLOAD_SHIFT_RIGHT,
    OFFLOAD_MASK,
    OFFLOAD_LESSER,
    OFFLOAD_GREATER,
    OFFLOAD_WRAP, /* a converted to `value` bits; signed if `value` is negative */
    /* The least integer that converts to a float or double (`value` bytes) of at least the one
     * whose bits are a; or of more than it, if b is 1.  No value for a NaN. */
    OFFLOAD_THRESHOLD,
    OFFLOAD_RECIPROCAL, /* 2^64 / a + 1, with which kernels divide by a */
    /* The start of what can be touched through the pointer a; or its end, if `value` is 1. */
    OFFLOAD_EDGE,
    /* From the least to the greatest of the integers at the addresses a, which are b apart; or any
     * value.  They have `value` bytes, and are signed if that is negative. */
    OFFLOAD_TABLE
};

struct offload_expression {
    int32_t op, a, b;
    int32_t readable; /* of a load: the address is known to be good */
    int64_t value;
};

/* ---- Accesses ---- */

enum offload_access_flags {
    OFFLOAD_READ = 1,
    OFFLOAD_WRITE = 2,
    OFFLOAD_CERTAIN = 4,   /* every byte described is touched */
    OFFLOAD_POINTERS = 8,  /* what is written may hold a pointer */
    OFFLOAD_BACKWARD = 16, /* the base may point just past its object */
    OFFLOAD_UPDATE = 32,   /* atomic; or, for a read, one that only feeds an update */
    OFFLOAD_BY_VALUE = 64, /* passed to the region in a kernel argument: kernels do not touch it */
    OFFLOAD_CALLEES = 128, /* stands for all that the called functions read, or write */
    OFFLOAD_INDIRECT = 1024,  /* the offset comes from data, and stays in the base's allocation */
    OFFLOAD_ONWARD = 256,     /* guards only: from the address to the end of its allocation */
    OFFLOAD_STRING = 512,     /* guards only: up to the first zero byte */
    OFFLOAD_VECTOR = 2048,    /* guards only: what an array of `size` struct iovec describes */
    OFFLOAD_TRACKED = 8192,   /* regions only: it has tags if a hoped-for check fails */
    OFFLOAD_UNPROVED = 16384, /* regions only: it always has tags */
    OFFLOAD_PINNED = 32768,   /* regions only: a load that the checks take to be fixed */
    OFFLOAD_SHARED_UPDATE = 262144, /* regions only: it has tags in a census */
    OFFLOAD_EXPLICIT = 65536,       /* an atomic operation that the user wrote */
    OFFLOAD_ORDERING = 131072,      /* such a one that orders the accesses around it */
    OFFLOAD_LIBRARY_STATE = 524288, /* of offload_v2_library */
    OFFLOAD_FETCHED =
        4096 /* regions only: the host reads what is written before another region runs */
};

enum offload_layout_kind {
    OFFLOAD_LAYOUT_NUMBER,
    OFFLOAD_LAYOUT_POINTER,
    OFFLOAD_LAYOUT_ARRAY, /* its one part is the element */
    OFFLOAD_LAYOUT_RECORD /* its parts are the members */
};

/* A C type, for OFFLOAD_VERIFY. */
struct offload_layout {
    const char *name; /* of the member; or, at the top, the base as the source spells it */
    const struct offload_layout *parts;
    int64_t offset, size; /* a size of 0 has no known end */
    int32_t kind, part_count;
    int32_t type;        /* an offload_type */
    int32_t unused_bits; /* of a byte of bit-fields: those that belong to none */
};

struct offload_axis {
    int32_t stride, index; /* expressions */
};

/* `width` bytes at base + offset + the sum of stride * index over the axes. */
struct offload_access {
    uint32_t flags;
    int32_t base;  /* an expression, or none when the base is not the same in all iterations */
    int32_t node;  /* then, the pointer node that holds the possible bases */
    int32_t table; /* or the access that loads the base, if the loop leaves that table alone */
    int32_t offset, width;
    int32_t valid; /* the description holds if this is not negative; else take the allocation */
    int32_t first_axis, axis_count;
    int32_t bounds_arg; /* this kernel argument and the next receive the device range to check
                           against */
    int32_t line;
    int32_t granule;                     /* a power of two that divides its address and its width */
    int32_t depends_on_order;            /* it is atomic, and which iteration comes first shows */
    const struct offload_layout *layout; /* of what is at the base; null in a host loop */
    uint64_t object_size;                /* of the variable at `base`, or 0 if it is not known */
    const char *name;
};

/* ---- Pointers that are loaded, merged or passed on ----
 * A node is a set of pointers.  Flows say how sets arise; the runtime follows them through memory.
 * A non-zero stride means any multiple of it, within the allocation. */

enum offload_flow_kind {
    OFFLOAD_FLOW_SEED,  /* to gains the value of the expression `from`, + offset + stride */
    OFFLOAD_FLOW_SCAN,  /* to gains the pointers, `stride` apart, that the access `from` reads */
    OFFLOAD_FLOW_MOVE,  /* to gains from + offset + stride */
    OFFLOAD_FLOW_LOAD,  /* to gains *(from + offset + stride) */
    OFFLOAD_FLOW_STORE, /* from is stored in memory, so every scan and load may find it */
};

struct offload_flow {
    int32_t kind, to, from, unused;
    int64_t offset, stride;
};

struct offload_call {
    const char *name;
    const void *address; /* of a function in another file */
    int32_t function;    /* or the index of one in this image */
    int32_t first_node;  /* the result's node; one for each argument follows */
    int32_t argument_count, line;
};

struct offload_summary {
    const struct offload_expression *expressions;
    const struct offload_access *accesses;
    const struct offload_axis *axes;
    const struct offload_flow *flows;
    const struct offload_call *calls;
    int32_t expression_count, access_count, flow_count, call_count, node_count;
    int32_t trips; /* the outer loop's, as an expression */
};

/* ---- Checks ---- */

/* The bytes that a variable-length array may take on a stack.  A GPU sets them aside for every
 * thread. */
enum { OFFLOAD_LARGEST_VLA = 8192 };

enum offload_check_kind {
    OFFLOAD_CHECK_DISJOINT_OR_SAME, /* the accesses a and b are disjoint, or have one base */
    OFFLOAD_CHECK_ROWS_APART,       /* the offsets b, from each pointer at the addresses a */
    OFFLOAD_CHECK_READ_WITHIN,      /* the callee reads only the words b of the argument node a */
    OFFLOAD_CHECK_WRITTEN_WITHIN,
    OFFLOAD_CHECK_SLICED, /* if it writes there, the `slice` of its mod/ref summary is within b */
    OFFLOAD_CHECK_UNSEEN, /* callees keep to their mod/ref summaries, and read no global that meets
                             access a */
    OFFLOAD_CHECK_CALLEES_ONLY_READ, /* apart from their callers' local variables */
    OFFLOAD_CHECK_READABLE,          /* the access a, even where a condition would skip it */
    OFFLOAD_CHECK_NOT_NEGATIVE,      /* the expression a */
    OFFLOAD_CHECK_FITS,              /* the expression a is at most OFFLOAD_LARGEST_VLA */
    OFFLOAD_CHECK_DISJOINT           /* the accesses a and b */
};

struct offload_check {
    int32_t kind, a, b;
    int32_t
        margin; /* of DISJOINT_OR_SAME: one base will do only if this expression is not negative */
};

struct offload_checks {
    const struct offload_check *items;
    int64_t count;
};

/* ---- Device code ---- */

/* What a function touches through a parameter: bit k stands for word k of what it points to. */
enum { OFFLOAD_MOD_REF_WORD = 4 };
#define OFFLOAD_MOD_REF_ANYWHERE (UINT64_C(1) << 63)

struct offload_mod_ref {
    uint64_t read, written;
    /* Unless this is 0, two calls touch different bytes if they differ in the parameter whose bit
     * is in the low half, and agree in those in the high half. */
    uint64_t slice;
};
enum { OFFLOAD_SLICE_PARAMETERS = 32 };

/* A function with device code.  Node 0 is its result, and node k + 1 its parameter k. */
struct offload_function {
    const char *name;
    struct offload_summary summary;
    const struct offload_mod_ref
        *mod_ref; /* by parameter; null if it does more than read globals */
    int32_t parameter_count;
    int16_t prints, lanes; /* see plugin/transform/lanes.h */
};

struct offload_cubin {
    const void *code;
    int64_t architecture; /* 90 for sm_90 */
};

/* One run of the device compiler. */
struct offload_image {
    /* Modules with form feeds between them, the oldest target first.  Null for kernels, if the
     * plugin has no CUDA Toolkit. */
    const struct offload_packed *ptx;
    const char *mover;         /* the kernel that takes a struct offload_move */
    const char *address_table; /* the device variable that receives `addresses` */
    const uint64_t
        *addresses; /* of the globals that functions use: their summaries' kernel arguments */
    const struct offload_function *functions;
    const struct offload_cubin *cubins;
    int32_t address_count, function_count, cubin_count;
    int32_t relocatable;
    void *state, *text; /* the runtime's */
};

/* Functions that other files' regions can call.  Until one does, they stay packed. */
struct offload_exports {
    const struct offload_packed *records; /* the root is a struct offload_image */
    const void *const *addresses;         /* what those point to; first, the host's functions */
    int64_t function_count;
    void *state; /* the runtime's */
};

/* ---- Regions ---- */

enum offload_type {
    OFFLOAD_I8,
    OFFLOAD_U8,
    OFFLOAD_I16,
    OFFLOAD_U16,
    OFFLOAD_I32,
    OFFLOAD_U32,
    OFFLOAD_I64,
    OFFLOAD_U64,
    OFFLOAD_F32,
    OFFLOAD_F64,
    OFFLOAD_C32,
    OFFLOAD_C64, /* this and the next take two words; every other type takes one */
    OFFLOAD_F80  /* only on the host */
};

/* A variable that outlives the loop.  Its kernel argument holds the value before, and receives that
 * after. */
struct offload_result {
    int32_t combiner, type, kernel_arg;
    int32_t word, position_word; /* in a set of partial results */
    int32_t promoted;            /* the access at which it lives in memory, if it does */
    const char *name;            /* null if nothing reads it after the loop */
    int64_t starts_undefined;
};

/* A kernel argument that the runtime fills. */
struct offload_derived {
    int32_t kernel_arg, expression;
};

/* And one that it fills before it evaluates anything: with the address of a temporary of a loop
 * that was split, or for none, with the most iterations to run. */
struct offload_supplied {
    int32_t kernel_arg, temporary;
};

/* Updates that a CPU thread may make to a copy of its own.  `kernel_arg` receives the distance from
 * the original to the copy, 0 to update in place, or OFFLOAD_NONE to ask for atomic updates. */
struct offload_array_reduction {
    int32_t access, combiner, type, kernel_arg;
};

/* Runs iterations [first, last), and leaves their partial results.  Those that are carried start
 * from what is there. */
typedef void offload_cpu_function(const uint64_t *kernel_args, uint64_t first, uint64_t last,
                                  uint64_t *partial);

/* A carried result that a range of iterations takes from x to combine(factor * x, term), or if it
 * is flagged, to the term.  With a modulus it goes to (factor * x + term) % modulus if it is
 * flagged, and else stays. */
struct offload_scan {
    int32_t result, combiner, type, scales;
    uint64_t modulus; /* or 0 */
    /* Leaves a struct offload_transfer after the partial results.  It needs the earlier scans. */
    offload_cpu_function *probe;
};

struct offload_transfer {
    uint64_t term, factor, flag;
};

enum offload_loop_version_flags {
    OFFLOAD_LANES_COALESCE = 1,        /* adjacent lanes of a point touch adjacent memory */
    OFFLOAD_INNER_REDUCTION = 2,       /* lanes share one loop, and so can several blocks */
    OFFLOAD_TILES = 4,                 /* a block takes tiles of points */
    OFFLOAD_TILES_SPAN_ITERATIONS = 8, /* their rows are the outer loop's iterations */
    OFFLOAD_SHORT_POINTS = 16,         /* they have no loops, so a thread does best with several */
    OFFLOAD_BLOCK_ARRAY_REDUCTIONS =
        32,                      /* each block ends by adding its own histograms to memory */
    OFFLOAD_CPU_WALKS_ROWS = 64, /* iterations are columns, of which a CPU thread needs many */
    OFFLOAD_MAY_VETO = 128,      /* an iteration may stop, and ask for the loop as written */
    OFFLOAD_NEEDS_CENSUS = 256,  /* its updates are plain, so the census must find none shared */
    OFFLOAD_MAY_STOP = 512,      /* an iteration may leave itself and all later ones to the host */
    OFFLOAD_GROUPS = 1024,       /* a thread runs all the iterations that have one key, in order */
    OFFLOAD_IN_ORDER = 2048,     /* one CPU thread runs all iterations */
    OFFLOAD_WAVES = 1 << 20,     /* the same, but a GPU runs a launch for each wave */
    OFFLOAD_IDLE = 4096,         /* its iterations do nothing but count */
    OFFLOAD_ONLY_CALLS = 16384, /* a point does nothing but make one call, so lanes may repeat it */
    OFFLOAD_CPU_ATOMICS = 8192  /* CPU threads make updates that no copies can take */
};

/* One way to run a region.  The first whose checks hold is used; the last has none. */
struct offload_loop_version {
    struct offload_checks checks;
    const char *kernel;
    offload_cpu_function *cpu;
    int32_t width;      /* expression: the points in one outer iteration */
    int32_t lane_trips; /* expression: of the loops that lanes share, or 0 */
    int32_t scratch;    /* expression: the bytes of the arrays that a team has in common, or 0 */
    uint32_t flags;
    int32_t first_wave, last_wave; /* expressions */
    uint32_t tile;                 /* if it has scans: the iterations that a block takes */
};

enum offload_device { OFFLOAD_AUTO, OFFLOAD_GPU, OFFLOAD_CPU, OFFLOAD_HYBRID };

/* What a conflict is called. */
struct offload_site {
    const char *name;
    int64_t line;
};

/* A slice of a region that only notes where the iterations go.  Its one result is a verdict. */
struct offload_inspector {
    struct offload_region *region; /* or null */
    int64_t kernel_arg; /* of the whole region: it points to the inspector's kernel arguments */
    struct offload_checks checks; /* that the region does not write what this reads */
};

/* For iterations that are independent only for some data. */
struct offload_tracking {
    /* Unless an access is UNPROVED, nothing is tracked while `hopes` hold, and one of the lists for
     * calls does. */
    struct offload_checks hopes, by_mod_ref, by_slices, by_closure;
    struct offload_inspector inspector;
    struct offload_inspector census;    /* tells only whether iterations share updates */
    struct offload_region *speculation; /* the same region, with one version that tracks; or null */
    /* Under an `independent` clause: runs iterations, and tracks what they touch. */
    offload_cpu_function *audit;
    const struct offload_site *sites;
    int32_t site_count, has_unproved;
    int32_t is_vouched_for, unused; /* by an `independent` clause */
};

/* What a CPU function finds through its control kernel argument. */
struct offload_control {
    const struct offload_tags *tags; /* or null */
    uint32_t verdict;
    uint64_t stop; /* as in struct offload_scratch */
};

/* What a loop sets apart from memory. */
enum offload_status { OFFLOAD_ERRNO = 1, OFFLOAD_EXCEPTION_FLAGS = 2, OFFLOAD_SIGNGAM = 4 };

enum offload_split_flags {
    OFFLOAD_RESUMES = 1,  /* a run takes some of the iterations, and the host goes on from there */
    OFFLOAD_SEARCHES = 2, /* the first piece only finds the iteration at which to stop */
    OFFLOAD_ENDS_EARLY = 4, /* it is likely to be left long before its bound */
    OFFLOAD_MARGINAL = 8    /* too little of it is parallel to pay */
};

/* What a loop that resumes keeps between its runs.  It starts as zeros. */
struct offload_progress {
    uint64_t budget; /* the iterations to run as written before the next run */
    uint64_t done;   /* by all runs so far */
    uint64_t window; /* the most for the next */
    uint64_t short_runs;
};

/* A loop that was split has no versions, only checks.  Kernel argument k points to piece k's kernel
 * arguments.  If it resumes, the next points to its progress. */
struct offload_split {
    struct offload_region *const *pieces;
    const int32_t *temporaries; /* expressions: the bytes of each for one iteration */
    const char *stop;           /* what makes an iteration stop */
    /* If not null: it stands in for this region, when that calls what has no device code. */
    struct offload_region *replaces;
    int32_t piece_count, temporary_count;
    int32_t refusable; /* the first so many pieces start before anything has changed */
    uint32_t flags;
};

/* A shortcut runs on the GPU if that is faster, and otherwise leaves no trace. */
enum offload_shortcut {
    OFFLOAD_NO_SHORTCUT,
    OFFLOAD_GLUE_KERNEL, /* a loop of the host's, between regions */
    OFFLOAD_FUSION       /* does the work of several regions that follow each other */
};

struct offload_region {
    const char *file;
    int32_t line, device;
    int32_t marked; /* 0 for a loop that the compiler found, of which nothing need be said */
    int32_t work;   /* expression: roughly the operations in one outer iteration */
    int32_t kernel_arg_count, result_words;
    int32_t derived_count, result_count, array_reduction_count, version_count;
    int32_t prints,
        output_arg;       /* if its own code prints, the kernel argument for offload_v2_print */
    int32_t control_arg;  /* if any, points to a struct offload_control */
    int32_t verdict_word; /* if any, the partial result that holds an offload_verdict */
    int32_t has_team;     /* OpenMP's threads run the loop if the region does not */
    int32_t
        exclusive_line; /* if not 0, of a critical or atomic construct that it runs as plain code */
    int32_t status;     /* the offload_status that the loop may set */
    int32_t allocates;  /* its iterations call malloc, or the like */
    /* If any: a kernel argument that may point to a cell.  If the one result stays on the device,
     * the cell receives a future for it.  That lasts until the cell is used again, or dies. */
    int32_t future_arg;
    /* If any: a kernel argument, and one with the future that replaces it unless that is 0. */
    int32_t awaited_arg, awaited_future_arg;
    int32_t shortcut; /* an offload_shortcut */
    int64_t arena;    /* if any, an expression: the bytes of its largest local array */
    struct offload_summary summary;
    struct offload_checks checks; /* if one fails, the loop runs as written */
    struct offload_tracking tracking;
    const char *veto; /* what a veto means, if there can be one */
    const struct offload_derived *derived;
    const struct offload_result *results;
    const struct offload_array_reduction *array_reductions;
    const struct offload_loop_version *versions; /* none for a loop that only the host can run */
    struct offload_image *image;
    const struct offload_scan *scans;
    const struct offload_supplied *supplied;
    int32_t scan_count, supplied_count;
    const char *needs_cpu; /* what it does that a GPU cannot, or null */
    int64_t has_stand_in;  /* see offload_split.replaces */
    struct offload_split split;
    struct offload_region *const *fused; /* of a fusion: its regions, and then a null */
    void *state;                         /* the runtime's */
};

/* A found loop with fewer operations than this is not worth a call to the runtime. */
enum { OFFLOAD_LEAST_WORK = 1 << 16 };
/* And a marked loop with fewer than this ends sooner than such a call. */
enum { OFFLOAD_LEAST_MARKED_WORK = 1 << 10 };

/* What the C library keeps to itself and regions need.  The runtime keeps a copy up to date. */
enum { OFFLOAD_LEAST_CHARACTER = -128, OFFLOAD_CHARACTERS = 384 };
struct offload_library {
    uint16_t classes[OFFLOAD_CHARACTERS];
    int32_t lower[OFFLOAD_CHARACTERS], upper[OFFLOAD_CHARACTERS];
    uint64_t multiplier, addend; /* of drand48 and its relatives */
};

/* ---- Files ---- */

struct offload_object {
    const void *address;
    uint64_t size;
};

/* A word of one of a file's tables, which stays null if the link has left the symbol out. */
struct offload_entry {
    int32_t to_word;   /* the distance from this member, plus any OFFLOAD_ENTRY_IN_GOT */
    int32_t to_symbol; /* the distance from this one */
};

enum { OFFLOAD_ENTRY_IN_GOT = 1 }; /* to_symbol leads to where the symbol's address is kept */

/* What one source file tells the runtime when it is loaded. */
struct offload_file {
    const void *const *functions; /* those with guards that lack OFFLOAD_ENTRY_MARK */
    const struct offload_object *objects;
    struct offload_exports *exports;
    int32_t function_count, object_count;
    int64_t export_count;
};

#ifndef __cplusplus

void offload_v2_fill_tables(const struct offload_entry *first, const struct offload_entry *end);
void offload_v2_register(struct offload_file *file);
void offload_v2_unregister(struct offload_file *file);

/* OFFLOAD_LEAST_WORK, once the runtime has seen that no setting asks for every region; else 0. */
extern uint64_t offload_v2_least_work;
/* The same for OFFLOAD_LEAST_MARKED_WORK.  A report or a trace asks for every marked loop. */
extern uint64_t offload_v2_least_marked_work;

/* Twice the distance from the counter of a host loop around regions to its bound, plus 1 if the
 * loop may leave early; or 0.  Only a hint. */
extern _Thread_local uint64_t offload_v2_remaining;

/* The offload_status that this thread's callers may read once their calls return. */
extern _Thread_local unsigned offload_v2_live_status;
/* A function that any code may call tests this offload_status. */
void offload_v2_tests_status(int status);
/* The program is about to use errno.  Only needed while offload_v2_resident is set. */
void offload_v2_settle_errno(void);

extern struct offload_library offload_v2_library;

/* `pointer` has been computed from `origin`, and may lie outside the object that it serves. */
void offload_v2_offset_pointer(const void *origin, const void *pointer);

/* Runs a region.  Returns 0 if the caller must run the loop as written. */
int offload_v2_run(struct offload_region *region, uint64_t *kernel_args);
/* Waits for a future, and returns its bits. */
uint64_t offload_v2_await(uint64_t future);

/* Just before a call.  The first offers a cell for the callee's result.  The second offers a
 * future, after the steps, as the argument of that number, and returns the bits to pass. */
void offload_v2_offer_cell(const void *callee, uint64_t *cell);
uint64_t offload_v2_offer_future(const void *callee, int number, uint64_t future,
                                 const struct offload_step *steps);
/* On entry to a function, while offload_v2_offers is not 0.  They return 0 if it has no offer. */
extern _Thread_local unsigned offload_v2_offers;
uint64_t *offload_v2_take_cell(const void *function);
uint64_t offload_v2_take_future(const void *function, int number);

/* The caller has run the loop as written, and has left the results that are not in memory in their
 * kernel arguments. */
void offload_v2_ran_as_written(const uint64_t *kernel_args);
/* Counts the iterations of a marked loop that ran as written. */
void offload_v2_ran_on_host(struct offload_region *region, uint64_t iterations);
/* An atomic update, for CPU threads.  The operand is an int64_t or, if `wide` is a floating type,
 * a double; the operation is done in `wide`. */
void offload_v2_update(void *address, int combiner, int type, int wide, uint64_t operand);
/* offload_track and offload_overwrite, for CPU threads.  The first returns an offload_verdict with
 * the site's bit for a conflict, and adds that to the control's too. */
unsigned offload_v2_track(struct offload_control *control, const void *address, size_t size,
                          int mode, int site, uint64_t iteration);
void offload_v2_overwrite(const struct offload_control *control, void *to, const void *from,
                          size_t size, uint64_t iteration);
void offload_v2_stop(struct offload_control *control, uint64_t iteration);
/* realloc and free, for CPU threads.  `blocks` starts as null, and lists the iteration's own.  They
 * fail for any other, and then return 0. */
void *offload_v2_reallocate(void **blocks, void *block, size_t size, size_t align);
int offload_v2_release(void **blocks, void *block);
void offload_v2_release_all(void **blocks);
/* printf, for CPU threads.  The words are as in struct offload_print, but all strings are
 * addresses. With no words, the iteration is about to stop the program. */
void offload_v2_print(void *output, uint64_t iteration, const uint64_t *words);

#endif
#endif
