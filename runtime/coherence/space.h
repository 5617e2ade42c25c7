/* A space: one thread's mirror of the address space on the device.
 *
 * Each thread that runs regions on the GPU has its own, and gives up all that it holds whenever it
 * may synchronise with another.  So threads share no device data, a guard consults only its own
 * thread's state, and an upload of too much can disturb nobody.
 */
#ifndef OFL_SPACE_H
#define OFL_SPACE_H

#include <pthread.h>

#include "base/map.h"
#include "base/shadow.h"
#include "coherence/demand.h"
#include "coherence/errors.h"
#include "coherence/filter.h"
#include "coherence/ledger.h"
#include "coherence/misses.h"
#include "coherence/order.h"
#include "coherence/rates.h"
#include "coherence/versions.h"

#define OFL_SLICE (512 * OFL_KIB) /* one buffer of a lane */
#define OFL_PARTIAL_BYTES OFL_MIB /* of partial results in one launch */

enum {
    OFL_CLEAR_RANGES = 4,
    OFL_CLEAR_LOOPS = 7,
    OFL_LOOP_VALUE_BYTES = 2048,
    OFL_KNOWN_CALLEES = 61 /* a prime */
};

/* Two pinned buffers, so that one fills while the other crosses the bus. */
struct ofl_lane {
    char *buffers[2];
    uintptr_t on_device; /* where kernels find the first; the second follows it */
    ofl_event idle[2];
    int turn;
};

/* Device memory behind a range of host addresses. */
struct ofl_mapping {
    struct ofl_range range;
    uint64_t used_at;
};

enum ofl_company { OFL_COMPANY_UNKNOWN, OFL_ALONE, OFL_ACCOMPANIED };

/* A result that a kernel leaves on the device, or arithmetic on one.  exec/futures.c keeps them. */
struct ofl_future {
    const void *cell; /* in the frame of its owner */
    struct ofl_space *space;
    struct ofl_future *source; /* whose slot it reads: itself, unless it has steps */
    struct offload_awaited awaited;
    bool is_pending;
    uint64_t bits; /* of the slot, once that is not pending */
};

struct ofl_space {
    struct ofl_space *next, *next_idle;
    pthread_mutex_t lock;     /* held between enter and leave; taken before any other lock */
    _Atomic pthread_t holder; /* of the lock, or 0 */
    atomic_int visitors;      /* signal handlers on other threads that wait for the lock */
    atomic_bool holds_data;   /* it may */
    bool is_closed;           /* it is empty for good, since the driver shuts down */
    const struct ofl_device *device;
    uintptr_t shift;
    const char *site; /* the line on whose behalf the space was entered */
    int saved_errno;  /* the program's, which a guard must not change */
    int saved_cancel_state;
    unsigned saved_float_state;

    /* backing.c */
    OFL_ARRAY(struct ofl_mapping) mappings;
    struct ofl_map backed; /* the value is one more than the index of the mapping */
    size_t backed_bytes;
    uint64_t use_clock;
    bool has_evicted; /* so memory may have to be mapped again and again */

    /* transfer.c */
    ofl_stream upload_stream, compute_stream, download_stream;
    struct ofl_staging_ring *staging; /* null unless one is held */
    struct ofl_order order;
    struct ofl_demand demand;
    struct ofl_lane lane;
    uintptr_t packed; /* OFL_SLICE bytes of device memory */
    ofl_kernel mover; /* from any loaded image; null before the first */

    /* kernels */
    struct offload_mailbox *mailbox;
    uintptr_t mailbox_on_device, scratch;
    bool kernels_running, was_reversed;
    struct ofl_timers timers;
    struct ofl_errors errors;
    struct ofl_future futures[OFFLOAD_FUTURES]; /* by slot */
    unsigned last_slot;                         /* that has been used */

    /* coherence.c */
    struct ofl_map states;
    struct ofl_map scanned;  /* host memory from which pointers were followed */
    struct ofl_map retained; /* what may stay at a return to code without guards */
    uint64_t pointer_epoch;  /* changes when what was found there may have changed */
    struct ofl_versions versions;
    struct ofl_shadow *twin;
    enum ofl_company company;
    struct ofl_range signal_stack; /* the owner's; known when the company is */
    struct ofl_filter filter;      /* has the marks for `states` and `scanned`, and perhaps more */

    /* access.c: the owner reads `clear` without the lock, and only the owner writes it */
    struct { /* what needs no action to read [0], or write [1]; the newest first */
        struct ofl_range ranges[2][OFL_CLEAR_RANGES];
        uintptr_t bases[2][OFL_CLEAR_RANGES];                 /* the units around these */
        const struct offload_summary *loops[OFL_CLEAR_LOOPS]; /* with `loop_values` */
    } clear;
    char loop_values[OFL_CLEAR_LOOPS][OFL_LOOP_VALUE_BYTES];
    struct ofl_misses misses;
    unsigned formulas; /* that have been looked at since the last region; only the owner counts */
    struct ofl_ledger ledger; /* the owner reads it without the lock */

    bool has_synchronized; /* the owner has, since it last looked at the mapped files */
    unsigned mapped_files_version;
    atomic_uint first_outputs; /* as bits: the files that are known to be as the process got them */

    /* Functions that were found to have guards, since any library could last be unloaded. */
    const void *guarded_callees[OFL_KNOWN_CALLEES];
};

/* This thread's space, or null if it has none yet. */
extern _Thread_local struct ofl_space *ofl_own_space;

/* The others follow by `next`.  None is ever freed. */
struct ofl_space *ofl_first_space(void);

/* Gives this thread a space.  False, with ofl_device_error set, if it cannot have one. */
bool ofl_open_space(void);

/* Brackets all work on this thread's space.  In between, guards are off, signals are held,
 * and the thread cannot be cancelled. */
struct ofl_space *ofl_enter_space(const char *site);
void ofl_leave_space(struct ofl_space *space);
bool ofl_is_in_own_space(void);

/* Calls that could start a thread, or unload a library, are about to go unseen. */
void ofl_forget_process_state(struct ofl_space *space);

/* For a signal handler, which runs on whichever thread the kernel picks.  The second makes the
 * results of the other threads' regions current on the host; the caller is in no space. */
bool ofl_other_spaces_hold_data(void);
void ofl_write_back_other_spaces(const char *site);

static inline uintptr_t ofl_mirror(const struct ofl_space *space, uintptr_t host)
{
    return (host ^ OFFLOAD_MIRROR_FLIP) + space->shift;
}

static inline struct ofl_range ofl_mirror_range(const struct ofl_space *space,
                                                struct ofl_range host)
{
    return (struct ofl_range){ofl_mirror(space, host.lo),
                              ofl_mirror(space, host.lo) + ofl_size(host)};
}

/* Waits for the kernels started so far. */
void ofl_await_kernels(struct ofl_space *space);

/* Stops the program if a kernel that has ended reported a fault. */
void ofl_check_mailbox(const struct ofl_space *space);

#endif
