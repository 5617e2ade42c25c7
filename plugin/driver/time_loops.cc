// A time loop holds a region, or calls a function of this file that may run one.  A function is a
// step if a time loop or a step calls it, and no other loop does; or if it has a marked loop, and
// other files can call it.  The loops sought lie directly in either, and run no region themselves.
#include "driver/time_loops.h"

#include "host/statements.h"

namespace offload {
namespace {

struct Call {
    tree caller, callee;
    const GccLoop *loop;
};

class TimeLoops {
public:
    explicit TimeLoops(const vector<const Launch *> &launches)
    {
        for (tree function : functions)
            for (gimple *statement : statements_in(DECL_STRUCT_FUNCTION(function)))
                if (tree callee =
                        is_gimple_call(statement) ? gimple_call_fndecl(statement) : nullptr;
                    contains(functions, callee))
                    calls.push_back({function, callee, gimple_bb(statement)->loop_father});
        for (const Launch *launch : launches) {
            const LoopRequest &request = launch->request();
            regions.insert(request.host_loop);
            add_launching(request.host_function, loop_outer(request.host_loop));
            if (request.is_marked() && TREE_PUBLIC(request.host_function) &&
                !MAIN_NAME_P(DECL_NAME(request.host_function)))
                steps.insert(request.host_function);
        }
        while (find_more_steps()) {
        }
    }

    LoopsByFunction loops_between() const
    {
        LoopsByFunction found;
        for (tree function : functions) {
            vector<GccLoop *> loops;
            for (GccLoop *loop : loops_list(DECL_STRUCT_FUNCTION(function), 0))
                if (!regions.count(loop) && !launching.count(loop) &&
                    repeats(function, loop_outer(loop)))
                    loops.push_back(loop);
            std::sort(loops.begin(), loops.end(),
                      [](GccLoop *a, GccLoop *b) { return a->header->index < b->header->index; });
            if (!loops.empty() && !cgraph_node::get(function)->parallelized_function)
                found.emplace_back(function, loops);
        }
        return found;
    }

private:
    vector<tree> functions = program_functions();
    vector<Call> calls;
    std::set<const GccLoop *> regions, launching; // the second holds a function's root too
    std::set<tree> steps;

    void add_launching(tree function, const GccLoop *loop)
    {
        for (; loop && launching.insert(loop).second; loop = loop_outer(loop))
            for (const Call &call : calls)
                if (!loop_outer(loop) && call.callee == function)
                    add_launching(call.caller, call.loop);
    }

    // Whether what lies directly in the loop, or in the function's root, comes between regions.
    bool repeats(tree function, const GccLoop *loop) const
    {
        for (const GccLoop *around = loop; around; around = loop_outer(around))
            if (regions.count(around))
                return false;
        return loop_outer(loop) ? launching.count(loop) : steps.count(function);
    }

    bool is_step(tree function) const
    {
        bool is_called = false;
        for (const Call &call : calls) {
            if (call.callee != function || (call.caller == function && !loop_outer(call.loop)))
                continue;
            if (loop_outer(call.loop) && !repeats(call.caller, call.loop))
                return false;
            is_called |= repeats(call.caller, call.loop);
        }
        return is_called;
    }

    bool find_more_steps()
    {
        size_t before = steps.size();
        for (tree function : functions)
            if (!steps.count(function) && is_step(function))
                steps.insert(function);
        return steps.size() > before;
    }
};

} // namespace

LoopsByFunction find_loops_between(const vector<const Launch *> &launches)
{
    return launches.empty() ? LoopsByFunction() : TimeLoops(launches).loops_between();
}

} // namespace offload
