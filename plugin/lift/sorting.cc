// Lifts qsort and bsearch, with their comparators inlined.  Both make the comparisons that glibc's
// make, in the same order.  So equal keys, and comparators that are no total order, give its
// result.
//
// qsort copies the array into the iteration's own memory, merges there, and copies it back.  So the
// analyses see one read and one write of the whole array.
#include "ir/library.h"
#include "lift/lifter.h"

namespace offload {

struct Lifter::Sort {
    Value *items, *merged; // each has room for the array
    Value *item_bytes;
    unsigned align;
    tree comparator;
    Value *argument; // of qsort_r
};

Value *Lifter::call_comparator(tree pointer, const vector<Value *> &args)
{
    tree integer = scalar_type(integer_type_node);
    vector<tree> types(args.size(), const_ptr_type_node);
    tree type = build_function_type_array(integer_type_node, (int)types.size(), types.data());
    Parts result = dispatch(pointer, type, [&](tree callee) -> Parts {
        if (!is_system_function(callee))
            return {convert(invoke(callee, args, types), integer)};
        const LibraryFunction *library = find_library_function(library_name(callee));
        if (!library)
            return {opaque(integer, "the call to " + quoted(library_name(callee)), true)};
        Value *call = emit(Op::library, integer, args);
        call->library = library;
        call->node = callee;
        return {call};
    });
    return result.empty() ? function.undefined(integer) : result[0];
}

// Merges the two halves of so many items.  What is left of the second is in place already.
void Lifter::merge(const Sort &sort, Value *first, Value *count)
{
    auto bytes = [&](Value *items) { return binary(MULT_EXPR, items, sort.item_bytes); };
    auto move = [&](Value *to, Value *from, Value *size) {
        copy_bytes(to, from, size)->align = sort.align;
    };
    Value *start = bytes(first),
          *middle = binary(PLUS_EXPR, start, bytes(with(RSHIFT_EXPR, count, 1))),
          *end = binary(PLUS_EXPR, start, bytes(count));
    Variable left = variable(start), right = variable(middle), done = variable(size(0));
    Variable taken = variable(start);
    auto take = [&](const Variable &side) {
        set(taken, get(side));
        set(side, binary(PLUS_EXPR, get(side), sort.item_bytes));
    };
    auto take_lesser = [&] {
        vector<Value *> args = {offset(sort.items, get(left)), offset(sort.items, get(right))};
        if (sort.argument)
            args.push_back(sort.argument);
        branch(
            compare(LE_EXPR, call_comparator(sort.comparator, args), size(0)), [&] { take(left); },
            [&] { take(right); });
    };
    repeat([&] { return compare(LT_EXPR, get(left), middle); },
           [&] {
               branch(compare(LT_EXPR, get(right), end), take_lesser, [&] { take(left); });
               Value *to = offset(sort.merged, get(done));
               move(to, offset(sort.items, get(taken)), sort.item_bytes);
               set(done, binary(PLUS_EXPR, get(done), sort.item_bytes));
           });
    Value *home = offset(sort.items, start);
    move(home, sort.merged, get(done));
}

// The recursion is a complete binary tree, whose nodes are numbered from 1 at the root.  A node is
// merged once its last leaf has been passed, and the bits of its number lead to its items.
//
//     for (leaf = leaves; leaf < 2 * leaves; leaf++)
//         for (node = leaf, width = leaves; node % 2 && node > 1;) {
//             node /= 2;  width /= 2;
//             for (bit = width / 2; bit; bit /= 2) <take the half that node & bit says>
//             <merge>
//         }
void Lifter::sort(gcall *statement)
{
    enum { LARGEST_ON_STACK = 2048 };
    auto arg = [&](unsigned k) { return operand(gimple_call_arg(statement, k)); };
    Value *array = arg(0), *count = convert(arg(1), size_type());
    Sort sort = {};
    sort.item_bytes = convert(arg(2), size_type());
    sort.align = least_bit_hwi(as_integer(sort.item_bytes).value_or(1) | 8);
    sort.comparator = gimple_call_arg(statement, 3);
    sort.argument = gimple_call_num_args(statement) > 4 ? arg(4) : nullptr;
    int64_t known = as_integer(count).value_or(0) * as_integer(sort.item_bytes).value_or(0);
    bool is_small = known > 0 && known <= LARGEST_ON_STACK;
    if (!is_small && !function.is_region) {
        opaque(NULL_TREE, "a call to " + quoted("qsort") + " in a function that is not inlined",
               true);
        return;
    }
    Value *bytes = binary(MULT_EXPR, count, sort.item_bytes);
    auto make_buffer = [&] {
        if (!is_small)
            return offset(make_heap(function, "qsort"),
                          call_primitive("allocate", size_type(),
                                         {bytes, size(BIGGEST_ALIGNMENT / BITS_PER_UNIT)}, "f"));
        Value *local = make_local(build_array_type_nelts(char_type_node, known), "qsort");
        local->align = BIGGEST_ALIGNMENT / BITS_PER_UNIT;
        return local;
    };
    sort.items = make_buffer();
    sort.merged = make_buffer();
    bool may_hold_pointers = as_integer(sort.item_bytes).value_or(8) >= 8;
    copy_bytes(sort.items, array, bytes)->moves_pointers = may_hold_pointers;

    auto halve = [&](const Variable &number) { set(number, with(RSHIFT_EXPR, get(number), 1)); };
    auto is_set = [&](Value *bits) { return compare(NE_EXPR, bits, size(0)); };
    auto merge_node = [&](const Variable &node, const Variable &width) {
        Variable first = variable(size(0)), items = variable(count),
                 bit = variable(with(RSHIFT_EXPR, get(width), 1));
        repeat([&] { return is_set(get(bit)); },
               [&] {
                   Value *half = with(RSHIFT_EXPR, get(items), 1);
                   Value *path = get(node),
                         *is_second = is_set(binary(BIT_AND_EXPR, path, get(bit)));
                   Value *skipped = select(is_second, half, size(0));
                   set(first, binary(PLUS_EXPR, get(first), skipped));
                   set(items, select(is_second, binary(MINUS_EXPR, get(items), half), half));
                   halve(bit);
               });
        Value *from = get(first);
        merge(sort, from, get(items));
    };
    Variable leaves = variable(size(1));
    repeat([&] { return compare(LT_EXPR, get(leaves), count); },
           [&] { set(leaves, with(LSHIFT_EXPR, get(leaves), 1)); });
    Value *end = with(LSHIFT_EXPR, get(leaves), 1);
    Variable leaf = variable(get(leaves));
    repeat([&] { return compare(LT_EXPR, get(leaf), end); },
           [&] {
               Variable node = variable(get(leaf)), width = variable(get(leaves));
               repeat(
                   [&] {
                       Value *is_last = is_set(with(BIT_AND_EXPR, get(node), 1));
                       return binary(BIT_AND_EXPR, is_last, compare(GT_EXPR, get(node), size(1)));
                   },
                   [&] {
                       halve(node);
                       halve(width);
                       merge_node(node, width);
                   });
               set(leaf, with(PLUS_EXPR, get(leaf), 1));
           });

    copy_bytes(array, sort.items, bytes)->moves_pointers = may_hold_pointers;
    for (Value *buffer : {sort.merged, sort.items})
        if (!is_small)
            call_primitive("deallocate", NULL_TREE, {buffer}, "f");
}

Value *Lifter::search(gcall *statement)
{
    auto arg = [&](unsigned k) { return operand(gimple_call_arg(statement, k)); };
    Value *key = arg(0), *array = arg(1), *item_bytes = convert(arg(3), size_type());
    Variable low = variable(size(0)), high = variable(convert(arg(2), size_type())),
             found = variable(function.constant(null_pointer_node));
    repeat(
        [&] {
            Value *least = get(low);
            return compare(LT_EXPR, least, get(high));
        },
        [&] {
            Value *least = get(low),
                  *middle = with(RSHIFT_EXPR, binary(PLUS_EXPR, least, get(high)), 1);
            Value *item = offset(array, binary(MULT_EXPR, middle, item_bytes));
            Value *order = call_comparator(gimple_call_arg(statement, 4), {key, item});
            Value *next = with(PLUS_EXPR, middle, 1);
            set(high, select(compare(LE_EXPR, order, size(0)), middle, get(high)));
            set(low, select(compare(GE_EXPR, order, size(0)), next, least));
            set(found, select(compare(EQ_EXPR, order, size(0)), item, get(found)));
        });
    return get(found);
}

bool Lifter::sorting_function(gcall *statement, const string &name)
{
    unsigned count = gimple_call_num_args(statement);
    if (name == "bsearch" && count == 5)
        define(gimple_call_lhs(statement), search(statement));
    else if (name == (count == 4 ? "qsort" : "qsort_r") && (count == 4 || count == 5))
        sort(statement);
    else
        return false;
    return true;
}

} // namespace offload
