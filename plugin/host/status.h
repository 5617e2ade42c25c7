// errno and the floating-point exception flags.  The loop runs as written wherever the program is
// seen to read them afterwards.  For the readers that are not seen, regions report errno.
#ifndef OFFLOAD_STATUS_H
#define OFFLOAD_STATUS_H

#include "support/support.h"

namespace offload {

class Nest;

// ---- status.cc ----

// The offload_status that the loop as written may set.
unsigned status_set_by(const Nest &nest);

// A stage.  It fails if the region's own function reads that after the loop.
MaybeDiagnostic check_status(const Nest &nest);

// Once there are regions: tells the runtime of the reads that follow calls.
void announce_status_reads();

// ---- liveness.cc ----

// Where the current function may go on to read an offload_status.
struct LiveStatus {
    struct Reads {
        unsigned status = 0;
        location_t places[2] = {}; // of a read of errno, and of one of the flags
    };
    std::map<int, Reads> at_start; // of a block, by its index
    std::map<gcall *, unsigned> after_call;
};

LiveStatus find_live_status();

// Whether the statement loads, stores or reports errno; and whether it keeps errno's address.
bool uses_errno(gimple *statement);
bool lets_errno_escape(gimple *statement);

// What the function may test for an error in arithmetic, as it was when the function was called.
unsigned status_tested_by(tree function);

} // namespace offload

#endif
