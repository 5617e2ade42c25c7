// Evaluates a simple loop's summary in line.  The runtime would take as long for that as the loop
// takes for hundreds of trips.
//
//     for (i = 0; i < n; i++) y[i] += a * x[2 * i];
//
//     offload_v2_is_far(y, 4, n, 4, OFFLOAD_MARK_WRITE) &
//     offload_v2_is_far(x, 8, n, 4, OFFLOAD_MARK_READ)
#include "guards/strides.h"

namespace offload {
namespace {

enum { MOST_TESTS = 8 };

class Evaluator {
public:
    Evaluator(const Summary &summary, const KernelArguments &kernel_args)
        : summary(summary), kernel_args(kernel_args)
    {
    }

    bool has_failed = false; // an expression had more than one value, or was unsafe to compute

    // As a word that wraps.  With `first_trip`, the loop's iteration is taken to be 0.
    tree value(int number, bool first_trip = false)
    {
        if (number == OFFLOAD_NONE)
            return build_zero_cst(word);
        const offload_expression &e = summary.expressions[number];
        switch (e.op) {
        case OFFLOAD_CONSTANT:
            return build_int_cst(word, e.value);
        case OFFLOAD_KERNEL_ARG:
            return kernel_arg(kernel_args.from_host[e.value]);
        case OFFLOAD_LOAD:
            return e.readable ? load(value(e.a), e.value) : fail();
        case OFFLOAD_ITERATION:
            return first_trip ? build_zero_cst(word) : fail();
        case OFFLOAD_ADD:
            return fold_build2(PLUS_EXPR, word, value(e.a, first_trip), value(e.b, first_trip));
        case OFFLOAD_MULTIPLY:
            return fold_build2(MULT_EXPR, word, value(e.a), value(e.b));
        case OFFLOAD_LESSER:
            return with_sign(MIN_EXPR, e);
        case OFFLOAD_GREATER:
            return with_sign(MAX_EXPR, e);
        case OFFLOAD_DIVIDE:
            return summary.expressions[e.b].op == OFFLOAD_CONSTANT &&
                           summary.expressions[e.b].value > 0
                       ? with_sign(TRUNC_DIV_EXPR, e)
                       : fail();
        case OFFLOAD_WRAP:
            return fold_convert(
                word, fold_convert(build_nonstandard_integer_type(std::abs(e.value), e.value > 0),
                                   value(e.a)));
        default:
            return fail();
        }
    }

    // How many values an axis's index takes.
    tree trips(int index)
    {
        const offload_expression *e = &summary.expressions[index];
        if (e->op == OFFLOAD_ADD)
            e = &summary.expressions[e->b];
        return e->op == OFFLOAD_ITERATION ? value(e->a) : fail();
    }

private:
    const Summary &summary;
    const KernelArguments &kernel_args;
    tree word = long_unsigned_type_node;

    tree fail()
    {
        has_failed = true;
        return build_zero_cst(word);
    }

    tree kernel_arg(tree given)
    {
        return INTEGRAL_TYPE_P(TREE_TYPE(given)) || POINTER_TYPE_P(TREE_TYPE(given))
                   ? fold_convert(word, given)
                   : fail();
    }

    // What it finds may be stale, but then the test of the loop's own load fails.
    tree load(tree address, int64_t size)
    {
        tree type = build_aligned_type(build_nonstandard_integer_type(8 * size, true), 8);
        tree any = build_pointer_type(char_type_node);
        return fold_convert(word,
                            build2(MEM_REF, type, fold_convert(any, address), build_zero_cst(any)));
    }

    tree with_sign(tree_code code, const offload_expression &e)
    {
        tree type = long_integer_type_node;
        return fold_convert(word, fold_build2(code, type, fold_convert(type, value(e.a)),
                                              fold_convert(type, value(e.b))));
    }
};

// The bytes that an access touches.  A width of 0 stands for the allocation around the base.
struct Pattern {
    int64_t width;
    int base, offset = OFFLOAD_NONE, valid = OFFLOAD_NONE; // expressions
    offload_axis axis = {OFFLOAD_NONE, OFFLOAD_NONE};

    auto key() const { return std::tie(width, base, offset, valid, axis.stride, axis.index); }
    bool operator<(const Pattern &other) const { return key() < other.key(); }
};

std::optional<Pattern> pattern_of(const offload_access &access, const Summary &summary)
{
    if (access.base == OFFLOAD_NONE)
        return {};
    if (access.flags & OFFLOAD_INDIRECT) {
        if (!access.object_size && (access.flags & OFFLOAD_BACKWARD))
            return {};
        return Pattern{(int64_t)access.object_size, access.base};
    }
    const offload_expression &width = summary.expressions[access.width];
    if (access.axis_count > 1 || width.op != OFFLOAD_CONSTANT || width.value <= 0)
        return {};
    Pattern pattern = {width.value, access.base, access.offset, access.valid};
    if (access.axis_count)
        pattern.axis = summary.axes[access.first_axis];
    return pattern;
}

tree test_of(Evaluator &evaluator, const Pattern &pattern, unsigned mark)
{
    tree word = long_unsigned_type_node, stride = evaluator.value(pattern.axis.stride);
    tree start = fold_build2(
        PLUS_EXPR, word,
        fold_build2(PLUS_EXPR, word, evaluator.value(pattern.base),
                    evaluator.value(pattern.offset)),
        fold_build2(MULT_EXPR, word, stride, evaluator.value(pattern.axis.index, true)));
    tree trips = pattern.axis.index == OFFLOAD_NONE ? build_one_cst(word)
                                                    : evaluator.trips(pattern.axis.index);
    tree far =
        build_call_expr(runtime_decl(Entry::is_far), 5, start, stride, trips,
                        build_int_cst(word, pattern.width), build_int_cst(integer_type_node, mark));
    tree valid = fold_build2(GE_EXPR, boolean_type_node,
                             fold_convert(long_integer_type_node, evaluator.value(pattern.valid)),
                             build_zero_cst(long_integer_type_node));
    return fold_build2(BIT_AND_EXPR, integer_type_node, far,
                       fold_convert(integer_type_node, valid));
}

} // namespace

tree test_of_strides(const Summary &summary, const KernelArguments &kernel_args)
{
    std::map<Pattern, unsigned> marks;
    for (const offload_access &access : summary.accesses) {
        std::optional<Pattern> pattern = pattern_of(access, summary);
        if (!pattern)
            return NULL_TREE;
        marks[*pattern] |= access.flags & OFFLOAD_WRITE ? OFFLOAD_MARK_WRITE : OFFLOAD_MARK_READ;
    }
    if (marks.size() > MOST_TESTS)
        return NULL_TREE;
    Evaluator evaluator(summary, kernel_args);
    tree test = NULL_TREE;
    for (const auto &[pattern, mark] : marks) {
        tree one = test_of(evaluator, pattern, mark);
        test = test ? build2(BIT_AND_EXPR, integer_type_node, test, one) : one;
    }
    return evaluator.has_failed ? NULL_TREE : test;
}

} // namespace offload
