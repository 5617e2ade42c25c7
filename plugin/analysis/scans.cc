// Finds the algebra in which a variable's steps compose, whatever their spelling:
//
//     x = e, or x stays          the last value
//     x = x op e                 one combiner throughout; perhaps x = e too, which starts a segment
//     x = a * x + b              any sums and products that are linear in x
//     x = (a * x + b) % m        the same, with a constant modulus or a mask
#include "analysis/scans.h"

#include "ir/library.h"
#include "ir/sources.h"

namespace offload {
namespace {

class ScanMatcher {
public:
    ScanMatcher(const Function &function, Value *phi)
        : users(find_users(function)), loop(phi->block->loop), scan{phi, {}}, own(phi->type)
    {
        vector<const Value *> feeding = sources(loop->next(phi), [&](const Value *value) {
            return value != phi && loop->contains(value);
        });
        reached = dependents(users, {phi});
        for (Value *value : reached)
            if (value == phi || contains(feeding, value))
                scan.chain.push_back(value);
    }

    std::optional<Scan> match()
    {
        if (int_size_in_bytes(own) > 8 || is_complex(own) ||
            !all_of(scan.chain, [&](Value *member) { return add(member); }) || !choose_algebra() ||
            (is_real(own) && is_compensated()))
            return {};
        return scan;
    }

private:
    Users users;
    const Loop *loop;
    Scan scan;
    tree own;
    vector<Value *> reached;
    std::set<offload_combiner> steps;
    bool is_linear = false, resets = false;
    bool merges = false; // two values of the variable, of which one may have been reset
    std::set<uint64_t> moduli;

    size_t count_own(const Value *member) const
    {
        return std::count_if(member->args.begin(), member->args.end(),
                             [&](Value *arg) { return scan.has(arg); });
    }

    std::optional<uint64_t> modulus_of(const Value *member) const
    {
        if (!is_integer(own) || !is_integer(member->type))
            return {};
        if (member->op == Op::convert && TYPE_PRECISION(member->type) < TYPE_PRECISION(own))
            return TYPE_UNSIGNED(member->type)
                       ? std::optional(uint64_t(1) << TYPE_PRECISION(member->type))
                       : std::nullopt;
        int64_t constant = member->op == Op::binary ? as_integer(member->args[1]).value_or(0) : 0;
        if (member->code == TRUNC_MOD_EXPR && constant > 1)
            return constant;
        if (member->code == BIT_AND_EXPR && constant > 0 && pow2p_hwi(constant + 1ULL))
            return constant + 1ULL;
        return {};
    }

    bool add_choice(Value *member)
    {
        if (member->block == loop->header && member != scan.phi && member->op == Op::phi)
            return false;
        if (member->op == Op::select && scan.has(member->args[0])) {
            auto which = chosen_extremum(member, member->args[scan.has(member->args[1]) ? 1 : 2]);
            if (!which || count_own(member) != 2)
                return false;
            steps.insert(*which == OFFLOAD_FIRST_MIN || *which == OFFLOAD_LAST_MIN ? OFFLOAD_MIN
                                                                                   : OFFLOAD_MAX);
            return true;
        }
        for (size_t k = member->op == Op::select; k < member->args.size(); k++)
            resets |= !scan.has(member->args[k]) &&
                      (member != scan.phi || member->args[k] == loop->next(member));
        return true;
    }

    bool add(Value *member)
    {
        if (is_choice(member, 1))
            return add_choice(member);
        if (member->op == Op::compare)
            return all_of(users[member], [&](Value *user) {
                return !scan.has(user) || (user->op == Op::select && user->args[0] == member);
            });
        if (auto modulus = modulus_of(member)) {
            moduli.insert(*modulus);
            return true;
        }
        if (member->op == Op::convert)
            return keeps_variable(member, own);
        bool is_first = scan.has(member->args[0]), is_single = count_own(member) == 1;
        if (member->is(Op::binary, POINTER_PLUS_EXPR))
            return is_first && is_single && (steps.insert(OFFLOAD_SUM), true);
        size_t position = std::find_if(member->args.begin(), member->args.end(),
                                       [&](Value *arg) { return scan.has(arg); }) -
                          member->args.begin();
        if (auto step = combiner_of(member, position); step && is_single)
            return steps.insert(*step), true;
        is_linear = true;
        merges |= !is_single;
        return member->is(Op::binary, PLUS_EXPR) || member->is(Op::binary, MINUS_EXPR) ||
               member->is(Op::unary, NEGATE_EXPR) ||
               (is_single && is_first && member->is(Op::binary, LSHIFT_EXPR)) ||
               (is_single && member->op == Op::library && combiner_of(member, 2));
    }

    bool choose_algebra()
    {
        bool is_ring = all_of(steps, [](offload_combiner step) { return step <= OFFLOAD_PRODUCT; });
        scan.scales = is_linear || steps.size() > 1 || !moduli.empty();
        scan.flags = resets || !moduli.empty();
        scan.combiner = scan.scales ? OFFLOAD_SUM : steps.empty() ? OFFLOAD_LAST : *steps.begin();
        scan.type = is_pointer(own) ? size_type() : own;
        if ((scan.scales && !is_ring) || (merges && resets) ||
            (is_pointer(own) && resets && !steps.empty()))
            return false;
        if (is_integer(own) && scan.combiner <= OFFLOAD_PRODUCT) {
            scan.type = scalar_type(unsigned_type_for(own));
            return type_has_mode_precision_p(own) && (moduli.empty() || choose_modulus());
        }
        // Wider candidates might not fit, and a change of sign changes the order.
        return (scan.combiner != OFFLOAD_MIN && scan.combiner != OFFLOAD_MAX) ||
               all_of(scan.chain, [&](Value *member) { return keeps_order(member); });
    }

    bool keeps_order(const Value *member) const
    {
        auto fits = [&](Value *arg) {
            return scan.has(arg) || arg->type == own || (is_integer(own) && fits_type(arg, own));
        };
        if (member->op == Op::convert)
            return is_real(own) || member->type == own ||
                   (TYPE_PRECISION(member->type) > TYPE_PRECISION(own) &&
                    (TYPE_UNSIGNED(own) || !TYPE_UNSIGNED(member->type)));
        return std::all_of(member->args.begin() + (member->op == Op::select), member->args.end(),
                           fits);
    }

    // Whatever changes the variable ends with the modulus.
    bool ends_reduced() const
    {
        auto hands_on = [&](const Value *value) {
            return value != scan.phi && !modulus_of(value) &&
                   (is_choice(value, 1) || value->op == Op::convert) && scan.has(value);
        };
        return all_of(sources(loop->next(scan.phi), hands_on), [&](const Value *value) {
            return !scan.has(value) || value == scan.phi || modulus_of(value) || hands_on(value);
        });
    }

    using Largest = std::optional<unsigned __int128>; // of a value that is never negative

    static Largest largest_term(const Value *term)
    {
        Largest limit = tree_to_uhwi(TYPE_MAX_VALUE(term->type)), most;
        int64_t operand = term->op == Op::binary ? as_integer(term->args[1]).value_or(-1) : -1;
        if (term->op == Op::convert && is_integer(term->args[0]->type))
            most = largest_term(term->args[0]);
        else if (term->code == BIT_AND_EXPR && operand >= 0)
            most = operand;
        else if (term->code == TRUNC_MOD_EXPR && operand > 0 && largest_term(term->args[0]))
            most = operand - 1;
        return most && most <= limit ? most : TYPE_UNSIGNED(term->type) ? limit : Largest();
    }

    Largest largest_of(const Value *value, uint64_t start, std::set<const Value *> &open) const
    {
        auto of = [&](size_t k) { return largest_of(value->args[k], start, open); };
        Largest most;
        if (auto constant = as_integer(value))
            return *constant >= 0 ? Largest(*constant) : Largest();
        if (value == scan.phi || open.count(value))
            return std::max(start, scan.modulus - 1);
        if (!scan.has(value))
            return largest_term(value);
        if (is_choice(value, 1)) {
            open.insert(value);
            most = 0;
            for (size_t k = value->op == Op::select; most && k < value->args.size(); k++) {
                Largest arm = of(k);
                most = arm ? std::max(most, arm) : arm;
            }
            open.erase(value);
            if (most > std::max(start, scan.modulus - 1))
                return {};
        } else if (Largest a = is_integer(value->args[0]->type) ? of(0) : Largest()) {
            constexpr unsigned __int128 TOO_LARGE = UINT64_MAX + (unsigned __int128)1;
            unsigned __int128 b = value->op == Op::binary ? of(1).value_or(TOO_LARGE) : TOO_LARGE;
            most = modulus_of(value)          ? Largest(scan.modulus - 1)
                   : value->op == Op::convert ? a
                   : value->code == PLUS_EXPR ? Largest(*a + b)
                   : value->code == MULT_EXPR ? Largest(*a * b)
                                              : Largest();
        }
        return most <= tree_to_uhwi(TYPE_MAX_VALUE(value->type)) ? most : Largest();
    }

    // A power of two survives any wrapping.  Another modulus needs sums that are exact.
    bool choose_modulus()
    {
        enum { MOST_MEMBERS = 40 }; // the search below may go through each many times
        scan.modulus = *moduli.begin();
        scan.type = size_type();
        if (moduli.size() > 1 || resets || !ends_reduced() ||
            scan.modulus - 1 > tree_to_uhwi(TYPE_MAX_VALUE(own)))
            return false;
        if (pow2p_hwi(scan.modulus) && !any_of(scan.chain, [](Value *member) {
                return member->code == TRUNC_MOD_EXPR && !TYPE_UNSIGNED(member->type);
            }))
            return true;
        if (scan.modulus > uint64_t(1) << 32 || scan.chain.size() > MOST_MEMBERS)
            return false;
        for (uint64_t start : {uint64_t(UINT32_MAX), uint64_t(INT32_MAX), scan.modulus - 1})
            if (std::set<const Value *> open; largest_of(loop->next(scan.phi), start, open))
                return scan.largest_start = start, true;
        return false;
    }

    // The difference of a sum's values is its rounding error, to code that makes up for that.
    bool is_compensated() const
    {
        return any_of(reached, [&](Value *value) {
            return value->is(Op::binary, MINUS_EXPR) && is_real(value->type) &&
                   all_of(value->args, [&](Value *arg) { return scan.has(arg); });
        });
    }
};

} // namespace

std::optional<offload_combiner> chosen_extremum(const Value *select, const Value *old)
{
    const Value *test = select->args[0], *fresh = select->args[select->args[1] == old ? 2 : 1];
    if (test->op != Op::compare)
        return {};
    for (size_t k = 0; k < 2; k++)
        if (is_same_quantity(test->args[k], old) && is_same_quantity(test->args[1 - k], fresh))
            return extremum_of(test, k, select->args[1] == fresh);
    return {};
}

std::optional<Scan> match_scan(const Function &function, Value *phi)
{
    return ScanMatcher(function, phi).match();
}

} // namespace offload
