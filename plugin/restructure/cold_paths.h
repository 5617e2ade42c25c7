// What cold_paths.cc and state_changes.cc share.
#ifndef OFFLOAD_COLD_PATHS_H
#define OFFLOAD_COLD_PATHS_H

#include "restructure/restructure.h"

namespace offload {

string at_line(const string &what, location_t location);

// Whether more than the trips of loops decides that it runs.
bool is_conditional(const Nest &nest, const Block *block);

void stop_at(Function &function, const Inserter &at, StopKind kind, const string &why);

// Makes a stop of one rare change that ties the iterations together.  Returns whether it found one.
bool cut_state_change(Nest &nest);

} // namespace offload

#endif
