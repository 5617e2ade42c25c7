/* For the runtime's versions of the C library's functions, which see the calls of all code.
 *
 * Under dlopen the C library's own come first.  So each has a second name, which the plugin calls
 * from code for a shared library.  plugin/guards/interposed.cc lists them. */
#ifndef OFL_INTERPOSE_H
#define OFL_INTERPOSE_H

#include <dlfcn.h>
#include <stdatomic.h>

/* Weak, since a program that links the static library may use the name for something else. */
#define OFL_INTERPOSE(name, function)                                   \
    extern __typeof__(function) ofl_interposed_##name __asm__(#name)    \
        __attribute__((weak, alias(#function), visibility("default"))); \
    extern __typeof__(function) offload_v2_##name                       \
        __attribute__((alias(#function), visibility("default")))

/* The definition that ours stands in front of. */
#define OFL_NEXT(name)                                                     \
    __extension__({                                                        \
        static __typeof__(name) *_Atomic next_definition;                  \
        if (!next_definition)                                              \
            next_definition = (__typeof__(name) *)dlsym(RTLD_NEXT, #name); \
        atomic_load(&next_definition);                                     \
    })

#endif
