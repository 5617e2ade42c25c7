/* What a region's runs have shown so far. */
#ifndef OFL_HISTORY_H
#define OFL_HISTORY_H

#include <stdbool.h>

#include "base/range.h"
#include "offload_abi.h"

/* One region may run at many sizes, as in multigrid, and rates differ with size.  So it has a
 * history for each power of four of the work. */
enum { OFL_SIZE_CLASSES = 24 };

/* What a region's earlier runs say for moving its data to the side that computes faster. */
struct ofl_account {
    float credit;    /* what that side has saved, or would have; above 0 for the GPU */
    unsigned misses; /* moves that no cheap run has followed */
};

/* CPU threads against the loop as written.  placement/contest.c has the rules. */
struct ofl_contest {
    _Atomic double taken_rate, written_rate; /* operations a second, with all overheads */
    _Atomic double tail;                     /* seconds of host code from a run's end to the next */
    const void *_Atomic next;                /* and that run's region */
    _Atomic double credit;                   /* seconds that may be lost */
    _Atomic double best_on_trial;
    _Atomic int taken_runs, trials, trial_runs;
    _Atomic bool tries_written;
};

/* Threads may lose each other's updates, which does no harm.  Zero means not measured. */
struct ofl_history {
    _Atomic double alone_rate, team_rate; /* operations a second, on one CPU thread and on many */
    _Atomic double launch_rate;           /* runs a second that the host can send to the GPU */
    _Atomic double read_density, written_density; /* bytes for each operation */
    _Atomic double host_clock;                    /* when the last run ended */
    _Atomic double followed_at;                   /* when a check last followed pointers, */
    _Atomic size_t steps;                         /* and how many it would need at least */
    _Atomic struct ofl_account account, checking_account;
    _Atomic double checked_at; /* when a side was last chosen for tracking */
    _Atomic double
        forgone_unchecked; /* what threads would have saved since an inspector last ran */
    _Atomic unsigned cpu_runs;
    _Atomic int trusted_runs; /* to send without an estimate to the side that follows */
    _Atomic enum offload_device trusted_side;
    _Atomic uint64_t trusted_at; /* the changes of the data's states by then */
    _Atomic bool ran_on_gpu;
    struct ofl_contest contest;
};

/* After each failure in a row, twice as many runs go by without a try. */
struct ofl_backoff {
    _Atomic int wait, left;
};

/* Counts a run. */
static inline bool ofl_is_backing_off(struct ofl_backoff *backoff)
{
    int left = backoff->left;
    if (left > 0)
        backoff->left = left - 1;
    return left > 0;
}

static inline void ofl_note_outcome(struct ofl_backoff *backoff, bool succeeded)
{
    enum { LONGEST_WAIT = 1020 }; /* a prime period, so that tries fall on all of a step's runs */
    int wait = backoff->wait;
    if (succeeded && !wait)
        return;
    backoff->left = succeeded ? 0 : wait;
    backoff->wait = succeeded ? 0 : (int)ofl_min(2 * wait + 1, LONGEST_WAIT);
}

#endif
