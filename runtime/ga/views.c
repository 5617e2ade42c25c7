/* Copies, sums, coherence and MPI datatypes for views. */
#include "ga/views.h"

#include <stdlib.h>
#include <string.h>

/* The type, its member of ofl_ga_value, and a type for its arithmetic in which overflow wraps. */
#define FOR_EACH_TYPE(DO)                            \
    DO(OFFLOAD_GA_INT, i, unsigned)                  \
    DO(OFFLOAD_GA_LONG, l, unsigned long)            \
    DO(OFFLOAD_GA_FLOAT, f, float)                   \
    DO(OFFLOAD_GA_DOUBLE, d, double)                 \
    DO(OFFLOAD_GA_FLOAT_COMPLEX, fc, float _Complex) \
    DO(OFFLOAD_GA_DOUBLE_COMPLEX, dc, double _Complex)

size_t ofl_ga_size_of(enum offload_ga_type type)
{
#define SIZE(name, member, arithmetic) [name] = sizeof(arithmetic),
    static const size_t sizes[] = {FOR_EACH_TYPE(SIZE)};
    return (size_t)type < sizeof sizes / sizeof *sizes ? sizes[type] : 0;
}

union ofl_ga_value ofl_ga_one(enum offload_ga_type type)
{
#define ONE(name, member, arithmetic) [name] = {.member = 1},
    static const union ofl_ga_value ones[] = {FOR_EACH_TYPE(ONE)};
    return ones[type];
}

static void add_row(void *to, const void *from, int64_t count, enum offload_ga_type type,
                    const union ofl_ga_value *scale)
{
#define ADD(name, member, arithmetic)                                                   \
    case name: {                                                                        \
        arithmetic factor = scale->member;                                              \
        _Pragma("omp simd") for (int64_t k = 0; k < count; k++)((arithmetic *)to)[k] += \
            factor * ((const arithmetic *)from)[k];                                     \
        break;                                                                          \
    }
    switch (type) {
        FOR_EACH_TYPE(ADD)
    }
}

bool ofl_next_index(int64_t at[DIMS], const int64_t count[DIMS], int dims)
{
    for (int d = dims - 1; d >= 0; d--) {
        if (++at[d] < count[d])
            return true;
        at[d] = 0;
    }
    return false;
}

int64_t ofl_volume(const int64_t count[DIMS])
{
    return count[0] * count[1] * count[2] * count[3];
}

void ofl_for_each_piece(struct ofl_box box, size_t item, int rank, ofl_box_visitor *visit,
                        void *context)
{
    if (ofl_volume(box.count) * item <= OFL_GA_PIECE_BYTES) {
        visit(context, rank, box);
        return;
    }
    int d = 0;
    while (box.count[d] == 1)
        d++;
    struct ofl_box rest = box;
    box.count[d] /= 2;
    rest.lo[d] += box.count[d];
    rest.count[d] -= box.count[d];
    ofl_for_each_piece(box, item, rank, visit, context);
    ofl_for_each_piece(rest, item, rank, visit, context);
}

struct ofl_view ofl_dense_view(const void *base, const int64_t count[DIMS], size_t item)
{
    struct ofl_view view = {.base = (char *)base};
    for (int d = DIMS - 1; d >= 0; d--) {
        view.count[d] = count[d];
        view.stride[d] = (int64_t)item;
        item *= count[d];
    }
    return view;
}

struct ofl_view ofl_row_view(const void *base, int64_t count, size_t item)
{
    return ofl_dense_view(base, (int64_t[DIMS]){1, 1, 1, count}, item);
}

static char *address_in(const struct ofl_view *view, const int64_t at[DIMS])
{
    int64_t offset = 0;
    for (int d = 0; d < DIMS; d++)
        offset += at[d] * view->stride[d];
    return view->base + offset;
}

struct ofl_view ofl_subview(struct ofl_view whole, const int64_t origin[DIMS], struct ofl_box part)
{
    for (int d = 0; d < DIMS; d++) {
        part.lo[d] -= origin[d];
        whole.count[d] = part.count[d];
    }
    whole.base = address_in(&whole, part.lo);
    return whole;
}

void ofl_copy_view(struct ofl_view to, struct ofl_view from)
{
    int64_t at[DIMS] = {0};
    do
        memmove(address_in(&to, at), address_in(&from, at),
                to.count[DIMS - 1] * to.stride[DIMS - 1]);
    while (ofl_next_index(at, to.count, DIMS - 1));
}

void ofl_add_view(struct ofl_view to, struct ofl_view from, enum offload_ga_type type,
                  const union ofl_ga_value *scale)
{
    int64_t at[DIMS] = {0};
    do
        add_row(address_in(&to, at), address_in(&from, at), to.count[DIMS - 1], type, scale);
    while (ofl_next_index(at, to.count, DIMS - 1));
}

/* The same bytes in as few dimensions as possible, with the last counted in bytes. */
static struct ofl_view folded(struct ofl_view view)
{
    struct ofl_view result = ofl_row_view(view.base, view.stride[DIMS - 1], 1);
    int outer = DIMS - 1;
    for (int d = DIMS - 1; d >= 0; d--) {
        if (view.stride[d] == result.count[outer] * result.stride[outer]) {
            result.count[outer] *= view.count[d];
        } else if (view.count[d] > 1) {
            result.count[--outer] = view.count[d];
            result.stride[outer] = view.stride[d];
        }
    }
    return result;
}

void ofl_add_runs(ofl_ga_runs *runs, struct ofl_view view)
{
    view = folded(view);
    int64_t at[DIMS] = {0};
    do
        OFL_PUSH(runs, (struct offload_runs){address_in(&view, at), view.count[DIMS - 1],
                                             view.stride[DIMS - 2], view.count[DIMS - 2]});
    while (ofl_next_index(at, view.count, DIMS - 2));
}

void ofl_acquire_runs(const ofl_ga_runs *runs, enum ofl_ga_intent intent)
{
    offload_v2_acquire(ofl_ga_world.owner, runs->items, runs->count, intent, ofl_ga_function);
}

void ofl_acquire_view(struct ofl_view view, enum ofl_ga_intent intent)
{
    ofl_ga_runs runs = {0};
    ofl_add_runs(&runs, view);
    ofl_acquire_runs(&runs, intent);
    free(runs.items);
}

/* A view as MPI takes it. */
struct message {
    void *base;
    int count;
    MPI_Datatype type;
};

static void free_message(struct message *message)
{
    if (message->type != MPI_BYTE)
        MPI_Type_free(&message->type);
}

static struct message make_message(struct ofl_view view)
{
    view = folded(view);
    struct message message = {view.base, (int)view.count[DIMS - 1], MPI_BYTE};
    for (int d = DIMS - 2; d >= 0 && view.count[d] > 1; d--) {
        MPI_Datatype outer;
        MPI_Type_create_hvector((int)view.count[d], message.count, view.stride[d], message.type,
                                &outer);
        free_message(&message);
        message = (struct message){view.base, 1, outer};
    }
    if (message.type != MPI_BYTE)
        MPI_Type_commit(&message.type);
    return message;
}

MPI_Request ofl_send_view(struct ofl_view view, int rank, enum ofl_ga_tag tag)
{
    MPI_Request request;
    struct message message = make_message(view);
    MPI_Isend(message.base, message.count, message.type, rank, tag, ofl_ga_world.comm, &request);
    free_message(&message);
    return request;
}

MPI_Request ofl_receive_view(struct ofl_view view, int rank, enum ofl_ga_tag tag)
{
    MPI_Request request;
    struct message message = make_message(view);
    MPI_Irecv(message.base, message.count, message.type, rank, tag, ofl_ga_world.comm, &request);
    free_message(&message);
    return request;
}
