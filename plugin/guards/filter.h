// Tests the runtime's filter in line, so that an access far from the device's data makes no call.
#ifndef OFFLOAD_FILTER_H
#define OFFLOAD_FILTER_H

#include "support/edit.h"

namespace offload {

// Returns a builder for code that runs if the bytes at the address may have the offload_mark.  The
// size is null if it is not known.
Builder if_marked(Builder &builder, tree address, tree size, unsigned mark);

// The same, for the guards of one function.  Those of one object's members share a look-up.
class SharedMarks {
public:
    // Notes where the statements are, while the function has no guards between them.
    void scan(const vector<gimple *> &statements, bool may_launch);

    // The builder is just before or after the statement.  Statements must come in order.
    Builder if_marked(Builder &builder, gimple *statement, tree address, tree size, unsigned mark);

private:
    struct Place {
        unsigned first, last; // its block's interval in the tree of dominators
        int stretch;          // no data goes to the device between statements that share it
    };
    struct LookUp {
        tree address, marks;
        Place place;
    };
    std::map<gimple *, Place> places;
    std::map<hashval_t, vector<LookUp>> look_ups;
};

} // namespace offload

#endif
