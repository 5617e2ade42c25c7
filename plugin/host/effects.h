// What library functions touch, so that calling them need not empty the device.
#ifndef OFFLOAD_EFFECTS_H
#define OFFLOAD_EFFECTS_H

#include "support/support.h"

namespace offload {

// What a function does with one pointer.  effects.def explains the kinds.
struct Effect {
    char kind;
    int argument;        // the pointer
    vector<int> factors; // the arguments whose product is the size
    int64_t unit = 0;    // if not 0, one more factor
};

struct Effects {
    vector<Effect> list;

    bool has_device_form() const
    {
        return !list.empty() && (list[0].kind == 'M' || list[0].kind == 'Z');
    }
    bool takes_size() const
    {
        return has_device_form() ||
               any_of(list, [](const Effect &effect) { return !effect.factors.empty(); });
    }
};

// The name that the linker sees, which headers redirect, less what marks a standard's variant.
string symbol_of(tree function);

// Nothing if the callee's are not known.
std::optional<Effects> effects_of(const gcall *call);

// The same, as far as the declaration alone tells: a promise yields no list.
std::optional<Effects> effects_of(tree function);
inline bool has_known_effects(tree function)
{
    return effects_of(function).has_value();
}

// promise.cc: the attribute with which a program says that a function touches only what its
// arguments point to, and the effects that follow for a call.
void register_promise(const char *plugin);
std::optional<Effects> promised_effects(const gcall *call);

// For memcpy and memset: whether the size may be large enough for the device to do it.
bool may_run_on_device(const gcall *call);

} // namespace offload

#endif
