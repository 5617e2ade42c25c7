// Lifts calls: into operations, library calls, inlined bodies, or calls that stay.
#include "ir/library.h"
#include "lift/lifter.h"
#include "offload_openmp_abi.h"
#include "support/runtime.h"

namespace offload {
namespace {

// Statements that a region may take in from its callees.  Further calls stay calls.  A function
// gets fewer, since a file may have many, each of which calls all the others.
enum { REGION_INLINE_BUDGET = 10000, FUNCTION_INLINE_BUDGET = 1000 };

// What GCC puts around an operation on an _Atomic double.  Regions keep no exception flags.
bool touches_only_fp_flags(const string &name)
{
    static const std::set<string> names = {"ia32_fnstenv",          "ia32_fldenv",  "ia32_fnstsw",
                                           "ia32_fnclex",           "ia32_stmxcsr", "ia32_ldmxcsr",
                                           "__atomic_feraiseexcept"};
    return names.count(name);
}

// The C library's headers turn some of what users write into calls of their own.
string describe_library_call(const string &name)
{
    if (name.find("__throw_") != string::npos || name == "__cxa_throw" ||
        name == "__cxa_allocate_exception")
        return "throwing an exception";
    return name == "__errno_location" ? quoted("errno") : "the call to " + quoted(name);
}

// Whether an inlined function makes the call at most once.  What alloca returns is then like a
// variable-length array.
bool is_made_once(gcall *call, const Activation &frame)
{
    basic_block block = gimple_bb(call);
    std::set<basic_block> seen;
    for (vector<basic_block> waiting = {block}; !waiting.empty();) {
        basic_block from = waiting.back();
        waiting.pop_back();
        for (edge e : from->succs)
            if (seen.insert(e->dest).second)
                waiting.push_back(e->dest);
    }
    return frame.caller && !seen.count(block);
}

// No larger than its call.
bool is_small(tree function)
{
    enum { MOST_STATEMENTS = 12 };
    int statements = 0;
    basic_block block;
    FOR_EACH_BB_FN(block, DECL_STRUCT_FUNCTION(function))
        for (gimple_stmt_iterator at = gsi_start_nondebug_bb(block); !gsi_end_p(at);
             gsi_next_nondebug(&at))
            if (++statements > MOST_STATEMENTS)
                return false;
    return true;
}

// The variable or member that a call's first argument points to.
string name_of_object(const gcall *call)
{
    tree object = gimple_call_num_args(call) ? gimple_call_arg(call, 0) : NULL_TREE;
    while (object && TREE_CODE(object) == SSA_NAME) {
        gimple *definition = SSA_NAME_DEF_STMT(object);
        object = !SSA_NAME_VAR(object) && gimple_assign_single_p(definition)
                     ? gimple_assign_rhs1(definition)
                     : SSA_NAME_VAR(object);
    }
    return object ? name_of_reference(TREE_CODE(object) == ADDR_EXPR ? TREE_OPERAND(object, 0)
                                                                     : object)
                  : "";
}

vector<tree> parameter_types(gcall *statement, tree callee)
{
    vector<tree> types;
    if (has_body(callee))
        for (tree parameter = DECL_ARGUMENTS(callee); parameter; parameter = DECL_CHAIN(parameter))
            types.push_back(TREE_TYPE(parameter));
    else
        for (unsigned k = 0; k < gimple_call_num_args(statement); k++) {
            // GIMPLE drops conversions between pointers, so only the prototype tells what one
            // points to.
            tree given = TREE_TYPE(gimple_call_arg(statement, k)),
                 declared = type_argument_type(TREE_TYPE(callee), k + 1);
            types.push_back(is_pointer(given) && is_pointer(declared) ? declared : given);
        }
    return types;
}

} // namespace

// What GCC makes of an `omp atomic` that has no operation of its own.
void Lifter::compare_and_swap(gcall *statement)
{
    auto arg = [&](unsigned k) { return operand(gimple_call_arg(statement, k)); };
    Value *expected = arg(1);
    if (!expected->type) {
        opaque(NULL_TREE, expected->problem, true);
        return;
    }
    tree builtin = builtin_decl_explicit(built_in_function(
        BUILT_IN_SYNC_VAL_COMPARE_AND_SWAP_1 + exact_log2(int_size_in_bytes(expected->type))));
    Value *old = emit(Op::library, expected->type, {arg(0), expected, arg(2)});
    old->library = find_library_function(library_name(builtin));
    old->node = builtin;
    if (tree target = gimple_call_lhs(statement)) {
        Value *succeeded = convert(compare(EQ_EXPR, old, expected), old->type);
        frame->checked[target] = {old, succeeded};
        frame->names[target] = old; // only its parts are ever used
    }
}

void Lifter::internal_call(gcall *statement)
{
    tree target = gimple_call_lhs(statement);
    auto arg = [&](unsigned k) { return operand(gimple_call_arg(statement, k)); };
    switch (internal_fn code = gimple_call_internal_fn(statement)) {
    case IFN_ASAN_MARK:
    case IFN_UBSAN_NULL:
    case IFN_UBSAN_BOUNDS:
    case IFN_UBSAN_PTR:
    case IFN_UBSAN_OBJECT_SIZE:
    case IFN_ASAN_POISON_USE:
    case IFN_FALLTHROUGH:
        break;
    case IFN_ASAN_POISON:
    case IFN_DEFERRED_INIT:
        if (target && TREE_CODE(target) == SSA_NAME && is_split(target))
            define_parts(target,
                         Parts(part_count(TREE_TYPE(target)),
                               function.undefined(scalar_type(part_type(TREE_TYPE(target))))));
        else if (target && TREE_CODE(target) == SSA_NAME)
            define(target, function.undefined(scalar_type(TREE_TYPE(target))));
        break;
    case IFN_VEC_CONVERT:
        convert_vector(statement);
        break;
    case IFN_ANNOTATE:
    case IFN_BUILTIN_EXPECT:
        define(target, arg(0));
        break;
    case IFN_UBSAN_CHECK_ADD:
    case IFN_UBSAN_CHECK_SUB:
    case IFN_UBSAN_CHECK_MUL:
        define(target, binary(code == IFN_UBSAN_CHECK_ADD   ? PLUS_EXPR
                              : code == IFN_UBSAN_CHECK_SUB ? MINUS_EXPR
                                                            : MULT_EXPR,
                              arg(0), arg(1)));
        break;
    case IFN_ATOMIC_COMPARE_EXCHANGE:
        compare_and_swap(statement);
        break;
    case IFN_ADD_OVERFLOW:
    case IFN_SUB_OVERFLOW:
    case IFN_MUL_OVERFLOW:
        if (checked_arithmetic(statement))
            break;
        gcc_fallthrough();
    default:
        Value *value = opaque(target ? TREE_TYPE(target) : NULL_TREE,
                              "the built-in operation " + quoted(internal_fn_name(code)),
                              gimple_vdef(statement));
        define(target, value);
    }
}

// The iterations are kept from each other by the proofs, and the runtime sees that no other thread
// is about.
bool Lifter::exclude_others()
{
    if (!source || source->is_vouched_for() || !(options.openmp || options.openacc))
        return false;
    function.exclusion = location;
    return true;
}

// Library functions that are operations of the IR.
bool Lifter::intrinsic(gcall *statement, const string &name)
{
    tree target = gimple_call_lhs(statement);
    unsigned count = gimple_call_num_args(statement);
    auto arg = [&](unsigned k) { return operand(gimple_call_arg(statement, k)); };
    if ((name == "memcpy" || name == "memmove" || name == "memset") && count >= 3) {
        Value *to = arg(0);
        emit(name == "memset" ? Op::fill : Op::copy, NULL_TREE,
             {to, arg(1), convert(arg(2), size_type())})
            ->moves_pointers = true;
        define(target, to);
    } else if ((name == "abs" || name == "labs" || name == "llabs" || name == "imaxabs") &&
               count == 1) {
        define(target, emit(Op::unary, arg(0)->type, {arg(0)}, ABS_EXPR));
    } else if (name == "expect" || name == "expect_with_probability" || name == "assume_aligned") {
        define(target, arg(0));
    } else if (name == "constant_p" || touches_only_fp_flags(name)) {
        define(target, size(0));
    } else if (name == "object_size" || name == "dynamic_object_size") {
        define(target, size(-1));
    } else if ((name == "__assert_fail" || name == "std::__glibcxx_assert_fail") && count == 4 &&
               gimple_call_fndecl(statement)) {
        // The condition, the file, the line and the function.  libstdc++ has the first last.
        unsigned first = name == "__assert_fail" ? 0 : 3;
        Value *fault =
            emit(Op::fault, NULL_TREE,
                 {arg(first), arg((first + 1) % 4), arg((first + 2) % 4), arg((first + 3) % 4)});
        fault->number = OFFLOAD_FAULT_ASSERT;
        fault->node = gimple_call_fndecl(statement);
    } else if (gimple_alloca_call_p(statement) &&
               (gimple_call_alloca_for_var_p(statement) || is_made_once(statement, *frame))) {
        Value *array = make_local(build_array_type_nelts(char_type_node, OFFLOAD_LARGEST_VLA), "");
        array->align = BIGGEST_ALIGNMENT / BITS_PER_UNIT;
        emit(Op::library, NULL_TREE, {arg(0), array})->library = reserve_function();
        define(target, array);
    } else if (name == "stack_save" || name == "stack_restore") {
        define(target, size(0));
    } else if (starts_with(name, "GOMP_critical_") || starts_with(name, "GOMP_atomic_")) {
        return exclude_others();
    } else if (name == "abort" || name == "trap") {
        emit(Op::fault, NULL_TREE, {})->number = OFFLOAD_FAULT_ABORT;
    } else {
        return name == "unreachable" || name == "prefetch" || name == "__atomic_signal_fence" ||
               starts_with(name, "__ubsan_");
    }
    return true;
}

void Lifter::library_call(gcall *statement, tree callee, const LibraryFunction *library)
{
    tree target = gimple_call_lhs(statement);
    vector<Value *> args;
    for (unsigned k = 0; k < gimple_call_num_args(statement); k++) {
        args.push_back(number(gimple_call_arg(statement, k)));
        if (!args.back()->type) {
            define(target, opaque(NULL_TREE, args.back()->problem, library->writes()));
            return;
        }
        // GIMPLE passes what is narrower than an int as an int.
        if (tree type = type_argument_type(gimple_call_fntype(statement), k + 1); is_integer(type))
            args.back() = convert(args.back(), scalar_type(type));
    }
    Value *value = emit(Op::library, scalar_type(gimple_call_return_type(statement)), args);
    value->library = library;
    value->node = callee;
    define(target, value);
}

void Lifter::leave(greturn *statement)
{
    tree value = gimple_return_retval(statement), type = TREE_TYPE(TREE_TYPE(frame->decl));
    if (value && frame->result_address && !DECL_BY_REFERENCE(DECL_RESULT(frame->decl)))
        copy_aggregate(frame->result_address, address_of(value), type, {value});
    else if (scalar_type(type))
        frame->returned.push_back(value ? convert(operand(value), scalar_type(type))
                                        : function.undefined(scalar_type(type)));
    connect(current, frame->after);
}

// Lifts a function's body at the current point.  Returns its value, if that is a scalar.
Value *Lifter::activate(tree callee, const vector<Value *> &args, const string &object)
{
    struct function *code = DECL_STRUCT_FUNCTION(callee);
    tree type = TREE_TYPE(TREE_TYPE(callee));
    Activation inner = {callee, frame};
    frame = &inner;
    inner.object = object;
    inner.after = function.add_block();
    inner.result_address = is_composite(type) ? args.back() : nullptr;
    if (DECL_BY_REFERENCE(DECL_RESULT(callee)))
        inner.names[DECL_RESULT(callee)] = args.back();
    auto arg = args.begin();
    for (tree parameter = DECL_ARGUMENTS(callee); parameter;
         parameter = DECL_CHAIN(parameter), ++arg) {
        if (has_parts(TREE_TYPE(parameter)) && is_gimple_reg(parameter))
            inner.parts[parameter] = access_parts(*arg, TREE_TYPE(parameter), NULL_TREE);
        else if (is_composite(TREE_TYPE(parameter)))
            inner.locals[parameter] = *arg; // the caller's copy
        else if (is_gimple_reg(parameter))
            inner.names[parameter] = *arg;
        else
            store(parameter, *arg);
    }
    basic_block block;
    FOR_EACH_BB_FN(block, code) {
        inner.members.insert(block);
        for (gimple_stmt_iterator at = gsi_start_nondebug_bb(block); !gsi_end_p(at);
             gsi_next_nondebug(&at))
            inlined_statements++;
    }
    edge entry = single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(code));
    body(entry->dest, entry);
    frame = inner.caller;
    current = inner.after;
    return scalar_type(type) ? emit(Op::phi, scalar_type(type), inner.returned) : nullptr;
}

bool Lifter::can_inline(tree callee) const
{
    for (const Activation *active = frame; active; active = active->caller)
        if (active->decl == callee)
            return false;
    if (inlining == Inlining::small_callees && has_body(callee) && !DECL_EXTERNAL(callee) &&
        !is_small(callee))
        return false;
    int budget = function.is_region ? REGION_INLINE_BUDGET : FUNCTION_INLINE_BUDGET;
    return has_body(callee) && (inlined_statements < budget || DECL_EXTERNAL(callee));
}

// Scalars as they are; for an aggregate, the address of a copy.
vector<Value *> Lifter::arguments(gcall *statement, tree callee)
{
    vector<Value *> args;
    for (tree type : parameter_types(statement, callee)) {
        tree given = gimple_call_arg(statement, args.size());
        if (is_composite(type)) {
            args.push_back(make_local(type, ""));
            copy_aggregate(args.back(), address_of(given), type, {given});
        } else {
            args.push_back(scalar_type(type) ? convert(operand(given), scalar_type(type))
                                             : operand(given));
        }
    }
    return args;
}

Value *Lifter::invoke(tree callee, const vector<Value *> &args, const vector<tree> &types,
                      const string &object)
{
    if (can_inline(callee)) {
        location_t here = location;
        int calls_before = calls_made;
        Value *result = activate(callee, args,
                                 !DECL_IN_SYSTEM_HEADER(callee) ? ""
                                 : frame->object.empty()        ? object
                                                                : frame->object);
        for (Value *arg : args) // a parameter holds it while the callee makes its own calls
            arg->is_kept |= calls_made > calls_before;
        location = here;
        return result;
    }
    Value *result = emit(Op::call, scalar_type(TREE_TYPE(TREE_TYPE(callee))), args);
    result->node = callee;
    result->argument_types = types;
    calls_made++;
    return result;
}

void Lifter::own_call(gcall *statement, tree callee)
{
    tree target = gimple_call_lhs(statement), type = TREE_TYPE(TREE_TYPE(callee));
    vector<tree> types = parameter_types(statement, callee);
    bool fits = !stdarg_p(TREE_TYPE(callee)) && !DECL_STATIC_CHAIN(callee) &&
                types.size() == gimple_call_num_args(statement) &&
                (VOID_TYPE_P(type) || scalar_type(type) ||
                 (is_composite(type) && int_size_in_bytes(type) >= 0));
    for (size_t k = 0; fits && k < types.size(); k++)
        fits = is_composite(types[k])
                   ? is_composite(TREE_TYPE(gimple_call_arg(statement, k))) &&
                         int_size_in_bytes(types[k]) >= 0
                   : scalar_type(types[k]) && scalar_type(TREE_TYPE(gimple_call_arg(statement, k)));
    if (!fits) {
        opaque(NULL_TREE,
               "the call to " + quoted(name_of(callee)) +
                   ", which is nested, variadic or takes a type that a GPU lacks,",
               true);
        return;
    }
    if (!has_body(callee) && !prototype_p(TREE_TYPE(callee)) && !types.empty()) {
        opaque(NULL_TREE, "the call to " + quoted(name_of(callee)) + ", which has no prototype,",
               true);
        return;
    }
    // An object with a constructor or destructor of its own is made in place.
    bool is_in_place = TREE_ADDRESSABLE(type);
    if (is_in_place && !(target && can_inline(callee))) {
        opaque(NULL_TREE,
               "the call to " + quoted(name_of(callee)) + ", which constructs its result,", true);
        return;
    }
    vector<Value *> args = arguments(statement, callee);
    if (is_composite(type))
        args.push_back(is_in_place ? address_of(target) : make_local(type, ""));
    Value *result = invoke(callee, args, types, name_of_object(statement));
    if (target && has_parts(type))
        define_parts(target, access_parts(args.back(), type, NULL_TREE));
    else if (target && is_composite(type) && !is_in_place)
        copy_aggregate(address_of(target), args.back(), type, {target});
    else if (result)
        define(target, result);
}

void Lifter::call(gcall *statement)
{
    if (is_marker_call(statement)) {
        if (marked_loop(statement))
            current->source = marked_loop(statement);
        if (auto question = question_of(statement))
            define(gimple_call_lhs(statement),
                   size(question == Question::is_in_region ||
                        (question == Question::excludes_others && exclude_others())));
        return;
    }
    if (gimple_call_internal_p(statement)) {
        internal_call(statement);
        return;
    }
    if (tree callee = gimple_call_fndecl(statement))
        direct_call(statement, callee);
    else if (TREE_CODE(gimple_call_fn(statement)) == OBJ_TYPE_REF)
        opaque(NULL_TREE, "a call to a virtual function", true);
    else
        indirect_call(statement);
}

void Lifter::direct_call(gcall *statement, tree callee)
{
    if (cgraph_node *node = cgraph_node::get(callee); node && node->alias && node->analyzed)
        callee = node->ultimate_alias_target()->decl;
    string name = library_name(callee);
    if (has_no_team && callee == runtime_decl(Entry::offer_loop))
        return define(gimple_call_lhs(statement),
                      function.integer(scalar_type(integer_type_node), OFFLOAD_ROLE_TAKE));
    if (has_no_team && (callee == runtime_decl(Entry::end_offer) || name == "GOMP_barrier"))
        return;
    if (!is_system_function(callee) || (is_mangled(callee) && has_body(callee)))
        own_call(statement, callee);
    else if (intrinsic(statement, name) || print(statement, name) ||
             character_function(statement, name) || random_function(statement, name) ||
             sorting_function(statement, name) || allocation_function(statement, name))
        return;
    else if (const LibraryFunction *library = find_library_function(name))
        library_call(statement, callee, library);
    else
        opaque(NULL_TREE, describe_library_call(name), true);
}

} // namespace offload
