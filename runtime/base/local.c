/* Keeps each thread's values on the heap, under pthread keys. */
#include "base/local.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"

struct holder {
    const struct ofl_local *variable;
    max_align_t value[];
};

static void release(void *block)
{
    struct holder *holder = block;
    if (holder->variable->clear)
        holder->variable->clear(holder->value);
    free(holder);
}

static void check(int error)
{
    if (error)
        ofl_die("cannot make a thread-local variable: %s", strerror(error));
}

static pthread_key_t key_of(struct ofl_local *variable)
{
    unsigned none = 0;
    pthread_key_t key;
    if (!variable->key) {
        check(pthread_key_create(&key, release));
        if (!atomic_compare_exchange_strong(&variable->key, &none, key + 1))
            pthread_key_delete(key);
    }
    return variable->key - 1;
}

void *ofl_local_if_any(const struct ofl_local *variable)
{
    struct holder *holder = variable->key ? pthread_getspecific(variable->key - 1) : NULL;
    return holder ? holder->value : NULL;
}

void *ofl_local(struct ofl_local *variable)
{
    void *value = ofl_local_if_any(variable);
    if (value)
        return value;
    struct holder *holder = ofl_allocate(1, sizeof *holder + variable->size);
    holder->variable = variable;
    check(pthread_setspecific(key_of(variable), holder));
    return holder->value;
}
