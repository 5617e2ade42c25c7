// Lifts <ctype.h> into loads from the runtime's copy of the locale's tables.  glibc's macros ask a
// locator for a table, and index it themselves.
#include "lift/lifter.h"
#include "support/runtime.h"

namespace offload {

Value *Lifter::library_state_at(size_t bytes)
{
    return offset(variable_address(library_state()), size((int64_t)bytes));
}

bool Lifter::character_function(gcall *statement, const string &name)
{
    static const std::map<string, int> classes = {
        {"isalnum", _ISalnum}, {"isalpha", _ISalpha}, {"isblank", _ISblank},
        {"iscntrl", _IScntrl}, {"isdigit", _ISdigit}, {"isgraph", _ISgraph},
        {"islower", _ISlower}, {"isprint", _ISprint}, {"ispunct", _ISpunct},
        {"isspace", _ISspace}, {"isupper", _ISupper}, {"isxdigit", _ISxdigit}};
    bool is_locator = gimple_call_num_args(statement) == 0;
    bool is_class = is_locator ? name == "__ctype_b_loc" : classes.count(name);
    bool is_lower = name == (is_locator ? "__ctype_tolower_loc" : "tolower");
    if (!is_class && !is_lower && name != (is_locator ? "__ctype_toupper_loc" : "toupper"))
        return false;
    tree target = gimple_call_lhs(statement), integer = scalar_type(integer_type_node);
    tree item = is_class ? short_unsigned_type_node : integer_type_node;
    int64_t step = int_size_in_bytes(item);
    Value *table = library_state_at((is_class   ? offsetof(offload_library, classes)
                                     : is_lower ? offsetof(offload_library, lower)
                                                : offsetof(offload_library, upper)) -
                                    OFFLOAD_LEAST_CHARACTER * step);
    if (is_locator) {
        define(target, variable(table).local);
        return true;
    }
    auto look_up = [&](Value *index) {
        return load_at(offset(table, with(MULT_EXPR, convert(index, size_type()), step)), 0, item);
    };
    Value *character = convert(operand(gimple_call_arg(statement, 0)), integer);
    if (is_class) {
        define(target, with(BIT_AND_EXPR, convert(look_up(character), integer), classes.at(name)));
        return true;
    }
    Value *place = with(MINUS_EXPR, convert(character, size_type()), OFFLOAD_LEAST_CHARACTER);
    Value *is_listed = compare(LT_EXPR, place, size(OFFLOAD_CHARACTERS));
    Value *mapped = look_up(select(is_listed, character, function.integer(integer, 0)));
    define(target, select(is_listed, mapped, character));
    return true;
}

} // namespace offload
