// What all kinds of kernel print alike: a region's kernel arguments, checks, updates and numbered
// loops.
//
// A kernel is a few lambdas over one set of variables, which it hands to a skeleton in device/.
// Each lambda gets a `place`, with a number for every flat loop, and such a loop makes one trip.
#ifndef OFFLOAD_CUDA_REGION_H
#define OFFLOAD_CUDA_REGION_H

#include "codegen/cuda_printer.h"
#include "schedule/schedule.h"

namespace offload {

struct KernelCode {
    string body;
    int resident_blocks = 0; // on one multiprocessor, that its registers must leave room for
};

KernelCode print_teams(DeviceSource &source, Interface &interface, const LoopVersion &version);
KernelCode print_inner_reduction(DeviceSource &source, Interface &interface,
                                 const LoopVersion &version);

// cuda_probes.cc.  Statements that scan a tile and then `run` each of a thread's points; and
// a lambda, `key`, for grouping them.
string print_scans(DeviceSource &source, Interface &interface, const LoopVersion &version);
string print_key(DeviceSource &source, Interface &interface, const LoopVersion &version);

class RegionPrinter : protected Printer {
protected:
    RegionPrinter(DeviceSource &source, Interface &interface, const LoopVersion &version);

    Interface &interface;
    const Region &region;
    ScalarEvolution &evolution;
    const LoopVersion &version;

    static string from_words(tree type, const string &words, int at, const char *translation);
    string fixed(const Poly &poly);
    string place_type() const { return format("Place<%zu>", version.flat.size()); }

    void print_opening();
    void open_lambda(const string &head, const string &result = "");
    string number_point();           // for the order of math errors
    void print_locate(size_t loops); // which numbers the first so many flat loops
    void print_record(const char *type, const vector<Value *> &members, const string &extra = "");
    // A lambda that returns the members, computed on their own.
    void print_fetch(const string &head, const char *type, const vector<Value *> &members);
    string slice_statement(Value *value);

    // start + step * number, in the phi's type.
    string counter_at(const Value *phi, const string &start, const Poly &step,
                      const string &number);
    string set_counters(const Loop *loop, const string &number);
    string number_of(const Loop *loop) const;

    string checked(const Value *access, const string &address);
    bool is_shared_with_callees(const Value *access) const;
    string speculation_for(const Value *value);
    string operand_of(const Value *store);
    // Adds to memory what a store has held back.
    virtual string add_to_memory(const Value *store, const string &address, const string &amount);

    std::optional<string> passed_in(const Value *value) override;
    string declare_local(const Value *local) override;
    string room_of(const Value *local) override;
    string checked_address(const Value *access) override;
    string statement(const Value *value) override;
    string jump(const Block *from, const Block *to) override;
    string branch(const Block *block) override;

    // What follows the one trip of a numbered loop.
    virtual string finish_trip(const Loop *loop);

private:
    string overwrite(const Value *store);
};

} // namespace offload

#endif
