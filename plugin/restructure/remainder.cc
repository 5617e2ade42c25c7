// Splits a loop into a parallel piece and what must run in order, before it or after it.
//
//     for (i...) {                       for (i...) t0[i] = rand();           in order
//         x = f(rand());          =>     for (i...) t1[i] = g(f(t0[i]));      in parallel
//         sum += g(x);                   for (i...) sum += t1[i];             in order
//     }
//
// The seeds are the values that need the order.  One goes first, with what it needs, or last, with
// what needs it: whichever is less work.
#include "analysis/callees.h"
#include "analysis/work.h"
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "ir/sources.h"
#include "ir/supplied.h"
#include "legality/shape.h"
#include "restructure/restructure.h"
#include "transform/transform.h"

namespace offload {
namespace {

enum {
    LEAST_PARALLEL_WORK = 2, // operations, beside loads and addresses
    CROSSING_WORK = 8,       // what a value costs on its way through a temporary
    PAYING_RATIO = 2         // of the parallel work to the rest
};

using Values = std::set<const Value *>;

class Splitter {
public:
    explicit Splitter(std::unique_ptr<Nest> nest)
        : whole(std::move(nest)), function(whole->function), temporaries(*whole, launch)
    {
    }

    Launch split()
    {
        find_seeds();
        if ((head.empty() && tail.empty()) || !settle_tail() || parts_math_errors() ||
            !cross_from_head() || !cross_to_tail() || !make_pieces())
            return {};
        launch.whole = std::move(whole);
        return std::move(launch);
    }

private:
    std::unique_ptr<Nest> whole;
    Function &function;
    Launch launch;
    Temporaries temporaries;
    vector<Value *> head;
    Values in_head, tail;
    std::map<Value *, Value *> from_head;            // each seed's load
    vector<std::pair<Value *, Value *>> to_tail;     // a store and its load
    vector<std::pair<Value *, Value *>> head_stores; // after their seeds

    double work_of(const Values &values) const
    {
        return typical_work(whole->evolution(), whole->loop(),
                            [&](const Value *value) { return values.count(value); });
    }

    // The stores and loads of the same array go with either.
    vector<Value *> sharers_of(const Value *value) const
    {
        vector<Value *> sharers;
        for (const Access &own : whole->accesses())
            for (const Access &other : whole->accesses())
                if (own.value == value && own.writes() && other.start == own.start &&
                    (own.is_local() ||
                     !prove_apart(whole->evolution(), whole->loop(), own, other, Pairs::any)))
                    sharers.push_back(other.value);
        return sharers;
    }

    // All whose outcome, or whether it runs, depends on the roots.
    Values followers_of(vector<Value *> waiting) const
    {
        Users users = find_users(function);
        Values found;
        while (!waiting.empty()) {
            Value *value = waiting.back();
            waiting.pop_back();
            if (!found.insert(value).second)
                continue;
            for (const vector<Value *> &more : {users[value], sharers_of(value)})
                waiting.insert(waiting.end(), more.begin(), more.end());
            for (Block *branch : function.blocks) {
                Controlled controlled =
                    branch->test == value ? controlled_by(branch, branch->loop) : Controlled{};
                for (Block *block : controlled.blocks)
                    waiting.insert(waiting.end(), block->values.begin(), block->values.end());
                Block *join = branch->test != value          ? nullptr
                              : branch == branch->loop->test ? branch->loop->exit
                                                             : controlled.join;
                for (Value *phi : join ? join->phis() : vector<Value *>())
                    waiting.push_back(phi);
                for (Block *block : branch->test == value && !controlled.join ? branch->loop->blocks
                                                                              : vector<Block *>())
                    waiting.insert(waiting.end(), block->values.begin(), block->values.end());
            }
        }
        return found;
    }

    // Each with the stores that make it a recurrence.
    vector<vector<Value *>> recurrences_in_memory() const
    {
        ScalarEvolution &evolution = whole->evolution();
        vector<vector<Value *>> found;
        for (const Access &read : whole->accesses()) {
            vector<Value *> members = {read.value};
            for (const Access &write : whole->accesses()) {
                if (read.value->op != Op::load || !write.writes() || write.is_local() ||
                    write.start != read.start)
                    continue;
                bool is_scalar = evolution.is_fixed(write.offset) && write.offset == read.offset &&
                                 (!whole->updates().count(write.value) ||
                                  !describe_cpu_only(write.value).empty() ||
                                  find_users(function)[read.value].size() > 1);
                if ((is_scalar || (write.block()->loop == whole->loop() &&
                                   certain_distance(evolution, whole->loop(), write, read))) &&
                    find_needs(function, {write.value}).values.count(read.value))
                    members.push_back(write.value);
            }
            if (members.size() > 1)
                found.push_back(members);
        }
        return found;
    }

    void find_seeds()
    {
        vector<vector<Value *>> seeds = recurrences_in_memory();
        for (const Carried &variable :
             classify_carried(function, whole->evolution(), whole->loop())) {
            auto is_scan = [&] {
                auto scan = find_scan(*whole, variable.phi);
                Needed needs = find_needs(function, {whole->loop()->next(variable.phi)});
                return scan && !any_of(needs.branches, [&](const Block *branch) {
                           return contains(sources(branch->test), variable.phi);
                       });
            };
            if (variable.phi->type == long_double_type_node ||
                (variable.role == Role::dependence && !is_scan()))
                seeds.push_back({variable.phi});
        }
        vector<Value *> last;
        for (const vector<Value *> &seed : seeds) {
            Values followers = followers_of(seed);
            bool goes_first = work_of(find_needs(function, seed).values) < work_of(followers);
            (goes_first ? head : last)
                .insert((goes_first ? head : last).end(), seed.begin(), seed.end());
        }
        for (Value *value : function.values())
            if (has_hidden_state(value))
                head.push_back(value);
        for (size_t known = 0; known != head.size();) {
            known = head.size();
            in_head = find_needs(function, head).values;
            for (const vector<Value *> &seed : seeds)
                if (in_head.count(seed[0]) && !contains(head, seed[0]))
                    head.insert(head.end(), seed.begin(), seed.end());
        }
        erase_if(last, [&](Value *seed) { return contains(head, seed); });
        tail = followers_of(last);
    }

    // Output stays in one piece.  Arithmetic that a GPU lacks joins what uses it.
    bool settle_tail()
    {
        vector<Value *> values = function.values();
        if (any_of(tail, is_print))
            std::copy_if(values.begin(), values.end(), std::inserter(tail, tail.end()), is_print);
        Users users = find_users(function);
        for (auto value = values.rbegin(); value != values.rend(); ++value)
            if (!describe_cpu_only(*value).empty() && (*value)->op != Op::library &&
                !has_effect(*value) && !in_head.count(*value) &&
                all_of(users[*value], [&](Value *user) { return tail.count(user); }))
                tail.insert(*value);
        return !any_of(head, [&](Value *seed) { return tail.count(seed); }) &&
               !any_of(in_head, [&](const Value *value) { return tail.count(value); });
    }

    bool parts_math_errors() const
    {
        return mixes_math_errors(function) &&
               (any_of(in_head, may_set_errno) || any_of(tail, may_set_errno));
    }

    // Returns the store and the load.
    std::optional<std::pair<Value *, Value *>> cross(Value *value, const Inserter &at)
    {
        if (!temporaries.can_place(at.where()) || is_pointer(value->type))
            return {};
        tree type =
            is_integer(value->type) && !type_has_mode_precision_p(value->type)
                ? build_nonstandard_integer_type(int_size_in_bytes(value->type) * BITS_PER_UNIT, 1)
                : value->type;
        Value *address = temporaries.place(at, int_size_in_bytes(type));
        Value *store = at.store(address, at.convert(value, type)), *load = at.load(address, type);
        store->align = load->align = TYPE_ALIGN_UNIT(type);
        return std::pair(store, at.convert(load, value->type));
    }

    Inserter just_after(Value *value) const
    {
        return value->block == whole->loop()->header
                   ? Inserter::at_start(function, whole->loop()->body, value->location)
                   : Inserter::after(function, value);
    }

    bool cross_from_head()
    {
        for (Value *seed : head) {
            if (!seed->type)
                continue;
            auto crossing = cross(seed, just_after(seed));
            if (!crossing)
                return false;
            head_stores.emplace_back(seed, crossing->first);
            from_head[seed] = crossing->second;
        }
        return whole->patch([] { return true; });
    }

    // Whether the last piece can as well compute it again.
    bool is_cheap(const Value *value) const
    {
        auto is_given = [&](const Value *given) {
            Value *source = function.value_with(given->id);
            return !source->block || from_head.count(source) ||
                   (source->op == Op::load && (is_temporary(place_of(source->args[0]).base) ||
                                               whole->evolution().fixed_load(source))) ||
                   (source->op == Op::phi && is_header(source->block) &&
                    is_counter(whole->evolution(), source, source->block->loop));
        };
        return all_of(sources(value, [&](const Value *source) { return !is_given(source); }),
                      [&](const Value *source) {
                          return is_given(source) ||
                                 (source->op > Op::phi && source->op < Op::load);
                      });
    }

    // Returns what is to stand for the value in `user`, a block of the last piece.
    Value *bring_to_tail(Value *value, const Block *user)
    {
        const Loop *left = nullptr;
        for (const Loop *loop = value->block->loop; loop && !loop->contains(user);
             loop = loop->parent)
            left = loop;
        if (left && (left->has_other_exits || !left->exit || !dominates(value->block, left->exit)))
            return nullptr;
        auto crossing =
            cross(value, left ? Inserter::at_start(function, left->exit, value->location)
                              : just_after(value));
        if (!crossing)
            return nullptr;
        to_tail.push_back(*crossing);
        whole->patch([] { return true; });
        return crossing->second;
    }

    vector<Value *> roots_of_tail() const
    {
        vector<Value *> roots = function.values();
        erase_if(roots, [&](Value *value) { return !has_effect(value) || !tail.count(value); });
        return roots;
    }

    bool cross_to_tail()
    {
        std::map<std::pair<Value *, const Loop *>, Value *> brought;
        auto bring = [&](Value *&value, const Block *user) {
            if (tail.count(value) || is_cheap(value))
                return true;
            Value *&load = brought[{value, user->loop}];
            if (!load)
                load = bring_to_tail(value, user);
            return load && (value = load);
        };
        for (Value *user : function.values())
            for (size_t k = 0; tail.count(user) && k < user->args.size(); k++)
                if (!bring(user->args[k],
                           user->op == Op::phi ? user->block->predecessors[k] : user->block))
                    return false;
        for (;;) { // the last first, since what it needs may then not be
            Needed needs = find_needs(function, roots_of_tail());
            auto branch =
                std::find_if(function.blocks.rbegin(), function.blocks.rend(), [&](Block *block) {
                    return needs.branches.count(block) && !tail.count(block->test) &&
                           !is_cheap(block->test);
                });
            if (branch == function.blocks.rend())
                return true;
            if (Block *block = *branch; !bring(block->test, block))
                return false;
        }
    }

    // What a piece needs, if these values take the place of those.
    Values needs_with(const vector<Value *> &roots,
                      const std::map<Value *, Value *> &substitutes) const
    {
        std::unique_ptr<Nest> copy = whole->copy(whole->request);
        vector<Value *> own_roots;
        for (const Value *root : roots)
            own_roots.push_back(copy->function.value_with(root->id));
        for (auto [from, to] : substitutes)
            copy->function.replace_uses(copy->function.value_with(from->id),
                                        copy->function.value_with(to->id));
        Values needs;
        for (const Value *value : find_needs(copy->function, own_roots).values)
            needs.insert(function.value_with(value->id));
        return needs;
    }

    struct Part {
        vector<Value *> roots;
        std::map<Value *, Value *> substitutes;
        Values needs = {};
    };

    // The head, the parallel piece and the tail.  Nothing is stored that no later one loads.
    std::array<Part, 3> find_parts() const
    {
        std::array<Part, 3> parts = {Part{{}, {}}, Part{{}, from_head},
                                     Part{roots_of_tail(), from_head}};
        parts[2].needs = needs_with(parts[2].roots, from_head);
        for (auto [store, load] : to_tail) {
            Value *stored =
                store->args[1]->type == load->type ? store->args[1] : store->args[1]->args[0];
            parts[1].substitutes[load] = from_head.count(stored) ? from_head.at(stored) : stored;
            parts[0].substitutes[load] = stored;
            if (parts[2].needs.count(load))
                parts[1].roots.push_back(store);
        }
        for (Value *value : function.values())
            if (has_effect(value) && !tail.count(value) &&
                !(value->op == Op::store && is_temporary(place_of(value->args[0]).base)) &&
                !(value->op < Op::library && place_of(value->args[0]).base->op == Op::local))
                parts[contains(head, value) ||
                              (value->op == Op::output && contains(head, value->args[0]))
                          ? 0
                          : 1]
                    .roots.push_back(value);
        parts[1].needs = needs_with(parts[1].roots, parts[1].substitutes);
        for (auto [seed, store] : head_stores)
            if (Value *load = from_head.at(seed);
                parts[1].needs.count(load) || parts[2].needs.count(load))
                parts[0].roots.push_back(store);
        parts[0].needs = needs_with(parts[0].roots, parts[0].substitutes);
        return parts;
    }

    bool weigh(const std::array<Part, 3> &parts)
    {
        Values computed = parts[1].needs;
        for (const Access &access : whole->accesses())
            for (const Value *source :
                 sources(access.address, [](const Value *v) { return v->op != Op::load; }))
                computed.erase(source);
        for (const Value *value : parts[1].needs)
            if (parts[0].needs.count(value) || parts[2].needs.count(value) ||
                value->op == Op::load ||
                (value->op == Op::store && is_temporary(place_of(value->args[0]).base)))
                computed.erase(value);
        double ordered = work_of(parts[0].needs) + work_of(parts[2].needs);
        if (work_of(parts[1].needs) < PAYING_RATIO * (ordered + CROSSING_WORK))
            launch.flags |= OFFLOAD_MARGINAL;
        return work_of(computed) >= LEAST_PARALLEL_WORK ||
               any_of(computed, [](const Value *value) { return writes_memory(value); });
    }

    bool make_pieces()
    {
        std::array<Part, 3> parts = find_parts();
        launch.flags = OFFLOAD_RESUMES;
        if (!weigh(parts))
            return false;
        std::array<Slice, 3> slices;
        for (size_t k = 0; k < parts.size(); k++) {
            for (const Value *value : parts[k].needs)
                if (value->op == Op::output || value->op < Op::load || value->op >= Op::library ||
                    !is_temporary(place_of(value->args[0]).base))
                    slices[k].insert(value->id);
            for (size_t earlier = 0; earlier < k; earlier++) {
                auto proof = prove_split(*whole, slices[earlier], slices[k]);
                if (!proof)
                    return false;
                whole->required.add(*proof);
            }
            LoopRequest request = whole->request;
            request.is_ordered = k != 1;
            if (parts[k].roots.empty())
                continue;
            launch.pieces.push_back(plan_piece(
                slice_of_copy(*whole, request, parts[k].roots, {}, parts[k].substitutes)));
            if (!launch.pieces.back())
                return false;
        }
        return true;
    }
};

} // namespace

LoopRequest for_remainder(LoopRequest request)
{
    request.resumption = Resumption::counted;
    request.may_inspect = false;
    request.may_need_cpu = true;
    return request;
}

Launch split_off_remainder(const LoopRequest &request)
{
    return split_off_remainder(lift_nest(for_remainder(request)).value);
}

Launch split_off_remainder(std::unique_ptr<Nest> whole)
{
    if (!whole || find_unsupported(whole->function, true) || check_shape(*whole) ||
        any_of(whole->function.values(),
               [](Value *value) {
                   return value->op == Op::call || value->op == Op::fault || manages_heap(value) ||
                          is_atomic(value) || value->library == reserve_function();
               }) ||
        any_of(whole->accesses(), [&](const Access &access) {
            return !access.is_local() && (access.flags & OFFLOAD_POINTERS);
        }))
        return {};
    whole->required.add_facts(whole->evolution(), whole->evolution().count(whole->loop()).trips());
    return Splitter(std::move(whole)).split();
}

} // namespace offload
