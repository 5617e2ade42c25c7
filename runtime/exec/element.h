/* The C object at an address: its type, and how the source would spell it. */
#ifndef OFL_ELEMENT_H
#define OFL_ELEMENT_H

#include <stdio.h>

#include "base/range.h"
#include "offload_abi.h"

/* An array or variable, placed in memory. */
struct ofl_array {
    const struct offload_layout *layout;
    uintptr_t origin; /* of element 0 */
};

/* A number or a pointer.  The two parts of a complex number are one each. */
struct ofl_element {
    uintptr_t address;
    enum offload_type type;
    bool is_pointer;
    unsigned unused_bits; /* of a byte of bit-fields */
};

/* Finds the element that holds the address; false for padding.  If `path` is not null, prints
 * there what follows the array's name, such as "[3].position[1]". */
bool ofl_element_at(struct ofl_array array, uintptr_t address, struct ofl_element *element,
                    FILE *path);

static inline bool ofl_is_floating(enum offload_type type)
{
    return type == OFFLOAD_F32 || type == OFFLOAD_F64;
}

/* float for float complex, and so on; any other type is its own part. */
enum offload_type ofl_part_type(enum offload_type type);

double ofl_read_floating(enum offload_type type, const void *bytes);
void ofl_print_value(FILE *out, struct ofl_element element, const void *bytes);

#endif
