// Tables that list a file's symbols for the runtime, but must not keep unused ones in the program:
// what those refer to need not be defined.
#ifndef OFFLOAD_WEAK_TABLES_H
#define OFFLOAD_WEAK_TABLES_H

#include "support/support.h"

namespace offload {

// Lets a word of the table, which Data has emitted, be null if the link drops all of its keepers.
// Those are functions and variables of this file.  A word that has none stays as it is.
void weaken_table(tree table, const std::function<vector<tree>(size_t word)> &keepers_of);

void register_weak_tables(const char *plugin);

} // namespace offload

#endif
