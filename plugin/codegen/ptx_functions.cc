// Prints whole functions as PTX: their control flow, their calls, and what they do in a speculative
// run, for which %spec is set.  cuda_source.cc prints the same as CUDA C++.
//
//     int get(int *p) { return *p; }
//
//     @%spec call offload_speculate,(%c,%ad0,4,4,1);
//     ld.s32 %r0,[%ad0];
//     st.param.b32 [result],%r0;
#include "codegen/ptx.h"
#include "ir/library.h"
#include "lift/lift.h"

namespace offload {
namespace {

const char if_speculative[] = "@%spec ";

string parameter(tree type, const string &name)
{
    return (PtxPrinter::is_wide(type) ? ".param .b64 " : ".param .b32 ") + name;
}

string signature(const string &name, const string &linkage, tree result, const vector<tree> &types)
{
    string text = linkage + (linkage.empty() ? "" : " ") + ".func " +
                  (result ? "(" + parameter(result, "result") + ") " : "") + name +
                  "(.param .b64 context";
    for (size_t k = 0; k < types.size(); k++)
        text += "," + parameter(types[k], format("p%zu", k));
    return text + ")";
}

// The instruction that makes the update, or null if it needs conversions or a lock.
const char *update_instruction(const Update &update)
{
    tree type = update.store->args[1]->type;
    if (is_packed(update.store) ||
        (is_real(type) ? update.operand->type != type : !is_integer(update.operand->type)))
        return nullptr;
    if (update.combiner == OFFLOAD_MIN || update.combiner == OFFLOAD_MAX)
        return is_real(type) || update.operand->type != type ? nullptr
               : update.combiner == OFFLOAD_MIN              ? "min"
                                                             : "max";
    return update.combiner == OFFLOAD_SUM       ? "add"
           : update.combiner == OFFLOAD_BIT_AND ? "and"
           : update.combiner == OFFLOAD_BIT_OR  ? "or"
           : update.combiner == OFFLOAD_BIT_XOR ? "xor"
                                                : nullptr;
}

class PtxFunctionPrinter : PtxPrinter {
public:
    PtxFunctionPrinter(PtxModule &module, Callee &callee)
        : PtxPrinter(module), callee(callee), function(callee.function), tracking(callee)
    {
    }

    string print(const vector<tree> &parameters)
    {
        string registers = print_entry(parameters);
        for (const Block *block : function.blocks)
            labels.insert({block, labels.size()});
        label_count = labels.size();
        for (size_t k = 0; k < function.blocks.size(); k++)
            print_block(function.blocks[k],
                        k + 1 < function.blocks.size() ? function.blocks[k + 1] : nullptr);
        return format("{\n.reg .pred %%p,%%spec;\n.reg .b64 %%c,%%shift,%%d<%d>;\n.reg .b32 "
                      "%%r<%d>;\n",
                      declared(true), declared(false)) +
               registers + locals + text + "}\n";
    }

private:
    Callee &callee;
    Function &function;
    CalleeTracking tracking;
    std::map<const Block *, size_t> labels;
    std::map<const Value *, Operand> incoming; // a phi's next value waits here
    std::map<const Value *, string> cas_loops; // by the load of a CAS loop
    size_t label_count = 0;
    expanded_location last_line = {};

    // Rounded up, so that the line recurs.
    int declared(bool wide) const { return 1 << ceil_log2(register_counts[wide] + 64); }

    string label_of(const Block *block) const { return "$L" + std::to_string(labels.at(block)); }
    string new_label() { return "$L" + std::to_string(label_count++); }
    void place(const string &label) { text += label + ":\n"; }

    Operand incoming_of(const Value *phi)
    {
        Operand &place = incoming[phi];
        return place.text.empty() ? place = fresh(phi->type) : place;
    }

    // A Context starts with the address of the launch, and the shift.
    string print_entry(const vector<tree> &parameters)
    {
        string registers;
        Operand launch = fresh(size_type());
        op("ld.param.u64 %c,[context]");
        op("ld.u64 %shift,[%c+8]");
        op("ld.u64", {launch.text, "[%c]"});
        static_assert(sizeof(offload_launch::is_speculative) == 8, "the load below takes 64 bits");
        op("ld.u64", {launch.text, format("[%s+%zu]", launch.text.c_str(),
                                          offsetof(offload_launch, is_speculative))});
        op("setp.ne.u64", {"%spec", launch.text, "0"});
        for (size_t k = 0; k < parameters.size(); k++) {
            bool wide = is_wide(parameters[k]);
            Operand own = {format("%%a%c%zu", wide ? 'd' : 'r', k), parameters[k]};
            registers += format(".reg .b%d %s;\n", wide ? 64 : 32, own.text.c_str());
            op(wide ? "ld.param.b64" : "ld.param.b32", {own.text, format("[p%zu]", k)});
            extend(own);
        }
        if (any_of(function.values(), [](Value *value) { return value->op == Op::call; }))
            support("offload_check_stack", {});
        return registers;
    }

    void mark_line(location_t location)
    {
        if (debug_info_level == DINFO_LEVEL_NONE)
            return;
        expanded_location where = expand_location(location);
        if (where.file && (where.file != last_line.file || where.line != last_line.line)) {
            text +=
                format(".loc %d %d 0\n", module.number_of_file(debug_file_of(where)), where.line);
            last_line = where;
        }
    }

    Operand call_for_word(const char *name, const vector<Operand> &args, const char *predicate)
    {
        Operand result = fresh(size_type());
        vector<tree> types;
        for (const Operand &arg : args)
            types.push_back(arg.type);
        module.declare(name, ".extern", result.type, types);
        call(name, result, args, predicate);
        return result;
    }

    Operand speculate_on_string(const Value *call, size_t k)
    {
        Operand string = use(call->args[k]);
        Operand limit = call->library->effect(k) == 'n' ? word(use(call->args.back())) : number(-1);
        return call_for_word("offload_speculate_on_string", {string, limit}, if_speculative);
    }

    // Of what strcpy or strcat leaves.
    Operand size_of_result(const Value *call)
    {
        Operand size = speculate_on_string(call, 1);
        op("add.s64", {size.text, size.text, "1"});
        if (call->library->device_name == "c_strcat")
            op("add.s64", {size.text, size.text, speculate_on_string(call, 0).text});
        return size;
    }

    // As Printer::speculate_on.
    void speculate_on(const Access &access, unsigned mode)
    {
        const Value *value = access.value;
        bool copies_string = false;
        if (value->op == Op::library) {
            size_t k = std::find(value->args.begin(), value->args.end(), access.address) -
                       value->args.begin();
            const string &name = value->library->device_name;
            if (!access.writes() && name != "c_memcmp" && name != "c_memchr")
                return (void)speculate_on_string(value, k);
            copies_string = access.writes() && name != "c_strncpy";
        }
        Operand size = copies_string                ? size_of_result(value)
                       : access.width.as_constant() ? number(*access.width.as_constant())
                                                    : word(use(value->args.back()));
        Operand address = use(access.address);
        if (access.is_local())
            support("offload_speculate_in_local",
                    {address, size, use(access.base), number(access.base->size)}, if_speculative);
        else
            support("offload_speculate",
                    {address, size, number(std::min(granule_of(access), 8), unsigned_type_node),
                     number(mode, unsigned_type_node)},
                    if_speculative);
    }

    // Stores `fresh` if `old` is still there.  If not, it renews `old` and goes to the label.
    void exchange(const Operand &address, const Operand &old, const Operand &fresh_value,
                  const string &retry)
    {
        int64_t size = int_size_in_bytes(old.type);
        Operand expected = fresh(size_type()), given = word(to_host(old));
        op("bfe.u64", {expected.text, given.text, "0", std::to_string(8 * size)});
        Operand seen = call_for_word(
            "offload_exchange",
            {address, number(size, unsigned_type_node), expected, word(to_host(fresh_value))}, "");
        set_if("ne", seen, expected);
        string done = new_label();
        op("@!%p bra", {done});
        is_pointer(old.type) ? to_device(old, seen) : move(old, as(old.type, seen));
        extend(old);
        op("bra", {retry});
        place(done);
    }

    // The hardware has no atomic operation on narrow integers or on local memory.
    void update(const Update &update, const string &done)
    {
        tree stored = update.store->args[1]->type, type = is_pointer(stored) ? size_type() : stored;
        Operand address = use(update.store->args[0]), operand = fresh(type), old = fresh(type);
        string name = update_instruction(update), place_text = "[" + address.text + "]";
        string width = is_wide(type) ? "64" : "32";
        string suffix = name == "min" || name == "max" ? type_name(type)
                                                       : (name != "add"   ? ".b"
                                                          : is_real(type) ? ".f"
                                                                          : ".u") +
                                                             width;
        move(operand, as(type, use(update.operand)));
        if (update.negated)
            op((is_real(type) ? "neg.f" : "neg.s") + width, {operand.text, operand.text});
        if (int_size_in_bytes(type) >= 4) {
            op("isspacep.global", {"%p", address.text});
            op("@%p red." + name + suffix, {place_text, operand.text});
            op("@%p bra", {done});
        }
        Operand result = fresh(type);
        string retry = new_label();
        op("ld.volatile" + memory_type(type), {old.text, place_text});
        place(retry);
        op(name + suffix, {result.text, old.text, operand.text});
        exchange(address, old, result, retry);
    }

    void shared_store(const Value *value, const Form &form)
    {
        string plain = new_label(), done = new_label();
        op("@!%spec bra", {plain});
        if (form.needs_cas_loop) {
            Operand address = use(value->args[0]);
            exchange(address, place_of(form.load), use(value->args[1]), retry_of(form.load));
        } else {
            update(callee.updates.at(value), done);
        }
        op("bra", {done});
        place(plain);
        store(value);
        place(done);
    }

    string retry_of(const Value *load)
    {
        string &label = cas_loops[load];
        return label.empty() ? label = new_label() : label;
    }

    void raise(int kind, const vector<Value *> &details)
    {
        vector<Operand> args = {number(kind, unsigned_type_node)};
        for (const Value *detail : details)
            args.push_back(word(to_host(use(detail))));
        args.resize(5, number(0));
        support("offload_fault", args);
    }

    void own_call(const Value *value)
    {
        vector<Operand> args;
        vector<tree> types;
        for (const Value *arg : value->args) {
            args.push_back(use(arg));
            types.push_back(arg->type);
        }
        string name = module.source.name_of_function(value->node);
        if (has_body(value->node))
            module.declare_own(value->node);
        else
            module.declare(name, ".extern", value->type, types);
        call(name, value->type ? place_of(value) : Operand(), args);
        if (value->type)
            extend(place_of(value));
    }

    void print_value(const Value *value)
    {
        const Form *form = tracking.form_of(value);
        vector<CalleeTracking::Tracked> tracked = tracking.of(value);
        for (auto [access, mode] : tracked)
            speculate_on(*access, mode);
        if (value->op == Op::phi)
            move(place_of(value), incoming_of(value));
        else if (value->op == Op::store)
            form && !tracked.empty() ? shared_store(value, *form) : store(value);
        else if (value->op == Op::copy || value->op == Op::fill)
            copy(value);
        else if (value->op == Op::fault)
            raise(value->number, value->args);
        else if (value->op == Op::call)
            own_call(value);
        else if (value->op != Op::output)
            compute(value);
        if (form && form->needs_cas_loop && value == form->load)
            place(retry_of(value));
    }

    bool does_work(const Block *from, const Block *to)
    {
        return !to->phis().empty() || needs_polling(callee.evolution, from, to);
    }

    void jump(const Block *from, const Block *to, const Block *next)
    {
        if (needs_polling(callee.evolution, from, to))
            support("offload_poll", {}, if_speculative);
        for (const Value *phi : to->phis()) {
            Operand value = use(phi->args[to->index_of(from)]);
            move(incoming_of(phi), value);
        }
        if (to != next)
            op("bra", {label_of(to)});
    }

    void branch(const Block *block, const Block *next)
    {
        const Block *yes = block->successors[0], *no = block->successors[1];
        set_if_true(use(block->test));
        if (!does_work(block, yes) && (yes != next || does_work(block, no))) {
            op("@%p bra", {label_of(yes)});
            return jump(block, no, next);
        }
        bool is_direct = !does_work(block, no);
        string otherwise = is_direct ? label_of(no) : new_label();
        op("@!%p bra", {otherwise});
        jump(block, yes, is_direct ? next : nullptr);
        if (!is_direct) {
            place(otherwise);
            jump(block, no, next);
        }
    }

    void leave(const Block *block)
    {
        if (!block->values.empty() && block->values.back()->op == Op::output) {
            Operand result = use(block->values.back()->args[0]);
            op(is_wide(result.type) ? "st.param.b64" : "st.param.b32", {"[result]", result.text});
        }
        op("ret");
    }

    void print_block(const Block *block, const Block *next)
    {
        place(label_of(block));
        for (const Value *value : block->values) {
            mark_line(value->location);
            print_value(value);
        }
        if (block == function.exit)
            leave(block);
        else if (block->test)
            branch(block, next);
        else if (block->successors.empty())
            op("exit");
        else
            jump(block, block->successors[0], next);
    }
};

} // namespace

bool can_print_ptx(Callee &callee)
{
    if (!all_of(callee.function.values(), PtxPrinter::has_instruction) ||
        any_of(passed_types(callee.decl), is_complex) ||
        is_complex(TREE_TYPE(TREE_TYPE(callee.decl))))
        return false;
    if (all_of(callee.updates, [](const auto &entry) { return update_instruction(entry.second); }))
        return true;
    CalleeTracking tracking(callee);
    return all_of(callee.updates, [&](const auto &entry) {
        const Form *form = tracking.form_of(entry.first);
        return !form || form->needs_cas_loop || update_instruction(entry.second);
    });
}

void PtxModule::declare(const string &name, const string &linkage, tree result,
                        const vector<tree> &types)
{
    if (!declarations.count(name))
        declarations[name] = signature(name, linkage, result, types) + ";\n";
}

int PtxModule::number_of_file(const string &name)
{
    if (!contains(files, name))
        files.push_back(name);
    return int(std::find(files.begin(), files.end(), name) - files.begin()) + 1;
}

string PtxModule::signature_of(tree function)
{
    string name = source.name_of_function(function);
    return signature(name, source.is_linked_by_name(function) ? ".visible" : "",
                     scalar_type(TREE_TYPE(TREE_TYPE(function))), passed_types(function));
}

void PtxModule::declare_own(tree function)
{
    if (source.function_index(function) >= (int)printed_count)
        declarations[source.name_of_function(function)] = signature_of(function) + ";\n";
}

void PtxModule::print_functions()
{
    for (; printed_count < source.functions.size(); printed_count++) { // it grows
        tree function = source.functions[printed_count];
        definitions += signature_of(function) + "\n";
        definitions +=
            PtxFunctionPrinter(*this, callee_for(function)).print(passed_types(function));
    }
}

// Lanes of a warp must be able to wait for each other, as they can from sm_70 on.
string PtxModule::text() const
{
    string all = ".version 6.3\n.target sm_70\n.address_size 64\n";
    for (size_t k = 0; k < files.size(); k++)
        all += format(".file %zu \"%s\"\n", k + 1, ptx_file_name(files[k]).c_str());
    if (!source.addresses.from_host.empty())
        all += format(".visible .global .align 8 .u64 %s[%zu];\n",
                      source.own_name("addresses").c_str(), source.addresses.from_host.size());
    for (const auto &[name, declaration] : declarations)
        all += declaration;
    return all + definitions;
}

} // namespace offload
