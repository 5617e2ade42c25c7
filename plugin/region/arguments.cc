// An argument is exclusive if no other iteration passes or updates a part of the same object.
#include "region/arguments.h"

namespace offload {
namespace {

struct Passed {
    Access object;
    size_t argument;
};

// The objects that callees may update, locals aside.
vector<Passed> find_passed(Region &region)
{
    vector<Passed> passed;
    for (Value *call : region.function.values())
        for (size_t k = 0; k < call->argument_types.size() && k < 64; k++)
            if (tree type = call->argument_types[k]; call->op == Op::call && is_pointer(type) &&
                                                     !TYPE_READONLY(TREE_TYPE(type)) &&
                                                     !(local_arguments(call) >> k & 1))
                passed.push_back(
                    {describe_access(region.evolution, call, call->args[k],
                                     std::max<int64_t>(int_size_in_bytes(TREE_TYPE(type)), 1),
                                     OFFLOAD_WRITE),
                     k});
    return passed;
}

std::optional<Conditions> prove_exclusive(Region &region, const Access &object,
                                          const vector<Access> &rivals)
{
    Conditions conditions;
    for (const Access &rival : rivals) {
        auto proof = prove_apart(region.evolution, region.loop, object, rival);
        if (!proof || !proof->not_negative.empty() ||
            (rival.value->op == Op::call && !region.evolution.is_fixed(rival.start)))
            return {};
        conditions.add(*proof);
    }
    return conditions;
}

// The callee's own summary says what must move, so a passed object is only there to be compared.
void keep_from_moving(vector<std::pair<Access, Access>> &pairs)
{
    for (auto &pair : pairs)
        for (Access *access : {&pair.first, &pair.second})
            if (access->value->op == Op::call)
                access->flags = OFFLOAD_READ | OFFLOAD_BY_VALUE;
}

} // namespace

Exclusives find_exclusive_arguments(Region &region)
{
    Exclusives found;
    for (const Value *call : region.function.values())
        if (call->op == Op::call)
            found.by_call[call] = local_arguments(call);
    vector<Passed> passed = find_passed(region);
    vector<Access> rivals;
    std::copy_if(region.accesses.begin(), region.accesses.end(), back_inserter(rivals),
                 [&](const Access &access) { return writes_by_update(region, access); });
    for (const Passed &one : passed)
        rivals.push_back(one.object);
    for (const auto &[object, k] : passed)
        if (auto proof = prove_exclusive(region, object, rivals)) {
            found.by_call[object.value] |= uint64_t(1) << k;
            if (region.is_marked()) // a loop that was found has stricter checks of its own
                found.conditions.add(*proof);
        }
    keep_from_moving(found.conditions.disjoint);
    keep_from_moving(found.conditions.disjoint_or_same);
    return found;
}

} // namespace offload
