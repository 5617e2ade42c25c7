// What -fplugin-arg-offload-report says about loops.
#ifndef OFFLOAD_REPORT_H
#define OFFLOAD_REPORT_H

#include "front/directive.h"

namespace offload {

struct Launch;

// What became of a loop that was marked or might have been found.
struct Verdict {
    const GccLoop *loop;
    const SourceLoop *source;
    const Launch *launch;      // null if it stays sequential
    MaybeDiagnostic problem;   // then why
    bool is_diagnosed = false; // by a warning
};

// For one function's loops, outer ones first.
void report_loops(const vector<Verdict> &verdicts);

bool is_reported_parallel(location_t loop);

// Across which loops and calls data stays on the device.  In promotion.cc.
void report_promotion();

} // namespace offload

#endif
