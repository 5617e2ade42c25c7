// Feeds the parser tokens that are not in the source.
#include "front/c_front_end.h"
#include "front/directive.h"

namespace offload {
namespace {

cpp_token make_token(cpp_ttype type, location_t location, const char *text = nullptr)
{
    cpp_token token = {};
    token.type = type;
    token.src_loc = location;
    if (type == CPP_NAME) {
        token.val.node.node = CPP_HASHNODE(GCC_IDENT_TO_HT_IDENT(get_identifier(text)));
        token.val.node.spelling = token.val.node.node;
        token.flags = NO_EXPAND;
    } else if (type == CPP_NUMBER) {
        token.val.str = {(unsigned)strlen(text), (const unsigned char *)xstrdup(text)};
    }
    return token;
}

bool is_loop_pragma(const cpp_token &token)
{
    return token.type == CPP_PRAGMA &&
           (token.val.pragma == PRAGMA_UNROLL || token.val.pragma == PRAGMA_IVDEP);
}

// Whether the token starts a pragma that may be ours, itself or through macros.
bool may_start_directive(const cpp_token *token)
{
    if (token->type == CPP_PRAGMA)
        return token->val.pragma >= PRAGMA_FIRST_EXTERNAL;
    std::set<const cpp_hashnode *> seen;
    while (token->type == CPP_NAME && cpp_user_macro_p(token->val.node.node) &&
           token->val.node.node->value.macro->count && seen.insert(token->val.node.node).second)
        token = token->val.node.node->value.macro->exp.tokens;
    return is_word(*token, "_Pragma");
}

decltype(cpp_callbacks::line_change) next_line_hook;

// After `GCC unroll` or `GCC ivdep` the parser wants a loop at once, and would never reach our
// handler.  So it gets one: a wrapper, before the line's first token.
void on_line(cpp_reader *reader, const cpp_token *first, int in_macro_arguments)
{
    static bool wants_loop;
    next_line_hook(reader, first, in_macro_arguments);
    if (in_macro_arguments || !std::exchange(wants_loop, is_loop_pragma(*first)) ||
        !may_start_directive(first))
        return;
    vector<cpp_token> tokens = wrapper_tokens(CARRIER, first->src_loc);
    tokens.push_back(*first);
    *const_cast<cpp_token *>(first) = tokens.front();
    push_tokens(reader, {tokens.begin() + 1, tokens.end()});
}

} // namespace

bool is_word(const cpp_token &token, const char *word)
{
    return token.type == CPP_NAME &&
           strcmp((const char *)NODE_NAME(token.val.node.node), word) == 0;
}

vector<cpp_token> wrapper_tokens(int number, location_t location)
{
    return {make_token(CPP_NAME, location, "while"),
            make_token(CPP_OPEN_PAREN, location),
            make_token(CPP_NAME, location, marker_name),
            make_token(CPP_OPEN_PAREN, location),
            make_token(CPP_NUMBER, location, format("%d", number).c_str()),
            make_token(CPP_CLOSE_PAREN, location),
            make_token(CPP_CLOSE_PAREN, location)};
}

// The parser takes such a break for the wrapper's, and drops what follows a switch that seems never
// to end.  So it is shown one: `while (__extension__({ break; }), __offload_mark(number))`.
vector<cpp_token> block_wrapper_tokens(int number, location_t location)
{
    vector<cpp_token> tokens = wrapper_tokens(number, location);
    if (in_statement & 1)
        tokens.insert(tokens.begin() + 2,
                      {make_token(CPP_NAME, location, "__extension__"),
                       make_token(CPP_OPEN_PAREN, location), make_token(CPP_OPEN_BRACE, location),
                       make_token(CPP_NAME, location, "break"), make_token(CPP_SEMICOLON, location),
                       make_token(CPP_CLOSE_BRACE, location), make_token(CPP_CLOSE_PAREN, location),
                       make_token(CPP_COMMA, location)});
    return tokens;
}

void push_tokens(cpp_reader *reader, vector<cpp_token> tokens)
{
    static std::deque<vector<cpp_token>> kept; // the preprocessor reads them later
    kept.push_back(std::move(tokens));
    _cpp_push_token_context(reader, nullptr, kept.back().data(), kept.back().size());
}

void allow_loop_pragmas_first(cpp_reader *reader)
{
    next_line_hook = std::exchange(cpp_get_callbacks(reader)->line_change, on_line);
}

} // namespace offload
