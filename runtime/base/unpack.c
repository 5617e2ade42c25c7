/* Undoes what the plugin does to PTX and to records so that they compress well. */
#include "base/unpack.h"

#include <inttypes.h>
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

void *ofl_unpack_records(const struct offload_packed *packed, const void *const *addresses,
                         void **memory)
{
    uintptr_t *words = *memory = ofl_inflate(packed);
    size_t count = packed->size / (sizeof *words + 1);
    const unsigned char *kinds = (const unsigned char *)(words + count);
    for (size_t k = 0; k < count; k++)
        if (kinds[k] != OFFLOAD_WORD_PLAIN)
            words[k] = (uintptr_t)(kinds[k] == OFFLOAD_WORD_INNER ? words + words[k]
                                                                  : addresses[words[k]]);
    return words + count;
}
