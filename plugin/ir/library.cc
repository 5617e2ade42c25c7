// The table of library functions.
#include "ir/library.h"

namespace offload {

string library_name(tree function)
{
    string name = name_of(function);
    if (is_mangled(function))
        return name;
    name = name.substr(0, name.find(' ')); // a space keeps users from calling some built-ins
    if (name.rfind("__builtin_", 0) == 0)
        name.erase(0, strlen("__builtin_"));
    if (name.size() > 6 && name.rfind("__", 0) == 0 && name.substr(name.size() - 4) == "_chk")
        name = name.substr(2, name.size() - 6);
    return name;
}

static std::map<string, LibraryFunction> make_table()
{
    std::map<string, LibraryFunction> table;
    auto add = [&](const string &name, const string &device_name, const char *effects,
                   std::initializer_list<const char *> suffixes, bool device_has_suffix) {
        for (const char *suffix : suffixes)
            table[name + suffix] = {device_name + (device_has_suffix ? suffix : ""), effects};
    };
#define MATH(name, effects) add(#name, #name, effects, {"", "f"}, true);
#define OWN_MATH(name, effects) add(#name, "c_" #name, effects, {"", "f"}, false);
#define ALIAS(name, other) add(#name, #other, "", {"", "f"}, true);
#define OWN(name, device_name, effects) add(#name, "c_" device_name, effects, {""}, false);
#define CPU_ONLY(names, effects)               \
    for (const string &name : words_of(names)) \
        table[name] = {"", effects};
#define ATOMIC(name, device_name, effects) \
    add(#name, "c_" device_name, effects, {"_1", "_2", "_4", "_8"}, false);
#define FETCH(op)                                    \
    ATOMIC(__atomic_fetch_##op, "fetch_" #op, "a")   \
    ATOMIC(__sync_fetch_and_##op, "fetch_" #op, "a") \
    ATOMIC(__atomic_##op##_fetch, #op "_fetch", "a") \
    ATOMIC(__sync_##op##_and_fetch, #op "_fetch", "a")
#define ERRORS(kind, domain, range, names)                                       \
    for (const string &name : words_of(names))                                   \
        for (LibraryFunction * entry : {&table.at(name), &table.at(name + "f")}) \
            *entry = {entry->device_name, entry->effects, LibraryFunction::kind, (domain), (range)};
#include "ir/library.def"
    for (const auto &[name, function] : std::map(table))
        if (function.device_name == name && table.count(name + "f") && name != "lgamma" &&
            function.effects.empty())
            table[name + "l"] = {"", "", function.errors, function.has_domain_error,
                                 function.has_range_error};
    return table;
}

const LibraryFunction *find_library_function(const string &name)
{
    static const std::map<string, LibraryFunction> table = make_table();
    auto found = table.find(name);
    return found == table.end() ? nullptr : &found->second;
}

const LibraryFunction *print_function(const string &effects)
{
    static std::map<string, LibraryFunction> forms;
    return &forms.emplace(effects, LibraryFunction{"c_print", effects}).first->second;
}

bool has_hidden_state(const Value *value)
{
    return value->library && value->library->device_name.empty() && value->library->effects == "f";
}

bool is_print(const Value *value)
{
    return value->library && value->library->device_name == "c_print";
}

// Or a NaN, of which no function complains.
static bool is_never_negative(const Value *value, int depth = 0)
{
    enum { DEEPEST = 8 };
    auto holds = [&](const Value *arg) {
        return depth < DEEPEST && is_never_negative(arg, depth + 1);
    };
    if (value->op == Op::constant)
        return tree_expr_nonnegative_p(value->node);
    if (value->op == Op::convert)
        return is_real(value->args[0]->type) ? holds(value->args[0])
                                             : TYPE_UNSIGNED(value->args[0]->type);
    if (value->is(Op::binary, MULT_EXPR) && value->args[0] == value->args[1])
        return true;
    return value->is(Op::unary, ABS_EXPR) ||
           (value->op == Op::binary && (value->code == PLUS_EXPR || value->code == MULT_EXPR) &&
            all_of(value->args, holds));
}

bool may_set_errno(const Value *value)
{
    return flag_errno_math && value->op == Op::library && value->library->errors &&
           !(startswith(value->library->device_name.c_str(), "sqrt") &&
             is_never_negative(value->args[0]));
}

bool may_reach_errno(const Value *value)
{
    return may_set_errno(value) ||
           (flag_errno_math && value->op == Op::call &&
            !(flags_from_decl_or_type(value->node) & (ECF_CONST | ECF_PURE)));
}

static bool may_leave_domain(const Value *call)
{
    const char *name = call->library->device_name.c_str();
    if (startswith(name, "pow") && call->args[1]->op == Op::constant &&
        integer_valued_real_p(call->args[1]->node))
        return false;
    return call->library->has_domain_error &&
           !((startswith(name, "log") || startswith(name, "pow")) &&
             is_never_negative(call->args[0]));
}

bool mixes_math_errors(const Function &function)
{
    vector<Value *> calls = function.values();
    erase_if(calls, [](const Value *value) { return !may_reach_errno(value); });
    return any_of(calls,
                  [](const Value *call) { return !call->library || may_leave_domain(call); }) &&
           any_of(calls, [](const Value *call) {
               return !call->library || call->library->has_range_error;
           });
}

const LibraryFunction *primitive(const string &name, const char *effects)
{
    static std::map<string, LibraryFunction> known;
    return &known.emplace(name, LibraryFunction{"primitive_" + name, effects}).first->second;
}

// With no name, any.
bool is_primitive(const Value *value, const char *name)
{
    return value->op == Op::library &&
           (*name ? value->library->device_name == string("primitive_") + name
                  : startswith(value->library->device_name.c_str(), "primitive_"));
}

bool manages_heap(const Value *value)
{
    return is_primitive(value) && value->library->writes();
}

bool is_heap_call_of_program(const Value *value)
{
    return is_primitive(value, "realloc") || is_primitive(value, "free") ||
           is_primitive(value, "check_freed");
}

Value *make_heap(Function &function, const string &name)
{
    Value *heap = function.make(Op::local, ptr_type_node);
    heap->is_heap = true;
    heap->name = name;
    return heap;
}

const LibraryFunction *reserve_function()
{
    static const LibraryFunction reserve = {"reserve", "f"};
    return &reserve;
}

bool is_atomic(const Value *value)
{
    return value->op == Op::library &&
           (value->library->effect(0) == 'a' || value->library->device_name == "c_atomic_load");
}

bool orders_memory(const Value *value)
{
    if (!is_atomic(value) && !(value->library && value->library->device_name == "c_fence"))
        return false;
    bool has_two_orders = value->library->device_name == "c_atomic_compare_exchange";
    return library_name(value->node).rfind("__sync", 0) == 0 ||
           as_integer(value->args[value->args.size() - 1 - has_two_orders]) != __ATOMIC_RELAXED;
}

tree item_type(tree function, size_t parameter)
{
    tree item =
        TREE_TYPE(TREE_VALUE(chain_index((int)parameter, TYPE_ARG_TYPES(TREE_TYPE(function)))));
    string name = name_of(function);
    // The atomic builtins take a void pointer, and end in the size.
    if (VOID_TYPE_P(item))
        return build_nonstandard_integer_type(
            BITS_PER_UNIT * (ISDIGIT(name.back()) ? name.back() - '0' : 1), true);
    return item;
}

} // namespace offload
