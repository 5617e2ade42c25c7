// Calls that are not inlined, perhaps because they go to another file.
//
// The callee's file says which words of each argument it reads and writes: its mod/ref summary. The
// loop's file says which it could without making iterations depend on each other: the allowance.
// The runtime compares the two.  So `b[i].acc = pull(&b[i], &b[j])` is parallel if pull leaves acc
// alone.  So is `fill_row(grid, i, n)`, if all that it touches of `grid` is the i-th slice.
#include "analysis/callees.h"
#include "analysis/slices.h"
#include "ir/alias.h"
#include "ir/library.h"
#include "legality/legality.h"
#include "legality/pairs.h"
#include "lift/lift.h"

namespace offload {
namespace {

constexpr int64_t NEAR_BYTES = 63 * OFFLOAD_MOD_REF_WORD;

uint64_t words_of(int64_t start, int64_t end)
{
    if (start < 0 || end > NEAR_BYTES)
        return OFFLOAD_MOD_REF_ANYWHERE;
    uint64_t words = 0;
    for (int64_t word = start / OFFLOAD_MOD_REF_WORD; word * OFFLOAD_MOD_REF_WORD < end; word++)
        words |= uint64_t(1) << word;
    return words;
}

// One member of what an argument points to, as the callee might read it or write it.
struct Use {
    Access access;
    size_t allowance;
    uint64_t words;
};

// The offsets at which the members of an object of this type start, and its end.
std::set<int64_t> member_bounds(tree type)
{
    std::set<int64_t> bounds = {0};
    auto add = [&](int64_t offset) {
        bounds.insert(std::min(ROUND_UP(offset, OFFLOAD_MOD_REF_WORD), NEAR_BYTES));
    };
    if (int_size_in_bytes(type) <= 0)
        return bounds;
    add(int_size_in_bytes(type));
    if (TREE_CODE(type) == RECORD_TYPE)
        for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
            if (TREE_CODE(field) == FIELD_DECL)
                add(int_byte_position(field));
    return bounds;
}

bool is_writable(const Value *call, size_t k)
{
    return k >= call->argument_types.size() || (is_pointer(call->argument_types[k]) &&
                                                !TYPE_READONLY(TREE_TYPE(call->argument_types[k])));
}

void add_uses(const Nest &nest, Value *call, size_t k, vector<Allowance> &allowances,
              vector<Use> &uses)
{
    ScalarEvolution &evolution = nest.evolution();
    if (place_of(call->args[k]).base->op == Op::local) {
        allowances.push_back({call, k, {UINT64_MAX, UINT64_MAX, 0}});
        return;
    }
    allowances.push_back({call, k, {0, 0, 0}});
    if (!is_pointer(call->args[k]->type))
        return;
    bool is_result = k >= call->argument_types.size(), writable = is_writable(call, k);
    tree type = is_result ? TREE_TYPE(TREE_TYPE(call->node)) : call->argument_types[k];
    Access access = describe_access(evolution, call, call->args[k], 1, OFFLOAD_READ);
    auto add = [&](const Poly &start, int64_t width, unsigned flags, uint64_t words) {
        uses.push_back({access, allowances.size() - 1, words});
        uses.back().access.offset = access.offset + start;
        uses.back().access.width = width;
        uses.back().access.flags = flags;
    };
    int64_t start = 0;
    for (int64_t end : member_bounds(is_pointer(type) ? TREE_TYPE(type) : type)) {
        if (end > start)
            add(start, end - start, OFFLOAD_READ, words_of(start, end));
        if (end > start && writable)
            add(start, end - start, OFFLOAD_WRITE, words_of(start, end));
        start = end;
    }
    add(evolution.unknown(call) - access.offset, 1, OFFLOAD_READ, UINT64_MAX);
}

// The use as the runtime can check it: all of its object's allocation, if need be.
Access as_checked(ScalarEvolution &evolution, Access access)
{
    access.offset = evolution.unknown(access.value);
    access.flags = OFFLOAD_READ;
    return access;
}

} // namespace

std::optional<Conditions> prove_calls_by_mod_ref(const Nest &nest)
{
    Conditions all;
    all.has_calls = true;
    vector<Use> uses;
    for (Value *call : nest.function.values()) {
        if (call->op != Op::call)
            continue;
        if (has_body(call->node) &&
            find_mod_ref(callee_for(call->node), (int)call->args.size()).empty())
            return {};
        for (size_t k = 0; k < call->args.size(); k++)
            add_uses(nest, call, k, all.allowances, uses);
    }

    // Reads first, so that a member which other iterations may read is not written.
    std::stable_partition(uses.begin(), uses.end(), [](const Use &use) {
        return use.access.reads() && use.words != UINT64_MAX;
    });
    std::stable_partition(uses.begin(), uses.end(),
                          [](const Use &use) { return use.words != UINT64_MAX; });
    vector<Access> allowed = nest.accesses();
    erase_if(allowed, [](const Access &access) { return access.is_local(); });
    for (const Use &use : uses) {
        Conditions conditions;
        allowed.push_back(use.access);
        if (!all_of(allowed, [&](const Access &other) {
                bool is_fixed = is_fixed_load(nest.evolution(), other);
                auto proof = prove_independent(nest.evolution(), nest.loop(), use.access, other,
                                               is_fixed ? Pairs::any : Pairs::different);
                if (proof)
                    conditions.add(*proof);
                return proof.has_value();
            })) {
            allowed.pop_back();
            continue;
        }
        for (auto &[a, b] : conditions.disjoint)
            for (Access *access : {&a, &b})
                if (access->value->op == Op::call)
                    *access = as_checked(nest.evolution(), *access);
        all.add(conditions);
        offload_mod_ref &mod_ref = all.allowances[use.allowance].mod_ref;
        (use.access.writes() ? mod_ref.written : mod_ref.read) |= use.words;
    }
    for (const Access &access : allowed)
        if (access.writes())
            all.unseen_by_callees.push_back(
                access.value->op == Op::call ? as_checked(nest.evolution(), access) : access);
    return all;
}

std::optional<Conditions> prove_calls_by_slices(const Nest &nest)
{
    ScalarEvolution &evolution = nest.evolution();
    vector<Value *> calls = nest.function.values();
    erase_if(calls, [](Value *value) { return value->op != Op::call; });
    Value *call = calls[0];
    Conditions all;
    uint64_t slices = calls.size() == 1 ? slices_offered(evolution, nest.loop(), call, all) : 0;
    if (!slices)
        return {};
    all.has_calls = true;
    vector<Access> own = nest.accesses(), passed, sliced;
    erase_if(own, [](const Access &access) { return access.is_local(); });
    for (size_t k = 0; k < call->args.size(); k++) {
        Value *arg = call->args[k];
        if (place_of(arg).base->op == Op::local)
            continue;
        bool may_write = is_pointer(arg->type) && is_writable(call, k) && is_steady(slices, k);
        all.allowances.push_back(
            {call, k, {is_pointer(arg->type) ? UINT64_MAX : 0, 0, may_write ? slices : 0}});
        if (is_pointer(arg->type))
            (may_write ? sliced : passed)
                .push_back(
                    as_checked(evolution, describe_access(evolution, call, arg, 1, OFFLOAD_READ)));
    }
    if (sliced.empty())
        return {};
    for (const Access &access : own)
        if (access.writes()) {
            all.unseen_by_callees.push_back(access);
            for (const Access &other : passed)
                all.disjoint.emplace_back(access, other);
        }
    passed.insert(passed.end(), own.begin(), own.end());
    for (const Access &access : sliced) {
        all.unseen_by_callees.push_back(access);
        for (const Access &other : passed)
            all.disjoint.emplace_back(access, other);
        passed.push_back(access);
    }
    return all;
}

Conditions prove_calls_by_closure(const Nest &nest)
{
    Conditions conditions;
    conditions.callees_only_read = true;
    Access read = access_of_callees(nest, OFFLOAD_READ);
    for (const Access &write : nest.accesses())
        if (write.writes() && !write.is_local())
            conditions.disjoint.emplace_back(write, read);
    return conditions;
}

vector<offload_mod_ref> find_mod_ref(Callee &callee, int parameter_count)
{
    vector<offload_mod_ref> mod_ref(parameter_count + 1);
    for (Value *value : callee.function.values()) {
        bool keeps_to_locals = all_of(value->args, [](Value *arg) {
            return !is_pointer(arg->type) || place_of(arg).base->op == Op::local;
        });
        if (value->op == Op::call ? !keeps_to_locals : shows_order(value))
            return {};
    }
    vector<vector<Access>> accesses(parameter_count);
    for (const Access &access : find_accesses(callee.function, callee.evolution)) {
        if (access.is_local() || (object_of(access.base) && !access.writes()))
            continue;
        if (access.base->op != Op::parameter || access.base->number >= parameter_count)
            return {};
        auto start = access.offset.as_constant(), width = access.width.as_constant();
        offload_mod_ref &own = mod_ref[access.base->number];
        (access.writes() ? own.written : own.read) |=
            start && width ? words_of(*start, *start + *width) : OFFLOAD_MOD_REF_ANYWHERE;
        accesses[access.base->number].push_back(access);
    }
    for (int k = 0; k < parameter_count; k++)
        if (mod_ref[k].written)
            mod_ref[k].slice = find_slice(callee.evolution, accesses[k]);
    return mod_ref;
}

} // namespace offload
