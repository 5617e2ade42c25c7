// Lifts a loop so that a run can start at any iteration, and end before any.
//
//     for (i = 0; i < n; i++) {              for (i = <the host's i>; i < n; i++) {
//         if (a[i] == k) break;      =>          if (a[i] == k) <stop>;
//         s += a[i];                             s += a[i];
//     }                                      }  and the host gets i and s
#include "ir/inserter.h"
#include "ir/supplied.h"
#include "lift/lifter.h"

namespace offload {

Parts Lifter::incoming_values(gphi *phi, edge e)
{
    tree name = gimple_phi_result(phi);
    bool resumes = resumption != Resumption::none && !frame->caller && !is_split(name) &&
                   e == loop_preheader_edge(outer);
    return resumes ? Parts{function.input(name)} : values_of(PHI_ARG_DEF_FROM_EDGE(phi, e));
}

// For an edge that leaves what is being lifted.
bool Lifter::stop_on(edge e)
{
    if (resumption == Resumption::none || frame->caller ||
        (resumption == Resumption::counted && e == main_exit(outer)))
        return false;
    Value *stop = emit(Op::fault, NULL_TREE, {});
    stop->number = OFFLOAD_FAULT_STOP;
    stop->mode = is_dead_end(e->dest) ? FATAL_STOP : EXIT_STOP;
    if (gimple *test = gsi_stmt(gsi_last_nondebug_bb(e->src)); test && gimple_has_location(test))
        stop->location = gimple_location(test);
    return true;
}

static void add_count(Function &function, Block *header, location_t location)
{
    constexpr int64_t MOST_TRIPS = int64_t(1) << 40; // of one run
    Value *number = function.add_phi(header, scalar_type(long_integer_type_node));
    Block *rest = Inserter::at_start(function, header, location).split();
    Inserter at(function, header, location);
    Value *next = at.binary(PLUS_EXPR, number, function.integer(number->type, 1));
    for (size_t k = 0; k < header->predecessors.size(); k++) // the entry is the first
        number->args.push_back(k ? next : function.integer(number->type, 0));
    header->test = at.compare(LT_EXPR, number, function.integer(number->type, MOST_TRIPS));
    connect(header, rest);
    connect(header, function.exit);
}

void Lifter::prepare_to_resume()
{
    function.limit = limit_input(function);
    if (resumption == Resumption::uncounted)
        add_count(function, function.entry->successors[0], source->location);
    if (!iterators_of(outer, *source).empty())
        opaque(NULL_TREE, "leaving a loop over an iterator early", true);
    for (gphi_iterator at = gsi_start_phis(outer->header); !gsi_end_p(at); gsi_next(&at)) {
        tree name = gimple_phi_result(at.phi());
        if (virtual_operand_p(name))
            continue;
        if (scalar_type(TREE_TYPE(name)))
            emit(Op::output, NULL_TREE, {operand(name)})->node = name;
        else
            opaque(NULL_TREE, "leaving a loop that carries a vector or a wide number", true);
    }
}

} // namespace offload
