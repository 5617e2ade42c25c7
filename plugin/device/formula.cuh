// The mover's other job: one assignment of the host's, on one thread.  Its stack holds the bits of
// doubles.

// With one operand, x and y are the same.
INLINE u64 compute_bits(const offload_step &step, u64 x, u64 y)
{
    if (step.kind == OFFLOAD_STEP_NEGATE || step.kind == OFFLOAD_STEP_ABSOLUTE)
        return step.kind == OFFLOAD_STEP_NEGATE ? x ^ SIGN_BIT : x & ~SIGN_BIT;
    double first = bit_cast<double>(x);
    u64 result = bit_cast<u64>(offload_take_step(
        &step, step.kind >= OFFLOAD_STEP_ROOT ? sqrt(first) : first, bit_cast<double>(y)));
    if (!is_nan_bits(result))
        return result;
    result = host_nan(x, y);
    return step.is_single ? widen_bits(narrow_bits(result)) : result;
}

INLINE void evaluate(const offload_move &move)
{
    u64 stack[OFFLOAD_FORMULA_STEPS + 1] = {}, *top = stack;
    bool is_single = false;
#pragma unroll 1
    for (const offload_step &step : move.formula.steps) {
        if (!step.kind)
            break;
        is_single = step.is_single;
        u64 y = *top;
        if (step.kind == OFFLOAD_STEP_LOAD) {
            *++top = is_single ? widen_bits(load<u32>(ptr(step.word))) : load<u64>(ptr(step.word));
        } else if (step.kind == OFFLOAD_STEP_PUSH) {
            *++top = is_single ? widen_bits(u32(step.word)) : step.word;
        } else {
            if (step.kind == OFFLOAD_STEP_ROOT_WITH_ERRNO && bit_cast<double>(y) < 0)
                post_error(move.scratch, move.mailbox, move.errors, 0);
            top -= step.kind < OFFLOAD_STEP_NEGATE;
            *top = compute_bits(step, *top, y);
        }
    }
    if (is_single)
        store<u32>(ptr(move.formula.target), narrow_bits(*top));
    else
        store<u64>(ptr(move.formula.target), *top);
}

INLINE void move_or_evaluate(const offload_move &move)
{
    if (!move.formula.target)
        move_pieces(move);
    else if (threadIdx.x == 0)
        evaluate(move);
}
