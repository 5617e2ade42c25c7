/* Whether it pays that data stays on the device, as a function of times alone.  All are seconds.
 *
 * Each run earns what it would have taken with nothing resident.  All time in the space is a cost:
 * launches, waits, copies, and the misses of host code.  So is what guards add to host code, which
 * is assumed until it has been measured.  Only the automatic choice opens a ledger.
 */
#ifndef OFL_LEDGER_H
#define OFL_LEDGER_H

#include <stdbool.h>

/* Closed when zeroed. */
struct ofl_ledger {
    bool is_open;
    double stamp;     /* up to which all time has been counted */
    double balance;   /* of late: it forgets gains beyond the allowance */
    double total;     /* since it was opened, and measured only */
    double allowance; /* the loss at which the data leaves */
    double untaxed;   /* host time that `balance` does not reflect yet */
    double host;      /* since the last call of ofl_settle_host_time */
    double barred_until;
    double lost_while_barred; /* by runs that should have gained each by itself */
    unsigned failures;        /* in a row */
};

/* What guards are assumed to cost a stretch of host code, before the data leaves for it. */
double ofl_tax_for(double host);

/* Opens it if need be. */
void ofl_earn(struct ofl_ledger *ledger, double seconds, double now);

/* The thread enters its space.  `was_guarded` says whether data has been resident meanwhile. */
void ofl_count_host_time(struct ofl_ledger *ledger, bool was_guarded, double now);

/* It leaves.  `crossing` is the time that all the device's data takes to cross the bus once. */
void ofl_count_space_time(struct ofl_ledger *ledger, double crossing, bool kernels_running,
                          double now);

/* Leaves out time in the space that will not be spent again, as for loading code. */
static inline void ofl_write_off(struct ofl_ledger *ledger, double seconds)
{
    ledger->stamp += seconds;
}

/* The host code since the last call takes `unguarded` with nothing resident; or that is not known,
 * if it is negative. */
void ofl_settle_host_time(struct ofl_ledger *ledger, double unguarded);

/* Whole steps of the program have been timed, and show that the stay has lost this much. */
void ofl_overrule(struct ofl_ledger *ledger, double lost);

static inline bool ofl_is_overdrawn(const struct ofl_ledger *ledger)
{
    return ledger->is_open && ledger->balance < -ledger->allowance;
}

/* Whether it would be, if a thread that has been in host code until now came back. */
bool ofl_is_overdue(const struct ofl_ledger *ledger, double now);

static inline bool ofl_is_barred(const struct ofl_ledger *ledger, double now)
{
    return now < ledger->barred_until;
}

/* The data has left.  If its stay was a loss, the next is put off for many times as long. */
void ofl_close_ledger(struct ofl_ledger *ledger, double now);

#endif
