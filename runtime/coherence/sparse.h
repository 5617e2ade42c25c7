/* Uploads of memory that is mostly zeros, as a new block is until the program has filled it. */
#ifndef OFL_SPARSE_H
#define OFL_SPARSE_H

#include "coherence/space.h"

#define OFL_PIECE (256 * OFL_KIB) /* what is staged, or compressed, at a time */

enum { OFL_DENSE = -1 };

/* Cuts at the multiples of OFL_PIECE.  False once nothing is left. */
static inline bool ofl_take_piece(struct ofl_range *rest, struct ofl_range *piece)
{
    *piece = (struct ofl_range){rest->lo, ofl_min(rest->hi, (rest->lo | (OFL_PIECE - 1)) + 1)};
    rest->lo = piece->hi;
    return !ofl_is_empty(*piece);
}

struct ofl_staged {
    struct ofl_range range;
    char *bytes;         /* pinned, and aligned as the range is */
    uintptr_t on_device; /* their address there */
    const int *counts;   /* from ofl_compress, for each piece */
};

/* By a few samples. */
bool ofl_looks_sparse(const char *bytes, size_t size);

/* Compresses a staged piece in place if that pays, and returns how many of its words are not 0; or
 * else OFL_DENSE.  Any thread may call it. */
int ofl_compress(const struct ofl_space *space, struct ofl_range piece, char *bytes);

/* Sends it to the mirror, and records the copies.  Returns the bytes that cross. */
size_t ofl_upload_staged(struct ofl_space *space, ofl_stream stream, struct ofl_staged staged);

#endif
