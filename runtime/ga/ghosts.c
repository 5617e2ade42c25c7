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
    struct ofl_view cells, packed;
};

struct side {
    OFL_ARRAY(struct route) routes;
    ofl_ga_runs runs; /* of all the routes, in order */
    char *buffer;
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
    OFL_PUSH(&routing->side->routes, (struct route){.peer = peer, .cells = view});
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

static void add_buffer(struct side *side, size_t item)
{
    int64_t count = 0;
    for (size_t k = 0; k < side->routes.count; k++)
        count += ofl_volume(side->routes.items[k].cells.count);
    char *end = side->buffer = ofl_allocate(count + 1, item);
    for (size_t k = 0; k < side->routes.count; k++) {
        struct route *route = &side->routes.items[k];
        route->packed = ofl_dense_view(end, route->cells.count, item);
        end += ofl_volume(route->cells.count) * item;
    }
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
    add_buffer(&exchange->in, array->item);
    add_buffer(&exchange->out, array->item);
    exchange->requests = ofl_allocate(exchange->in.routes.count + exchange->out.routes.count + 1,
                                      sizeof(MPI_Request));
    return exchange;
}

static void free_side(struct side *side)
{
    free(side->buffer);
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

static void pack(const struct side *out)
{
    if (offload_v2_resident)
        offload_v2_pack(out->runs.items, out->runs.count, out->buffer, ofl_ga_function);
    else
        for (size_t k = 0; k < out->routes.count; k++)
            ofl_copy_view(out->routes.items[k].packed, out->routes.items[k].cells);
}

static void unpack(const struct side *in)
{
    if (offload_v2_resident)
        offload_v2_unpack(in->runs.items, in->runs.count, in->buffer, ofl_ga_function);
    else
        for (size_t k = 0; k < in->routes.count; k++)
            ofl_copy_view(in->routes.items[k].cells, in->routes.items[k].packed);
}

void ofl_exchange_ghosts(struct ofl_exchange *exchange)
{
    const struct side *in = &exchange->in, *out = &exchange->out;
    MPI_Request *request = exchange->requests;
    for (size_t k = 0; k < in->routes.count; k++)
        *request++ =
            ofl_receive_view(in->routes.items[k].packed, in->routes.items[k].peer, OFL_GA_GHOSTS);
    pack(out);
    for (size_t k = 0; k < out->routes.count; k++)
        *request++ =
            ofl_send_view(out->routes.items[k].packed, out->routes.items[k].peer, OFL_GA_GHOSTS);
    /* No rank may go on to change an element that its owner has yet to pack. */
    MPI_Request all_packed;
    MPI_Ibarrier(ofl_ga_world.comm, &all_packed);
    ofl_ga_await(in->routes.count + out->routes.count, exchange->requests);
    ofl_ga_await(1, &all_packed);
    unpack(in);
}
