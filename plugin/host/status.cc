// A loop is no region if its own function reads what it sets.  The runtime decides for a loop in a
// callee, which may have other callers:
//
//     before = offload_v2_live_status;
//     offload_v2_live_status = before | OFFLOAD_ERRNO;
//     take_logarithms(x, n);
//     offload_v2_live_status = before;
//     if (errno == EDOM) ...
#include "host/status.h"

#include "analysis/callees.h"
#include "analysis/nest.h"
#include "host/effects.h"
#include "host/statements.h"
#include "ir/library.h"
#include "lift/lift.h"
#include "support/edit.h"

namespace offload {
namespace {

enum { ANY_STATUS = OFFLOAD_ERRNO | OFFLOAD_EXCEPTION_FLAGS | OFFLOAD_SIGNGAM };

bool is_floating(const Value *value)
{
    return is_real(value->type) || is_complex(value->type);
}

unsigned status_set_by(const Function &function, std::set<tree> &seen)
{
    unsigned status = 0;
    for (const Value *value : function.values()) {
        bool is_library = value->op == Op::library && !is_print(value);
        bool computes = is_library || value->op == Op::binary || value->op == Op::compare ||
                        value->op == Op::convert;
        if (computes && (is_floating(value) || any_of(value->args, is_floating)))
            status |= OFFLOAD_EXCEPTION_FLAGS | (may_set_errno(value) ? OFFLOAD_ERRNO : 0);
        if (is_library && startswith(value->library->device_name.c_str(), "lgamma"))
            status |= OFFLOAD_SIGNGAM;
        if (value->op == Op::call && seen.insert(value->node).second)
            status |= has_body(value->node) ? status_set_by(callee_for(value->node).function, seen)
                                            : (unsigned)ANY_STATUS;
    }
    return status;
}

// ---- Calls ----

bool takes_function(const gcall *call)
{
    for (unsigned k = 0; k < gimple_call_num_args(call); k++)
        if (tree type = TREE_TYPE(gimple_call_arg(call, k));
            POINTER_TYPE_P(type) && TREE_CODE(TREE_TYPE(type)) == FUNCTION_TYPE)
            return true;
    return false;
}

bool may_reach_region(const gcall *call, std::set<tree> &seen)
{
    tree callee = gimple_call_fndecl(call);
    if (!callee)
        return !gimple_call_internal_p(call);
    if (is_runtime_function(callee))
        return callee == runtime_decl(Entry::run);
    if (is_system_function(callee))
        return takes_function(call);
    if (!has_body(callee))
        return true;
    return seen.insert(callee).second &&
           any_of(statements_in(DECL_STRUCT_FUNCTION(callee)), [&](gimple *statement) {
               return is_gimple_call(statement) && may_reach_region(as_a<gcall *>(statement), seen);
           });
}

// A launch is left out, since its loop has passed check_status.
bool needs_announcing(gcall *call)
{
    std::set<tree> seen;
    tree callee = gimple_call_fndecl(call);
    return !(callee && is_runtime_function(callee)) &&
           !(gimple_call_flags(call) & (ECF_NORETURN | ECF_RETURNS_TWICE)) &&
           may_reach_region(call, seen);
}

void announce(gcall *call, unsigned status)
{
    tree live = runtime_decl(Entry::live_status), type = TREE_TYPE(live);
    Builder builder = Builder::before(call);
    tree before = builder.value(live);
    builder.store(live, build2(BIT_IOR_EXPR, type, before, build_int_cst(type, status)));
    Builder::after(call).store(live, before);
}

void announce_in_current_function()
{
    LiveStatus live = find_live_status();
    bool has_changed = false;
    for (gimple *statement : statements_in(cfun))
        if (auto *call = dyn_cast<gcall *>(statement);
            live.after_call.count(call) && needs_announcing(call)) {
            free_dominance_info(CDI_DOMINATORS);
            announce(call, live.after_call[call]);
            has_changed = true;
        }
    if (has_changed)
        finish_rewriting();
}

// The callers of any other function are all in sight.
bool may_be_called_unseen(tree function)
{
    return !DECL_EXTERNAL(function) && !MAIN_NAME_P(DECL_NAME(function)) &&
           ((TREE_PUBLIC(function) && !DECL_COMDAT(function)) ||
            cgraph_node::get(function)->address_taken || DECL_STATIC_DESTRUCTOR(function));
}

} // namespace

unsigned status_set_by(const Nest &nest)
{
    std::set<tree> seen;
    return status_set_by(nest.function, seen);
}

MaybeDiagnostic check_status(const Nest &nest)
{
    static unsigned analysed; // the DECL_UID of the function that `live` is about
    static LiveStatus live;
    if (std::exchange(analysed, DECL_UID(current_function_decl)) != DECL_UID(current_function_decl))
        live = find_live_status();
    const LiveStatus::Reads &reads = live.at_start[nest.request.host_loop->header->index];
    unsigned status = reads.status ? reads.status & status_set_by(nest) : 0;
    if (!status)
        return {};
    bool is_errno = status & OFFLOAD_ERRNO;
    return Diagnostic{
        nest.request.source.location,
        format("line %d reads %s, which a GPU does not set",
               LOCATION_LINE(expansion_point_location(reads.places[!is_errno])),
               is_errno ? quoted("errno").c_str() : "the floating-point exception flags"),
        "test the results instead, as with " + quoted("isfinite")};
}

void announce_status_reads()
{
    unsigned tested = 0;
    for (const char *reader : {"fetestexcept", "fegetexceptflag"})
        if (cgraph_node *node = cgraph_node::get_for_asmname(get_identifier(reader));
            node && is_system_function(node->decl))
            refer_weakly(node->decl, "fegetround");
    for (tree function : program_functions()) {
        if (any_of(statements_in(DECL_STRUCT_FUNCTION(function)), lets_errno_escape))
            tested |= OFFLOAD_ERRNO;
        if (may_be_called_unseen(function))
            tested |= status_tested_by(function);
        push_cfun(DECL_STRUCT_FUNCTION(function));
        announce_in_current_function();
        pop_cfun();
    }
    if (tested)
        cgraph_build_static_cdtor('I',
                                  build_call_expr(runtime_decl(Entry::tests_status), 1,
                                                  build_int_cst(integer_type_node, tested)),
                                  MAX_RESERVED_INIT_PRIORITY);
}

} // namespace offload
