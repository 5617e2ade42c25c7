// Turns a construct into the plain C that one thread would run, with its loops marked.
#ifndef OFFLOAD_SERIAL_H
#define OFFLOAD_SERIAL_H

#include "directives/per_thread.h"
#include "front/directive.h"

namespace offload {

struct SerialRequest {
    tree construct;
    tree way_out = NULL_TREE; // a label, for when the region of its one loop declines
    // Which of the omp_get functions answer before the copy as they would inside the construct.
    enum { no_queries, thread_number, all_queries } queries = no_queries;
    const PerThread *per_thread = nullptr;
    std::set<tree> mapped = {}; // see find_sharing
};

struct SerialCopy {
    tree statement = NULL_TREE;
    std::map<const Directive *, tree> loops; // the outermost, with their innermost constructs
    std::set<unsigned> per_thread;           // the DECL_UIDs of such variables as they read
};

Expected<SerialCopy> make_serial(const SerialRequest &request);

// For an atomic construct: a statement that regions take for a plain update, if the update
// commutes.
tree with_plain_form(tree atomic);

// Of one loop of the nest that the construct holds.
location_t location_of_loop(tree construct, int level);

// As the directive spells it, in quotes.
string name_of_construct(tree construct);

} // namespace offload

#endif
