// Gives each scan shadows of its chain, which say what the iterations so far have done to it.
//
//     x = 5 * x + e;      =>      term = 5 * term + e;  factor = 5 * factor;
//     if (c) x = e;       =>      if (c) { term = e; flag = 1; }
//
// The probe is the slice that computes them.  It runs ahead of the iteration, without the variable.
#include "ir/alias.h"
#include "ir/inserter.h"
#include "ir/library.h"
#include "transform/transform.h"

namespace offload {
namespace {

tree neutral_element(const Scan &scan, tree type)
{
    REAL_VALUE_TYPE special;
    bool wants_least = scan.combiner == OFFLOAD_MIN;
    switch (scan.combiner) {
    case OFFLOAD_PRODUCT:
        return build_one_cst(type);
    case OFFLOAD_BIT_AND:
        return build_all_ones_cst(type);
    case OFFLOAD_FMIN:
    case OFFLOAD_FMAX:
        real_nan(&special, "", 1, TYPE_MODE(type));
        return build_real(type, special);
    case OFFLOAD_MIN:
    case OFFLOAD_MAX:
        if (is_integer(type))
            return wants_least ? TYPE_MAX_VALUE(type) : TYPE_MIN_VALUE(type);
        real_inf(&special);
        return build_real(type, wants_least ? special : real_value_negate(&special));
    default: // -0.0 + x is x
        return is_real(type) ? const_unop(NEGATE_EXPR, type, build_zero_cst(type))
                             : build_zero_cst(type);
    }
}

class Shadow {
public:
    enum Kind { term, factor, flag };

    Shadow(Function &function, const Scan &scan, Kind kind)
        : function(function), scan(scan), kind(kind), loop(scan.phi->block->loop),
          is_ring(!is_real(scan.type) && scan.combiner <= OFFLOAD_PRODUCT)
    {
    }

    Value *make()
    {
        for (Value *member : scan.chain)
            if (member->op == Op::phi)
                made[member] = function.add_phi(member->block, type_for(member));
        tree type = type_for(scan.phi);
        Value *start = function.constant(kind == term     ? neutral_element(scan, type)
                                         : kind == factor ? build_one_cst(type)
                                                          : build_zero_cst(type));
        for (Value *member : scan.chain)
            for (size_t k = 0; member->op == Op::phi && k < member->args.size(); k++) {
                Block *from = member->block->predecessors[k];
                Value *arm = from == loop->preheader
                                 ? start
                                 : choice(member, k, Inserter(function, from, member->location));
                made[member]->args.push_back(arm);
            }
        return made[scan.phi];
    }

private:
    Function &function;
    const Scan &scan;
    Kind kind;
    const Loop *loop;
    bool is_ring; // its arithmetic is unsigned, since a part of a sum may overflow
    std::map<const Value *, Value *> made;

    tree type_for(const Value *member) const
    {
        return kind == flag                          ? scalar_type(unsigned_type_node)
               : is_ring || is_pointer(member->type) ? scan.type
                                                     : member->type;
    }

    Value *choice(Value *member, size_t k, const Inserter &at)
    {
        Value *arm = member->args[k];
        tree type = type_for(member);
        return scan.has(arm)  ? of(arm)
               : kind == term ? at.convert(arm, type)
                              : function.constant(build_int_or_real(type, kind == flag));
    }

    static tree build_int_or_real(tree type, bool is_one)
    {
        return is_one ? build_one_cst(type) : build_zero_cst(type);
    }

    Value *reduced(const Inserter &at, Value *value) const
    {
        return scan.modulus ? at.binary(TRUNC_MOD_EXPR, value, at.size((int64_t)scan.modulus))
                            : value;
    }

    Value *of(Value *member)
    {
        if (!made.count(member)) {
            Value *shadow = derive(member);
            made[member] = shadow;
        }
        return made[member];
    }

    Value *derive(Value *member)
    {
        Inserter at(function, member);
        auto is_own = [&](Value *arg) { return scan.has(arg); };
        if (member->op == Op::select && !scan.has(member->args[0])) {
            Value *yes = choice(member, 1, at), *no = choice(member, 2, at);
            return at.add(Op::select, yes->type, {member->args[0], yes, no});
        }
        Value *old = *std::find_if(member->args.begin() + (member->op == Op::select),
                                   member->args.end(), is_own);
        bool only_reduces = member->op == Op::convert || member->code == TRUNC_MOD_EXPR ||
                            member->code == BIT_AND_EXPR;
        if (kind == flag)
            return scan.modulus && (member->op != Op::convert ||
                                    TYPE_PRECISION(member->type) < TYPE_PRECISION(scan.phi->type))
                       ? function.integer(type_for(member), 1)
                       : of(old);
        if (is_ring && only_reduces)
            return of(old);
        bool adds = member->code == PLUS_EXPR || member->code == MINUS_EXPR;
        if (kind == factor && adds && !all_of(member->args, is_own))
            return member->code == MINUS_EXPR && !is_own(member->args[0])
                       ? reduced(at, at.add(Op::unary, of(old)->type, {of(old)}, NEGATE_EXPR))
                       : of(old);
        vector<Value *> args;
        for (Value *arg : member->args)
            args.push_back(is_own(arg) ? of(arg)
                           : is_ring   ? reduced(at, at.convert(arg, scan.type))
                                       : arg);
        if (kind == factor && member->op == Op::library) // fma
            return is_own(member->args[2]) ? args[2] : at.binary(MULT_EXPR, args[0], args[1]);
        if (is_ring && member->code == LSHIFT_EXPR) { // the count may exceed a narrow type's bits
            Value *wide = at.binary(LSHIFT_EXPR, at.convert(args[0], size_type()), member->args[1]);
            return reduced(at, at.convert(wide, scan.type));
        }
        Value *copy = at.insert(function.copy(member, nullptr));
        copy->args = args;
        copy->type = member->op == Op::compare ? member->type : type_for(member);
        copy->code = member->code == POINTER_PLUS_EXPR ? PLUS_EXPR : member->code;
        return reduced(at, copy);
    }
};

class Prober {
public:
    Prober(Nest &nest, int first_guard)
        : nest(nest), function(nest.function), first_guard(first_guard)
    {
    }

    // Whether it needs nothing of itself, or of the scans that are still waiting.
    bool probe(Scan &scan, const vector<Scan> &waiting)
    {
        vector<Value *> roots = {scan.term, scan.factor, scan.flag};
        erase_if(roots, [](Value *root) { return !root; });
        auto can_run = [&](const Needed &needs, Conditions &conditions) {
            return !any_of(waiting, [&](const Scan &other) {
                return needs.values.count(other.phi);
            }) && all_of(needs.values, [&](const Value *value) {
                return can_run_early(value, conditions);
            });
        };
        // A test that ends the iteration may be what keeps the probe from a bad address.  Others
        // are passed, so that later iterations get their true values.
        vector<Block *> ends = branches_to_dead_ends(function), guards;
        scan.probe = find_needs(function, roots);
        for (auto branch = ends.rbegin(); branch != ends.rend(); ++branch)
            if (Conditions unused; !only_keeps_exact(*branch) && may_protect(*branch, scan.probe) &&
                                   can_run(find_needs(function, {}, {*branch}), unused)) {
                guards.push_back(*branch);
                scan.probe = find_needs(function, roots, guards);
            }
        Conditions conditions;
        if (!can_run(scan.probe, conditions))
            return false;
        nest.required.add(conditions);
        return true;
    }

private:
    Nest &nest;
    Function &function;
    int first_guard; // the values from this id on are those that guard_scans has added

    bool only_keeps_exact(const Block *branch) const
    {
        const Value *test = branch->test;
        return is_veto_test(branch) && test->op == Op::compare &&
               (test->id >= first_guard || test->code == ORDERED_EXPR ||
                test->args[0]->op == Op::bitcast);
    }

    bool may_protect(const Block *branch, const Needed &needs) const
    {
        const Loop *loop = branch->loop;
        while (loop && loop->parent && loop->parent->parent)
            loop = loop->parent;
        return any_of(needs.values, [&](const Value *value) {
            bool may_fail = value->op >= Op::load || value->code == TRUNC_DIV_EXPR ||
                            value->code == TRUNC_MOD_EXPR;
            return value->block && (may_fail || value->block->loop != nest.loop()) &&
                   (value->block->order > branch->order ||
                    (loop && loop->parent && loop->contains(value)));
        });
    }

    // It runs ahead of its own iteration's stores.
    bool can_run_early(const Value *value, Conditions &conditions) const
    {
        if (!value->block)
            return true;
        if (value->op == Op::phi && value->block == nest.loop()->header)
            return !any_of(nest.results, [&](const Result &result) {
                return result.variable.phi == value && result.variable.role != Role::scanned;
            });
        if (value->op == Op::call)
            return !has_visible_effect(value) && all_of(function.values(), [&](Value *other) {
                return !has_visible_effect(other) || !writes_memory(other) ||
                       comes_first(value, other);
            });
        if (writes_memory(value) &&
            (value->op == Op::library || place_of(value->args[0]).base->op != Op::local))
            return false;
        return all_of(nest.accesses(), [&](const Access &read) {
            return read.value != value || read.is_local() || is_unwritten(read, conditions);
        });
    }

    bool is_unwritten(const Access &read, Conditions &conditions) const
    {
        for (Value *call : function.values())
            if (call->op == Op::call && has_visible_effect(call) && !comes_first(read.value, call))
                return false;
        for (const Access &write : nest.accesses()) {
            if (!write.writes() || write.is_local() || comes_first(read.value, write.value))
                continue;
            auto proof = prove_apart(nest.evolution(), nest.loop(), write, read, Pairs::same);
            if (!proof)
                return false;
            conditions.add(*proof);
        }
        return true;
    }
};

// A probe makes its calls before the rest of the iteration makes any.
bool reorders_math_errors(const Nest &nest, const Scan &scan)
{
    return mixes_math_errors(nest.function) && any_of(scan.probe.values, may_reach_errno) &&
           any_of(nest.function.values(), [&](const Value *value) {
               return may_reach_errno(value) && !scan.probe.values.count(value);
           });
}

// What may have taken long, in the order of the function.
vector<Value *> find_kept(const Nest &nest, const Scan &scan, int first_shadow)
{
    vector<Value *> kept = nest.function.values();
    erase_if(kept, [&](Value *value) {
        bool follows_loop = any_of(value->args, [&](Value *arg) {
            return arg->block && arg->block->loop && arg->block->loop != nest.loop();
        });
        return !scan.probe.values.count(value) || !value->type || value->id >= first_shadow ||
               value->block->loop != nest.loop() || value->block == nest.loop()->header ||
               !(value->op == Op::phi || value->op >= Op::load || follows_loop);
    });
    return kept;
}

} // namespace

MaybeDiagnostic probe_scans(Nest &nest)
{
    if (nest.scans.empty())
        return {};
    enum { MOST_SCANS = 4 };
    if (nest.scans.size() > MOST_SCANS) // each takes shared memory, and a pass on the CPU
        return describe_scan_as_dependence(nest, nest.scans.back().phi);
    Function &function = nest.function;
    int first_guard = function.make(Op::undefined, NULL_TREE)->id;
    guard_scans(nest);
    int first_shadow = function.make(Op::undefined, NULL_TREE)->id;
    nest.patch([&] {
        for (Scan &scan : nest.scans) {
            scan.term = Shadow(function, scan, Shadow::term).make();
            scan.factor = scan.scales ? Shadow(function, scan, Shadow::factor).make() : nullptr;
            scan.flag = scan.flags ? Shadow(function, scan, Shadow::flag).make() : nullptr;
        }
        return true;
    });
    for (vector<Scan> waiting = std::exchange(nest.scans, {}); !waiting.empty();) {
        auto ready = std::find_if(waiting.begin(), waiting.end(), [&](Scan &scan) {
            return Prober(nest, first_guard).probe(scan, waiting);
        });
        if (ready == waiting.end() || reorders_math_errors(nest, *ready))
            return describe_scan_as_dependence(nest, waiting[0].phi);
        ready->kept = find_kept(nest, *ready, first_shadow);
        nest.scans.push_back(*ready);
        waiting.erase(ready);
    }
    return {};
}

} // namespace offload
