// Finds where errno and the exception flags are live, by walking back from each read.
//
// Nearly every program reports errno somewhere, as in `if (!(f = fopen(...))) perror(...)`.  Such a
// read is about the call that it depends on, and the walk ends there: C leaves errno unspecified
// after a library call that succeeds.  A comparison with 0, EDOM or ERANGE ends only at a store.
#include <cerrno>
#include <cfenv>

#include "front/directive.h"
#include "host/effects.h"
#include "host/statements.h"
#include "host/status.h"
#include "ir/library.h"

namespace offload {
namespace {

enum class ErrnoUse { none, reported_on_condition, reported, tested }; // each outlives the last

struct Read {
    ErrnoUse error = ErrnoUse::none;
    unsigned flags = 0; // as FE_INVALID and its like

    explicit operator bool() const { return error != ErrnoUse::none || flags; }
};

struct Behaviour {
    Read exposed;          // what it reads of the status that its caller left
    bool may_fail = false; // it calls something that sets errno if it fails
};

std::map<unsigned, Behaviour> behaviours; // of the file's functions, by DECL_UID

const Behaviour *behaviour_of(tree function)
{
    cgraph_node *node = function ? cgraph_node::get(function) : nullptr;
    auto found =
        node ? behaviours.find(DECL_UID(node->ultimate_alias_target()->decl)) : behaviours.end();
    return found == behaviours.end() ? nullptr : &found->second;
}

// Empty unless the statement calls the C library.
string library_callee(const gimple *statement)
{
    tree callee = statement && is_gimple_call(statement) ? gimple_call_fndecl(statement) : nullptr;
    return callee && is_system_function(callee) ? library_name(callee) : "";
}

// ---- What one statement does ----

bool points_to_errno(tree pointer)
{
    return library_callee(source_of_value(pointer)) == "__errno_location";
}

bool is_errno(tree reference)
{
    return TREE_CODE(reference) == MEM_REF && points_to_errno(TREE_OPERAND(reference, 0));
}

bool loads_errno(const gimple *statement)
{
    return statement && gimple_assign_single_p(statement) &&
           is_errno(gimple_assign_rhs1(statement));
}

bool stores_errno(const gimple *statement)
{
    return gimple_assign_single_p(statement) && is_errno(gimple_assign_lhs(statement));
}

bool is_math_error(tree value)
{
    return value && tree_fits_shwi_p(value) &&
           (integer_zerop(value) || tree_to_shwi(value) == EDOM || tree_to_shwi(value) == ERANGE);
}

bool tests_for_math_error(gimple *user, tree /*value*/)
{
    if (auto *cases = dyn_cast<gswitch *>(user))
        for (unsigned k = 1; k < gimple_switch_num_labels(cases); k++)
            if (is_math_error(CASE_LOW(gimple_switch_label(cases, k))))
                return true;
    if (is_a<greturn *>(user)) { // the function may do nothing but hand errno to its caller
        cgraph_edge *calls = cgraph_node::get(current_function_decl)->callees;
        return calls && !calls->next_callee;
    }
    if (is_a<gcond *>(user))
        return is_math_error(gimple_cond_rhs(user));
    return is_gimple_assign(user) &&
           TREE_CODE_CLASS(gimple_assign_rhs_code(user)) == tcc_comparison &&
           is_math_error(gimple_assign_rhs2(user));
}

// A value that is only put back is not read.
ErrnoUse use_of_loaded(tree value)
{
    if (TREE_CODE(value) != SSA_NAME)
        return ErrnoUse::reported;
    if (any_use(value, tests_for_math_error))
        return ErrnoUse::tested;
    bool is_used = any_use(value, [](gimple *user, tree) { return !stores_errno(user); });
    return is_used ? ErrnoUse::reported : ErrnoUse::none;
}

unsigned flags_in(const gimple *call, unsigned position, unsigned if_unknown)
{
    tree mask = position < gimple_call_num_args(call) ? original_of(gimple_call_arg(call, position))
                                                      : NULL_TREE;
    return mask && tree_fits_shwi_p(mask) ? tree_to_shwi(mask) & FE_ALL_EXCEPT : if_unknown;
}

// Most reads of MXCSR are for its modes.
bool picks_out_flags(gimple *user, tree /*value*/)
{
    return is_gimple_assign(user) && gimple_assign_rhs_code(user) == BIT_AND_EXPR &&
           tree_fits_uhwi_p(gimple_assign_rhs2(user)) &&
           tree_to_uhwi(gimple_assign_rhs2(user)) <= (FE_ALL_EXCEPT | 2); // 2 is for denormals
}

unsigned flags_read_by(const gimple *call, const string &name)
{
    if (name == "fetestexcept" || name == "fegetexceptflag")
        return flags_in(call, name == "fegetexceptflag", FE_ALL_EXCEPT);
    tree result = gimple_call_lhs(call);
    bool reads_register = (name == "_mm_getcsr" || name == "ia32_stmxcsr") && result &&
                          TREE_CODE(result) == SSA_NAME && any_use(result, picks_out_flags);
    return reads_register || name == "fegetenv" || name == "feholdexcept" ? FE_ALL_EXCEPT : 0;
}

bool reports_errno(const gimple *call, const string &name)
{
    static const vector<string> reporters = words_of("perror err verr warn vwarn");
    bool formats = name.find("printf") != string::npos || name.find("syslog") != string::npos;
    for (unsigned k = 0; formats && k < gimple_call_num_args(call); k++)
        if (tree argument = gimple_call_arg(call, k); POINTER_TYPE_P(TREE_TYPE(argument)))
            if (const char *text = c_getstr(argument); text && strstr(text, "%m"))
                return true;
    return contains(reporters, name);
}

Read read_by(const gimple *statement)
{
    if (loads_errno(statement))
        return {use_of_loaded(gimple_assign_lhs(statement))};
    if (!is_gimple_call(statement))
        return {};
    string name = library_callee(statement);
    const Behaviour *callee = behaviour_of(gimple_call_fndecl(statement));
    Read read = callee ? callee->exposed : Read{};
    read.flags |= flags_read_by(statement, name);
    if (reports_errno(statement, name))
        read.error = std::max(read.error, ErrnoUse::reported);
    for (unsigned k = 0; k < gimple_call_num_args(statement); k++)
        if (points_to_errno(gimple_call_arg(statement, k)))
            read.error = ErrnoUse::tested;
    return read;
}

unsigned flags_cleared_by(const gimple *statement)
{
    string name = library_callee(statement);
    return name == "feclearexcept"                        ? flags_in(statement, 0, 0)
           : name == "fesetexceptflag"                    ? flags_in(statement, 1, 0)
           : name == "fesetenv" || name == "feholdexcept" ? FE_ALL_EXCEPT
                                                          : 0;
}

bool may_fail(const gimple *statement)
{
    if (!is_gimple_call(statement) || gimple_call_internal_p(statement) ||
        (gimple_call_flags(statement) & (ECF_CONST | ECF_PURE)) || is_marker_call(statement))
        return false;
    tree callee = gimple_call_fndecl(statement);
    if (const Behaviour *known = behaviour_of(callee))
        return known->may_fail;
    string name = library_callee(statement);
    return !(callee && is_ours(callee)) && !find_library_function(name) && name != "fetestexcept";
}

// Whether the program learns that the call has failed.
bool is_checked_call(const gimple *statement)
{
    return may_fail(statement) && gimple_call_lhs(statement) &&
           !FLOAT_TYPE_P(TREE_TYPE(gimple_call_lhs(statement)));
}

// ---- The walk ----

class Walk {
public:
    Walk(gimple *reader, LiveStatus &live) : reader(reader), live(live) {}

    // Returns what is left of the read at the function's entry.
    Read from(Read read)
    {
        gimple_stmt_iterator at = gsi_for_stmt(reader);
        gsi_prev(&at);
        go_up(gimple_bb(reader), at, read);
        while (!waiting.empty()) {
            basic_block block = waiting.back();
            waiting.pop_back();
            go_up(block, gsi_last_bb(block), at_end[block]);
        }
        basic_block entry = ENTRY_BLOCK_PTR_FOR_FN(cfun);
        Read exposed = at_end[entry];
        if (exposed.error == ErrnoUse::reported && !always_follows(single_succ(entry)))
            exposed.error = ErrnoUse::reported_on_condition;
        return exposed;
    }

private:
    gimple *reader;
    LiveStatus &live;
    std::map<basic_block, Read> at_end;
    vector<basic_block> waiting;

    static unsigned status_of(Read read)
    {
        return (read.error != ErrnoUse::none ? OFFLOAD_ERRNO : 0) |
               (read.flags ? OFFLOAD_EXCEPTION_FLAGS : 0);
    }

    bool always_follows(basic_block block) const
    {
        return dominated_by_p(CDI_POST_DOMINATORS, block, gimple_bb(reader));
    }

    bool settles_errno(gimple *statement, ErrnoUse use) const
    {
        if (stores_errno(statement))
            return !loads_errno(source_of_value(gimple_assign_rhs1(statement)));
        return use != ErrnoUse::tested && is_checked_call(statement) &&
               (use == ErrnoUse::reported_on_condition || !always_follows(gimple_bb(statement)));
    }

    void go_up(basic_block block, gimple_stmt_iterator at, Read read)
    {
        for (; read && !gsi_end_p(at); gsi_prev(&at)) {
            gimple *statement = gsi_stmt(at);
            if (read.error != ErrnoUse::none && settles_errno(statement, read.error))
                read.error = ErrnoUse::none;
            read.flags &= ~flags_cleared_by(statement);
            if (auto *call = dyn_cast<gcall *>(statement); call && read)
                live.after_call[call] |= status_of(read);
        }
        LiveStatus::Reads &reads = live.at_start[block->index];
        reads.status |= status_of(read);
        for (int k = 0; k < 2; k++)
            if (status_of(read) >> k & 1)
                reads.places[k] = gimple_location(reader);
        for (edge e : block->preds) {
            Read &known = at_end[e->src];
            if (read.error <= known.error && !(read.flags & ~known.flags))
                continue;
            known = {std::max(known.error, read.error), known.flags | read.flags};
            if (e->src != ENTRY_BLOCK_PTR_FOR_FN(cfun))
                waiting.push_back(e->src);
        }
    }
};

// Of the current function.
Behaviour analyse(LiveStatus &live)
{
    Behaviour behaviour;
    for (gimple *statement : statements_in(cfun)) {
        behaviour.may_fail |= may_fail(statement);
        if (Read read = read_by(statement)) {
            if (!dom_info_available_p(CDI_POST_DOMINATORS))
                calculate_dominance_info(CDI_POST_DOMINATORS);
            Read exposed = Walk(statement, live).from(read);
            behaviour.exposed.error = std::max(behaviour.exposed.error, exposed.error);
            behaviour.exposed.flags |= exposed.flags;
        }
    }
    free_dominance_info(CDI_POST_DOMINATORS);
    return behaviour;
}

// Returns whether the function was found to do more than was known.
bool widen_behaviour(tree function, bool with_reads)
{
    Behaviour &known = behaviours[DECL_UID(function)], found;
    if (with_reads) {
        LiveStatus unused;
        push_cfun(DECL_STRUCT_FUNCTION(function));
        found = analyse(unused);
        pop_cfun();
    } else {
        found.may_fail = any_of(statements_in(DECL_STRUCT_FUNCTION(function)), may_fail);
    }
    bool is_more = found.exposed.error > known.exposed.error ||
                   (found.exposed.flags & ~known.exposed.flags) || found.may_fail > known.may_fail;
    known = {{std::max(known.exposed.error, found.exposed.error),
              known.exposed.flags | found.exposed.flags},
             known.may_fail || found.may_fail};
    return is_more;
}

// Which calls may fail must be settled first, since that ends walks.
void find_behaviours()
{
    if (!behaviours.empty())
        return;
    vector<tree> functions = program_functions();
    erase_if(functions, is_system_function);
    for (tree function : functions)
        behaviours[DECL_UID(function)] = {};
    for (bool with_reads : {false, true})
        for (std::set<tree> waiting(functions.begin(), functions.end()); !waiting.empty();) {
            tree function = waiting.extract(waiting.begin()).value();
            if (!widen_behaviour(function, with_reads))
                continue;
            for (cgraph_edge *e = cgraph_node::get(function)->callers; e; e = e->next_caller)
                if (behaviours.count(DECL_UID(e->caller->decl)))
                    waiting.insert(e->caller->decl);
        }
}

} // namespace

bool uses_errno(gimple *statement)
{
    auto is_it = [](gimple *, tree, tree reference, void *) { return is_errno(reference); };
    if (walk_stmt_load_store_ops(statement, nullptr, is_it, is_it))
        return true;
    string name = library_callee(statement);
    if (name.find("printf") == string::npos || reports_errno(statement, name))
        return !name.empty() && reports_errno(statement, name);
    tree type = gimple_call_fntype(statement); // a format that is no literal may hold %m
    int format = type_num_arguments(type) - 1 - !stdarg_p(type);
    return format >= 0 && format < (int)gimple_call_num_args(statement) &&
           POINTER_TYPE_P(TREE_TYPE(gimple_call_arg(statement, format))) &&
           !c_getstr(gimple_call_arg(statement, format));
}

bool lets_errno_escape(gimple *statement)
{
    if (auto *leaving = dyn_cast<greturn *>(statement))
        return gimple_return_retval(leaving) && points_to_errno(gimple_return_retval(leaving));
    return gimple_assign_single_p(statement) && gimple_store_p(statement) &&
           points_to_errno(gimple_assign_rhs1(statement));
}

LiveStatus find_live_status()
{
    LiveStatus live;
    find_behaviours();
    analyse(live);
    return live;
}

unsigned status_tested_by(tree function)
{
    find_behaviours();
    const Behaviour *behaviour = behaviour_of(function);
    Read read = behaviour ? behaviour->exposed : Read{};
    return (read.error == ErrnoUse::tested ? OFFLOAD_ERRNO : 0) |
           (read.flags ? OFFLOAD_EXCEPTION_FLAGS : 0);
}

} // namespace offload
