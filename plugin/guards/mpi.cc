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

bool includes_mpich;

offload_mpi_abi abi()
{
    return includes_mpich ? OFFLOAD_MPICH : OFFLOAD_OPEN_MPI;
}

// MPICH's handles are plain ints, as are those of stubs that stand in for MPI.  Its status is part
// of its binary interface, and shows also in source that has been preprocessed.
void look_for_mpich(void *parsed, void * /*unused*/)
{
    tree type = static_cast<tree>(parsed);
    if (!type || TREE_CODE(type) != RECORD_TYPE || !TYPE_NAME(type) ||
        !id_equal(TYPE_IDENTIFIER(type), "MPI_Status"))
        return;
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
        includes_mpich |= DECL_NAME(field) && id_equal(DECL_NAME(field), "count_hi_and_cancelled");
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
        if (includes_mpich || is_open_mpi_handle(TREE_VALUE(list)))
            return &found->second;
    return nullptr;
}

bool guards_itself(tree function)
{
    return DECL_EXTERNAL(function) && startswith(name_of(function).c_str(), "offload_ga_");
}

enum class Libraries { ALL, OPEN_MPI, MPI_4 };

// The profiling names, so that tools which count the program's calls do not see ours.
tree address_of_query(const char *name, Libraries libraries)
{
    if (libraries == Libraries::OPEN_MPI && abi() != OFFLOAD_OPEN_MPI)
        return NULL_TREE;
    if (cgraph_node *known = cgraph_node::get_for_asmname(get_identifier(name)))
        return build_fold_addr_expr(known->decl);
    tree decl = build_fn_decl(name, build_varargs_function_type_list(integer_type_node, NULL_TREE));
    DECL_VISIBILITY_SPECIFIED(decl) = 1; // whatever -fvisibility says
    if (libraries == Libraries::MPI_4)
        declare_weak(decl);
    return build_fold_addr_expr(decl);
}

tree emit_queries()
{
    Data data;
    offload_mpi_queries queries = {};
    queries.abi = abi();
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
           : item == 's' ? offload_mpi_constant(abi(), OFFLOAD_MPI_STATUS_BYTES)
           : item == 'a' ? sizeof(void *)
                         : offload_mpi_constant(abi(), OFFLOAD_MPI_HANDLE_BYTES);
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

// The runtime could not otherwise tell that an MPI is linked in statically.
void announce_other_call(gcall *call, tree callee)
{
    if (DECL_EXTERNAL(callee) && startswith(name_of(callee).c_str(), "MPI_") && !effects_of(call))
        Builder::before(call).call(Entry::mpi_call, {null_pointer_node, null_pointer_node});
}

} // namespace

void register_mpi(const char *plugin)
{
    register_callback(plugin, PLUGIN_FINISH_TYPE, look_for_mpich, nullptr);
}

bool is_message_passing(tree function)
{
    return find_mpi_function(function) || guards_itself(function);
}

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
