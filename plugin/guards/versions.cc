// Gives a function's machine code a second version, with guards.  The first has none, and runs
// while nothing is resident.
//
//     f:  if (offload_v2_resident) goto 1        1:  <guard p->x>
//         a = p->x                                   a = p->x
//         g(a)                                       <guard the call>
//         <g may return to 2 instead>                g(a)
//         p->y = a                               2:  <guard p->y>
//         return                                     p->y = a
//                                                    <guard the return>
//                                                    return
//
// The copy is made after all optimisation.  So it costs little time, the first version is what GCC
// makes without guards, and the two agree on every register: control can pass between them
// anywhere.  Guards that went in before optimisation are then taken out of the first.
#include "guards/guards.h"
#include "guards/machine.h"
#include "host/statements.h"

namespace offload {
namespace {

bool is_versioning;

// Empty statements of assembly, as far as the assembler can tell.
const char enter_mark[] = "# offload: unguarded", leave_mark[] = "# offload: guarded";
const char test_mark[] = "# offload: if resident"; // it has a label to go to
const char end_mark[] = "# offload: end of life";  // it has a local, and its size

bool is_mark(const rtx_insn *insn, const char *mark)
{
    rtx body = NONDEBUG_INSN_P(insn) ? extract_asm_operands(PATTERN(insn)) : nullptr;
    return body && strcmp(ASM_OPERANDS_TEMPLATE(body), mark) == 0;
}

// Whether it defines a label that a copy would define again.
bool defines_symbol(const string &assembly)
{
    for (size_t end = assembly.find(':'); end != string::npos; end = assembly.find(':', end + 1)) {
        size_t start = assembly.find_last_of(" \t\n;,(*", end) + 1;
        string word = assembly.substr(start, end - start);
        if (!contains(word, '%') && word.find_first_not_of("0123456789") != string::npos)
            return true;
    }
    return false;
}

bool can_be_copied(tree function)
{
    basic_block block;
    FOR_EACH_BB_FN(block, DECL_STRUCT_FUNCTION(function))
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (auto *assembly = dyn_cast<gasm *>(gsi_stmt(at));
                assembly && defines_symbol(gimple_asm_string(assembly)))
                return false;
    return true;
}

rtx_insn *target_of_test(const rtx_insn *test)
{
    return label_ref_label(ASM_OPERANDS_LABEL(extract_asm_operands(PATTERN(test)), 0));
}

bool is_indirect_jump(const rtx_insn *insn)
{
    return JUMP_P(insn) && (tablejump_p(insn, nullptr, nullptr) || computed_jump_p(insn)) &&
           !find_reg_note(insn, REG_NON_LOCAL_GOTO, nullptr);
}

bool is_table_label(const rtx_insn *insn)
{
    return LABEL_P(insn) && NEXT_INSN(insn) && JUMP_TABLE_DATA_P(NEXT_INSN(insn));
}

bool is_handler(basic_block block)
{
    return std::any_of(begin(block->preds), end(block->preds),
                       [](edge e) { return e->flags & (EDGE_EH | EDGE_ABNORMAL_CALL); });
}

// The labels that indirect jumps lead to, by number.
std::map<int, rtx_insn *> find_computed_labels()
{
    std::map<int, rtx_insn *> computed;
    auto note = [&](rtx label) {
        if (LABEL_P(label))
            computed[CODE_LABEL_NUMBER(label)] = as_a<rtx_insn *>(label);
    };
    bool has_computed_goto = false;
    for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
        if (auto *table = dyn_cast<rtx_jump_table_data *>(insn))
            for (int k = 0; k < GET_NUM_ELEM(table->get_labels()); k++)
                note(XEXP(RTVEC_ELT(table->get_labels(), k), 0));
        has_computed_goto |= JUMP_P(insn) && computed_jump_p(insn);
    }
    for (unsigned k = 0; has_computed_goto && k < vec_safe_length(forced_labels); k++)
        note((*forced_labels)[k]);
    return computed;
}

// The last instruction of the block that only the guarded version can run, if control does not
// reach its start in the other.
rtx_insn *last_before_entering(basic_block block)
{
    rtx_insn *insn;
    FOR_BB_INSNS(block, insn)
        if (is_mark(insn, enter_mark))
            return insn;
    return nullptr;
}

// The tests of offload_v2_resident, and what only they lead to.
std::set<rtx_insn *> find_guarded_only(const std::map<int, rtx_insn *> &computed)
{
    vector<bool> is_reached(last_basic_block_for_fn(cfun));
    vector<basic_block> pending = {ENTRY_BLOCK_PTR_FOR_FN(cfun)->next_bb};
    auto go_on = [&](basic_block block) {
        if (is_mark(BB_END(block), test_mark))
            pending.push_back(block->next_bb);
        else
            for (edge e : block->succs)
                pending.push_back(e->dest);
    };
    basic_block block;
    FOR_EACH_BB_FN(block, cfun) {
        rtx_insn *head = BB_HEAD(block);
        if (is_handler(block) ||
            (LABEL_P(head) && (LABEL_PRESERVE_P(head) || computed.count(CODE_LABEL_NUMBER(head)))))
            pending.push_back(block);
        if (last_before_entering(block))
            go_on(block);
    }
    while (!pending.empty()) {
        block = pending.back();
        pending.pop_back();
        if (block->index != EXIT_BLOCK && !is_reached[block->index]) {
            is_reached[block->index] = true;
            go_on(block);
        }
    }
    std::set<rtx_insn *> found;
    FOR_EACH_BB_FN(block, cfun) {
        if (is_mark(BB_END(block), test_mark))
            found.insert(BB_END(block));
        rtx_insn *last = last_before_entering(block) ? last_before_entering(block) : BB_END(block);
        for (rtx_insn *insn = BB_HEAD(block); !is_reached[block->index] && insn != NEXT_INSN(last);
             insn = NEXT_INSN(insn))
            if (NONDEBUG_INSN_P(insn) || LABEL_P(insn))
                found.insert(insn);
    }
    return found;
}

class Versions {
public:
    explicit Versions(vector<Needs> needs) : needs(std::move(needs)) {}

    void make(rtx_insn *entry)
    {
        Assembler::start_function();
        reserve_sites(needs);
        vector<vector<rtx_insn *>> sections(1); // the hot one, and maybe the cold
        for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
            if (NOTE_P(insn) && NOTE_KIND(insn) == NOTE_INSN_SWITCH_TEXT_SECTIONS)
                sections.emplace_back();
            else
                sections.back().push_back(insn);
            if (LABEL_P(insn) && !is_table_label(insn))
                add_counterpart(insn);
        }
        for (const vector<rtx_insn *> &section : sections)
            copy_section(section, std::exchange(entry, nullptr));
        for (const Switch &added : switches)
            Assembler(added.after).jump_if_resident(true, added.target, added.live, added.location);
        for (const auto &[number, label] : computed)
            lead_to_counterpart(label);
        update_alignments(alignments);
        for (const vector<rtx_insn *> &section : sections)
            for (rtx_insn *insn : section)
                if (guarded_only.count(insn))
                    remove(insn);
    }

private:
    struct Switch { // from the unguarded version
        rtx_insn *after, *target;
        LiveSet live;
        location_t location;
    };

    vector<Needs> needs;
    std::map<rtx_insn *, rtx_insn *> counterparts;
    std::map<int, rtx_insn *> computed = find_computed_labels();
    std::set<rtx_insn *> guarded_only = find_guarded_only(computed);
    vector<Switch> switches;
    auto_vec<rtx> alignments; // pairs: the first label takes the alignment of the second

    const Needs &of(const rtx_insn *insn) const { return needs[INSN_UID(insn)]; }

    // Only a loop is worth padding.
    void add_counterpart(rtx_insn *label)
    {
        counterparts[label] = gen_label_rtx();
        LABEL_NUSES(counterparts[label]) = 1;
        if (of(label).is_hot) {
            alignments.safe_push(counterparts[label]);
            alignments.safe_push(label);
        }
    }

    // The debug information may name a label.
    static void remove(rtx_insn *insn)
    {
        if (!LABEL_P(insn)) {
            SET_INSN_DELETED(insn);
            return;
        }
        const char *name = LABEL_NAME(insn);
        PUT_CODE(insn, NOTE);
        NOTE_KIND(insn) = NOTE_INSN_DELETED_LABEL;
        NOTE_DELETED_LABEL_NAME(insn) = name;
    }

    // No padding may come between the distance and the label.
    void lead_to_counterpart(rtx_insn *label)
    {
        Assembler(PREV_INSN(label)).distance_before(label, counterparts.at(label));
        Assembler(label).may_reach(counterparts.at(label));
        alignments.safe_push(label);
        alignments.safe_push(gen_label_rtx());
        align_labels = align_flags();
    }

    void switch_after(rtx_insn *insn, Assembler &copy, LiveSet live, location_t location)
    {
        if (guarded_only.count(insn))
            return;
        rtx_insn *label = gen_label_rtx();
        copy.add(label);
        switches.push_back({insn, label, live, location});
    }

    rtx_insn *label_after(rtx_insn *insn) { return emit_label_after(gen_label_rtx(), insn); }

    void copy_jump(rtx_insn *jump, Assembler &copy)
    {
        copy.last = emit_copy_of_insn_after(jump, copy.last);
        if (rtx assembly = extract_asm_operands(PATTERN(copy.last))) // a copy shares its labels
            ASM_OPERANDS_LABEL_VEC(assembly) = shallow_copy_rtvec(ASM_OPERANDS_LABEL_VEC(assembly));
        subrtx_ptr_iterator::array_type parts;
        FOR_EACH_SUBRTX_PTR(part, parts, &PATTERN(copy.last), ALL)
            if (**part && GET_CODE(**part) == LABEL_REF && is_target(jump, label_ref_label(**part)))
                **part =
                    gen_rtx_LABEL_REF(GET_MODE(**part), counterparts.at(label_ref_label(**part)));
        rtx target = JUMP_LABEL(jump);
        JUMP_LABEL(copy.last) =
            target && LABEL_P(target) ? counterparts.at(as_a<rtx_insn *>(target)) : target;
    }

    static bool is_target(rtx_insn *jump, rtx_insn *label)
    {
        return label_is_jump_target_p(label, jump);
    }

    // A loop goes back to the unguarded version once the device is empty.
    void follow_call(rtx_insn *call, Assembler &copy)
    {
        const Needs &own = of(call);
        bool returns_twice = find_reg_note(call, REG_SETJMP, nullptr);
        if (!(own.may_launch || returns_twice) || SIBLING_CALL_P(call) ||
            find_reg_note(call, REG_NORETURN, nullptr))
            return;
        string counterpart = copy.mark_return();
        if (guarded_only.count(call))
            return;
        bool is_sent_on = own.is_sent_on && !returns_twice;
        Assembler original(call);
        if (is_sent_on)
            original.lead_return_to(counterpart);
        if (own.is_in_loop)
            copy.jump_if_resident(false, label_after(original.last), own.live_after,
                                  INSN_LOCATION(call));
        if (!is_sent_on)
            switch_after(own.is_in_loop ? NEXT_INSN(call) : call, copy, own.live_after,
                         INSN_LOCATION(call));
    }

    void copy_instruction(rtx_insn *insn, Assembler &copy, Assembler &aside)
    {
        for (const MachineGuard &guard : of(insn).guards)
            copy.guard(guard, of(insn).live_before, aside);
        if (is_mark(insn, enter_mark))
            copy.jump(label_after(insn));
        else if (is_mark(insn, leave_mark))
            switch_after(insn, copy, of(insn).live_after, INSN_LOCATION(insn));
        else if (is_mark(insn, test_mark) && !of(insn).is_frequent)
            copy.jump_if_resident_by_thunk(counterparts.at(target_of_test(insn)),
                                           of(insn).live_after);
        else if (is_mark(insn, test_mark))
            copy.jump_if_resident(true, counterparts.at(target_of_test(insn)), of(insn).live_after,
                                  copy.location);
        else if (is_indirect_jump(insn))
            copy.jump_to_counterpart(insn, of(insn));
        else if (JUMP_P(insn))
            copy_jump(insn, copy);
        else
            copy.last = emit_copy_of_insn_after(insn, copy.last);
        if (INSN_HAS_LOCATION(insn))
            copy.location = INSN_LOCATION(insn);
        if (CALL_P(insn))
            follow_call(insn, copy);
    }

    // Control enters the function, or comes from the unwinder or a non-local goto.
    void copy_note(rtx_note *note, Assembler &copy)
    {
        if (NOTE_KIND(note) == NOTE_INSN_BASIC_BLOCK) {
            if (is_handler(NOTE_BASIC_BLOCK(note)))
                switch_after(note, copy, of(note).live_after, UNKNOWN_LOCATION);
        } else if (NOTE_KIND(note) == NOTE_INSN_VAR_LOCATION) {
            copy.last = emit_note_after(NOTE_INSN_VAR_LOCATION, copy.last);
            NOTE_VAR_LOCATION(copy.last) = NOTE_VAR_LOCATION(note);
        }
    }

    void copy_section(const vector<rtx_insn *> &section, rtx_insn *entry)
    {
        Assembler copy(emit_barrier_after(section.back()));
        Assembler aside(emit_barrier_after(copy.last));
        if (entry)
            switch_after(entry, copy,
                         of(BB_HEAD(ENTRY_BLOCK_PTR_FOR_FN(cfun)->next_bb)).live_before,
                         prologue_location);
        for (rtx_insn *insn : section)
            if (NONDEBUG_INSN_P(insn))
                copy_instruction(insn, copy, aside);
            else if (counterparts.count(insn))
                copy.add(counterparts[insn]);
            else if (BARRIER_P(insn))
                copy.last = emit_barrier_after(copy.last);
            else if (auto *note = dyn_cast<rtx_note *>(insn))
                copy_note(note, copy);
    }
};

class VersioningPass : public rtl_opt_pass {
public:
    VersioningPass()
        : rtl_opt_pass({RTL_PASS, "offload-versions", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0}, g)
    {
    }

    bool gate(function *code) override { return is_versioning && needs_guards(code->decl); }

    unsigned execute(function *code) override
    {
        vector<Needs> needs = plan_machine_guards();
        rtx_insn *head = BB_HEAD(ENTRY_BLOCK_PTR_FOR_FN(code)->next_bb);
        rtx_insn *entry = LABEL_P(head) ? PREV_INSN(head) : head; // what comes first goes after it
        bool has_guards =
            any_of(needs, [](const Needs &one) { return !one.guards.empty() || one.may_launch; });
        for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
            has_guards |= is_test_of_residence(insn);
        if (has_guards)
            Versions(std::move(needs)).make(entry);
        if (gets_entry_mark(code->decl) && !cgraph_node::get(code->decl)->only_called_directly_p())
            Assembler(entry).mark_entry();
        return 0;
    }
};

class SectionsPass : public rtl_opt_pass {
public:
    SectionsPass()
        : rtl_opt_pass({RTL_PASS, "*offload-sections", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0}, g)
    {
    }

    unsigned execute(function * /*unused*/) override
    {
        note_guarded_sections();
        return 0;
    }
};

// The load, if the condition is `offload_v2_resident != 0` and nothing else uses what it loads.
gimple *load_tested_by(const gcond *condition)
{
    tree tested = gimple_cond_lhs(condition);
    gimple *load = TREE_CODE(tested) == SSA_NAME ? SSA_NAME_DEF_STMT(tested) : nullptr;
    return load && gimple_assign_single_p(load) && has_single_use(tested) &&
                   gimple_assign_rhs1(load) == runtime_decl(Entry::resident) &&
                   gimple_cond_code(condition) == NE_EXPR &&
                   integer_zerop(gimple_cond_rhs(condition))
               ? load
               : nullptr;
}

void replace_by_mark(gcond *condition, gimple *load)
{
    edge yes, no;
    extract_true_false_edges_from_block(gimple_bb(condition), &yes, &no);
    vec<tree, va_gc> *labels = nullptr;
    vec_safe_push(labels, build_tree_list(NULL_TREE, gimple_block_label(yes->dest)));
    gasm *mark = gimple_build_asm_vec(test_mark, nullptr, nullptr, nullptr, labels);
    gimple_asm_set_volatile(mark, true);
    gimple_stmt_iterator at = gsi_for_stmt(condition);
    gsi_insert_before(&at, mark, GSI_SAME_STMT);
    gsi_remove(&at, true);
    yes->flags = 0;
    no->flags = EDGE_FALLTHRU;
    at = gsi_for_stmt(load);
    gsi_remove(&at, true);
    release_defs(load);
}

} // namespace

bool is_test_of_residence(const rtx_insn *insn)
{
    return is_mark(insn, test_mark);
}

rtx life_ended_by(const rtx_insn *insn, int64_t *size)
{
    if (!is_mark(insn, end_mark))
        return nullptr;
    rtx body = extract_asm_operands(PATTERN(insn));
    *size = INTVAL(ASM_OPERANDS_INPUT(body, 1));
    return XEXP(ASM_OPERANDS_INPUT(body, 0), 0);
}

void leave_tests_to_guarded_version()
{
    if (!is_versioning)
        return;
    for (gimple *statement : statements_in(cfun))
        if (auto *condition = dyn_cast<gcond *>(statement))
            if (gimple *load = load_tested_by(condition))
                replace_by_mark(condition, load);
}

bool makes_versions()
{
    return is_versioning;
}

// Those options put other code first.  A return from main is an exit, whoever has called it.
bool gets_entry_mark(tree function)
{
    return is_versioning && !profile_flag && !flag_patchable_function_entry &&
           !MAIN_NAME_P(DECL_NAME(function));
}

// With -flto, machine code is made at link time, perhaps without the plugin.
void choose_versioning(const vector<tree> &functions)
{
    bool has_small_addresses = ix86_cmodel == CM_SMALL || ix86_cmodel == CM_SMALL_PIC ||
                               ix86_cmodel == CM_MEDIUM || ix86_cmodel == CM_MEDIUM_PIC;
    is_versioning = !flag_generate_lto && ix86_asm_dialect == ASM_ATT && has_small_addresses &&
                    !flag_split_stack && all_of(functions, can_be_copied);
}

void enter_unguarded_version(Builder builder)
{
    builder.barrier(enter_mark);
}

void leave_unguarded_version(Builder builder)
{
    builder.barrier(leave_mark);
}

// A call here would have both versions keep their values out of the registers that it clobbers.
void mark_end_of_life(Builder &builder, tree local)
{
    if (!integer_zerop(DECL_SIZE_UNIT(local)))
        builder.barrier(end_mark, {{"m", local}, {"n", DECL_SIZE_UNIT(local)}});
}

bool is_version_switch(const gimple *statement)
{
    auto *assembly = dyn_cast<const gasm *>(statement);
    return assembly && (strcmp(gimple_asm_string(assembly), enter_mark) == 0 ||
                        strcmp(gimple_asm_string(assembly), leave_mark) == 0);
}

void register_versioning(const char *plugin)
{
    register_pass_info where = {new VersioningPass, "eh_ranges", 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &where);
    where = {new SectionsPass, "final", 1, PASS_POS_INSERT_AFTER};
    register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &where);
    register_callback(
        plugin, PLUGIN_FINISH_UNIT,
        [](void * /*unused*/, void * /*unused*/) {
            print_sites();
            print_thunks();
        },
        nullptr);
}

} // namespace offload
