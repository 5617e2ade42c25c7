// What has certainly been written is a list of spans, whose ends are polynomials.  A loop sweeps
// the spans of one trip into longer ones, and spans that touch are joined.
#include "legality/coverage.h"

#include "ir/alias.h"
#include "ir/graph.h"

namespace offload {
namespace {

// Whether every path through one trip of the loop to `target` passes one of the blocks before it.
bool lie_before(const Loop *loop, const vector<const Block *> &blocks, const Block *target)
{
    vector<const Block *> reached = {loop->header};
    for (size_t k = 0; k < reached.size(); k++) {
        if (reached[k] == target)
            return false;
        for (const Block *next : reached[k]->successors)
            if (!contains(blocks, reached[k]) && loop->contains(next) && !contains(reached, next))
                reached.push_back(next);
    }
    return true;
}

// The first and last index of the loop at which a place can run, given the tests on the way there.
std::pair<Poly, Poly> range_at(ScalarEvolution &evolution, const Loop *loop, const Block *place)
{
    const Count &count = evolution.count(loop);
    Poly index = evolution.index(loop), first = count.first, last = count.last;
    for (const Block *branch = place->dominator; branch && loop->contains(branch);
         branch = branch->dominator) {
        Value *test = branch->test;
        if (!test || branch == loop->test || test->op != Op::compare ||
            !is_integer(test->args[0]->type) ||
            is_under(branch, true, place) == is_under(branch, false, place))
            continue;
        tree_code code =
            is_under(branch, true, place) ? test->code : invert_tree_comparison(test->code, false);
        Poly difference = evolution.at(test->args[0], branch) - evolution.at(test->args[1], branch);
        if (difference.coefficient(*index.as_atom()) == -1) {
            difference = -difference;
            code = swap_tree_comparison(code);
        }
        if (TYPE_UNSIGNED(test->args[0]->type) && TYPE_PRECISION(test->args[0]->type) == 64 &&
            code != NE_EXPR &&
            !(first.as_constant() >= 0 && (index - difference).as_constant() >= 0))
            continue;                    // it may hold for what looks negative
        Poly limit = index - difference; // index code limit
        if (code == GT_EXPR || code == GE_EXPR ? (limit - first).as_constant() >= 0
                                               : code == NE_EXPR && limit == first)
            first = (limit + (code != GE_EXPR)).assuming(first.facts);
        else if (code == LT_EXPR || code == LE_EXPR ? (last - limit).as_constant() >= 0
                                                    : code == NE_EXPR && limit == last)
            last = (limit - (code != LE_EXPR)).assuming(last.facts);
    }
    return {first, last};
}

} // namespace

// Replaces spans that touch, and whose ends differ only by constants, by their union.
void Coverage::merge_runs(vector<Span> &spans)
{
    auto key = [](const Span &span) {
        return std::tuple(span.lo.variable_part(), span.hi.variable_part(), span.lo.facts,
                          span.hi.facts);
    };
    std::map<decltype(key(spans[0])), std::multimap<int64_t, Span>> alike;
    for (const Span &span : spans)
        alike[key(span)].insert({span.lo.constant_term(), span});
    spans.clear();
    for (const auto &[shared, rising] : alike) {
        size_t first = spans.size();
        for (const auto &[start, span] : rising)
            if (spans.size() == first || !((spans.back().hi - span.lo).as_constant() >= 0))
                spans.push_back(span);
            else if (span.hi.constant_term() > spans.back().hi.constant_term())
                spans.back().hi = span.hi;
    }
}

// If b starts no later than a ends, all from a's start to b's end is in one of them.
void Coverage::join(vector<Span> &spans)
{
    enum { MOST_SPANS = 64 }; // the search is cubic, and is made for every read
    if (spans.size() > MOST_SPANS)
        merge_runs(spans);
    if (spans.size() > MOST_SPANS)
        return;
    const vector<Span> given = spans;
    for (Span span : given) {
        vector<bool> is_used(given.size());
        for (size_t k = 0; k < given.size(); k++)
            if (auto gain = (given[k].hi - span.hi).as_constant();
                !is_used[k] && (span.hi - given[k].lo).as_constant() >= 0 && gain.value_or(1) > 0) {
                span.hi = given[k].hi.assuming(span.hi.facts).assuming(given[k].lo.facts);
                if (!gain)
                    spans.push_back(span);
                is_used[k] = true;
                k = -1;
            }
        spans.push_back(span);
    }
}

vector<Coverage::Span> Coverage::written_in_trip(const Loop *loop, Point until)
{
    std::map<std::pair<Poly, Poly>, vector<const Block *>> places; // the arms of a choice agree
    vector<Span> spans;
    for (const Access *write : accesses) {
        if (write->reads() || write->block()->loop != loop || write->value->op == Op::library)
            continue;
        Span span = {write->offset, write->offset + write->width};
        if (write->block() != until.block)
            places[{span.lo, span.hi}].push_back(write->block());
        else if (!until.value || precedes(write->value, until.value))
            spans.push_back(span);
    }
    for (const Loop *child : loop->children)
        if (!child->contains(until.block))
            for (const Span &span : written_in_trips(child, evolution.count(child).last))
                places[{span.lo, span.hi}].push_back(child->header);
    for (const auto &[ends, blocks] : places)
        if (lie_before(loop, blocks, until.block))
            spans.push_back({ends.first, ends.second});
    join(spans);
    return spans;
}

// In the trips from the first to the one whose index is `last`.
vector<Coverage::Span> Coverage::written_in_trips(const Loop *loop, const Poly &last)
{
    const Count &count = evolution.count(loop);
    vector<Span> swept;
    if (!count.known || !loop->latch || loop->has_other_exits)
        return swept;
    Poly index = evolution.index(loop);
    for (const Span &span : written_in_trip(loop, {loop->latch, nullptr})) {
        Poly stride = span.lo.coefficient(*index.as_atom()), size = span.hi - span.lo;
        Poly rest = (span.lo - stride * index).assuming(span.hi.facts);
        if (evolution.varies_with(rest, loop) || evolution.varies_with(size, loop))
            continue;
        auto repeats = (last - count.first).as_constant();
        Span made = {rest + stride * count.first, rest + stride * last + size};
        if (stride == -size)
            made = {rest + stride * last, rest + stride * count.first + size};
        // With a negative size and a negative number of trips, a span would seem to hold something.
        bool may_repeat = stride == 0 && !repeats && evolution.is_fixed(last - count.first);
        if (may_repeat)
            made.lo = made.lo.assuming({evolution.add_fact(last - count.first)});
        if (stride == 0 ? repeats >= 0 || may_repeat : stride == size || stride == -size)
            swept.push_back(
                {size.as_constant() ? made.lo : made.lo.assuming({evolution.add_fact(size)}),
                 made.hi});
    }
    return swept;
}

vector<Coverage::Span> Coverage::written_before(Point point)
{
    vector<Span> spans;
    for (const Loop *loop = point.block->loop; loop != outer->parent; loop = loop->parent) {
        vector<Span> more = written_in_trip(loop, point);
        spans.insert(spans.end(), more.begin(), more.end());
        if (loop != outer && is_in_body(loop, point.block)) {
            more = written_in_trips(loop, evolution.index(loop) - 1);
            spans.insert(spans.end(), more.begin(), more.end());
        }
    }
    join(spans);
    return spans;
}

Poly least_at(ScalarEvolution &evolution, Poly poly, const Block *place)
{
    for (const Loop *loop = place->loop; loop; loop = loop->parent) {
        const Count &count = evolution.count(loop);
        Poly index = evolution.index(loop);
        auto slope = poly.coefficient(*index.as_atom()).as_constant();
        if (slope && *slope && count.known && is_in_body(loop, place)) {
            auto [first, last] = range_at(evolution, loop, place);
            poly = poly + ((*slope > 0 ? first : last) - index) * *slope;
        }
    }
    return poly;
}

// Each holds all that the access touches.  The tightest comes first.
vector<Coverage::Span> Coverage::extents_of(const Access &access)
{
    vector<Span> extents = {{access.offset, access.offset + access.width}};
    Place place = place_of(access.address);
    if (place.base == access.base && place.least >= 0 && place.most < bytes.as_constant() &&
        access.width.as_constant())
        extents.push_back({place.least, access.width + place.most});
    if (!is_window)
        extents.push_back({0, bytes});
    return extents;
}

std::optional<Conditions> Coverage::prove_within(const vector<Span> &extents, const Block *place,
                                                 vector<Span> spans)
{
    std::optional<Conditions> best;
    auto doubt = [](const Conditions &conditions) { return conditions.not_negative.size(); };
    // A remainder is likely to take all the values that it can.
    auto at_worst = [&](Poly poly) {
        for (int number : poly.atoms()) {
            const Atom &atom = evolution.atom(number);
            auto slope = poly.coefficient(number).as_constant(), limit = atom.b.as_constant();
            if ((atom.op == OFFLOAD_REMAINDER || atom.op == OFFLOAD_MASK) && slope && limit > 0)
                poly = poly + (Poly(*slope > 0 ? 0 : *limit - (atom.op == OFFLOAD_REMAINDER)) -
                               Poly::of_atom(number)) *
                                  *slope;
        }
        return poly.as_constant().value_or(0);
    };
    std::reverse(spans.begin(), spans.end()); // those that were joined are the likelier
    for (const Span &extent : extents)
        for (const Span &span : spans) {
            Conditions conditions;
            for (const Poly &margin : {extent.lo - span.lo, span.hi - extent.hi}) {
                Poly worst = least_at(evolution, margin, place);
                conditions.add({{worst}, {}});
                conditions.add_facts(evolution, worst);
            }
            erase_if(conditions.not_negative,
                     [](const Poly &poly) { return poly.as_constant() >= 0; });
            // An extent that grows with an input will not stay within a single element.
            bool is_hopeless =
                doubt(conditions) &&
                !(extent.hi - extent.lo - span.hi + span.lo).as_constant().value_or(1) &&
                (span.hi - span.lo).as_constant() && extent.lo != span.lo;
            if (!is_hopeless &&
                !any_of(conditions.not_negative,
                        [&](const Poly &poly) {
                            return at_worst(poly) < 0 || evolution.is_from_data(poly);
                        }) &&
                (!best || doubt(conditions) < doubt(*best)))
                best = conditions;
        }
    return best;
}

// The ends of the object, as far as the writes surely keep away from them.
vector<Coverage::Span> Coverage::never_written()
{
    int64_t lo = INT64_MAX, hi = 0;
    std::set<int> facts;
    for (const Access *write : accesses) {
        if (!write->writes())
            continue;
        Poly first = least_at(evolution, write->offset, write->block()),
             end = -least_at(evolution, -write->offset - write->width, write->block());
        lo = std::min(lo, first.as_constant().value_or(0));
        hi = std::max(hi, end.as_constant().value_or(INT64_MAX));
        facts.insert(first.facts.begin(), first.facts.end());
    }
    vector<Span> spans;
    if (lo > 0)
        spans.push_back({0, Poly(lo).assuming(facts)});
    if (hi < INT64_MAX)
        spans.push_back({Poly(hi).assuming(facts), bytes});
    return spans;
}

std::optional<Conditions> Coverage::prove_written(const Access &read)
{
    vector<Span> spans = written_before({read.block(), read.value});
    auto proof = prove_within(extents_of(read), read.block(), spans);
    if ((proof && proof->empty()) || is_handed_on)
        return proof;
    for (const Span &span : never_written())
        spans.push_back(span);
    join(spans);
    auto other = prove_within(extents_of(read), read.block(), spans);
    if (!other || (proof && proof->not_negative.size() <= other->not_negative.size()))
        return proof;
    relies_on_contents = true;
    return other;
}

std::optional<Conditions> Coverage::prove_all_written(const Value *user)
{
    return prove_within({{0, bytes}}, user->block, written_before({user->block, user}));
}

std::optional<Conditions> Coverage::prove_always_written(const Access *write)
{
    vector<Span> spans = written_before({outer->latch, nullptr});
    erase_if(spans, [&](const Span &span) {
        return !evolution.is_fixed(span.lo) || !evolution.is_fixed(span.hi);
    });
    return write ? prove_within(extents_of(*write), write->block(), spans)
                 : prove_within({{0, bytes}}, outer->latch, spans);
}

} // namespace offload
