// Prints a version that has an inner reduction.  device/inner_reduction.cuh and device/tiles.cuh
// run the lambdas.
//
//     for (i ...) {                   struct Sums { double s; clear(); merge(); };
//         s = y[i];                   step = [&](place, trip, staged, sums) {
//         for (k ...)          =>         i = ...; k = ...; sums.s += a[k][i]; };
//             s += a[k][i];           finish = [&](place, sums) {
//         y[i] = s;                       i = ...; s = y[i]; s += sums.s; y[i] = s; };
//     }                               inner reduction<Sums, ...>(launch, trips, locate, stage,
//     step, finish);
#include "codegen/cuda_region.h"
#include "codegen/device_compiler.h"
#include "ir/graph.h"

namespace offload {
namespace {

enum {
    SHORT_STEP = 48, // operations; eight copies of a longer one would crowd the registers
    LONG_STEP = 160
};

class InnerReductionPrinter : RegionPrinter {
public:
    InnerReductionPrinter(DeviceSource &source, Interface &interface, const LoopVersion &version)
        : RegionPrinter(source, interface, version), inner_reduction(version.inner_reduction)
    {
    }

    KernelCode print()
    {
        print_opening();
        print_sums();
        print_finish();
        return version.has_tiles() ? print_tiles() : print_lanes();
    }

private:
    const InnerReduction &inner_reduction;
    std::map<const Value *, string> given; // the members that the step takes in place of values
    vector<Value *> in_step;               // what it computes
    bool is_in_step = false;               // as against the point's code, which is printed first

    bool is_conditional(const Value *store) const
    {
        return !version.has_tiles() && !always_passes(inner_reduction.loop, {store->block});
    }

    void print_sums()
    {
        string fields, clear, merge;
        auto add = [&](const string &field, const string &type, offload_combiner combiner) {
            string kind = cuda_combiner(combiner);
            fields += type + " " + field + "; ";
            clear += field + " = neutral<" + kind + ", " + type + ">(); ";
            merge += field + " = combine<" + kind + ">(" + field + ", other." + field + "); ";
        };
        for (const Carried &variable : inner_reduction.reductions)
            add(name(variable.phi), cuda_type(variable.phi->type), variable.combiner);
        for (const Value *store : version.held) {
            add(name(store), cuda_type(store->args[1]->type), updates.at(store).combiner);
            if (is_conditional(store))
                add(name(store) + "_reached", "u32", OFFLOAD_BIT_OR);
        }
        line("struct Sums { " + fields);
        line("    __device__ void clear() { " + clear + "}");
        line("    __device__ void merge(const Sums &other) { " + merge + "} };");
    }

    void print_finish()
    {
        open_lambda("finish = [&](const " + place_type() + " &place, const Sums &sums)");
        line("const u64 trip = 0;");
        line(number_point());
        line(set_counters(region.nest->loop(), number_of(region.nest->loop())));
        for (const Block *block : region.nest->loop()->blocks)
            if (!inner_reduction.loop->contains(block))
                print_block(block);
        line("};");
    }

    // In the point's code, in place of the loop.
    string take_sums()
    {
        string code;
        for (const Carried &variable : inner_reduction.reductions)
            code += format("%s = combine<%s>(%s, sums.%s); ", name(variable.phi).c_str(),
                           cuda_combiner(variable.combiner).c_str(),
                           use(inner_reduction.loop->initial(variable.phi)).c_str(),
                           name(variable.phi).c_str());
        for (const Value *store : version.held) {
            code += "if (" +
                    (is_conditional(store) ? "sums." + name(store) + "_reached"
                                           : fixed(version.lane_trips)) +
                    ") { ";
            for (Value *value : slice_of(*region.nest, version, {store->args[0]}))
                if (inner_reduction.loop->contains(value))
                    code += slice_statement(value) + " ";
            code += add_to_memory(store, use(store->args[0]), "sums." + name(store)) + " } ";
        }
        return code + jump(inner_reduction.loop->test, inner_reduction.loop->exit);
    }

    void print_operands(const char *type, const char *parameter, const vector<Value *> &operands,
                        const string &extra = "")
    {
        print_record(type, operands, extra);
        for (const Value *operand : operands)
            given[operand] = format("%s.%s", parameter, name(operand).c_str());
    }

    void print_step(const string &parameters)
    {
        vector<Value *> operands = region.nest->function.values();
        erase_if(operands, [&](Value *value) { return !given.count(value); });
        in_step =
            slice_of(*region.nest, version, inner_reduction_roots(*region.nest, version), operands);
        is_in_step = true;
        open_lambda("step = [&](" + parameters + ", Sums &sums)");
        for (Value *value : in_step)
            if (!inner_reduction.loop->contains(value))
                line(statement(value));
        for (const Block *block : inner_reduction.loop->blocks)
            print_block(block);
        line("};");
    }

    string statement(const Value *value) override
    {
        if (!is_in_step)
            return RegionPrinter::statement(value);
        string own = "sums." + name(value);
        if (contains(version.held, value))
            return own + " = add_to<" + cuda_combiner(updates.at(value).combiner) + ">(" + own +
                   ", " + operand_of(value) + ");" +
                   (is_conditional(value) ? " " + own + "_reached = 1;" : "");
        auto needed = std::find(in_step.begin(), in_step.end(), value);
        if (needed == in_step.end())
            return "";
        if (given.count(value))
            return name(value) + " = " + given[value] + ";";
        if (is_numbered_counter(*region.nest, version, *needed))
            return slice_statement(*needed);
        if (value->op == Op::phi && value->block == inner_reduction.loop->header)
            return name(value) + " = " + own + ";";
        return RegionPrinter::statement(value);
    }

    // The step sets its counters where it needs them, and ends with the inner reduction's one trip.
    string jump(const Block *from, const Block *to) override
    {
        const Loop *loop =
            version.is_numbered(to->loop) && to->loop->header == to ? to->loop : nullptr;
        if (!loop || (!is_in_step && loop != inner_reduction.loop))
            return RegionPrinter::jump(from, to);
        if (!is_in_step)
            return take_sums();
        if (loop != inner_reduction.loop)
            return format("goto b%d;", (loop->contains(from) ? loop->exit : to)->id);
        string code;
        for (const Carried &variable : inner_reduction.reductions)
            code += "sums." + name(variable.phi) + " = " + use(loop->next(variable.phi)) + "; ";
        return code + "return;";
    }

    KernelCode print_lanes()
    {
        print_locate(version.flat.size());
        print_operands("Staged", "staged", inner_reduction.staged,
                       format("enum { is_used = %d }; ", !inner_reduction.staged.empty()));
        print_fetch("stage = [&](u64 trip)", "Staged", inner_reduction.staged);
        print_step("const " + place_type() + " &place, u64 trip, const Staged &staged");
        size_t size = 0;
        for (const Value *value : in_step)
            size += !inner_reduction.loop->contains(value) ? 0 : value->op == Op::library ? 8 : 1;
        int unroll = !inner_reduction.loop->children.empty() || size > LONG_STEP ? 1
                     : size > SHORT_STEP                                         ? 4
                                                                                 : 8;
        line(format(
            "inner_reduction<Sums, Staged, %d, %d>(launch, %s, locate, stage, step, finish);",
            version.lanes_coalesce, unroll, fixed(version.lane_trips).c_str()));
        return {text};
    }

    // A thread finishes its points one after another, and would wait for the loads of each in turn.
    void print_expect()
    {
        vector<Value *> addresses;
        for (Value *access : region.nest->function.values()) {
            const Loop *loop = access->block->loop;
            bool is_loaded =
                contains(version.held, access) ||
                (access->op == Op::load && !inner_reduction.loop->contains(access) &&
                 contains(inner_reduction.columns, loop) && always_passes(loop, {access->block}));
            if (is_loaded &&
                all_of(slice_of(*region.nest, version, {access->args[0]}), [&](Value *value) {
                    return value->op != Op::load && is_movable(*region.nest, version, value);
                }))
                addresses.push_back(access->args[0]);
        }
        line("auto expect = [&](const " + place_type() + " &place) INLINED {");
        line("const u64 trip = 0;");
        for (Value *value : slice_of(*region.nest, version, addresses))
            line(slice_statement(value));
        for (const Value *address : addresses)
            line("prefetch(" + use(address) + ");");
        line("};");
    }

    KernelCode print_tiles()
    {
        size_t loops = version.flat.size();
        print_locate(loops - 2);
        print_operands("Left", "left", inner_reduction.left);
        print_operands("Right", "right", inner_reduction.right);
        string parameters = " = [&](const " + place_type() + " &place, i32 trip)";
        print_fetch("left" + parameters, "Left", inner_reduction.left);
        print_fetch("right" + parameters, "Right", inner_reduction.right);
        print_step("const Left &left, const Right &right");
        print_expect();
        vector<const Loop *> planes(version.flat.begin(), version.flat.end() - 2);
        int sign = sign_of_product();
        if (sign && TYPE_MODE(inner_reduction.left[0]->type) == DFmode)
            line(TENSOR_CORES_MARK);
        line(format("contract<Tiles<Sums, Left, Right, %d, %d, %d>, %zu>(launch, %s, %s,",
                    inner_reduction.left_along_depth, inner_reduction.right_along_depth, sign,
                    loops, fixed(width_of(*region.nest, planes)).c_str(),
                    fixed(evolution.count(version.flat[loops - 2]).trips()).c_str()));
        line(format(
            "    Columns<%d, %d>{i64(%s)}, i32(%s), locate, left, right, step, expect, finish);",
            inner_reduction.first_slope, inner_reduction.last_slope,
            fixed(inner_reduction.first_row_columns).c_str(), fixed(version.lane_trips).c_str()));
        // A product has a use for all the registers.
        return {text, !sign && has_narrow_tiles() ? 2 : 1};
    }

    // 1 if the step only adds left * right to a sum, all of them floats or all doubles; -1 if it
    // subtracts that; and else 0.  Tensor cores fuse the two operations, so the user must allow it.
    int sign_of_product() const
    {
        const vector<Value *> &left = inner_reduction.left, &right = inner_reduction.right;
        if (flag_fp_contract_mode != FP_CONTRACT_FAST || left.size() != 1 || right.size() != 1 ||
            inner_reduction.reductions.size() + version.held.size() != 1)
            return 0;
        const Value *sum, *term;
        bool is_subtracted;
        if (version.held.empty()) {
            sum = inner_reduction.reductions[0].phi;
            const Value *next = inner_reduction.loop->next(sum);
            is_subtracted = next->is(Op::binary, MINUS_EXPR) && next->args[0] == sum;
            if (!is_subtracted && !(next->is(Op::binary, PLUS_EXPR) && contains(next->args, sum)))
                return 0;
            term = next->args[next->args[0] == sum];
        } else {
            const Update &update = updates.at(version.held[0]);
            if (update.combiner != OFFLOAD_SUM)
                return 0;
            sum = update.store->args[1];
            term = update.operand;
            is_subtracted = update.negated;
        }
        for (; term->is(Op::unary, NEGATE_EXPR); term = term->args[0])
            is_subtracted = !is_subtracted;
        if (!is_real(sum->type) || TYPE_MODE(term->type) != TYPE_MODE(sum->type) ||
            !term->is(Op::binary, MULT_EXPR) || !contains(term->args, left[0]) ||
            !contains(term->args, right[0]))
            return 0;
        return is_subtracted ? -1 : 1;
    }

    // Whether a tile's sums and operands fit in half of the registers.
    bool has_narrow_tiles() const
    {
        auto is_one_word = [](const vector<Value *> &values) {
            int64_t bytes = 0;
            for (const Value *value : values)
                bytes += int_size_in_bytes(value->type);
            return bytes <= 4;
        };
        vector<Value *> sums;
        for (const Carried &variable : inner_reduction.reductions)
            sums.push_back(variable.phi);
        for (const Value *store : version.held)
            sums.push_back(store->args[1]);
        return is_one_word(sums) && is_one_word(inner_reduction.left) &&
               is_one_word(inner_reduction.right);
    }
};

} // namespace

KernelCode print_inner_reduction(DeviceSource &source, Interface &interface,
                                 const LoopVersion &version)
{
    return InnerReductionPrinter(source, interface, version).print();
}

} // namespace offload
