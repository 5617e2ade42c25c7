/* A region together with every function that it can reach, in any file. */
#ifndef OFL_PROGRAM_H
#define OFL_PROGRAM_H

#include "base/range.h"
#include "offload_abi.h"

/* The region, or one function.  Its nodes are numbered from `first_node` in the whole. */
struct ofl_part {
    const struct offload_summary *summary;
    const struct offload_function *function; /* null for the region */
    struct offload_image *image;
    int first_node;
};

struct ofl_node {
    unsigned access_flags; /* of all accesses through it */
    bool loaded;           /* it holds pointers that come from memory */
    bool backward; /* its pointers may be used, here or further on, to reach bytes before them */
    OFL_ARRAY(struct offload_flow) flows; /* that leave it, with nodes numbered in the whole */
};

struct ofl_program {
    OFL_ARRAY(struct ofl_part) parts; /* the region comes first */
    OFL_ARRAY(struct ofl_node) nodes;
    OFL_ARRAY(struct offload_image *) images;
    const struct offload_call *unresolved; /* a call with no device code behind it */
    const struct offload_access *atomic;   /* one that the user wrote, or null */
    bool
        synchronises; /* such operations order plain stores, or their results decide what is read */
    const char *printing_callee; /* a function that prints */
    bool prints;                 /* that, or the region's own code */
    bool recursive;
    bool reads_library_state;
};

/* The caller owns the result. */
struct ofl_program ofl_compose(const struct offload_region *region);

#endif
