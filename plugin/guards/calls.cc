// Guards calls.  A function whose effects are known gets guards for what it touches.  Any other
// callee may have no guards of its own, so the runtime is asked:
//
//     if (offload_v2_resident)
//         offload_v2_call(f, site);    // empties the device unless f has guards
//     offload_v2_callee = f;           // tells f that its caller has them
//     f(...);
#include "guards/guards.h"
#include "guards/mpi.h"
#include "host/effects.h"
#include "ir/library.h"
#include "lift/lift.h"

namespace offload {
namespace {

// GCC may yet turn a call through a pointer into one of such a function, or into its code.
bool has_pointer_to_library()
{
    cgraph_node *node;
    FOR_EACH_FUNCTION(node)
    if (node->address_taken && (is_system_function(node->decl) || has_known_effects(node->decl)))
        return true;
    return false;
}

// Whether the call has the type of malloc, calloc, realloc or free.
bool may_reach_allocator(const gcall *call)
{
    string signature;
    auto add = [&](tree type) {
        signature += VOID_TYPE_P(type)                          ? 'v'
                     : types_compatible_p(type, size_type_node) ? 'u'
                     : POINTER_TYPE_P(type)                     ? 'p'
                                                                : '?';
    };
    add(gimple_call_return_type(call));
    for (unsigned k = 0; k < gimple_call_num_args(call); k++)
        add(TREE_TYPE(gimple_call_arg(call, k)));
    return TREE_CODE(gimple_call_fn(call)) == SSA_NAME &&
           contains(words_of("pu puu ppu vp"), signature);
}

// The runtime has stand-ins for those, which leave other data on the device.
void ask_what_to_call(gcall *call)
{
    tree pointer = gimple_call_fn(call);
    Builder inside = Builder::before(call).if_resident();
    tree answer = inside.call(Entry::call_through, {pointer, site_literal(call)});
    gimple_call_set_fn(
        call, inside.merge(inside.value(fold_convert(TREE_TYPE(pointer), answer)), pointer));
    update_stmt(call);
}

void guard_own_call(gcall *call)
{
    bool has_asked = may_reach_allocator(call);
    if (has_asked)
        ask_what_to_call(call);
    tree callee = gimple_call_fndecl(call), address = gimple_call_fn(call);
    if (TREE_CODE(address) == OBJ_TYPE_REF) // a virtual call
        address = OBJ_TYPE_REF_EXPR(address);
    if (makes_versions()) {
        static const bool may_reach_library = has_pointer_to_library();
        if (!callee && may_reach_library && !has_asked)
            Builder::before(call).if_resident().call(Entry::call, {address, site_literal(call)});
        if (!callee || !is_told_of_caller(callee))
            return;
    }
    bool is_here = callee && is_defined_here(callee);
    if (is_here && !(function_may_launch(callee) && has_unknown_callers(callee)))
        return;
    // An always_inline function may have no address, and brings its guards with it.
    if (callee && has_body(callee) && lookup_attribute("always_inline", DECL_ATTRIBUTES(callee)))
        return;
    Builder builder = Builder::before(call);
    if (!is_here && !has_asked)
        builder.if_resident().call(Entry::call, {address, site_literal(call)});
    if (call_may_launch(call))
        builder.store(runtime_decl(Entry::callee), address);
}

// What early optimisation makes of __atomic_compare_exchange_n.  The argument is the size, and 256
// if the exchange is weak.
void guard_compare_exchange(gcall *call)
{
    Builder builder = Builder::before(call);
    builder.if_resident().call(Entry::synchronize, {site_literal(call)});
    touch(builder, gimple_call_arg(call, 0), size_int(tree_to_uhwi(gimple_call_arg(call, 3)) & 255),
          OFFLOAD_READ | OFFLOAD_WRITE | OFFLOAD_POINTERS, site_literal(call));
}

// va_arg moves its list on, and that may be a member of anything.
void guard_next_argument(const HostCode &code, gcall *call)
{
    tree list = gimple_call_arg(call, 0);
    if (TREE_CODE(list) == ADDR_EXPR && !code.is_guarded(TREE_OPERAND(list, 0)))
        return;
    Builder builder = Builder::before(call);
    touch(builder, list, TYPE_SIZE_UNIT(va_list_type_node),
          OFFLOAD_READ | OFFLOAD_WRITE | OFFLOAD_POINTERS, site_literal(call));
}

} // namespace

// A guarded version looks at its return address instead.  That leaves main's return, which is an
// exit.
bool is_told_of_caller(tree function)
{
    return !makes_versions() || (MAIN_NAME_P(DECL_NAME(function)) && TREE_PUBLIC(function));
}

void guard_call(HostCode &code, gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    if (gimple_call_internal_p(call, IFN_ATOMIC_COMPARE_EXCHANGE))
        guard_compare_exchange(call);
    if (gimple_call_internal_p(call, IFN_VA_ARG) && !makes_versions())
        guard_next_argument(code, call);
    if (gimple_call_internal_p(call) || (callee && is_runtime_function(callee)))
        return;
    // The C library's const functions are true to their word.  Others often read tables.
    if (!gimple_vuse(call) && callee && is_system_function(callee))
        return;
    if (guard_mpi_call(call))
        return;
    if (auto effects = effects_of(call))
        guard_known_call(code, call, *effects);
    else if (callee && is_system_function(callee))
        Builder::before(call).if_resident().call(Entry::call,
                                                 {null_pointer_node, site_literal(call)});
    else
        guard_own_call(call);
}

} // namespace offload
