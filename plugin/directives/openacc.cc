// GCC's host build runs OpenACC on one thread, at once, in the host's memory.  So nothing is lost
// when the serial copy takes a construct's place, and what moves data or waits has nothing to do.
#include "directives/openacc.h"

#include "directives/serial.h"
#include "directives/sharing.h"
#include "front/c_front_end.h"
#include "gomp-constants.h"

namespace offload {

// These need a current device, which a construct would have chosen.
static bool uses_device(tree call)
{
    static const vector<string> kinds =
        words_of("acc_wait acc_async acc_malloc acc_free acc_copy acc_pcopy acc_create acc_pcreate "
                 "acc_present acc_delete acc_update acc_memcpy acc_attach acc_detach acc_map "
                 "acc_unmap acc_is_present acc_deviceptr acc_hostptr");
    string name = callee_name(call);
    return any_of(kinds, [&](const string &kind) { return starts_with(name, kind.c_str()); }) &&
           is_system_function(get_callee_fndecl(call));
}

static tree on_host_device(tree call)
{
    tree choose = lookup_name(get_identifier("acc_set_device_type"));
    if (!choose)
        return call;
    tree host = build_int_cst(type_argument_type(TREE_TYPE(choose), 1), GOMP_DEVICE_HOST);
    return build2_loc(EXPR_LOCATION(call), COMPOUND_EXPR, TREE_TYPE(call),
                      build_call_expr_loc(EXPR_LOCATION(call), choose, 1, host), call);
}

static void rewrite(tree *node, std::set<tree> &mapped)
{
    tree construct = *node;
    tree_code code = TREE_CODE(construct);
    if (contains(vector{OACC_PARALLEL, OACC_KERNELS, OACC_SERIAL, OACC_LOOP}, code)) {
        Expected<SerialCopy> copy = make_serial({.construct = construct, .mapped = mapped});
        if (!copy.problem)
            *node = copy.value.statement;
        else if (options.report)
            inform(copy.problem->location, "this %s stays with GCC%'s runtime: %s",
                   name_of_construct(construct).c_str(), copy.problem->what.c_str());
    } else if (code == OACC_DATA || code == OACC_HOST_DATA) {
        std::set<tree> inside = find_mapped(construct);
        inside.insert(mapped.begin(), mapped.end());
        *node = build_sequence({TREE_OPERAND(construct, 0)});
        rewrite(node, inside);
    } else if ((code >= OACC_CACHE && code <= OACC_UPDATE) ||
               callee_name(construct) == "GOACC_wait") {
        if (code == OACC_DECLARE)
            mapped.merge(find_mapped(construct));
        *node = build_empty_stmt(EXPR_LOCATION(construct));
    } else if (tree plain =
                   code == OMP_ATOMIC && !flag_openmp ? with_plain_form(construct) : NULL_TREE) {
        *node = plain;
    } else if (code != SAVE_EXPR) {
        for_each_part(construct, [&](tree *part) { rewrite(part, mapped); });
        if (uses_device(construct))
            *node = on_host_device(construct);
    }
}

void rewrite_openacc(tree function)
{
    std::set<tree> mapped;
    rewrite(&DECL_SAVED_TREE(function), mapped);
}

} // namespace offload
