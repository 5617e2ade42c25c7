// Gives a function a place to run code when an exception leaves it, as if its body were in
//
//     try { ... } catch (...) { throw; }
#include "guards/guards.h"
#include "host/statements.h"

#include "except.h"

namespace offload {

static vector<gimple *> throwing_statements()
{
    vector<gimple *> statements = statements_in(cfun);
    erase_if(statements,
             [](gimple *statement) { return !stmt_can_throw_external(cfun, statement); });
    return statements;
}

// The unwinder passes a handler that does not match, unless there is a cleanup around it.
static eh_region add_outermost_cleanup()
{
    eh_region region = gen_eh_region_cleanup(nullptr);
    region->inner = std::exchange(region->next_peer, nullptr);
    for (eh_region inner = region->inner; inner; inner = inner->next_peer)
        inner->outer = region;
    return region;
}

void land_every_exception()
{
    vector<gimple *> throwing = throwing_statements();
    if (throwing.empty())
        return;
    eh_region region = add_outermost_cleanup();
    eh_landing_pad pad = gen_eh_landing_pad(region);
    basic_block landing = create_empty_bb(EXIT_BLOCK_PTR_FOR_FN(cfun)->prev_bb);
    landing->count = profile_count::zero();
    add_bb_to_loop(landing, current_loops->tree_root);
    pad->post_landing_pad = gimple_block_label(landing);
    EH_LANDING_PAD_NR(pad->post_landing_pad) = pad->index;
    gimple_stmt_iterator at = gsi_last_bb(landing);
    gsi_insert_after(&at, gimple_build_resx(region->index), GSI_NEW_STMT);
    for (gimple *statement : throwing) {
        if (!stmt_ends_bb_p(statement))
            split_block(gimple_bb(statement), statement);
        add_stmt_to_eh_lp(statement, pad->index);
        make_edge(gimple_bb(statement), landing, EDGE_EH)->probability =
            profile_probability::never();
    }
}

vector<gimple *> exceptional_exits()
{
    vector<gimple *> exits = throwing_statements();
    erase_if(exits, [](gimple *statement) { return gimple_code(statement) != GIMPLE_RESX; });
    return exits;
}

} // namespace offload
