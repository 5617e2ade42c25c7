// The mover's other job: one assignment of the host's, on one thread.

INLINE void evaluate(const offload_move &move)
{
    double stack[OFFLOAD_FORMULA_STEPS + 1] = {}, *top = stack;
    u64 bits = 0; // of the last result; a plain copy keeps all of a NaN's
    bool is_single = false;
    for (const offload_step &step : move.formula.steps) {
        if (!step.kind)
            break;
        is_single = step.is_single;
        if (step.kind >= OFFLOAD_STEP_PUSH) {
            bits = step.kind == OFFLOAD_STEP_PUSH ? step.word
                   : is_single                    ? load<u32>(ptr(step.word))
                                                  : load<u64>(ptr(step.word));
            *++top = is_single ? from_word<float>(bits) : from_word<double>(bits);
            continue;
        }
        double y = *top;
        top -= step.kind < OFFLOAD_STEP_NEGATE;
        if (step.kind == OFFLOAD_STEP_ROOT_WITH_ERRNO && y < 0)
            post_error(move.scratch, move.mailbox, move.errors, 0);
        *top = offload_take_step(&step,
                                 step.kind >= OFFLOAD_STEP_ROOT       ? sqrt(y)
                                 : step.kind == OFFLOAD_STEP_ABSOLUTE ? fabs(y)
                                                                      : *top,
                                 y);
        bits = is_single ? bit_cast<u32>(float(*top)) : bit_cast<u64>(*top);
    }
    if (is_single)
        store<u32>(ptr(move.formula.target), u32(bits));
    else
        store<u64>(ptr(move.formula.target), bits);
}

INLINE void move_or_evaluate(const offload_move &move)
{
    if (!move.formula.target)
        move_pieces(move);
    else if (threadIdx.x == 0)
        evaluate(move);
}
