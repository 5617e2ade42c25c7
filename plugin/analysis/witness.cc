// Each number that the bounds and the addresses depend on is tried as 0, 1, 2, small and large. For
// every combination, the first and last trips of each loop are searched for a common byte.  So
// `a[i] = a[n - 1 - i]` has a witness, and `a[i] = a[i + m]` has none, since m may be 0 or large.
#include "analysis/witness.h"

#include "ir/graph.h"

namespace offload {
namespace {

enum { MOST_PARAMETERS = 4, MOST_DEPTH = 3, TRIPS_AT_EACH_END = 3 };

struct Touch {
    vector<int64_t> iteration;
    uint64_t address, width;
};

bool is_row(const Atom &atom)
{
    return atom.kind == Atom::unknown && atom.op == OFFLOAD_LOAD;
}

// Whether the access is made in every trip of every loop around it.
bool is_unconditional(ScalarEvolution &evolution, const Access &access)
{
    const Block *block = access.block();
    for (const Loop *loop = block->loop; loop; block = loop->header, loop = loop->parent)
        if (!evolution.count(loop).known || loop->has_other_exits || loop->depth >= MOST_DEPTH ||
            !is_in_body(loop, block) || !always_passes(loop, {block}))
            return false;
    return access.block()->loop;
}

class Search {
public:
    explicit Search(ScalarEvolution &evolution) : evolution(evolution) {}

    // Notes what the access depends on.  False if that is more than can be tried.
    bool admit(const Access &access)
    {
        bool known = is_unconditional(evolution, access) && admit(access.start) &&
                     admit(access.offset) && admit(access.width);
        for (const Loop *loop = access.block()->loop; known && loop; loop = loop->parent)
            known = admit(evolution.count(loop).first) && admit(evolution.count(loop).last);
        return known && parameters.size() <= MOST_PARAMETERS;
    }

    bool always_meet(const Access &write, const Access &read)
    {
        constexpr int64_t SIZES[] = {100003, 4, 0, 1, 2};
        int kinds = (int)std::size(SIZES);
        int choices = 1;
        for (size_t k = 0; k < parameters.size(); k++)
            choices *= kinds;
        bool met = false;
        for (int choice = 0; choice < choices; choice++) {
            // No two are equal, unless they are tiny.
            for (int k = 0, rest = choice; k < (int)parameters.size(); k++, rest /= kinds)
                values[parameters[k]] = SIZES[rest % kinds] + SIZES[rest % kinds] / 4 * k;
            vector<Touch> written = touches(write), seen = touches(read);
            if (written.empty() || seen.empty() || !all_repeat(written))
                continue;
            if (!meet(written, seen))
                return false;
            met = true;
        }
        return met;
    }

private:
    ScalarEvolution &evolution;
    vector<int> parameters;
    std::map<int, int64_t> values; // of the parameters, pointers and indices

    bool admit(const Poly &poly)
    {
        return all_of(poly.atoms(), [&](int number) {
            const Atom &atom = evolution.atom(number);
            if (atom.kind == Atom::operation || is_row(atom))
                return atom.op != OFFLOAD_THRESHOLD && admit(atom.a) && admit(atom.b);
            if (atom.kind == Atom::index || atom.kind == Atom::unknown)
                return atom.kind == Atom::index;
            if (is_pointer(atom.value->type))
                values[number] = int64_t(number + 1) << 40;
            else if (!contains(parameters, number))
                parameters.push_back(number);
            return true;
        });
    }

    int64_t value_of(const Atom &atom) const
    {
        int64_t a = value_of(atom.a), b = value_of(atom.b);
        switch (atom.op) {
        case OFFLOAD_LOAD: // rows lie far apart
            return (int64_t)((uint64_t)(a + (a >> 32) * 1000003) << 28);
        case OFFLOAD_DIVIDE:
            return b > 0 ? a / b : 0;
        case OFFLOAD_REMAINDER:
            return b > 0 ? a % b : 0;
        case OFFLOAD_SHIFT_RIGHT:
            return a >> std::clamp<int64_t>(b, 0, 63);
        case OFFLOAD_MASK:
            return a & b;
        case OFFLOAD_LESSER:
            return std::min(a, b);
        case OFFLOAD_GREATER:
            return std::max(a, b);
        default:
            return atom.number < 0 ? sext_hwi(a, -atom.number) : (int64_t)zext_hwi(a, atom.number);
        }
    }

    int64_t value_of(const Poly &poly) const
    {
        uint64_t sum = 0;
        for (const auto &[monomial, factor] : poly.terms) {
            uint64_t term = factor;
            for (int number : monomial)
                term *= values.count(number) ? values.at(number) : value_of(evolution.atom(number));
            sum += term;
        }
        return (int64_t)sum;
    }

    vector<Touch> touches(const Access &access)
    {
        vector<const Loop *> nest;
        for (const Loop *loop = access.block()->loop; loop; loop = loop->parent)
            nest.insert(nest.begin(), loop);
        vector<Touch> found;
        vector<int64_t> indices;
        std::function<void()> descend = [&] {
            if (indices.size() == nest.size()) {
                found.push_back({indices, (uint64_t)value_of(access.start + access.offset),
                                 (uint64_t)std::max<int64_t>(value_of(access.width), 0)});
                found.back().iteration.resize(1);
                return;
            }
            const Loop *loop = nest[indices.size()];
            int64_t first = value_of(evolution.count(loop).first),
                    last = value_of(evolution.count(loop).last);
            for (int64_t index = first; index <= last && last < INT64_MAX; index++) {
                if (index - first == TRIPS_AT_EACH_END)
                    index = std::max(index, last - TRIPS_AT_EACH_END + 1);
                values[*evolution.index(loop).as_atom()] = index;
                indices.push_back(index);
                descend();
                indices.pop_back();
            }
        };
        descend();
        return found;
    }

    // Whether each of the shared loops makes several trips.
    static bool all_repeat(const vector<Touch> &touches)
    {
        const vector<int64_t> &first = touches.front().iteration, &last = touches.back().iteration;
        return std::equal(first.begin(), first.end(), last.begin(), std::not_equal_to());
    }

    static bool meet(const vector<Touch> &written, const vector<Touch> &seen)
    {
        return any_of(written, [&](const Touch &a) {
            return any_of(seen, [&](const Touch &b) {
                return a.width && b.width &&
                       (b.address - a.address < a.width || a.address - b.address < b.width) &&
                       a.iteration != b.iteration;
            });
        });
    }
};

} // namespace

bool certainly_meet(ScalarEvolution &evolution, const Access &write, const Access &read)
{
    auto is_in_row = [&](const Access &access) {
        return access.start.as_atom() && is_row(evolution.atom(*access.start.as_atom()));
    };
    Search search(evolution);
    return (write.start == read.start || (is_in_row(write) && is_in_row(read))) &&
           search.admit(write) && search.admit(read) && search.always_meet(write, read);
}

} // namespace offload
