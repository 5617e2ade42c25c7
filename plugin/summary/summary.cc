// A summary's expressions, accesses and checks.
#include "summary/summary.h"

#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/library.h"

namespace offload {

// Accesses this close are described as one, unless that would spoil a certain write.
enum { MERGE_GAP = 256 };

int KernelArguments::add(int count, tree value)
{
    from_host.push_back(value);
    from_host.resize(from_host.size() + count - 1);
    return (int)from_host.size() - count;
}

int KernelArguments::of_host(tree value)
{
    for (size_t k = 0; k < from_host.size(); k++)
        if (from_host[k] && operand_equal_p(from_host[k], value, 0) && shared.count((int)k))
            return (int)k;
    return *shared.insert(add(int_size_in_bytes(TREE_TYPE(value)) > 8 ? 2 : 1, value)).first;
}

int Summary::operation(offload_operator op, int a, int b, int64_t value)
{
    auto [entry, fresh] = expression_numbers.insert({{op, a, b, value}, (int)expressions.size()});
    if (fresh)
        expressions.push_back({op, a, b, false, value});
    return entry->second;
}

int Summary::index_expression(const Loop *loop)
{
    const Count &count = evolution.count(loop);
    if (!count.known)
        return span(0, INT64_MAX);
    if (loop != outer)
        return operation(OFFLOAD_SPAN, expression(count.first), expression(count.last));
    int iteration = operation(OFFLOAD_ITERATION, expression(count.trips()));
    return count.first == 0 ? iteration
                            : operation(OFFLOAD_ADD, expression(count.first), iteration);
}

int Summary::unknown_expression(const Value *value)
{
    if (value && value->op == Op::subscript)
        return span(0, value->size ? value->size - 1 : INT64_MAX);
    if (!value || !is_integer(value->type) || TYPE_PRECISION(value->type) == 64)
        return span(INT64_MIN, INT64_MAX);
    if (TYPE_PRECISION(value->type) <= 16)
        return span(tree_to_shwi(TYPE_MIN_VALUE(value->type)),
                    tree_to_shwi(TYPE_MAX_VALUE(value->type)));
    return span(TYPE_UNSIGNED(value->type) ? 0 : INT64_MIN, INT64_MAX);
}

int Summary::load_expression(const Poly &address, int64_t size)
{
    int load = operation(OFFLOAD_LOAD, expression(address), OFFLOAD_NONE, size);
    auto base = address.variable_part().as_atom();
    const Value *object =
        base && evolution.atom(*base).kind == Atom::input ? evolution.atom(*base).value : nullptr;
    expressions[load].readable = object && address.constant_term() >= 0 &&
                                 address.constant_term() + size <= object_size(object) &&
                                 !(DECL_P(object_of(object)) && is_global_var(object_of(object)) &&
                                   DECL_WEAK(object_of(object)));
    return load;
}

int Summary::atom_expression(int number)
{
    if (has_atom(number))
        return atom_expressions[number];
    const Atom &atom = evolution.atom(number);
    int result = OFFLOAD_NONE;
    switch (atom.kind) {
    case Atom::input:
        if (atom.value->node) {
            result = operation(OFFLOAD_KERNEL_ARG, OFFLOAD_NONE, OFFLOAD_NONE,
                               kernel_args.of_host(atom.value->node));
        } else {
            int bits = TYPE_PRECISION(atom.value->type);
            result = load_expression(promoted_addresses.at(atom.value),
                                     int_size_in_bytes(atom.value->type));
            if (bits < 64 && !TYPE_UNSIGNED(atom.value->type))
                result = operation(OFFLOAD_WRAP, result, OFFLOAD_NONE, -bits);
        }
        break;
    case Atom::load:
        result = load_expression(atom.a, atom.number);
        break;
    case Atom::index:
        result = index_expression(atom.loop);
        break;
    case Atom::operation:
        result = operation(atom.op, expression(atom.a), expression(atom.b), atom.number);
        break;
    case Atom::unknown:
        result = unknown_expression(atom.value);
        break;
    }
    return atom_expressions[number] = result;
}

int Summary::expression(const Poly &poly)
{
    int sum = OFFLOAD_NONE;
    for (auto term = poly.terms.rbegin(); term != poly.terms.rend(); ++term) {
        int product =
            term->second == 1 && !term->first.empty() ? OFFLOAD_NONE : constant(term->second);
        for (int atom : term->first)
            product = product == OFFLOAD_NONE
                          ? atom_expression(atom)
                          : operation(OFFLOAD_MULTIPLY, product, atom_expression(atom));
        sum = sum == OFFLOAD_NONE ? product : operation(OFFLOAD_ADD, sum, product);
    }
    return sum == OFFLOAD_NONE ? constant(0) : sum;
}

int Summary::validity(const std::set<int> &facts)
{
    int least = OFFLOAD_NONE;
    for (int fact : facts) {
        int value = expression(evolution.fact(fact));
        least = least == OFFLOAD_NONE ? value : operation(OFFLOAD_LESSER, least, value);
    }
    return least;
}

// A loop that the address does not depend on gets an axis too: if it makes no trips, there is no
// access.  Returns what is left of the offset.
Poly Summary::add_axes(const Access &access, offload_access &entry)
{
    Poly rest = access.offset;
    entry.first_axis = (int)axes.size();
    for (const Loop *loop = access.block()->loop; loop; loop = loop->parent) {
        Poly index = evolution.index(loop), stride = rest.coefficient(*index.as_atom());
        if (!is_in_body(loop, access.block()) || !evolution.is_fixed(stride) ||
            (stride == 0 && !index.facts.empty() && loop != outer))
            continue;
        auto axis = evolution.is_from_data(index)
                        ? axis_from_table(access, loop)
                        : offload_axis{expression(stride), expression(index)};
        if (!axis)
            continue;
        axes.push_back(*axis);
        entry.axis_count++;
        rest = rest - stride * index;
    }
    // A host loop's a[(i + 1) % n][0] is still a column, though it need not touch all of it.
    for (int atom : follows_pointers ? std::set<int>() : rest.atoms()) {
        Poly index = Poly::of_atom(atom), stride = rest.coefficient(atom);
        if (evolution.atom(atom).kind != Atom::operation || evolution.is_fixed(index) ||
            evolution.is_from_data(index) || stride == 0 || !evolution.is_fixed(stride))
            continue;
        axes.push_back({expression(stride), expression(index)});
        entry.axis_count++;
        entry.flags &= ~OFFLOAD_CERTAIN;
        rest = rest - stride * index;
    }
    return rest;
}

static bool may_go_backward(const ScalarEvolution &evolution, const Access &access)
{
    bool only_advances = evolution.origins.count(place_of(access.address).base) &&
                         all_of(evolution.origins, [&](const auto &entry) {
                             return entry.second != access.base || entry.first->op != Op::binary ||
                                    as_integer(entry.first->args[1]) >= 0;
                         });
    return any_of((only_advances ? access.offset + access.start : access.offset).terms,
                  [](const auto &term) { return term.second < 0; });
}

int Summary::add_access(const Access &access, unsigned flags)
{
    offload_access entry = {};
    bool direct = evolution.is_fixed(access.start) && access.start.facts.empty();
    entry.flags = flags | (is_library_state(object_of(access.base)) ? OFFLOAD_LIBRARY_STATE : 0);
    entry.base = direct ? expression(access.start) : OFFLOAD_NONE;
    entry.node = entry.table = entry.bounds_arg = OFFLOAD_NONE;
    entry.object_size = object_size(access.base);
    entry.line = LOCATION_LINE(access.value->location);
    entry.offset = entry.width = entry.valid = OFFLOAD_NONE;
    if (direct || !follows_pointers) {
        Poly rest = add_axes(access, entry);
        entry.offset = expression(rest);
        entry.width = expression(access.width);
        entry.valid = validity((rest + access.width).facts);
        int loops = access.block()->loop ? access.block()->loop->depth + 1 : 0;
        if (entry.axis_count != loops)
            entry.flags &= ~OFFLOAD_CERTAIN;
    }
    if (evolution.is_from_data(access.offset + access.width))
        entry.flags = (entry.flags | OFFLOAD_INDIRECT) & ~OFFLOAD_CERTAIN;
    if (may_go_backward(evolution, access) && (!direct || (entry.flags & OFFLOAD_INDIRECT)))
        entry.flags |= OFFLOAD_BACKWARD;
    if (!direct && follows_pointers)
        entry.node = node_of(access.base);
    entry.granule = granule_of(access);
    if (is_atomic(access.value) && access.address == access.value->args[0])
        entry.flags |= OFFLOAD_EXPLICIT |
                       (any_of(evolution.function.values(), orders_memory) ? OFFLOAD_ORDERING : 0);
    entry.depends_on_order = depends_on_order(evolution.function, access.value);
    if (follows_pointers)
        subjects[(int)accesses.size()] = subject_of(evolution, access);
    accesses.push_back(entry);
    names.push_back(access.name);
    return (int)accesses.size() - 1;
}

int Summary::index_of(const Access &access)
{
    if (access.flags & OFFLOAD_CALLEES)
        return callees_access(access.flags);
    std::tuple key = {access.value, access.address, access.flags};
    if (!access_numbers.count(key)) {
        int index = add_access(
            access, access.flags | (passed_loads.count(access.value) ? OFFLOAD_BY_VALUE : 0));
        access_numbers[key] = index;
    }
    return access_numbers[key];
}

// The accesses of a group differ only by constants.
void Summary::add_group(vector<const Access *> group)
{
    auto start = [](const Access *access) { return access->offset.constant_term(); };
    auto end = [&](const Access *access) { return start(access) + *access->width.as_constant(); };
    auto certain = [&](const Access *access) {
        vector<const Block *> blocks; // `if (c) a[i] = x; else a[i] = y;` is certain
        for (const Access *other : group)
            if (start(other) <= start(access) && end(other) >= end(access))
                blocks.push_back(other->block());
        return outer && is_certain(evolution, outer, blocks);
    };
    std::stable_sort(group.begin(), group.end(),
                     [&](const Access *a, const Access *b) { return start(a) < start(b); });
    for (size_t first = 0, last; first < group.size(); first = last) {
        Access merged = *group[first];
        bool all_certain = certain(group[first]);
        int64_t mod_ref = end(group[first]);
        for (last = first + 1; last < group.size(); last++) {
            bool keeps = all_certain && certain(group[last]) && start(group[last]) <= mod_ref;
            if (start(group[last]) > mod_ref + MERGE_GAP ||
                (!keeps && merged.writes() && (all_certain || certain(group[last]))))
                break;
            all_certain = keeps;
            mod_ref = std::max(mod_ref, end(group[last]));
            merged.flags |= group[last]->flags;
            merged.offset = merged.offset.assuming(group[last]->offset.facts);
        }
        merged.width = mod_ref - start(group[first]);
        int index = add_access(merged, merged.flags | (all_certain ? OFFLOAD_CERTAIN : 0));
        accesses[index].granule = granule_of(*group[first]);
        for (size_t k = first; k < last; k++) {
            access_numbers[{group[k]->value, group[k]->address, group[k]->flags}] = index;
            accesses[index].granule = std::min(accesses[index].granule, granule_of(*group[k]));
        }
    }
}

void Summary::add_accesses(const vector<Access> &list)
{
    std::map<std::tuple<Poly, Poly, int, unsigned, bool>, vector<const Access *>> groups;
    vector<std::pair<const Access *, const Access *>> covered; // by a write that came just before
    for (const Access &access : list) {
        if (access.is_local())
            continue;
        auto covers = [&](const Access &write) {
            return write.value->op == Op::store && write.writes() && write.start == access.start &&
                   write.offset == access.offset && write.width == access.width &&
                   all_of(access.offset.facts,
                          [&](int fact) { return write.offset.facts.count(fact); }) &&
                   evolution.is_fixed(access.start) && !evolution.is_from_data(access.offset) &&
                   precedes(write.value, access.value) &&
                   (!write.block()->loop || write.block()->loop->contains(access.value));
        };
        const Loop *loop = access.block()->loop;
        if (auto write = std::find_if(list.begin(), list.end(), covers);
            write != list.end() &&
            (!access.writes() || (access.value->op == Op::store && access.flags == write->flags)))
            covered.emplace_back(&access, &*write);
        else if (access.width.as_constant() && !is_atomic(access.value))
            groups[{access.start, access.offset.variable_part(), loop ? loop->id : 0,
                    access.flags & ~OFFLOAD_POINTERS, loop && is_in_body(loop, access.block())}]
                .push_back(&access);
        else
            access_numbers[{access.value, access.address, access.flags}] = add_access(
                access, access.flags | (outer && is_certain(evolution, outer, {access.block()})
                                            ? OFFLOAD_CERTAIN
                                            : 0));
    }
    for (const auto &[key, group] : groups)
        add_group(group);
    for (auto [later, write] : covered)
        access_numbers[{later->value, later->address, later->flags}] = index_of(*write);
}

static void add_check(vector<offload_check> &checks, offload_check check)
{
    auto same = [&](const offload_check &other) {
        return other.kind == check.kind && other.margin == check.margin &&
               ((other.a == check.a && other.b == check.b) ||
                (check.kind == OFFLOAD_CHECK_DISJOINT && other.a == check.b && other.b == check.a));
    };
    if (!any_of(checks, same))
        checks.push_back(check);
}

vector<offload_check> Summary::checks_for(const Conditions &conditions)
{
    vector<offload_check> checks;
    for (const Poly &poly : conditions.not_negative)
        add_check(checks,
                  {OFFLOAD_CHECK_NOT_NEGATIVE, expression(poly), OFFLOAD_NONE, OFFLOAD_NONE});
    for (const auto &[a, b] : conditions.disjoint)
        add_check(checks, {OFFLOAD_CHECK_DISJOINT, index_of(a), index_of(b), OFFLOAD_NONE});
    for (const auto &[a, b, margin] : conditions.disjoint_or_same)
        add_check(checks,
                  {OFFLOAD_CHECK_DISJOINT_OR_SAME, index_of(a), index_of(b), expression(margin)});
    for (const auto &[table, offsets] : conditions.rows_apart)
        add_check(checks,
                  {OFFLOAD_CHECK_ROWS_APART, expression(table), expression(offsets), OFFLOAD_NONE});
    for (const auto &[call, argument, mod_ref] : conditions.allowances) {
        int node = nodes.at(call) + 1 + (int)argument;
        checks.push_back(
            {OFFLOAD_CHECK_READ_WITHIN, node, constant((int64_t)mod_ref.read), OFFLOAD_NONE});
        checks.push_back({mod_ref.slice ? OFFLOAD_CHECK_SLICED : OFFLOAD_CHECK_WRITTEN_WITHIN, node,
                          constant((int64_t)(mod_ref.slice ? mod_ref.slice : mod_ref.written)),
                          OFFLOAD_NONE});
    }
    for (const Access &access : conditions.readable)
        add_check(checks, {OFFLOAD_CHECK_READABLE, index_of(access), OFFLOAD_NONE, OFFLOAD_NONE});
    if (conditions.callees_only_read)
        add_check(checks,
                  {OFFLOAD_CHECK_CALLEES_ONLY_READ, OFFLOAD_NONE, OFFLOAD_NONE, OFFLOAD_NONE});
    if (conditions.has_calls)
        add_check(checks, {OFFLOAD_CHECK_UNSEEN, OFFLOAD_NONE, OFFLOAD_NONE, OFFLOAD_NONE});
    for (const Access &write : conditions.unseen_by_callees)
        add_check(checks, {OFFLOAD_CHECK_UNSEEN, index_of(write), OFFLOAD_NONE, OFFLOAD_NONE});
    for (const Poly &bytes : conditions.fit_on_stack)
        add_check(checks, {OFFLOAD_CHECK_FITS, expression(bytes), OFFLOAD_NONE, OFFLOAD_NONE});
    return checks;
}

int Summary::callees_access(unsigned flags)
{
    flags |= OFFLOAD_CALLEES;
    for (size_t k = 0; k < accesses.size(); k++)
        if (accesses[k].flags == flags)
            return (int)k;
    if (calls.empty())
        return OFFLOAD_NONE;
    offload_access entry = {};
    entry.flags = flags;
    entry.base = entry.node = entry.table = entry.offset = entry.width = entry.valid =
        entry.bounds_arg = OFFLOAD_NONE;
    entry.line = LOCATION_LINE(calls[0].value->location);
    accesses.push_back(entry);
    names.emplace_back("what a called function touches");
    return (int)accesses.size() - 1;
}

vector<offload_check> Summary::stability_checks(const vector<Access> &list)
{
    vector<offload_check> checks;
    std::set<int> done;
    for (size_t known = -1; known != atom_expressions.size();) { // describing a load may take more
        known = atom_expressions.size();
        for (auto [number, unused] : std::map(atom_expressions)) {
            const Atom &atom = evolution.atom(number);
            if (atom.kind != Atom::load || !done.insert(number).second)
                continue;
            Value *load = atom.value;
            Access read = describe_access(evolution, load, load->args[0], load->size, OFFLOAD_READ);
            // Several loads may share the atom, so the one that stands for them is placed outside
            // all loops.
            Value anywhere = *load;
            Block outside;
            anywhere.block = &outside;
            read.value = &anywhere;
            int index = OFFLOAD_NONE;
            auto require = [&](int other) {
                index = index == OFFLOAD_NONE ? add_access(read, OFFLOAD_READ | OFFLOAD_BY_VALUE)
                                              : index;
                add_check(checks, {OFFLOAD_CHECK_DISJOINT, index, other, OFFLOAD_NONE});
            };
            for (const Access &write : list)
                if (write.writes() && !write.is_local() && may_alias(read, write) &&
                    may_clobber(write.value, load))
                    require(index_of(write));
        }
    }
    return checks;
}

offload_summary Summary::emit(Data &data, const std::function<int(tree)> &function_index)
{
    offload_summary summary = {};
    const Count *count = outer ? &evolution.count(outer) : nullptr;
    summary.trips = count && count->known ? expression(count->trips()) : OFFLOAD_NONE;
    vector<offload_access> named = accesses;
    for (size_t k = 0; follows_pointers && k < named.size(); k++)
        named[k].name = data.text(names[k]);
    Layouts layouts(data);
    for (const auto &[index, subject] : subjects)
        named[index].layout = layouts.of(subject);
    vector<offload_call> records;
    for (const Call &call : calls) {
        tree callee = call.value->node;
        int index = function_index(callee);
        records.push_back(
            {data.text(name_of(callee)),
             data.point(index == OFFLOAD_NONE ? build_fold_addr_expr(callee) : NULL_TREE), index,
             call.first_node, (int)call.value->args.size(), LOCATION_LINE(call.value->location)});
    }
    summary.expressions = data.plain_array(expressions);
    summary.accesses = follows_pointers ? data.array(named) : data.plain_array(named);
    summary.axes = data.plain_array(axes);
    summary.flows = data.plain_array(flows);
    summary.calls = data.array(records);
    summary.expression_count = (int)expressions.size();
    summary.access_count = (int)accesses.size();
    summary.flow_count = (int)flows.size();
    summary.call_count = (int)calls.size();
    summary.node_count = node_count;
    return summary;
}

} // namespace offload
