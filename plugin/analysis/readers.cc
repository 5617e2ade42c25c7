// Walks on from a region's exit, into the functions that are called and out to those that call.
//
// An array is known by its name: the variable that is the array or that points to it, or else the
// SSA name from which its addresses derive.
#include "analysis/readers.h"

#include "ir/alias.h"
#include "lift/lift.h"

namespace offload {
namespace {

enum { FARTHEST_CALL = 2 }; // levels of calls that are followed

tree array_at(tree reference);

tree array_of(tree pointer)
{
    if (TREE_CODE(pointer) == ADDR_EXPR)
        return array_at(TREE_OPERAND(pointer, 0));
    if (TREE_CODE(pointer) != SSA_NAME)
        return pointer;
    if (SSA_NAME_IS_DEFAULT_DEF(pointer) && SSA_NAME_VAR(pointer))
        return SSA_NAME_VAR(pointer);
    auto *assignment = dyn_cast<gassign *>(SSA_NAME_DEF_STMT(pointer));
    tree from = assignment ? gimple_assign_rhs1(assignment) : NULL_TREE;
    bool derived = from && POINTER_TYPE_P(TREE_TYPE(from)) &&
                   (DECL_P(from) || TREE_CODE(from) == SSA_NAME || TREE_CODE(from) == ADDR_EXPR);
    return derived ? array_of(from) : pointer;
}

tree array_at(tree reference)
{
    tree base = get_base_address(reference);
    return base && TREE_CODE(base) == MEM_REF ? array_of(TREE_OPERAND(base, 0)) : base;
}

tree parameter_number(tree function, unsigned number)
{
    return chain_index((int)number, DECL_ARGUMENTS(function));
}

// GCC's own test needs a current function.
bool is_in(const GccLoop *loop, const_basic_block block)
{
    return block->loop_father == loop || flow_loop_nested_p(loop, block->loop_father);
}

struct Walk {
    tree function, array;
    GccLoop *home; // reads in this loop and those around it are of single elements
    int depth;
    bool returns; // to callers that are not known yet
};

class ReaderSearch {
public:
    int reads = 0; // paths that end in one
    bool region_runs = false;

    void walk(const Walk &how, basic_block block, gimple_stmt_iterator at)
    {
        for (; !gsi_end_p(at); gsi_next(&at))
            if (ends_path(how, gsi_stmt(at)))
                return;
        // A loop that reads the array is taken to run, so the path around it does not count.
        int reads_before = reads;
        for (bool stays : {true, false})
            for (edge e : block->succs)
                if (is_in(block->loop_father, e->dest) == stays && (stays || reads == reads_before))
                    follow(how, e);
    }

private:
    std::set<std::pair<basic_block, tree>> seen;
    std::set<const gimple *> launchers; // the calls that led to the region

    void follow(const Walk &how, edge e)
    {
        if (e->dest->index == EXIT_BLOCK)
            walk_callers(how);
        else if (!region_runs && seen.emplace(e->dest, how.array).second)
            walk(how, e->dest, gsi_start_bb(e->dest));
    }

    bool ends_path(const Walk &how, gimple *statement)
    {
        const SourceLoop *source = marked_loop(statement);
        if (source || launchers.count(statement))
            return region_runs = true;
        if (auto *call = dyn_cast<gcall *>(statement))
            return call_reads(how, call);
        GccLoop *loop = gimple_bb(statement)->loop_father;
        bool sweeps = loop && loop != how.home && !flow_loop_nested_p(loop, how.home);
        if (!sweeps || !gimple_assign_load_p(statement) || DECL_P(gimple_assign_rhs1(statement)) ||
            array_at(gimple_assign_rhs1(statement)) != how.array)
            return false;
        reads++;
        return true;
    }

    bool call_reads(const Walk &how, gcall *call)
    {
        tree callee = gimple_call_fndecl(call), passed_as = NULL_TREE;
        if (!callee)
            return false;
        if (!has_body(callee)) {
            string name = name_of(callee);
            bool is_read =
                name == "offload_sync" ||
                ((name == "fwrite" || name == "offload_sync_range") &&
                 gimple_call_num_args(call) > 0 && array_of(gimple_call_arg(call, 0)) == how.array);
            reads += is_read;
            return is_read;
        }
        for (unsigned k = 0; k < gimple_call_num_args(call); k++)
            if (array_of(gimple_call_arg(call, k)) == how.array)
                passed_as = parameter_number(callee, k);
        function *code = DECL_STRUCT_FUNCTION(callee);
        if (how.depth == FARTHEST_CALL || !code || !code->cfg)
            return false;
        int reads_before = reads;
        basic_block entry = ENTRY_BLOCK_PTR_FOR_FN(code);
        walk({callee, passed_as ? passed_as : how.array, entry->loop_father, how.depth + 1, false},
             entry, gsi_none());
        return reads > reads_before;
    }

    void walk_callers(const Walk &how)
    {
        if (!how.returns || how.depth == FARTHEST_CALL)
            return;
        for (cgraph_edge *e = cgraph_node::get(how.function)->callers; e; e = e->next_caller) {
            gcall *call = e->call_stmt;
            if (!call || !launchers.insert(call).second)
                continue;
            tree array = how.array;
            for (unsigned k = 0; k < gimple_call_num_args(call); k++)
                if (parameter_number(how.function, k) == how.array)
                    array = array_of(gimple_call_arg(call, k));
            gimple_stmt_iterator at = gsi_for_stmt(call);
            gsi_next(&at);
            walk({e->caller->decl, array, gimple_bb(call)->loop_father, how.depth + 1, true},
                 gimple_bb(call), at);
        }
    }
};

} // namespace

bool host_reads_next(const Nest &nest, const Access &access)
{
    const Value *base = access.base;
    tree array = base->op == Op::load                  ? object_of(place_of(base->args[0]).base)
                 : base->op == Op::input && base->node ? array_of(base->node)
                                                       : NULL_TREE;
    if (!array)
        return false;
    ReaderSearch search;
    Walk how = {nest.request.host_function, array, loop_outer(nest.request.host_loop), 0, true};
    basic_block block;
    FOR_EACH_BB_FN(block, DECL_STRUCT_FUNCTION(nest.request.host_function))
        for (edge e : block->succs)
            if (is_in(nest.request.host_loop, block) && !is_in(nest.request.host_loop, e->dest))
                search.walk(how, e->dest, gsi_start_bb(e->dest));
    return search.reads && !search.region_runs;
}

} // namespace offload
