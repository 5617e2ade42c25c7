// Brings scans into their usual form, and has a run refused or vetoed where one would not be exact.
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/sources.h"
#include "transform/transform.h"
#include "transform/verdict.h"

namespace offload {
namespace {

// if (e > m) { ...; m = e; }  =>  if (e > m) { ... }  m = e > m ? e : m;
Value *as_select(Function &function, Value *phi)
{
    Block *branch = phi->block->dominator;
    Value *test = branch->test;
    if (is_header(phi->block) || !test || test->op != Op::compare)
        return nullptr;
    bool chooses_constants = all_of(phi->args, [](Value *arg) { return arg->op == Op::constant; });
    Value *arms[2] = {};
    for (size_t k = 0; k < phi->args.size(); k++) {
        Block *from = phi->block->predecessors[k];
        bool outcome = is_under(branch, true, from);
        if ((!outcome && !is_under(branch, false, from)) ||
            !(chooses_constants || contains(test->args, phi->args[k])) ||
            (arms[outcome] && arms[outcome] != phi->args[k]))
            return nullptr;
        arms[outcome] = phi->args[k];
    }
    return arms[0] && arms[1] ? Inserter::at_start(function, phi->block, test->location)
                                    .add(Op::select, phi->type, {test, arms[1], arms[0]})
                              : nullptr;
}

// a != b ? a : b  is a.
Value *without_test(const Value *select)
{
    const Value *test = select->args[0];
    bool chooses_compared =
        test->op == Op::compare && !is_real(select->type) && select->args[1] != select->args[2] &&
        contains(test->args, select->args[1]) && contains(test->args, select->args[2]);
    return !chooses_compared       ? nullptr
           : test->code == NE_EXPR ? select->args[1]
           : test->code == EQ_EXPR ? select->args[2]
                                   : nullptr;
}

// The one value other than 0 that the variable ever has, if that is a constant.
Value *value_when_set(const Value *phi)
{
    Value *set = nullptr;
    auto is_phi = [](const Value *value) { return value->op == Op::phi; };
    for (const Value *source : sources(phi, is_phi))
        for (Value *arg : is_phi(source) ? source->args : vector<Value *>()) {
            if (is_phi(arg) || as_integer(arg) == 0)
                continue;
            if (!as_integer(arg) || (set && set != arg))
                return nullptr;
            set = arg;
        }
    return set;
}

// if (!inside) inside = 1;  =>  if (!inside) inside = 1; else inside = 1;
bool assign_known_flags(Function &function, const Loop *loop, const Block *branch)
{
    Value *test = branch->test, *flag = test;
    if (test->op == Op::compare)
        flag = (test->code == EQ_EXPR || test->code == NE_EXPR) && as_integer(test->args[1]) == 0
                   ? test->args[0]
                   : nullptr;
    Value *set =
        flag && flag->op == Op::phi && flag->block == loop->header ? value_when_set(flag) : nullptr;
    bool changed = false, means_set = test->code != EQ_EXPR;
    for (Value *phi : set ? function.values() : vector<Value *>())
        for (size_t k = 0; phi->op == Op::phi && k < phi->args.size(); k++)
            for (bool outcome : {true, false})
                if (phi->args[k] == flag &&
                    is_under(branch, outcome, phi->block->predecessors[k])) {
                    phi->args[k] = outcome == means_set ? set : function.integer(flag->type, 0);
                    changed = true;
                }
    return changed;
}

class ScanGuard {
public:
    ScanGuard(Nest &nest, Scan &scan)
        : nest(nest), function(nest.function), scan(scan), name("'" + scan.phi->name + "'")
    {
    }

    void limit_start()
    {
        Poly start = nest.evolution().value(nest.loop()->initial(scan.phi));
        if (scan.largest_start)
            nest.required.add({{start, Poly((int64_t)*scan.largest_start) - start}, {}});
    }

    void guard()
    {
        if (is_real(scan.type) && (scan.scales || scan.combiner == OFFLOAD_PRODUCT))
            veto_unless_finite();
        for (Value *member : scan.chain)
            if (member->op == Op::select && scan.has(member->args[0]) && is_real(member->type))
                guard_extremum(member);
        if (scan.combiner == OFFLOAD_SUM && !scan.scales && !scan.flags && !is_real(scan.type) &&
            TYPE_PRECISION(scan.type) >= 32 && places_stores())
            find_direction();
    }

private:
    Nest &nest;
    Function &function;
    Scan &scan;
    string name;

    void veto_at(const Inserter &at, Value *test, const string &reason)
    {
        fault_unless(function, test, at, OFFLOAD_FAULT_VETO);
        nest.vetoes.insert(reason);
    }

    // The product of many factors may overflow where the variable does not.
    void veto_unless_finite()
    {
        Inserter at = Inserter::at_start(function, nest.loop()->body, nest.request.source.location);
        Value *zero = at.binary(MINUS_EXPR, scan.phi, scan.phi);
        veto_at(at, at.compare(ORDERED_EXPR, zero, zero),
                "the steps of " + name + " overflow or cancel when they are combined");
    }

    // The combiners keep the earlier of two zeros, and what they have when they meet a NaN.
    void guard_extremum(Value *select)
    {
        bool is_old_first = scan.has(select->args[1]);
        Value *test = select->args[0];
        offload_combiner which = *chosen_extremum(select, select->args[is_old_first ? 1 : 2]);
        if (holds_for_nan(test, !is_old_first))
            veto_unless(
                nest,
                Inserter(function, select).compare(ORDERED_EXPR, test->args[0], test->args[1]),
                select, name + " meets a NaN");
        if (which == OFFLOAD_FIRST_MIN || which == OFFLOAD_FIRST_MAX)
            return;
        for (Value *value : {select->args[1], select->args[2]})
            veto_negative_zero(nest, value, select,
                               "the sign of a zero in " + name + " depends on the order");
    }

    bool places_stores() const
    {
        return any_of(function.values(), [&](Value *value) {
            return writes_memory(value) && value->op < Op::library &&
                   contains(
                       sources(value->args[0], [](const Value *v) { return v->op != Op::load; }),
                       scan.phi);
        });
    }

    static bool is_never_negative(const Value *step)
    {
        if (step->op == Op::select)
            return is_never_negative(step->args[1]) && is_never_negative(step->args[2]);
        return as_integer(step) >= 0 ||
               (step->op == Op::convert && is_integer(step->args[0]->type) &&
                TYPE_UNSIGNED(step->args[0]->type) &&
                TYPE_PRECISION(step->args[0]->type) < TYPE_PRECISION(step->type));
    }

    void find_direction()
    {
        std::set<int> signs;
        vector<std::pair<Value *, Value *>> doubtful;
        for (Value *member : scan.chain) {
            if (member->op != Op::binary)
                continue;
            Value *step = member->args[scan.has(member->args[0])];
            auto constant = as_integer(step);
            bool falls = constant && sext_hwi(*constant, TYPE_PRECISION(step->type)) < 0;
            signs.insert(falls != (member->code == MINUS_EXPR) ? -1 : 1);
            if (!constant && !is_never_negative(step))
                doubtful.emplace_back(member, step);
        }
        if (signs.size() != 1)
            return;
        scan.direction = *signs.begin();
        for (auto [member, step] : doubtful) {
            Inserter at(function, member);
            tree type = scalar_type(signed_type_for(step->type));
            veto_unless(nest,
                        at.compare(GE_EXPR, at.convert(step, type), function.integer(type, 0)),
                        member, name + " moves both ways");
        }
    }
};

// In `out[n] = x; n += keep;` the next iteration overwrites what this one does not keep.
void skip_overwritten_stores(Nest &nest, Scan &scan)
{
    Function &function = nest.function;
    const Loop *loop = nest.loop();
    Value *next = loop->next(scan.phi);
    auto is_own_place = [&](const Value *source) {
        return source == scan.phi || !source->block ||
               (source->op > Op::phi && source->op < Op::load);
    };
    auto is_not_phi = [](const Value *value) { return value->op != Op::phi; };
    vector<Value *> stores;
    for (const Access &write : nest.accesses())
        if (auto from = sources(write.address, is_not_phi);
            write.writes() && write.value->op < Op::fill && write.width.as_constant() &&
            write.block()->loop == loop && always_passes(loop, {write.block()}) &&
            contains(from, scan.phi) && all_of(from, is_own_place) &&
            !any_of(nest.accesses(), [&](const Access &other) {
                return other.start == write.start &&
                       (other.reads() || !always_passes(loop, {other.block()}));
            }))
            stores.push_back(write.value);
    Value *step = next->is(Op::binary, PLUS_EXPR) && contains(next->args, scan.phi)
                      ? next->args[next->args[0] == scan.phi]
                      : nullptr;
    if (stores.empty() || !step || !step->block || step->block->loop != loop ||
        any_of(function.values(), [](Value *value) { return value->op == Op::call; }))
        return;
    // They move to the end of the step's block, so nothing else there may touch memory after them.
    Block *home = step->block;
    auto first = std::find(home->values.begin(), home->values.end(), stores[0]);
    if (!all_of(stores, [&](Value *store) { return store->block == home; }) ||
        std::any_of(first, home->values.end(),
                    [&](Value *value) { return writes_memory(value) && !contains(stores, value); }))
        return;
    for (const Access &write : nest.accesses())
        for (const Access &read : nest.accesses())
            if (write.writes() && contains(stores, write.value) && read.reads() &&
                !read.is_local() && may_alias(write, read))
                nest.required.add(nest.detached({{}, {{write, read}}}));
    Value *trips = nest.evolution().input_for(nest.evolution().count(loop).trips());
    Inserter at(function, home, stores[0]->location);
    erase_if(home->values, [&](Value *value) { return contains(stores, value); });
    Value *test =
        at.binary(BIT_IOR_EXPR, at.compare(NE_EXPR, step, function.integer(step->type, 0)),
                  at.compare(EQ_EXPR, function.make(Op::position, size_type()), trips));
    Block *rest = at.split(), *arm = function.add_block(), *other = function.add_block();
    home->test = test;
    for (Block *way : {arm, other}) {
        connect(home, way);
        connect(way, rest);
    }
    for (Value *store : stores)
        Inserter(function, arm, store->location).insert(store);
    scan.advancing = arm;
}

} // namespace

bool canonicalise_choices(Function &function, const Loop *loop)
{
    bool changed = false;
    for (const Block *branch : loop->blocks)
        changed |= branch->test && assign_known_flags(function, loop, branch);
    for (Value *value : function.values()) {
        if (!loop->contains(value) || !is_choice(value, 1) || value->block == loop->header)
            continue;
        Value *select = value->op == Op::phi ? as_select(function, value) : value;
        Value *plain = select ? without_test(select) : nullptr;
        value->replacement = plain ? plain : select != value ? select : nullptr;
        changed |= value->replacement != nullptr;
    }
    function.apply_replacements();
    return changed;
}

// A scan costs CPU threads two passes, so a loop that was only found must be heavy, and plain.
std::optional<Scan> find_scan(const Nest &nest, Value *phi)
{
    auto scan = nest.request.is_inspector ? std::nullopt : match_scan(nest.function, phi);
    if (!scan || nest.request.is_marked())
        return scan;
    bool is_plain = scan->combiner == OFFLOAD_SUM && !scan->scales;
    return is_plain && (nest.request.source.directive || !nest.loop()->children.empty())
               ? scan
               : std::nullopt;
}

void note_origin(ScalarEvolution &evolution, const Scan &scan)
{
    if (is_pointer(scan.phi->type) && scan.combiner == OFFLOAD_SUM)
        for (Value *member : scan.chain)
            evolution.origins[member] = evolution.base_of(scan.phi->block->loop->initial(scan.phi));
}

void guard_scans(Nest &nest)
{
    for (Scan &scan : nest.scans)
        nest.patch([&] {
            ScanGuard guard(nest, scan);
            guard.limit_start();
            note_origin(nest.evolution(), scan);
            guard.guard();
            return true;
        });
    for (Scan &scan : nest.scans)
        if (scan.direction > 0)
            nest.patch([&] { return skip_overwritten_stores(nest, scan), true; });
}

} // namespace offload
