// What library functions touch, so that calling them need not empty the device.
#ifndef OFFLOAD_EFFECTS_H
#define OFFLOAD_EFFECTS_H

#include "support.h"

namespace offload {

// What a function does with one pointer.  effects.def explains the kinds.
struct Effect {
    char kind;
    int argument;        // the pointer
    vector<int> factors; // the arguments whose product is the size
};

struct Effects {
    vector<Effect> list;

    bool has_device_form() const
    {
        return !list.empty() && (list[0].kind == 'M' || list[0].kind == 'Z');
    }
};

// Null if the function is not known.
const Effects *effects_of(tree function);

// For memcpy and memset: whether the size may be large enough for the device to do it.
bool may_run_on_device(const gcall *call);

} // namespace offload

#endif
