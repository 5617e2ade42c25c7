// What all kinds of kernel print alike.
#include "codegen/cuda_region.h"

#include "codegen/cuda_points.h"
#include "ir/alias.h"
#include "ir/library.h"

namespace offload {

RegionPrinter::RegionPrinter(DeviceSource &source, Interface &interface, const LoopVersion &version)
    : Printer(source, interface.region.nest->function, interface.region.nest->updates()),
      interface(interface), region(interface.region), evolution(region.nest->evolution()),
      version(version)
{
    keeps_host_bits = region.nest->request.shortcut == OFFLOAD_GLUE_KERNEL;
}

string RegionPrinter::from_words(tree type, const string &words, int at, const char *translation)
{
    return is_pointer(type)
               ? format("c.%s(%s[%d])", translation, words.c_str(), at)
               : format("from_words<%s>(%s + %d)", cuda_type(type).c_str(), words.c_str(), at);
}

string RegionPrinter::fixed(const Poly &poly)
{
    return poly.as_constant() ? format("u64(%" PRIu64 "ULL)", (uint64_t)*poly.as_constant())
                              : format("arguments.kernel_args[%d]", interface.arg_of(poly));
}

std::optional<string> RegionPrinter::passed_in(const Value *value)
{
    auto kernel_arg = interface.arg_of(value);
    if (kernel_arg == interface.awaited_arg)
        return "awaited";
    return kernel_arg ? std::optional(from_words(value->type, "arguments.kernel_args", *kernel_arg,
                                                 "to_global"))
                      : std::nullopt;
}

string RegionPrinter::room_of(const Value *local)
{
    auto negated = interface.negated_size_arg(local);
    return negated ? format("(0 - arguments.kernel_args[%d])", *negated) : Printer::room_of(local);
}

string RegionPrinter::declare_local(const Value *local)
{
    string own = name(local), align = std::to_string(local->align);
    string from_arena = "reserve_in_arena(c, " + room_of(local) + ", " + align + ");";
    if (interface.negated_size_arg(local))
        return format("alignas(%s) char %s_short[%" PRId64 "]; const ptr %s = i64(%s) <= %" PRId64
                      " ? %s_short : ",
                      align.c_str(), own.c_str(), local->size, own.c_str(), room_of(local).c_str(),
                      local->size, own.c_str()) +
               from_arena;
    return is_too_large_for_stack(local) ? "const ptr " + own + " = " + from_arena
                                         : Printer::declare_local(local);
}

string RegionPrinter::checked(const Value *access, const string &address)
{
    auto bounds = interface.bounds_of(access);
    return !bounds || version.tracking == LoopVersion::speculative
               ? address
               : format("checked(c, %s, arguments.kernel_args + %d, %d)", address.c_str(),
                        bounds->second, bounds->first);
}

string RegionPrinter::checked_address(const Value *access)
{
    return checked(access, use(access->args[0]));
}

string RegionPrinter::operand_of(const Value *store)
{
    const Update &update = updates.at(store);
    return update.negated ? "negate(" + use(update.operand) + ")" : use(update.operand);
}

string RegionPrinter::add_to_memory(const Value *store, const string &address, const string &amount)
{
    return format(
        "%s<%s>((%s *)%s, %s);", version.atomic_on_gpu.count(store) ? "update" : "add_in_place",
        cuda_combiner(updates.at(store).combiner).c_str(), cuda_type(store->args[1]->type).c_str(),
        checked(store, address).c_str(), amount.c_str());
}

// There are tags only if the inspector has found that iterations overwrite each other.
string RegionPrinter::overwrite(const Value *store)
{
    string to = checked_address(store), from = use(store->args[1]);
    string yielding =
        store->op == Op::copy
            ? format("overwrite_bytes(%s, %s, %s, %s);", context(), to.c_str(), from.c_str(),
                     use(store->args[2]).c_str())
            : format("overwrite(%s, %s, %s);", context(), to.c_str(),
                     (is_pointer(store->args[1]->type) ? "c.to_host(" + from + ")" : from).c_str());
    return "if (launch.tags) { " + yielding + " } else { " + Printer::statement(store) + " }";
}

string RegionPrinter::speculation_for(const Value *value)
{
    string code;
    for (const Access &access : region.nest->accesses())
        if (const Watch *watch = access.value == value ? interface.watch_on(access) : nullptr;
            watch && !watch->is_claimed)
            code += speculate_on(access, watch->mode, watch->site);
    return code;
}

bool RegionPrinter::is_shared_with_callees(const Value *access) const
{
    return version.tracking == LoopVersion::speculative && region.legality.by_closure &&
           form_shared_with_callees(region.legality.forms, access);
}

string RegionPrinter::statement(const Value *value)
{
    if (is_stop(value))
        return "stop(c, place.number[0]); return;";
    const Legality &legality = region.legality;
    const Form *form = legality.forms.of(value);
    bool is_atomic = form && (version.atomic_on_gpu.count(form->stores[0]) ||
                              (form->must_be_atomic() && is_shared_with_callees(value)));
    if (const Form *tested = legality.forms.with_zero_test(value);
        tested && version.atomic_on_gpu.count(tested->stores[0]))
        return veto_signed_zeros(*tested) + Printer::statement(value);
    if (is_atomic && value != form->load)
        return shared_store(value, *form);
    if (is_atomic)
        return Printer::statement(value) + cas_loop_label(value, form);
    if (form && form->kind == Form::marking && value == form->load && !is_pointer(value->type))
        return format("%s = load_racing<%s>(%s);", name(value).c_str(),
                      cuda_type(value->type).c_str(), checked_address(value).c_str());
    if (legality.class_of(value).kind == StoreClass::overwriting && !version.tracking)
        return overwrite(value);
    return Printer::statement(value);
}

void RegionPrinter::print_opening()
{
    line("const offload_launch &launch = arguments.launch;");
    line("const Context c(launch);");
    line("const Place<1> place = {{launch.first}};"); // for code that serves many points
    if (const Future *future = region.nest->request.awaited)
        line(format("const auto awaited = await_value<%s>(launch, arguments.kernel_args[%d]);",
                    cuda_type(scalar_type(TREE_TYPE(future->value))).c_str(),
                    interface.awaited_arg));
    print_variables();
    for (Value *value : region.nest->loop()->preheader->values) // the start of a range that was cut
        line(Printer::statement(value));
}

// No computed value passes from one lambda to another, so each gets variables of its own.  If it
// captured them, NVRTC's time would grow faster than the square of their number.
void RegionPrinter::open_lambda(const string &head, const string &result)
{
    line("auto " + head + " INLINED " + (result.empty() ? "{" : "-> " + result + " {"));
    for (const Value *value : function.values())
        if (value->type && value->op != Op::phi && region.nest->loop()->contains(value))
            line(cuda_type(value->type) + " " + name(value) + ";");
}

string RegionPrinter::number_point()
{
    if (version.flat.size() < 2 || !mixes_math_errors(function))
        return "";
    string number = "place.number[1]";
    for (size_t k = 2; k < version.flat.size(); k++)
        number = format("(%s) * %s + place.number[%zu]", number.c_str(),
                        fixed(evolution.count(version.flat[k]).trips()).c_str(), k);
    return "c.point = " + number + ";";
}

void RegionPrinter::print_locate(size_t loops)
{
    line("auto locate = [&](u64 point, u64 first, u64 rows) INLINED {");
    line(place_type() + " place = {};");
    vector<size_t> order;
    for (size_t k = loops; k-- > 0;)
        order.insert(version.flat[k] == version.fastest ? order.begin() : order.end(), k);
    for (size_t k : order) {
        Poly trips = evolution.count(version.flat[k]).trips();
        string number = k == order.back() ? "point"
                        : k == 0          ? "split(point, rows)"
                        : trips.as_constant()
                            ? "split(point, " + fixed(trips) + ")"
                            : "split(point, " + fixed(trips) + ", " +
                                  fixed(evolution.apply(OFFLOAD_RECIPROCAL, trips)) + ")";
        line(format("place.number[%zu] = %s%s;", k, k == 0 ? "first + " : "", number.c_str()));
    }
    line("return place; };");
}

// It is aligned to its size, up to 16 bytes, so that one instruction can load it.
void RegionPrinter::print_record(const char *type, const vector<Value *> &members,
                                 const string &extra)
{
    int64_t size = 1;
    string fields;
    for (const Value *member : members) {
        int64_t own = int_size_in_bytes(member->type);
        size = fields.empty() ? own : ROUND_UP(size, own) + own;
        fields += cuda_type(member->type) + " " + name(member) + "; ";
    }
    line(format("struct alignas(%d) %s { %s%s};", 1 << std::min(ceil_log2(size), 4), type,
                fields.c_str(), extra.c_str()));
}

string RegionPrinter::slice_statement(Value *value)
{
    if (value->op != Op::phi)
        return Printer::statement(value);
    const Loop *loop = value->block->loop;
    return name(value) + " = " +
           counter_at(value, use(loop->initial(value)), evolution.progression(value, loop)->step,
                      number_of(loop)) +
           ";";
}

void RegionPrinter::print_fetch(const string &head, const char *type,
                                const vector<Value *> &members)
{
    line("auto " + head + " INLINED {");
    for (Value *value : slice_of(*region.nest, version, members))
        line(slice_statement(value));
    string values;
    for (const Value *member : members)
        values += (values.empty() ? "" : ", ") + use(member);
    line(format("return %s{%s}; };", type, values.c_str()));
}

string RegionPrinter::counter_at(const Value *phi, const string &start, const Poly &step,
                                 const string &number)
{
    if (is_pointer(phi->type))
        return start + " + i64(" + fixed(step) + " * " + number + ")";
    return format("narrow<%s, %d>(u64(%s) + %s * %s)", cuda_type(phi->type).c_str(),
                  TYPE_PRECISION(phi->type), start.c_str(), fixed(step).c_str(), number.c_str());
}

string RegionPrinter::set_counters(const Loop *loop, const string &number)
{
    string code;
    for (Value *phi : loop->header->phis())
        if (is_counter(evolution, phi, loop) && !result_holding(*region.nest, phi))
            code += incoming(phi) + " = " +
                    counter_at(phi, use(loop->initial(phi)), evolution.progression(phi, loop)->step,
                               number) +
                    "; ";
    return code;
}

// A tile's columns are counted from the first one of row 0.
string RegionPrinter::number_of(const Loop *loop) const
{
    const vector<const Loop *> &flat = version.flat;
    if (loop == version.inner_reduction.loop)
        return "trip";
    if (contains(version.inner_reduction.columns, loop))
        return format("(place.number[%zu] - i64(%d) * place.number[%zu])", flat.size() - 1,
                      version.inner_reduction.first_slope, flat.size() - 2);
    return format("place.number[%td]", std::find(flat.begin(), flat.end(), loop) - flat.begin());
}

string RegionPrinter::finish_trip(const Loop *loop)
{
    if (loop == region.nest->loop())
        return "return;";
    string code;
    for (const Value *phi : loop->header->phis())
        code += name(phi) + " = " + incoming(phi) + "; ";
    return code + jump(loop->test, loop->exit);
}

string RegionPrinter::jump(const Block *from, const Block *to)
{
    const Loop *loop = to->loop;
    if (!version.is_numbered(loop) || loop->header != to)
        return Printer::jump(from, to);
    if (loop->contains(from))
        return pass_phis(from, to) + finish_trip(loop);
    return pass_phis(from, to) + set_counters(loop, number_of(loop)) + format("goto b%d;", to->id);
}

string RegionPrinter::branch(const Block *block)
{
    return version.is_numbered(block->loop) && block->loop->test == block
               ? jump(block, block->loop->body)
               : Printer::branch(block);
}

string DeviceSource::add_kernel(Interface &interface, const LoopVersion &version)
{
    const Region &region = interface.region;
    string stem =
        format("%s_line%d_%d", cuda_identifier(name_of(region.nest->request.host_function)).c_str(),
               LOCATION_LINE(region.nest->request.source.location), kernel_count++);
    string name = relocatable ? own_name(stem) : stem;
    KernelCode code = version.inner_reduction.loop
                          ? print_inner_reduction(*this, interface, version)
                      : version.teams.empty() ? PointsPrinter(*this, interface, version).print()
                                              : print_teams(*this, interface, version);
    definitions +=
        format("extern \"C\" __global__ void __launch_bounds__(OFFLOAD_BLOCK_THREADS%s)\n"
               "%s(const __grid_constant__ Arguments<%s_args> arguments)\n{\n",
               code.resident_blocks ? format(", %d", code.resident_blocks).c_str() : "",
               name.c_str(), name.c_str()) +
        code.body + "}\n\n";
    // The runtime passes all the kernel arguments that there could be, so a kernel takes those that
    // it knows of.
    declarations[name] = format("enum { %s_args = %zu };\n", name.c_str(),
                                interface.kernel_args.from_host.size() + 1);
    return name;
}

} // namespace offload
