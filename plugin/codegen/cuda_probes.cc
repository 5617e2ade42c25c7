// Prints probes: lambdas that run a slice of one iteration, ahead of the iteration itself.
#include "codegen/cuda_region.h"

namespace offload {
namespace {

class ProbePrinter : RegionPrinter {
public:
    ProbePrinter(DeviceSource &source, Interface &interface, const LoopVersion &version)
        : RegionPrinter(source, interface, version), control(function)
    {
    }

    string print_scans()
    {
        line(format("const ScanTile<%d> tile(launch, %zu);", version.points_ahead,
                    region.nest->scans.size()));
        line(format("Early early[%d];", version.points_ahead));
        for (const Scan &scan : region.nest->scans) {
            print_scan(scan, int(&scan - region.nest->scans.data()));
            known.insert(scan.kept.begin(), scan.kept.end());
            known.insert(scan.phi);
        }
        return text;
    }

    string print_key()
    {
        const Access &key = *region.tracking.key;
        int shift = std::max(exact_log2(least_bit_hwi(key.offset.variable_part().content())), 0);
        needs = &region.tracking.key_probe;
        last = key.address;
        at_last = format(" return c.to_host(%s) >> %d;", name(last).c_str(), shift);
        at_end = at_dead_end = "return iteration;";
        open_lambda("key = [&](const Place<1> &place)", "u64");
        print_slice();
        return text;
    }

private:
    ControlDependence control;
    const Needed *needs = nullptr;
    std::set<const Value *> known; // from earlier probes
    vector<Value *> kept;
    const Value *last = nullptr;
    string at_last, at_end, at_dead_end;

    void print_slice()
    {
        const Loop *loop = region.nest->loop();
        line("const u64 iteration = place.number[0];");
        line(version.tracking ? "c.in(iteration).trips = 0;" : "");
        for (const Value *phi : function.values())
            if (phi->op == Op::phi)
                line(cuda_type(phi->type) + " " + name(phi) + ", " + incoming(phi) + " = " +
                     (phi->block == loop->header ? use(loop->initial(phi)) : "{}") + ";");
        line(set_counters(loop, "iteration"));
        for (const Block *block : loop->blocks)
            print_block(block);
        line("};");
    }

    bool may_fault() const
    {
        return version.tracking || any_of(function.values(), [&](Value *value) {
                   return needs->values.count(value) &&
                          (value->op == Op::call || interface.bounds_of(value));
               });
    }

    void print_scan(const Scan &scan, int number)
    {
        string type = cuda_type(scan.type), change = format("Change%d", number);
        line(format("typedef Transfer<%s, %s, %d, %d, %" PRIu64 "ULL> %s;",
                    cuda_combiner(scan.combiner).c_str(), type.c_str(), scan.scales, scan.flags,
                    scan.modulus, change.c_str()));
        auto part = [](const Value *phi) { return phi ? incoming(phi) : "{}"; };
        needs = &scan.probe;
        kept = scan.kept;
        at_end = "return " + change + "::of(" + part(scan.term) + ", " + part(scan.factor) + ", " +
                 part(scan.flag) + ");";
        at_dead_end = "return {};";
        open_lambda(format("probe%d = [&](const Place<1> &place, u32 item)", number), change);
        print_slice();
        size_t result = result_holding(*region.nest, scan.phi) - region.nest->results.data();
        line(format("auto start%d = scan<%s, %d>(launch, tile, %d, "
                    "from_words<%s>(arguments.kernel_args + %d), probe%d);",
                    number, change.c_str(), may_fault(), number, type.c_str(),
                    interface.results[result].kernel_arg, number));
        string take = format(
            "early[item].%s = %s(start%d(item));", name(scan.phi).c_str(),
            is_pointer(scan.phi->type) ? "c.to_device" : cuda_type(scan.phi->type).c_str(), number);
        // The last scan's values wait in shared memory, which leaves registers for more blocks.
        if (&scan == &region.nest->scans.back())
            line("tile.for_each(launch, [&](const Place<1> &place, u32 item, bool may_be_last) "
                 "INLINED { " +
                 take + " run(place, early[item], may_be_last); });");
        else
            line(format(
                "_Pragma(\"unroll\") for (u32 item = 0; item < %d; item++) %s __syncthreads();",
                version.points_ahead, take.c_str()));
    }

    string statement(const Value *value) override
    {
        if (!needs->values.count(value))
            return "";
        string own = "early[item]." + name(value);
        if (known.count(value))
            return name(value) + " = " + own + ";";
        // NOLINTNEXTLINE(bugprone-parent-virtual-call): a probe has no stops or shared stores
        return (version.tracking ? speculation_for(value) : "") + Printer::statement(value) +
               (contains(kept, value) ? " " + own + " = " + use(value) + ";" : "") +
               (value == last ? at_last : "");
    }

    string finish_trip(const Loop * /*unused*/) override { return at_end; }

    string jump(const Block *from, const Block *to) override
    {
        return (version.tracking && needs_polling(evolution, from, to) ? "poll_conflicts(c); "
                                                                       : "") +
               RegionPrinter::jump(from, to);
    }

    string branch(const Block *block) override
    {
        const Block *join = control.postdominator(block);
        if (!join)
            return at_dead_end;
        if (!block->test || needs->branches.count(block))
            return RegionPrinter::branch(block);
        return contains(block->successors, join) ? jump(block, join)
                                                 : format("goto b%d;", join->id);
    }
};

} // namespace

string print_scans(DeviceSource &source, Interface &interface, const LoopVersion &version)
{
    return ProbePrinter(source, interface, version).print_scans();
}

string print_key(DeviceSource &source, Interface &interface, const LoopVersion &version)
{
    return ProbePrinter(source, interface, version).print_key();
}

} // namespace offload
