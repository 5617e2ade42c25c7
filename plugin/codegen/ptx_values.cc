// Prints the IR's values as PTX, with the meaning that cuda_printer.cc gives them.  The driver's
// compiler optimises the result.
//
// %c holds the context, %shift its shift, and %p the outcome of the last comparison.
#include "codegen/ptx.h"
#include "ir/library.h"

namespace offload {
namespace {

string bits_type(tree type)
{
    return PtxPrinter::is_wide(type) ? ".b64" : ".b32";
}

bool is_signed(tree type)
{
    return is_integer(type) && !TYPE_UNSIGNED(type);
}

// Without a rounding mode, the driver may fuse a product with a sum.
const char *rounding()
{
    return flag_fp_contract_mode == FP_CONTRACT_FAST ? "" : ".rn";
}

// For a function of <math.h> that is one instruction; else null.
const char *math_instruction(const Value *value)
{
    static const std::map<string, const char *> instructions = {
        {"sqrt", "sqrt.rn"},  {"fabs", "abs"},     {"floor", "cvt.rmi"},     {"ceil", "cvt.rpi"},
        {"trunc", "cvt.rzi"}, {"rint", "cvt.rni"}, {"nearbyint", "cvt.rni"}, {"fma", "fma.rn"},
        {"fmin", "min"},      {"fmax", "max"}};
    string name = value->library->device_name;
    if (value->type && TYPE_MODE(value->type) == SFmode && name.back() == 'f')
        name.pop_back();
    bool is_uniform = is_real(value->type) &&
                      all_of(value->args, [&](Value *arg) { return arg->type == value->type; });
    return is_uniform && instructions.count(name) ? instructions.at(name) : nullptr;
}

const char *instruction_for(tree_code code)
{
    static const std::map<tree_code, const char *> instructions = {
        {PLUS_EXPR, "add"},      {POINTER_PLUS_EXPR, "add"}, {MINUS_EXPR, "sub"},
        {MULT_EXPR, "mul"},      {RDIV_EXPR, "div"},         {TRUNC_DIV_EXPR, "div"},
        {EXACT_DIV_EXPR, "div"}, {TRUNC_MOD_EXPR, "rem"},    {BIT_AND_EXPR, "and"},
        {BIT_IOR_EXPR, "or"},    {BIT_XOR_EXPR, "xor"},      {BIT_NOT_EXPR, "not"},
        {LSHIFT_EXPR, "shl"},    {RSHIFT_EXPR, "shr"},       {NEGATE_EXPR, "neg"},
        {ABS_EXPR, "abs"},       {ABSU_EXPR, "abs"},         {MIN_EXPR, "lt"},
        {MAX_EXPR, "gt"},        {LROTATE_EXPR, "shl"},      {RROTATE_EXPR, "shr"}};
    return instructions.count(code) ? instructions.at(code) : nullptr;
}

} // namespace

bool is_string_function(const Value *value)
{
    return value->op == Op::library && !is_print(value) && strchr("sSn", value->library->effect(0));
}

bool PtxPrinter::is_wide(tree type)
{
    return int_size_in_bytes(type) == 8;
}

bool PtxPrinter::has_instruction(const Value *value)
{
    if (is_complex(value->type) ||
        any_of(value->args, [](Value *arg) { return is_complex(arg->type); }))
        return false;
    if (value->op == Op::unary || value->op == Op::binary)
        return instruction_for(value->code);
    return value->op != Op::library || is_string_function(value) || math_instruction(value);
}

string PtxPrinter::type_name(tree type)
{
    return (is_real(type)     ? ".f"
            : is_signed(type) ? ".s"
                              : ".u") +
           string(is_wide(type) ? "64" : "32");
}

string PtxPrinter::memory_type(tree type)
{
    return type_name(type).substr(0, 2) + std::to_string(8 * int_size_in_bytes(type));
}

void PtxPrinter::op(const string &instruction, const vector<string> &operands)
{
    text += instruction;
    for (size_t k = 0; k < operands.size(); k++)
        (text += k ? ',' : ' ') += operands[k];
    text += ";\n";
}

PtxPrinter::Operand PtxPrinter::fresh(tree type)
{
    bool wide = is_wide(type);
    return {(wide ? "%d" : "%r") + std::to_string(register_counts[wide]++), type};
}

PtxPrinter::Operand PtxPrinter::number(int64_t value, tree type)
{
    return {std::to_string(is_wide(type) ? value : (int32_t)value), type};
}

PtxPrinter::Operand PtxPrinter::place_of(const Value *value)
{
    Operand &place = places[value];
    return place.text.empty() ? place = fresh(value->type) : place;
}

PtxPrinter::Operand PtxPrinter::local_address(const Value *local)
{
    Operand &variable = places[local];
    if (variable.text.empty()) {
        variable.text = format("$V%d", local->id);
        locals += format(".local .align %u .b8 %s[%" PRId64 "];\n", std::max(local->align, 8U),
                         variable.text.c_str(), std::max<int64_t>(local->size, 1));
    }
    Operand address = fresh(local->type);
    op("cvta.local.u64", {address.text, variable.text});
    return address;
}

// A constant or a global's address, in a register of its own.
PtxPrinter::Operand PtxPrinter::materialize(const Value *value)
{
    Operand result = fresh(value->type);
    uint64_t bits = 0;
    if (value->op == Op::input) {
        op("ld.global.u64",
           {result.text, format("[%s+%d]", module.source.own_name("addresses").c_str(),
                                8 * module.source.addresses.of_host(value->node))});
        to_device(result, result);
        op("cvta.global.u64", {result.text, result.text});
    } else if (value->op == Op::constant && is_pointer(value->type)) {
        op("add.s64", {result.text, "%shift",
                       number(int64_t(TREE_INT_CST_LOW(value->node) ^ OFFLOAD_MIRROR_FLIP)).text});
    } else {
        if (value->op == Op::constant)
            native_encode_expr(value->node, (unsigned char *)&bits, sizeof bits);
        move(result, number((int64_t)bits, value->type));
    }
    return result;
}

PtxPrinter::Operand PtxPrinter::use(const Value *value)
{
    switch (value->op) {
    case Op::constant:
        return is_integer(value->type) ? number((int64_t)TREE_INT_CST_LOW(value->node), value->type)
                                       : materialize(value);
    case Op::undefined:
    case Op::input:
        return materialize(value);
    case Op::local:
        return local_address(value);
    case Op::parameter:
        return {format("%%a%c%d", is_wide(value->type) ? 'd' : 'r', value->number), value->type};
    default:
        return place_of(value);
    }
}

void PtxPrinter::move(const Operand &to, const Operand &from)
{
    op("mov" + bits_type(to.type), {to.text, from.text});
}

// In a register as wide as the type's.  It is not brought into a narrow type's range.
PtxPrinter::Operand PtxPrinter::as(tree type, const Operand &integer)
{
    if (is_wide(type) == is_wide(integer.type))
        return {integer.text, type};
    if (integer.text[0] != '%') {
        int64_t value = strtol(integer.text.c_str(), nullptr, 10);
        return number(is_signed(integer.type) ? value : (uint32_t)value, type);
    }
    Operand result = fresh(type);
    op(!is_wide(type)            ? "cvt.u32.u64"
       : is_signed(integer.type) ? "cvt.s64.s32"
                                 : "cvt.u64.u32",
       {result.text, integer.text});
    return result;
}

void PtxPrinter::extend(const Operand &integer)
{
    if (is_integer(integer.type) && TYPE_PRECISION(integer.type) % 32)
        op("bfe" + type_name(integer.type),
           {integer.text, integer.text, "0", std::to_string(TYPE_PRECISION(integer.type))});
}

PtxPrinter::Operand PtxPrinter::to_host(const Operand &value)
{
    if (!is_pointer(value.type))
        return value;
    Operand host = fresh(size_type());
    op("sub.s64", {host.text, value.text, "%shift"});
    op("xor.b64", {host.text, host.text, number(OFFLOAD_MIRROR_FLIP).text});
    return host;
}

void PtxPrinter::to_device(const Operand &to, const Operand &host)
{
    op("xor.b64", {to.text, host.text, number(OFFLOAD_MIRROR_FLIP).text});
    op("add.s64", {to.text, to.text, "%shift"});
}

void PtxPrinter::set_if(const char *relation, const Operand &a, const Operand &b)
{
    op("setp." + (relation + type_name(a.type)), {"%p", a.text, b.text});
}

// Most tests follow their comparison, which has left its result in the predicate too.
void PtxPrinter::set_if_true(const Operand &test)
{
    if (last_comparison != std::pair(test.text, text.size()))
        set_if("ne", test, number(0));
}

void PtxPrinter::call(const string &name, const Operand &result, const vector<Operand> &args,
                      const char *predicate)
{
    text += predicate + ("call " + (result.text.empty() ? "" : "(" + result.text + "),")) + name +
            ",(%c";
    for (const Operand &arg : args)
        (text += ',') += arg.text;
    text += ");\n";
}

void PtxPrinter::support(const char *name, const vector<Operand> &args, const char *predicate)
{
    vector<tree> types;
    for (const Operand &arg : args)
        types.push_back(arg.type);
    module.declare(name, ".extern", NULL_TREE, types);
    call(name, {}, args, predicate);
}

void PtxPrinter::rotate(const Value *value)
{
    tree type = value->type, count_type = unsigned_type_node;
    Operand bits = fresh(unsigned_type_for(type)), by = fresh(count_type), first = fresh(type);
    string mask = std::to_string(8 * int_size_in_bytes(type) - 1), result = place_of(value).text;
    bool is_left = value->code == LROTATE_EXPR;
    Operand count = as(count_type, use(value->args[1]));
    move(bits, use(value->args[0]));
    extend(bits);
    op("and.b32", {by.text, count.text, mask});
    op((is_left ? "shl" : "shr") + bits_type(type), {first.text, bits.text, by.text});
    op("neg.s32", {by.text, by.text});
    op("and.b32", {by.text, by.text, mask});
    op((is_left ? "shr" : "shl") + bits_type(type), {result, bits.text, by.text});
    op("or" + bits_type(type), {result, result, first.text});
}

void PtxPrinter::arithmetic(const Value *value)
{
    tree type = value->type;
    tree_code code = value->code;
    if (code == LROTATE_EXPR || code == RROTATE_EXPR)
        return rotate(value);
    string name = instruction_for(code);
    Operand a = use(value->args[0]), b = value->op == Op::binary ? use(value->args[1]) : Operand();
    if (b.type && !is_real(type))
        b = as(code == LSHIFT_EXPR || code == RSHIFT_EXPR ? unsigned_type_node : type, b);
    Operand result = place_of(value);
    if (code == MIN_EXPR || code == MAX_EXPR) {
        set_if(name.c_str(), {b.text, type}, a);
        return op("selp" + bits_type(type), {result.text, b.text, a.text, "%p"});
    }
    if (name == "abs" && is_integer(type) && !is_signed(a.type))
        return move(result, a);
    if (is_real(type))
        name += (code == RDIV_EXPR ? ".rn" : b.type ? rounding() : "") + type_name(type);
    else if (name == "and" || name == "or" || name == "xor" || name == "not" || name == "shl")
        name += bits_type(type);
    else if (!b.type)
        name += is_wide(type) ? ".s64" : ".s32";
    else
        name += (code == MULT_EXPR ? ".lo" : "") + type_name(type);
    op(name, b.type ? vector{result.text, a.text, b.text} : vector{result.text, a.text});
}

void PtxPrinter::compare(const Value *value)
{
    static const std::map<tree_code, const char *> relations = {
        {LT_EXPR, "lt"},       {LE_EXPR, "le"},        {GT_EXPR, "gt"},    {GE_EXPR, "ge"},
        {EQ_EXPR, "eq"},       {NE_EXPR, "neu"},       {UNLT_EXPR, "ltu"}, {UNLE_EXPR, "leu"},
        {UNGT_EXPR, "gtu"},    {UNGE_EXPR, "geu"},     {UNEQ_EXPR, "equ"}, {LTGT_EXPR, "ne"},
        {ORDERED_EXPR, "num"}, {UNORDERED_EXPR, "nan"}};
    Operand a = use(value->args[0]), b = use(value->args[1]);
    if (value->code != EQ_EXPR && value->code != NE_EXPR) { // pointers are in the host's order
        a = to_host(a);
        b = to_host(b);
    }
    set_if(value->code == NE_EXPR && !is_real(a.type) ? "ne" : relations.at(value->code), a, b);
    op("selp" + bits_type(value->type), {place_of(value).text, "1", "0", "%p"});
    last_comparison = {place_of(value).text, text.size()};
}

void PtxPrinter::convert(const Value *value)
{
    Operand from = to_host(use(value->args[0]));
    tree type = value->type;
    if (!is_real(type) && !is_real(from.type)) {
        from = as(type, from);
        return is_pointer(type) ? to_device(place_of(value), from) : move(place_of(value), from);
    }
    if (is_real(type) && is_real(from.type) && is_wide(type) == is_wide(from.type))
        return move(place_of(value), from);
    const char *mode = !is_real(type) ? ".rzi" : is_real(from.type) && is_wide(type) ? "" : ".rn";
    op("cvt" + (mode + type_name(type)) + type_name(from.type), {place_of(value).text, from.text});
}

void PtxPrinter::load(const Value *value)
{
    Operand address = use(value->args[0]), result = place_of(value);
    if (!is_packed(value)) {
        op("ld" + memory_type(result.type), {result.text, "[" + address.text + "]"});
    } else {
        Operand byte = fresh(result.type);
        move(result, number(0, result.type));
        for (int k = 0; k < int_size_in_bytes(result.type); k++) {
            op("ld.u8", {byte.text, format("[%s+%d]", address.text.c_str(), k)});
            op("bfi" + bits_type(result.type),
               {result.text, byte.text, result.text, std::to_string(8 * k), "8"});
        }
        extend(result);
    }
    if (is_pointer(result.type))
        to_device(result, result);
}

void PtxPrinter::store(const Value *value)
{
    Operand address = use(value->args[0]), stored = to_host(use(value->args[1]));
    if (!is_packed(value))
        return op("st" + memory_type(stored.type), {"[" + address.text + "]", stored.text});
    Operand byte = fresh(stored.type);
    for (int k = 0; k < int_size_in_bytes(stored.type); k++) {
        op("shr" + bits_type(stored.type), {byte.text, stored.text, std::to_string(8 * k)});
        op("st.u8", {format("[%s+%d]", address.text.c_str(), k), byte.text});
    }
}

// Or a fill.  A small copy is made in line, its loads first, as the two may overlap.
void PtxPrinter::copy(const Value *value)
{
    enum { MOST_MOVES = 8 };
    int align = (int)std::min(value->align, 8U);
    Operand to = use(value->args[0]), from = use(value->args[1]);
    std::optional<int64_t> size = as_integer(value->args[2]);
    if (value->op == Op::fill || !size || (uint64_t)*size > uint64_t(MOST_MOVES) * align)
        return support(value->op == Op::fill ? "offload_fill" : "offload_copy",
                       {to, value->op == Op::fill ? as(unsigned_type_node, from) : from,
                        word(use(value->args[2])), number(align, unsigned_type_node)});
    vector<Operand> parts;
    for (int at = 0; at < *size; at += align) {
        parts.push_back(fresh(align == 8 ? size_type() : unsigned_type_node));
        op(format("ld.u%d", 8 * align),
           {parts.back().text, format("[%s+%d]", from.text.c_str(), at)});
    }
    for (int at = 0; at < *size; at += align)
        op(format("st.u%d", 8 * align),
           {format("[%s+%d]", to.text.c_str(), at), parts[at / align].text});
}

void PtxPrinter::library(const Value *value)
{
    vector<Operand> args;
    for (const Value *arg : value->args)
        args.push_back(is_string_function(value) ? word(use(arg)) : use(arg));
    if (is_string_function(value)) {
        string name = "offload_" + value->library->device_name;
        Operand result = fresh(size_type());
        args.resize(3, number(0));
        module.declare(name, ".extern", size_type(), vector<tree>(args.size(), size_type()));
        call(name, result, args);
        return value->type ? move(place_of(value), as(value->type, result)) : void();
    }
    string instruction = math_instruction(value), type = type_name(value->type);
    vector<string> operands = {place_of(value).text};
    for (const Operand &arg : args)
        operands.push_back(arg.text);
    op(instruction + type + (instruction.rfind("cvt", 0) == 0 ? type : ""), operands);
    if (may_set_errno(value)) { // of these, only a square root does
        set_if("lt", args[0], {"0.0", value->type});
        support("offload_domain_error", {}, "@%p ");
    }
}

void PtxPrinter::compute(const Value *value)
{
    switch (value->op) {
    case Op::unary:
    case Op::binary:
        arithmetic(value);
        return extend(place_of(value));
    case Op::compare:
        return compare(value);
    case Op::convert:
        convert(value);
        return extend(place_of(value));
    case Op::select: {
        Operand test = use(value->args[0]), yes = use(value->args[1]), no = use(value->args[2]);
        set_if_true(test);
        return op("selp" + bits_type(value->type), {place_of(value).text, yes.text, no.text, "%p"});
    }
    case Op::load:
        return load(value);
    case Op::library:
        return library(value);
    case Op::bitcast:
    case Op::subscript: {
        Operand from = as(value->type, use(value->args[0]));
        move(place_of(value), from);
        return extend(place_of(value));
    }
    default:
        gcc_unreachable();
    }
}

} // namespace offload
