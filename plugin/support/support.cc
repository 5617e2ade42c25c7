// Small helpers that every stage uses.
#include "support/support.h"

#include "file-prefix-map.h"
#include "intl.h"

namespace offload {

Options options;

string format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text;
    if (vasprintf(&text, pattern, arguments) < 0) // GCC's xvasprintf does not know %zu
        xmalloc_failed(0);
    va_end(arguments);
    string result = text;
    free(text);
    return result;
}

string quoted(const string &name)
{
    return open_quote + name + close_quote;
}

string name_of(tree decl)
{
    if (!decl || !DECL_P(decl) || !DECL_NAME(decl))
        return "";
    string name = IDENTIFIER_POINTER(DECL_NAME(decl));
    return name.substr(0, name.find('.')); // GCC's own copies have suffixes
}

string file_of(location_t location)
{
    const char *file = expand_location(location).file;
    return remap_macro_filename(file ? file : main_input_filename);
}

string debug_file_of(const expanded_location &where)
{
    return remap_debug_filename(where.file);
}

string site_of(location_t location)
{
    return format("%s:%d", file_of(location).c_str(), expand_location(location).line);
}

bool has_body(tree function)
{
    cgraph_node *node = cgraph_node::get(function);
    return node && node->has_gimple_body_p() && !DECL_WEAK(function) &&
           DECL_STRUCT_FUNCTION(function) && gimple_in_ssa_p(DECL_STRUCT_FUNCTION(function));
}

vector<string> words_of(const string &text)
{
    vector<string> words;
    for (size_t at = 0, end; at < text.size(); at = end + 1) {
        end = std::min(text.find(' ', at), text.size());
        words.push_back(text.substr(at, end - at));
    }
    return words;
}

bool is_system_function(tree function)
{
    return DECL_EXTERNAL(function) &&
           (fndecl_built_in_p(function) || DECL_IN_SYSTEM_HEADER(function));
}

} // namespace offload
