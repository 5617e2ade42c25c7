// Lifts malloc and its relatives.  Every block is a part of one local, the heap, at an offset that
// a primitive gives.  transform/heap.cc sees to it that none outlives its iteration.
#include "ir/library.h"
#include "lift/lifter.h"

namespace offload {

enum { BLOCK_ALIGNMENT = 16 };

bool Lifter::allocation_function(gcall *statement, const string &name)
{
    static const std::map<string, unsigned> argument_counts = {
        {"malloc", 1}, {"calloc", 2},        {"realloc", 2},       {"strdup", 1},
        {"free", 1},   {"aligned_alloc", 2}, {"posix_memalign", 3}};
    if (!function.is_region || !argument_counts.count(name) ||
        argument_counts.at(name) != gimple_call_num_args(statement))
        return false;
    auto arg = [&](unsigned k) { return operand(gimple_call_arg(statement, k)); };
    if (name == "free") {
        call_primitive("free", NULL_TREE, {arg(0)}, "f");
        return true;
    }
    Value *old = name == "realloc" ? arg(0) : function.constant(null_pointer_node), *bytes;
    if (name == "strdup") {
        bytes = emit(Op::library, size_type(), {arg(0)});
        bytes->library = find_library_function("strlen");
        bytes->node = builtin_decl_explicit(BUILT_IN_STRLEN);
        bytes = with(PLUS_EXPR, bytes, 1);
    } else {
        bytes = convert(arg(gimple_call_num_args(statement) - 1), size_type());
    }
    if (name == "calloc") { // a product that overflows asks for more than there is
        Value *count = convert(arg(0), size_type());
        Value *overflows =
            compare(NE_EXPR, call_primitive("multiply_high", size_type(), {count, bytes}), size(0));
        bytes = select(overflows, size(-1), binary(MULT_EXPR, count, bytes));
    }
    Value *align = name == "aligned_alloc"    ? convert(arg(0), size_type())
                   : name == "posix_memalign" ? convert(arg(1), size_type())
                                              : size(BLOCK_ALIGNMENT);
    if (int64_t known = as_integer(align).value_or(0); known < 8 || !pow2p_hwi(known))
        return false; // the call may fail for that
    heap = heap ? heap : make_heap(function, "the heap");
    Value *block = offset(heap, call_primitive("realloc", size_type(), {old, bytes, align}, "f"));
    if (name == "calloc")
        emit(Op::fill, NULL_TREE,
             {block, function.integer(scalar_type(integer_type_node), 0), bytes});
    if (name == "strdup")
        copy_bytes(block, arg(0), bytes)->moves_pointers = false;
    if (name == "posix_memalign")
        store_at(arg(0), 0, std::exchange(block, size(0)));
    define(gimple_call_lhs(statement), block);
    return true;
}

} // namespace offload
