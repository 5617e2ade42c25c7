// Prints a version whose threads each run whole points.  cuda_teams.cc builds on it.
#ifndef OFFLOAD_CUDA_POINTS_H
#define OFFLOAD_CUDA_POINTS_H

#include "codegen/cuda_region.h"

namespace offload {

class PointsPrinter : protected RegionPrinter {
public:
    PointsPrinter(DeviceSource &source, Interface &interface, const LoopVersion &version)
        : RegionPrinter(source, interface, version)
    {
    }

    KernelCode print();

protected:
    bool stores(const Value *value) const;
    string start_held(const Loop *loop);
    string add_held(const Value *store);
    string leave(const Loop *loop); // what follows its last trip

    // Without held updates, late checks or forwarding.
    string bare_jump(const Block *from, const Block *to) { return RegionPrinter::jump(from, to); }
    string bare_statement(const Value *value) { return RegionPrinter::statement(value); }

    // What teams do differently.
    virtual void print_team();
    virtual string copy_private(const PrivateCopy &copy, bool back);
    virtual string finish_held(const Value *store) { return add_held(store); }
    virtual string point_statement(const Value *value);
    string jump(const Block *from, const Block *to) override;
    string branch(const Block *block) override;

    string copying_arguments(const PrivateCopy &copy, bool back);

private:
    bool names_unaliased = false; // while it prints the lambda that takes them

    void print_own_variables();
    bool is_checked_late(const Value *load);
    bool is_append_checked_late(const Value *store);
    string raise_miss(const Value *access) const;
    string origin_of_array_reduction(const Value *store);
    void start_array_reductions();
    void finish_array_reductions();
    bool is_unused_load(const Value *load) const;
    string own_statement(const Value *value);
    string with_forwarding(const Value *value, string plain);
    int direction_of(const Loop *loop) const;
    string rest_of_wave(Poly own);
    string enter_cell(const Block *from, const Loop *cell);
    string is_last_point(size_t first_level);
    void print_run(const string &parameters, const char *iteration);
    string rows_of_stencil();
    void print_points();

    std::optional<string> passed_in(const Value *value) override;
    string add_to_memory(const Value *store, const string &address, const string &amount) override;
    string statement(const Value *value) override;
    string finish_trip(const Loop *loop) override;
};

} // namespace offload

#endif
