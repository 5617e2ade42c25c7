// The plugin's arguments, and small helpers that every stage uses.
#ifndef OFFLOAD_SUPPORT_H
#define OFFLOAD_SUPPORT_H

#include "offload_guard_abi.h"
#include "support/gcc.h"

namespace offload {

struct Options {
    bool report = false;
    bool automatic = false;
    bool openmp = false, openacc = false; // their constructs become regions
    bool warns = true;                    // of a marked loop that stays on the host
    vector<int> architectures;            // 90 for sm_90
    string keep;                          // a directory, or empty
};

extern Options options;

// Why something cannot be done, in words for the user.
struct Diagnostic {
    location_t location;
    string what;
    string remedy = "";
    enum Kind {
        limit,      // the loop does what regions cannot
        dependence, // its iterations need each other, so the loops inside it are tried
        misuse      // a clause contradicts it, which is an error
    } kind = limit;
};

using MaybeDiagnostic = std::optional<Diagnostic>; // empty on success

// What a stage makes, or why it cannot.
template <class Made> struct Expected {
    Expected(Made made) : value(std::move(made)) {}       // NOLINT(google-explicit-constructor)
    Expected(Diagnostic why) : problem(std::move(why)) {} // NOLINT(google-explicit-constructor)

    Made value = {};
    MaybeDiagnostic problem;
};

string format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

// In the quotes that GCC's diagnostics use.
string quoted(const string &name);

// Whether the program's own function has a body here that calls are sure to reach.
bool has_body(tree function);

inline bool starts_with(const string &text, const char *prefix)
{
    return text.rfind(prefix, 0) == 0;
}

// Splits at spaces.
vector<string> words_of(const string &text);

// Whether the function is a system library's or GCC's, and not the program's own.
bool is_system_function(tree function);

// As the source spells it.  A function of a C++ library's gets its scope, so that
// std::remove is not taken for the C library's.
string name_of(tree decl);

// Whether the function has C++ linkage.
bool is_mangled(tree function);

// A variable's DECL_UID when it was parsed.  GCC copies the body of a constructor afterwards.
unsigned source_uid(const_tree decl);

// Passes it on to the copies that GCC makes when it outlines a construct, which name no origin.
void pin_source_uid(tree variable);

// For the object to hold: as __FILE__ would spell it, or the debug information.  So
// -ffile-prefix-map keeps the build's folder out.
string file_of(location_t location);
string debug_file_of(const expanded_location &where);

// "file:line"
string site_of(location_t location);

template <class Container, class Item> bool contains(const Container &items, const Item &item)
{
    return std::find(items.begin(), items.end(), item) != items.end();
}

template <class Container, class Test> bool any_of(const Container &items, Test test)
{
    return std::any_of(items.begin(), items.end(), test);
}

template <class Container, class Test> bool all_of(const Container &items, Test test)
{
    return std::all_of(items.begin(), items.end(), test);
}

template <class Item, class Test> void erase_if(vector<Item> &items, Test test)
{
    items.erase(std::remove_if(items.begin(), items.end(), test), items.end());
}

} // namespace offload

#endif
