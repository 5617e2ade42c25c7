// Each value of the IR gets a variable, and one statement or a few.
#include "codegen/cpu_values.h"

#include <cerrno>

#include "codegen/cpu_primitives.h"
#include "codegen/cpu_vectors.h"
#include "ir/library.h"
#include "lift/lift.h"
#include "schedule/schedule.h"
#include "support/runtime.h"

namespace offload {

tree CpuValues::fixed(const Poly &poly)
{
    return poly.as_constant() ? build_int_cst(size_type(), *poly.as_constant())
                              : kernel_arg(interface.arg_of(poly), size_type());
}

tree CpuValues::use(const Value *value)
{
    if (value->op == Op::constant || value->op == Op::undefined)
        return value->node ? value->node : build_zero_cst(value->type);
    if (value->op == Op::position)
        return build2(PLUS_EXPR, size_type(), iteration, build_one_cst(size_type()));
    if (value->is_heap)
        return null_pointer_node;
    if (auto number = interface.arg_of(value))
        return kernel_arg(*number, value->type);
    tree &held = values[value];
    if (!held && value->op == Op::local) {
        tree storage = variable(build_array_type_nelts(char_type_node, value->size));
        SET_DECL_ALIGN(storage, std::max(value->align, 16U) * BITS_PER_UNIT);
        TREE_ADDRESSABLE(storage) = 1;
        add(assignment(held = variable(ptr_type_node), build_fold_addr_expr(storage)), &prologue);
        if (auto number = interface.negated_size_arg(value))
            make_room_for_array(held, *number, value->align);
    }
    return held ? held : held = variable(value->type);
}

tree CpuValues::truth(const Value *value)
{
    return build2(NE_EXPR, boolean_type_node, use(value), build_zero_cst(value->type));
}

tree CpuValues::incoming_for(const Value *phi)
{
    tree &held = incoming[phi];
    return held ? held : held = variable(phi->type);
}

tree CpuValues::accessed(const Value *access, tree type, tree address)
{
    if (access->align < TYPE_ALIGN_UNIT(type))
        type = build_aligned_type(type, access->align * BITS_PER_UNIT);
    return memory(address, type, 0,
                  access->alias && access->node ? TYPE_MAIN_VARIANT(access->node) : char_type_node);
}

tree CpuValues::call(const Value *value)
{
    vector<tree> args;
    if (is_primitive(value)) {
        for (const Value *arg : value->args)
            args.push_back(use(arg));
        return compute_primitive(value, args);
    }
    tree returned = TREE_TYPE(TREE_TYPE(value->node));
    for (size_t k = 0; k < value->args.size() - is_composite(returned); k++) {
        tree type = value->op == Op::call ? value->argument_types[k] : value->args[k]->type;
        if (value->op == Op::call &&
            has_body(value->node)) // with no prototype, a float is a double
            type = DECL_ARG_TYPE(chain_index((int)k, DECL_ARGUMENTS(value->node)));
        args.push_back(is_composite(type) ? memory(use(value->args[k]), type)
                                          : as_declared(type, use(value->args[k])));
    }
    tree made = build_call_expr_loc_array(LOCATION_LOCUS(location), value->node, (int)args.size(),
                                          args.data());
    return is_composite(returned)
               ? build2(MODIFY_EXPR, returned, memory(use(value->args.back()), returned), made)
           : is_half(returned) ? as_declared(value->type, made)
                               : made;
}

tree CpuValues::control()
{
    return kernel_arg(interface.control_arg(), ptr_type_node);
}

tree CpuValues::track(tree address, tree size, unsigned mode, int site)
{
    return build_call_expr(runtime_decl(Entry::track), 6, control(), address, size,
                           build_int_cst(integer_type_node, mode),
                           build_int_cst(integer_type_node, site), iteration);
}

tree CpuValues::veto()
{
    tree list = alloc_stmt_list();
    add(build_call_expr(builtin_decl_explicit(BUILT_IN_ATOMIC_FETCH_OR_4), 3,
                        fold_build_pointer_plus_hwi(control(), offsetof(offload_control, verdict)),
                        build_int_cst(unsigned_type_node, OFFLOAD_VETO),
                        build_int_cst(integer_type_node, __ATOMIC_RELAXED)),
        &list);
    add(leave(), &list);
    return list;
}

tree CpuValues::expression(const Value *value)
{
    auto arg = [&](size_t k) { return use(value->args[k]); };
    tree type = value->type;
    switch (value->op) {
    case Op::unary:
        return build1(value->code, type, arg(0));
    case Op::binary:
        if (value->args[0]->is_heap)
            return arg(1);
        return build2(value->code, type, arg(0),
                      value->code == POINTER_PLUS_EXPR ? fold_convert(sizetype, arg(1)) : arg(1));
    case Op::compare:
        return build2(value->code, boolean_type_node, arg(0), arg(1));
    case Op::convert:
        // For table[a < b], GCC 12's vectoriser looks through the conversion and indexes by a
        // mask's -1.
        if (value->args[0]->type == bool_type() && is_integer(type))
            return build1(PAREN_EXPR, type, fold_convert(type, arg(0)));
        return is_real(value->args[0]->type) && is_integer(type)
                   ? build1(FIX_TRUNC_EXPR, type, arg(0))
                   : arg(0);
    case Op::bitcast:
        return build1(VIEW_CONVERT_EXPR, type, arg(0));
    case Op::select:
        return build3(COND_EXPR, type, truth(value->args[0]), arg(1), arg(2));
    case Op::load:
        return accessed(value, type, arg(0));
    case Op::library:
        if (auto combiner = extremum_called(value))
            return combine_reals(*combiner, arg(0), arg(1));
        return call(value);
    case Op::call:
        return call(value);
    case Op::track:
        return track(arg(0), arg(1), value->mode, value->number);
    default:
        return arg(0);
    }
}

tree CpuValues::has_own_array_reduction(const Value *store)
{
    return build2(NE_EXPR, boolean_type_node,
                  kernel_arg(*interface.array_reduction_arg(store), size_type()),
                  build_minus_one_cst(size_type()));
}

tree CpuValues::atomic_update(const Update &update, tree address, tree operand)
{
    tree type = update.store->args[1]->type, wide = TREE_TYPE(operand), list = alloc_stmt_list();
    for (int part = 0; part <= is_complex(type); part++) {
        tree item = is_complex(type) ? TREE_TYPE(type) : type;
        tree amount = is_complex(type)
                          ? build1(part ? IMAGPART_EXPR : REALPART_EXPR, TREE_TYPE(wide), operand)
                          : operand;
        tree bits = is_real(item) ? build1(VIEW_CONVERT_EXPR, size_type(),
                                           fold_convert(double_type_node, amount))
                                  : fold_convert(size_type(), amount);
        auto number = [](int n) { return build_int_cst(integer_type_node, n); };
        add(build_call_expr(runtime_decl(Entry::update), 5,
                            fold_build_pointer_plus_hwi(address, part * int_size_in_bytes(item)),
                            number(update.combiner), number(runtime_type(item)),
                            number(runtime_type(TREE_TYPE(amount))), bits),
            &list);
    }
    return list;
}

tree CpuValues::plain_update(const Update &update, tree address, tree operand)
{
    static const tree_code codes[] = {PLUS_EXPR, MULT_EXPR,    LT_EXPR,      GT_EXPR,     LT_EXPR,
                                      GT_EXPR,   BIT_AND_EXPR, BIT_IOR_EXPR, BIT_XOR_EXPR};
    tree type = update.store->args[1]->type, wide = TREE_TYPE(operand);
    tree old = fold_convert(wide, accessed(update.store, type, address));
    tree_code code = codes[update.combiner];
    tree fresh = TREE_CODE_CLASS(code) == tcc_comparison
                     ? combine_reals(update.combiner, save_expr(old), operand)
                     : build2(code, wide, old, operand);
    return assignment(accessed(update.store, type, address), fresh);
}

void CpuValues::write_update(const Update &update)
{
    tree address = use(update.store->args[0]), operand = variable(update.operand->type);
    assign(operand, update.negated ? build1(NEGATE_EXPR, update.operand->type, use(update.operand))
                                   : use(update.operand));
    auto array_reduction = interface.array_reduction_arg(update.store);
    if (!array_reduction) {
        add(atomic_update(update, address, operand));
        return;
    }
    // Through an integer: the copy is another object than the one that the address points to.
    auto as_number = [](tree pointer) { return fold_convert(size_type(), pointer); };
    tree base = use(access_of(*region.nest, update.store).base);
    tree copy = variable(ptr_type_node), moved = variable(ptr_type_node);
    assign(copy, build2(PLUS_EXPR, size_type(), as_number(base),
                        kernel_arg(*array_reduction, size_type())));
    assign(moved, fold_build_pointer_plus(
                      copy, build2(MINUS_EXPR, size_type(), as_number(address), as_number(base))));
    if (has_own_array_reductions)
        add(plain_update(update, moved, operand));
    else
        add_if(has_own_array_reduction(update.store), plain_update(update, moved, operand),
               atomic_update(update, address, operand));
}

//     seen = compare_and_swap(address, old, fresh);
//     if (seen != old) { old = seen; goto <just after the load>; }
void CpuValues::write_cas_loop(const Value *store, const Form &form)
{
    tree type = form.load->type,
         word = build_nonstandard_integer_type(store->size * BITS_PER_UNIT, true);
    auto recast = [&](tree to, tree value) {
        return is_real(type) ? build1(VIEW_CONVERT_EXPR, to, value) : fold_convert(to, value);
    };
    tree builtin = builtin_decl_explicit(
        built_in_function(BUILT_IN_SYNC_VAL_COMPARE_AND_SWAP_1 + exact_log2(store->size)));
    tree expected = variable(word), seen = variable(word), list = alloc_stmt_list();
    assign(expected, recast(word, use(form.load)));
    assign(seen, build_call_expr(builtin, 3, use(store->args[0]), expected,
                                 recast(word, use(store->args[1]))));
    add(assignment(use(form.load), recast(type, seen)), &list);
    add(build1(GOTO_EXPR, void_type_node, cas_loops.at(form.load)), &list);
    add_if(build2(NE_EXPR, boolean_type_node, seen, expected), list);
}

void CpuValues::write_shared(const Value *value, const Form &form)
{
    if (value == form.load) {
        write_plain(value);
        if (form.needs_cas_loop)
            add_label(cas_loops[value] = create_artificial_label(UNKNOWN_LOCATION));
        return;
    }
    for (auto [greater, lesser] : form.at_least)
        add_if(build2(GE_EXPR, boolean_type_node, use(greater), use(lesser)), NULL_TREE, veto());
    if (form.needs_cas_loop)
        write_cas_loop(value, form);
    else
        write_update(region.nest->updates().at(value));
}

void CpuValues::veto_signed_zeros(const Form &form)
{
    tree type = form.load->type, word = build_nonstandard_integer_type(TYPE_PRECISION(type), true);
    tree sign = build_int_cstu(word, uint64_t(1) << (TYPE_PRECISION(type) - 1));
    for (const Value *value : form.signed_zeros) {
        tree bits = build1(VIEW_CONVERT_EXPR, word, fold_convert(type, use(value)));
        add_if(build2(NE_EXPR, boolean_type_node, bits, sign), NULL_TREE, veto());
    }
}

// There are tags only if the inspector has found that iterations overwrite each other.
void CpuValues::write_overwrite(const Value *store)
{
    tree plain = create_artificial_label(UNKNOWN_LOCATION),
         done = create_artificial_label(UNKNOWN_LOCATION);
    tree tags = memory(control(), ptr_type_node, offsetof(offload_control, tags)),
         held = variable(ptr_type_node);
    add(assignment(held, tags), &prologue);
    add_if(build2(EQ_EXPR, boolean_type_node, held, null_pointer_node),
           build1(GOTO_EXPR, void_type_node, plain));
    tree from = use(store->args[1]);
    if (store->op == Op::store) {
        tree copy = variable(store->args[1]->type);
        TREE_ADDRESSABLE(copy) = 1;
        assign(copy, from);
        from = build_fold_addr_expr(copy);
    }
    add(build_call_expr(runtime_decl(Entry::overwrite), 5, control(), use(store->args[0]), from,
                        store->op == Op::store ? build_int_cst(size_type(), store->size)
                                               : use(store->args[2]),
                        iteration));
    add(build1(GOTO_EXPR, void_type_node, done));
    add_label(plain);
    write_plain(store);
    add_label(done);
}

// A string's length is not known here, so only its first byte counts.
void CpuValues::write_audit(const Value *value)
{
    for (const Access &access : region.nest->accesses()) {
        const Watch *watch = access.value == value ? interface.watch_on(access) : nullptr;
        if (!watch || watch->is_claimed)
            continue;
        auto width = access.width.as_constant();
        tree size = width || value->op == Op::library
                        ? build_int_cst(size_type(), width.value_or(1))
                        : use(value->args[2]);
        add(track(use(access.address), size, watch->mode, watch->site));
    }
}

void CpuValues::print(tree words)
{
    add(build_call_expr(runtime_decl(Entry::print), 3,
                        kernel_arg(*interface.output_arg, ptr_type_node), iteration, words));
}

void CpuValues::write_print(const Value *call)
{
    tree words = variable(build_array_type_nelts(size_type(), call->args.size()));
    TREE_ADDRESSABLE(words) = 1;
    for (size_t k = 0, count = 0; k < call->args.size();
         k += call->library->effect(k) == 's' ? 2 : 1)
        assign(memory(build_fold_addr_expr(words), size_type(), 8L * (long)count++),
               use(call->args[k]));
    print(build_fold_addr_expr(words));
}

void CpuValues::write_fault(const Value *fault)
{
    if (is_veto(fault)) {
        add(veto());
        return;
    }
    if (is_stop(fault)) {
        add(build_call_expr(runtime_decl(Entry::stop), 2, control(), iteration));
        add(leave());
        return;
    }
    if (interface.output_arg)
        print(null_pointer_node);
    if (fault->number == OFFLOAD_FAULT_ASSERT && is_mangled(fault->node))
        add(build_call_expr(fault->node, 4, use(fault->args[1]), use(fault->args[2]),
                            use(fault->args[3]), use(fault->args[0])));
    else if (fault->number == OFFLOAD_FAULT_ASSERT)
        add(build_call_expr(fault->node, 4, use(fault->args[0]), use(fault->args[1]),
                            use(fault->args[2]), use(fault->args[3])));
    else
        call_builtin(BUILT_IN_ABORT);
}

static bool is_root(const Value *call)
{
    return startswith(call->library->device_name.c_str(), "sqrt");
}

static tree set_domain_error()
{
    const char name[] = "__errno_location";
    cgraph_node *known = cgraph_node::get_for_asmname(get_identifier(name));
    tree locator =
        known ? known->decl
              : build_fn_decl(name, build_function_type_list(integer_ptr_type_node, NULL_TREE));
    DECL_VISIBILITY_SPECIFIED(locator) = 1;
    return build2(MODIFY_EXPR, integer_type_node, build_simple_mem_ref(build_call_expr(locator, 0)),
                  build_int_cst(integer_type_node, EDOM));
}

// Other math functions set errno themselves, but a square root is one instruction.  Unless its
// error must keep its place among theirs, it is noted in a way that vectorises:
//
//     negative |= bits of (x < 0 ? 1.0 : 0.0);
void CpuValues::write_root_check(const Value *call)
{
    tree type = call->type, zero = build_zero_cst(type);
    tree is_negative = build2(LT_EXPR, boolean_type_node, use(call->args[0]), zero);
    if (any_of(region.nest->function.values(), [](Value *other) {
            return other->op == Op::call || (may_set_errno(other) && !is_root(other));
        })) {
        add_if(is_negative, set_domain_error());
        return;
    }
    tree word = build_nonstandard_integer_type(TYPE_PRECISION(type), true),
         &negative = negative_roots[type];
    if (!negative)
        add(assignment(negative = variable(word), integer_zero_node), &prologue);
    tree mark = variable(type);
    assign(mark, build3(COND_EXPR, type, is_negative, build_one_cst(type), zero));
    assign(negative, build2(BIT_IOR_EXPR, word, negative, build1(VIEW_CONVERT_EXPR, word, mark)));
}

void CpuValues::write_ending()
{
    add_label(ending);
    if (blocks)
        add(build_call_expr(runtime_decl(Entry::release_all), 1, list_of_blocks()));
    for (tree type : {float_type_node, double_type_node})
        if (negative_roots.count(type))
            add_if(build2(NE_EXPR, boolean_type_node, negative_roots[type],
                          build_zero_cst(TREE_TYPE(negative_roots[type]))),
                   set_domain_error());
}

void CpuValues::write_value(const Value *value)
{
    location = value->location != UNKNOWN_LOCATION ? value->location : location;
    const Form *form = region.legality.forms.of(value);
    if (version.tracking == LoopVersion::audit)
        write_audit(value);
    if (may_set_errno(value) && is_root(value))
        write_root_check(value);
    if (const Form *tested = region.legality.forms.with_zero_test(value);
        tested && version.atomic_on_cpu.count(tested->stores[0]))
        veto_signed_zeros(*tested);
    if (form && version.atomic_on_cpu.count(form->stores[0]))
        write_shared(value, *form);
    else if (region.legality.class_of(value).kind == StoreClass::overwriting)
        write_overwrite(value);
    else
        write_plain(value);
}

void CpuValues::write_plain(const Value *value)
{
    auto arg = [&](size_t k) { return use(value->args[k]); };
    if (value->op == Op::phi)
        assign(use(value), incoming_for(value));
    else if (value->op == Op::store)
        assign(accessed(value, value->args[1]->type, arg(0)), arg(1));
    else if (value->op == Op::copy || value->op == Op::fill)
        call_builtin(value->op == Op::copy ? BUILT_IN_MEMMOVE : BUILT_IN_MEMSET, arg(0), arg(1),
                     arg(2));
    else if (value->op == Op::fault)
        write_fault(value);
    else if (manages_heap(value))
        write_heap_call(value);
    else if (is_print(value))
        write_print(value);
    else if (value->type && !interface.arg_of(value))
        assign(use(value), expression(value));
    else if (value->op == Op::call || value->op == Op::library)
        add(call(value));
}

} // namespace offload
