// Prints the IR's values and blocks.  The device compiler exploits signed overflow and overloads by
// type, so arithmetic that C wraps is unsigned, and every result is cast.
#include "codegen/cuda_printer.h"

#include "ir/library.h"

namespace offload {

string cuda_type(tree type)
{
    static const char *const names[] = {"i8",  "u8",  "i16",   "u16",    "i32", "u32",
                                        "i64", "u64", "float", "double", "c32", "c64"};
    return !type ? "void" : is_pointer(type) ? "ptr" : names[runtime_type(type)];
}

string cuda_combiner(offload_combiner combiner)
{
    static const char *const names[] = {"SUM",      "PRODUCT", "MIN",       "MAX",      "FMIN",
                                        "FMAX",     "BIT_AND", "BIT_OR",    "BIT_XOR",  "ALL",
                                        "ANY",      "LAST",    "FIRST_MIN", "LAST_MIN", "FIRST_MAX",
                                        "LAST_MAX", "PAYLOAD", "TIE_MIN",   "TIE_MAX"};
    return string("OFFLOAD_") + names[combiner];
}

string cuda_identifier(const string &name)
{
    string result;
    for (unsigned char c : name)
        result += ISALNUM(c) || (c == '_' && result.find("_x") == string::npos)
                      ? string(1, (char)c)
                      : format("_x%02x", c);
    return result;
}

string ptx_file_name(string name)
{
    for (char &letter : name)
        letter = ISALNUM(letter) || strchr("/._-+ ", letter) ? letter : '_';
    return name;
}

string cuda_literal(tree constant)
{
    tree type = TREE_TYPE(constant);
    if (TREE_CODE(constant) == COMPLEX_CST)
        return cuda_type(type) + "{" + cuda_literal(TREE_REALPART(constant)) + ", " +
               cuda_literal(TREE_IMAGPART(constant)) + "}";
    uint64_t bits = 0;
    if (TREE_CODE(constant) == REAL_CST) {
        char digits[64];
        native_encode_expr(constant, (unsigned char *)&bits, sizeof bits);
        real_to_hexadecimal(digits, TREE_REAL_CST_PTR(constant), sizeof digits, 0, 1);
        return real_isfinite(TREE_REAL_CST_PTR(constant))
                   ? format("%s(%s)", cuda_type(type).c_str(), digits)
                   : format("from_word<%s>(%#" PRIx64 "ULL)", cuda_type(type).c_str(), bits);
    }
    bits = TREE_INT_CST_LOW(constant);
    if (is_pointer(type))
        return format("c.to_device(%" PRIu64 "ULL)", bits);
    return cuda_type(type) + ((int64_t)bits < 0 && (int64_t)bits != INT64_MIN
                                  ? format("(%" PRId64 "LL)", (int64_t)bits)
                                  : format("(%" PRIu64 "ULL)", bits));
}

// An integer expression, brought into the range of the type.
static string cast(tree type, const string &value)
{
    if (is_integer(type) && !type_has_mode_precision_p(type))
        return format("narrow<%s, %d>(%s)", cuda_type(type).c_str(), TYPE_PRECISION(type),
                      value.c_str());
    return cuda_type(type) + "(" + value + ")";
}

void Printer::line(const string &statement)
{
    if (!statement.empty())
        text += "    " + statement + "\n";
}

string Printer::use(const Value *value)
{
    switch (value->op) {
    case Op::constant:
        return cuda_literal(value->node);
    case Op::undefined:
        return cuda_type(value->type) + "()";
    case Op::position:
        return "(iteration + 1)";
    case Op::local:
        return "ptr(" + name(value) + ")";
    default:
        return passed_in(value).value_or(name(value));
    }
}

string Printer::declare_local(const Value *local)
{
    if (local->is_heap)
        return "const ptr " + name(local) + " = nullptr;";
    return format("alignas(%u) char %s[%" PRId64 "];", std::max(local->align, 8U),
                  name(local).c_str(), local->size);
}

void Printer::print_variables()
{
    std::set<const Value *> locals;
    for (const Value *value : function.values()) {
        if (value->type)
            line(cuda_type(value->type) + " " + name(value) +
                 (value->op == Op::phi ? ", " + incoming(value) : "") + ";" +
                 (value->op == Op::phi && !value->name.empty()
                      ? " // " + cuda_identifier(value->name)
                      : ""));
        for (const Value *arg : value->args)
            if (arg->op == Op::local && !arg->is_private_copy && locals.insert(arg).second)
                line(declare_local(arg));
    }
}

string Printer::arithmetic(const Value *value)
{
    static const std::map<tree_code, const char *> symbols = {
        {PLUS_EXPR, "+"},      {MINUS_EXPR, "-"},     {MULT_EXPR, "*"},      {RDIV_EXPR, "/"},
        {TRUNC_DIV_EXPR, "/"}, {EXACT_DIV_EXPR, "/"}, {TRUNC_MOD_EXPR, "%"}, {BIT_AND_EXPR, "&"},
        {BIT_IOR_EXPR, "|"},   {BIT_XOR_EXPR, "^"},   {LSHIFT_EXPR, "<<"},   {RSHIFT_EXPR, ">>"}};
    static const std::map<tree_code, const char *> functions = {{MIN_EXPR, "combine<OFFLOAD_MIN>"},
                                                                {MAX_EXPR, "combine<OFFLOAD_MAX>"},
                                                                {ABS_EXPR, "absolute"},
                                                                {ABSU_EXPR, "absolute"},
                                                                {LROTATE_EXPR, "rotate_left"},
                                                                {RROTATE_EXPR, "rotate_right"},
                                                                {CONJ_EXPR, "conjugate"},
                                                                {COMPLEX_EXPR, "make_complex"}};
    tree type = value->type;
    tree_code code = value->code;
    string a = use(value->args[0]), b = use(value->args.back());
    if (code == POINTER_PLUS_EXPR)
        return value->args[0]->is_heap ? "ptr(" + b + ")" : a + " + i64(" + b + ")";
    if (code == REALPART_EXPR || code == IMAGPART_EXPR)
        return a + (code == REALPART_EXPR ? ".re" : ".im");
    if (functions.count(code))
        return cast(type, functions.at(code) +
                              ("(" + a + (value->op == Op::binary ? ", " + b : "") + ")"));
    bool overflows =
        code == PLUS_EXPR || code == MINUS_EXPR || code == MULT_EXPR || code == NEGATE_EXPR;
    if (is_integer(type) && (code == LSHIFT_EXPR || (overflows && !TYPE_OVERFLOW_UNDEFINED(type))))
        a = (TYPE_PRECISION(type) > 32 ? "u64(" : "u32(") + a + ")";
    if (value->op == Op::unary)
        return cast(type, (code == NEGATE_EXPR ? "-" : "~") + a);
    return cast(type, a + " " + symbols.at(code) + " " + b);
}

string Printer::comparison(const Value *value)
{
    static const std::map<tree_code, const char *> patterns = {
        {LT_EXPR, "$a < $b"},
        {LE_EXPR, "$a <= $b"},
        {GT_EXPR, "$a > $b"},
        {GE_EXPR, "$a >= $b"},
        {EQ_EXPR, "$a == $b"},
        {NE_EXPR, "$a != $b"},
        {UNLT_EXPR, "!($a >= $b)"},
        {UNLE_EXPR, "!($a > $b)"},
        {UNGT_EXPR, "!($a <= $b)"},
        {UNGE_EXPR, "!($a < $b)"},
        {UNEQ_EXPR, "!($a < $b || $a > $b)"},
        {LTGT_EXPR, "($a < $b || $a > $b)"},
        {ORDERED_EXPR, "($a == $a && $b == $b)"},
        {UNORDERED_EXPR, "($a != $a || $b != $b)"}};
    // The order of two pointers into different objects is the host's.
    bool by_host = is_pointer(value->args[0]->type);
    string result;
    for (const char *at = patterns.at(value->code); *at; at++) {
        string side = *at == '$' ? use(value->args[*++at - 'a']) : "";
        result += side.empty()                                       ? string(1, *at)
                  : !by_host                                         ? side
                  : value->code == EQ_EXPR || value->code == NE_EXPR ? "u64(" + side + ")"
                                                                     : "c.to_host(" + side + ")";
    }
    return result;
}

string Printer::conversion(const Value *value)
{
    string from = use(value->args[0]);
    if (is_pointer(value->type))
        return "c.to_device(" + from + ")";
    return cast(value->type, is_pointer(value->args[0]->type) ? "c.to_host(" + from + ")" : from);
}

string Printer::call(const Value *value)
{
    string args = value->op == Op::call || is_print(value) ? context()
                  : manages_heap(value)                    ? "c"
                                                           : "";
    for (size_t k = 0; k < value->args.size(); k++) {
        char effect = value->op == Op::library ? value->library->effect(k) : '-';
        if (is_print(value) && effect == 's') {
            args += ", Text{" + use(value->args[k]) + ", " + use(value->args[k + 1]) + "}";
            k++;
            continue;
        }
        string as = effect == 'r' || effect == 'w' || effect == 'a'
                        ? "(" +
                              cuda_type(scalar_type(item_type(
                                  value->node, value->library->effect(0) == 'a' ? 0 : k))) +
                              " *)"
                        : "";
        args += (args.empty() ? "" : ", ") + as + use(value->args[k]);
    }
    return (value->op == Op::call ? source.callee_name(value) : value->library->device_name) + "(" +
           args + ")";
}

string Printer::memory_access(const char *verb, const Value *access, tree type)
{
    return format("%s%s<%s>(%s", verb, is_packed(access) ? "_packed" : "",
                  is_pointer(type) ? "u64" : cuda_type(type).c_str(),
                  checked_address(access).c_str());
}

// Empty if a GPU gives the host's bits anyway.
string Printer::as_on_host(const Value *value)
{
    if (!is_real(value->type) || value->args.empty() || !is_real(value->args[0]->type))
        return "";
    string a = use(value->args[0]), both = a + ", " + use(value->args.back());
    if (value->op == Op::unary)
        return (value->code == NEGATE_EXPR ? "flip_sign(" : "clear_sign(") + a + ")";
    string result = value->is(Op::binary, MULT_EXPR)   ? "product(" + both + ")"
                    : value->is(Op::binary, RDIV_EXPR) ? "quotient(" + both + ")"
                    : value->op == Op::binary          ? arithmetic(value)
                    : value->op == Op::convert         ? conversion(value)
                    : value->op == Op::library         ? call(value)
                                                       : "";
    return result.empty() ? "" : "with_host_nan(" + result + ", " + both + ")";
}

string Printer::expression(const Value *value)
{
    if (string exact = keeps_host_bits ? as_on_host(value) : ""; !exact.empty())
        return exact;
    switch (value->op) {
    case Op::phi:
        return incoming(value);
    case Op::unary:
    case Op::binary:
        return arithmetic(value);
    case Op::compare:
        return comparison(value);
    case Op::convert:
        return conversion(value);
    case Op::bitcast:
        return "bit_cast<" + cuda_type(value->type) + ">(" + use(value->args[0]) + ")";
    case Op::select:
        return use(value->args[0]) + " ? " + use(value->args[1]) + " : " + use(value->args[2]);
    case Op::load:
        return (is_pointer(value->type) ? "c.to_device(" : "(") +
               memory_access("load", value, value->type) + "))";
    case Op::library:
        return is_pointer(value->type) ? "or_null(c, " + call(value) + ")" : call(value);
    case Op::call:
        return call(value);
    case Op::track:
        return format("inspect(%s, %s, %s, %d, %d)", context(), use(value->args[0]).c_str(),
                      use(value->args[1]).c_str(), value->mode, value->number);
    default:
        return use(value->args[0]);
    }
}

string Printer::atomic_update(const Update &update)
{
    string operand = use(update.operand);
    return format(
        is_packed(update.store) ? "update_packed<%s, %s>(c, %s, %s);" : "update<%s>((%s *)%s, %s);",
        cuda_combiner(update.combiner).c_str(), cuda_type(update.store->args[1]->type).c_str(),
        checked_address(update.store).c_str(),
        (update.negated ? "negate(" + operand + ")" : operand).c_str());
}

string Printer::shared_store(const Value *store, const Form &form)
{
    string code;
    for (auto [greater, lesser] : form.at_least)
        code += format("if (!(%s >= %s)) fault(c, OFFLOAD_FAULT_VETO); ", use(greater).c_str(),
                       use(lesser).c_str());
    return code + (!form.needs_cas_loop
                       ? atomic_update(updates.at(store))
                       : format("if (!exchange(c, %s, %s, %s)) goto again%d;",
                                checked_address(store).c_str(), name(form.load).c_str(),
                                use(store->args[1]).c_str(), form.load->id));
}

string Printer::veto_signed_zeros(const Form &form)
{
    string code;
    for (const Value *value : form.signed_zeros)
        code += format("if (is_negative_zero<%s>(%s)) fault(c, OFFLOAD_FAULT_VETO); ",
                       cuda_type(form.load->type).c_str(), use(value).c_str());
    return code;
}

string Printer::cas_loop_label(const Value *value, const Form *form)
{
    return form && form->needs_cas_loop && value == form->load ? format(" again%d:;", value->id)
                                                               : "";
}

string Printer::effect(const Value *value)
{
    auto arg = [&](size_t k) { return use(value->args[k]); };
    auto as_word = [&](size_t k) {
        return is_pointer(value->args[k]->type) ? "c.to_host(" + arg(k) + ")" : arg(k);
    };
    switch (value->op) {
    case Op::store:
        return memory_access("store", value, value->args[1]->type) + ", " + as_word(1) + ");";
    case Op::copy:
    case Op::fill:
        return format("%s_bytes<%u>(%s, %s, %s);", value->op == Op::copy ? "copy" : "fill",
                      std::min(value->align, 8U), arg(0).c_str(), arg(1).c_str(), arg(2).c_str());
    case Op::fault: {
        string details;
        for (size_t k = 0; k < value->args.size(); k++)
            details += ", " + as_word(k);
        return format("fault(c, %d%s);", value->number, details.c_str());
    }
    case Op::output:
        return "";
    default:
        return call(value) + ";";
    }
}

string Printer::check_for_error(const Value *call)
{
    if (!is_real(call->type))
        return format("check_argument<%d>(%s)", is_integer(call->type), use(call->args[0]).c_str());
    string reals;
    for (const Value *arg : call->args)
        reals += is_real(arg->type)      ? ", " + use(arg)
                 : is_complex(arg->type) ? ", " + use(arg) + ".re, " + use(arg) + ".im"
                                         : "";
    return format("check_result<%d>(%s%s)",
                  call->library->errors == LibraryFunction::also_underflow, name(call).c_str(),
                  reals.c_str());
}

string Printer::note_error(const Value * /*unused*/, const string &error)
{
    return format("note_error(c, %s, %s);", function.is_region ? "place.number[0]" : "c.iteration",
                  error.c_str());
}

string Printer::statement(const Value *value)
{
    if (passed_in(value))
        return "";
    string plain = value->type ? name(value) + " = " + expression(value) + ";" : effect(value);
    if (may_set_errno(value))
        return plain + " " + note_error(value, check_for_error(value));
    // The order of atomic operations can show only to one that reads.
    bool is_fenced = is_atomic(value) && orders_memory(value) &&
                     (!function.is_region || any_of(function.values(), [&](Value *other) {
                         return other->op == Op::call || depends_on_order(function, other);
                     }));
    return is_fenced ? "c_fence(); " + plain + " c_fence();" : plain;
}

string Printer::pass_phis(const Block *from, const Block *to)
{
    string copies;
    for (const Value *phi : to->phis())
        copies += incoming(phi) + " = " + use(phi->args[to->index_of(from)]) + "; ";
    return copies;
}

string Printer::jump(const Block *from, const Block *to)
{
    return pass_phis(from, to) + format("goto b%d;", to->id);
}

string Printer::branch(const Block *block)
{
    if (block->test)
        return "if (" + use(block->test) + ") { " + jump(block, block->successors[0]) +
               " } else { " + jump(block, block->successors[1]) + " }";
    return block->successors.empty() ? "__builtin_unreachable();"
                                     : jump(block, block->successors[0]);
}

// With -g, ties what follows to the user's source.
void Printer::mark_line(location_t location)
{
    expanded_location where = expand_location(location);
    if (debug_info_level == DINFO_LEVEL_NONE || (!where.file && !(where = last_line).file))
        return;
    text += format("#line %d \"%s\"\n", where.line, ptx_file_name(debug_file_of(where)).c_str());
    last_line = where;
}

void Printer::print_block(const Block *block)
{
    text += format("b%d:;\n", block->id);
    for (const Value *value : block->values) {
        mark_line(value->location);
        line(statement(value));
    }
    mark_line(block->test ? block->test->location : UNKNOWN_LOCATION);
    line(branch(block));
}

} // namespace offload
