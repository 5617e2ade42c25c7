// The runtime interposes some of the C library's functions, but not if dlopen has loaded it.  So
// code for a shared library calls the runtime's versions by their second names.
//
//     offload_v2_sigaction(number, &action, 0);
#include "guards/guards.h"
#include "ir/library.h"

namespace offload {

void call_interposed_version(gcall *call)
{
    static const vector<string> names =
        words_of("sigaction signal bsd_signal ssignal sysv_signal __sysv_signal sigset "
                 "siginterrupt initstate setstate mprotect pkey_mprotect makecontext");
    tree callee = gimple_call_fndecl(call);
    if (!flag_shlib || !callee || !is_system_function(callee) ||
        !contains(names, symbol_of(callee)))
        return;
    gimple_call_set_fndecl(call, runtime_version_of(callee, symbol_of(callee)));
    update_stmt(call);
}

} // namespace offload
