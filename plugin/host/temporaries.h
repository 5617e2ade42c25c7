// Static variables that only ever serve as a statement's temporaries.
#ifndef OFFLOAD_HOST_TEMPORARIES_H
#define OFFLOAD_HOST_TEMPORARIES_H

namespace offload {

// A pass before that of the regions.
void remove_temporaries();

} // namespace offload

#endif
