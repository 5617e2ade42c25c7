/* A stay may lose what its data takes to come and go, so a wrong guess costs about as much as the
 * move that it made. */
#include "coherence/ledger.h"

#include <math.h>

#include "base/range.h"

#define LEAST_ALLOWANCE 10e-3 /* more than a thread loses by accident, as when it is preempted */

/* Guarded code takes 1.1 to 4 times as long.  These are the parts of its time that are put down to
 * guards if nothing is known, and at most. */
#define USUAL_TAX 0.25
#define GREATEST_TAX 0.75

/* After a loss of one second.  It doubles with each failure in a row. */
#define BARRED_SECONDS 32
enum { MOST_DOUBLINGS = 6 };

static void count(struct ofl_ledger *ledger, double gain)
{
    ledger->balance += gain;
    ledger->total += gain;
}

double ofl_tax_for(double host)
{
    return ofl_lesser(USUAL_TAX * host, 2 * LEAST_ALLOWANCE);
}

void ofl_earn(struct ofl_ledger *ledger, double seconds, double now)
{
    if (!ledger->is_open)
        *ledger = (struct ofl_ledger){.is_open = true,
                                      .stamp = now,
                                      .allowance = LEAST_ALLOWANCE,
                                      .barred_until = ledger->barred_until,
                                      .lost_while_barred = ledger->lost_while_barred,
                                      .failures = ledger->failures};
    count(ledger, seconds);
}

void ofl_count_host_time(struct ofl_ledger *ledger, bool was_guarded, double now)
{
    if (was_guarded) {
        ledger->untaxed += now - ledger->stamp;
        ledger->host += now - ledger->stamp;
    }
    ledger->stamp = now;
}

/* While kernels run, their earnings are in but their cost is not. */
void ofl_count_space_time(struct ofl_ledger *ledger, double crossing, bool kernels_running,
                          double now)
{
    count(ledger, ledger->stamp - now);
    ledger->stamp = now;
    ledger->allowance = LEAST_ALLOWANCE + 2 * crossing;
    if (!kernels_running)
        ledger->balance = ofl_lesser(ledger->balance, ledger->allowance);
    ledger->balance -= USUAL_TAX * ledger->untaxed;
    ledger->untaxed = 0;
}

void ofl_settle_host_time(struct ofl_ledger *ledger, double unguarded)
{
    if (unguarded >= 0) {
        ledger->balance += USUAL_TAX * ledger->host;
        count(ledger,
              -ofl_greater(0, ofl_lesser(ledger->host - unguarded, GREATEST_TAX * ledger->host)));
    }
    ledger->host = 0;
}

void ofl_overrule(struct ofl_ledger *ledger, double lost)
{
    ledger->total = -ofl_greater(lost, ledger->allowance);
    ledger->balance = -INFINITY;
}

bool ofl_is_overdue(const struct ofl_ledger *ledger, double now)
{
    return ledger->is_open &&
           USUAL_TAX * (now - ledger->stamp) >
               ledger->allowance + ofl_lesser(ledger->balance, ledger->allowance);
}

void ofl_close_ledger(struct ofl_ledger *ledger, double now)
{
    ledger->is_open = false;
    if (ledger->total >= 0) {
        ledger->failures = 0;
        return;
    }
    ledger->lost_while_barred =
        ofl_is_barred(ledger, now) ? ledger->lost_while_barred - ledger->total : 0;
    ledger->barred_until = ofl_greater(ledger->barred_until, now - ledger->total * BARRED_SECONDS *
                                                                       (1U << ledger->failures));
    ledger->failures += ledger->failures < MOST_DOUBLINGS;
}
