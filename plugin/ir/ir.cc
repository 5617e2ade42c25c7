// Builds, edits and prints the IR.
#include "ir/ir.h"

#include "ir/library.h"

namespace offload {

bool Loop::contains(const Loop *other) const
{
    while (other && other != this)
        other = other->parent;
    return other;
}

bool Loop::contains(const Block *block) const
{
    return block && contains(block->loop);
}

bool Loop::contains(const Value *value) const
{
    return contains(value->block);
}

Value *Loop::initial(const Value *phi) const
{
    return phi->args[header->index_of(preheader)];
}

Value *Loop::next(const Value *phi) const
{
    return phi->args[header->index_of(latch)];
}

size_t Block::index_of(const Block *predecessor) const
{
    return std::find(predecessors.begin(), predecessors.end(), predecessor) - predecessors.begin();
}

vector<Value *> Block::phis() const
{
    auto end =
        std::find_if(values.begin(), values.end(), [](Value *v) { return v->op != Op::phi; });
    return {values.begin(), end};
}

Block *Function::add_block()
{
    Block *block = &block_store.emplace_back();
    block->id = (int)block_store.size();
    blocks.push_back(block);
    return block;
}

Loop *Function::add_loop()
{
    Loop *loop = &loop_store.emplace_back();
    loop->id = (int)loop_store.size();
    loops.push_back(loop);
    return loop;
}

Value *Function::make(Op op, tree type, vector<Value *> args)
{
    Value *value = &value_store.emplace_back();
    value->id = (int)value_store.size();
    value->op = op;
    value->type = type;
    value->args = std::move(args);
    return value;
}

Value *Function::copy(const Value *value, Block *block)
{
    Value *made = &value_store.emplace_back(*value);
    made->id = (int)value_store.size();
    made->block = block;
    return made;
}

void Function::copy_from(const Function &other)
{
    value_store = other.value_store;
    block_store = other.block_store;
    std::map<const Block *, Block *> own_blocks = {{nullptr, nullptr}};
    for (size_t k = 0; k < block_store.size(); k++)
        own_blocks[&other.block_store[k]] = &block_store[k];
    auto own_value = [&](Value *&value) { value = value ? value_with(value->id) : nullptr; };
    auto own_block = [&](Block *&block) { block = own_blocks[block]; };
    for (Value &value : value_store) {
        std::for_each(value.args.begin(), value.args.end(), own_value);
        own_value(value.replacement);
        own_block(value.block);
    }
    for (Block &block : block_store) {
        std::for_each(block.values.begin(), block.values.end(), own_value);
        own_value(block.test);
        for (vector<Block *> *list : {&block.successors, &block.predecessors})
            std::for_each(list->begin(), list->end(), own_block);
        block.dominator = nullptr;
        block.loop = nullptr;
    }
    floating = other.floating;
    std::for_each(floating.begin(), floating.end(), own_value);
    blocks = other.blocks;
    std::for_each(blocks.begin(), blocks.end(), own_block);
    entry = own_blocks[other.entry];
    exit = own_blocks[other.exit];
    is_region = other.is_region;
    exclusion = other.exclusion;
    own_value(limit = other.limit);
}

Value *Function::intern(Op op, tree type, tree node)
{
    for (Value *known : floating)
        if (known->op == op && known->type == type &&
            (known->node == node ||
             (node && TREE_CODE(node) != INTEGER_CST && operand_equal_p(known->node, node, 0))))
            return known;
    floating.push_back(make(op, type));
    floating.back()->node = node;
    return floating.back();
}

Value *Function::constant(tree node)
{
    tree type = scalar_type(TREE_TYPE(node));
    node = is_half(TREE_TYPE(node)) ? fold_unary(VIEW_CONVERT_EXPR, type, node)
                                    : fold_convert(type, node);
    return intern(Op::constant, type, TREE_OVERFLOW_P(node) ? drop_tree_overflow(node) : node);
}

Value *Function::integer(tree type, int64_t number)
{
    return constant(build_int_cst(type, number));
}

Value *Function::undefined(tree type)
{
    return intern(Op::undefined, type, NULL_TREE);
}

Value *Function::input(tree node)
{
    Value *value = intern(Op::input, scalar_type(TREE_TYPE(node)), node);
    value->name = name_of(TREE_CODE(node) == SSA_NAME ? SSA_NAME_VAR(node) : object_of(value));
    return value;
}

Value *Function::add_phi(Block *block, tree type)
{
    Value *phi = make(Op::phi, type);
    phi->block = block;
    block->values.insert(block->values.begin() + (long)block->phis().size(), phi);
    return phi;
}

vector<Value *> Function::values() const
{
    vector<Value *> all;
    for (Block *block : blocks)
        all.insert(all.end(), block->values.begin(), block->values.end());
    return all;
}

Value *resolved(Value *value)
{
    while (value && value->replacement)
        value = value->replacement;
    return value;
}

void Function::apply_replacements()
{
    for (Block *block : blocks) {
        for (Value *value : block->values)
            resolved(value)->is_kept |= value->is_kept;
        erase_if(block->values, [](Value *value) { return value->replacement; });
        for (Value *value : block->values)
            for (Value *&arg : value->args)
                arg = resolved(arg);
        block->test = resolved(block->test);
    }
}

void Function::replace_uses(const Value *from, Value *to)
{
    auto is_it = [&](const Value *value) { return value == from; };
    for (Block *block : blocks) {
        for (Value *value : block->values)
            std::replace_if(value->args.begin(), value->args.end(), is_it, to);
        block->test = is_it(block->test) ? to : block->test;
    }
}

void connect(Block *from, Block *to)
{
    from->successors.push_back(to);
    to->predecessors.push_back(from);
}

void disconnect(Block *from, Block *to)
{
    long index = (long)to->index_of(from);
    for (Value *phi : to->phis())
        phi->args.erase(phi->args.begin() + index);
    to->predecessors.erase(to->predecessors.begin() + index);
    from->successors.erase(std::find(from->successors.begin(), from->successors.end(), to));
    from->test = nullptr;
}

Users find_users(const Function &function)
{
    Users users;
    for (Value *value : function.values())
        for (Value *arg : value->args)
            users[arg].push_back(value);
    return users;
}

vector<Value *> dependents(const Users &users, vector<Value *> roots, const vector<Value *> &ends)
{
    std::set<const Value *> seen(roots.begin(), roots.end());
    seen.insert(ends.begin(), ends.end());
    for (size_t k = 0; k < roots.size(); k++)
        if (auto known = users.find(roots[k]); known != users.end())
            std::copy_if(known->second.begin(), known->second.end(), back_inserter(roots),
                         [&](Value *user) { return seen.insert(user).second; });
    return roots;
}

tree scalar_type(tree type)
{
    if (POINTER_TYPE_P(type))
        return ptr_type_node;
    if (INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) <= 64)
        return build_nonstandard_integer_type(TYPE_PRECISION(type), TYPE_UNSIGNED(type));
    if (is_half(type))
        return scalar_type(short_unsigned_type_node);
    if (SCALAR_FLOAT_TYPE_P(type) || COMPLEX_FLOAT_TYPE_P(type))
        for (tree known : {float_type_node, double_type_node, long_double_type_node,
                           complex_float_type_node, complex_double_type_node})
            if (TYPE_MODE(type) == TYPE_MODE(known))
                return known;
    return NULL_TREE;
}

bool is_composite(tree type)
{
    return AGGREGATE_TYPE_P(type) || (VECTOR_TYPE_P(type) && scalar_type(TREE_TYPE(type))) ||
           (INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) == 128);
}

tree bool_type()
{
    return scalar_type(boolean_type_node);
}

tree size_type()
{
    return scalar_type(sizetype);
}

offload_type runtime_type(tree type)
{
    int64_t size = int_size_in_bytes(type);
    if (is_complex(type))
        return size == 8 ? OFFLOAD_C32 : OFFLOAD_C64;
    if (is_real(type))
        return size == 4 ? OFFLOAD_F32 : size == 8 ? OFFLOAD_F64 : OFFLOAD_F80;
    return offload_type(2 * exact_log2(size) + TYPE_UNSIGNED(type));
}

std::optional<int64_t> as_integer(const Value *value)
{
    if (value->op != Op::constant || TREE_CODE(value->node) != INTEGER_CST)
        return {};
    return TYPE_UNSIGNED(value->type) ? (int64_t)tree_to_uhwi(value->node)
                                      : tree_to_shwi(value->node);
}

tree object_of(const Value *value)
{
    return value->op == Op::input && value->node && TREE_CODE(value->node) == ADDR_EXPR
               ? TREE_OPERAND(value->node, 0)
               : NULL_TREE;
}

int64_t object_size(const Value *value)
{
    tree object = object_of(value);
    if (!object || TREE_CODE(object) == FUNCTION_DECL)
        return 0;
    // Another file's struct may end in a flexible array.
    if (DECL_P(object) && DECL_EXTERNAL(object) && RECORD_OR_UNION_TYPE_P(TREE_TYPE(object)))
        return 0;
    tree size = DECL_P(object) ? DECL_SIZE_UNIT(object) : TYPE_SIZE_UNIT(TREE_TYPE(object));
    return size && tree_fits_shwi_p(size) ? tree_to_shwi(size) : 0;
}

bool is_packed(const Value *access)
{
    tree type = access->op == Op::load ? access->type : access->args[1]->type;
    return access->align < (is_complex(type) ? access->size / 2 : access->size);
}

bool is_veto(const Value *value)
{
    return value->op == Op::fault && value->number == OFFLOAD_FAULT_VETO;
}

bool is_veto_test(const Block *block)
{
    return any_of(block->successors, [](Block *next) { return any_of(next->values, is_veto); });
}

bool is_stop(const Value *value)
{
    return value->op == Op::fault && value->number == OFFLOAD_FAULT_STOP;
}

string describe_cpu_only(const Value *value)
{
    auto is_extended = [](const Value *v) { return v->type == long_double_type_node; };
    if (value->library && value->library->device_name.empty())
        return "the call to " + quoted(library_name(value->node));
    return is_extended(value) || any_of(value->args, is_extended) ? quoted("long double") : "";
}

bool writes_memory(const Value *value)
{
    switch (value->op) {
    case Op::store:
    case Op::copy:
    case Op::fill:
    case Op::call:
        return true;
    case Op::library:
        return value->library->writes();
    default:
        return value->writes_memory;
    }
}

bool has_effect(const Value *value)
{
    return writes_memory(value) || value->op == Op::fault || value->op == Op::output;
}

static string spelling(const Value *value)
{
    if (!value->node || value->block)
        return format("v%d", value->id);
    char *text = print_generic_expr_to_str(value->node);
    string result = text;
    free(text);
    return result;
}

void Function::dump(FILE *out) const
{
    static const char *const names[] = {
        "constant", "undefined", "input",   "parameter", "local",  "position",  "phi",    "unary",
        "binary",   "compare",   "convert", "bitcast",   "select", "subscript", "load",   "store",
        "copy",     "fill",      "library", "call",      "track",  "fault",     "output", "opaque"};
    for (const Block *block : blocks) {
        fprintf(out, "b%d:\n", block->id);
        for (const Value *value : block->values) {
            fprintf(out, "  v%d = %s", value->id,
                    value->code == ERROR_MARK ? names[(int)value->op]
                                              : get_tree_code_name(value->code));
            for (const Value *arg : value->args)
                fprintf(out, " %s", spelling(arg).c_str());
            fprintf(out, "%s%s%s\n", value->name.empty() ? "" : "  ; ", value->name.c_str(),
                    value->problem.c_str());
        }
        fprintf(out, "  %s%s", block->test ? "if " : "goto",
                block->test ? spelling(block->test).c_str() : "");
        for (const Block *successor : block->successors)
            fprintf(out, " b%d", successor->id);
        fputc('\n', out);
    }
}

} // namespace offload
