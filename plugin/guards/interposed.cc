// The runtime interposes some of the C library's functions, but not if dlopen has loaded it.  So
// code for a shared library calls the runtime's versions by their second names.
//
//     offload_v2_sigaction(number, &action, 0);
#include "guards/guards.h"
#include "ir/library.h"

namespace offload {

// These may launch, and under their own names they take the caller to have no guards.
bool is_lending_function(tree function)
{
    return contains(words_of("offload_lend offload_reclaim offload_v2_lend offload_v2_reclaim"),
                    name_of(function));
}

void call_interposed_version(gcall *call)
{
    static const vector<string> names =
        words_of("sigaction signal bsd_signal ssignal sysv_signal __sysv_signal sigset "
                 "siginterrupt initstate setstate mprotect pkey_mprotect makecontext");
    tree callee = gimple_call_fndecl(call);
    if (callee && DECL_EXTERNAL(callee) && is_lending_function(callee)) {
        gimple_call_set_fndecl(
            call, runtime_version_of(callee, name_of(callee).substr(strlen("offload_"))));
        update_stmt(call);
        Builder::after(call).barrier(""); // it must return here, so it is no tail call
    }
    if (!flag_shlib || !callee || !is_system_function(callee) ||
        !contains(names, symbol_of(callee)))
        return;
    gimple_call_set_fndecl(call, runtime_version_of(callee, symbol_of(callee)));
    update_stmt(call);
}

} // namespace offload
