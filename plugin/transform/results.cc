// Gives every scalar that the loop carries or leaves behind a way to be computed in parallel.
#include "analysis/ties.h"
#include "ir/graph.h"
#include "ir/inserter.h"
#include "ir/simplify.h"
#include "transform/canonicalise.h"
#include "transform/exposed_uses.h"
#include "transform/keys.h"
#include "transform/transform.h"
#include "transform/verdict.h"
#include "transform/zero_ties.h"

namespace offload {
namespace {

string name_of_variable(const Value *phi)
{
    return phi->name.empty() ? "a variable" : quoted(phi->name);
}

// Each iteration starts from what the variable held before the loop.
void make_private(Nest &nest, Value *phi, bool original_survives)
{
    Value *before = nest.loop()->initial(phi);
    for (Value *value : nest.function.values())
        if (value->op != Op::output || original_survives)
            std::replace(value->args.begin(), value->args.end(), phi, before);
    for (Block *block : nest.function.blocks)
        if (block->test == phi)
            block->test = before;
}

bool is_read_after(const Nest &nest, const Value *phi)
{
    return any_of(nest.function.exit->values,
                  [&](Value *value) { return contains(value->args, phi); });
}

// A reduction as the user sees it, which rounds at every step or mixes two kinds of maximum.
bool looks_like_reduction(const Carried &variable)
{
    bool has_extremum = any_of(variable.chain, [](Value *member) {
        return combiner_of(member, 0) >= OFFLOAD_MIN && combiner_of(member, 0) <= OFFLOAD_FMAX;
    });
    const Value *next = variable.phi->block->loop->next(variable.phi);
    return variable.feeds_itself &&
           ((next->op == Op::convert && is_real(next->args[0]->type) &&
             variable.use->op == Op::convert && is_real(variable.use->type)) ||
            (variable.use->op == Op::compare && has_extremum));
}

// As a store to a bit-field does.  The bits that are read may be others than those that are kept.
bool sets_some_bits(const Value *next)
{
    return next->is(Op::binary, BIT_IOR_EXPR) && any_of(next->args, [](Value *kept) {
               return kept->is(Op::binary, BIT_AND_EXPR) && as_integer(kept->args[1]) &&
                      (kept->args[0]->op == Op::phi || sets_some_bits(kept->args[0]));
           });
}

Diagnostic describe_dependence(const Nest &nest, const Carried &variable)
{
    const Loop *loop = nest.loop();
    Value *next = loop->next(variable.phi), *use = variable.use;
    if (use->op == Op::phi && use->block == loop->header && use != variable.phi)
        use = loop->next(use); // what another variable is given
    bool is_passed_on = next->op == Op::phi && next->block == loop->header && next != variable.phi;
    bool always_assigned =
        is_passed_on || (next->op != Op::phi && next->op != Op::select && !sets_some_bits(next));
    bool certain = always_assigned && always_passes(loop, {use->block}) && use->op != Op::phi;
    location_t location =
        use->location != UNKNOWN_LOCATION ? use->location : nest.request.source.location;
    if (certain && looks_like_reduction(variable))
        return {location,
                "the result in " + name_of_variable(variable.phi) +
                    " depends on the order of the iterations",
                "give the variable the type of what it accumulates, and update it in one way",
                Diagnostic::dependence};
    return {location,
            certain ? "each iteration reads the value of " + name_of_variable(variable.phi) +
                          " that the one before it wrote"
                    : "an iteration may read the value of " + name_of_variable(variable.phi) +
                          " that an earlier one wrote",
            certain || variable.feeds_itself
                ? ""
                : "if each iteration sets it before reading it, declare it inside the loop",
            Diagnostic::dependence};
}

// In `if (e < best) { best = e; at = i; }` with a double e and a float best, whether a candidate
// beats one that rounds alike depends on which way it rounds.  The last that does wins, and else
// the first.  So this ranks the former by falling position, ahead of the latter by rising position.
Value *rank_of_rounded(Function &function, const Carried &variable, Value *candidate,
                       const Inserter &at)
{
    constexpr int64_t MIDDLE = int64_t(1) << 62;
    Value *exact = candidate->op == Op::convert && is_real(candidate->args[0]->type)
                       ? candidate->args[0]
                       : candidate;
    Value *rounded = at.convert(at.convert(exact, variable.type), exact->type);
    tree_code relation = variable.combiner == OFFLOAD_FIRST_MIN   ? LT_EXPR
                         : variable.combiner == OFFLOAD_LAST_MIN  ? LE_EXPR
                         : variable.combiner == OFFLOAD_FIRST_MAX ? GT_EXPR
                                                                  : GE_EXPR;
    Value *position = function.make(Op::position, size_type());
    return at.add(Op::select, size_type(),
                  {at.compare(relation, exact, rounded),
                   at.binary(MINUS_EXPR, at.size(MIDDLE), position),
                   at.binary(PLUS_EXPR, at.size(MIDDLE), position)});
}

// Whether it is a float with a position, and is compared as a double.
bool is_rounded_key(const Carried &variable)
{
    return variable.combiner != OFFLOAD_LAST && is_real(variable.type) &&
           any_of(variable.chain, [&](Value *member) { return member->type != variable.type; });
}

// A shadow of the variable's chain that holds, in place of each value assigned, its position.
Value *track_position(Function &function, Carried &variable)
{
    const vector<Value *> &chain = variable.tie_chain.empty() ? variable.chain : variable.tie_chain;
    auto shadows = shadow_chain(function, chain, function.make(Op::position, size_type()));
    const Loop *loop = variable.phi->block->loop;
    shadows[chain[0]]->args[loop->header->index_of(loop->preheader)] =
        function.integer(size_type(), 0);
    if (is_rounded_key(variable)) {
        for (auto [user, k] : variable.assignments())
            shadows[user]->args[k] = rank_of_rounded(
                function, variable, user->args[k],
                user->op == Op::phi
                    ? Inserter(function, user->block->predecessors[k], user->location)
                    : Inserter(function, shadows[user]));
        variable.combiner =
            variable.combiner == OFFLOAD_FIRST_MIN || variable.combiner == OFFLOAD_LAST_MIN
                ? OFFLOAD_FIRST_MIN
                : OFFLOAD_FIRST_MAX;
    }
    return shadows[chain[0]];
}

void add_result(Nest &nest, const Carried &variable)
{
    Result result = {variable};
    result.word = nest.result_words;
    nest.result_words += int_size_in_bytes(variable.phi->type) > 8 ? 2 : 1;
    if (variable.has_position() && !variable.key) {
        result.position = track_position(nest.function, result.variable);
        result.position_word = nest.result_words++;
    }
    nest.results.push_back(result);
}

MaybeDiagnostic route_output(Nest &nest, Value *output)
{
    Value *value = output->args[0];
    if (output->number == VERDICT_OUTPUT) {
        for (Result &result : nest.results)
            result.is_verdict |= result.variable.phi == value;
        return {};
    }
    const PromotedScalar *promoted =
        output->number ? &nest.promoted_scalars[output->number - 1] : nullptr;
    for (Result &result : nest.results)
        if (result.variable.phi == value && !(promoted && result.promoted)) {
            if (promoted)
                result.promoted = promoted;
            else
                result.targets.push_back(output->node);
            return {};
        }
    if (promoted && value == promoted->before)
        return {};
    if (!promoted && !value->block && (value->node || value->op == Op::undefined)) {
        nest.finals.push_back({output->node, 0, value});
        return {};
    }
    auto counter = promoted ? std::nullopt : nest.evolution().progression(value, nest.loop());
    if (!counter)
        return Diagnostic{value->location,
                          "a value that the loop's test computes is used after the loop"};
    nest.finals.push_back(
        {output->node,
         counter->start + counter->step * nest.evolution().count(nest.loop()).trips()});
    return {};
}

// The runtime delivers only results to memory, so a counter that lives there becomes a last value.
Carried follow_counter(Nest &nest, Value *counter)
{
    Value *phi = nest.function.add_phi(counter->block, counter->type);
    phi->args = counter->args;
    phi->name = counter->name;
    for (Value *output : nest.function.exit->values)
        if (output->number > 0)
            std::replace(output->args.begin(), output->args.end(), counter, phi);
    return {phi, Role::combined, OFFLOAD_LAST, {phi}};
}

// The scalars that are declared inside the loop, or named in `private`.
bool privatize_declared(Nest &nest)
{
    bool changed = false;
    for (Value *phi : nest.loop()->header->phis()) {
        bool declared_inside =
            phi->node && nest.request.source.variables.count(source_uid(phi->node));
        if (phi != nest.evolution().count(nest.loop()).counter &&
            (declared_inside || nest.request.is_private_by_clause(phi->node))) {
            make_private(nest, phi, true);
            changed = true;
        }
    }
    return changed;
}

// Returns the scalars that only seemed to pass a value to the next iteration.
vector<Value *> rule_out_carried_values(Nest &nest)
{
    vector<Value *> never_exposed;
    for (const Carried &variable : classify_carried(nest.function, nest.evolution(), nest.loop()))
        nest.patch([&] {
            if (variable.role != Role::dependence || !rule_out_exposed_uses(nest, variable))
                return false;
            never_exposed.push_back(variable.phi);
            if (!is_read_after(nest, variable.phi))
                make_private(nest, variable.phi, false);
            return true;
        });
    return never_exposed;
}

vector<Value *> simplify_carried(Nest &nest)
{
    Function &function = nest.function;
    nest.rewrite([&] { return canonicalise_reductions(function, nest.loop()); });
    vector<Value *> never_exposed;
    nest.rewrite([&] {
        bool has_privates = privatize_declared(nest);
        never_exposed = rule_out_carried_values(nest);
        return has_privates || !never_exposed.empty();
    });
    while (nest.rewrite([&] { return add_missing_key(nest, never_exposed); })) {
    }
    while (nest.rewrite([&] { return settle_zero_ties(nest); })) {
    }
    nest.rewrite([&] { return watch_extrema(nest); });
    return never_exposed;
}

Carried passed_on(Value *phi, vector<Value *> chain)
{
    return {phi, Role::scanned, OFFLOAD_CARRIED, std::move(chain)};
}

// Those that pass from one range of iterations to the next come last.
vector<Carried> find_roles(Nest &nest)
{
    Function &function = nest.function;
    bool is_ordered = nest.request.is_ordered;
    vector<Value *> never_exposed = is_ordered ? vector<Value *>() : simplify_carried(nest);
    auto classify = [&] {
        vector<Carried> all = classify_carried(function, nest.evolution(), nest.loop());
        for (Carried &variable : all)
            if (is_ordered && variable.role != Role::counter)
                variable = passed_on(variable.phi, {variable.phi});
            else if (contains(never_exposed, variable.phi))
                variable = as_last_value(nest, variable.phi);
        return all;
    };
    auto is_dependence = [](const Carried &variable) { return variable.role == Role::dependence; };
    vector<Carried> all = classify(), last;
    for (const Carried &variable : vector(all))
        if (vector<Carried> keys = is_dependence(variable)
                                       ? match_tie_breaks(function, variable.phi)
                                       : vector<Carried>();
            !keys.empty()) {
            erase_if(all, [&](const Carried &old) {
                return any_of(keys, [&](const Carried &key) { return key.phi == old.phi; });
            });
            all.insert(all.end(), keys.begin(), keys.end());
        }
    if (any_of(all, is_dependence) &&
        !any_of(all, [](const Carried &variable) { return !variable.tie_chain.empty(); }) &&
        nest.rewrite([&] { return canonicalise_choices(function, nest.loop()); }))
        all = classify();
    for (const Carried &variable : all)
        if (auto scan = is_dependence(variable) ? find_scan(nest, variable.phi) : std::nullopt) {
            nest.scans.push_back(*scan);
            last.push_back(passed_on(variable.phi, scan->chain));
            last.back().use = variable.use;
            last.back().feeds_itself = variable.feeds_itself;
        }
    erase_if(all, [&](const Carried &variable) {
        return any_of(last, [&](const Carried &scanned) { return scanned.phi == variable.phi; });
    });
    all.insert(all.end(), last.begin(), last.end());
    return all;
}

// A NaN is neither better nor worse, nor does it tie.  Two zeros tie, but are not the same.
void veto_unordered_keys(Nest &nest)
{
    nest.patch([&] {
        for (const Result &result : nest.results)
            for (Value *test : result.variable.tie_chain.empty() ? vector<Value *>()
                                                                 : result.variable.comparisons) {
                string key = "a key beside '" + result.variable.phi->name + "'";
                veto_unless(nest,
                            Inserter(nest.function, test)
                                .compare(ORDERED_EXPR, test->args[0], test->args[1]),
                            test, key + " is a NaN");
                for (Value *side : test->args)
                    veto_negative_zero(nest, side, test, key + " is a negative zero");
            }
        return any_of(nest.results,
                      [](auto &result) { return !result.variable.tie_chain.empty(); });
    });
}

} // namespace

Diagnostic describe_scan_as_dependence(const Nest &nest, const Value *phi)
{
    auto is_it = [&](const Result &result) { return result.variable.phi == phi; };
    return describe_dependence(
        nest, std::find_if(nest.results.begin(), nest.results.end(), is_it)->variable);
}

MaybeDiagnostic find_results(Nest &nest)
{
    Function &function = nest.function;
    for (const Carried &variable : find_roles(nest)) {
        if (variable.role == Role::combined && variable.phi->type == long_double_type_node)
            return Diagnostic{nest.request.source.location,
                              name_of_variable(variable.phi) + " is a " + quoted("long double") +
                                  ", so the order of the iterations is kept"};
        Value *phi = variable.phi;
        bool in_memory = any_of(nest.promoted_scalars, [&](const PromotedScalar &promoted) {
            return promoted.before == nest.loop()->initial(phi);
        });
        if (variable.role == Role::dependence)
            return describe_dependence(nest, variable);
        if (variable.role == Role::counter)
            nest.counters.push_back(phi);
        if (variable.role != Role::counter || in_memory)
            add_result(nest, variable.role == Role::counter ? follow_counter(nest, phi) : variable);
    }
    nest.required.add_facts(nest.evolution(), nest.evolution().count(nest.loop()).trips());
    // Threads start their counters from the step that the runtime computes.
    for (const Loop *loop : function.loops)
        for (Value *phi : loop->header->phis())
            if (auto counter = nest.evolution().progression(phi, loop);
                counter && nest.evolution().is_fixed(counter->step))
                nest.required.add_facts(nest.evolution(), counter->step);
    if (nest.result_words > OFFLOAD_MAX_RESULTS)
        return Diagnostic{
            nest.request.source.location,
            format("the loop leaves more than %d scalar results", OFFLOAD_MAX_RESULTS),
            "gather them in an array"};
    for (Value *output : function.exit->values)
        if (output->op == Op::output)
            if (MaybeDiagnostic problem = route_output(nest, output))
                return problem;
    veto_unordered_keys(nest);
    return {};
}

} // namespace offload
