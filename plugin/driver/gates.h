// Decides which copies of OpenMP constructs may run, and tells the runtime.
#ifndef OFFLOAD_GATES_H
#define OFFLOAD_GATES_H

#include "analysis/thread_use.h"
#include "directives/constructs.h"
#include "driver/report.h"
#include "support/runtime.h"

namespace offload {

class Descriptors;

// Loops are planned in two rounds.  The second takes those that a team offers because its construct
// cannot run on one thread.
class Gates {
public:
    static constexpr int NONE = -1; // for code that lies behind no gate

    Gates();

    bool is_due(int gate) const; // in this round
    void record(int gate, const Verdict &verdict);
    bool end_round(); // returns whether another follows

    bool is_open(int gate) const { return gate == NONE || !states[gate].why_closed; }
    static bool is_simd(int gate) { return gate != NONE && gates[gate].is_simd; }

    // Accounts for each worksharing loop that is no region, and for each team.
    void report() const;

    // In gate_calls.cc: completes the current function's calls to the runtime.
    void rewrite_calls(Descriptors &descriptors);
    tree describe_library();

private:
    struct State {
        Extent reach; // with all that it calls
        MaybeDiagnostic why_closed;
        MaybeDiagnostic why_shared; // a team does not offer the loop, or any loop
        int round = 0;
        std::map<const Directive *, const Launch *> launches;
        tree descriptor = NULL_TREE;
    };
    struct LoopState {
        MaybeDiagnostic problem;
        std::optional<ThreadUse> use; // once it has been a region
        int orphan = NONE;            // its offer, if no team is around it
    };

    vector<State> states;
    vector<LoopState> loops;
    int round = 1;
    Data data;
    tree library = NULL_TREE;

    vector<const Launch *> launches_within(int gate) const;
    MaybeDiagnostic find_loop_in_order(int gate) const;
    MaybeDiagnostic check_partition(int gate) const;
    void report_loop(int loop) const;
    void report_team(int gate) const;

    tree describe(int gate, Descriptors &descriptors);
};

// After the report: whether one thread stands for the construct there, beside a GPU.
bool is_reported_serial(location_t construct);

// For the current function's loops.
std::map<const GccLoop *, int> find_gates_of_loops();

// Whether rewrite_calls has work here.
bool is_gate_call(const gimple *statement);

// Keeps GCC from compiling what is left of the constructs for a device of its own.
void keep_constructs_on_host();

} // namespace offload

#endif
