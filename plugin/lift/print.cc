// Lifts printf and its relatives into calls of one library function, whose arguments are words:
//
//     printf("%d %.3s\n", i, name)    =>    print(0, "%d %.3s\n", i, name, 3)
//
// The first is the stream, or 0 for stdout.  A string whose characters must be taken along is
// followed by the most that count.  A literal outlives the region, so its address is enough.
#include "ir/library.h"
#include "lift/lifter.h"

namespace offload {
namespace {

constexpr int NO_STREAM = -1, UNLIMITED = -1, FROM_ARGUMENT = -2, NOT_A_STRING = -3;

struct Form {
    int stream;         // the argument that gives it
    const char *format; // null if the first argument after the stream is one
};

const std::map<string, Form> forms = {{"printf", {NO_STREAM, nullptr}},
                                      {"fprintf", {0, nullptr}},
                                      {"puts", {NO_STREAM, "%s\n"}},
                                      {"putchar", {NO_STREAM, "%c"}},
                                      {"fputs", {1, "%s"}},
                                      {"fputc", {1, "%c"}},
                                      {"putc", {1, "%c"}},
                                      {"fflush", {0, nullptr}},
                                      {"fwrite", {3, "%s"}}}; // only as GCC makes it of fputs

// For each argument that the format takes, its precision if it is a string.  Nothing if the format
// writes to memory, has wide strings or numbers its arguments.
std::optional<vector<int>> read_format(const char *at)
{
    vector<int> precisions;
    while ((at = strchr(at, '%'))) {
        string options(at + 1, strspn(at + 1, "#0- +'I123456789.*$hlLqjzZt"));
        at += 1 + options.size();
        size_t dot = options.find('.');
        if (!*at || strchr("nS", *at) || contains(options, '$') ||
            (*at == 's' && contains(options, 'l')))
            return {};
        precisions.insert(precisions.end(), std::count(options.begin(), options.end(), '*'),
                          NOT_A_STRING);
        if (*at == 's')
            precisions.push_back(dot == string::npos ? UNLIMITED
                                 : options[dot + 1] == '*'
                                     ? FROM_ARGUMENT
                                     : (int)strtol(&options[dot + 1], nullptr, 10));
        else if (*at != '%' && *at != 'm')
            precisions.push_back(NOT_A_STRING);
        at++;
    }
    return precisions;
}

const char *literal_at(const Value *address)
{
    tree object = object_of(address);
    return object && TREE_CODE(object) == STRING_CST ? TREE_STRING_POINTER(object) : nullptr;
}

} // namespace

bool Lifter::print(gcall *statement, const string &name)
{
    if (!forms.count(name) || (source && source->standing != Standing::marked))
        return false;
    Form form = forms.at(name);
    vector<tree> given;
    for (unsigned k = 0; k < gimple_call_num_args(statement); k++)
        if ((int)k != form.stream)
            given.push_back(gimple_call_arg(statement, k));
    if (name == "fwrite") {
        const char *text = c_getstr(given[0]);
        if (!text || !integer_onep(given[1]) || !tree_fits_uhwi_p(given[2]) ||
            tree_to_uhwi(given[2]) != strlen(text))
            return false;
        given.resize(1);
    }
    if (form.format)
        given.insert(given.begin(), build_string_literal(strlen(form.format) + 1, form.format));

    vector<Value *> args = {
        form.stream == NO_STREAM
            ? size(0)
            : convert(operand(gimple_call_arg(statement, form.stream)), size_type())};
    if (given.empty()) // fflush
        args.push_back(size(0));
    string effects = "f";
    std::optional<vector<int>> precisions;
    for (size_t k = 0; k < given.size(); k++) {
        Value *value = operand(given[k]);
        const char *literal = c_getstr(given[k]) ? c_getstr(given[k]) : literal_at(value);
        if (k == 0 && literal)
            precisions = read_format(literal);
        bool unreadable = k > 0 && is_pointer(value->type) && !precisions;
        if (!value->type || is_complex(value->type) || unreadable || k >= OFFLOAD_MAX_PRINTED) {
            opaque(NULL_TREE, "this format or argument of " + quoted(name), true);
            return true;
        }
        int precision = k == 0                                  ? UNLIMITED
                        : precisions && k <= precisions->size() ? (*precisions)[k - 1]
                                                                : NOT_A_STRING;
        if (precision == NOT_A_STRING || literal || !is_pointer(value->type)) {
            args.push_back(is_real(value->type)
                               ? emit(Op::bitcast, size_type(), {convert(value, double_type_node)})
                               : convert(value, size_type()));
            effects += '-';
        } else {
            args.insert(args.end(),
                        {value, precision == FROM_ARGUMENT ? args.back() : size(precision)});
            effects += "s-";
        }
    }
    emit(Op::library, NULL_TREE, args)->library = print_function(effects);
    if (tree target = gimple_call_lhs(statement))
        frame->names[target] = opaque(TREE_TYPE(target), "using the value of " + quoted(name));
    if (tree target = gimple_call_lhs(statement); target && TREE_CODE(target) != SSA_NAME)
        store(target, frame->names[target]);
    return true;
}

} // namespace offload
