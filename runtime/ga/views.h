/* Boxes of indices, and views: the memory that holds a box.  Everything here has four dimensions;
 * an array with fewer has leading ones of extent 1. */
#ifndef OFL_GA_VIEWS_H
#define OFL_GA_VIEWS_H

#include "ga/library.h"

/* The most that one message moves.  While the origin receives one piece of a large get, the owner
 * fetches the next from its GPU; and a piece must be large enough for several threads to fetch. */
#define OFL_GA_PIECE_BYTES (8 * OFL_MIB)

struct ofl_box {
    int64_t lo[DIMS], count[DIMS];
};

struct ofl_view {
    char *base;
    int64_t count[DIMS];
    int64_t stride[DIMS]; /* in bytes; the last is the size of an element */
};

/* One element of any type. */
union ofl_ga_value {
    int i;
    long l;
    float f;
    double d;
    float _Complex fc;
    double _Complex dc;
};

enum ofl_ga_intent {
    OFL_GA_READS = OFFLOAD_READ,
    OFL_GA_UPDATES = OFFLOAD_READ | OFFLOAD_WRITE,
    OFL_GA_OVERWRITES = OFFLOAD_WRITE | OFFLOAD_CERTAIN
};

typedef OFL_ARRAY(struct offload_runs) ofl_ga_runs;

/* 0 if there is no such type. */
size_t ofl_ga_size_of(enum offload_ga_type type);
union ofl_ga_value ofl_ga_one(enum offload_ga_type type);

/* Steps `at` through [0, count) in the first `dims` dimensions.  False after the last. */
bool ofl_next_index(int64_t at[DIMS], const int64_t count[DIMS], int dims);
int64_t ofl_volume(const int64_t count[DIMS]);

typedef void ofl_box_visitor(void *context, int rank, struct ofl_box box);

/* Cuts a box into pieces of at most OFL_GA_PIECE_BYTES, and visits them in order. */
void ofl_for_each_piece(struct ofl_box box, size_t item, int rank, ofl_box_visitor *visit,
                        void *context);

struct ofl_view ofl_dense_view(const void *base, const int64_t count[DIMS], size_t item);
struct ofl_view ofl_row_view(const void *base, int64_t count, size_t item);
/* The part of a view whose first element has the indices `origin`. */
struct ofl_view ofl_subview(struct ofl_view whole, const int64_t origin[DIMS], struct ofl_box part);

void ofl_copy_view(struct ofl_view to, struct ofl_view from);
void ofl_add_view(struct ofl_view to, struct ofl_view from, enum offload_ga_type type,
                  const union ofl_ga_value *scale);

void ofl_add_runs(ofl_ga_runs *runs, struct ofl_view view);
/* Readies the host's copy in the owning thread's space.  sharing.h says when to call it twice. */
void ofl_acquire_runs(const ofl_ga_runs *runs, enum ofl_ga_intent intent);
void ofl_acquire_view(struct ofl_view view, enum ofl_ga_intent intent);

/* The view is no larger than a piece. */
MPI_Request ofl_send_view(struct ofl_view view, int rank, enum ofl_ga_tag tag);
MPI_Request ofl_receive_view(struct ofl_view view, int rank, enum ofl_ga_tag tag);

#endif
