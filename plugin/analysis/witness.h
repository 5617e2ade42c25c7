// Shows that a dependence is certain, by finding two iterations that touch the same byte.
#ifndef OFFLOAD_WITNESS_H
#define OFFLOAD_WITNESS_H

#include "analysis/accesses.h"

namespace offload {

enum class Trips { any, first }; // of the inner loops around an access

struct Meeting {
    int shared = 1; // the outermost loops whose iterations count as different
    Trips of_read = Trips::any;
    bool even_if_tiny = true; // sizes of 1 and 2 count too
};

// Whether `read` certainly touches what `write` does in another iteration, whatever the sizes are.
bool certainly_meet(Evolution &evolution, const Access &write, const Access &read, Meeting meeting);

} // namespace offload

#endif
