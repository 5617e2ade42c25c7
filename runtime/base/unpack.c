/* Undoes what the plugin does to PTX and to records so that they compress well. */
#include "base/unpack.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/range.h"

static int64_t read_difference(const unsigned char **at)
{
    uint64_t bits = 0;
    for (unsigned shift = 0, more = 1; more; shift += 7, ++*at) {
        bits |= (uint64_t)(**at & 127) << shift;
        more = **at & 128;
    }
    return (int64_t)(bits >> 1) ^ -(int64_t)(bits & 1);
}

char *ofl_unpack_ptx(const struct offload_packed *packed)
{
    enum { MOST_DIGITS = 9 };
    char *pattern = (char *)ofl_inflate(packed);
    size_t length = strlen(pattern), room = length + MOST_DIGITS * (packed->size - length) + 1;
    const unsigned char *numbers = (const unsigned char *)pattern + length + 1;
    char *text = ofl_allocate(room, 1), *out = text;
    int64_t last[OFFLOAD_SERIES] = {0};
    for (const char *at = pattern; *at; at++)
        if (*at == OFFLOAD_NUMBER_GAP)
            out += sprintf(out, "%" PRId64, last[offload_series(out)] += read_difference(&numbers));
        else
            *out++ = *at;
    free(pattern);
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

static void *relocate(uintptr_t *words, size_t size, const void *const *addresses)
{
    size_t count = size / (sizeof *words + 1);
    const unsigned char *kinds = (const unsigned char *)(words + count);
    for (size_t k = 0; k < count; k++)
        if (kinds[k] == OFFLOAD_WORD_INNER)
            words[k] = (uintptr_t)(words + words[k]);
        else if (kinds[k] == OFFLOAD_WORD_OUTER && addresses)
            words[k] = (uintptr_t)addresses[words[k]];
    return words + count;
}

void *ofl_unpack_records(const struct offload_packed *packed, const void *const *addresses,
                         void **memory)
{
    return relocate(*memory = ofl_inflate(packed), packed->size, addresses);
}

void *ofl_unpack_for_good(const struct offload_packed *packed)
{
    static struct unpacked {
        struct unpacked *next;
        size_t size;
        void *bytes, *memory, *end;
    } *_Atomic all;
    void *bytes = ofl_inflate(packed);
    struct unpacked *one = all;
    for (; one; one = one->next)
        if (one->size == packed->size && memcmp(one->bytes, bytes, one->size) == 0) {
            free(bytes);
            return one->end;
        }
    one = ofl_allocate(1, sizeof *one);
    *one = (struct unpacked){.size = packed->size, .bytes = bytes};
    one->end = ofl_unpack_records(packed, NULL, &one->memory);
    while (!atomic_compare_exchange_weak(&all, &one->next, one))
        ;
    return one->end;
}
