/* Only the words that are not 0 cross the bus.  The mover reads them from the pinned buffer. */
#include "coherence/sparse.h"

#include <limits.h>
#include <string.h>

#include "base/local.h"
#include "base/raw.h"
#include "base/report.h"

enum {
    SAMPLES = 16,
    MOST_FULL_SAMPLES = 6,
    LEAST_SPARSENESS = 4, /* words for each that is kept */
    BLOCK_WORDS = 64
};

/* A bit for each word of a piece, which a small stack has no room for. */
static struct ofl_local own_masks = {.size = OFL_PIECE / sizeof(uint32_t) / CHAR_BIT};

/* The whole words of a piece. */
static struct ofl_range words_of(struct ofl_range piece)
{
    return (struct ofl_range){ofl_divide_up(piece.lo, sizeof(uint32_t)) * sizeof(uint32_t),
                              piece.hi / sizeof(uint32_t) * sizeof(uint32_t)};
}

/* A sample has eight bytes, since half of a round double is zeros.  The samples are scattered, so
 * as not to fall on the edges of rows. */
bool ofl_looks_sparse(const char *bytes, size_t size)
{
    int full = 0;
    for (uint64_t k = 1, sample; size >= sizeof sample && k <= SAMPLES; k++) {
        ofl_raw_copy(&sample, bytes + k * 2654435761U % (size / sizeof sample) * sizeof sample,
                     sizeof sample);
        full += sample != 0;
    }
    return size >= sizeof(uint64_t) && full <= MOST_FULL_SAMPLES;
}

/* A bit for each word that is not 0. */
static uint64_t mask_of(const uint32_t *words, size_t count)
{
    static const uint32_t zeros[BLOCK_WORDS];
    uint64_t mask = 0;
    if (memcmp(words, zeros, count * sizeof *words) != 0)
        for (size_t k = 0; k < count; k++)
            mask |= (uint64_t)(words[k] != 0) << k;
    return mask;
}

int ofl_compress(const struct ofl_space *space, struct ofl_range piece, char *bytes)
{
    if (!space->mover || !ofl_looks_sparse(bytes, ofl_size(piece)))
        return OFL_DENSE;
    uint32_t *words = (uint32_t *)(bytes + (words_of(piece).lo - piece.lo));
    size_t count = ofl_size(words_of(piece)) / sizeof *words, kept = 0,
           blocks = ofl_divide_up(count, BLOCK_WORDS);
    uint64_t *masks = ofl_local(&own_masks);
    for (size_t k = 0; k < blocks; k++) {
        masks[k] = mask_of(words + k * BLOCK_WORDS, ofl_min(BLOCK_WORDS, count - k * BLOCK_WORDS));
        if ((kept += __builtin_popcountll(masks[k])) > count / LEAST_SPARSENESS)
            return OFL_DENSE;
    }
    uint32_t *value = words;
    for (size_t k = 0; k < blocks; k++)
        for (uint64_t mask = masks[k]; mask; mask &= mask - 1)
            *value++ = words[k * BLOCK_WORDS + __builtin_ctzll(mask)];
    char *index = (char *)value;
    for (size_t k = 0; k < blocks; k++)
        for (uint64_t mask = masks[k]; mask; mask &= mask - 1, index += sizeof(uint16_t))
            memcpy(index, &(uint16_t){k * BLOCK_WORDS + __builtin_ctzll(mask)}, sizeof(uint16_t));
    return (int)kept;
}

static size_t upload_dense(struct ofl_space *space, ofl_stream stream, struct ofl_staged staged,
                           struct ofl_range part)
{
    if (ofl_is_empty(part))
        return 0;
    space->device->upload(stream, ofl_mirror(space, part.lo),
                          staged.bytes + (part.lo - staged.range.lo), ofl_size(part));
    ofl_record_copies(OFL_TO_DEVICE, 1, ofl_size(part), space->site);
    return ofl_size(part);
}

size_t ofl_upload_staged(struct ofl_space *space, ofl_stream stream, struct ofl_staged staged)
{
    struct offload_move move = {.packed = staged.on_device, .movement = OFFLOAD_EXPAND};
    uintptr_t sent_to = staged.range.lo;
    size_t dense = 0, compressed = 0;
    unsigned pieces = 0;
    const int *count = staged.counts;
    for (struct ofl_range rest = staged.range, piece; ofl_take_piece(&rest, &piece); count++) {
        if (*count == OFL_DENSE)
            continue;
        struct ofl_range words = words_of(piece);
        dense += upload_dense(space, stream, staged, (struct ofl_range){sent_to, words.lo});
        move.pieces[pieces++] = (struct offload_piece){ofl_mirror(space, words.lo), ofl_size(words),
                                                       *count, 0, words.lo - staged.range.lo};
        compressed += *count * (sizeof(uint32_t) + sizeof(uint16_t));
        sent_to = words.hi;
    }
    dense += upload_dense(space, stream, staged, (struct ofl_range){sent_to, staged.range.hi});
    if (pieces) {
        space->device->launch(stream, space->mover, (struct ofl_grid){pieces, 1}, &move);
        ofl_record_copies(OFL_TO_DEVICE, 1, compressed, space->site);
    }
    return dense + compressed;
}
