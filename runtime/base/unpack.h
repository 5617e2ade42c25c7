/* Unpacks what the plugin has packed.  The caller frees each result. */
#ifndef OFL_UNPACK_H
#define OFL_UNPACK_H

#include "offload_packed_abi.h"

unsigned char *ofl_inflate(const struct offload_packed *packed);
char *ofl_unpack_ptx(const struct offload_packed *packed);
char *ofl_unpack_site(const struct offload_packed *packed, unsigned number);

/* Returns the root, which lies in `memory`. */
void *ofl_unpack_records(const struct offload_packed *packed, const void *const *addresses,
                         void **memory);

/* The same for records with no outer addresses, and these are never freed.  Equal ones are shared,
 * so a library that is loaded again takes no more memory. */
void *ofl_unpack_for_good(const struct offload_packed *packed);

#endif
