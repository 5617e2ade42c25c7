// Reads effects.def.
#include "host/effects.h"

#include "host/mpi_functions.h"
#include "ir/library.h"

namespace offload {

string symbol_of(tree function)
{
    if (is_mangled(function))
        return IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function));
    string name = name_of(function);
    if (DECL_ASSEMBLER_NAME_SET_P(function) &&
        *IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function)) == '*')
        name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function)) + 1;
    for (const char *prefix : {"__builtin_", "__isoc99_", "__isoc23_"})
        if (name.rfind(prefix, 0) == 0)
            name.erase(0, strlen(prefix));
    return name;
}

namespace {

Effects parse(const string &text)
{
    Effects effects;
    for (const string &word : words_of(text)) {
        Effect effect = {word[0], ISDIGIT(word[1]) ? word[1] - '0' : OFFLOAD_NONE, {}};
        if (size_t count = word.find('#'); count != string::npos)
            effect.unit = atol(&word[count + 1]);
        for (size_t at = 3; at < word.size() && word[at - 1] == ':'; at += 2)
            effect.factors.push_back(word[at] - '0');
        effects.list.push_back(effect);
    }
    return effects;
}

std::map<string, Effects> make_table()
{
    std::map<string, Effects> table;
#define EFFECTS(names, effects)                \
    for (const string &name : words_of(names)) \
        table[name] = parse(effects);
#define OPENMP_EFFECTS(names, effects) \
    if (options.openmp)                \
    EFFECTS(names, effects)
#define OPENACC_EFFECTS(names, effects) \
    if (options.openacc)                \
    EFFECTS(names, effects)
#include "host/effects.def"
    return table;
}

// The math functions and atomic builtins, from what regions know of them.
Effects derive(tree function, const string &name)
{
    if (name.rfind("__atomic_", 0) == 0 || name.rfind("__sync_", 0) == 0) {
        string bytes = "#" + name.substr(name.rfind('_') + 1); // as in __atomic_load_16
        bool has_expected = name.find("compare_exchange") != string::npos;
        return parse(!ISDIGIT(name.back()) ? "x"
                                           : "y w0" + bytes + (has_expected ? " w1" + bytes : ""));
    }
    Effects effects;
    if (const LibraryFunction *library = find_library_function(name)) {
        for (size_t k = 0; k < library->effects.size(); k++)
            if (library->effects[k] == 'w')
                effects.list.push_back({'w', (int)k, {}});
        return effects;
    }
    // What is left of the builtins that take no pointer: long double math and <fenv.h>.
    bool harmless = name != "abort" && name != "fork" && name.rfind("GOMP_", 0) != 0 &&
                    name.rfind("GOACC_", 0) != 0;
    for (tree parameter = TYPE_ARG_TYPES(TREE_TYPE(function)); parameter;
         parameter = TREE_CHAIN(parameter))
        harmless &= !POINTER_TYPE_P(TREE_VALUE(parameter));
    return parse(harmless && fndecl_built_in_p(function) && !stdarg_p(TREE_TYPE(function)) ? ""
                                                                                           : "x");
}

std::optional<Effects> library_effects(tree function)
{
    static std::map<string, Effects> table = make_table();
    string name = symbol_of(function);
    if (!is_system_function(function) && name.rfind("offload_", 0) != 0 &&
        name.rfind("MPI_", 0) != 0)
        return {};
    if (!table.count(name))
        table[name] = derive(function, name);
    if (any_of(table[name].list, [](const Effect &effect) { return effect.kind == 'x'; }))
        return {};
    return table[name];
}

} // namespace

std::optional<Effects> effects_of(const gcall *call)
{
    tree function = gimple_call_fndecl(call);
    if (!function || !DECL_EXTERNAL(function))
        return {};
    if (is_message_passing(function))
        return Effects{}; // guard_mpi_call adds the guards
    std::optional<Effects> known = library_effects(function);
    return known ? known : promised_effects(call);
}

std::optional<Effects> effects_of(tree function)
{
    if (!DECL_EXTERNAL(function))
        return {};
    if (is_message_passing(function) ||
        lookup_attribute("offload_arguments_only", DECL_ATTRIBUTES(function)))
        return Effects{};
    return library_effects(function);
}

bool may_run_on_device(const gcall *call)
{
    tree size = gimple_call_num_args(call) >= 3 ? gimple_call_arg(call, 2) : integer_zero_node;
    return !tree_fits_uhwi_p(size) || tree_to_uhwi(size) >= OFFLOAD_SMALLEST_GLUE;
}

} // namespace offload
