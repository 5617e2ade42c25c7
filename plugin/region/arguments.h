// What a region hands to functions that stay calls.  Those update memory atomically, unless they
// are told that what an argument points to is this iteration's alone.
#ifndef OFFLOAD_ARGUMENTS_H
#define OFFLOAD_ARGUMENTS_H

#include "region/region.h"

namespace offload {

struct Exclusives {
    std::map<const Value *, uint64_t> by_call; // a bit for each such argument
    Conditions conditions;                     // without which there are none
};

Exclusives find_exclusive_arguments(Region &region);

} // namespace offload

#endif
