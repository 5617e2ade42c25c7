/* The part of the compiler-runtime interface that is compressed, and unpacked at its first use. */
#ifndef OFFLOAD_PACKED_ABI_H
#define OFFLOAD_PACKED_ABI_H

#include <stddef.h>
#include <stdint.h>

/* A raw DEFLATE stream follows, which gives `size` bytes. */
struct offload_packed {
    uint64_t size;
};

/* Packed records are numbers, in the form of the differences of PTX, and then strings.  Records of
 * one kind are the rows of a table, which is stored by columns, since those are much alike.  The
 * numbers are:
 *
 *   how many tables there are; for each, the words in a row, and the rows
 *   for each word of each table's row, three columns: its kind, its lower half and its upper half
 *
 * A column starts with 1 if each of its numbers is the difference from the last, and else with 0.
 * The last table has one word, which points to the root. */
enum offload_word_kind {
    OFFLOAD_WORD_PLAIN,
    OFFLOAD_WORD_OUTER,  /* a pointer, as an index into a table of addresses */
    OFFLOAD_WORD_STRING, /* as an offset among the strings */
    OFFLOAD_WORD_INNER   /* and more by the number of a table: as a row of that */
};

/* Packed sites are a line of text for each, a zero, and then their line numbers.  A text has a tab
 * in place of its number.  The numbers are one series, in the form of those of PTX. */

/* In packed PTX this character stands for the number of each register and label.  The parts are:
 *
 *   the distinct lines, in the order in which they first come; and a zero
 *   for each line, which of those it is, from 2; or 1 for the next new one; and a zero
 *   the numbers that were left out, each as the difference from the last of its series
 *
 * A number is in groups of 7 bits from the lowest, and bit 7 means that another group follows.  A
 * difference has its sign in bit 0. */
enum { OFFLOAD_NUMBER_GAP = 1, OFFLOAD_SERIES = 64 };

/* Names that end in the same two characters before their number are a series. */
static inline unsigned offload_series(const char *number)
{
    return (5U * (unsigned char)number[-2] + (unsigned char)number[-1]) % OFFLOAD_SERIES;
}

#endif
