/* Decodes DEFLATE, as RFC 1951 defines it.  The runtime cannot need zlib: the program may be zlib,
 * built with the plugin.  The stream is part of the program, so it is trusted as its code is. */
#include "base/unpack.h"

#include <stdbool.h>
#include <string.h>

#include "base/message.h"
#include "base/range.h"

enum { LONGEST_CODE = 15, END_OF_BLOCK = 256, LITERAL_CODES = 288, DISTANCE_CODES = 32 };

struct stream {
    const unsigned char *in;
    size_t bit; /* of `in` */
    unsigned char *out;
};

/* A canonical Huffman code. */
struct code {
    uint16_t counts[LONGEST_CODE + 1]; /* by length */
    uint16_t symbols[LITERAL_CODES];   /* in the order of their codes */
};

static unsigned read_bits(struct stream *stream, unsigned count)
{
    unsigned value = 0;
    for (unsigned k = 0; k < count; k++, stream->bit++)
        value |= (stream->in[stream->bit / 8] >> stream->bit % 8 & 1U) << k;
    return value;
}

static struct code make_code(const unsigned char *lengths, unsigned count)
{
    struct code code = {0};
    for (unsigned length = 1, next = 0; length <= LONGEST_CODE; length++)
        for (unsigned symbol = 0; symbol < count; symbol++)
            if (lengths[symbol] == length) {
                code.counts[length]++;
                code.symbols[next++] = (uint16_t)symbol;
            }
    return code;
}

static unsigned read_symbol(struct stream *stream, const struct code *code)
{
    unsigned rank = 0, shorter = 0; /* among the codes of this length; the number before them */
    for (unsigned length = 1; length <= LONGEST_CODE; length++) {
        rank = rank << 1 | read_bits(stream, 1);
        if (rank < code->counts[length])
            return code->symbols[shorter + rank];
        rank -= code->counts[length];
        shorter += code->counts[length];
    }
    ofl_die("the program's packed device code is damaged");
}

/* Lengths and distances have `steps` symbols for each number of extra bits. */
static size_t read_magnitude(struct stream *stream, unsigned symbol, unsigned steps)
{
    if (symbol < 2 * steps)
        return symbol;
    unsigned extra = symbol / steps - 1;
    return ((steps + symbol % steps) << extra) + read_bits(stream, extra);
}

static void decode(struct stream *stream, const unsigned char *lengths, unsigned literal_count,
                   unsigned distance_count)
{
    enum { SHORTEST = 3, LONGEST = 258, LONGEST_SYMBOL = 285 };
    struct code literals = make_code(lengths, literal_count);
    struct code distances = make_code(lengths + literal_count, distance_count);
    for (unsigned symbol; (symbol = read_symbol(stream, &literals)) != END_OF_BLOCK;) {
        if (symbol < END_OF_BLOCK) {
            *stream->out++ = (unsigned char)symbol;
            continue;
        }
        size_t length = symbol == LONGEST_SYMBOL
                            ? LONGEST
                            : SHORTEST + read_magnitude(stream, symbol - END_OF_BLOCK - 1, 4);
        const unsigned char *from =
            stream->out - 1 - read_magnitude(stream, read_symbol(stream, &distances), 2);
        while (length--)
            *stream->out++ = *from++;
    }
}

static void read_stored_block(struct stream *stream)
{
    stream->bit = (stream->bit + 7) / 8 * 8;
    size_t size = read_bits(stream, 32) & UINT16_MAX; /* its complement follows */
    stream->out = mempcpy(stream->out, stream->in + stream->bit / 8, size);
    stream->bit += 8 * size;
}

static void read_fixed_block(struct stream *stream)
{
    unsigned char lengths[LITERAL_CODES + DISTANCE_CODES];
    for (unsigned k = 0; k < sizeof lengths; k++)
        lengths[k] = k >= LITERAL_CODES ? 5 : k < 144 || k >= 280 ? 8 : k < 256 ? 9 : 7;
    decode(stream, lengths, LITERAL_CODES, DISTANCE_CODES);
}

static void read_dynamic_block(struct stream *stream)
{
    static const unsigned char order[] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                          11, 4,  12, 3, 13, 2, 14, 1, 15};
    unsigned char lengths[LITERAL_CODES + DISTANCE_CODES] = {0};
    unsigned literal_count = 257 + read_bits(stream, 5), distance_count = 1 + read_bits(stream, 5);
    for (unsigned k = 0, count = 4 + read_bits(stream, 4); k < count; k++)
        lengths[order[k]] = (unsigned char)read_bits(stream, 3);
    struct code code = make_code(lengths, sizeof order);
    for (unsigned at = 0, repeats; at < literal_count + distance_count; at += repeats) {
        unsigned symbol = read_symbol(stream, &code);
        repeats = symbol < 16    ? 1
                  : symbol == 18 ? 11 + read_bits(stream, 7)
                                 : 3 + read_bits(stream, symbol == 16 ? 2 : 3);
        memset(lengths + at,
               symbol < 16    ? (int)symbol
               : symbol == 16 ? lengths[at - 1]
                              : 0,
               repeats);
    }
    decode(stream, lengths, literal_count, distance_count);
}

unsigned char *ofl_inflate(const struct offload_packed *packed)
{
    unsigned char *bytes = ofl_allocate(packed->size + 1, 1);
    struct stream stream = {(const unsigned char *)(packed + 1), 0, bytes};
    for (bool is_last = false; !is_last;) {
        is_last = read_bits(&stream, 1);
        unsigned kind = read_bits(&stream, 2);
        (kind == 0   ? read_stored_block
         : kind == 1 ? read_fixed_block
                     : read_dynamic_block)(&stream);
    }
    return bytes;
}
