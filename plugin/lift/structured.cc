// Builds IR for the library functions that the lifter writes out itself.  A variable is a local,
// which simplifying turns into SSA values.
#include "ir/library.h"
#include "lift/lifter.h"

namespace offload {

Lifter::Variable Lifter::variable(Value *initial)
{
    Variable made = {make_local(initial->type, ""), initial->type};
    set(made, initial);
    return made;
}

// These two are aligned, and may alias anything.
Value *Lifter::load_at(Value *address, int64_t bytes, tree type)
{
    Value *value = access(Op::load, type, {offset(address, size(bytes))}, NULL_TREE);
    value->align = TYPE_ALIGN_UNIT(type);
    return value;
}

void Lifter::store_at(Value *address, int64_t bytes, Value *value)
{
    access(Op::store, value->type, {offset(address, size(bytes)), value}, NULL_TREE)->align =
        TYPE_ALIGN_UNIT(value->type);
}

Value *Lifter::copy_bytes(Value *to, Value *from, Value *bytes)
{
    Value *copy = emit(Op::copy, NULL_TREE, {to, from, bytes});
    copy->moves_pointers = true;
    return copy;
}

Value *Lifter::select(Value *test, Value *yes, Value *no)
{
    return emit(Op::select, yes->type, {test, yes, no});
}

Value *Lifter::with(tree_code code, Value *a, int64_t constant)
{
    return binary(code, a, function.integer(a->type, constant));
}

Value *Lifter::call_primitive(const char *name, tree type, vector<Value *> args,
                              const char *effects)
{
    Value *call = emit(Op::library, type, std::move(args));
    call->library = primitive(name, effects);
    return call;
}

void Lifter::branch(Value *test, const Code &yes, const Code &no)
{
    Block *fork = current, *join = function.add_block();
    fork->test = test;
    for (const Code *arm : {&yes, &no}) {
        connect(fork, current = function.add_block());
        if (*arm)
            (*arm)();
        connect(current, join);
    }
    current = join;
}

void Lifter::repeat(const std::function<Value *()> &test, const Code &body)
{
    Block *header = function.add_block(), *after = function.add_block();
    connect(std::exchange(current, header), header);
    Value *goes_on = test();
    Block *fork = current;
    fork->test = goes_on;
    connect(fork, current = function.add_block());
    connect(fork, after);
    body();
    connect(std::exchange(current, after), header);
}

} // namespace offload
