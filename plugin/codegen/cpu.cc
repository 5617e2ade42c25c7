// Writes the control flow of a region's CPU function.
//
//     void f.offload(const uint64_t *kernel arguments, uint64_t first, uint64_t last, uint64_t
//     *partial)
//     {
//         <each kernel argument that is used, into a variable>
//         i = start + step * first;  s = 0;
//         for (k = first; k < last; k++) <the body, which steps i and adds to s>
//         partial[0] = s;
//     }
//
// An innermost loop may first do most of its trips in strips.  The loop itself then does the rest.
//
//     if ((left = <its trips>) >= FEWEST_IN_STRIPS) {
//         lanes[0 .. size] = 0;
//         do {
//             for (lane = 0; lane < size; lane++) { s = lanes[lane]; <the body>; lanes[lane] = s; }
//             <prefetch ahead of each stream>
//         } while ((left -= size) >= size);
//         s = <s as it was> + <the sum of the lanes>;
//     }
//
// A nest that was interchanged runs each row across the columns [first, last), as it was written.
#include "codegen/cpu.h"

#include "codegen/cpu_values.h"
#include "codegen/cpu_vectors.h"

namespace offload {
namespace {

enum {
    CACHE_LINE = 64,
    PREFETCH_DISTANCE = 4096 // bytes: a page, at whose end the processor's own prefetcher stops
};

class CpuWriter : public CpuValues {
public:
    using CpuValues::CpuValues;

    const Scan *probed = nullptr; // then only its probe is written

    tree write()
    {
        assign(iteration, first);
        start_rows();
        for (const PrivateCopy &copy : region.nest->privates)
            if (copy.needs_contents)
                call_builtin(BUILT_IN_MEMCPY, use(copy.local), original_of(copy),
                             fold_convert(size_type_node, fixed(copy.original.width)));
        for (const Value *stamps : region.nest->stamps)
            call_builtin(BUILT_IN_MEMSET, use(stamps), integer_zero_node,
                         build_int_cst(size_type_node, stamps->size));
        for (const Loop *loop : region.nest->function.loops)
            if (auto strips = plan_strips(interface, version, loop);
                strips && loop != rows && !probed)
                stripped[loop->header] = {*strips};
        for (const Block *block : region.nest->function.blocks) {
            if (stripped.count(block))
                write_strips(stripped.at(block));
            write_block(block);
        }
        write_ending();
        return finish();
    }

private:
    struct StrippedLoop {
        Strips strips;
        tree entry = new_label(), strip_done = new_label(), lane = NULL_TREE;
        std::map<const Block *, tree> labels = {}; // of the blocks' copies
        std::map<const Value *, tree> lanes = {};  // for each spread variable's phi

        tree lane_of(const Value *phi) const
        {
            return build4(ARRAY_REF, phi->type, lanes.at(phi), lane, NULL_TREE, NULL_TREE);
        }
    };

    std::map<const Block *, tree> labels;
    std::map<const Block *, StrippedLoop> stripped; // by header
    StrippedLoop *copying = nullptr;                // while the blocks of a strip are written
    const Loop *rows = row_loop_for_cpu(region);
    tree row = NULL_TREE, next_row = NULL_TREE;

    static tree new_label() { return create_artificial_label(UNKNOWN_LOCATION); }
    static tree go_to(tree label) { return build1(GOTO_EXPR, void_type_node, label); }
    static tree number(int64_t value) { return build_int_cst(size_type(), value); }
    static tree less(tree a, tree b) { return build2(LT_EXPR, boolean_type_node, a, b); }
    static tree minus(tree a, tree b) { return build2(MINUS_EXPR, size_type(), a, b); }
    static tree step(tree counter, int64_t by = 1)
    {
        return assignment(counter, build2(PLUS_EXPR, size_type(), counter, number(by)));
    }

    // ---- Blocks ----

    tree starting_value(Value *phi)
    {
        if (contains(region.nest->counters, phi)) {
            Progression counter = *region.nest->evolution().progression(phi, region.nest->loop());
            return build2(PLUS_EXPR, size_type(), fixed(counter.start),
                          build2(MULT_EXPR, size_type(), fixed(counter.step), first));
        }
        for (size_t k = 0; k < region.nest->results.size(); k++)
            if (const Carried &variable = region.nest->results[k].variable; variable.phi == phi)
                return identity_of(variable) ? identity_of(variable)
                       : variable.combiner == OFFLOAD_CARRIED
                           ? fold_convert(
                                 phi->type,
                                 memory(partial,
                                        is_integer(phi->type)
                                            ? build_nonstandard_integer_type(
                                                  int_size_in_bytes(phi->type) * BITS_PER_UNIT, 1)
                                            : phi->type,
                                        8L * region.nest->results[k].word))
                           : kernel_arg(interface.results[k].kernel_arg, phi->type);
        return use(region.nest->loop()->initial(phi));
    }

    tree label_of(const Block *block)
    {
        bool is_copy = copying && copying->strips.loop->contains(block);
        tree &label = (is_copy ? copying->labels : labels)[block];
        return label ? label : label = new_label();
    }

    tree jump(const Block *from, const Block *to)
    {
        if (rows && (to == rows->header || to == rows->exit))
            return jump_in_rows(from, to);
        const Loop *loop = to->loop;
        bool enters = loop && to == loop->header && from == loop->preheader;
        bool repeats = loop && to == loop->header && from == loop->latch;
        tree list = alloc_stmt_list();
        if (copying && from == copying->strips.loop->test)
            for (const Carried &reduced : copying->strips.spread)
                add(assignment(use(reduced.phi), copying->lane_of(reduced.phi)), &list);
        for (Value *phi : to->phis()) {
            tree next = enters && loop == region.nest->loop() ? starting_value(phi)
                                                              : use(phi->args[to->index_of(from)]);
            bool is_spread = copying && copying->lanes.count(phi);
            add(assignment(is_spread ? copying->lane_of(phi) : incoming_for(phi), next), &list);
        }
        if (repeats && loop == region.nest->loop())
            add(step(iteration), &list);
        if (repeats && copying)
            add(step(copying->lane), &list);
        add(go_to(enters && stripped.count(to) ? stripped.at(to).entry : label_of(to)), &list);
        return list;
    }

    void write_transfer()
    {
        int64_t at = 8L * region.nest->result_words;
        for (const Value *part : {probed->term, probed->factor, probed->flag}) {
            if (part)
                assign(memory(partial, is_real(part->type) ? part->type : size_type(), at),
                       use(part));
            at += sizeof(uint64_t);
        }
        add(leave());
    }

    void write_results()
    {
        for (const Result &result : region.nest->results) {
            tree type = result.variable.phi->type;
            assign(memory(partial, is_integer(type) ? size_type() : type, 8L * result.word),
                   use(result.variable.phi));
            if (result.position)
                assign(memory(partial, size_type(), 8L * result.position_word),
                       use(result.position));
        }
        tree is_last = build2(EQ_EXPR, boolean_type_node, last,
                              fixed(region.nest->evolution().count(region.nest->loop()).trips()));
        for (const PrivateCopy &copy : region.nest->privates)
            if (copy.copied_back)
                add_if(unshare_expr(is_last),
                       build_call_expr(builtin_decl_explicit(BUILT_IN_MEMCPY), 3, original_of(copy),
                                       use(copy.local),
                                       fold_convert(size_type_node, fixed(copy.original.width))));
        add(leave());
    }

    tree original_of(const PrivateCopy &copy)
    {
        return fold_convert(ptr_type_node, fixed(copy.original.start + copy.original.offset));
    }

    // The vectoriser is told which loops are parallel.  GCC looks for that only in a loop's first
    // block, and warns of it elsewhere.
    tree annotated(tree test, const Block *block)
    {
        const Loop *loop = block->loop;
        auto may_branch = [](const Value *value) {
            return value->op == Op::select || value->op > Op::load;
        };
        if (!loop || loop->test != block || loop->header != block ||
            any_of(block->values, may_branch) || !may_promise_independence(region, version, loop))
            return test;
        return build3(ANNOTATE_EXPR, boolean_type_node, test,
                      build_int_cst(integer_type_node, annot_expr_ivdep_kind), integer_zero_node);
    }

    void write_values(const Block *block)
    {
        for (const Value *value : block->values)
            if (value->op != Op::output && (!probed || probed->probe.values.count(value)))
                write_value(value);
    }

    tree skip(const Block *branch)
    {
        const Block *join = ControlDependence(region.nest->function).postdominator(branch);
        return !join                                ? leave()
               : contains(branch->successors, join) ? jump(branch, join)
                                                    : go_to(label_of(join));
    }

    void write_block(const Block *block)
    {
        add_label(label_of(block));
        write_values(block);
        if (block == region.nest->function.exit)
            probed ? write_transfer() : write_results();
        else if (probed && block->is_dead_end)
            add(leave());
        else if (probed && block->test && !probed->probe.branches.count(block))
            add(skip(block));
        else if (copying && block == copying->strips.loop->test)
            add_if(annotated(less(copying->lane, number(copying->strips.size)), block),
                   jump(block, block->loop->body), go_to(copying->strip_done));
        else if (block == region.nest->loop()->test)
            add_if(annotated(less(iteration, last), block), jump(block, region.nest->loop()->body),
                   rows ? after_row() : jump(block, region.nest->loop()->exit));
        else if (block->test)
            add_if(annotated(truth(block->test), block), jump(block, block->successors[0]),
                   jump(block, block->successors[1]));
        else if (!block->successors.empty())
            add(jump(block, block->successors[0]));
        else
            call_builtin(BUILT_IN_UNREACHABLE);
    }

    // ---- Interchanged nests ----

    void start_rows()
    {
        if (!rows)
            return;
        const Value *counter = rows->header->phis()[0];
        next_row = variable(counter->type);
        assign(row = variable(counter->type), use(rows->initial(counter)));
    }

    // The row loop makes one trip for each column, and its end is that of the whole nest.
    tree jump_in_rows(const Block *from, const Block *to)
    {
        const Value *counter = rows->header->phis()[0];
        tree list = alloc_stmt_list();
        if (from == rows->preheader)
            add(assignment(incoming_for(counter), row), &list);
        if (from == rows->latch)
            add(assignment(next_row, use(rows->next(counter))), &list);
        add(to == rows->exit ? jump(region.nest->loop()->test, region.nest->loop()->exit)
                             : go_to(label_of(from == rows->latch ? rows->exit : to)),
            &list);
        return list;
    }

    tree after_row()
    {
        tree list = alloc_stmt_list();
        add(assignment(row, next_row), &list);
        add(assignment(iteration, first), &list);
        add(jump(region.nest->loop()->preheader, region.nest->loop()->header), &list);
        return build3(COND_EXPR, void_type_node, less(first, last), list,
                      jump(region.nest->loop()->test, region.nest->loop()->exit));
    }

    // ---- Strips ----

    // No more than the loop is about to make.
    tree least_trips(const Loop *loop)
    {
        if (loop == region.nest->loop())
            return minus(last, iteration);
        write_values(loop->header);
        const Count &count = region.nest->evolution().count(loop);
        int64_t stride =
            *region.nest->evolution().progression(count.counter, loop)->step.as_constant();
        tree low = fold_convert(count.bound->type, use(count.counter)), high = use(count.bound);
        if (stride < 0)
            std::swap(low, high);
        tree distance = minus(fold_convert(size_type(), high), fold_convert(size_type(), low));
        return build3(COND_EXPR, size_type(), less(unshare_expr(low), unshare_expr(high)),
                      build2(TRUNC_DIV_EXPR, size_type(), distance, number(std::abs(stride))),
                      number(0));
    }

    void for_lanes(const StrippedLoop &loop, const std::function<void()> &write_body)
    {
        tree again = new_label();
        assign(loop.lane, number(0));
        add_label(again);
        write_body();
        add(step(loop.lane));
        add_if(less(loop.lane, number(loop.strips.size)), go_to(again));
    }

    void start_lanes(StrippedLoop &loop)
    {
        loop.lane = variable(size_type());
        for (const Carried &reduced : loop.strips.spread) {
            const Value *phi = reduced.phi;
            tree identity = identity_of(reduced);
            loop.lanes[phi] = variable(build_array_type_nelts(phi->type, loop.strips.size));
            for_lanes(loop,
                      [&] { assign(loop.lane_of(phi), identity ? identity : incoming_for(phi)); });
        }
    }

    void combine_lanes(const StrippedLoop &loop)
    {
        for (const Carried &reduced : loop.strips.spread) {
            tree total = incoming_for(reduced.phi), item = variable(reduced.phi->type);
            for_lanes(loop, [&] {
                assign(item, loop.lane_of(reduced.phi));
                assign(total, combine_reals(reduced.combiner, total, item));
            });
        }
    }

    void prefetch(const Strips &strips)
    {
        for (const auto &[address, stride] : strips.streams)
            for (int64_t done = 0; done < std::abs(stride) * strips.size; done += CACHE_LINE) {
                int64_t ahead = (PREFETCH_DISTANCE + done) * (stride < 0 ? -1 : 1);
                tree to_read = integer_zero_node,
                     into_level_2 = build_int_cst(integer_type_node, 2);
                call_builtin(BUILT_IN_PREFETCH, fold_build_pointer_plus_hwi(use(address), ahead),
                             to_read, into_level_2);
            }
    }

    void write_strips(StrippedLoop &loop)
    {
        const Strips &strips = loop.strips;
        tree rest = label_of(strips.loop->header), next_strip = new_label();
        tree left = variable(size_type());
        add_label(loop.entry);
        assign(left, least_trips(strips.loop));
        add_if(less(left, number(FEWEST_IN_STRIPS)), go_to(rest));
        for (const Value *store : strips.reduced_arrays)
            add_if(has_own_array_reduction(store), NULL_TREE, go_to(rest));
        start_lanes(loop);

        add_label(next_strip);
        assign(loop.lane, number(0));
        copying = &loop;
        has_own_array_reductions = true;
        for (const Block *block : strips.loop->blocks)
            write_block(block);
        has_own_array_reductions = false;
        copying = nullptr;

        add_label(loop.strip_done);
        prefetch(strips);
        add(step(left, -strips.size));
        add_if(less(left, number(strips.size)), NULL_TREE, go_to(next_strip));
        combine_lanes(loop);
    }
};

} // namespace

tree emit_cpu_probe(Interface &interface, const Scan &scan)
{
    CpuWriter writer(interface, interface.region.schedule.versions[0]);
    writer.probed = &scan;
    return writer.write();
}

tree emit_cpu_function(Interface &interface, const LoopVersion &version)
{
    return CpuWriter(interface, version).write();
}

} // namespace offload
