/* What all of liboffload-ga shares.  The library is on top of the core and of MPI:
 *
 *   views        strided boxes of memory, and their coherence
 *   arrays       shapes, the distribution, the table of arrays
 *   service      the owner's side of one-sided operations
 *   requests     the origin's side: patches.c and elements.c cut operations into orders
 *   ghosts       the exchange of ghost cells
 *   collective   start, end, create, destroy, sync
 *
 * The plugin puts no guards around calls to it, so each function makes current whatever it touches
 * of the caller's memory.  A failure inside MPI ends the program.
 */
#ifndef OFL_GA_LIBRARY_H
#define OFL_GA_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(default)
#include "entry/sharing.h"
#include "offload_ga.h"
#include "offload_guard_abi.h"
#pragma GCC visibility pop

#include "base/range.h"

/* MPICH's MPI_STATUSES_IGNORE is the address 1, which GCC takes for an empty array. */
#ifdef MPICH
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

enum { DIMS = OFFLOAD_GA_MAX_DIMS };

/* Messages with one tag between two ranks keep their order, which is all that pairs them up. */
enum ofl_ga_tag { OFL_GA_ORDER, OFL_GA_PAYLOAD, OFL_GA_REPLY, OFL_GA_GHOSTS };

struct ofl_ga_world {
    MPI_Comm comm;
    int rank, size;
    struct offload_thread *_Atomic owner; /* the thread that uses the library, or null */
};

extern struct ofl_ga_world ofl_ga_world;

/* The public function that this thread is in, for messages and the report. */
extern _Thread_local const char *ofl_ga_function;

/* Every public function starts with this. */
int ofl_ga_begin(const char *function);

/* Sets the message of offload_ga_error, and returns the status. */
__attribute__((format(printf, 2, 3))) int ofl_ga_fail(int status, const char *format, ...);

#define OFL_GA_TRY(call)              \
    do {                              \
        int status_ = (call);         \
        if (status_ != OFFLOAD_GA_OK) \
            return status_;           \
    } while (0)

/* Before reading or writing an argument.  They fail if it is null. */
int ofl_ga_input(const void *address, size_t size, const char *name);
int ofl_ga_output(void *address, size_t size, const char *name);

/* Waits without keeping the core from the service thread or from other ranks. */
void ofl_ga_await(size_t count, MPI_Request *requests);

#endif
