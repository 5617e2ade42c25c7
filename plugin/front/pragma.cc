// Parses `#pragma offload`.
//
// A plugin cannot ask the parser for "the next statement".  So the handler feeds it the tokens
// `while (__offload_mark(N))`, which take that statement as their body wherever one may stand.
// attach.cc takes the wrapper off again.  For C++, cxx.cc makes the wrapper.
#include "front/c_front_end.h"
#include "front/directive.h"

namespace offload {

const char marker_name[] = "__offload_mark";

namespace {

enum { MAX_COLLAPSE = 64, MAX_CLAUSE_VARIABLES = 256 };

std::deque<Directive> directives;

class ClauseParser {
public:
    explicit ClauseParser(Directive &directive) : directive(directive) { advance(); }

    void parse()
    {
        while (type != CPP_EOF && clause())
            accept(CPP_COMMA);
        while (type != CPP_EOF)
            advance();
    }

private:
    Directive &directive;
    cpp_ttype type = CPP_EOF;
    tree token = NULL_TREE;
    location_t location = UNKNOWN_LOCATION;
    std::set<string> given;

    void advance()
    {
        type = pragma_lex(&token, &location);
        if (type == CPP_EOF || from_macro_expansion_at(location) ||
            LOCATION_LINE(location) < LOCATION_LINE(directive.location))
            location = directive.location;
    }

    bool accept(cpp_ttype wanted)
    {
        if (type != wanted)
            return false;
        advance();
        return true;
    }

    bool accept(const char *word)
    {
        return type == CPP_NAME && strcasecmp(IDENTIFIER_POINTER(token), word) == 0 &&
               accept(CPP_NAME);
    }

    bool fail(const char *wanted) const
    {
        error_at(location, "expected %s in %<#pragma offload%>", wanted);
        return false;
    }

    bool expect(cpp_ttype wanted, const char *spelling)
    {
        return accept(wanted) || fail(quoted(spelling).c_str());
    }

    bool arguments(bool (ClauseParser::*inside)())
    {
        return expect(CPP_OPEN_PAREN, "(") && (this->*inside)() && expect(CPP_CLOSE_PAREN, ")");
    }

    bool is_first(const char *name)
    {
        if (given.insert(name).second)
            return true;
        error_at(location, "%<#pragma offload%> has more than one %qs clause", name);
        return false;
    }

    bool clause()
    {
        if (accept("device"))
            return is_first("device") && arguments(&ClauseParser::device);
        directive.has_loop_clause = true;
        if (accept("collapse"))
            return is_first("collapse") && arguments(&ClauseParser::collapse);
        if (accept("independent"))
            return directive.is_independent = is_first("independent");
        if (accept("reduction"))
            return arguments(&ClauseParser::reduction);
        if (accept("private"))
            return arguments(&ClauseParser::privates);
        if (type != CPP_NAME)
            return fail("a clause");
        error_at(location, "%qE is not a clause of %<#pragma offload%>", token);
        inform(location,
               "the clauses are %<collapse%>, %<independent%>, %<reduction%>, %<private%> and "
               "%<device%>; data needs none");
        return false;
    }

    bool device()
    {
        static const char *const names[] = {"auto", "gpu", "cpu", "hybrid"};
        for (offload_device choice : {OFFLOAD_AUTO, OFFLOAD_GPU, OFFLOAD_CPU, OFFLOAD_HYBRID})
            if (accept(names[choice])) {
                directive.device = choice;
                return true;
            }
        return fail("auto, gpu, cpu or hybrid");
    }

    bool collapse()
    {
        tree count = type == CPP_NAME ? lookup_name(token) : type == CPP_NUMBER ? token : NULL_TREE;
        if (count && (TREE_CODE(count) == CONST_DECL ||
                      (lang_GNU_CXX() && VAR_P(count) && TREE_READONLY(count))))
            count = DECL_INITIAL(count);
        if (!count || !tree_fits_shwi_p(count) || tree_to_shwi(count) < 1 ||
            tree_to_shwi(count) > MAX_COLLAPSE)
            return fail("a number of loops from 1 to 64");
        directive.collapse = (int)tree_to_shwi(count);
        advance();
        return true;
    }

    std::optional<offload_combiner> combiner()
    {
        static const std::pair<cpp_ttype, offload_combiner> symbols[] = {
            {CPP_PLUS, OFFLOAD_SUM},    {CPP_MINUS, OFFLOAD_SUM}, {CPP_MULT, OFFLOAD_PRODUCT},
            {CPP_AND, OFFLOAD_BIT_AND}, {CPP_OR, OFFLOAD_BIT_OR}, {CPP_XOR, OFFLOAD_BIT_XOR},
            {CPP_AND_AND, OFFLOAD_ALL}, {CPP_OR_OR, OFFLOAD_ANY}};
        for (auto [symbol, meaning] : symbols)
            if (accept(symbol))
                return meaning;
        if (accept("min"))
            return OFFLOAD_MIN;
        if (accept("max"))
            return OFFLOAD_MAX;
        return {};
    }

    bool reduction()
    {
        auto op = combiner();
        if (!op)
            return fail("one of + - * min max & | ^ && ||");
        return expect(CPP_COLON, ":") && variables(directive.reductions, *op);
    }

    bool privates() { return variables(directive.privates, OFFLOAD_LAST); }

    // In a template, a type may have no size yet.
    static bool has_fixed_size(tree type)
    {
        if (lang_GNU_CXX() && (!type || (type != error_mark_node && !TYPE_SIZE(type))))
            return true;
        return type != error_mark_node && int_size_in_bytes(type) >= 0;
    }

    bool is_fit_for_clause(tree decl) const
    {
        auto same = [&](const ClauseVariable &other) { return other.uid == DECL_UID(decl); };
        if (!decl || decl == error_mark_node)
            error_at(location, "%qE in %<#pragma offload%> is not declared", token);
        else if (!VAR_P(decl) && TREE_CODE(decl) != PARM_DECL)
            error_at(location, "%qE in %<#pragma offload%> is not a variable", token);
        else if (!has_fixed_size(TREE_TYPE(decl)))
            error_at(location, "%qE in %<#pragma offload%> does not have a fixed size", token);
        else if (any_of(directive.reductions, same) || any_of(directive.privates, same))
            error_at(location, "%qE appears twice in the clauses of %<#pragma offload%>", token);
        else if (directive.reductions.size() + directive.privates.size() == MAX_CLAUSE_VARIABLES)
            error_at(location, "%<#pragma offload%> names more than %d variables",
                     MAX_CLAUSE_VARIABLES);
        else
            return true;
        return false;
    }

    bool variables(vector<ClauseVariable> &list, offload_combiner op)
    {
        do {
            if (type != CPP_NAME)
                return fail("a variable");
            tree decl = lookup_name(token);
            if (!is_fit_for_clause(decl))
                return false;
            list.push_back({DECL_UID(decl), name_of(decl), op, DECL_SOURCE_LOCATION(decl)});
            advance();
        } while (accept(CPP_COMMA));
        return true;
    }
};

// The token after the directive, with macros expanded.
cpp_token next_token(cpp_reader *reader)
{
    for (;;) {
        location_t location;
        cpp_token token = *cpp_get_token_with_location(reader, &location);
        token.src_loc = location;
        token.flags |= NO_EXPAND;
        if (token.type != CPP_PADDING)
            return token;
    }
}

bool is_in_function(const Directive &directive)
{
    if (!current_function_decl)
        error_at(directive.location,
                 "%<#pragma offload%> must stand before a statement, inside a function");
    return current_function_decl;
}

// Whether the directive may stand before a statement that starts with this token.
bool check_position(Directive &directive, const cpp_token &next)
{
    bool before_block =
        next.type == CPP_OPEN_BRACE || is_word(next, "while") || is_word(next, "do");
    // Another pragma, such as `GCC unroll`, can only be followed by a loop.
    directive.precedes_for = is_word(next, "for") || next.type == CPP_PRAGMA;
    return is_in_function(directive) && check_statement(directive, before_block);
}

void handle_pragma(cpp_reader *reader)
{
    directives.push_back({input_location});
    Directive &directive = directives.back();
    ClauseParser(directive).parse();
    if (lang_GNU_CXX()) {
        if (is_in_function(directive))
            open_directive((int)directives.size() - 1);
        return;
    }
    cpp_token next = next_token(reader);

    // In the statement's own place, the wrapper draws nothing from -Wmisleading-indentation or
    // -Wmultistatement-macros.
    vector<cpp_token> tokens;
    if (check_position(directive, next))
        tokens = (next.type == CPP_OPEN_BRACE ? block_wrapper_tokens : wrapper_tokens)(
            (int)directives.size() - 1, next.src_loc);
    tokens.push_back(next);
    push_tokens(reader, std::move(tokens));
}

void define_macro()
{
    if (!cpp_get_options(parse_in)->preprocessed)
        cpp_define(parse_in, "__OFFLOAD__=1");
}

void on_pragmas(void * /*unused*/, void * /*unused*/)
{
    // With -E -fdirectives-only, GCC drops the pragmas that it knows, and copies the others.
    if (!flag_preprocess_only || !cpp_get_options(parse_in)->directives_only)
        for (const char *name : {"offload", "Offload", "OFFLOAD"})
            c_register_pragma_with_expansion(nullptr, name, handle_pragma);
    // A precompiled header has none of our records of its loops, so GCC must read the text.
    cpp_get_callbacks(parse_in)->valid_pch = nullptr;
    if (!cpp_get_options(parse_in)->preprocessed)
        depend_on_plugin(parse_in);
    if (flag_preprocess_only)
        define_macro();
    else
        allow_loop_pragmas_first(parse_in);
}

// Not called under -E.
void on_start(void * /*unused*/, void * /*unused*/)
{
    if (TYPE_PRECISION(ptr_type_node) != 64)
        fatal_error(UNKNOWN_LOCATION, "the offload plugin needs 64-bit pointers");
    tree type = build_function_type_list(integer_type_node, integer_type_node, NULL_TREE);
    tree marker = add_builtin_function(marker_name, type, 0, NOT_BUILT_IN, nullptr, NULL_TREE);
    set_call_expr_flags(marker, ECF_NOTHROW | ECF_LEAF);
    define_macro(); // no sooner, since -g3 records it in tables that are made only now
}

void on_function(void *function, void * /*unused*/)
{
    wrap_directives((tree)function);
    attach_directives((tree)function);
}

void on_definition(void *function, void * /*unused*/)
{
    close_directives((tree)function);
}

} // namespace

Directive &directive_number(unsigned number)
{
    return directives.at(number);
}

unsigned count_directives()
{
    return directives.size();
}

void add_directive(const Directive &directive)
{
    directives.push_back(directive);
}

bool check_statement(const Directive &directive, bool is_block)
{
    if (!is_block && !directive.precedes_for)
        error_at(directive.location,
                 "%<#pragma offload%> must be followed by %<for%>, %<while%>, %<do%> or %<{%>");
    else if (is_block && directive.has_loop_clause)
        error_at(directive.location,
                 "only the %<device%> clause applies to a block; the others need a %<for%> loop");
    else
        return true;
    return false;
}

bool register_front_end(const char *plugin)
{
    if (!lang_GNU_C() && !lang_GNU_CXX())
        return false;
    if (lang_GNU_CXX())
        register_callback(plugin, PLUGIN_FINISH_PARSE_FUNCTION, on_definition, nullptr);
    register_callback(plugin, PLUGIN_PRAGMAS, on_pragmas, nullptr);
    register_callback(plugin, PLUGIN_START_UNIT, on_start, nullptr);
    register_callback(plugin, PLUGIN_PRE_GENERICIZE, on_function, nullptr);
    return true;
}

} // namespace offload
