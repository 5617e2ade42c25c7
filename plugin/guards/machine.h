// Guards in machine code: what a function's guarded version needs, and the x86-64 code for it.
#ifndef OFFLOAD_MACHINE_H
#define OFFLOAD_MACHINE_H

#include "support/support.h"

// GCC's back end, which no other part of the plugin sees.
// clang-format off
#include "rtl.h"
#include "df.h"
#include "memmodel.h"
#include "emit-rtl.h"
#include "tm_p.h"
#include "cfganal.h"
#include "cfgrtl.h"
#include "predict.h"
#include "rtl-iter.h"
// clang-format on

namespace offload {

// The general registers and the flags that hold a value, by GCC's numbers.
using LiveSet = uint64_t;

struct MachineGuard {
    offload_guard_kind kind;
    rtx address; // or null; for a call through memory, or a return, the memory that holds it
    location_t location;
    unsigned flags = 0; // offload_access_flags
    int64_t size = 1;
    bool is_in_tls = false; // the address is relative to the thread pointer
    bool is_hot = false;
    string remark = ""; // for the site
};

// What an instruction needs.
struct Needs {
    LiveSet live_before = 0, live_after = 0;
    vector<MachineGuard> guards = {}; // before it
    bool may_launch = false;          // data may be newly resident after it
    bool is_sent_on = false;          // the callee then returns to the guarded version
    bool is_frequent = false;
    bool is_in_loop = false; // and frequent
    bool is_hot = false;     // in a loop that can go round without a call
};

// machine_accesses.cc.  It is indexed by INSN_UID.
vector<Needs> plan_machine_guards();

// versions.cc
bool is_test_of_residence(const rtx_insn *insn);
rtx life_ended_by(const rtx_insn *insn, int64_t *size); // the address of a local, or null

// thunks.cc.  What guards call, as assembly.  Each changes %r10, %r11 and the flags.
// Tests the page that the register points to; or with R11_REG, any address there.
bool has_thunk_for(unsigned base);
string thunk_for_bytes(unsigned base, bool writes);
string thunk_for(const MachineGuard &guard);
string thunk_for_anything();
string thunk_for_residence(); // it compares offload_v2_resident with null
void print_thunks();

// sites.cc.  A guard names its place in the source by a number.
void reserve_sites(const vector<Needs> &needs); // before the current function's code is printed
string site_field(const MachineGuard &guard);   // to be added to its struct offload_guard
void note_guarded_sections();                   // after that
void print_sites();

// x86.cc.  Appends instructions at a place in the current function.
class Assembler {
public:
    explicit Assembler(rtx_insn *after) : last(after) {}

    rtx_insn *last;
    location_t location = UNKNOWN_LOCATION;

    // To be called before the function is changed.
    static void start_function();

    void add(rtx_insn *label);
    void jump(rtx_insn *label);
    void jump_if_resident(bool is_resident, rtx_insn *label, LiveSet live, location_t location);
    void jump_if_resident_by_thunk(rtx_insn *label, LiveSet live); // smaller, and slower
    void mark_entry();
    // After a call.  The second goes into the unguarded version, and takes what the first returns.
    string mark_return();
    void lead_return_to(const string &counterpart);
    // What seldom runs goes to `aside`, which control must not fall into.
    void guard(const MachineGuard &guard, LiveSet live, Assembler &aside);

    // An indirect jump computes a label of the unguarded version.  The distance to its counterpart
    // lies before that label, and the guarded version adds it.
    void distance_before(rtx_insn *label, rtx_insn *counterpart);
    void jump_to_counterpart(rtx_insn *jump, const Needs &needs);
    // Tells GCC of such a jump, and makes no code.
    void may_reach(rtx_insn *label);

private:
    int64_t stack_shift = 0; // of what has been pushed

    void text(const string &assembly, rtx operand = nullptr, LiveSet clobbered = 0);
    void branch(rtx_code condition, rtx_insn *label);
    void push(LiveSet saved);
    void pop(LiveSet saved);
    void load_address(const MachineGuard &guard, const char *target);
    void test_filter(const MachineGuard &guard, LiveSet live);
    void call_runtime(const MachineGuard &guard, LiveSet live);
};

inline uint32_t bits_of(const offload_guard &record)
{
    uint32_t bits;
    memcpy(&bits, &record, sizeof bits);
    return bits;
}

// Whether the guard's test may change the flags there.
bool are_flags_live(LiveSet live);

} // namespace offload

#endif
