// Recognises contractions: inner reductions whose every operand is common to a row or a column of
// points.
//
// The nest may have the depth or the columns innermost, and more loops over the same columns:
//
//     for (i ...)                            for (i ...) {
//         for (j ...) {                          for (j ...) c[i][j] *= beta;
//             for (k ...)                        for (k ...)
//                 s += f(i, k) * g(k, j);            for (j ...) c[i][j] += f(i, k) * g(k, j);
//             c[i][j] = h(s);                }
//         }
//
// Either way a point (i, j) makes one trip of each column loop.  The columns' bounds may follow i.
#include "ir/graph.h"
#include "ir/library.h"
#include "schedule/schedule.h"

namespace offload {
namespace {

enum {
    FEWEST_ROWS = 32, // and columns; with fewer, most of a tile is idle
    FEWEST_TRIPS = 16,
    FEWEST_TILED_POINTS = 1 << 15, // with fewer, most of the GPU is
    MOST_IN_STEP = 8,              // in one step, of which the kernel has hundreds of copies
    MOST_OPERAND_BYTES = 16,       // on each side
    MOST_SUM_BYTES = 8             // a thread has 64 sums in registers
};

// What a value depends on.
enum { ON_ROW = 1, ON_COLUMN = 2, ON_BOTH = ON_ROW | ON_COLUMN, ON_OTHER_COUNTER = 4 };

class Tiler {
public:
    Tiler(const Nest &nest, const Legality &legality, LoopVersion flat)
        : nest(nest), legality(legality), evolution(nest.evolution()), tiled(std::move(flat)),
          inner_reduction(tiled.inner_reduction), row(tiled.flat.back())
    {
    }

    std::optional<LoopVersion> tile(const Loop *column, const Loop *depth)
    {
        inner_reduction.columns = {column};
        for (const Loop *child : row->children)
            if (child->children.empty())
                inner_reduction.columns.push_back(child);
        tiled.flat.push_back(column);
        if (all_of(inner_reduction.columns,
                   [&](const Loop *loop) { return runs_over_columns(loop); }) &&
            measure_columns() && are_points_independent() &&
            adopt_inner_reduction(nest, legality, tiled, depth) && has_small_step() &&
            !may_set_errno_falsely() && choose_operands() && require_sizes())
            return tiled;
        return {};
    }

private:
    const Nest &nest;
    const Legality &legality;
    ScalarEvolution &evolution;
    LoopVersion tiled;
    InnerReduction &inner_reduction;
    const Loop *row;

    bool runs_over_columns(const Loop *loop)
    {
        const Count &count = evolution.count(loop),
                    &main = evolution.count(inner_reduction.columns[0]);
        if (!is_shareable(nest, loop) || count.first != main.first || count.last != main.last ||
            !is_in_body(loop->parent, loop->header) ||
            !always_passes(loop->parent, {loop->header}) || !scalars_allow(nest, loop, false))
            return false;
        tiled.conditions.add_facts(evolution, count.trips());
        return true;
    }

    // A tile also computes the points beyond a slanted edge.
    bool may_set_errno_falsely() const
    {
        return (inner_reduction.first_slope || inner_reduction.last_slope) &&
               any_of(inner_reduction.loop->blocks,
                      [](const Block *block) { return any_of(block->values, may_set_errno); });
    }

    bool measure_columns()
    {
        const Count &columns = evolution.count(inner_reduction.columns[0]),
                    &rows = evolution.count(row);
        Poly index = evolution.index(row);
        auto slope_of = [&](const Poly &bound) {
            Poly slope = bound.coefficient(*index.as_atom());
            return evolution.is_fixed(bound - slope * index) && slope.as_constant() >= -1 &&
                           slope.as_constant() <= 1
                       ? slope.as_constant()
                       : std::nullopt;
        };
        auto first = slope_of(columns.first), last = slope_of(columns.last);
        if (!first || !last || !evolution.is_fixed(rows.first))
            return false;
        inner_reduction.first_slope = (int)*first;
        inner_reduction.last_slope = (int)*last;
        inner_reduction.first_row_columns =
            columns.trips() - (index - rows.first) * (*last - *first);
        return true;
    }

    const Loop *column_around(const Access &access) const
    {
        for (const Loop *loop : inner_reduction.columns)
            if (loop->contains(access.value))
                return loop;
        return nullptr;
    }

    // The offset in column 0 and the stride, if the access is to one place for each point.
    std::optional<std::pair<Poly, Poly>> element_of(const Access &access)
    {
        const Loop *loop = column_around(access);
        if (!loop)
            return {};
        Poly index = evolution.index(loop), stride = access.offset.coefficient(*index.as_atom()),
             origin = access.offset - stride * index;
        if (any_of(row->children, [&](const Loop *child) {
                return evolution.varies_with(origin + access.start, child) ||
                       evolution.varies_with(stride, child);
            }))
            return {};
        return std::pair(origin, stride);
    }

    // Rows are known to be independent.  So are one row's points, if they never meet here.
    bool stay_in_their_columns(const Access &write, const Access &other)
    {
        const Loop *loop = column_around(write);
        if (keep_apart(nest, write, other, tiled.conditions))
            return true;
        bool share_loop = loop->parent == row && loop == column_around(other);
        if (!share_loop && (write.width != other.width || !element_of(write) ||
                            element_of(write) != element_of(other)))
            return false;
        auto proof = prove_independent(evolution, loop, write, share_loop ? other : write);
        if (proof)
            tiled.conditions.add(*proof);
        tiled.conditions.add_facts(evolution, other.offset);
        return proof.has_value();
    }

    bool are_points_independent()
    {
        return all_of(nest.accesses(), [&](const Access &write) {
            return !write.writes() ||
                   (column_around(write) && all_of(nest.accesses(), [&](const Access &other) {
                        return stay_in_their_columns(write, other);
                    }));
        });
    }

    bool has_small_step() const
    {
        int64_t bytes = 0;
        for (const Carried &variable : inner_reduction.reductions)
            bytes += int_size_in_bytes(variable.phi->type);
        for (const Value *store : tiled.held)
            bytes += store->size;
        return bytes <= MOST_SUM_BYTES && all_of(inner_reduction.loop->blocks, [&](Block *block) {
                   return !block->test ||
                          (tiled.is_numbered(block->loop) && block->loop->test == block);
               });
    }

    unsigned dependences_of_phi(Value *phi)
    {
        if (!is_numbered_counter(nest, tiled, phi))
            return ON_BOTH;
        const Loop *loop = phi->block->loop;
        return loop == row                               ? ON_ROW
               : contains(inner_reduction.columns, loop) ? ON_COLUMN
                                                         : ON_OTHER_COUNTER;
    }

    // A counter's first value counts too, unless it cancels out, as it does in `j = i; j < n; j++`.
    std::map<const Value *, unsigned> find_dependences(const vector<Value *> &slice)
    {
        std::map<const Value *, unsigned> on;
        for (Value *value : slice) {
            unsigned mask = value->op == Op::phi ? dependences_of_phi(value) : 0;
            if (value->op != Op::phi) {
                for (const Value *arg : value->args)
                    mask |= on[arg];
            } else if (mask != ON_BOTH) {
                const Loop *loop = value->block->loop;
                Progression counter = *evolution.progression(value, loop);
                bool slides =
                    contains(inner_reduction.columns, loop) && inner_reduction.first_slope;
                if (!slides)
                    mask |= on[loop->initial(value)];
                else if (!evolution.is_fixed(counter.start -
                                             counter.step * evolution.count(loop).first))
                    mask = ON_BOTH;
            }
            on[value] = mask;
        }
        return on;
    }

    static bool is_cheap(const Value *value)
    {
        if (value->op == Op::library)
            return combiner_of(value, 0).has_value();
        return value->op != Op::load && value->code != RDIV_EXPR && value->code != TRUNC_DIV_EXPR &&
               value->code != TRUNC_MOD_EXPR;
    }

    // The step is what depends on both row and column; its operands are the rest of what it uses.
    bool choose_operands()
    {
        vector<Value *> used = inner_reduction_roots(nest, tiled),
                        slice = slice_of(nest, tiled, used);
        auto on = find_dependences(slice);
        int operations = 0;
        for (Value *value : slice) {
            if ((on[value] & ON_BOTH) != ON_BOTH)
                continue;
            if (!is_cheap(value) || is_numbered_counter(nest, tiled, value))
                return false;
            if (value->op != Op::phi)
                used.insert(used.end(), value->args.begin(), value->args.end());
            operations += value->op != Op::phi;
        }
        for (Value *value : slice)
            if (on[value] && (on[value] & ON_BOTH) != ON_BOTH && contains(used, value))
                (on[value] & ON_COLUMN ? inner_reduction.right : inner_reduction.left)
                    .push_back(value);
        inner_reduction.left_along_depth = is_along_depth(inner_reduction.left, row);
        inner_reduction.right_along_depth =
            is_along_depth(inner_reduction.right, inner_reduction.columns[0]);
        return operations <= MOST_IN_STEP && fits(inner_reduction.left) &&
               fits(inner_reduction.right);
    }

    static bool fits(const vector<Value *> &operands)
    {
        int64_t widest = 0;
        for (const Value *operand : operands)
            widest = std::max(widest, int_size_in_bytes(operand->type));
        return widest && widest * (int64_t)operands.size() <= MOST_OPERAND_BYTES;
    }

    bool is_along_depth(const vector<Value *> &operands, const Loop *across)
    {
        int votes = 0;
        for (const Value *value : slice_of(nest, tiled, operands))
            if (value->op == Op::load && inner_reduction.loop->contains(value)) {
                const Access &load = access_of(nest, value);
                if (evolution.varies_with(load.start + load.offset, inner_reduction.loop))
                    votes += is_adjacent(nest, load, inner_reduction.loop) -
                             is_adjacent(nest, load, across);
            }
        return votes > 0;
    }

    bool require_sizes()
    {
        Poly rows = evolution.count(row).trips(),
             trips = evolution.count(inner_reduction.loop).trips(),
             in_first = inner_reduction.first_row_columns,
             in_last =
                 in_first + (rows - 1) * (inner_reduction.last_slope - inner_reduction.first_slope);
        bool widens = inner_reduction.last_slope > inner_reduction.first_slope;
        Poly widest = widens ? in_last : in_first, narrowest = widens ? in_first : in_last;
        tiled.width = tiled.width * widest;
        for (const Poly &slack :
             {rows - FEWEST_ROWS, widest - FEWEST_ROWS, narrowest - 1, trips - FEWEST_TRIPS,
              Poly(INT32_MAX) - trips,
              evolution.count(nest.loop()).trips() * tiled.width - FEWEST_TILED_POINTS}) {
            if (slack.as_constant() < 0 && slack.as_constant())
                return false;
            if (!slack.as_constant())
                tiled.conditions.add({{slack}, {}});
        }
        return true;
    }
};

// The last flat loop is to be the rows.
std::optional<LoopVersion> tile_below(const Nest &nest, const Legality &legality,
                                      const LoopVersion &flat)
{
    vector<Loop *> nests = flat.flat.back()->children;
    erase_if(nests, [](const Loop *loop) { return loop->children.empty(); });
    if (nests.size() != 1 || nests[0]->children.size() != 1)
        return {};
    const Loop *middle = nests[0], *inner = middle->children[0];
    if (!inner->children.empty())
        return {};
    auto tiled = Tiler(nest, legality, flat).tile(middle, inner);
    return tiled ? tiled : Tiler(nest, legality, flat).tile(inner, middle);
}

} // namespace

std::optional<LoopVersion> find_tiles(const Nest &nest, const Legality &legality,
                                      const LoopVersion &flat)
{
    if (auto tiled = tile_below(nest, legality, flat); tiled || flat.flat.size() == 1)
        return tiled;
    LoopVersion rows = flat;
    rows.flat.pop_back();
    rows.width = width_of(nest, rows.flat);
    return tile_below(nest, legality, rows);
}

} // namespace offload
