// Guards calls to MPI.  What a buffer covers depends on datatypes and communicators, so the runtime
// gets the arguments, and the functions with which to ask MPI about them:
//
//     if (offload_v2_resident) offload_v2_touch(&request, ...);
//     if (offload_v2_resident) offload_v2_mpi_call(&description, arguments);
//     result = MPI_Irecv(buffer, count, type, source, tag, comm, &request);
//     offload_v2_mpi_request(&description, arguments, result, &request);
//
// The global-array library makes its own calls to the runtime, and needs nothing here.
#include "guards/mpi.h"

#include "guards/effects.h"
#include "guards/guards.h"
#include "offload_mpi_abi.h"

namespace offload {
namespace {

struct MpiFunction {
    offload_mpi_kind kind;
    string parameters; // mpi.def explains the letters
};

std::map<string, MpiFunction> make_mpi_table()
{
    std::map<string, MpiFunction> table;
#define MPI(names, kind, parameters)           \
    for (const string &name : words_of(names)) \
        table["MPI_" + name] = {OFFLOAD_MPI_##kind, parameters};
#define COLLECTIVE(name, kind, parameters) \
    MPI(name, kind, parameters)            \
    MPI(format("I%c%s", TOLOWER(*name), &name[1]), kind, parameters "q")
#include "guards/mpi.def"
    return table;
}

bool is_open_mpi_handle(tree type)
{
    while (POINTER_TYPE_P(type))
        type = TREE_TYPE(type);
    type = TYPE_MAIN_VARIANT(type);
    return TREE_CODE(type) == RECORD_TYPE && TYPE_NAME(type) &&
           startswith(IDENTIFIER_POINTER(TYPE_IDENTIFIER(type)), "ompi_");
}

const MpiFunction *find_mpi_function(tree function)
{
    static const std::map<string, MpiFunction> table = make_mpi_table();
    auto found = table.find(name_of(function));
    if (found == table.end() || !DECL_EXTERNAL(function) ||
        type_num_arguments(TREE_TYPE(function)) != (int)found->second.parameters.size())
        return nullptr;
    for (tree list = TYPE_ARG_TYPES(TREE_TYPE(function)); list; list = TREE_CHAIN(list))
        if (is_open_mpi_handle(TREE_VALUE(list)))
            return &found->second;
    return nullptr;
}

bool guards_itself(tree function)
{
    return DECL_EXTERNAL(function) && startswith(name_of(function).c_str(), "offload_ga_");
}

// The profiling names, so that tools which count the program's calls do not see ours.
tree address_of_query(const char *name)
{
    if (cgraph_node *known = cgraph_node::get_for_asmname(get_identifier(name)))
        return build_fold_addr_expr(known->decl);
    tree decl = build_fn_decl(name, build_varargs_function_type_list(integer_type_node, NULL_TREE));
    DECL_VISIBILITY_SPECIFIED(decl) = 1; // whatever -fvisibility says
    return build_fold_addr_expr(decl);
}

tree emit_queries()
{
    Data data;
    vector<void *> queries;
#define QUERY(name, ...) queries.push_back(data.point(address_of_query("PMPI_" #name)));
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

void guard_parameter(gcall *call, unsigned position, char letter, const string &site)
{
    tree pointer = gimple_call_arg(call, position);
    if (letter == '-' || integer_zerop(pointer))
        return;
    char item = TOLOWER(letter);
    tree size = size_int(item == 'i'   ? sizeof(int)
                         : item == 's' ? size_t{OFFLOAD_MPI_STATUS_BYTES}
                                       : sizeof(void *));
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
    return build_fold_addr_expr(builder.fill_slots(values));
}

// Requests are noted even if nothing is resident: something may be by the time that they complete.
void note_requests(gcall *call, tree description)
{
    tree result = result_of(call);
    Builder builder = Builder::after(call);
    builder.call(Entry::mpi_request, {description, pass_arguments(builder, call), result,
                                      gimple_call_arg(call, gimple_call_num_args(call) - 1)});
}

} // namespace

bool is_message_passing(tree function)
{
    return find_mpi_function(function) || guards_itself(function);
}

bool guard_mpi_call(gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    const MpiFunction *function = callee ? find_mpi_function(callee) : nullptr;
    if (!function)
        return callee && guards_itself(callee);
    if (gimple_call_num_args(call) != function->parameters.size()) { // called through a cast
        Builder::before(call).if_resident().call(Entry::call,
                                                 {null_pointer_node, site_literal(call)});
        return true;
    }
    string site = site_of(gimple_location(call)) + " (" + name_of(callee) + ")";
    for (unsigned k = 0; k < function->parameters.size(); k++)
        guard_parameter(call, k, function->parameters[k], site);
    if (function->kind == OFFLOAD_MPI_LOCAL)
        return true;

    tree description = describe(*function, site);
    char last = function->parameters.back();
    if (last != 'p') {
        Builder builder = Builder::before(call);
        if (function->kind < OFFLOAD_MPI_WAIT)
            builder = builder.if_resident();
        builder.call(Entry::mpi_call, {description, pass_arguments(builder, call)});
    }
    if (last == 'p' || last == 'q' || offload_mpi_ends_requests(function->kind))
        note_requests(call, description);
    return true;
}

} // namespace offload
