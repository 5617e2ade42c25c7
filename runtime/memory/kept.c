/* Interposes initstate and setstate. */
#include "memory/kept.h"

#include <stdlib.h>
#include <string.h>

#include "base/interpose.h"

enum { TYPES = 5 }; /* of generator; the first word of a state gives its own, modulo this */

static _Atomic uintptr_t current; /* the state's address times TYPES, plus its type */

struct ofl_range ofl_kept_memory(void)
{
    static const size_t sizes[TYPES] = {8, 32, 64, 128, 256};
    uintptr_t both = current;
    return ofl_range_at((const void *)(both / TYPES), both ? sizes[both % TYPES] : 0);
}

/* A null result means that the call has failed. */
static char *note_state(const char *state, char *result)
{
    uint32_t word;
    if (result) {
        memcpy(&word, state, sizeof word);
        current = (uintptr_t)state * TYPES + word % TYPES;
    }
    return result;
}

static char *start_state(unsigned seed, char *state, size_t size)
{
    return note_state(state, OFL_NEXT(initstate)(seed, state, size));
}

static char *switch_state(char *state)
{
    return note_state(state, OFL_NEXT(setstate)(state));
}

OFL_INTERPOSE(initstate, start_state);
OFL_INTERPOSE(setstate, switch_state);
