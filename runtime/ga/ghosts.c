/* Ghost cells go straight from each owner to each rank that needs them, corners included, in one
 * round.  So all that a rank sends leaves its GPU together, however many neighbours it has.
 *
 * Along each dimension, a block and its ghosts are cut into stretches that each have one source.  A
 * message is a choice of one stretch in every dimension.  Sender and receiver list them in the same
 * order.
 */
#include "ga/ghosts.h"

#include <stdlib.h>

struct stretch {
    int64_t peer;      /* the other rank's place in the grid */
    int64_t lo, count; /* in this rank's indices */
    bool is_ghost;     /* for the receiver */
};

typedef OFL_ARRAY(struct stretch) stretches;

struct route {
    int peer;
    struct ofl_message message;
};

struct side {
    OFL_ARRAY(struct route) routes;
    ofl_ga_runs runs;
};

struct ofl_exchange {
    struct side out, in;
    MPI_Request *requests;
};

/* Cuts the block at the place `receiver`.  Adds all its stretches if `sender` is none, and
 * otherwise those that come from that place. */
static void cut(const struct ofl_shape *shape, int d, int64_t receiver, int64_t sender,
                stretches *list)
{
    int64_t lo = ofl_block_start(shape, d, receiver), hi = ofl_block_start(shape, d, receiver + 1);
    int64_t extent = shape->dims[d], end = hi + shape->ghosts[d];
    for (int64_t at = lo - shape->ghosts[d], count; lo < hi && at < end; at += count) {
        int64_t index = (at + extent) % extent, source = ofl_place_of(shape, d, index);
        count = (int64_t)ofl_min(ofl_block_start(shape, d, source + 1) - index, end - at);
        if (index != at && !shape->periodic[d])
            continue;
        if (sender == OFFLOAD_NONE)
            OFL_PUSH(list, (struct stretch){source, at, count, at != lo});
        else if (sender == source)
            OFL_PUSH(list, (struct stretch){receiver, index, count, at != lo});
    }
}

struct routing {
    const struct ofl_array *array;
    struct side *side;
};

static void add_route(void *context, int peer, struct ofl_box box)
{
    struct routing *routing = context;
    struct ofl_view view = ofl_subview(routing->array->block, routing->array->own.lo, box);
    OFL_PUSH(&routing->side->routes, (struct route){peer, ofl_make_message(view)});
    ofl_add_runs(&routing->side->runs, view);
}

static void combine(const struct ofl_array *array, stretches lists[DIMS], struct side *side)
{
    int64_t at[DIMS] = {0}, counts[DIMS];
    for (int d = 0; d < DIMS; d++)
        counts[d] = (int64_t)lists[d].count;
    do {
        struct ofl_box box;
        int64_t peer[DIMS];
        bool is_ghost = false;
        for (int d = 0; d < DIMS; d++) {
            const struct stretch *stretch = &lists[d].items[at[d]];
            peer[d] = stretch->peer;
            box.lo[d] = stretch->lo;
            box.count[d] = stretch->count;
            is_ghost |= stretch->is_ghost;
        }
        if (is_ghost)
            ofl_for_each_piece(box, array->item, ofl_rank_at(&array->shape, peer), add_route,
                               &(struct routing){array, side});
    } while (ofl_next_index(at, counts, DIMS));
    for (int d = 0; d < DIMS; d++)
        free(lists[d].items);
}

struct ofl_exchange *ofl_plan_exchange(const struct ofl_array *array)
{
    struct ofl_exchange *exchange = ofl_allocate(1, sizeof *exchange);
    if (!array->memory)
        return exchange;
    int64_t place[DIMS];
    stretches in[DIMS] = {0}, out[DIMS] = {0};
    ofl_place_of_rank(&array->shape, ofl_ga_world.rank, place);
    for (int d = 0; d < DIMS; d++) {
        cut(&array->shape, d, place[d], OFFLOAD_NONE, &in[d]);
        for (int64_t receiver = 0; receiver < array->shape.grid[d]; receiver++)
            cut(&array->shape, d, receiver, place[d], &out[d]);
    }
    combine(array, in, &exchange->in);
    combine(array, out, &exchange->out);
    exchange->requests = ofl_allocate(exchange->in.routes.count + exchange->out.routes.count + 1,
                                      sizeof(MPI_Request));
    return exchange;
}

static void free_side(struct side *side)
{
    for (size_t k = 0; k < side->routes.count; k++)
        ofl_free_message(&side->routes.items[k].message);
    free(side->routes.items);
    free(side->runs.items);
}

void ofl_free_exchange(struct ofl_exchange *exchange)
{
    free_side(&exchange->in);
    free_side(&exchange->out);
    free(exchange->requests);
    free(exchange);
}

void ofl_exchange_ghosts(struct ofl_exchange *exchange)
{
    size_t count = 0;
    ofl_acquire_runs(&exchange->in.runs, OFL_GA_OVERWRITES);
    for (size_t k = 0; k < exchange->in.routes.count; k++) {
        const struct route *route = &exchange->in.routes.items[k];
        MPI_Irecv(route->message.base, route->message.count, route->message.type, route->peer,
                  OFL_GA_GHOSTS, ofl_ga_world.comm, &exchange->requests[count++]);
    }
    ofl_acquire_runs(&exchange->out.runs, OFL_GA_READS);
    for (size_t k = 0; k < exchange->out.routes.count; k++) {
        const struct route *route = &exchange->out.routes.items[k];
        MPI_Isend(route->message.base, route->message.count, route->message.type, route->peer,
                  OFL_GA_GHOSTS, ofl_ga_world.comm, &exchange->requests[count++]);
    }
    ofl_ga_await(count, exchange->requests);
}
