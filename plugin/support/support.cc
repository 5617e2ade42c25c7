// Small helpers that every stage uses.
#include "support/support.h"

#include "file-prefix-map.h"
#include "intl.h"
#include "langhooks.h"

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

static const char SOURCE_UID[] = "offload source uid";

unsigned source_uid(const_tree decl)
{
    tree pinned = lookup_attribute(SOURCE_UID, DECL_ATTRIBUTES(decl));
    return pinned ? tree_to_uhwi(TREE_VALUE(TREE_VALUE(pinned))) : DECL_UID(DECL_ORIGIN(decl));
}

void pin_source_uid(tree variable)
{
    if (lookup_attribute(SOURCE_UID, DECL_ATTRIBUTES(variable)))
        return;
    tree uid = build_tree_list(NULL_TREE, build_int_cst(unsigned_type_node, source_uid(variable)));
    DECL_ATTRIBUTES(variable) =
        tree_cons(get_identifier(SOURCE_UID), uid, DECL_ATTRIBUTES(variable));
}

bool is_mangled(tree function)
{
    return TREE_CODE(function) == FUNCTION_DECL && lang_GNU_CXX() &&
           startswith(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function)), "_Z");
}

static string scope_of(tree decl)
{
    tree scope = DECL_CONTEXT(decl);
    tree name = !scope                               ? NULL_TREE
                : TYPE_P(scope)                      ? TYPE_IDENTIFIER(scope)
                : TREE_CODE(scope) == NAMESPACE_DECL ? DECL_NAME(scope)
                                                     : NULL_TREE;
    return name && !id_equal(name, "::") ? IDENTIFIER_POINTER(name) : "";
}

string name_of(tree decl)
{
    if (!decl || !DECL_P(decl) || !DECL_NAME(decl))
        return "";
    string name = IDENTIFIER_POINTER(DECL_NAME(decl));
    name = name.substr(0, name.find('.')); // GCC's own copies have suffixes
    if (!is_mangled(decl))
        return name;
    if (DECL_CXX_CONSTRUCTOR_P(decl) || DECL_CXX_DESTRUCTOR_P(decl))
        name = (DECL_CXX_DESTRUCTOR_P(decl) ? "~" : "") + scope_of(decl);
    return is_system_function(decl) ? scope_of(decl) + "::" + name : name;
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
    // All definitions of one of C++'s inline functions mean the same.
    return node && node->has_gimple_body_p() && (!DECL_WEAK(function) || DECL_COMDAT(function)) &&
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

// What the compiler declares by itself, for C++'s expressions and statements.
static bool is_language_support(tree function)
{
    return DECL_IS_REPLACEABLE_OPERATOR(function) ||
           (DECL_ARTIFICIAL(function) && DECL_NAME(function) &&
            startswith(IDENTIFIER_POINTER(DECL_NAME(function)), "__cxa_"));
}

bool is_system_function(tree function)
{
    return DECL_EXTERNAL(function) &&
           (fndecl_built_in_p(function) || DECL_IN_SYSTEM_HEADER(function) ||
            is_language_support(function));
}

} // namespace offload
