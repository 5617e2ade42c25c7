// Reads mpi.def, and finds out which MPI the file is written for.
#include "host/mpi_functions.h"

namespace offload {

namespace {

std::map<string, MpiFunction> make_mpi_table()
{
    std::map<string, MpiFunction> table;
#define MPI(names, kind, parameters)           \
    for (const string &name : words_of(names)) \
        table["MPI_" + name] = {OFFLOAD_MPI_##kind, parameters};
#define COLLECTIVE(name, kind, parameters) \
    MPI(name, kind, parameters)            \
    MPI(format("I%c%s", TOLOWER(*name), &name[1]), kind, parameters "q")
#include "host/mpi.def"
    return table;
}

bool includes_mpich;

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

} // namespace

offload_mpi_abi mpi_abi()
{
    return includes_mpich ? OFFLOAD_MPICH : OFFLOAD_OPEN_MPI;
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

void register_mpi(const char *plugin)
{
    register_callback(plugin, PLUGIN_FINISH_TYPE, look_for_mpich, nullptr);
}

bool is_message_passing(tree function)
{
    return find_mpi_function(function) || guards_itself(function);
}

} // namespace offload
