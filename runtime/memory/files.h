/* What the files built with the plugin hold: guarded functions, globals and device code. */
#ifndef OFL_FILES_H
#define OFL_FILES_H

#include "base/range.h"
#include "offload_guard_abi.h"

void ofl_add_file(struct offload_file *file);
void ofl_remove_file(struct offload_file *file);

/* Whether the address is in the executable, and not in a library that dlclose might unmap. */
bool ofl_is_in_executable(const void *address);

/* Where the function is found once ofl_is_guarded has vouched for it. */
static inline const void *_Atomic *ofl_vouched_place(const void *function)
{
    return &offload_v2_vouched[(uintptr_t)function / 16 % OFFLOAD_VOUCHED];
}

bool ofl_is_guarded(const void *function);
bool ofl_global_at(uintptr_t address, struct ofl_range *object);

/* The device code of the host function at `address`, and its image; or null. */
const struct offload_function *ofl_find_function(const void *address, struct offload_image **image);

#endif
