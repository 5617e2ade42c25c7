// Bounds the places of an access by a table of counts, as in cell lists and padded sparse rows:
//
//     for (c = 0; c < cells; c++)
//         for (k = 0; k < count[c]; k++) x[c * ROOM + k] += ...;
//
// Otherwise k could be anything, and the region would take all of x.
#include "ir/alias.h"
#include "summary/summary.h"

namespace offload {

// None unless at most one term comes from data: an element of a table that the loop leaves alone.
int Summary::table_expression(const Poly &bound)
{
    if (!evolution.is_from_data(bound))
        return expression(bound);
    for (int number : bound.atoms()) {
        const Atom &atom = evolution.atom(number);
        Value *load = atom.kind == Atom::unknown ? atom.value : nullptr;
        Poly factor = bound.coefficient(number), rest = bound - factor * Poly::of_atom(number);
        if (!load || load->op != Op::load || !is_integer(load->type) || load->size < 4 ||
            TYPE_PRECISION(load->type) != load->size * BITS_PER_UNIT || load->size > 8 ||
            !factor.as_constant() || evolution.is_from_data(rest) ||
            any_of(evolution.function.values(),
                   [&](Value *other) { return may_clobber_in_any_trip(other, load); }))
            continue;
        Access table = describe_access(evolution, load, load->args[0], load->size, OFFLOAD_READ);
        Poly address = table.start + table.offset;
        if (table.is_local() || !evolution.is_fixed(table.start) || !address.facts.empty() ||
            evolution.is_from_data(address) || table.offset.variable_part() == 0)
            continue;
        int range = operation(OFFLOAD_TABLE, expression(address),
                              constant(table.offset.variable_part().content()),
                              TYPE_UNSIGNED(load->type) ? load->size : -load->size);
        return operation(OFFLOAD_ADD, expression(rest),
                         operation(OFFLOAD_MULTIPLY, expression(factor), range));
    }
    return OFFLOAD_NONE;
}

// Reading the table takes time, and pays only if each outer iteration has a place of its own.
std::optional<offload_axis> Summary::axis_from_table(const Access &access, const Loop *loop)
{
    const Count &count = evolution.count(loop);
    auto stride_in = [&](const Loop *own) {
        return access.offset.coefficient(*evolution.index(own).as_atom());
    };
    if (!reads_tables || !count.known || stride_in(loop) == 0 || stride_in(outer) == 0 ||
        evolution.is_from_data(count.first))
        return {};
    int last = table_expression(count.last);
    if (last == OFFLOAD_NONE)
        return {};
    return offload_axis{expression(stride_in(loop)),
                        operation(OFFLOAD_SPAN, expression(count.first), last)};
}

} // namespace offload
