// Prints the IR's values and blocks as CUDA C++ statements.
//
// A pointer in a register is a device address; in memory and as an integer it is the host's.  So a
// pointer is translated once, where it is loaded, and those to locals need no translation at all.
#ifndef OFFLOAD_CUDA_PRINTER_H
#define OFFLOAD_CUDA_PRINTER_H

#include "codegen/cuda.h"

namespace offload {

string cuda_type(tree type);
string cuda_literal(tree constant);
string cuda_combiner(offload_combiner combiner);

// Letters, digits and underscores only; different names stay different.
string cuda_identifier(const string &name);

// Whether a speculative run must look for conflicts on this edge, lest it go round for ever.
bool needs_polling(ScalarEvolution &evolution, const Block *from, const Block *to);

// Without what PTX would have to escape.
string ptx_file_name(string name);

// What a device function takes after its context.  An aggregate result's address comes last.
vector<tree> passed_types(tree function);

// What a function tracks in a speculative run.  Only then can it touch what other iterations write.
class CalleeTracking {
public:
    explicit CalleeTracking(Callee &callee);

    struct Tracked {
        const Access *access;
        unsigned mode;
    };
    vector<Tracked> of(const Value *value) const;
    const Form *form_of(const Value *value) const;

private:
    std::multimap<const Value *, Access> accesses;
    Forms forms;
};

class Printer {
public:
    Printer(DeviceSource &source, const Function &function, const Updates &updates)
        : source(source), function(function), updates(updates)
    {
    }
    virtual ~Printer() = default;

protected:
    DeviceSource &source;
    const Function &function;
    const Updates &updates;
    string text;
    bool keeps_host_bits = false; // in its floating-point arithmetic

    void line(const string &statement);
    string use(const Value *value);
    const char *context() const { return function.is_region ? "c.in(iteration)" : "c"; }
    static string name(const Value *value) { return format("v%d", value->id); }
    static string incoming(const Value *phi)
    {
        return name(phi) + "_in";
    } // a phi's next value waits here

    void print_variables();
    void print_block(const Block *block);
    string expression(const Value *value);
    string effect(const Value *value);
    // A store that other iterations may share; and what must follow its load.
    string shared_store(const Value *store, const Form &form);
    string veto_signed_zeros(const Form &form);
    static string cas_loop_label(const Value *value, const Form *form);
    // cuda_speculation.cc: what a speculative run does before the access.
    string speculate_on(const Access &access, unsigned mode, int site);
    string pass_phis(const Block *from, const Block *to);

    // What kernels and functions do differently.
    virtual std::optional<string> passed_in(const Value *value) = 0;
    virtual string declare_local(const Value *local);
    virtual string room_of(const Value *local) { return std::to_string(local->size); }
    virtual string statement(const Value *value);
    virtual string checked_address(const Value *access) { return use(access->args[0]); }
    virtual string jump(const Block *from, const Block *to);
    virtual string branch(const Block *block);
    virtual string note_error(const Value *call, const string &error);

private:
    expanded_location last_line = {};

    void mark_line(location_t location);
    string as_on_host(const Value *value);
    string speculate_on_string(const Value *call, size_t k, int site);
    string atomic_update(const Update &update);
    string arithmetic(const Value *value);
    string comparison(const Value *value);
    string conversion(const Value *value);
    string call(const Value *value);
    string check_for_error(const Value *call);
    string memory_access(const char *verb, const Value *access, tree type);
};

} // namespace offload

#endif
