// Keeps the plugin's work from making an object need symbols that it otherwise would not.
#ifndef OFFLOAD_LINKAGE_H
#define OFFLOAD_LINKAGE_H

namespace offload {

// Passes.  The first comes before regions are made, and the second after.
void find_constant_variables();
void need_no_more_symbols();

} // namespace offload

#endif
