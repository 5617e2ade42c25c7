// Lifts control flow and scalar statements.
#include "ir/graph.h"
#include "lift/lifter.h"

namespace offload {
namespace {

bool is_ordinary(edge e)
{
    return !(e->flags & EDGE_COMPLEX);
}

string describe_type(tree type)
{
    if (TYPE_MAIN_VARIANT(type) == complex_long_double_type_node)
        return quoted("long double");
    if (VECTOR_TYPE_P(type))
        return "this use of a vector";
    return INTEGRAL_TYPE_P(type) ? "this use of an integer wider than 64 bits"
                                 : "an arithmetic type that a GPU lacks";
}

// Adds the blocks from `block` on if they only lead to a call that does not return.
bool add_dead_end(basic_block block, std::set<basic_block> &members, int depth = 0)
{
    enum { DEEPEST = 8 };
    if (depth > DEEPEST || block->index == EXIT_BLOCK)
        return false;
    for (edge e : block->succs)
        if (is_ordinary(e) && !add_dead_end(e->dest, members, depth + 1))
            return false;
    members.insert(block);
    return true;
}

std::set<basic_block> blocks_of(GccLoop *loop)
{
    basic_block *blocks = get_loop_body(loop);
    std::set<basic_block> members(blocks, blocks + loop->num_nodes);
    free(blocks);
    return members;
}

vector<basic_block> reverse_postorder(basic_block first, const std::set<basic_block> &members)
{
    vector<basic_block> order;
    std::set<basic_block> seen = {first};
    vector<std::pair<basic_block, unsigned>> path = {{first, 0}};
    while (!path.empty()) {
        auto &[block, next] = path.back();
        if (next == EDGE_COUNT(block->succs)) {
            order.push_back(block);
            path.pop_back();
            continue;
        }
        edge e = EDGE_SUCC(block, next++);
        if (is_ordinary(e) && members.count(e->dest) && seen.insert(e->dest).second)
            path.emplace_back(e->dest, 0);
    }
    return {order.rbegin(), order.rend()};
}

} // namespace

edge main_exit(GccLoop *loop)
{
    edge found = nullptr;
    for (edge e : get_loop_exit_edges(loop)) {
        if (!is_ordinary(e) || e->src->loop_father != loop ||
            !dominated_by_p(CDI_DOMINATORS, loop->latch, e->src))
            continue;
        if (!found || dominated_by_p(CDI_DOMINATORS, found->src, e->src))
            found = e;
    }
    return found;
}

bool Lifter::is_dead_end(basic_block block)
{
    std::set<basic_block> blocks;
    return add_dead_end(block, blocks);
}

Lifter::Lifter(Function &function) : function(function)
{
    current = function.entry = function.add_block();
    function.exit = function.add_block();
}

Value *Lifter::emit(Op op, tree type, vector<Value *> args, tree_code code)
{
    Value *value = function.make(op, type, std::move(args));
    value->code = code;
    value->block = current;
    value->location = location;
    current->values.push_back(value);
    return value;
}

Value *Lifter::opaque(tree type, const string &problem, bool writes)
{
    Value *value = emit(Op::opaque, type ? scalar_type(type) : NULL_TREE, {});
    value->problem = problem;
    value->writes_memory = writes;
    return value;
}

Value *Lifter::convert(Value *value, tree type)
{
    if (value->type == type || !value->type)
        return value;
    // Pointers convert to and from 64-bit integers only.
    if (is_pointer(type) != is_pointer(value->type) &&
        TYPE_PRECISION(type) != TYPE_PRECISION(value->type))
        value = convert(value, size_type());
    return emit(Op::convert, type, {value});
}

Value *Lifter::binary(tree_code code, Value *a, Value *b)
{
    return emit(Op::binary, a->type, {a, b}, code);
}

Value *Lifter::compare(tree_code code, Value *a, Value *b)
{
    if (!a->type || !b->type)
        return opaque(boolean_type_node, a->type ? b->problem : a->problem);
    return emit(Op::compare, bool_type(), {a, convert(b, a->type)}, code);
}

Value *Lifter::compare(tree_code code, tree a, tree b)
{
    if (is_split(a) && !VECTOR_TYPE_P(TREE_TYPE(a)))
        return compare_wide(code, parts_of(a), parts_of(b), !TYPE_UNSIGNED(TREE_TYPE(a)));
    Value *left = number(a);
    return compare(code, left, number(b));
}

bool Lifter::is_iteration_variable(tree decl) const
{
    if (!outer || frame->caller)
        return true;
    return source && VAR_P(decl) &&
           (source->variables.count(source_uid(decl)) ||
            (DECL_ARTIFICIAL(decl) && !DECL_NAME(decl) && !TREE_ADDRESSABLE(decl)));
}

Value *Lifter::outside_name(tree name)
{
    tree variable = SSA_NAME_VAR(name), type = scalar_type(TREE_TYPE(name));
    if (SSA_NAME_IS_DEFAULT_DEF(name)) {
        if (!variable || (TREE_CODE(variable) != PARM_DECL &&
                          !(TREE_CODE(variable) == RESULT_DECL && DECL_BY_REFERENCE(variable))))
            return function.undefined(type);
        if (frame->names.count(variable))
            return convert(frame->names[variable], type);
    }
    for (tree copied = name;
         TREE_CODE(copied) == SSA_NAME && gimple_assign_single_p(SSA_NAME_DEF_STMT(copied));) {
        copied = gimple_assign_rhs1(SSA_NAME_DEF_STMT(copied));
        if (is_gimple_min_invariant(copied))
            return operand(copied);
    }
    return function.input(name);
}

Value *Lifter::operand(tree node)
{
    if (TREE_CODE(node) == SSA_NAME && frame->names.count(node))
        return frame->names[node];
    if ((TREE_CODE(node) == REALPART_EXPR || TREE_CODE(node) == IMAGPART_EXPR) &&
        frame->checked.count(TREE_OPERAND(node, 0))) {
        auto [result, overflowed] = frame->checked[TREE_OPERAND(node, 0)];
        return TREE_CODE(node) == REALPART_EXPR ? result : overflowed;
    }
    if (!scalar_type(TREE_TYPE(node)))
        return opaque(NULL_TREE, describe_type(TREE_TYPE(node)));
    if (TREE_CODE(node) == SSA_NAME)
        return outside_name(node);
    if (CONSTANT_CLASS_P(node))
        return function.constant(node);
    if (TREE_CODE(node) == ADDR_EXPR)
        return TREE_CODE(TREE_OPERAND(node, 0)) == ARRAY_REF
                   ? element_address(TREE_OPERAND(node, 0), true)
                   : address_of(TREE_OPERAND(node, 0));
    if (COMPARISON_CLASS_P(node))
        return compare(TREE_CODE(node), TREE_OPERAND(node, 0), TREE_OPERAND(node, 1));
    return load(node);
}

// The arguments are numbers, and so is the result: none is the bits of a _Float16.
Value *Lifter::apply(tree_code code, tree declared, const vector<Value *> &args)
{
    tree type = is_half(declared) ? float_type_node : scalar_type(declared);
    switch (code) {
    CASE_CONVERT:
    case FLOAT_EXPR:
    case FIX_TRUNC_EXPR:
    case PAREN_EXPR:
        return args[0];
    case COND_EXPR:
        return emit(Op::select, type, {args[0], convert(args[1], type), convert(args[2], type)});
    case POINTER_PLUS_EXPR:
        return offset(args[0], args[1]);
    case POINTER_DIFF_EXPR:
        return binary(MINUS_EXPR, convert(args[0], size_type()), convert(args[1], size_type()));
    case NEGATE_EXPR:
    case ABS_EXPR:
    case ABSU_EXPR:
    case BIT_NOT_EXPR:
    case CONJ_EXPR:
        return emit(Op::unary, type, args, code);
    case COMPLEX_EXPR:
    case LSHIFT_EXPR:
    case RSHIFT_EXPR:
    case LROTATE_EXPR:
    case RROTATE_EXPR:
        return emit(Op::binary, type, args, code);
    case PLUS_EXPR:
    case MINUS_EXPR:
    case MULT_EXPR:
    case RDIV_EXPR:
    case TRUNC_DIV_EXPR:
    case EXACT_DIV_EXPR:
    case TRUNC_MOD_EXPR:
    case MIN_EXPR:
    case MAX_EXPR:
    case BIT_AND_EXPR:
    case BIT_IOR_EXPR:
    case BIT_XOR_EXPR:
        if (is_pointer(type) && (code == MIN_EXPR || code == MAX_EXPR))
            return emit(Op::select, type,
                        {compare(code == MIN_EXPR ? LT_EXPR : GT_EXPR, args[0], args[1]), args[0],
                         args[1]});
        type = is_pointer(type) ? size_type() : type;
        return binary(code, convert(args[0], type), convert(args[1], type));
    default:
        return opaque(declared, "the operation " + quoted(get_tree_code_name(code)));
    }
}

Value *Lifter::insert_bits(Value *whole, Value *part, int64_t position)
{
    auto mask = int64_t(UINT64_MAX >> (64 - TYPE_PRECISION(part->type)) << position);
    Value *moved = with(LSHIFT_EXPR, convert(part, whole->type), position);
    return binary(BIT_IOR_EXPR, with(BIT_AND_EXPR, whole, ~mask), with(BIT_AND_EXPR, moved, mask));
}

Value *Lifter::operation(gassign *assignment)
{
    tree_code code = gimple_assign_rhs_code(assignment);
    tree declared = TREE_TYPE(gimple_assign_lhs(assignment)),
         first = gimple_assign_rhs1(assignment);
    if (TREE_CODE_CLASS(code) == tcc_comparison && scalar_type(declared))
        return compare(code, first, gimple_assign_rhs2(assignment));
    if ((CONVERT_EXPR_CODE_P(code) || code == FLOAT_EXPR) && is_split(first) &&
        scalar_type(declared))
        return from_wide(first, declared);
    if (code == BIT_INSERT_EXPR && is_integer(scalar_type(declared)))
        return insert_bits(operand(first), operand(gimple_assign_rhs2(assignment)),
                           tree_to_shwi(gimple_assign_rhs3(assignment)));
    bool is_copy = gimple_assign_single_p(assignment);
    vector<Value *> args;
    for (unsigned k = 1; k < gimple_num_ops(assignment); k++) {
        tree node = gimple_op(assignment, k);
        bool is_wide_count = k == 2 && is_split(node); // of a shift
        args.push_back(is_wide_count ? parts_of(node)[0] : is_copy ? operand(node) : number(node));
        if (!args.back()->type)
            return opaque(declared, args.back()->problem);
    }
    if (!scalar_type(declared))
        return opaque(NULL_TREE, describe_type(declared));
    return is_copy ? args[0] : fitted(apply(code, declared, args), declared);
}

void Lifter::define(tree target, Value *value)
{
    if (!target)
        return;
    tree type = scalar_type(TREE_TYPE(target));
    value = type ? value->type ? convert(value, type) : opaque(type, value->problem) : value;
    value->is_kept |= TREE_CODE(target) == SSA_NAME && SSA_NAME_VAR(target) &&
                      !DECL_ARTIFICIAL(SSA_NAME_VAR(target));
    if (TREE_CODE(target) == SSA_NAME)
        frame->names[target] = value;
    else
        store(target, value);
}

void Lifter::assignment(gassign *assignment)
{
    tree target = gimple_assign_lhs(assignment);
    if (gimple_clobber_p(assignment)) {
        if (TREE_CODE(target) == SSA_NAME)
            define(target, function.undefined(scalar_type(TREE_TYPE(target))));
    } else if (AGGREGATE_TYPE_P(TREE_TYPE(target))) {
        assign_aggregate(target, gimple_assign_rhs1(assignment));
    } else if (!move_wide_integer(assignment) && !assign_parts(assignment)) {
        define(target, operation(assignment));
    }
}

void Lifter::define_unknown_results(gimple *statement)
{
    for (unsigned k = 0; !is_gimple_debug(statement) && k < gimple_num_ops(statement); k++) {
        tree name = gimple_op(statement, k);
        if (name && TREE_CODE(name) == TREE_LIST) // an output of inline assembly
            name = TREE_VALUE(name);
        if (name && TREE_CODE(name) == SSA_NAME && SSA_NAME_DEF_STMT(name) == statement &&
            !frame->names.count(name) && !frame->parts.count(name))
            frame->names[name] = opaque(TREE_TYPE(name), "an unknown value");
    }
}

void Lifter::statement(gimple *statement)
{
    // A library's inline function counts as the line that calls it.
    if (gimple_has_location(statement) && !(frame->caller && DECL_IN_SYSTEM_HEADER(frame->decl)))
        location = gimple_location(statement);
    if (host_memory && (gimple_vuse(statement) || !is_gimple_assign(statement))) {
        host_statement(statement);
        define_unknown_results(statement);
        return;
    }
    if (gimple_has_volatile_ops(statement) && !gimple_clobber_p(statement) &&
        gimple_code(statement) != GIMPLE_ASM)
        opaque(NULL_TREE, "a " + quoted("volatile") + " access", true);
    switch (gimple_code(statement)) {
    case GIMPLE_ASSIGN:
        assignment(as_a<gassign *>(statement));
        break;
    case GIMPLE_CALL:
        call(as_a<gcall *>(statement));
        break;
    case GIMPLE_RETURN:
        leave(as_a<greturn *>(statement));
        break;
    case GIMPLE_COND:
    case GIMPLE_SWITCH:
    case GIMPLE_LABEL:
    case GIMPLE_DEBUG:
    case GIMPLE_PREDICT:
    case GIMPLE_NOP:
        break;
    default:
        opaque(NULL_TREE,
               gimple_code(statement) == GIMPLE_ASM ? "inline assembly"
                                                    : "a computed or non-local jump",
               true);
    }
    define_unknown_results(statement);
}

vector<std::pair<Block *, edge>> Lifter::cases(gswitch *statement)
{
    struct function *owner = DECL_STRUCT_FUNCTION(frame->decl);
    vector<std::pair<Block *, edge>> arms;
    Value *index = operand(gimple_switch_index(statement));
    for (unsigned k = 1; k < gimple_switch_num_labels(statement); k++) {
        tree label = gimple_switch_label(statement, k);
        Value *low = operand(CASE_LOW(label));
        current->test = CASE_HIGH(label)
                            ? binary(BIT_AND_EXPR, compare(GE_EXPR, index, low),
                                     compare(LE_EXPR, index, operand(CASE_HIGH(label))))
                            : compare(EQ_EXPR, index, low);
        Block *taken = function.add_block(), *rest = function.add_block();
        connect(current, taken);
        connect(current, rest);
        arms.emplace_back(taken, gimple_switch_edge(owner, statement, k));
        current = rest;
    }
    arms.emplace_back(current, gimple_switch_default_edge(owner, statement));
    return arms;
}

// Ends a block.  Each edge that leaves it gets an IR block that has no successor yet.
vector<std::pair<Block *, edge>> Lifter::branches(basic_block block)
{
    gimple *last = gsi_stmt(gsi_last_nondebug_bb(block));
    if (auto *choice = safe_dyn_cast<gswitch *>(last))
        return cases(choice);
    vector<std::pair<Block *, edge>> arms;
    if (auto *test = safe_dyn_cast<gcond *>(last)) {
        auto side = [&](tree node) {
            return test == given_test && !frame->caller && node == given_operand
                       ? function.input(node)
                       : number(node);
        };
        tree left = gimple_cond_lhs(test), right = gimple_cond_rhs(test);
        Value *first = is_split(left) ? nullptr : side(left);
        current->test = first ? compare(gimple_cond_code(test), first, side(right))
                              : compare(gimple_cond_code(test), left, right);
        edge if_true, if_false;
        extract_true_false_edges_from_block(block, &if_true, &if_false);
        for (edge e : {if_true, if_false}) {
            arms.emplace_back(function.add_block(), e);
            connect(current, arms.back().first);
        }
        return arms;
    }
    for (edge e : block->succs)
        if (is_ordinary(e) && e->dest->index != EXIT_BLOCK)
            arms.emplace_back(current, e);
    return arms;
}

Parts Lifter::values_of(tree node)
{
    return is_split(node) ? parts_of(node) : Parts{operand(node)};
}

// Lifts the frame's blocks.  Control comes from `current`, as if along `entry`.
void Lifter::body(basic_block first, edge entry)
{
    vector<std::pair<Block *, edge>> arms = {{current, entry}};
    std::map<basic_block, Block *> starts;
    std::map<basic_block, vector<gphi *>> phis;
    for (basic_block block : reverse_postorder(first, frame->members)) {
        current = starts[block] = function.add_block();
        for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at)) {
            tree result = gimple_phi_result(at.phi());
            tree type = TREE_TYPE(result);
            if (virtual_operand_p(result) || !(scalar_type(type) || is_split(result)))
                continue;
            Parts made(is_split(result) ? part_count(type) : 1);
            for (Value *&phi : made) {
                phi = emit(Op::phi, scalar_type(is_split(result) ? part_type(type) : type), {});
                phi->node = SSA_NAME_VAR(result);
                phi->name = name_of(phi->node);
            }
            if (is_split(result))
                frame->parts[result] = made;
            else
                frame->names[result] = made[0];
            phis[block].push_back(at.phi());
        }
        for (gimple *moved : block == glued && !frame->caller ? glue : vector<gimple *>())
            statement(moved);
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            statement(gsi_stmt(at));
        for (auto arm : branches(block))
            arms.push_back(arm);
    }
    for (auto [from, e] : arms) {
        current = from;
        for (gphi *phi : phis[e->dest]) {
            Parts lifted = values_of(gimple_phi_result(phi)), given = incoming_values(phi, e);
            for (size_t k = 0; k < lifted.size(); k++)
                lifted[k]->args.push_back(convert(given[k], lifted[k]->type));
        }
        if (!starts.count(e->dest) && stop_on(e))
            continue;
        if (source && !frame->caller && !starts.count(e->dest) && e != main_exit(outer))
            emit(Op::output, NULL_TREE, {}); // see leaves_by_main_exit
        connect(from, starts.count(e->dest) ? starts[e->dest] : frame->after);
    }
}

void Lifter::region(const LoopRequest &request)
{
    GccLoop *loop = request.host_loop;
    Activation top = {current_function_decl};
    edge exit = main_exit(loop);
    frame = &top;
    outer = loop;
    source = &request.source;
    resumption = request.resumption;
    has_no_team = request.spans_worksharing;
    function.is_region = true;
    location = source->location;
    top.members = blocks_of(loop);
    top.after = function.exit;
    for (edge e : get_loop_exit_edges(loop))
        if (resumption == Resumption::none && e != exit && is_ordinary(e) && is_dead_end(e->dest))
            add_dead_end(e->dest, top.members);
    given_test = exit ? gsi_stmt(gsi_last_nondebug_bb(exit->src)) : nullptr;
    given_operand = request.given_bound;
    if (request.awaited) {
        glued = EDGE_SUCC(exit->src, EDGE_SUCC(exit->src, 0) == exit)->dest;
        glue = glue_for(*request.awaited, loop);
    }
    copy_iterators();
    body(loop->header, loop_preheader_edge(loop));

    current = function.exit;
    if (resumption == Resumption::none)
        emit_outputs(exit);
    else
        prepare_to_resume();
    if (request.takes_one_thread())
        wrap_in_one_trip();
    if (request.shortcut) // its loop has no marker
        function.entry->successors[0]->source = source;
    analyse_graph(function);
}

// for (once = 0; once < 1; once++) <all that has been lifted>
void Lifter::wrap_in_one_trip()
{
    Block *body = std::exchange(function.entry, function.add_block()),
          *latch = std::exchange(function.exit, function.add_block()),
          *header = current = function.add_block();
    Value *once = emit(Op::phi, size_type(), {size(0)});
    header->test = compare(LT_EXPR, once, size(1));
    current = latch;
    once->args.push_back(binary(PLUS_EXPR, once, size(1)));
    connect(function.entry, header);
    connect(latch, header);
    connect(header, body);
    connect(header, function.exit);
}

void Lifter::emit_outputs(edge exit)
{
    for (gphi_iterator at = exit ? gsi_start_phis(exit->dest) : gphi_iterator();
         exit && !gsi_end_p(at); gsi_next(&at)) {
        tree value = PHI_ARG_DEF_FROM_EDGE(at.phi(), exit);
        basic_block home =
            TREE_CODE(value) == SSA_NAME ? gimple_bb(SSA_NAME_DEF_STMT(value)) : nullptr;
        if (!home || virtual_operand_p(value) || !frame->members.count(home))
            continue;
        tree target = gimple_phi_result(at.phi());
        int number = 0;
        for (Value *part : values_of(value))
            emit(Op::output, NULL_TREE, {part})->node =
                is_split(value) ? part_reference(target, number++) : target;
    }
}

void Lifter::whole_function(tree decl)
{
    vector<Value *> parameters;
    auto add = [&](tree type) {
        parameters.push_back(
            function.make(Op::parameter, is_composite(type) ? ptr_type_node : scalar_type(type)));
        parameters.back()->number = (int)parameters.size() - 1;
        parameters.back()->node = type;
    };
    for (tree parameter = DECL_ARGUMENTS(decl); parameter; parameter = DECL_CHAIN(parameter)) {
        add(TREE_TYPE(parameter));
        parameters.back()->name = name_of(parameter);
    }
    if (is_composite(TREE_TYPE(TREE_TYPE(decl))))
        add(TREE_TYPE(TREE_TYPE(decl)));
    location = DECL_SOURCE_LOCATION(decl);
    Value *result = activate(decl, parameters);
    connect(current, function.exit);
    current = function.exit;
    if (result)
        emit(Op::output, NULL_TREE, {result});
    analyse_graph(function);
}

void Lifter::host_loop(GccLoop *loop, const HostMemory &memory)
{
    Activation top = {current_function_decl};
    frame = &top;
    outer = loop;
    host_memory = &memory;
    top.members = blocks_of(loop);
    top.after = function.exit;
    body(loop->header, loop_preheader_edge(loop));
    analyse_graph(function);
}

void lift_region(Function &function, const LoopRequest &request)
{
    Lifter(function).region(request);
}

// Simplifying may remove the main exit and leave another, as in `while (go) { if (c) return; }`.
// So the way out by any other holds an output with no value.
bool leaves_by_main_exit(const Loop *loop)
{
    return loop->test && !loop->has_other_exits && !any_of(loop->exit->values, [](Value *value) {
               return value->op == Op::output && value->args.empty();
           });
}

void lift_function(Function &function, tree decl, Inlining inlining)
{
    Lifter lifter(function);
    lifter.inlining = inlining;
    lifter.whole_function(decl);
}

void lift_host_loop(Function &function, GccLoop *loop, const HostMemory &memory)
{
    Lifter(function).host_loop(loop, memory);
}

} // namespace offload
