// The x86-64 code of guards.  It goes in after register allocation, so it takes registers that are
// dead, and saves any other.
//
//     call <the thunk that tests the page of %rbx>
//     test $<struct offload_guard>, %eax
//
// In a loop the filter is tested in line, and that call lies aside.
#include "guards/machine.h"
#include "support/runtime.h"

namespace offload {
namespace {

enum { WORD = 8, RED_ZONE = 128 };

constexpr LiveSet bit(unsigned number)
{
    return LiveSet(1) << number;
}

constexpr LiveSet R10 = bit(R10_REG), R11 = bit(R11_REG), FLAGS = bit(FLAGS_REG);

// Those that callers lose least by come first.
const struct Register {
    unsigned number;
    const char *name;
} spare_registers[] = {{R11_REG, "%%r11"}, {R10_REG, "%%r10"}, {R9_REG, "%%r9"},
                       {R8_REG, "%%r8"},   {CX_REG, "%%rcx"},  {DX_REG, "%%rdx"},
                       {SI_REG, "%%rsi"},  {DI_REG, "%%rdi"},  {AX_REG, "%%rax"}};

bool uses_red_zone;

// A dead register if there is one.
const Register &spare_register(LiveSet live, LiveSet taken = 0)
{
    for (const Register &spare : spare_registers)
        if (!((live | taken) & bit(spare.number)))
            return spare;
    return spare_registers[taken == R11];
}

bool reaches_below_stack(const rtx_insn *insn)
{
    subrtx_iterator::array_type parts;
    FOR_EACH_SUBRTX(part, parts, PATTERN(insn), NONCONST)
        if (GET_CODE(*part) == PLUS && CONST_INT_P(XEXP(*part, 1)) && INTVAL(XEXP(*part, 1)) < 0 &&
            reg_mentioned_p(stack_pointer_rtx, XEXP(*part, 0)))
            return true;
    return false;
}

string name_of_label(rtx_insn *label)
{
    return format(".L%d", CODE_LABEL_NUMBER(label));
}

// The register that the bytes lie a little after, if its page's marks stand for them.
rtx base_of(const MachineGuard &guard, int64_t *displacement)
{
    poly_int64 offset;
    if (guard.kind != OFFLOAD_GUARD_BYTES || guard.is_in_tls)
        return nullptr;
    rtx base = strip_offset(guard.address, &offset);
    if (!REG_P(base) || GET_MODE(base) != Pmode || !has_thunk_for(REGNO(base)) ||
        !IN_RANGE(offset.to_constant(), 0, OFFLOAD_MOST_DISPLACEMENT))
        return nullptr;
    static_assert(OFFLOAD_MOST_DISPLACEMENT + OFFLOAD_LARGEST_GUARD <= OFFLOAD_FILTER_REACH);
    *displacement = offset.to_constant();
    return base;
}

string operand_for(const MachineGuard &guard, int64_t displacement)
{
    offload_guard record = {};
    record.is_for_bytes = guard.kind == OFFLOAD_GUARD_BYTES;
    record.flags = (guard.flags & ~(guard.flags & OFFLOAD_READ ? OFFLOAD_CERTAIN : 0)) >> 1;
    record.detail = record.is_for_bytes ? displacement : (int)guard.kind;
    record.last_byte = guard.size - 1;
    return format("%#x + %s", bits_of(record), site_field(guard).c_str());
}

rtx assembly_with(const string &text, rtx operand, rtx_insn *label)
{
    rtvec none = rtvec_alloc(0);
    rtx body = gen_rtx_ASM_OPERANDS(
        VOIDmode, ggc_strdup(text.c_str()), "", 0, operand ? gen_rtvec(1, operand) : none,
        operand ? gen_rtvec(1, gen_rtx_ASM_INPUT_loc(GET_MODE(operand), "X", UNKNOWN_LOCATION))
                : none,
        label ? gen_rtvec(1, gen_rtx_LABEL_REF(Pmode, label)) : none, UNKNOWN_LOCATION);
    MEM_VOLATILE_P(body) = 1;
    return body;
}

} // namespace

bool are_flags_live(LiveSet live)
{
    return live & FLAGS;
}

void Assembler::start_function()
{
    uses_red_zone = crtl->is_leaf && frame_pointer_needed;
    for (rtx_insn *insn = get_insns(); insn && crtl->is_leaf; insn = NEXT_INSN(insn))
        uses_red_zone |= NONDEBUG_INSN_P(insn) && reaches_below_stack(insn);
}

// Callers in this file learn from the clobbers which registers they cannot keep.
void Assembler::text(const string &assembly, rtx operand, LiveSet clobbered)
{
    if (operand)
        operand = simplify_replace_rtx(copy_rtx(operand), stack_pointer_rtx,
                                       plus_constant(Pmode, stack_pointer_rtx, stack_shift));
    vector<rtx> parts = {assembly_with(assembly, operand, nullptr)};
    for (unsigned number = 0; clobbered >> number; number++)
        if (clobbered & bit(number))
            parts.push_back(gen_hard_reg_clobber(number == FLAGS_REG ? CCmode : DImode, number));
    last = emit_insn_after_setloc(
        clobbered ? gen_rtx_PARALLEL(VOIDmode, gen_rtvec_v((int)parts.size(), parts.data()))
                  : parts[0],
        last, location);
}

void Assembler::add(rtx_insn *label)
{
    last = emit_label_after(label, last);
}

void Assembler::jump(rtx_insn *label)
{
    last = emit_jump_insn_after_setloc(gen_rtx_SET(pc_rtx, gen_rtx_LABEL_REF(VOIDmode, label)),
                                       last, location);
    JUMP_LABEL(last) = label;
    LABEL_NUSES(label)++;
    last = emit_barrier_after(last);
}

void Assembler::branch(rtx_code condition, rtx_insn *label)
{
    rtx test = gen_rtx_fmt_ee(condition, VOIDmode, gen_rtx_REG(CCZmode, FLAGS_REG), const0_rtx);
    rtx target = gen_rtx_IF_THEN_ELSE(VOIDmode, test, gen_rtx_LABEL_REF(VOIDmode, label), pc_rtx);
    last = emit_jump_insn_after_setloc(gen_rtx_SET(pc_rtx, target), last, location);
    JUMP_LABEL(last) = label;
    LABEL_NUSES(label)++;
}

// Neither this nor `pop` changes the flags, unless it restores them.
void Assembler::push(LiveSet saved)
{
    if (uses_red_zone) {
        text(format("lea -%d(%%%%rsp), %%%%rsp", RED_ZONE));
        stack_shift += RED_ZONE;
    }
    for (const Register &spare : spare_registers)
        if (saved & bit(spare.number))
            text(format("push %s", spare.name));
    if (saved & FLAGS)
        text("pushfq");
    stack_shift += WORD * popcount_hwi(saved);
}

void Assembler::pop(LiveSet saved)
{
    if (saved & FLAGS)
        text("popfq");
    for (size_t k = std::size(spare_registers); k--;)
        if (saved & bit(spare_registers[k].number))
            text(format("pop %s", spare_registers[k].name));
    if (uses_red_zone)
        text(format("lea %d(%%%%rsp), %%%%rsp", RED_ZONE));
    stack_shift = 0;
}

void Assembler::jump_if_resident(bool is_resident, rtx_insn *label, LiveSet live, location_t where)
{
    gcc_assert(!are_flags_live(live));
    location = where;
    const Register &place = spare_register(live);
    LiveSet used = bit(place.number), saved = used & live;
    if (saved)
        push(saved);
    text(format("mov offload_v2_resident@gottpoff(%%%%rip), %1$s\n\tcmpq $0, %%%%fs:(%1$s)",
                place.name),
         nullptr, (used & ~saved) | FLAGS);
    if (saved)
        pop(saved);
    branch(is_resident ? NE : EQ, label);
}

void Assembler::jump_if_resident_by_thunk(rtx_insn *label, LiveSet live)
{
    gcc_assert(!are_flags_live(live));
    push(live & R11);
    text("call " + thunk_for_residence(), nullptr, (R11 & ~live) | FLAGS);
    pop(live & R11);
    branch(NE, label);
}

void Assembler::mark_entry()
{
    location = prologue_location;
    text(format(".long %#x", OFFLOAD_ENTRY_MARK));
}

// GCC might pad a label of its own.
string Assembler::mark_return()
{
    string label = name_of_label(gen_label_rtx());
    text(format("%s:\t.long %#x", label.c_str(), OFFLOAD_GUARDED_RETURN));
    return label;
}

void Assembler::lead_return_to(const string &counterpart)
{
    text(format(".long %#x\n\t.long %s - . + 4", OFFLOAD_UNGUARDED_RETURN, counterpart.c_str()));
}

void Assembler::load_address(const MachineGuard &guard, const char *target)
{
    rtx address = guard.address;
    if (!address)
        return;
    if (guard.kind == OFFLOAD_GUARD_CALL && SYMBOL_REF_P(address))
        text(format("mov %%p0@GOTPCREL(%%%%rip), %s", target), address);
    else if (MEM_P(address) || (REG_P(address) && REGNO(address) != SP_REG))
        text(format("mov %%q0, %s", target), address);
    else if (CONST_INT_P(address))
        text(format("movabs %%0, %s", target), address);
    else
        text(format("lea %%0, %s", target), gen_rtx_MEM(QImode, address));
    if (guard.is_in_tls)
        text(format("add %%%%fs:0, %s", target));
}

void Assembler::call_runtime(const MachineGuard &guard, LiveSet live)
{
    LiveSet used = R10 | R11 | FLAGS, saved = live & used;
    int64_t displacement = 0;
    rtx base = base_of(guard, &displacement);
    push(saved);
    // A return's own thunk finds the address just above its own.
    bool is_at_top = guard.kind == OFFLOAD_GUARD_RETURN && !stack_shift;
    if (!base && !is_at_top)
        load_address(guard, "%%r11");
    string thunk = guard.kind == OFFLOAD_GUARD_BYTES
                       ? thunk_for_bytes(base ? REGNO(base) : R11_REG, guard.flags & OFFLOAD_WRITE)
                   : guard.kind == OFFLOAD_GUARD_RETURN && !is_at_top ? thunk_for_anything()
                                                                      : thunk_for(guard);
    text(format("call %s\n\t.byte 0xa9\n\t.long %s", thunk.c_str(),
                operand_for(guard, displacement).c_str()),
         nullptr, used & ~saved);
    pop(saved);
}

void Assembler::test_filter(const MachineGuard &guard, LiveSet live)
{
    const Register &page = spare_register(live), &view = spare_register(live, bit(page.number));
    LiveSet used = bit(page.number) | bit(view.number), saved = used & live;
    if (saved)
        push(saved);
    load_address(guard, page.name);
    text(format("mov offload_v2_filter@gottpoff(%%%%rip), %1$s\n\t"
                "shr $%3$d, %2$s\n\t"
                "and %%%%fs:%4$zu(%1$s), %2$s\n\t"
                "add %%%%fs:(%1$s), %2$s\n\t"
                "testb $%5$d, (%2$s)",
                view.name, page.name, OFFLOAD_FILTER_SHIFT, offsetof(offload_filter_view, mask),
                guard.flags & OFFLOAD_WRITE ? OFFLOAD_MARK_WRITE : OFFLOAD_MARK_READ),
         nullptr, (used & ~saved) | FLAGS);
    if (saved)
        pop(saved);
}

void Assembler::guard(const MachineGuard &guard, LiveSet live, Assembler &aside)
{
    location = aside.location = guard.location;
    if (guard.kind != OFFLOAD_GUARD_BYTES || !guard.is_hot || are_flags_live(live)) {
        call_runtime(guard, live);
        return;
    }
    rtx_insn *marked = gen_label_rtx(), *onward = gen_label_rtx();
    test_filter(guard, live);
    branch(NE, marked);
    add(onward);
    aside.add(marked);
    aside.call_runtime(guard, live);
    aside.jump(onward);
}

void Assembler::distance_before(rtx_insn *label, rtx_insn *counterpart)
{
    if (!BARRIER_P(last) &&
        !(NOTE_P(last) && prev_nonnote_insn(last) && BARRIER_P(prev_nonnote_insn(last))))
        jump(label);
    text(".quad " + name_of_label(counterpart) + " - " + name_of_label(label));
}

void Assembler::may_reach(rtx_insn *label)
{
    last = emit_jump_insn_after_noloc(assembly_with("", nullptr, label), last);
    JUMP_LABEL(last) = label;
    LABEL_NUSES(label)++;
}

void Assembler::jump_to_counterpart(rtx_insn *jump, const Needs &needs)
{
    location = INSN_LOCATION(jump);
    rtx target = SET_SRC(pc_set(jump));
    LiveSet flags = needs.live_after & FLAGS;
    const Register *free = std::find_if(
        std::begin(spare_registers), std::end(spare_registers),
        [&](const Register &spare) { return !(needs.live_after & bit(spare.number)); });
    if (free == std::end(spare_registers) || flags) { // a return needs no register
        int skipped = uses_red_zone ? RED_ZONE : 0;
        push(0);
        text("pushq %q0\n\tpushfq\n\tpush %%r11\n\tmov 16(%%rsp), %%r11\n\tmov -8(%%r11), %%r11\n\t"
             "add %%r11, 16(%%rsp)\n\tpop %%r11\n\tpopfq\n\tret $" +
                 std::to_string(skipped),
             target);
        stack_shift = 0;
        return;
    }
    text(format("mov %%q0, %1$s\n\tadd -8(%1$s), %1$s", free->name), target,
         bit(free->number) | FLAGS);
    last = emit_copy_of_insn_after(jump, last);
    SET_SRC(pc_set(last)) = gen_rtx_REG(DImode, free->number);
    JUMP_LABEL(last) = JUMP_LABEL(jump);
    INSN_CODE(last) = -1;
}

} // namespace offload
