// The back end for the GPU: prints CUDA C++.  device/ has the code that it builds on.
#ifndef OFFLOAD_CUDA_H
#define OFFLOAD_CUDA_H

#include "codegen/interface.h"

namespace offload {

// The source of one image.
class DeviceSource {
public:
    // The images of a file that may be linked with each other have different tags.
    explicit DeviceSource(bool relocatable, const char *tag = "")
        : relocatable(relocatable), tag(tag)
    {
    }

    const bool relocatable;
    vector<tree> functions;    // those defined in it
    size_t export_count = 0;   // the first of them are for other files
    KernelArguments addresses; // of the globals that they use

    // Returns the kernel's name.
    string add_kernel(Interface &interface, const LoopVersion &version);

    // The function's place in `functions`, to which it is added; none if it is in another file.
    int function_index(tree function);
    void export_function(tree function); // before any other is added
    bool is_linked_by_name(tree function) const;
    string name_of_function(tree function);
    void print_functions();
    bool is_empty() const { return !kernel_count && functions.empty(); }

    // Declares the function that the call goes to, and returns its name.
    string callee_name(const Value *call);

    // A name that no image which may be linked with this one has.
    string own_name(const string &stem) const;

    string text() const;

private:
    const char *tag;
    std::map<tree, size_t> function_numbers;
    std::map<string, string> declarations;
    string definitions;
    int kernel_count = 0;

    string signature(tree function, tree result, const vector<tree> &parameters);
    string print_forms(Callee &callee);
};

} // namespace offload

#endif
