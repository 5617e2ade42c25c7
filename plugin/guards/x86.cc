// The x86-64 code of guards.  It goes in after register allocation, so it takes registers that are
// dead, and saves any other.
//
//     lea 8(%rbx), %r11
//     call *offload_v2_guard_read@GOTPCREL(%rip)
//     movabs $<struct offload_guard>, %r11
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

constexpr LiveSet R11 = bit(R11_REG), FLAGS = bit(FLAGS_REG);

// Those that callers lose least by come first.
const struct Register {
    unsigned number;
    const char *name;
} spare_registers[] = {{R10_REG, "%%r10"}, {R9_REG, "%%r9"},  {R8_REG, "%%r8"},
                       {CX_REG, "%%rcx"},  {DX_REG, "%%rdx"}, {SI_REG, "%%rsi"},
                       {DI_REG, "%%rdi"},  {AX_REG, "%%rax"}, {R11_REG, "%%r11"}};

bool uses_red_zone;

// A dead register if there is one, other than %r11.
const Register &second_register(LiveSet live)
{
    for (const Register &spare : spare_registers)
        if (!((live | R11) & bit(spare.number)))
            return spare;
    return spare_registers[0];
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

string site_symbol(const MachineGuard &guard)
{
    tree literal = string_literal(file_of(guard.location) + ":\n" + guard.remark);
    rtx constant = output_constant_def(get_base_address(TREE_OPERAND(literal, 0)), false);
    return targetm.strip_name_encoding(XSTR(XEXP(constant, 0), 0));
}

uint32_t fields_of(const MachineGuard &guard)
{
    offload_guard record = {};
    record.kind = guard.kind;
    record.flags = guard.flags;
    record.last_byte = guard.size - 1;
    record.line = std::min<int>(LOCATION_LINE(guard.location), OFFLOAD_LAST_GUARDED_LINE);
    uint32_t words[2];
    memcpy(words, &record, sizeof words);
    return words[1];
}

const char *trampoline_for(const MachineGuard &guard)
{
    return guard.kind == OFFLOAD_GUARD_CALL     ? "_call"
           : guard.kind == OFFLOAD_GUARD_RETURN ? "_return"
           : guard.kind != OFFLOAD_GUARD_BYTES  ? ""
           : guard.flags & OFFLOAD_WRITE        ? "_write"
                                                : "_read";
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

// After a call, the runtime recognises the first two instructions.
void Assembler::jump_if_resident(bool is_resident, rtx_insn *label, LiveSet live, location_t where)
{
    gcc_assert(!are_flags_live(live));
    location = where;
    if (live & R11)
        push(R11);
    text("mov offload_v2_resident@gottpoff(%%rip), %%r11\n\tcmpq $0, %%fs:(%%r11)", nullptr,
         (R11 & ~live) | FLAGS);
    if (live & R11)
        pop(R11);
    branch(is_resident ? NE : EQ, label);
}

void Assembler::mark_return()
{
    text(format("nopl %#x(%%%%rax)", OFFLOAD_RETURN_MARK));
}

void Assembler::load_address(const MachineGuard &guard)
{
    rtx address = guard.address;
    if (!address)
        return;
    if (guard.kind == OFFLOAD_GUARD_CALL && SYMBOL_REF_P(address))
        text("mov %p0@GOTPCREL(%%rip), %%r11", address);
    else if (MEM_P(address) || REG_P(address))
        text("mov %q0, %%r11", address);
    else if (CONST_INT_P(address))
        text("movabs %0, %%r11", address);
    else
        text("lea %0, %%r11", gen_rtx_MEM(QImode, address));
    if (guard.is_in_tls)
        text("add %%fs:0, %%r11");
}

void Assembler::call_runtime(const MachineGuard &guard, LiveSet live)
{
    LiveSet saved = live & (R11 | FLAGS);
    push(saved);
    load_address(guard);
    text(
        format("call *offload_v2_guard%s@GOTPCREL(%%%%rip)\n\t.byte 0x49, 0xbb\n\t.long %s - ., %u",
               trampoline_for(guard), site_symbol(guard).c_str(), fields_of(guard)),
        nullptr, (R11 | FLAGS) & ~saved);
    pop(saved);
}

void Assembler::test_filter(const MachineGuard &guard, LiveSet live)
{
    const Register &view = second_register(live);
    LiveSet used = R11 | bit(view.number), saved = used & live;
    if (saved)
        push(saved);
    load_address(guard);
    text(format("mov offload_v2_filter@gottpoff(%%%%rip), %1$s\n\t"
                "shr $%2$d, %%%%r11\n\t"
                "and %%%%fs:%3$zu(%1$s), %%%%r11\n\t"
                "add %%%%fs:(%1$s), %%%%r11\n\t"
                "testb $%4$d, (%%%%r11)",
                view.name, OFFLOAD_FILTER_SHIFT, offsetof(offload_filter_view, mask),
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
