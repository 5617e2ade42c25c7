/* The part of the compiler-runtime interface that lets the device do a host loop's work.  Programs
 * do not use it. */
#ifndef OFFLOAD_GLUE_H
#define OFFLOAD_GLUE_H

#include "offload_abi.h"

/* The access `to` gets what the access `from` reads, or if there is none, `byte` in every byte. */
struct offload_assignment {
    int32_t to, from, byte;
};

/* Every loop that is passed to offload_v1_prepare is the first member of one of these. */
struct offload_glue {
    struct offload_loop loop;
    const struct offload_assignment *assignments; /* if they are all that it does */
    int64_t count;
};

/* What offload_v1_prepare returns. */
enum offload_preparation {
    OFFLOAD_UNPREPARED, /* run the copy of the loop that has guards */
    OFFLOAD_PREPARED,
    OFFLOAD_DONE /* the device has made the loop's assignments */
};

#endif
