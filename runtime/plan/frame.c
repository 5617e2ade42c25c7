/* Evaluates a summary's expressions. */
#include "plan/frame.h"

#include "base/raw.h"
#include "coherence/coherence.h"
#include "memory/allocations.h"
#include "memory/peek.h"
#include "memory/protection.h"
#include "memory/stack.h"
#include "plan/tables.h"

/* The loop may reach this load only under a condition, so the address may be anything.
 * `readable` holds the pages that the last such load found.  If they hold no known object, they may
 * have been unmapped since they were listed. */
static struct ofl_interval load(struct ofl_frame *frame, const struct offload_expression *e,
                                struct ofl_allocation *readable)
{
    struct ofl_interval address = frame->values[e->a];
    size_t size = e->value;
    if (!ofl_is_point(address))
        return ofl_is_nothing(address) ? OFL_NOTHING : OFL_ANYTHING;
    struct ofl_range range = ofl_range_at((const void *)address.lo, size);
    struct ofl_allocation allocation;
    if (range.lo < OFL_PAGE) /* a variable that only dead code names need not exist */
        return OFL_NOTHING;
    if (!e->readable && !ofl_contains(readable->range, range) &&
        ofl_allocation_at(range.lo, &allocation))
        *readable =
            (struct ofl_allocation){ofl_widen(allocation.range, OFL_PAGE), allocation.flags};
    if (!e->readable && !ofl_contains(readable->range, range))
        return OFL_NOTHING;
    if (!e->readable && !ofl_is_empty(ofl_first_protected(range, false)))
        return OFL_NOTHING;
    if (frame->space && ofl_map_any(&frame->space->states, range, OFL_DIRTY))
        ofl_host_acquire_range(frame->space, range, OFL_FOOTPRINT_READ);
    int64_t value = 0;
    if (!e->readable && (readable->flags & OFL_ALLOCATION_LOOSE) && !ofl_is_on_stack(range.lo))
        ofl_peek(&value, range);
    else
        ofl_raw_copy(&value, (const void *)range.lo, size);
    return ofl_point(value);
}

static struct ofl_interval edge(struct ofl_interval pointer, bool is_end)
{
    struct ofl_allocation around[3];
    if (!ofl_is_point(pointer) || !ofl_allocations_around(pointer.lo, false, around))
        return ofl_point(0);
    struct ofl_range range = around[0].range, closed = ofl_first_protected(range, false);
    if (!ofl_is_empty(closed))
        range = closed.lo >= (uintptr_t)pointer.lo ? (struct ofl_range){range.lo, closed.lo}
                                                   : (struct ofl_range){0, 0};
    return ofl_point((int64_t)(is_end ? range.hi : range.lo));
}

static inline struct ofl_interval operate(const struct ofl_frame *frame,
                                          const struct offload_expression *e)
{
    if (e->op == OFFLOAD_ADD) /* most are these two */
        return ofl_add(frame->values[e->a], frame->values[e->b]);
    if (e->op == OFFLOAD_MULTIPLY)
        return ofl_multiply(frame->values[e->a], frame->values[e->b]);
    return ofl_apply(e->op, ofl_value(frame, e->a), ofl_value(frame, e->b), e->value);
}

void ofl_evaluate(struct ofl_frame *frame)
{
    struct ofl_allocation readable = {{0, 0}, 0};
    for (int k = 0; k < frame->summary->expression_count; k++) {
        const struct offload_expression *e = &frame->summary->expressions[k];
        switch (e->op) {
        case OFFLOAD_CONSTANT:
            frame->values[k] = ofl_point(e->value);
            break;
        case OFFLOAD_KERNEL_ARG:
            frame->values[k] = ofl_point((int64_t)frame->kernel_args[e->value]);
            break;
        case OFFLOAD_LOAD:
            frame->values[k] = load(frame, e, &readable);
            break;
        case OFFLOAD_EDGE:
            frame->values[k] = edge(frame->values[e->a], e->value);
            break;
        case OFFLOAD_TABLE:
            frame->values[k] = ofl_range_of_table(frame, e);
            break;
        case OFFLOAD_ITERATION: /* its operand is the number of trips */
            frame->values[k] = ofl_apply(OFFLOAD_SPAN, ofl_point(0),
                                         ofl_add(frame->values[e->a], ofl_point(-1)), 0);
            break;
        default:
            frame->values[k] = operate(frame, e);
        }
    }
}

void ofl_narrow(struct ofl_frame *frame, uint64_t first, uint64_t last)
{
    for (int k = 0; k < frame->summary->expression_count; k++) {
        const struct offload_expression *e = &frame->summary->expressions[k];
        if (e->op == OFFLOAD_ITERATION)
            frame->values[k] = (struct ofl_interval){(int64_t)first, (int64_t)last - 1};
        else if (e->op > OFFLOAD_ITERATION && e->op < OFFLOAD_EDGE)
            frame->values[k] = operate(frame, e);
    }
}
