// Guards keep host code from seeing stale data.  Each tests offload_v2_resident, most then test the
// filter that it points to, and only then do they call the runtime.
#ifndef OFFLOAD_GUARDS_H
#define OFFLOAD_GUARDS_H

#include "guards/filter.h"
#include "host/effects.h"
#include "support/edit.h"

namespace offload {

// Passes before early optimisation, in inline_functions.cc and helpers.cc.
void own_inline_functions();
void inline_helpers_early();

// The pass after it.  It calls back once it knows which functions may launch.
void guard_host_code(void (*before_guards)());

// The pass over machine code, in versions.cc.
void register_versioning(const char *plugin);

// ---- Within guards/ ----

// Whether this file's functions get guarded versions.  If not, their accesses and calls are guarded
// in GIMPLE, which costs several times as much.
bool makes_versions();
// Whether its code will tell callers that it has guards.
bool gets_entry_mark(tree function);
void choose_versioning(const vector<tree> &functions);
// Has control pass to the unguarded version; or from there on to the version that is due.
void enter_unguarded_version(Builder builder);
void leave_unguarded_version(Builder builder);
// Has the guarded version drop what the device holds of a small local.
void mark_end_of_life(Builder &builder, tree local);
bool is_version_switch(const gimple *statement);
// Has only the guarded version test offload_v2_resident.  The current function has its guards.
void leave_tests_to_guarded_version();

// One function, the current one, while it gets its guards.
struct HostCode {
    tree decl;
    bool may_launch;                 // it can return, or go on, with data newly on the device
    std::set<gimple *> covered = {}; // statements whose accesses a loop's guard stands for
    SharedMarks marks = {};

    // Whether the device can have a copy of what the reference names.
    bool is_guarded(tree reference) const;
};

// host_code.cc
bool needs_guards(tree function);
// A call such as sqrt or rand.  It may set errno, but no address depends on that.
bool is_inert(const gimple *statement);
// The call's scalar result as an SSA name, which it gets if it has none.
tree result_of(gcall *call);

// launching.cc: which calls can put data on the device and leave it there.
void find_launching_functions();
bool function_may_launch(tree function);
bool call_may_launch(const gcall *call);

// Keeps function_may_launch's answer for the passes after optimisation.
void remember_launching(tree function);
bool was_launching(tree function);

// Whether calls are sure to reach the body that this file guards.
bool is_defined_here(tree function);

// Whether code without guards may call the function.
bool has_unknown_callers(tree function);

// inline_functions.cc
bool is_own_copy(tree function);
void call_own_copy(gcall *call);

// unwinding.cc
// Makes every exception that leaves the function pass one of its `resx` statements.
void land_every_exception();
vector<gimple *> exceptional_exits();

// helpers.cc
void restore_inline_limits();

// interposed.cc
void call_interposed_version(gcall *call);
bool is_lending_function(tree function);

// countdown.cc
void add_countdowns(const HostCode &code);

// formulas.cc
void offer_formulas(const HostCode &code);

// loops.cc
// The descriptors of a file's loops.
struct HostLoops {
    Data packer = Data(Data::packed);
    vector<const offload_loop *> records;
    tree address = Data::declare<offload_loops>();
};

void guard_loops(HostCode &code, HostLoops &all);
void emit_loops(HostLoops &all);

// accesses.cc
void guard_accesses(HostCode &code, gimple *statement);
void touch(Builder &builder, tree address, tree size, unsigned flags, tree site);
void synchronize_before(gimple *statement);
tree site_literal(const gimple *statement);
bool is_opaque_asm(const gimple *statement);
bool may_synchronize(const gimple *statement);

// calls.cc
// Whether callers tell the function that they have guards through offload_v2_callee.
bool is_told_of_caller(tree function);
void guard_call(HostCode &code, gcall *call);

// library_calls.cc
void guard_known_call(HostCode &code, gcall *call, const Effects &effects);

// frames.cc.  `statements` are the function's own, from before any guard was added.
void guard_frame(HostCode &code, const vector<gimple *> &statements);

} // namespace offload

#endif
