// Compiles device source with NVRTC.
#include "codegen/device_compiler.h"

#include <nvrtc.h>
#include <pthread.h>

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

// The oldest that this NVRTC knows, so that the PTX runs on the most GPUs.  The driver cannot make
// newer instructions from that, so a source that has a use for them is compiled again.
vector<int> architectures_for(const string &source)
{
    enum {
        OLDEST = 70,      // lanes of a warp must be able to wait for each other
        TENSOR_CORES = 90 // as device/tiles.cuh uses them
    };
    int count = 0;
    nvrtcGetNumSupportedArchs(&count);
    vector<int> all(count);
    nvrtcGetSupportedArchs(all.data());
    vector<int> chosen = {std::max<int>(all.at(0), OLDEST)};
    if (source.find(TENSOR_CORES_MARK) != string::npos && chosen[0] < TENSOR_CORES &&
        contains(all, int(TENSOR_CORES)))
        chosen.push_back(TENSOR_CORES);
    return chosen;
}

// PTX for "compute_75", machine code for "sm_90".  Its thread touches nothing of GCC's.
struct Compilation {
    string source, target;
    vector<const char *> flags;
    pthread_t thread = {};
    nvrtcResult result = NVRTC_SUCCESS;
    string output = {}; // the code, or on failure the log
    double seconds = 0;
};

vector<const char *> flags_for(bool relocatable)
{
    vector<const char *> flags = {"--std=c++17", "--disable-warnings",
                                  "--device-as-default-execution-space", "--device-int128",
                                  flag_fp_contract_mode == FP_CONTRACT_FAST ? "--fmad=true"
                                                                            : "--fmad=false"};
    if (flag_unsafe_math_optimizations)
        flags.insert(flags.end(), {"--prec-div=false", "--prec-sqrt=false", "--ftz=true"});
    if (relocatable)
        flags.push_back("--relocatable-device-code=true");
    if (debug_info_level != DINFO_LEVEL_NONE)
        flags.push_back("--generate-line-info");
    return flags;
}

double thread_seconds()
{
    timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

void *compile(void *argument)
{
    auto &job = *static_cast<Compilation *>(argument);
    string architecture = "--gpu-architecture=" + job.target;
    vector<const char *> flags = job.flags;
    flags.push_back(architecture.c_str());
    nvrtcProgram program;
    job.result =
        nvrtcCreateProgram(&program, job.source.c_str(), "offload.cu", 0, nullptr, nullptr);
    if (job.result != NVRTC_SUCCESS)
        return nullptr;
    job.result = nvrtcCompileProgram(program, (int)flags.size(), flags.data());
    if (job.result != NVRTC_SUCCESS)
        job.output = fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    else if (job.target.rfind("sm_", 0) == 0)
        job.output = fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
    else
        job.output = fetch(program, nvrtcGetPTXSize, nvrtcGetPTX);
    nvrtcDestroyProgram(&program);
    job.seconds = thread_seconds();
    return nullptr;
}

PendingCode start_compiling(const string &source, const string &target, bool relocatable)
{
    enum { STACK_BYTES = 64 << 20 }; // as much as GCC gives itself
    auto job = std::make_shared<Compilation>(Compilation{source, target, flags_for(relocatable)});
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (int failure = pthread_create(&job->thread, &attributes, compile, job.get()))
        fatal_error(UNKNOWN_LOCATION, "cannot start the device compiler: %s", xstrerror(failure));
    pthread_attr_destroy(&attributes);
    return [job, start = thread_seconds()] {
        pthread_join(job->thread, nullptr);
        if (time_report)
            fnotice(stderr, "device compiler for %s: %.3f s of CPU time, beside %.3f s of GCC's\n",
                    job->target.c_str(), job->seconds, thread_seconds() - start);
        if (job->result == NVRTC_SUCCESS)
            return job->output;
        error_at(UNKNOWN_LOCATION, "the device compiler failed for %qs: %s: %s",
                 job->target.c_str(), nvrtcGetErrorString(job->result), job->output.c_str());
        return string();
    };
}

// DIR/name.c-<digest>.cu.  The digest keeps apart files of one name, and the images of a file.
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

void keep_device_code(const string &source, const string &ptx)
{
    keep(source, ".cu", source);
    keep(source, ".ptx", ptx);
}

DeviceCode compile_device_source(const string &source, bool relocatable)
{
    if (!options.keep.empty()) // at once, since it may be what fails to compile
        keep(source, ".cu", source);
    std::map<int, PendingCode> modules;
    for (int architecture : architectures_for(source))
        modules[architecture] =
            start_compiling(source, format("compute_%d", architecture), relocatable);
    DeviceCode code;
    code.ptx = [source, modules] {
        string all;
        for (const auto &[architecture, module] : modules) {
            string text = module();
            text.resize(strlen(text.c_str()));
            std::replace(text.begin(), text.end(), '\f', '?'); // only a file's name may have one
            if (!options.keep.empty())
                keep(source, all.empty() ? ".ptx" : format(".ptx%d", architecture).c_str(), text);
            all += (all.empty() ? "" : "\f") + text;
        }
        return all;
    };
    for (int architecture : options.architectures)
        if (!relocatable && !code.cubins.count(architecture))
            code.cubins[architecture] =
                start_compiling(source, format("sm_%d", architecture), false);
    return code;
}

} // namespace offload
