/* Undoes what the plugin does to PTX and to records so that they compress well. */
#include "base/unpack.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/range.h"

static uint64_t read_number(const unsigned char **at)
{
    uint64_t bits = 0;
    for (unsigned shift = 0, more = 1; more; shift += 7, ++*at) {
        bits |= (uint64_t)(**at & 127) << shift;
        more = **at & 128;
    }
    return bits;
}

static int64_t read_difference(const unsigned char **at)
{
    uint64_t bits = read_number(at);
    return (int64_t)(bits >> 1) ^ -(int64_t)(bits & 1);
}

static size_t line_length(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return end - line + (*end != '\0');
}

char *ofl_unpack_ptx(const struct offload_packed *packed)
{
    enum { MOST_DIGITS = 9 };
    char *bytes = (char *)ofl_inflate(packed), *text = NULL;
    const char *fresh = bytes, *order_text = bytes + strlen(bytes) + 1;
    const unsigned char *order = (const unsigned char *)order_text;
    const unsigned char *numbers = order + strlen(order_text) + 1;
    const char **lines = ofl_allocate(strlen(order_text) + 1, sizeof *lines);
    size_t line_count = 0, length = 0, room = 0;
    int64_t last[OFFLOAD_SERIES] = {0};
    for (uint64_t which; (which = read_number(&order));) {
        const char *line = which == 1 ? lines[line_count++] = fresh : lines[which - 2];
        size_t size = line_length(line);
        fresh += which == 1 ? size : 0;
        if (room <= length + MOST_DIGITS * size)
            text = ofl_reallocate(text, room = 2 * (length + MOST_DIGITS * size), 1);
        for (const char *at = line; at < line + size; at++)
            if (*at == OFFLOAD_NUMBER_GAP)
                length += sprintf(text + length, "%" PRId64,
                                  last[offload_series(text + length)] += read_difference(&numbers));
            else
                text[length++] = *at;
    }
    text = ofl_reallocate(text, length + 1, 1);
    text[length] = '\0';
    free(lines);
    free(bytes);
    return text;
}

char *ofl_unpack_site(const struct offload_packed *packed, unsigned number)
{
    char *texts = (char *)ofl_inflate(packed), *text = texts;
    const unsigned char *lines = (const unsigned char *)texts + strlen(texts) + 1;
    int64_t line = read_difference(&lines);
    for (; number--; text = strchr(text, '\n') + 1)
        line += read_difference(&lines);
    *strchr(text, '\n') = '\0';
    const char *gap = strrchr(text, '\t');
    char *site = ofl_allocate(strlen(text) + sizeof "4294967295", 1);
    sprintf(site, "%.*s%u%s", (int)(gap - text), text, (unsigned)line, gap + 1);
    free(texts);
    return site;
}

struct table {
    size_t width, rows, first; /* in words */
};

/* The kinds, lower halves and upper halves of all words. */
enum { KIND, LOWER, UPPER, PARTS };

static void read_columns(const unsigned char **at, const struct table *table,
                         uint32_t (*parts)[PARTS])
{
    for (size_t column = 0; column < table->width * PARTS; column++) {
        bool is_relative = read_difference(at);
        uint32_t last = 0;
        for (size_t row = 0; row < table->rows; row++) {
            last = (is_relative ? last : 0) + (uint32_t)read_difference(at);
            parts[table->first + row * table->width + column / PARTS][column % PARTS] = last;
        }
    }
}

static uintptr_t word_of(const uint32_t parts[PARTS], const struct table *tables,
                         const uintptr_t *words, const char *strings)
{
    if (parts[KIND] == OFFLOAD_WORD_STRING)
        return (uintptr_t)(strings + parts[LOWER]);
    if (parts[KIND] < OFFLOAD_WORD_INNER)
        return (uintptr_t)parts[UPPER] << 32 | parts[LOWER];
    const struct table *table = &tables[parts[KIND] - OFFLOAD_WORD_INNER];
    return (uintptr_t)(words + table->first + parts[LOWER] * table->width);
}

void *ofl_unpack_records(const struct offload_packed *packed, const void *const *addresses,
                         void **memory)
{
    unsigned char *bytes = ofl_inflate(packed);
    const unsigned char *at = bytes;
    size_t table_count = read_difference(&at), count = 0;
    struct table *tables = ofl_allocate(table_count, sizeof *tables);
    for (struct table *table = tables; table < tables + table_count; table++) {
        table->width = read_difference(&at);
        table->rows = read_difference(&at);
        table->first = count;
        count += table->width * table->rows;
    }
    uint32_t(*parts)[PARTS] = ofl_allocate(count, sizeof *parts);
    for (size_t k = 0; k < table_count; k++)
        read_columns(&at, &tables[k], parts);
    size_t string_bytes = bytes + packed->size - at;
    uintptr_t *words = *memory = ofl_allocate(count * sizeof *words + string_bytes, 1);
    const char *strings = memcpy(words + count, at, string_bytes);
    for (size_t k = 0; k < count; k++)
        words[k] = parts[k][KIND] == OFFLOAD_WORD_OUTER && addresses
                       ? (uintptr_t)addresses[parts[k][LOWER]]
                       : word_of(parts[k], tables, words, strings);
    free(parts);
    free(tables);
    free(bytes);
    return (void *)words[count - 1];
}

void *ofl_unpack_for_good(const struct offload_packed *packed)
{
    static struct unpacked {
        struct unpacked *next;
        size_t size;
        void *bytes, *memory, *root;
    } * _Atomic all;
    void *bytes = ofl_inflate(packed);
    struct unpacked *one = all;
    for (; one; one = one->next)
        if (one->size == packed->size && memcmp(one->bytes, bytes, one->size) == 0) {
            free(bytes);
            return one->root;
        }
    one = ofl_allocate(1, sizeof *one);
    *one = (struct unpacked){.size = packed->size, .bytes = bytes};
    one->root = ofl_unpack_records(packed, NULL, &one->memory);
    while (!atomic_compare_exchange_weak(&all, &one->next, one))
        ;
    return one->root;
}
