// What the syntax tree says of a file's OpenMP constructs, for the driver to decide on.
//
// A construct is left as it is, for GCC to expand.  Beside it stands a copy in plain C whose loops
// are marked.  A gate chooses between the two; the driver closes it unless all those loops are
// regions.
#ifndef OFFLOAD_CONSTRUCTS_H
#define OFFLOAD_CONSTRUCTS_H

#include "front/directive.h"

namespace offload {

// How a loop's iterations go to threads.
enum class Partition {
    unknown, // the program cannot count on any
    usual,   // it names no schedule, and may count on two loops being divided alike
    named    // schedule(static)
};

// A worksharing loop of the source.
struct SharedLoop {
    location_t location;
    unsigned function; // its DECL_UID
    Partition partition;
    bool reads_per_thread = false;  // values that differ from thread to thread
    bool leaves_per_thread = false; // such values, which later code does more with than merge
    MaybeDiagnostic obstacle = {};  // why it has no copy
};

// What a team would meet in a construct or a function.
struct Extent {
    struct Call {
        unsigned callee; // its DECL_UID
        string name;
        location_t location;
        bool is_replicated; // every thread makes it
        bool passes_per_thread;
    };

    // Why one thread cannot stand for the team; the second counts only if all threads run this
    // code.
    MaybeDiagnostic needs_team, needs_replicas;
    MaybeDiagnostic
        needs_overlap;  // why the team cannot stop before a loop, and wait for one thread
    vector<Call> calls; // of the program's functions, outside worksharing loops
    vector<int> loops;  // worksharing ones
    bool asks_thread_number = false, asks_team_size = false;
    bool has_loops = false; // of any kind
};

struct Gate {
    enum Kind {
        serial, // one thread runs a copy of the whole construct
        team,   // the team runs it, and may offer its loops
        offer   // the team waits while its first thread runs a copy of one loop
    } kind;
    location_t location;
    string construct; // its name
    Extent extent = {};
    MaybeDiagnostic obstacle = {}; // why there is no copy
    int parent = -1;               // an offer's team, unless it is an orphan; a team's serial gate
    bool is_sole_loop = false;     // so the construct can still run if the region declines
    bool is_simd = false;
    std::map<const Directive *, int> copies = {}; // of shared loops, or -1 for a simd loop
    std::set<unsigned> per_thread = {};           // DECL_UIDs of the variables that they read
};

extern std::deque<Gate> gates;
extern std::deque<SharedLoop> shared_loops;
extern std::map<unsigned, Extent> function_extents; // by DECL_UID

// Must follow register_front_end.  Fails, with an error, if GCC's own option is missing.
bool register_directives(const char *plugin);

} // namespace offload

#endif
