// Directives, and the markers that carry them from the parser to GIMPLE.
#ifndef OFFLOAD_DIRECTIVE_H
#define OFFLOAD_DIRECTIVE_H

#include "support/support.h"

namespace offload {

// A variable in a clause.  It outlives garbage collections, so it holds no tree.
struct ClauseVariable {
    unsigned uid;
    string name;
    offload_combiner combiner; // of a reduction
};

struct Directive {
    location_t location;
    int collapse = 1;
    offload_device device = OFFLOAD_AUTO;
    vector<ClauseVariable> reductions = {}, privates = {};
    bool is_independent = false;
    bool has_loop_clause = false;
    bool precedes_for = false; // and not a block, `while` or `do`
};

enum class Standing {
    marked,    // the directive stands before this loop
    collapsed, // an inner loop that collapse(n) covers
    candidate  // inside a block or a marked loop, or anywhere in auto mode
};

// A loop of the source.  Its condition starts with a marker call, whose argument is its number.
struct SourceLoop {
    Standing standing;
    location_t location;
    const Directive *directive;   // null in auto mode
    std::set<unsigned> variables; // the DECL_UIDs of those declared in its body

    bool is_vouched_for() const
    {
        return standing != Standing::candidate && directive->is_independent;
    }
};

// Fails, with an error, for a language other than C.
bool register_front_end(const char *plugin);

bool is_marker_call(const gimple *statement);

// The loop that a statement marks, or null.
const SourceLoop *marked_loop(const gimple *statement);

// ---- Within front/ ----

extern const char marker_name[];
Directive &directive_number(unsigned number);
void attach_directives(tree function);

} // namespace offload

#endif
