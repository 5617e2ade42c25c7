// Finds the forms, and tells which of them commute.  read_modify_write.cc has those of several
// steps.
#include "legality/forms.h"

#include "analysis/carried.h"
#include "analysis/flow.h"
#include "analysis/zeros.h"
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/library.h"

namespace offload {
namespace {

// Adds what a minimum or maximum needs to be one in any order.  False if nothing can make it so.
bool confine_extremum(Function &function, const Update &update, const Flow &flow, Form &form)
{
    tree stored = update.store->args[1]->type, wide = update.operand->type;
    vector<Value *> tests = flow.steps;
    erase_if(tests, [](Value *step) { return step->op != Op::compare; });
    if (tests.size() > 1)
        return false;
    if (is_real(stored)) {
        if (update.takes_nan)
            form.at_least = {{update.operand, update.operand}, {update.load, update.load}};
        if (may_be_negative_zero(update.operand, stored))
            form.signed_zeros.push_back(update.operand);
        if (update.takes_ties && may_be_negative_zero(update.load, stored))
            form.signed_zeros.push_back(update.load);
        form.zero_test = form.signed_zeros.empty() || tests.empty() ? nullptr : tests[0];
        return true;
    }
    form.compares_unsigned = TYPE_UNSIGNED(wide);
    if (TYPE_PRECISION(wide) == TYPE_PRECISION(stored))
        return true;
    if (!int_fits_type_p(TYPE_MIN_VALUE(stored), wide))
        return false;
    form.compares_unsigned = TYPE_UNSIGNED(stored);
    if (fits_type(update.operand, stored))
        return true;
    bool wants_least = update.combiner == OFFLOAD_MIN;
    Value *end = function.constant(
        fold_convert(wide, wants_least ? TYPE_MIN_VALUE(stored) : TYPE_MAX_VALUE(stored)));
    form.at_least = {wants_least ? std::pair(update.operand, end) : std::pair(end, update.operand)};
    return true;
}

std::optional<Form> match_update(ScalarEvolution &evolution, const Users &users,
                                 const Update &update)
{
    auto flow = trace_flow(evolution, users, update.load, {update.store});
    if (!flow)
        return {};
    Form form = {Form::combining, {update.store}, update.load};
    form.combiner = update.combiner;
    bool is_guarded = !flow->has(update.store->args[1]);
    if (is_guarded ? !flow->guards_of(update.store)
                   : flow->is_observed() || any_of(flow->branches, [&](const Block *branch) {
                         return is_under(branch, true, update.store->block) ||
                                is_under(branch, false, update.store->block);
                     }))
        return {};
    form.flags = flow->flags;
    form.has_companions = flow->has_companions;
    if (update.combiner == OFFLOAD_MIN || update.combiner == OFFLOAD_MAX)
        return confine_extremum(evolution.function, update, *flow, form) ? std::optional(form)
                                                                         : std::nullopt;
    if (update.combiner < OFFLOAD_ALL && !flow->branches.empty())
        return {};
    Value *mask = update.operand;
    if (update.combiner == OFFLOAD_BIT_AND)
        mask = mask->is(Op::unary, BIT_NOT_EXPR) ? mask->args[0] : nullptr;
    if (mask && update.combiner >= OFFLOAD_BIT_AND && update.combiner <= OFFLOAD_BIT_XOR)
        form.only_bit = find_bit(evolution, update.store, mask);
    return form;
}

// The stores to the load's place that have no other access to it before them.
vector<Value *> next_stores(const Users &users, Value *load)
{
    vector<Value *> later = users.at(load->args[0]), stores;
    erase_if(later, [&](Value *access) {
        return (access->op != Op::load && access->op != Op::store) ||
               access->args[0] != load->args[0] || !precedes(load, access);
    });
    std::copy_if(later.begin(), later.end(), back_inserter(stores), [&](Value *store) {
        return store->op == Op::store && store->args[1]->type == load->type &&
               store->block->loop == load->block->loop &&
               !any_of(later, [&](Value *other) { return precedes(other, store); });
    });
    return stores;
}

// A complex sum is one of each part.
tree type_of_parts(const Form &form)
{
    tree type = form.stores[0]->args[1]->type;
    return is_complex(type) && form.kind == Form::combining && form.combiner == OFFLOAD_SUM
               ? scalar_type(TREE_TYPE(type))
               : type;
}

// Of bit-fields that are stored through units of different sizes.
bool have_distinct_bits(ScalarEvolution &evolution, const Form &a, const Form &b)
{
    auto access_of = [&](Value *store) {
        return describe_access(evolution, store, store->args[0], store->size, OFFLOAD_WRITE);
    };
    Access x = access_of(a.stores[0]), y = access_of(b.stores[0]);
    int64_t wider = std::max(x.value->size, y.value->size);
    if (x.start != y.start || x.offset.variable_part().content() % wider ||
        y.offset.variable_part().content() % wider)
        return false;
    // The wider unit is aligned, so the narrower one always lies at the same place in it.
    int64_t distance = y.offset.constant_term() - x.offset.constant_term();
    return x.value->size == wider ? !(a.mask >> (distance & (wider - 1)) * BITS_PER_UNIT & b.mask)
                                  : !(b.mask >> (-distance & (wider - 1)) * BITS_PER_UNIT & a.mask);
}

// Whether two tests compare their loads in the same way with the same things.
bool are_alike(const Users &users, const Value *a, const Value *b)
{
    if (!users.count(a) || !users.count(b))
        return users.count(a) == users.count(b);
    if (users.at(a).size() != 1 || users.at(b).size() != 1)
        return false;
    const Value *x = users.at(a)[0], *y = users.at(b)[0];
    vector<Value *> args = x->args;
    std::replace(args.begin(), args.end(), const_cast<Value *>(a), const_cast<Value *>(b));
    return x->op == y->op && x->code == y->code && x->type == y->type && x->library == y->library &&
           args == y->args && are_alike(users, x, y);
}

} // namespace

const char *Form::evidence() const
{
    static const char *const words[] = {"a combination by one operator",
                                        "a store of the same value in all iterations",
                                        "a mark that all iterations set alike",
                                        "one function that all iterations apply",
                                        "an update of a bit-field",
                                        "a store of one bit",
                                        "a saturating sum",
                                        "modular arithmetic",
                                        "atomic as written"};
    return words[kind];
}

Forms::Forms(ScalarEvolution &evolution, const Updates &updates)
{
    Users users = find_users(evolution.function);
    vector<Value *> values = evolution.function.values();
    erase_if(values, [](Value *value) {
        return value->args.empty() || place_of(value->args[0]).base->op == Op::local;
    });
    for (Value *value : values)
        if (is_atomic(value))
            add({Form::atomic, {value}});
        else if (updates.count(value))
            if (auto form = match_update(evolution, users, updates.at(value)))
                add(*form);
    for (Value *load : values) {
        if (load->op != Op::load || of(load) || is_complex(load->type) || is_packed(load))
            continue;
        vector<Value *> stores = next_stores(users, load);
        if (stores.empty() || any_of(stores, [&](Value *store) { return of(store); }))
            continue;
        if (auto flow = trace_flow(evolution, users, load, stores))
            if (auto form = match_read_modify_write(evolution, *flow, stores))
                add(*form);
    }
    for (Value *value : values)
        if (((value->op == Op::store && !is_packed(value)) || value->op == Op::fill) &&
            !of(value) && is_uniform(evolution, value->args[1])) {
            Form form = {Form::same_value, {value}};
            form.parameter = value->args[1];
            add(form);
        }
}

void Forms::add(const Form &form)
{
    if (form.load && of(form.load))
        return;
    for (const Value *store : form.stores)
        numbers[store] = all.size();
    if (form.load)
        numbers[form.load] = all.size();
    all.push_back(form);
}

const Form *Forms::of(const Value *access) const
{
    auto found = numbers.find(access);
    return found == numbers.end() ? nullptr : &all[found->second];
}

const Form *Forms::with_zero_test(const Value *value) const
{
    for (const Form &form : all)
        if (form.zero_test == value && of(form.load))
            return &form;
    return nullptr;
}

void Forms::drop(const Form *form)
{
    for (const Value *store : form->stores)
        numbers.erase(store);
    numbers.erase(form->load);
}

std::optional<Conditions> prove_commuting(ScalarEvolution &evolution, const Form &a, const Form &b)
{
    const Value *x = a.stores[0], *y = b.stores[0];
    auto when = [](bool holds) { return holds ? std::optional(Conditions()) : std::nullopt; };
    if (a.kind == Form::atomic || b.kind == Form::atomic)
        return when(a.kind == b.kind);
    if (a.kind == Form::field && b.kind == Form::field && x->size != y->size)
        return when(have_distinct_bits(evolution, a, b));
    if (x->op != y->op || type_of_parts(a) != type_of_parts(b) ||
        (&a != &b && (a.flags != b.flags || a.has_companions || b.has_companions)))
        return {};
    bool are_same = a.kind == b.kind && a.combiner == b.combiner && a.parameter == b.parameter &&
                    a.compares_unsigned == b.compares_unsigned && a.mask == b.mask;
    if (a.kind == Form::field && b.kind == Form::field)
        return when(are_same || !(a.mask & b.mask));
    if (a.kind == Form::marking || a.kind == Form::repeated)
        return when(&a == &b || (are_same && a.kind == Form::marking &&
                                 are_alike(find_users(evolution.function), a.load, b.load)));
    if (are_same && a.kind != Form::bit)
        return Conditions();
    if (!evolution.function.is_region || !a.only_bit || !b.only_bit ||
        a.only_bit->start != b.only_bit->start)
        return {};
    return prove_independent(evolution, evolution.function.loops[0], *a.only_bit, *b.only_bit);
}

const Form *form_shared_with_callees(const Forms &forms, const Value *access)
{
    const Form *form = forms.of(access);
    return form && !form->may_veto() && fixed_mode(*form) ? form : nullptr;
}

std::optional<unsigned> fixed_mode(const Form &form)
{
    enum { TYPES = OFFLOAD_C64 + 1 };
    if (form.kind == Form::atomic)
        return OFFLOAD_MODE_ATOMIC;
    if (form.kind != Form::combining || form.has_companions || !form.flags.empty() || form.only_bit)
        return {};
    return OFFLOAD_MODE_UPDATE + (form.combiner * TYPES + runtime_type(type_of_parts(form))) * 2 +
           form.compares_unsigned;
}

} // namespace offload
