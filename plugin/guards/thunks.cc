// The quick tests that guards call, so that a guard takes ten bytes.  Each executable or library
// has one copy, since a direct call is shorter and quicker than one into the runtime.  If a test
// fails, the thunk leaves the address in %r11 and jumps to offload_v2_guard.
#include "guards/machine.h"

namespace offload {
namespace {

enum { STRIDE = 64 }; // each has a line of the cache

const char symbol[] = "offload_v2_thunks";

const struct {
    unsigned number;
    const char *name;
} bases[] = {{AX_REG, "rax"},  {BX_REG, "rbx"},  {CX_REG, "rcx"},  {DX_REG, "rdx"},
             {SI_REG, "rsi"},  {DI_REG, "rdi"},  {BP_REG, "rbp"},  {R8_REG, "r8"},
             {R9_REG, "r9"},   {R11_REG, "r11"}, {R12_REG, "r12"}, {R13_REG, "r13"},
             {R14_REG, "r14"}, {R15_REG, "r15"}};

enum {
    OTHER,
    RESIDENCE,
    CALL,
    DIRECT_CALL,
    RETURN,
    VOLATILE,
    BLOCK_READ,
    BLOCK_WRITE,
    FIRST_FOR_BYTES
};

bool is_used;

string thunk(size_t number)
{
    is_used = true;
    return format("%s+%zu", symbol, number * STRIDE);
}

// `test` ends with a jump to 1 if it fails, and `address` then loads %r11.
void print_thunk(const string &test, const string &address = "")
{
    fprintf(asm_out_file,
            "\t.balign %d\n\t%s; ret\n1:\t%s; jmp *offload_v2_guard@GOTPCREL(%%rip)\n", STRIDE,
            test.c_str(), address.c_str());
}

// `first` is a test that comes before that of the page.
void print_for_bytes(const string &base, unsigned mark, const string &first = "")
{
    bool is_spilled = base == "r11"; // to the thunk's red zone
    string load = is_spilled ? "mov -8(%rsp), %r11" : "mov %" + base + ", %r11";
    print_thunk(format("%s; %s; mov offload_v2_filter@gottpoff(%%rip), %%r10; shr $%d, %%r11; "
                       "and %%fs:%zu(%%r10), %%r11; add %%fs:(%%r10), %%r11; testb $%u, (%%r11); "
                       "jnz 1f",
                       is_spilled ? "mov %r11, -8(%rsp)" : load.c_str(), first.c_str(),
                       OFFLOAD_FILTER_SHIFT, offsetof(offload_filter_view, mask), mark),
                load);
}

} // namespace

bool has_thunk_for(unsigned base)
{
    return std::any_of(std::begin(bases), std::end(bases),
                       [&](const auto &known) { return known.number == base; });
}

string thunk_for_bytes(unsigned base, bool writes)
{
    size_t index = 0;
    while (bases[index].number != base)
        index++;
    return thunk(FIRST_FOR_BYTES + 2 * index + writes);
}

// Code that a pointer leads to may not be readable.
string thunk_for(const MachineGuard &guard)
{
    if (guard.kind == OFFLOAD_GUARD_CALL)
        return thunk(SYMBOL_REF_P(guard.address) ? DIRECT_CALL : CALL);
    if (guard.kind == OFFLOAD_GUARD_END)
        return thunk_for_bytes(R11_REG, true);
    if (guard.kind == OFFLOAD_GUARD_BLOCK)
        return thunk(guard.flags & OFFLOAD_WRITE ? BLOCK_WRITE : BLOCK_READ);
    return thunk(guard.kind == OFFLOAD_GUARD_RETURN     ? RETURN
                 : guard.kind == OFFLOAD_GUARD_VOLATILE ? VOLATILE
                                                        : OTHER);
}

string thunk_for_anything()
{
    return thunk(OTHER);
}

string thunk_for_residence()
{
    return thunk(RESIDENCE);
}

void print_thunks()
{
    if (!is_used)
        return;
    fprintf(asm_out_file,
            "\t.pushsection .text.%1$s,\"axG\",@progbits,%1$s,comdat\n"
            "\t.weak %1$s; .hidden %1$s; .type %1$s, @function; .balign %2$d\n"
            "%1$s:\t.cfi_startproc\n"
            "\tjmp *offload_v2_guard@GOTPCREL(%%rip)\n"
            "\t.balign %2$d\n"
            "\tmov offload_v2_resident@gottpoff(%%rip), %%r11; cmpq $0, %%fs:(%%r11); ret\n",
            symbol, STRIDE);
    string look_up =
        format("mov %%r11d, %%r10d; shr %%r10d; and $%d, %%r10d; "
               "add offload_v2_vouched@GOTPCREL(%%rip), %%r10; cmp (%%r10), %%r11; jne 1f",
               (OFFLOAD_VOUCHED - 1) * 8);
    print_thunk(look_up);
    print_thunk(format("cmpl $%#x, (%%r11); jne 2f; ret\n2:\t", OFFLOAD_ENTRY_MARK) + look_up);
    print_thunk(format("mov 8(%%rsp), %%r11; cmpl $%#x, (%%r11); jne 1f", OFFLOAD_GUARDED_RETURN),
                "lea 8(%rsp), %r11");
    print_thunk(
        format("mov offload_v2_filter@gottpoff(%%rip), %%r10; cmpb $0, %%fs:%zu(%%r10); je 1f",
               offsetof(offload_filter_view, is_quiet)));
    for (unsigned mark : {OFFLOAD_MARK_READ, OFFLOAD_MARK_WRITE})
        print_for_bytes("r11", mark, format("cmp $%d, %%rdx; ja 1f", OFFLOAD_FILTER_REACH));
    for (const auto &base : bases)
        for (unsigned mark : {OFFLOAD_MARK_READ, OFFLOAD_MARK_WRITE})
            print_for_bytes(base.name, mark);
    fprintf(asm_out_file, "\t.cfi_endproc; .size %1$s, . - %1$s\n\t.popsection\n", symbol);
}

} // namespace offload
