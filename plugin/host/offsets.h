// Pointers that lie outside their arrays, as those do that give an array a lower bound other than
// 0.
#ifndef OFFLOAD_OFFSETS_H
#define OFFLOAD_OFFSETS_H

namespace offload {

// A pass, once there are regions.  It tells the runtime where such pointers come from.
void announce_offset_pointers();

} // namespace offload

#endif
