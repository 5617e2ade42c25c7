// The interface of the front ends for C and C++.  Other compilers load the plugin too, as does the
// link-time optimiser, so every symbol that we use from it is weak.
#ifndef OFFLOAD_C_FRONT_END_H
#define OFFLOAD_C_FRONT_END_H

#include "support/gcc.h"

#include "c-family/c-pragma.h"
#include "cpplib.h"
#include "langhooks.h"

// Internal to the preprocessor: the next tokens that it returns.
extern "C" void _cpp_push_token_context(cpp_reader *, cpp_hashnode *, const cpp_token *,
                                        unsigned); // NOLINT

#pragma weak _cpp_push_token_context
extern cpp_reader *parse_in __attribute__((weak));
extern decltype(c_register_pragma_with_expansion) c_register_pragma_with_expansion
    __attribute__((weak));
cpp_ttype pragma_lex(tree *, location_t *) __attribute__((weak));
extern decltype(lookup_name) lookup_name __attribute__((weak));
extern decltype(cpp_get_token_with_location) cpp_get_token_with_location __attribute__((weak));
extern decltype(cpp_define) cpp_define __attribute__((weak));
extern decltype(cpp_get_options) cpp_get_options __attribute__((weak));
extern decltype(cpp_get_callbacks) cpp_get_callbacks __attribute__((weak));
extern decltype(cpp_get_deps) cpp_get_deps __attribute__((weak));
extern unsigned char in_statement __attribute__((weak)); // 1 is set within a switch
extern decltype(add_stmt) add_stmt __attribute__((weak));
void keep_next_level(bool) __attribute__((weak));    // the next scope gets a BIND_EXPR
void retrofit_lang_decl(tree) __attribute__((weak)); // gives it what C++ expects of a function
void deps_add_dep(mkdeps *, const char *) __attribute__((weak));

namespace offload {

// ---- tokens.cc ----

// The number in a wrapper that stands for no directive, and only takes `GCC unroll` and the like.
enum { CARRIER = INT_MAX };

bool is_word(const cpp_token &token, const char *word);

// `while (__offload_mark(number))`
vector<cpp_token> wrapper_tokens(int number, location_t location);

// The same, for a block, which may hold a break from the statement around it.
vector<cpp_token> block_wrapper_tokens(int number, location_t location);

// The preprocessor returns these next.
void push_tokens(cpp_reader *reader, vector<cpp_token> tokens);

void allow_loop_pragmas_first(cpp_reader *reader);

// ---- attach.cc ----

// The `for` loop that the statement is, in braces or not; or null.
tree sole_for_loop(tree body);

// ---- cxx.cc ----

// Notes that the directive stands before the statement that the parser reads next.
void open_directive(int number);

// Notes where those statements end.  A template needs that before it is instantiated.
void close_directives(tree function);

// ---- dependency.cc ----

void depend_on_plugin(cpp_reader *reader);

} // namespace offload

#endif
