/* The ledger's rules, played out against programs of known cost. */
#include "coherence/ledger.h"

#include "unit.h"

#define CROSSING 5e-3

/* A step's seconds: its regions and its host code with nothing resident, and the same with data. */
struct step {
    double cpu, host, in_space, guarded_host;
};

struct play {
    struct ofl_ledger ledger;
    double now;
    int departures;
};

static double play(struct play *p, struct step step, int steps)
{
    double start = p->now;
    while (steps--) {
        if (p->now < p->ledger.barred_until) {
            p->now += step.cpu + step.host;
            continue;
        }
        bool arrives = !p->ledger.is_open;
        ofl_earn(&p->ledger, step.cpu, p->now);
        ofl_count_host_time(&p->ledger, true, p->now += step.guarded_host);
        ofl_settle_host_time(&p->ledger, step.host);
        p->now += step.in_space + arrives * CROSSING;
        ofl_count_space_time(&p->ledger, CROSSING, false, p->now);
        if (ofl_is_overdrawn(&p->ledger)) {
            ofl_count_space_time(&p->ledger, CROSSING, false, p->now += CROSSING);
            ofl_close_ledger(&p->ledger, p->now);
            p->departures++;
        }
    }
    return p->now - start;
}

START_TEST(data_that_pays_stays)
{
    struct play p = {0};
    play(&p, (struct step){1e-3, 2e-3, 0.1e-3, 2.5e-3}, 10000);
    ck_assert_int_eq(p.departures, 0);
}

START_TEST(misses_and_guards_lose_a_few_percent_at_most)
{
    struct step misses = {1e-3, 1e-3, 20e-3, 1e-3}, guards = {1e-3, 4e-3, 0.1e-3, 8e-3};
    ck_assert_double_le(play(&(struct play){0}, misses, 2000), 1.04 * 2000 * 2e-3);
    ck_assert_double_le(play(&(struct play){0}, guards, 2000), 1.04 * 2000 * 5e-3);
}

START_TEST(early_gains_do_not_cover_a_later_phase)
{
    struct play p = {0};
    play(&p, (struct step){1, 0, 0.01, 0}, 100);
    ck_assert_double_le(play(&p, (struct step){1e-3, 1e-3, 20e-3, 1e-3}, 2000), 1.06 * 2000 * 2e-3);
}

START_TEST(kernels_that_are_waited_for_late_are_no_loss)
{
    struct ofl_ledger ledger = {0};
    for (int run = 0; run < 1000; run++) {
        ofl_earn(&ledger, 10e-3, 0);
        ofl_count_space_time(&ledger, CROSSING, true, 0);
    }
    ofl_count_space_time(&ledger, CROSSING, false, 5);
    ck_assert(!ofl_is_overdrawn(&ledger));
}

START_TEST(long_host_code_sends_data_home_but_does_not_bar_it)
{
    struct play p = {0};
    play(&p, (struct step){1, 0, 0.01, 0}, 3);
    ck_assert(!ofl_is_overdue(&p.ledger, p.now + 0.1) && ofl_is_overdue(&p.ledger, p.now + 0.2));
    ofl_count_host_time(&p.ledger, true, p.now += 60);
    ofl_count_space_time(&p.ledger, CROSSING, false, p.now);
    ck_assert(ofl_is_overdrawn(&p.ledger));
    ofl_close_ledger(&p.ledger, p.now);
    ck_assert_double_le(p.ledger.barred_until, p.now);
}

UNIT_TESTS(data_that_pays_stays, misses_and_guards_lose_a_few_percent_at_most,
           early_gains_do_not_cover_a_later_phase, kernels_that_are_waited_for_late_are_no_loss,
           long_host_code_sends_data_home_but_does_not_bar_it)
