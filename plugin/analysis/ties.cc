// No spelling matters.  The iteration is followed for every way in which the candidates can compare
// with the variables, and the outcomes must be those of some lexicographic order.
#include "analysis/ties.h"

#include "analysis/chain.h"
#include "ir/alias.h"
#include "ir/common_subexpressions.h"
#include "ir/control.h"

namespace offload {
namespace {

enum { MOST_KEYS = 3, MOST_FREE_TESTS = 4 };

class TieMatcher {
public:
    TieMatcher(const Function &function, Value *phi)
        : function(function), users(find_users(function)), loop(phi->block->loop)
    {
        reach(phi);
    }

    vector<Carried> match()
    {
        if (!is_closed || !find_keys())
            return {};
        vector<size_t> order(keys.size());
        std::iota(order.begin(), order.end(), 0);
        do
            for (unsigned greatest = 0; greatest < 1U << keys.size(); greatest++)
                for (bool takes_ties : {false, true})
                    if (follows(order, greatest, takes_ties))
                        return describe(order, greatest, takes_ties);
        while (std::next_permutation(order.begin(), order.end()));
        return {};
    }

private:
    struct Key {
        Value *phi, *candidate;
    };

    const Function &function;
    Users users;
    const Loop *loop;
    vector<Value *> reached, variables;
    bool is_closed = true; // nothing else depends on the variables
    vector<Key> keys;
    Block *start = nullptr;

    // One way for an iteration to go.
    vector<int> signs;          // of each candidate minus its variable
    vector<Value *> free_tests; // that have nothing to do with the variables
    unsigned free_outcomes = 0;
    std::map<const Block *, const Block *> came_from;

    static bool may_end(const Block *block)
    {
        return any_of(block->successors, [](const Block *next) { return next->is_dead_end; });
    }

    void reach(Value *value)
    {
        if (contains(reached, value) || !loop->contains(value))
            return;
        reached.push_back(value);
        is_closed &= value->block->loop == loop &&
                     (is_choice(value, 1) || value->op == Op::compare || value->op == Op::convert ||
                      (value->op == Op::binary && value->type == bool_type()));
        if (value->op == Op::phi && value->block == loop->header)
            variables.push_back(value);
        for (Value *user : users[value])
            reach(user);
        for (Block *branch : loop->blocks) {
            if (branch->test != value)
                continue;
            Controlled controlled = controlled_by(branch, loop);
            is_closed &=
                controlled.join && !may_end(branch) && all_of(controlled.blocks, [&](Block *block) {
                    return block->loop == loop && !may_end(block) &&
                           !any_of(block->values, has_visible_effect);
                });
            for (Value *phi : is_closed ? phis_decided(branch, controlled) : vector<Value *>())
                reach(phi);
        }
    }

    bool is_reached(const Value *value) const { return contains(reached, value); }

    bool are_same(Value *a, Value *b) const
    {
        return is_same_quantity(a, b) || are_equivalent(function, a, b, loop->latch);
    }

    std::optional<size_t> key_at(const Value *operand) const
    {
        for (size_t k = 0; k < keys.size(); k++)
            if (is_same_quantity(operand, keys[k].phi))
                return k;
        return {};
    }

    bool add_comparison(Value *test, Value *phi, size_t side)
    {
        Value *candidate = test->args[1 - side];
        if (is_reached(candidate) || !(candidate->type == phi->type ||
                                       (is_integer(phi->type) && fits_type(candidate, phi->type) &&
                                        !TYPE_UNSIGNED(candidate->type))))
            return false;
        if (!key_at(phi))
            keys.push_back({phi, candidate});
        start = start && start->order < test->block->order ? start : test->block;
        return are_same(keys[*key_at(phi)].candidate, candidate);
    }

    bool find_keys()
    {
        for (Value *test : reached)
            for (Value *phi : variables)
                for (size_t side = 0; test->op == Op::compare && side < 2; side++)
                    if (is_same_quantity(test->args[side], phi) &&
                        (is_pointer(phi->type) || !add_comparison(test, phi, side)))
                        return false;
        // A path around the comparisons may assign the variables too.
        while (start && !always_passes(loop, {start}))
            start = start->dominator;
        return keys.size() > 1 && keys.size() <= MOST_KEYS && all_of(reached, [&](Value *value) {
                   return value->op != Op::compare || dominates(start, value->block);
               });
    }

    static bool holds(tree_code relation, int sign)
    {
        switch (relation) {
        case LT_EXPR:
        case UNLT_EXPR:
            return sign < 0;
        case LE_EXPR:
        case UNLE_EXPR:
            return sign <= 0;
        case GT_EXPR:
        case UNGT_EXPR:
            return sign > 0;
        case GE_EXPR:
        case UNGE_EXPR:
            return sign >= 0;
        default:
            return (sign == 0) == (relation == EQ_EXPR || relation == UNEQ_EXPR);
        }
    }

    // What a choice takes on the path so far.
    Value *taken(Value *value)
    {
        for (;;)
            if (value->op == Op::phi && is_reached(value) && came_from.count(value->block))
                value = value->args[value->block->index_of(came_from[value->block])];
            else if (value->op == Op::select && is_reached(value))
                value = value->args[evaluate(value->args[0]) ? 1 : 2];
            else
                return value;
    }

    // As far as tests need: a truth value, or the sign that a comparator returns.
    int64_t evaluate(Value *given)
    {
        Value *value = taken(given);
        if (auto constant = as_integer(value))
            return *constant;
        if (!is_reached(value) && value->type == bool_type()) {
            if (!contains(free_tests, value))
                free_tests.push_back(value);
            size_t k = std::find(free_tests.begin(), free_tests.end(), value) - free_tests.begin();
            return k < MOST_FREE_TESTS && (free_outcomes >> k & 1);
        }
        if (value->op == Op::convert && is_integer(value->args[0]->type))
            return evaluate(value->args[0]);
        if (value->op == Op::binary && value->type == bool_type()) {
            int64_t a = evaluate(value->args[0]), b = evaluate(value->args[1]);
            return value->code == BIT_AND_EXPR   ? a & b
                   : value->code == BIT_IOR_EXPR ? a | b
                                                 : a ^ b;
        }
        if (value->op != Op::compare)
            return is_closed = false;
        for (size_t side = 0; side < 2; side++)
            if (auto key = key_at(value->args[side]))
                return holds(value->code, side ? signs[*key] : -signs[*key]);
        int64_t a = evaluate(value->args[0]), b = evaluate(value->args[1]);
        return holds(value->code, (a > b) - (a < b));
    }

    Block *successor_of(const Block *block)
    {
        return block->successors[block->test && !block->successors[1]->is_dead_end &&
                                 (block->successors[0]->is_dead_end || !evaluate(block->test))];
    }

    // Whether the candidates replace the variables.  A key that is equal may stay, but for the
    // last.
    std::optional<bool> wins(size_t last_key)
    {
        came_from.clear();
        for (Block *block = start, *next; block != loop->latch; block = next) {
            if (!loop->contains(block) ||
                (block->loop != loop && (!block->loop->exit || block->loop->has_other_exits)))
                return {};
            next = block->loop != loop ? block->loop->exit : successor_of(block);
            came_from[next] = block->loop != loop ? block->loop->test : block;
        }
        bool is_taken = taken(loop->next(keys[last_key].phi)) != keys[last_key].phi;
        for (Value *phi : variables) {
            Value *next = taken(loop->next(phi));
            auto key = key_at(phi);
            if (next == phi ? is_taken && !(key && signs[*key] == 0)
                            : !is_taken || is_reached(next) ||
                                  (key && !are_same(keys[*key].candidate, next) &&
                                   !(next->op == Op::convert &&
                                     are_same(keys[*key].candidate, next->args[0]))))
                return {};
        }
        return is_taken;
    }

    // Under each outcome of the other tests, it must follow the order or never win.
    bool follows(const vector<size_t> &order, unsigned greatest, bool takes_ties)
    {
        int cases = keys.size() == 2 ? 3 * 3 : 3 * 3 * 3;
        bool ever_wins = false;
        for (free_outcomes = 0; free_outcomes < 1U << MOST_FREE_TESTS; free_outcomes++) {
            bool agrees = true, does_win = false;
            for (int number = 0; number < cases; number++) {
                signs = {number % 3 - 1, number / 3 % 3 - 1, number / 9 - 1};
                auto decides = std::find_if(order.begin(), order.end(),
                                            [&](size_t k) { return signs[k] != 0; });
                auto outcome = wins(order.back());
                if (!outcome)
                    return false;
                does_win |= *outcome;
                agrees &= *outcome == (decides == order.end()
                                           ? takes_ties
                                           : (signs[*decides] > 0) == (greatest >> *decides & 1));
            }
            if (does_win && !agrees)
                return false;
            ever_wins |= does_win;
        }
        return ever_wins && is_closed && free_tests.size() <= MOST_FREE_TESTS;
    }

    Carried follower(Value *phi, offload_combiner combiner, Value *key)
    {
        Carried variable = {phi, Role::combined, combiner, {phi}, key};
        for (size_t k = 0; k < variable.chain.size(); k++)
            for (Value *user : users[variable.chain[k]])
                if (loop->contains(user) && is_choice(user, 1) && !contains(variable.chain, user))
                    variable.chain.push_back(user);
        return variable;
    }

    vector<Carried> describe(const vector<size_t> &order, unsigned greatest, bool takes_ties)
    {
        vector<Carried> all;
        Value *first = keys[order[0]].phi;
        for (size_t k : order)
            all.push_back(follower(keys[k].phi,
                                   greatest >> k & 1 ? OFFLOAD_TIE_MAX : OFFLOAD_TIE_MIN, first));
        all[0].combiner = offload_combiner(
            (all[0].combiner == OFFLOAD_TIE_MIN ? OFFLOAD_FIRST_MIN : OFFLOAD_FIRST_MAX) +
            takes_ties);
        all[0].key = nullptr;
        all[0].tie_chain = all.back().chain;
        for (Value *test : reached)
            if (test->op == Op::compare && is_real(test->args[0]->type))
                all[0].comparisons.push_back(test);
        for (Value *phi : variables)
            if (!key_at(phi))
                all.push_back(follower(phi, OFFLOAD_PAYLOAD, first));
        return all;
    }
};

} // namespace

vector<Carried> match_tie_breaks(const Function &function, Value *phi)
{
    return TieMatcher(function, phi).match();
}

} // namespace offload
