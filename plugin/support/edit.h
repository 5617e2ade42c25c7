// Inserts code into the current function, which is in SSA form.
#ifndef OFFLOAD_EDIT_H
#define OFFLOAD_EDIT_H

#include "support/runtime.h"

namespace offload {

// Appends statements to a block that does not end in a branch yet.
class Builder {
public:
    Builder(basic_block block, location_t location) : block(block), location(location) {}

    // In a new block on the edge, or just before or after the statement.
    static Builder on(edge e, location_t location);
    static Builder before(gimple *statement);
    static Builder after(gimple *statement);

    basic_block block;

    tree value(tree expression); // in a register
    void store(tree place, tree expression);
    void forget(tree variable); // GCC then knows nothing of its value; this makes no code
    // No access to memory moves across it.  Each input has its constraint.
    void barrier(const char *assembly, const vector<std::pair<string, tree>> &inputs = {});
    tree call(Entry entry, const vector<tree> &args) { return call(runtime_decl(entry), args); }
    tree call(tree callee, const vector<tree> &args);

    // Returns a builder for code that runs only if a != b.  This one then goes on
    // after the two paths have met, in a block with no statements yet.
    enum class Odds { unlikely, even };
    Builder unless_equal(tree a, tree b, Odds odds = Odds::unlikely);
    Builder if_resident();

    // For a builder from unless_equal: `mine` if its path was taken, else `otherwise`.
    tree merge(tree mine, tree otherwise);

    // For a builder from unless_equal: leads its path along with `like` instead, and returns the
    // new edge.  Its phi arguments are those of `like`.
    edge leave_with(edge like);

    // Fills a new array with the values, as the runtime's kernel arguments.  Returns the array.
    tree fill_kernel_args(const vector<tree> &values);
    void write_kernel_arg(tree kernel_args, int number, tree expression);
    tree read_kernel_arg(tree kernel_args, int number, tree type);

private:
    location_t location;
    void append(gimple *statement);
};

// Brings SSA form, loops and the call graph up to date after such edits.
void finish_rewriting();

} // namespace offload

#endif
