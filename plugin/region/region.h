// A region: what the stages have made of one loop nest.  Code generation only reads it.
#ifndef OFFLOAD_REGION_H
#define OFFLOAD_REGION_H

#include "ir/alias.h"
#include "ir/library.h"
#include "schedule/schedule.h"

namespace offload {

struct Fusion;
struct Region;

// A slice of a region, which tells before the run whether its iterations meet.
struct Inspector {
    std::unique_ptr<const Region> slice; // or null
    Conditions inputs_unchanged;         // by the region
};

// How a speculative run, or an audit, marks the tags of an access.
struct Watch {
    unsigned mode; // an offload_mode
    int site;
    bool is_claimed = false; // by an earlier access, so it need mark nothing
};

// How a run finds out whether iterations meet.
struct Tracking {
    // Iterations are expected to meet at this access's address.  A speculative run then has one
    // thread run those that do.
    const Access *key = nullptr;
    Needed key_probe = {};

    Inspector inspector, census;
    bool speculates = false; // it has a kernel that tracks as it runs
    std::map<AccessKey, Watch> watches;

    bool is_possible() const { return inspector.slice || speculates; }
};

struct Region {
    std::unique_ptr<const Nest> nest;
    Legality legality;
    Tracking tracking;
    Schedule schedule;
};

// Whether its result is one that could stay on the device.
inline bool can_leave_future(const Nest &nest)
{
    const Result *only = nest.results.size() == 1 ? nest.results.data() : nullptr;
    return only && only->variable.role == Role::combined && !only->variable.has_position() &&
           is_real(only->variable.type) && nest.result_words == 1 && only->targets.size() == 1 &&
           !only->promoted && TREE_CODE(only->targets[0]) == SSA_NAME;
}

// Whether all that an iteration does is to make one call, whose callee may then divide it.
inline bool only_calls(const Region &region, const LoopVersion &version)
{
    const Nest &nest = *region.nest;
    return region.legality.by_slices && !version.tracking && version.teams.empty() &&
           version.points_ahead == 1 && nest.function.loops.size() == 1 && nest.results.empty() &&
           nest.scans.empty() && nest.privates.empty() &&
           all_of(nest.function.values(), [](const Value *value) {
               return value->op == Op::call
                          ? !any_of(value->args,
                                    [](Value *arg) { return place_of(arg).base->op == Op::local; })
                          : !has_effect(value) && !may_set_errno(value);
           });
}

using Pieces = vector<std::unique_ptr<const Region>>; // in order

// What runs in place of one loop of the host's.  Mostly that is one region.
struct Launch {
    Pieces pieces;
    std::unique_ptr<const Nest> whole = {}; // if it was split or resumes: no code, only checks

    // As in struct offload_split.
    unsigned flags = 0;
    int refusable = 0;
    vector<Poly> temporaries = {};
    string stop = "";
    const Future *future = nullptr;              // that its result is
    std::unique_ptr<const Launch> stand_in = {}; // for when a callee has no device code

    bool is_spanned = false;        // by a region for a loop around it, while there is no team
    const Fusion *fusion = nullptr; // that may have done its work

    const LoopRequest &request() const { return pieces[0]->nest->request; }

    // Whether it is one region, whose runs take all of the loop and are never undone.
    bool is_plain() const
    {
        const Tracking &tracking = pieces[0]->tracking;
        return !whole && !stand_in && !request().given_bound && !request().may_decline() &&
               !tracking.inspector.slice && !tracking.census.slice && !tracking.speculates &&
               pieces[0]->nest->scans.empty();
    }

    vector<const Region *> regions() const
    {
        vector<const Region *> all = stand_in ? stand_in->regions() : vector<const Region *>();
        for (const auto &piece : pieces)
            all.push_back(piece.get());
        return all;
    }
};

using Deliveries = vector<std::pair<tree, tree>>; // a variable of the host's, and its value

// One launch that does the work of several, which follow each other.
struct Fusion {
    vector<Launch *> members;
    SourceLoop source;
    Launch launch = {};
    vector<gimple *> hoisted = {}; // what it needs of the host's statements between them, in order

    // In the host's code, once the launch is there.
    tree has_run = NULL_TREE;
    Deliveries values = {};
};

} // namespace offload

#endif
