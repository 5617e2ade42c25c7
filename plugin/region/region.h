// A region: what the stages have made of one loop nest.  Code generation only reads it.
#ifndef OFFLOAD_REGION_H
#define OFFLOAD_REGION_H

#include "schedule/schedule.h"

namespace offload {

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

using Pieces = vector<std::unique_ptr<const Region>>; // in order

// What runs in place of one loop of the host's.  Mostly that is one region.
struct Launch {
    Pieces pieces;
    std::unique_ptr<const Nest>
        whole; // of several pieces: it has no code, only the checks for them
};

} // namespace offload

#endif
