// Gathers a file's regions and device functions into images, and emits their code and descriptors.
#ifndef OFFLOAD_DESCRIPTOR_H
#define OFFLOAD_DESCRIPTOR_H

#include "codegen/cuda.h"

namespace offload {

struct EmittedRegion {
    Interface interface;
    vector<offload_loop_version> versions; // with their code
    const char *speculative_kernel = nullptr;
    offload_cpu_function *audit = nullptr;
    vector<offload_scan> scans;
    bool has_stand_in = false;
    vector<const Region *> fused;
    tree descriptor = NULL_TREE; // its address

    explicit EmittedRegion(const Region &region) : interface(region) {}
};

class Descriptors {
public:
    // Offers a function to other files' regions, if a GPU can run it.
    void export_function(tree function);
    void add(const Launch &launch);
    void add(const Fusion &fusion); // after its members
    // Runs the device compiler.  Only then do the descriptors exist.
    void finish();

    EmittedRegion &of(const Region &region);
    // Of one that has a `whole`, and may stand in for another.
    tree of_whole(const Launch &launch, KernelArguments &kernel_args, tree replaced);
    tree of_host_loop(const SourceLoop &source);

private:
    // Code that needs nothing from another file is compiled whole, which makes it faster to load
    // and to run.  The rest is relocatable, and linked when a region first needs it.
    // Few runs need the kernels that track, so those are loaded apart from the others.
    struct Image {
        DeviceSource source;
        tree address = NULL_TREE;
    };
    Image whole{DeviceSource(false)}, linked{DeviceSource(true)}, tracking{DeviceSource(false)};
    // What the file offers to others: through NVRTC only if the plugin cannot print the PTX.
    DeviceSource printed{true, "p"}, compiled{true, "c"};
    std::map<tree, bool> printable;
    std::deque<EmittedRegion> regions;
    Data data;

    void add(const Region &region);
    Image &image_for(const Region &region, bool tracks);
    void describe(EmittedRegion &emitted);
    bool is_printable(tree function, std::set<tree> &seen);
    offload_exports emit_exports(DeviceSource &source);
};

} // namespace offload

#endif
