// Prints a variant that has a sweep.  device/sweep.cuh and device/tiles.cuh run the lambdas.
//
//     for (i ...) {                   struct Sums { double s; clear(); merge(); };
//         s = y[i];                   step = [&](place, trip, staged, sums) {
//         for (k ...)          =>         i = ...; k = ...; sums.s += a[k][i]; };
//             s += a[k][i];           finish = [&](place, sums) {
//         y[i] = s;                       i = ...; s = y[i]; s += sums.s; y[i] = s; };
//     }                               sweep<Sums, ...>(launch, trips, locate, stage, step, finish);
#include "codegen/cuda_region.h"
#include "ir/graph.h"

namespace offload {
namespace {

enum {
    SHORT_STEP = 48, // operations; eight copies of a longer one would crowd the registers
    LONG_STEP = 160
};

class SweepPrinter : RegionPrinter {
public:
    SweepPrinter(DeviceSource &source, Interface &interface, const Variant &variant)
        : RegionPrinter(source, interface, variant), sweep(variant.sweep)
    {
    }

    KernelCode print()
    {
        print_opening();
        print_sums();
        print_finish();
        return variant.has_tiles() ? print_tiles() : print_lanes();
    }

private:
    const Sweep &sweep;
    std::map<const Value *, string> given; // the members that the step takes in place of values
    vector<Value *> in_step;               // what it computes
    bool is_in_step = false;               // as against the point's code, which is printed first

    bool is_conditional(const Value *store) const
    {
        return !variant.has_tiles() && !always_passes(sweep.loop, {store->block});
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
        for (const Carried &variable : sweep.reductions)
            add(name(variable.phi), cuda_type(variable.phi->type), variable.combiner);
        for (const Value *store : variant.held) {
            add(name(store), cuda_type(store->args[1]->type), OFFLOAD_SUM);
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
        line(set_counters(region.nest->loop(), number_of(region.nest->loop())));
        for (const Block *block : region.nest->loop()->blocks)
            if (!sweep.loop->contains(block))
                print_block(block);
        line("};");
    }

    // In the point's code, in place of the loop.
    string take_sums()
    {
        string code;
        for (const Carried &variable : sweep.reductions)
            code +=
                format("%s = combine<%s>(%s, sums.%s); ", name(variable.phi).c_str(),
                       cuda_combiner(variable.combiner).c_str(),
                       use(sweep.loop->initial(variable.phi)).c_str(), name(variable.phi).c_str());
        for (const Value *store : variant.held) {
            code += "if (" +
                    (is_conditional(store) ? "sums." + name(store) + "_reached"
                                           : fixed(variant.lane_trips)) +
                    ") { ";
            for (Value *value : slice_of(*region.nest, variant, {store->args[0]}))
                if (sweep.loop->contains(value))
                    code += slice_statement(value) + " ";
            code += add_to_memory(store, use(store->args[0]), "sums." + name(store)) + " } ";
        }
        return code + jump(sweep.loop->test, sweep.loop->exit);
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
        in_step = slice_of(*region.nest, variant, sweep_roots(*region.nest, variant), operands);
        is_in_step = true;
        open_lambda("step = [&](" + parameters + ", Sums &sums)");
        for (Value *value : in_step)
            if (!sweep.loop->contains(value))
                line(statement(value));
        for (const Block *block : sweep.loop->blocks)
            print_block(block);
        line("};");
    }

    string statement(const Value *value) override
    {
        if (!is_in_step)
            return RegionPrinter::statement(value);
        string own = "sums." + name(value);
        if (contains(variant.held, value))
            return own + " = add_to(" + own + ", " + operand_of(value) + ");" +
                   (is_conditional(value) ? " " + own + "_reached = 1;" : "");
        auto needed = std::find(in_step.begin(), in_step.end(), value);
        if (needed == in_step.end())
            return "";
        if (given.count(value))
            return name(value) + " = " + given[value] + ";";
        if (is_numbered_counter(*region.nest, variant, *needed))
            return slice_statement(*needed);
        if (value->op == Op::phi && value->block == sweep.loop->header)
            return name(value) + " = " + own + ";";
        return RegionPrinter::statement(value);
    }

    // The step sets its counters where it needs them, and ends with the sweep's one trip.
    string jump(const Block *from, const Block *to) override
    {
        const Loop *loop =
            variant.is_numbered(to->loop) && to->loop->header == to ? to->loop : nullptr;
        if (!loop || (!is_in_step && loop != sweep.loop))
            return RegionPrinter::jump(from, to);
        if (!is_in_step)
            return take_sums();
        if (loop != sweep.loop)
            return format("goto b%d;", (loop->contains(from) ? loop->exit : to)->id);
        string code;
        for (const Carried &variable : sweep.reductions)
            code += "sums." + name(variable.phi) + " = " + use(loop->next(variable.phi)) + "; ";
        return code + "return;";
    }

    KernelCode print_lanes()
    {
        print_locate(variant.flat.size());
        print_operands("Staged", "staged", sweep.staged,
                       format("enum { is_used = %d }; ", !sweep.staged.empty()));
        print_fetch("stage = [&](u64 trip)", "Staged", sweep.staged);
        print_step("const " + place_type() + " &place, u64 trip, const Staged &staged");
        size_t size = 0;
        for (const Value *value : in_step)
            size += !sweep.loop->contains(value) ? 0 : value->op == Op::library ? 8 : 1;
        int unroll = !sweep.loop->children.empty() || size > LONG_STEP ? 1
                     : size > SHORT_STEP                               ? 4
                                                                       : 8;
        line(format("sweep<Sums, Staged, %d, %d>(launch, %s, locate, stage, step, finish);",
                    variant.lanes_coalesce, unroll, fixed(variant.lane_trips).c_str()));
        return {text};
    }

    KernelCode print_tiles()
    {
        size_t loops = variant.flat.size();
        print_locate(loops - 2);
        print_operands("Left", "left", sweep.left);
        print_operands("Right", "right", sweep.right);
        string parameters = " = [&](const " + place_type() + " &place, u32 trip)";
        print_fetch("left" + parameters, "Left", sweep.left);
        print_fetch("right" + parameters, "Right", sweep.right);
        print_step("const Left &left, const Right &right");
        vector<const Loop *> planes(variant.flat.begin(), variant.flat.end() - 2);
        line(format("contract<Tile<Sums, Left, Right, %d, %d>, %zu>(launch, %s, %s,",
                    sweep.left_along_depth, sweep.right_along_depth, loops,
                    fixed(width_of(*region.nest, planes)).c_str(),
                    fixed(evolution.count(variant.flat[loops - 2]).trips()).c_str()));
        line(format("    Columns<%d, %d>{i64(%s)}, u32(%s), locate, left, right, step, finish);",
                    sweep.first_slope, sweep.last_slope, fixed(sweep.first_row_columns).c_str(),
                    fixed(variant.lane_trips).c_str()));
        return {text, has_narrow_tiles() ? 2 : 1};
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
        for (const Carried &variable : sweep.reductions)
            sums.push_back(variable.phi);
        for (const Value *store : variant.held)
            sums.push_back(store->args[1]);
        return is_one_word(sums) && is_one_word(sweep.left) && is_one_word(sweep.right);
    }
};

} // namespace

KernelCode print_sweep(DeviceSource &source, Interface &interface, const Variant &variant)
{
    return SweepPrinter(source, interface, variant).print();
}

} // namespace offload
