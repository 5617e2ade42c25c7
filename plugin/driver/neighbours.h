// Finds the regions that follow each other, and fuses them.
#ifndef OFFLOAD_NEIGHBOURS_H
#define OFFLOAD_NEIGHBOURS_H

#include "region/region.h"

namespace offload {

using Fusions = vector<std::unique_ptr<Fusion>>;

// The launches are the current function's, and their futures are known.
Fusions fuse_neighbours(const vector<Launch *> &launches);

} // namespace offload

#endif
