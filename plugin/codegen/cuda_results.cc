// Each thread packs its reductions into words, which `reduce` merges.  The last iteration delivers
// the scans.
#include "codegen/cuda_results.h"

namespace offload {
namespace {

class ResultPrinter : RegionPrinter {
public:
    ResultPrinter(DeviceSource &source, Interface &interface, const LoopVersion &version)
        : RegionPrinter(source, interface, version)
    {
    }

    string start()
    {
        for (Value *phi : region.nest->loop()->header->phis())
            line(incoming(phi) + " = " + use(region.nest->loop()->initial(phi)) + ";");
        for (size_t k = 0; k < reductions().size(); k++) {
            const Carried &variable = region.nest->results[k].variable;
            line(incoming(variable.phi) + " = " +
                 (identity_of(variable)
                      ? cuda_literal(identity_of(variable))
                      : from_words(variable.phi->type, "arguments.kernel_args",
                                   interface.results[k].kernel_arg, "to_device")) +
                 ";");
        }
        if (!reductions().empty()) {
            line(format("Partial<%d> identity, mine;",
                        region.nest->result_words - (int)region.nest->scans.size()));
            pack_results("identity");
        }
        return text;
    }

    string deliver() const
    {
        string code;
        for (const Result &result : region.nest->results)
            if (result.variable.role == Role::scanned)
                code += format(
                    "if (may_be_last && iteration + 1 == launch.last) deliver(launch, %d, %s); ",
                    result.word, as_word(result.variable.phi).c_str());
        return code;
    }

    string finish()
    {
        if (reductions().empty())
            return text;
        pack_results("mine");
        line("reduce(launch, " +
             string(region.nest->scans.empty() ? "partials_in_scratch(launch)"
                                               : "tile.partials(launch)") +
             ", mine, identity, [](u64 *into, const u64 *from) {");
        line("    bool wins = false;");
        for (const Result &result : reductions()) {
            string arguments = merge_arguments(result);
            if (result.position)
                line(format("    wins = take_position<%s>(into, from, %d, %d, %s);",
                            arguments.c_str(), result.word, result.position_word,
                            break_ties(result).c_str()));
            line(format("    merge<%s>(into + %d, from + %d, wins);", arguments.c_str(),
                        result.word, result.word));
        }
        line("});");
        return text;
    }

private:
    // The scans come after them.
    vector<Result> reductions() const
    {
        vector<Result> results = region.nest->results;
        erase_if(results,
                 [](const Result &result) { return result.variable.role == Role::scanned; });
        return results;
    }

    static string as_word(const Value *phi)
    {
        return is_pointer(phi->type) ? "c.to_host(" + incoming(phi) + ")" : incoming(phi);
    }

    void pack_results(const char *partial)
    {
        for (const Result &result : reductions()) {
            line(format("to_words(%s.words + %d, %s);", partial, result.word,
                        as_word(result.variable.phi).c_str()));
            if (result.position)
                line(format("%s.words[%d] = %s;", partial, result.position_word,
                            incoming(result.position).c_str()));
        }
    }

    static string merge_arguments(const Result &result)
    {
        tree type = result.variable.type;
        return cuda_combiner(result.variable.combiner) + ", " +
               (is_pointer(type) ? "u64" : cuda_type(type));
    }

    string break_ties(const Result &key) const
    {
        string code = "0";
        for (auto tie = region.nest->results.rbegin(); tie != region.nest->results.rend(); ++tie)
            if (tie->variable.key == key.variable.phi && tie->variable.combiner != OFFLOAD_PAYLOAD)
                code = format("break_tie<%s>(into + %d, from + %d, %s)",
                              merge_arguments(*tie).c_str(), tie->word, tie->word, code.c_str());
        return code;
    }
};

} // namespace

string start_results(DeviceSource &source, Interface &interface, const LoopVersion &version)
{
    return ResultPrinter(source, interface, version).start();
}

string deliver_scans(DeviceSource &source, Interface &interface, const LoopVersion &version)
{
    return ResultPrinter(source, interface, version).deliver();
}

string finish_results(DeviceSource &source, Interface &interface, const LoopVersion &version)
{
    return ResultPrinter(source, interface, version).finish();
}

} // namespace offload
