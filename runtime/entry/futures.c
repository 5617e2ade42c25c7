/* What compiled code calls to wait for futures, and to pass them between functions.
 *
 * A caller makes its offer just before the call, and a callee that can use it takes it on entry.
 * One that cannot, or a wrapper that stands in for it, never looks.  So a future is passed only to
 * a function that has been seen to ask for one; the first call waits.
 */
#include "entry/futures.h"

#include "entry/export.h"

#include <errno.h>

#include "base/float_state.h"
#include "base/local.h"
#include "base/signals.h"
#include "exec/futures.h"

enum { CELL = 1, FUTURE = 2 }; /* bits of offload_v2_offers */
enum { TAKER_BITS = 8, NUMBER_SHIFT = 48 };

struct offers {
    const void *giver;
    uint64_t *cell;
    uintptr_t taker;
    const struct ofl_future *future;
};

_Thread_local unsigned offload_v2_offers;
static struct ofl_local own_offers = {.size = sizeof(struct offers)};

static _Atomic uintptr_t takers[1 << TAKER_BITS];

static uintptr_t taker_for(const void *function, int number)
{
    return (uintptr_t)function | (uintptr_t)number << NUMBER_SHIFT;
}

static _Atomic uintptr_t *place_of(uintptr_t taker)
{
    return &takers[taker * 0x9e3779b97f4a7c15U >> (64 - TAKER_BITS)];
}

void ofl_forget_takers(void)
{
    for (size_t k = 0; k < sizeof takers / sizeof *takers; k++)
        takers[k] = 0;
}

static uint64_t await(uint64_t future, const struct offload_step *steps)
{
    int saved_errno = errno;
    unsigned float_state = ofl_mask_traps();
    uint64_t bits = ofl_await_future((const struct ofl_future *)future, steps);
    ofl_restore_float_state(float_state);
    errno = saved_errno;
    return bits;
}

uint64_t offload_v2_await(uint64_t future)
{
    OFL_HOLD_SIGNALS;
    return await(future, NULL);
}

static struct offers *make_offer(unsigned kind)
{
    int saved_errno = errno;
    struct offers *offers = ofl_local(&own_offers);
    errno = saved_errno;
    offload_v2_offers |= kind;
    return offers;
}

/* Null if there is none of that kind. */
static const struct offers *take_offer(unsigned kind)
{
    bool is_there = offload_v2_offers & kind;
    offload_v2_offers &= ~kind;
    return is_there ? ofl_local_if_any(&own_offers) : NULL;
}

void offload_v2_offer_cell(const void *callee, uint64_t *cell)
{
    OFL_HOLD_SIGNALS;
    struct offers *offers = make_offer(CELL);
    offers->giver = callee;
    offers->cell = cell;
}

uint64_t *offload_v2_take_cell(const void *function)
{
    OFL_HOLD_SIGNALS;
    const struct offers *offers = take_offer(CELL);
    return offers && offers->giver == function ? offers->cell : NULL;
}

uint64_t offload_v2_offer_future(const void *callee, int number, uint64_t future,
                                 const struct offload_step *steps)
{
    OFL_HOLD_SIGNALS;
    struct ofl_future *source = (struct ofl_future *)future;
    struct offers *offers = make_offer(FUTURE);
    offers->taker = taker_for(callee, number);
    offers->future =
        source->is_pending && *place_of(offers->taker) == offers->taker && !ofl_has_async_handlers()
            ? ofl_derive_future(source, steps)
            : NULL;
    return offers->future ? UINT64_MAX /* a quiet NaN, of either width */ : await(future, steps);
}

uint64_t offload_v2_take_future(const void *function, int number)
{
    OFL_HOLD_SIGNALS;
    const struct offers *offers = take_offer(FUTURE);
    if (!offers || offers->taker != taker_for(function, number))
        return 0;
    *place_of(offers->taker) = offers->taker;
    return (uintptr_t)offers->future;
}
