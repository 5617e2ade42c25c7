// What the driver asks of the stages: to make one loop of the host's parallel.
#ifndef OFFLOAD_REQUEST_H
#define OFFLOAD_REQUEST_H

#include "front/directive.h"
#include "offload_abi.h"

namespace offload {

// Whether a run may leave iterations to the host, which then launches it again.
enum class Resumption {
    none,
    counted,  // any exit but the loop's own test stops an iteration
    uncounted // every exit does, and only the runtime limits the trips
};

// A reduction that the host only passes on, and so need not wait for.  It comes from a loop of this
// function, from a call, or in a parameter.
struct Future {
    struct Argument {
        gcall *call;
        unsigned number;
        vector<gassign *> steps; // the glue that leads to it
    };

    tree value;                 // as the host sees it: a NaN unless `handle` is 0
    tree handle = NULL_TREE;    // the runtime's
    vector<gimple *> glue = {}; // the host's arithmetic on it, in order, which its users take over
    vector<Argument> arguments = {}; // that pass it to other functions
    tree callers_cell = NULL_TREE;   // if the function returns it
};

// The part of the glue that the loop needs.
vector<gimple *> glue_for(const Future &future, GccLoop *loop);

// Of the current function's.
unsigned number_of_parameter(tree parameter);

struct LoopRequest {
    GccLoop *host_loop;
    const SourceLoop &source;
    tree given_bound = NULL_TREE; // see lift_region
    tree host_function = current_function_decl;
    bool may_inspect = true;       // not so a piece of a loop, which cannot be refused part-way
    bool is_part_of_range = false; // of a loop whose index set was split; it may well be short
    bool is_inspector = false;
    Resumption resumption = Resumption::none;
    bool may_need_cpu = false;   // it may hold what only CPU threads can run
    bool is_ordered = false;     // a piece that one thread runs as it is written
    bool has_wavefronts = false; // an ordered nest that a GPU runs along them
    bool is_search = false;      // a piece that only finds the first iteration to stop
    const Future *awaited = nullptr;
    bool spans_worksharing = false; // it holds OpenMP's loops, and so may run only outside a team
    offload_shortcut shortcut = OFFLOAD_NO_SHORTCUT;

    bool is_marked() const { return source.standing == Standing::marked; }
    location_t location() const
    {
        return is_marked() ? source.directive->location : source.location;
    }
    bool is_vouched_for() const { return source.is_vouched_for() && !is_inspector; }

    bool is_ours() const { return is_marked() && source.directive->origin == Origin::offload; }
    bool may_decline() const { return is_marked() && source.directive->may_decline; }

    // A glue kernel whose one thread runs the whole loop, in the one trip of a loop around it.
    bool takes_one_thread() const { return shortcut && is_ordered; }

    // Checks that may come to nothing are worth their code and time only if the user has asked.
    bool may_speculate() const { return is_marked() && may_inspect; }

    bool is_private_by_clause(tree variable) const
    {
        return variable && DECL_P(variable) && is_marked() &&
               any_of(source.directive->privates, [&](const ClauseVariable &named) {
                   return named.uid == source_uid(variable);
               });
    }

    bool starts_unset(tree variable) const
    {
        return variable && DECL_P(variable) && is_marked() &&
               contains(source.directive->unset, source_uid(variable));
    }
};

} // namespace offload

#endif
