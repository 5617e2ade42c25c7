// The plugin's entry point, and its pipeline.
//
//   while parsing       directives/  copies OpenMP and OpenACC constructs into plain C with our own
//                       front/   reads each directive and plants a marker in the loops it covers
//   before optimising   region/  lifts those loops into our IR, and decides how they run
//                       emit/    writes CPU code, device code, the descriptor and the launch
//                       host/    notes what host code does that bears on regions
//   after early opts    guards/  guards the host code's loops, frames and library calls
//   on machine code     guards/  gives each function a second version, which guards its accesses
//   at the end          emit/    appends the device code, which was compiled meanwhile
//
// Regions come before any optimisation, so that they look the same at every -O level.  Guards come
// after early inlining, so that more of them can be hoisted, and before LTO streams the code out.
#include "codegen/cpu_function.h"
#include "directives/constructs.h"
#include "driver/regions.h"
#include "driver/report.h"
#include "front/directive.h"
#include "guards/guards.h"
#include "host/linkage.h"
#include "host/mpi_functions.h"
#include "host/offsets.h"
#include "host/status.h"
#include "host/temporaries.h"
#include "langhooks.h"
#include "offload.h"
#include "support/late_data.h"
#include "support/runtime.h"
#include "support/weak_tables.h"

namespace offload {
namespace {

// A pass over the whole file.  Its dump is -fdump-ipa-all's file with the pass's name.
class FilePass : public simple_ipa_opt_pass {
public:
    FilePass(const char *name, void (*work)())
        : simple_ipa_opt_pass({SIMPLE_IPA_PASS, name, OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0}, g),
          work(work)
    {
    }

    unsigned execute(function * /*unused*/) override
    {
        if (!seen_error())
            work();
        return 0;
    }

private:
    void (*work)();
};

void add_pass(const char *plugin, const char *name, void (*work)(), const char *after)
{
    register_pass_info where = {new FilePass(name, work), after, 1, PASS_POS_INSERT_AFTER};
    register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &where);
}

bool read_architectures(const string &list)
{
    for (size_t at = 0, end; at <= list.size(); at = end + 1) {
        end = std::min(list.find(',', at), list.size());
        int number, length = 0;
        string word = list.substr(at, end - at);
        // NOLINTNEXTLINE(cert-err34-c): four digits cannot overflow
        if (sscanf(word.c_str(), " %*1[sS]%*1[mM]_%4d %n", &number, &length) != 1 ||
            length != (int)word.size() || number <= 0)
            return false;
        options.architectures.push_back(number);
    }
    return true;
}

bool read_argument(const plugin_argument &argument)
{
    auto is = [&](const char *key) { return strcasecmp(argument.key, key) == 0; };
    if (is("report") && !argument.value)
        return options.report = true;
    if (is("auto") && !argument.value)
        return options.automatic = true;
    if (is("openmp") && !argument.value)
        return options.openmp = true;
    if (is("openacc") && !argument.value)
        return options.openacc = true;
    if (is("no-warnings") && !argument.value)
        return !(options.warns = false);
    if (is("keep") && argument.value)
        return !(options.keep = argument.value).empty();
    return is("arch") && argument.value && read_architectures(argument.value);
}

} // namespace
} // namespace offload

// loader/ has checked the version.
__attribute__((visibility("default"))) int plugin_init(plugin_name_args *info,
                                                       plugin_gcc_version * /*unused*/)
{
    using namespace offload;
    static plugin_info about = {OFFLOAD_VERSION, "the arguments are report, auto, openmp, openacc, "
                                                 "no-warnings, arch=sm_90[,...] and keep=DIR"};
    register_callback(info->base_name, PLUGIN_INFO, nullptr, &about);
    silence_cpu_functions(info->base_name);
    for (int k = 0; k < info->argc; k++)
        if (!read_argument(info->argv[k])) {
            error("bad plugin argument %<-fplugin-arg-%s-%s%s%s%>", info->base_name,
                  info->argv[k].key, info->argv[k].value ? "=" : "",
                  info->argv[k].value ? info->argv[k].value : "");
            inform(UNKNOWN_LOCATION, "%s", about.help);
            return 1;
        }
    register_weak_tables(info->base_name);
    // Other languages get no guards, and at link time the rest is done.
    if (!register_front_end(info->base_name))
        return 0;
    if (!register_directives(info->base_name))
        return 1;
    register_runtime_roots(info->base_name);
    register_late_data(info->base_name);
    register_promise(info->base_name);
    register_mpi(info->base_name);
    add_pass(info->base_name, "offload-constants", find_constant_variables, "build_ssa_passes");
    if (lang_GNU_CXX())
        add_pass(
            info->base_name, "offload-cxx",
            [] {
                warn_of_lost_directives();
                own_inline_functions();
            },
            "build_ssa_passes");
    add_pass(info->base_name, "offload-temporaries", remove_temporaries, "offload-constants");
    add_pass(info->base_name, "offload-regions", compile_regions, "offload-temporaries");
    add_pass(info->base_name, "offload-status", announce_status_reads, "offload-regions");
    add_pass(info->base_name, "offload-offsets", announce_offset_pointers, "offload-status");
    add_pass(info->base_name, "offload-linkage", need_no_more_symbols, "offload-offsets");
    add_pass(info->base_name, "offload-helpers", inline_helpers_early, "offload-linkage");
    add_pass(
        info->base_name, "offload-guards",
        [] { guard_host_code(options.report ? report_promotion : [] {}); }, "opt_local_passes");
    register_versioning(info->base_name);
    return 0;
}
