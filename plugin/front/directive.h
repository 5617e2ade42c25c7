// Directives, and the markers that carry them from the parser to GIMPLE.
#ifndef OFFLOAD_DIRECTIVE_H
#define OFFLOAD_DIRECTIVE_H

#include "support/support.h"

namespace offload {

// A variable in a clause.  It outlives garbage collections, so it holds no tree.
struct ClauseVariable {
    unsigned uid;
    string name;
    offload_combiner combiner;              // of a reduction
    location_t declared = UNKNOWN_LOCATION; // the same in each instance of a template
};

enum class Origin { offload, openmp, openacc };

struct Directive {
    location_t location;
    int collapse = 1;
    offload_device device = OFFLOAD_AUTO;
    vector<ClauseVariable> reductions = {}, privates = {};
    vector<unsigned> unset = {}; // the DECL_UIDs of a thread's own arrays that only this loop uses
    bool is_independent = false;
    bool has_loop_clause = false;
    bool precedes_for = false; // and not a block, `while` or `do`
    Origin origin = Origin::offload;
    bool may_decline = false; // OpenMP's threads run the loop if its region does not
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
    const Directive *directive;        // null in auto mode
    std::set<unsigned> variables;      // the DECL_UIDs of those declared in its body
    std::set<unsigned> iterators = {}; // and of the structs that its test and step count with

    bool is_vouched_for() const
    {
        return standing != Standing::candidate && directive->is_independent;
    }
};

// False for a language other than C and C++.
bool register_front_end(const char *plugin);

// A pass, for the directives that a front end has kept from us.
void warn_of_lost_directives();

bool is_marker_call(const gimple *statement);

// The loop that a statement marks, or null.
const SourceLoop *marked_loop(const gimple *statement);

// What a marker with a result asks.  The lifter and the host's code give different answers.
enum class Question {
    is_in_region = -2,
    excludes_others = -3, // the same, and no other thread can then touch what the region does
    has_declined = -4     // the launch of the loop around it; see Directive::may_decline
};

std::optional<Question> question_of(const gimple *statement);

// The number of the gate behind which this marker stands first; see directives/constructs.h.
std::optional<int> gate_marked_by(const gimple *statement);

// ---- For syntax trees ----

// Visits a subtree.  The visitor returns whether to go into the node's children.
void visit_tree(tree *root, std::function<bool(tree *)> visitor);

// Gives the function's directives the form that they have in C, unless they have it.
void wrap_directives(tree function);

bool is_marker(tree callee);
tree build_question(Question question, location_t location);
tree build_gate_marker(int gate, location_t location);

// As if the source had `#pragma offload` before the statement.  The second function returns the
// record.
tree wrap_in_directive(const Directive &directive, tree statement);
const Directive &last_directive();

// ---- Within front/ ----

extern const char marker_name[];
Directive &directive_number(unsigned number);
unsigned count_directives();
void add_directive(const Directive &directive);
// Whether it may stand before what follows it.  If not, that is an error.
bool check_statement(const Directive &directive, bool is_block);
void attach_directives(tree function);

} // namespace offload

#endif
