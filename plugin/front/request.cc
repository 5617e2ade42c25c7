// What follows from a request's parts alone.
#include "front/request.h"

namespace offload {

vector<gimple *> glue_for(const Future &future, GccLoop *loop)
{
    vector<gimple *> needed;
    for (auto at = future.glue.rbegin(); at != future.glue.rend(); ++at) {
        use_operand_p use;
        imm_use_iterator uses;
        bool is_needed = false;
        FOR_EACH_IMM_USE_FAST(use, uses, gimple_get_lhs(*at))
        is_needed |= contains(needed, USE_STMT(use)) ||
                     (!is_gimple_debug(USE_STMT(use)) &&
                      flow_bb_inside_loop_p(loop, gimple_bb(USE_STMT(use))));
        if (is_needed)
            needed.insert(needed.begin(), *at);
    }
    return needed;
}

unsigned number_of_parameter(tree parameter)
{
    unsigned number = 0;
    for (tree other = DECL_ARGUMENTS(current_function_decl); other != parameter;
         other = DECL_CHAIN(other))
        number++;
    return number;
}

} // namespace offload
