// Plans the guards of a function's machine code.  GCC has optimised it as if there were no device,
// so a guard before each access that is left, and each call, is exact.  Accesses near each other
// through one register share a guard.
#include "guards/guards.h"
#include "guards/machine.h"
#include "ir/library.h"
#include "lift/lift.h"

#include "regs.h" // which function-abi.h needs

#include "function-abi.h"
#include "graphds.h"

namespace offload {
namespace {

std::set<unsigned> never_launching; // functions that have been compiled, by DECL_UID

// What calls to it do.  Guards in GIMPLE have seen to the libraries.
struct CallTarget {
    rtx address = nullptr;
    tree decl = NULL_TREE;
    bool may_lack_guards = false, may_launch = false;
    bool is_programs = false; // it is no library's, or the runtime's
};

CallTarget callee_of(const rtx_insn *insn)
{
    rtx memory = XEXP(get_call_rtx_from(insn), 0), address = XEXP(memory, 0);
    tree decl = SYMBOL_REF_P(address) ? SYMBOL_REF_DECL(address) : MEM_EXPR(memory);
    decl = decl && TREE_CODE(decl) == FUNCTION_DECL ? decl : NULL_TREE;
    // GCC assumes that a pure callee leaves offload_v2_resident alone, so that one gives all up.
    bool has_effects = !RTL_CONST_OR_PURE_CALL_P(insn);
    if (!decl && CONSTANT_P(address))
        return {}; // a routine of libgcc's
    if (!decl)
        return {address, decl, true, has_effects, true};
    if (is_runtime_function(decl))
        return {address, decl, false,
                is_lending_function(decl) ||
                    any_of(vector{Entry::run, Entry::copy, Entry::fill},
                           [&](Entry entry) { return decl == runtime_decl(entry); })};
    if (effects_of(decl) || is_system_function(decl) ||
        (DECL_ARTIFICIAL(decl) && DECL_EXTERNAL(decl) && !has_effects))
        return {address, decl};
    bool is_here = !DECL_EXTERNAL(decl) && !DECL_WEAK(decl) && decl_binds_to_current_def_p(decl);
    return {address, decl, !is_here,
            has_effects && !(is_here && never_launching.count(DECL_UID(decl))), true};
}

bool is_real_call(const rtx_insn *insn)
{
    return CALL_P(insn) && get_call_rtx_from(insn);
}

// GCC's liveness leaves out the caller's registers that the function never touches.
LiveSet live_set(const bitmap_head *live)
{
    LiveSet set = 0;
    for (unsigned number = 0; number <= LAST_REX_INT_REG; number++)
        if (bitmap_bit_p(live, number) ||
            (GENERAL_REGNO_P(number) && (fixed_regs[number] || global_regs[number] ||
                                         !crtl->abi->clobbers_full_reg_p(number))))
            set |= LiveSet(1) << number;
    return set;
}

rtx without_thread_pointer(rtx part, const_rtx /*unused*/, void *found)
{
    if (GET_CODE(part) != UNSPEC || XINT(part, 1) != UNSPEC_TP)
        return nullptr;
    *(bool *)found = true;
    return const0_rtx;
}

bool is_gathered(const_rtx address)
{
    subrtx_iterator::array_type parts;
    FOR_EACH_SUBRTX(part, parts, address, NONCONST)
        if (VECTOR_MODE_P(GET_MODE(*part)))
            return true;
    return false;
}

// GCC's probes and canaries are volatile too, as are the plugin's own variables.
bool may_synchronize(const_rtx memory)
{
    tree object = MEM_EXPR(memory) ? get_base_address(MEM_EXPR(memory)) : NULL_TREE;
    rtx address = XEXP(memory, 0);
    return MEM_VOLATILE_P(memory) &&
           (object ? !DECL_P(object) || !DECL_ARTIFICIAL(object)
                   : GET_CODE(address) != SCRATCH && !reg_mentioned_p(stack_pointer_rtx, address));
}

// The bytes of each item of a string instruction, or 0 if it is none.
int64_t repeated_size(const rtx_insn *insn)
{
    if (GET_CODE(PATTERN(insn)) != PARALLEL || !refers_to_regno_p(CX_REG, PATTERN(insn)))
        return 0;
    subrtx_iterator::array_type parts;
    FOR_EACH_SUBRTX(part, parts, PATTERN(insn), NONCONST)
        if (GET_CODE(*part) == ASHIFT && CONST_INT_P(XEXP(*part, 1)))
            return int64_t(1) << INTVAL(XEXP(*part, 1));
    return 1;
}

// By GCC's estimate, it runs in at least every other call.
bool is_frequent(basic_block block)
{
    return optimize_bb_for_speed_p(block) &&
           !(block->count < ENTRY_BLOCK_PTR_FOR_FN(cfun)->count.apply_scale(1, 2));
}

bool has_call(basic_block block)
{
    rtx_insn *insn;
    FOR_BB_INSNS(block, insn)
        if (CALL_P(insn))
            return true;
    return false;
}

bool has_complex_entry(basic_block block)
{
    return std::any_of(begin(block->preds), end(block->preds),
                       [](edge e) { return e->flags & EDGE_COMPLEX; });
}

// By block, whether it lies on a cycle of such blocks.  GCC has dropped its loop tree by now.
vector<bool> find_cycles(bool (*counts)(basic_block))
{
    int count = last_basic_block_for_fn(cfun);
    graph *flow = new_graph(count);
    basic_block block;
    FOR_EACH_BB_FN(block, cfun)
        if (counts(block))
            for (edge e : block->succs)
                add_edge(flow, block->index, e->dest->index);
    graphds_scc(flow, nullptr);
    vector<bool> is_on_cycle(count);
    for (int k = 0; k < count; k++)
        for (graph_edge *e = flow->vertices[k].succ; e; e = e->succ_next)
            if (flow->vertices[e->dest].component == flow->vertices[k].component)
                is_on_cycle[k] = true;
    free_graph(flow);
    return is_on_cycle;
}

class Planner {
public:
    vector<Needs> plan()
    {
        compute_bb_for_insn();
        df_analyze();
        needs.resize(get_max_uid());
        basic_block block;
        FOR_EACH_BB_FN(block, cfun)
            scan(block);
        if (!may_launch)
            never_launching.insert(DECL_UID(current_function_decl));
        find_loops();
        vector<int> order(n_basic_blocks_for_fn(cfun));
        order.resize(pre_and_rev_post_order_compute(nullptr, order.data(), false));
        open_at_end.resize(last_basic_block_for_fn(cfun));
        open_at_end[ENTRY_BLOCK].emplace();
        for (int index : order)
            plan_block(BASIC_BLOCK_FOR_FN(cfun, index));
        free_bb_for_insn();
        return std::move(needs);
    }

private:
    // A guard that later accesses through its base may join.
    struct Open {
        rtx base;
        int64_t lead; // of that, over the base of the guard's own address
        rtx_insn *insn;
        size_t index;

        bool operator==(const Open &other) const
        {
            return insn == other.insn && index == other.index && lead == other.lead &&
                   rtx_equal_p(base, other.base);
        }
    };

    vector<Needs> needs;
    vector<Open> open;
    vector<std::optional<vector<Open>>> open_at_end; // by block, once it is planned
    // What was decided before optimisation holds too: a prepared loop may copy into a local.
    bool may_launch = was_launching(current_function_decl);
    location_t location = DECL_SOURCE_LOCATION(current_function_decl);

    Needs &of(const rtx_insn *insn) { return needs[INSN_UID(insn)]; }

    void scan(basic_block block)
    {
        auto_bitmap live;
        bitmap_copy(live, df_get_live_out(block));
        df_simulate_initialize_backwards(block, live);
        LiveSet now = live_set(live);
        rtx_insn *insn;
        FOR_BB_INSNS_REVERSE(block, insn) {
            of(insn).live_after = now;
            if (NONDEBUG_INSN_P(insn)) {
                df_simulate_one_insn_backwards(block, insn, live);
                now = live_set(live);
            }
            of(insn).live_before = now;
            CallTarget callee = is_real_call(insn) ? callee_of(insn) : CallTarget();
            may_launch |= of(insn).may_launch = callee.may_launch;
            of(insn).is_sent_on = callee.is_programs;
        }
    }

    // Beside a call, a thunk's own call costs little.
    void find_loops()
    {
        vector<bool> is_in_loop = find_cycles([](basic_block) { return true; });
        vector<bool> is_in_tight_loop =
            find_cycles([](basic_block block) { return !has_call(block); });
        basic_block block;
        rtx_insn *insn;
        FOR_EACH_BB_FN(block, cfun)
            FOR_BB_INSNS(block, insn) {
                Needs &own = of(insn);
                own.is_frequent = is_frequent(block);
                own.is_in_loop = own.is_frequent && is_in_loop[block->index];
                own.is_hot = own.is_frequent && is_in_tight_loop[block->index];
            }
    }

    bool may_be_resident(const_rtx memory) const
    {
        rtx address = XEXP(memory, 0), symbol = strip_offset_of(address);
        tree base = MEM_EXPR(memory)       ? get_base_address(MEM_EXPR(memory))
                    : SYMBOL_REF_P(symbol) ? SYMBOL_REF_DECL(symbol)
                                           : NULL_TREE;
        if (MEM_READONLY_P(memory) || GET_CODE(address) == SCRATCH ||
            GET_RTX_CLASS(GET_CODE(address)) == RTX_AUTOINC ||
            MEM_ADDR_SPACE(memory) == ADDR_SPACE_SEG_GS ||
            (MEM_ADDR_SPACE(memory) == ADDR_SPACE_SEG_FS && CONST_INT_P(address)) ||
            (base && base == get_spill_slot_decl(false)))
            return false;
        if (base && DECL_P(base) && is_global_var(base))
            return HostCode{current_function_decl, may_launch}.is_guarded(base);
        if (base && VAR_P(base))
            return TREE_ADDRESSABLE(base) && may_launch && !is_ours(base);
        bool is_in_frame = symbol == stack_pointer_rtx ||
                           (frame_pointer_needed && rtx_equal_p(symbol, hard_frame_pointer_rtx));
        return !is_in_frame || (may_launch && MEM_ALIAS_SET(memory) != frame_alias_set());
    }

    static alias_set_type frame_alias_set()
    {
        return flag_strict_aliasing ? get_frame_alias_set() : -1;
    }

    static rtx strip_offset_of(rtx address, int64_t *offset = nullptr)
    {
        poly_int64 found;
        rtx base = strip_offset(address, &found);
        if (offset)
            *offset = found.to_constant();
        return base;
    }

    void add(rtx_insn *insn, offload_guard_kind kind, rtx address, unsigned flags = 0,
             int64_t size = 1, const string &remark = "")
    {
        of(insn).guards.push_back({kind, address, location, flags, size, false, false, remark});
    }

    // A write joins a read only where it is sure to follow, or it would cost an upload for nothing.
    bool join(const Open &earlier, rtx_insn *insn, const MachineGuard &access)
    {
        MachineGuard &guard = of(earlier.insn).guards[earlier.index];
        int64_t first, own;
        if (!rtx_equal_p(earlier.base, strip_offset_of(access.address, &own)) ||
            guard.is_in_tls != access.is_in_tls)
            return false;
        rtx base = strip_offset_of(guard.address, &first);
        own += earlier.lead;
        int64_t low = std::min(first, own),
                size = std::max(first + guard.size, own + access.size) - low;
        bool adds_writing = access.flags & ~guard.flags & OFFLOAD_WRITE;
        if (size > OFFLOAD_LARGEST_GUARD ||
            (adds_writing && BLOCK_FOR_INSN(earlier.insn) != BLOCK_FOR_INSN(insn)))
            return false;
        if (size > guard.size || !(guard.flags & OFFLOAD_WRITE))
            guard.flags = (guard.flags & ~OFFLOAD_CERTAIN) | OFFLOAD_READ;
        guard.flags |= access.flags & (OFFLOAD_WRITE | OFFLOAD_POINTERS);
        if (own < first)
            guard.address = !earlier.lead && rtx_equal_p(base, earlier.base)
                                ? access.address
                                : plus_constant(Pmode, base, own);
        guard.size = size;
        guard.is_hot |= access.is_hot && BLOCK_FOR_INSN(earlier.insn) == BLOCK_FOR_INSN(insn);
        return true;
    }

    // To save the flags is slow, so a guard goes before the comparison that sets them, if it can.
    rtx_insn *place_for(rtx_insn *insn, rtx address)
    {
        rtx_insn *place = insn;
        while (are_flags_live(of(place).live_before)) {
            place = prev_nonnote_nondebug_insn_bb(place);
            if (!place || !NONJUMP_INSN_P(place) || modified_in_p(address, place) ||
                volatile_insn_p(PATTERN(place)))
                return insn;
        }
        return place;
    }

    void add_bytes(rtx_insn *insn, MachineGuard access)
    {
        if (any_of(open, [&](const Open &earlier) { return join(earlier, insn, access); }))
            return;
        rtx_insn *place = place_for(insn, access.address);
        if (place != insn) // what lies between may read the bytes
            access.flags = (access.flags & ~OFFLOAD_CERTAIN) | OFFLOAD_READ;
        keep_open({strip_offset_of(access.address), 0, place, of(place).guards.size()});
        of(place).guards.push_back(access);
    }

    void keep_open(const Open &guard)
    {
        enum { MOST_OPEN = 32 };
        if (open.size() == MOST_OPEN)
            open.erase(open.begin());
        open.push_back(guard);
    }

    void add_access(rtx_insn *insn, const_rtx memory, unsigned flags)
    {
        if (may_synchronize(memory))
            add(insn, OFFLOAD_GUARD_VOLATILE, nullptr);
        if (!may_be_resident(memory))
            return;
        if ((flags & OFFLOAD_WRITE) && (!MEM_EXPR(memory) || may_store_pointer(MEM_EXPR(memory))))
            flags |= OFFLOAD_POINTERS;
        MachineGuard access = {OFFLOAD_GUARD_BYTES, nullptr, location, flags};
        access.is_in_tls = MEM_ADDR_SPACE(memory) == ADDR_SPACE_SEG_FS;
        access.address = simplify_replace_fn_rtx(XEXP(memory, 0), nullptr, without_thread_pointer,
                                                 &access.is_in_tls);
        access.size = GET_MODE_SIZE(GET_MODE(memory)).to_constant();
        access.is_hot = of(insn).is_hot;
        if (!access.size && repeated_size(insn))
            add(insn, OFFLOAD_GUARD_REPEATED, access.address, flags | OFFLOAD_READ,
                repeated_size(insn));
        else if (!access.size || access.size > OFFLOAD_LARGEST_GUARD || is_gathered(access.address))
            add(insn, OFFLOAD_GUARD_ANYTHING, nullptr);
        else
            add_bytes(insn, access);
    }

    void add_reads(rtx_insn *insn, const_rtx expression)
    {
        subrtx_iterator::array_type parts;
        FOR_EACH_SUBRTX(part, parts, expression, NONCONST)
            if (GET_CODE(*part) == CALL) {
                add_reads(insn, XEXP(XEXP(*part, 0), 0));
                part.skip_subrtxes();
            } else if (MEM_P(*part)) {
                add_access(insn, *part, OFFLOAD_READ);
            }
    }

    // A masked or partial store reads its target, or hides behind an unspec.
    void add_write(rtx_insn *insn, const_rtx set)
    {
        rtx target = SET_DEST(set), source = SET_SRC(set);
        bool is_whole = MEM_P(target) && set == PATTERN(insn) && GET_CODE(source) != UNSPEC &&
                        GET_CODE(source) != UNSPEC_VOLATILE;
        while (!MEM_P(target) && !OBJECT_P(target) && GET_RTX_FORMAT(GET_CODE(target))[0] == 'e')
            target = XEXP(target, 0);
        if (MEM_P(target))
            add_access(insn, target, OFFLOAD_WRITE | (is_whole ? OFFLOAD_CERTAIN : OFFLOAD_READ));
    }

    void add_accesses(rtx_insn *insn)
    {
        rtx pattern = PATTERN(insn);
        vector<rtx> parts = {pattern};
        if (GET_CODE(pattern) == PARALLEL)
            parts.assign(&XVECEXP(pattern, 0, 0), &XVECEXP(pattern, 0, 0) + XVECLEN(pattern, 0));
        for (rtx part : parts)
            if (GET_CODE(part) != CLOBBER && GET_CODE(part) != USE)
                add_reads(insn, GET_CODE(part) == SET ? SET_SRC(part) : part);
        for (rtx part : parts)
            if (GET_CODE(part) == SET)
                add_write(insn, part);
            else if (GET_CODE(part) == CLOBBER && MEM_P(XEXP(part, 0)) &&
                     is_gathered(XEXP(XEXP(part, 0), 0)))
                add(insn, OFFLOAD_GUARD_ANYTHING, nullptr);
    }

    // GCC makes such calls of loops and assignments, after the guards in GIMPLE have gone in.
    void add_block_operation(rtx_insn *insn, const string &name)
    {
        rtx first = gen_rtx_REG(Pmode, DI_REG), second = gen_rtx_REG(Pmode, SI_REG);
        string remark = " (" + name + ")";
        if (name == "strlen")
            add(insn, OFFLOAD_GUARD_STRING, first, OFFLOAD_READ, 1, remark);
        if (name == "memcpy" || name == "memmove")
            add(insn, OFFLOAD_GUARD_BLOCK, second, OFFLOAD_READ, 1, remark);
        if (name == "memcpy" || name == "memmove" || name == "memset")
            add(insn, OFFLOAD_GUARD_BLOCK, first,
                OFFLOAD_WRITE | OFFLOAD_CERTAIN | OFFLOAD_POINTERS, 1, remark);
    }

    void add_call(rtx_insn *insn)
    {
        CallTarget callee = callee_of(insn);
        if (callee.may_lack_guards)
            add(insn, OFFLOAD_GUARD_CALL, callee.address, 0, 1,
                callee.decl ? " (" + library_name(callee.decl) + ")" : "");
        else if (callee.decl && DECL_EXTERNAL(callee.decl))
            add_block_operation(insn, library_name(callee.decl));
    }

    // Even a function that only this file calls may have been reached by a tail call.
    void add_return(rtx_insn *insn)
    {
        tree function = DECL_ORIGIN(current_function_decl);
        add(insn, OFFLOAD_GUARD_RETURN, stack_pointer_rtx, 0, 1,
            " (return from " + name_of(function) + ")");
        of(insn).guards.back().location = DECL_SOURCE_LOCATION(function);
    }

    static void close_at(const rtx_insn *insn, vector<Open> &guards)
    {
        if (ends_guards(insn))
            guards.clear();
        erase_if(guards, [&](const Open &guard) { return modified_in_p(guard.base, insn); });
    }

    // Closes those that may not last from the start of a loop's header to the end of its latch.
    static void close_in_loop(basic_block header, basic_block latch, vector<Open> &guards)
    {
        enum { MOST_BLOCKS = 256 }; // or a nest of loops would take the square of its size
        std::set<basic_block> seen = {header, latch};
        for (vector<basic_block> pending = {header, latch}; !pending.empty() && !guards.empty();) {
            basic_block block = pending.back();
            pending.pop_back();
            if (block->index == ENTRY_BLOCK || seen.size() > MOST_BLOCKS ||
                has_complex_entry(block))
                return guards.clear();
            rtx_insn *insn;
            FOR_BB_INSNS(block, insn)
                if (NONDEBUG_INSN_P(insn))
                    close_at(insn, guards);
            for (edge e : block->preds)
                if (block != header && seen.insert(e->src).second)
                    pending.push_back(e->src);
        }
    }

    // Those that every way into the block has passed.
    vector<Open> open_at_start(basic_block block) const
    {
        std::optional<vector<Open>> common;
        for (edge e : block->preds)
            if (const auto &passed = open_at_end[e->src->index]; passed && !common)
                common = passed;
            else if (passed)
                erase_if(*common, [&](const Open &guard) { return !contains(*passed, guard); });
        if (!common || has_complex_entry(block))
            return {};
        for (edge e : block->preds)
            if (!open_at_end[e->src->index])
                close_in_loop(block, e->src, *common);
        return *common;
    }

    // Those that stay open through the register that the instruction sets, as `p = q + 8` does.
    vector<Open> carried_by(const rtx_insn *insn)
    {
        enum { FARTHEST = 1 << 20 }; // so that sums of displacements fit an instruction
        rtx set = single_set(insn);
        vector<Open> carried;
        if (!set || !REG_P(SET_DEST(set)) || GET_MODE(SET_DEST(set)) != Pmode || ends_guards(insn))
            return carried;
        int64_t step, first;
        rtx source = strip_offset_of(SET_SRC(set), &step);
        for (const Open &earlier : open) {
            const MachineGuard &guard = of(earlier.insn).guards[earlier.index];
            rtx base = strip_offset_of(guard.address, &first);
            if (rtx_equal_p(source, earlier.base) && !guard.is_in_tls &&
                (REG_P(base) || GET_CODE(base) == PLUS) && IN_RANGE(first, -FARTHEST, FARTHEST) &&
                IN_RANGE(step, -FARTHEST, FARTHEST))
                carried.push_back(
                    {SET_DEST(set), earlier.lead + step, earlier.insn, earlier.index});
        }
        return carried;
    }

    // Whether what earlier guards have made sure of may not hold after it.
    static bool ends_guards(const rtx_insn *insn)
    {
        if (!CALL_P(insn))
            return asm_noperands(PATTERN(insn)) >= 0 && !is_test_of_residence(insn);
        CallTarget callee = is_real_call(insn) ? callee_of(insn) : CallTarget();
        return !callee.is_programs || callee.may_launch || callee.may_lack_guards;
    }

    void plan_block(basic_block block)
    {
        open = open_at_start(block);
        rtx_insn *insn;
        FOR_BB_INSNS(block, insn) {
            if (!NONDEBUG_INSN_P(insn))
                continue;
            if (INSN_HAS_LOCATION(insn))
                location = INSN_LOCATION(insn);
            if (asm_noperands(PATTERN(insn)) < 0)
                add_accesses(insn);
            if (int64_t size; rtx local = life_ended_by(insn, &size))
                add(insn, OFFLOAD_GUARD_END, local, OFFLOAD_READ | OFFLOAD_WRITE, size);
            if (is_real_call(insn))
                add_call(insn);
            if (may_launch && (returnjump_p(insn) || (CALL_P(insn) && SIBLING_CALL_P(insn))))
                add_return(insn);
            vector<Open> carried = carried_by(insn);
            close_at(insn, open);
            for (const Open &guard : carried)
                keep_open(guard);
        }
        open_at_end[block->index] = open;
    }
};

} // namespace

vector<Needs> plan_machine_guards()
{
    return Planner().plan();
}

} // namespace offload
