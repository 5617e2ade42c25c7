// The functions of this file that regions call without inlining them, or that other files' regions
// may.
#ifndef OFFLOAD_CALLEES_H
#define OFFLOAD_CALLEES_H

#include "analysis/scalar_evolution.h"
#include "analysis/updates.h"

namespace offload {

struct Callee {
    tree decl = NULL_TREE;
    Function function;
    ScalarEvolution evolution{function, false};
    Updates updates; // of memory that is not local
    MaybeDiagnostic problem;
    bool reaches_far = false; // beyond what its parameters point to, whatever is inlined
};

// Lifted at the first request.  Valid until forget_callees.
Callee &callee_for(tree decl);
void forget_callees();

// Why the function, or one that it calls in this file, cannot run on a GPU.
// With `may_need_cpu`, it is enough that CPU threads can.
MaybeDiagnostic find_unsupported(const Function &function, bool may_need_cpu = false);
MaybeDiagnostic find_unsupported_callee(const Value *call);

// What a GPU lacks for the value itself, or nothing.
string describe_unsupported(const Value *value);

} // namespace offload

#endif
