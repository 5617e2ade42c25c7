// A loop that filters an array in place only overwrites what it has read.  With copies of those
// elements, its iterations are independent.
//
//     for (i...)                         for (i...) t[i] = a[i];
//         if (f(a[i]))           =>      for (i...)
//             a[n++] = a[i];                 if (f(t[i])) a[n++] = t[i];
#include "analysis/materialise.h"
#include "ir/graph.h"
#include "ir/sources.h"
#include "legality/shape.h"
#include "restructure/restructure.h"
#include "transform/read_ahead.h"
#include "transform/transform.h"

namespace offload {
namespace {

// The pointer that the host copies it from, before the loop.
tree original_of(const Nest &whole, tree name)
{
    GccLoop *loop = whole.request.host_loop;
    while (TREE_CODE(name) == SSA_NAME) {
        gimple *definition = SSA_NAME_DEF_STMT(name);
        if (is_a<gphi *>(definition) && gimple_bb(definition) == loop->header)
            name = PHI_ARG_DEF_FROM_EDGE(definition, loop_preheader_edge(loop));
        else if (gimple_assign_single_p(definition) &&
                 is_gimple_val(gimple_assign_rhs1(definition)))
            name = gimple_assign_rhs1(definition);
        else
            break;
    }
    return name;
}

bool start_together(const Nest &whole, const Access &a, const Access &b)
{
    auto is_given = [](const Value *base) { return base->op == Op::input && base->node; };
    return a.start == b.start ||
           (is_given(a.base) && is_given(b.base) &&
            operand_equal_p(original_of(whole, a.base->node), original_of(whole, b.base->node)));
}

// As in `if (a[i] != a[i - 1]) a[n++] = a[i]`.  If that reaches what the next iteration reads, it
// leaves it as it was.
bool stores_element_after(const Nest &whole, const Access &write, const Access &read)
{
    return any_of(whole.accesses(), [&](const Access &source) {
        return write.value->op == Op::store && source.value == write.value->args[1] &&
               source.start == read.start && source.offset == read.offset + write.width;
    });
}

// The condition that the write never gets ahead of what the reads of later iterations take.
std::optional<Poly> stays_behind(const Nest &whole, const Access &write, const Access &read)
{
    ScalarEvolution &evolution = whole.evolution();
    const Loop *loop = whole.loop();
    Poly index = evolution.index(loop), pace = read.offset.coefficient(*index.as_atom());
    Poly first_read =
        read.start - write.start + read.offset + pace * (evolution.count(loop).first - index);
    for (Value *phi : loop->header->phis()) {
        auto scan =
            is_counter(evolution, phi, loop) ? std::nullopt : match_scan(whole.function, phi);
        if (!scan || scan->combiner != OFFLOAD_SUM || scan->scales || scan->flags ||
            is_real(phi->type))
            continue;
        Poly stride = write.offset.coefficient(*evolution.unknown(phi).as_atom());
        Poly first_write =
            write.offset + stride * (evolution.value(loop->initial(phi)) - evolution.unknown(phi));
        auto step = highest_count(evolution, loop->next(phi), loop->latch, phi);
        if (!step || !(stride.as_constant() > 0) || !((pace - stride * *step).as_constant() >= 0) ||
            !evolution.is_fixed(first_write) || !evolution.is_fixed(first_read))
            continue;
        int64_t width = write.width.as_constant().value_or(0);
        bool is_in_step = width && stride == width && pace == width &&
                          (first_read - first_write).content() % width == 0;
        return first_read + pace - first_write -
               (is_in_step && stores_element_after(whole, write, read) ? 0 : write.width);
    }
    return {};
}

} // namespace

Launch rename_reads(LoopRequest request)
{
    request.resumption = Resumption::counted;
    std::unique_ptr<Nest> whole = lift_nest(request).value;
    if (!whole || check_shape(*whole) || any_of(whole->function.values(), [](Value *value) {
            return value->op == Op::call || value->op == Op::fault || value->op == Op::opaque;
        }))
        return {};
    Function &function = whole->function;
    ScalarEvolution &evolution = whole->evolution();
    whole->patch([&] {
        for (Value *phi : whole->loop()->header->phis())
            if (auto scan = is_counter(evolution, phi, whole->loop()) ? std::nullopt
                                                                      : match_scan(function, phi))
                note_origin(evolution, *scan);
        return true;
    });
    vector<Access> renamed;
    for (const Access &read : whole->accesses()) {
        if (read.writes() || read.is_local() ||
            !any_of(whole->accesses(), [&](const Access &write) {
                return write.writes() && start_together(*whole, write, read) &&
                       evolution.is_from_data(write.offset);
            }))
            continue;
        if (read.value->op > Op::copy || is_pointer(read.value->type) ||
            !read.width.as_constant() || !evolution.is_fixed(read.start) ||
            read.block()->loop != whole->loop())
            return {};
        for (const Access &write : whole->accesses()) {
            if (!write.writes() || write.is_local() || !may_alias(write, read))
                continue;
            bool is_in_place = start_together(*whole, write, read);
            auto room = is_in_place ? stays_behind(*whole, write, read) : std::nullopt;
            if (!is_in_place)
                whole->required.disjoint.emplace_back(write, read);
            else if (!room || (write.value != read.value && !comes_first(read.value, write.value)))
                return {};
            whole->required.add({{room.value_or(0)}, {}});
        }
        renamed.push_back(read);
    }

    // The copies are made in every iteration, of bytes that must be there.
    Launch launch;
    Temporaries temporaries(*whole, launch);
    vector<Value *> copies, rest = function.values();
    erase_if(rest, [](Value *value) { return !has_effect(value); });
    for (const Access &read : renamed) {
        Inserter at = Inserter::at_start(function, whole->loop()->body, read.value->location);
        Poly index = evolution.index(whole->loop()),
             pace = read.offset.coefficient(*index.as_atom());
        Poly first = read.offset + pace * (evolution.count(whole->loop()).first - index);
        if (!temporaries.can_place(at.where()) || !can_materialise(evolution, first) ||
            read.base->block)
            return {};
        int64_t width = *read.width.as_constant();
        Value *offset = at.binary(PLUS_EXPR, materialise(evolution, at, first),
                                  at.binary(MULT_EXPR, temporaries.trip_number(whole->loop()),
                                            materialise(evolution, at, pace)));
        Value *place = temporaries.place(at, width),
              *from = at.binary(POINTER_PLUS_EXPR, read.base, at.convert(offset, size_type()));
        copies.push_back(at.add(Op::copy, NULL_TREE, {place, from, at.size(width)}));
        copies.back()->align = std::min<unsigned>(read.value->align, least_bit_hwi(width));
        require_readable(*whole, read);
        read.value->args[read.value->op == Op::copy] = place;
        read.value->align = copies.back()->align;
    }
    if (renamed.empty())
        return {};
    whole->patch([] { return true; });
    std::unique_ptr<Nest> second = slice_of_copy(*whole, request, rest, {});
    launch.pieces.push_back(plan_piece(slice_of_copy(*whole, request, copies, {})));
    launch.pieces.push_back(plan_region(second).value);
    if (!launch.pieces[0] || !launch.pieces[1] || launch.pieces[1]->legality.has_unproved())
        return {};
    launch.flags = OFFLOAD_RESUMES;
    launch.refusable = 2;
    launch.whole = std::move(whole);
    return launch;
}

} // namespace offload
