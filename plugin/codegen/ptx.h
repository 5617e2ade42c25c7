// Prints PTX for the functions that a file offers to other files' regions.  Few of them are ever
// called so, and NVRTC would take ten times as long over them as GCC takes over the whole file.
#ifndef OFFLOAD_PTX_H
#define OFFLOAD_PTX_H

#include "analysis/callees.h"
#include "codegen/cuda_printer.h"

namespace offload {

// False for what only NVRTC has: most of <math.h>, complex numbers, atomic operations and printing.
bool can_print_ptx(Callee &callee);

// Whether it is the function of <string.h> that device/support.cuh has as offload_<device name>.
bool is_string_function(const Value *value);

// The text of one image.
class PtxModule {
public:
    explicit PtxModule(DeviceSource &source) : source(source) {}

    DeviceSource &source;

    void print_functions();
    string text() const; // once the source's addresses are all known

    // For a function's printer.
    void declare(const string &name, const string &linkage, tree result, const vector<tree> &types);
    void declare_own(tree function);
    int number_of_file(const string &name);

private:
    std::map<string, string> declarations;
    vector<string> files;
    string definitions;
    size_t printed_count = 0;

    string signature_of(tree function);
};

// ptx_values.cc.  Prints what computes, and moves data.  An integer of up to 32 bits lies in a
// register of 32, extended as its type says.
class PtxPrinter {
public:
    explicit PtxPrinter(PtxModule &module) : module(module) {}

    static bool is_wide(tree type);
    static bool has_instruction(const Value *value);

protected:
    // A register or an integer.
    struct Operand {
        string text;
        tree type;
    };

    PtxModule &module;
    string text, locals;
    int register_counts[2] = {}; // narrow and wide

    void op(const string &instruction, const vector<string> &operands = {});
    Operand fresh(tree type);
    Operand place_of(const Value *value);
    Operand use(const Value *value);
    Operand as(tree type, const Operand &integer);
    Operand word(const Operand &value) { return as(size_type(), value); }
    static Operand number(int64_t value, tree type = size_type());
    void move(const Operand &to, const Operand &from);
    void extend(const Operand &integer);
    Operand to_host(const Operand &value); // leaves all but a pointer as it is
    void to_device(const Operand &to, const Operand &host);
    void set_if(const char *relation, const Operand &a, const Operand &b); // sets %p
    void set_if_true(const Operand &test);

    // Calls a function whose first parameter is the context.  The result's text may be empty.
    void call(const string &name, const Operand &result, const vector<Operand> &args,
              const char *predicate = "");
    void support(const char *name, const vector<Operand> &args, const char *predicate = "");

    void compute(const Value *value);
    void store(const Value *value);
    void copy(const Value *value);
    static string memory_type(tree type);
    static string type_name(tree type);

private:
    std::map<const Value *, Operand> places;
    std::pair<string, size_t> last_comparison; // its result, and where its text ends

    Operand materialize(const Value *value);
    Operand local_address(const Value *local);
    void arithmetic(const Value *value);
    void rotate(const Value *value);
    void compare(const Value *value);
    void convert(const Value *value);
    void load(const Value *value);
    void library(const Value *value);
};

} // namespace offload

#endif
