// Guards calls to MPI.  What a buffer covers depends on datatypes and communicators, so the runtime
// gets the arguments, and the functions with which to ask MPI about them:
//
//     if (offload_v2_resident) offload_v2_touch(&request, ...);
//     offload_v2_mpi_call(&description, arguments);
//     result = MPI_Irecv(buffer, count, type, source, tag, comm, &request);
//     offload_v2_mpi_request(&description, arguments, result, &request);
//
// The runtime hears of calls even while nothing is resident, to follow requests and to learn which
// threads use MPI.
//
// The global-array library makes its own calls to the runtime, and needs nothing here.
#include "guards/mpi.h"

#include "guards/guards.h"
#include "host/effects.h"
#include "host/mpi_functions.h"

namespace offload {
namespace {

enum class Libraries { ALL, OPEN_MPI, IF_LINKED };

// The profiling names, so that tools which count the program's calls do not see ours.
tree address_of_query(const char *name, Libraries libraries)
{
    if (libraries == Libraries::OPEN_MPI && mpi_abi() != OFFLOAD_OPEN_MPI)
        return NULL_TREE;
    if (cgraph_node *known = cgraph_node::get_for_asmname(get_identifier(name)))
        return build_fold_addr_expr(known->decl);
    tree decl = build_fn_decl(name, build_varargs_function_type_list(integer_type_node, NULL_TREE));
    DECL_VISIBILITY_SPECIFIED(decl) = 1; // whatever -fvisibility says
    if (libraries == Libraries::IF_LINKED)
        declare_weak(decl);
    return build_fold_addr_expr(decl);
}

tree emit_queries()
{
    Data data;
    offload_mpi_queries queries = {};
    queries.abi = mpi_abi();
#define QUERY(name, libraries, result, ...) \
    queries.name =                          \
        data.point<result(__VA_ARGS__)>(address_of_query("PMPI_" #name, Libraries::libraries));
    OFFLOAD_MPI_QUERIES(QUERY)
    return data.emit(queries);
}

tree describe(const MpiFunction &function, const string &site)
{
    static tree queries = emit_queries(); // nothing is collected while the pass runs
    Data data;
    return data.emit(offload_mpi_call{data.point<offload_mpi_queries>(queries), data.text(site),
                                      function.kind, contains(function.parameters, 'p')});
}

int bytes_of(char item)
{
    return item == 'i'   ? sizeof(int)
           : item == 's' ? offload_mpi_constant(mpi_abi(), OFFLOAD_MPI_STATUS_BYTES)
           : item == 'a' ? sizeof(void *)
                         : offload_mpi_constant(mpi_abi(), OFFLOAD_MPI_HANDLE_BYTES);
}

void guard_parameter(gcall *call, unsigned position, char letter, const string &site)
{
    tree pointer = gimple_call_arg(call, position);
    if (letter == '-' || TREE_CODE(pointer) == INTEGER_CST) // null, or MPI_STATUS_IGNORE
        return;
    char item = TOLOWER(letter);
    tree size = size_int(bytes_of(item));
    if (item != letter)
        size = fold_build2(MULT_EXPR, sizetype, size,
                           fold_convert(sizetype, gimple_call_arg(call, 0)));
    Builder builder = Builder::before(call);
    touch(builder, pointer, size,
          OFFLOAD_READ | (letter == 'r' ? 0 : OFFLOAD_WRITE | OFFLOAD_POINTERS) |
              (letter == 'r' || letter == 'w' ? OFFLOAD_ONWARD : 0),
          string_literal(site));
}

tree pass_arguments(Builder &builder, gcall *call)
{
    vector<tree> values;
    for (unsigned k = 0; k < gimple_call_num_args(call); k++)
        values.push_back(gimple_call_arg(call, k));
    return build_fold_addr_expr(builder.fill_kernel_args(values));
}

// Requests are noted even if nothing is resident: something may be by the time that they complete.
void note_requests(gcall *call, tree description)
{
    tree result = result_of(call);
    Builder builder = Builder::after(call);
    builder.call(Entry::mpi_request, {description, pass_arguments(builder, call), result,
                                      gimple_call_arg(call, gimple_call_num_args(call) - 1)});
}

// The runtime could not otherwise tell that an MPI is linked in statically.
void announce_other_call(gcall *call, tree callee)
{
    if (DECL_EXTERNAL(callee) && startswith(name_of(callee).c_str(), "MPI_") && !effects_of(call))
        Builder::before(call).call(Entry::mpi_call, {null_pointer_node, null_pointer_node});
}

} // namespace

bool guard_mpi_call(gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    const MpiFunction *function = callee ? find_mpi_function(callee) : nullptr;
    if (callee && !function)
        announce_other_call(call, callee);
    if (!function)
        return callee && guards_itself(callee);
    if (gimple_call_num_args(call) != function->parameters.size()) { // called through a cast
        Builder::before(call).if_resident().call(Entry::call,
                                                 {null_pointer_node, site_literal(call)});
        return true;
    }
    if (function->kind == OFFLOAD_MPI_REQUEST_FREE)
        refer_weakly(callee, "PMPI_Request_free");
    string site = site_of(gimple_location(call)) + " (" + name_of(callee) + ")";
    for (unsigned k = 0; k < function->parameters.size(); k++)
        guard_parameter(call, k, function->parameters[k], site);
    if (function->kind == OFFLOAD_MPI_LOCAL)
        return true;

    tree description = describe(*function, site);
    char last = function->parameters.back();
    if (last != 'p') {
        Builder builder = Builder::before(call);
        builder.call(Entry::mpi_call, {description, pass_arguments(builder, call)});
    }
    if (last == 'p' || last == 'q' || offload_mpi_ends_requests(function->kind))
        note_requests(call, description);
    return true;
}

} // namespace offload
