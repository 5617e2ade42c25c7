// GCC sees such data as external, and we define it at the end of the assembly file.
#include "support/late_data.h"

#include "support/runtime.h"

namespace offload {
namespace {

struct LateData {
    string name;
    std::function<string()> bytes;
};

vector<LateData> waiting;

// After an error there is no end of the unit, but whatever makes the bytes must still finish.
void write_late_data(void * /*unused*/, void * /*unused*/)
{
    for (const LateData &data : std::exchange(waiting, {})) {
        string bytes = data.bytes();
        if (seen_error())
            continue;
        switch_to_section(readonly_data_section);
        assemble_align(POINTER_SIZE);
        assemble_label(asm_out_file, data.name.c_str());
        assemble_string(bytes.data(), (int)bytes.size());
    }
}

} // namespace

tree emit_late_bytes(const std::function<string()> &bytes)
{
    if (flag_generate_lto) { // what goes to the link-time optimiser must be complete
        string ready = bytes();
        return Data::emit_bytes(ready.data(), ready.size());
    }
    waiting.push_back({format("offload.late.%zu", waiting.size()), bytes});
    tree decl = build_decl(BUILTINS_LOCATION, VAR_DECL, get_identifier(waiting.back().name.c_str()),
                           build_array_type(char_type_node, NULL_TREE));
    TREE_PUBLIC(decl) = DECL_EXTERNAL(decl) = TREE_READONLY(decl) = TREE_ADDRESSABLE(decl) =
        DECL_ARTIFICIAL(decl) = DECL_IGNORED_P(decl) = 1;
    SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
    mark_as_ours(decl);
    return build_fold_addr_expr(decl);
}

void register_late_data(const char *plugin)
{
    register_callback(plugin, PLUGIN_FINISH_UNIT, write_late_data, nullptr);
    register_callback(plugin, PLUGIN_FINISH, write_late_data, nullptr);
}

} // namespace offload
