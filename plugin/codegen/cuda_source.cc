// Prints the functions that kernels call, and puts an image's source together.
#include "analysis/callees.h"
#include "codegen/cuda_printer.h"
#include "lift/lift.h"
#include "transform/lanes.h"

// The files of device/, and offload_launch.h.  The Makefile joins them.
extern "C" const char offload_device_prelude[];
asm(".section .rodata\n.hidden offload_device_prelude\noffload_device_prelude: .incbin "
    "\"device_prelude.cuh\"\n.byte 0\n.previous");
extern "C" const char offload_device_support[];
asm(".section .rodata\n.hidden offload_device_support\noffload_device_support: .incbin "
    "\"plugin/device/support.cuh\"\n.byte 0\n.previous");

namespace offload {
namespace {

class FunctionPrinter : Printer {
public:
    FunctionPrinter(DeviceSource &source, Callee &callee)
        : Printer(source, callee.function, callee.updates), evolution(callee.evolution),
          callee_tracking(callee)
    {
    }

    string print(const string &mode)
    {
        print_variables();
        line("const bool is_speculative = " + mode + ";");
        if (any_of(function.values(), [](Value *value) { return value->op == Op::call; }))
            line("check_stack(c);");
        for (const Block *block : function.blocks)
            print_block(block);
        return "{\n" + text + "}\n\n";
    }

private:
    ScalarEvolution &evolution;
    CalleeTracking callee_tracking;

    std::optional<string> passed_in(const Value *value) override
    {
        if (value->op == Op::parameter)
            return format("p%d", value->number);
        if (value->op == Op::input)
            return format("c.to_global(%s[%d])", source.own_name("addresses").c_str(),
                          source.addresses.of_host(value->node));
        return {};
    }

    string statement(const Value *value) override
    {
        const Form *form = callee_tracking.form_of(value);
        string plain = Printer::statement(value), tracking;
        for (auto [access, mode] : callee_tracking.of(value))
            tracking += speculate_on(*access, mode, OFFLOAD_MAX_SITES);
        if (tracking.empty())
            return plain;
        if (!form || form->kind == Form::atomic || value == form->load)
            return "if (is_speculative) { " + tracking + "} " + plain + cas_loop_label(value, form);
        return "if (is_speculative) { " + tracking + shared_store(value, *form) + " } else " +
               plain;
    }

    string jump(const Block *from, const Block *to) override
    {
        return (needs_polling(evolution, from, to) ? "if (is_speculative) poll_conflicts(c); "
                                                   : "") +
               Printer::jump(from, to);
    }

    string branch(const Block *block) override
    {
        if (block != function.exit)
            return Printer::branch(block);
        return block->values.empty() || block->values.back()->op != Op::output
                   ? "return;"
                   : "return " + use(block->values.back()->args[0]) + ";";
    }
};

bool is_hot_leaf(const Function &function)
{
    return !function.loops.empty() &&
           !any_of(function.values(), [](const Value *value) { return value->op == Op::call; });
}

} // namespace

CalleeTracking::CalleeTracking(Callee &callee) : forms(callee.evolution, callee.updates)
{
    for (const Access &access : find_accesses(callee.function, callee.evolution)) {
        bool is_constant = object_of(access.base) && TREE_READONLY(object_of(access.base));
        if (!(access.is_local() || is_constant) || !access.offset.as_constant())
            accesses.insert({access.value, access});
    }
}

const Form *CalleeTracking::form_of(const Value *value) const
{
    return form_shared_with_callees(forms, value);
}

vector<CalleeTracking::Tracked> CalleeTracking::of(const Value *value) const
{
    vector<Tracked> tracked;
    const Form *form = form_of(value);
    for (auto [at, end] = accesses.equal_range(value); at != end; ++at) {
        const Access &access = at->second;
        unsigned mode = access.writes() ? OFFLOAD_MODE_EXCLUSIVE : OFFLOAD_MODE_READ;
        tracked.push_back(
            {&access, form && access.address == value->args[0] ? *fixed_mode(*form) : mode});
    }
    return tracked;
}

vector<tree> passed_types(tree function)
{
    vector<tree> types;
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
        types.push_back(is_composite(TREE_TYPE(parameter)) ? ptr_type_node
                                                           : scalar_type(TREE_TYPE(parameter)));
    if (is_composite(TREE_TYPE(TREE_TYPE(function))))
        types.push_back(ptr_type_node);
    return types;
}

int DeviceSource::function_index(tree function)
{
    if (!has_body(function))
        return OFFLOAD_NONE;
    auto [known, is_new] = function_numbers.insert({function, functions.size()});
    if (is_new)
        functions.push_back(function);
    return (int)known->second;
}

void DeviceSource::export_function(tree function)
{
    export_count = function_index(function) + 1;
}

bool DeviceSource::is_linked_by_name(tree function) const
{
    return !has_body(function) || function_numbers.at(function) < export_count;
}

string DeviceSource::name_of_function(tree function)
{
    int index = function_index(function);
    return is_linked_by_name(function)
               ? "offload_function_" +
                     cuda_identifier(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function)))
               : format("function%d_%s", index, cuda_identifier(name_of(function)).c_str());
}

// We have inlined what is worth it.  NVRTC would go on, even through an exponential tree of calls.
string DeviceSource::signature(tree function, tree result, const vector<tree> &parameters)
{
    string name = name_of_function(function);
    string text = format("%s __device__ %s %s(const Context &c",
                         is_linked_by_name(function) ? "extern \"C\"" : "static __noinline__",
                         cuda_type(result).c_str(), name.c_str());
    for (size_t k = 0; k < parameters.size(); k++)
        text += format(", %s p%zu", cuda_type(parameters[k]).c_str(), k);
    return text + ")";
}

string DeviceSource::callee_name(const Value *call)
{
    vector<tree> parameters;
    for (const Value *arg : call->args)
        parameters.push_back(arg->type);
    string name = name_of_function(call->node);
    declarations[name] = signature(call->node, call->type, parameters) + ";\n";
    return name;
}

// Tests for speculation at each access would keep its locals in memory, and its loads apart.  So it
// has a form with tracking and one without.  Returns the body that picks a form.
string DeviceSource::print_forms(Callee &callee)
{
    vector<tree> types = passed_types(callee.decl);
    string name = name_of_function(callee.decl), arguments = "c", parameters = "const Context &c";
    for (size_t k = 0; k < types.size(); k++) {
        arguments += format(", p%zu", k);
        parameters += format(", %s p%zu", cuda_type(types[k]).c_str(), k);
    }
    string body = FunctionPrinter(*this, callee).print("Tracks"), choice = "{\n";
    definitions += format("template <bool Tracks> INLINE %s %s_form(%s)\n",
                          cuda_type(scalar_type(TREE_TYPE(TREE_TYPE(callee.decl)))).c_str(),
                          name.c_str(), parameters.c_str()) +
                   body;
    if (int lanes = count_lanes(callee)) {
        Callee one;
        keep_one_lane(one, callee, (int)types.size());
        body = FunctionPrinter(*this, one).print("false");
        definitions += format("INLINE void %s_lane(%s, i32 p%zu)\n", name.c_str(),
                              parameters.c_str(), types.size()) +
                       body;
        choice += format("    if (c.launch.divides_call)\n"
                         "        return for_each_lane(c.launch, %d, [&](i32 lane) INLINED { "
                         "%s_lane(%s, lane); });\n",
                         lanes, name.c_str(), arguments.c_str());
    }
    return choice + format("    return c.launch.is_speculative ? %s_form<true>(%s) : "
                           "%s_form<false>(%s);\n}\n\n",
                           name.c_str(), arguments.c_str(), name.c_str(), arguments.c_str());
}

void DeviceSource::print_functions()
{
    for (size_t k = 0; k < functions.size(); k++) { // NOLINT(modernize-loop-convert): it grows
        tree function = functions[k], result = TREE_TYPE(TREE_TYPE(function));
        Callee &callee = callee_for(function);
        string body = is_hot_leaf(callee.function)
                          ? print_forms(callee)
                          : FunctionPrinter(*this, callee).print("c.launch.is_speculative");
        definitions +=
            signature(function, scalar_type(result), passed_types(function)) + "\n" + body;
    }
}

static unsigned digest_of_file()
{
    unsigned digest = crc32_string(0, lbasename(main_input_filename));
    cgraph_node *node;
    FOR_EACH_DEFINED_FUNCTION(node)
        if (TREE_PUBLIC(node->decl) && !DECL_ARTIFICIAL(node->decl))
            digest ^= crc32_string(0, name_of(node->decl).c_str());
    return digest;
}

// Files are linked only if one exports what another calls, so no two have the same exports.
string DeviceSource::own_name(const string &stem) const
{
    static const unsigned digest = digest_of_file();
    return format("%s_%08x%s", stem.c_str(), digest, tag);
}

string DeviceSource::text() const
{
    string all = offload_device_prelude;
    if (kernel_count && relocatable)
        all += offload_device_support;
    if (!kernel_count) // in line, the tracking of a speculative run would be most of the code
        all +=
            "extern \"C\" __device__ void offload_speculate(const Context &, ptr, u64, u32, u32);\n"
            "#define speculate(c, address, size, align, mode, site) "
            "offload_speculate(c, address, size, align, mode)\n";
    if (!addresses.from_host.empty())
        all += format("extern \"C\" { __device__ u64 %s[%zu]; }\n", own_name("addresses").c_str(),
                      addresses.from_host.size());
    if (kernel_count)
        all += format("extern \"C\" __global__ void %s(const __grid_constant__ offload_move move) "
                      "{ move_or_evaluate(move); }\n",
                      own_name("mover").c_str());
    for (const auto &[name, declaration] : declarations)
        all += declaration;
    return all + "\n" + definitions;
}

} // namespace offload
