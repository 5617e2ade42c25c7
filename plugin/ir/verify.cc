// Structure comes first, since dominance means nothing in a broken graph.
#include "ir/verify.h"

#include "ir/graph.h"

namespace offload {
namespace {

const char *check_edges(const Function &function, const Block *block)
{
    if (block->successors.size() > 2 || (block->test != nullptr) != (block->successors.size() == 2))
        return "its test does not match its successors";
    for (const Block *next : block->successors)
        if (!contains(function.blocks, next) || !contains(next->predecessors, block))
            return "a successor does not know of it";
    for (const Block *before : block->predecessors)
        if (!contains(before->successors, block))
            return "a predecessor does not lead to it";
    return nullptr;
}

bool are_alike(tree a, tree b)
{
    return a == b || (is_pointer(a) && is_pointer(b));
}

const char *check_types(const Value *value)
{
    const vector<Value *> &args = value->args;
    auto has_own_type = [&](const Value *arg) { return are_alike(arg->type, value->type); };
    switch (value->op) {
    case Op::phi:
        return all_of(args, has_own_type) ? nullptr : "an argument has another type";
    case Op::select:
        return args.size() == 3 && has_own_type(args[1]) && has_own_type(args[2])
                   ? nullptr
                   : "an arm has another type";
    case Op::compare:
        return args.size() == 2 && are_alike(args[0]->type, args[1]->type) &&
                       value->type == bool_type()
                   ? nullptr
                   : "it compares different types";
    case Op::binary:
        return args.size() == 2 && (value->code == COMPLEX_EXPR || has_own_type(args[0]))
                   ? nullptr
                   : "its first operand has another type";
    case Op::load:
    case Op::store:
    case Op::copy:
    case Op::fill:
    case Op::track:
        return !args.empty() && is_pointer(args[0]->type) ? nullptr : "its address is no pointer";
    default:
        return nullptr;
    }
}

class Verifier {
public:
    explicit Verifier(const Function &function)
    {
        for (const Value *value : function.values())
            positions.emplace(value, positions.size());
    }

    // Whether the value is there at the end of the block, or at `user` in it.
    bool is_available(const Value *value, const Block *block, const Value *user) const
    {
        if (!value->block)
            return value->op < Op::phi;
        if (!positions.count(value))
            return false;
        return value->block == block ? !user || positions.at(value) < positions.at(user)
                                     : dominates(value->block, block);
    }

    const char *check(const Block *block, const Value *value, bool follows_phis) const
    {
        if (value->block != block || value->replacement)
            return "it belongs elsewhere";
        bool is_phi = value->op == Op::phi;
        if (is_phi && (follows_phis || value->args.size() != block->predecessors.size()))
            return "a phi must come first, with an argument for each predecessor";
        for (size_t k = 0; k < value->args.size(); k++)
            if (!(is_phi ? is_available(value->args[k], block->predecessors[k], nullptr)
                         : is_available(value->args[k], block, value)))
                return "an argument does not dominate it";
        return check_types(value);
    }

private:
    std::map<const Value *, size_t> positions;
};

} // namespace

std::optional<string> find_malformation(const Function &function)
{
    for (const Block *block : function.blocks)
        if (const char *fault = check_edges(function, block))
            return format("b%d: %s", block->id, fault);
    Verifier verifier(function);
    for (const Block *block : function.blocks) {
        bool follows_phis = false;
        for (const Value *value : block->values) {
            if (const char *fault = verifier.check(block, value, follows_phis))
                return format("v%d: %s", value->id, fault);
            follows_phis |= value->op != Op::phi;
        }
        if (block->test && !verifier.is_available(block->test, block, nullptr))
            return format("b%d: its test does not dominate it", block->id);
    }
    return {};
}

} // namespace offload
