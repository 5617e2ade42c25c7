// Compiles device source with NVRTC.
#include "emit/device_compiler.h"

#include <nvrtc.h>

namespace offload {
namespace {

template <class Size, class Get> string fetch(nvrtcProgram program, Size get_size, Get get)
{
    size_t size = 0;
    get_size(program, &size);
    string bytes(size, '\0');
    get(program, bytes.data());
    return bytes;
}

// The oldest that this NVRTC knows, so that the PTX runs on the most GPUs.
int oldest_architecture()
{
    int count = 0;
    nvrtcGetNumSupportedArchs(&count);
    vector<int> all(count);
    nvrtcGetSupportedArchs(all.data());
    return std::max(all.at(0), 70); // lanes of a warp must be able to wait for each other
}

// PTX for "compute_75", machine code for "sm_90".
string compile(const string &source, const string &target, bool relocatable)
{
    string architecture = "--gpu-architecture=" + target;
    vector<const char *> flags = {architecture.c_str(), "--std=c++17", "--disable-warnings",
                                  "--device-as-default-execution-space",
                                  flag_fp_contract_mode == FP_CONTRACT_FAST ? "--fmad=true"
                                                                            : "--fmad=false"};
    if (flag_unsafe_math_optimizations)
        flags.insert(flags.end(), {"--prec-div=false", "--prec-sqrt=false", "--ftz=true"});
    if (relocatable)
        flags.push_back("--relocatable-device-code=true");
    if (debug_info_level != DINFO_LEVEL_NONE)
        flags.push_back("--generate-line-info");

    nvrtcProgram program;
    nvrtcResult result =
        nvrtcCreateProgram(&program, source.c_str(), "offload.cu", 0, nullptr, nullptr);
    if (result != NVRTC_SUCCESS)
        fatal_error(UNKNOWN_LOCATION, "cannot start the device compiler: %s",
                    nvrtcGetErrorString(result));
    result = nvrtcCompileProgram(program, (int)flags.size(), flags.data());
    string code;
    if (result != NVRTC_SUCCESS)
        error_at(UNKNOWN_LOCATION, "the device compiler failed for %qs: %s", target.c_str(),
                 fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str());
    else if (target.rfind("sm_", 0) == 0)
        code = fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
    else
        code = fetch(program, nvrtcGetPTXSize, nvrtcGetPTX)
                   .c_str(); // NOLINT(readability-redundant-string-cstr): drops the zero
    nvrtcDestroyProgram(&program);
    return code;
}

// DIR/name.c-<digest>.cu.  The digest keeps apart files of one name, and the two images of a file.
void keep(const string &source, const char *suffix, const string &contents)
{
    string path = format("%s/%s-%08x%s", options.keep.c_str(), lbasename(main_input_filename),
                         crc32_string(0, source.c_str()), suffix);
    mkdir(options.keep.c_str(), 0777);
    FILE *file = fopen(path.c_str(), "w");
    if (!file || fputs(contents.c_str(), file) < 0 || fclose(file) != 0)
        error_at(UNKNOWN_LOCATION, "cannot write %qs: %m", path.c_str());
}

} // namespace

DeviceCode compile_device_source(const string &source, bool relocatable)
{
    if (!options.keep.empty())
        keep(source, ".cu", source);
    DeviceCode code = {compile(source, format("compute_%d", oldest_architecture()), relocatable),
                       {}};
    if (!options.keep.empty())
        keep(source, ".ptx", code.ptx);
    for (int architecture : options.architectures)
        if (!relocatable)
            code.cubins[architecture] = compile(source, format("sm_%d", architecture), false);
    return code;
}

} // namespace offload
