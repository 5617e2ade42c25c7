// Builds and copies statements while a function is still a syntax tree.
#ifndef OFFLOAD_TREES_H
#define OFFLOAD_TREES_H

#include "support/runtime.h"

namespace offload {

// A block, to which statements are appended.
class Scope {
public:
    explicit Scope(location_t location) : location(location) {}

    void add(tree statement);
    void assign(tree target, tree value);

    // A new variable of the block.  The first has the name and type of another.
    tree declare_like(tree variable);
    tree declare(tree type, tree value, const char *name = nullptr);

    tree finish();

private:
    location_t location;
    tree statements = alloc_stmt_list(), variables = NULL_TREE;
};

tree truth_of(tree value);

// `otherwise` may be null.
tree build_if(tree test, tree then, tree otherwise, location_t location);
tree build_for(tree test, tree step, tree body, location_t location);
tree build_sequence(const vector<tree> &statements);
tree runtime_callee(Entry entry); // for a call that the front end will see
tree build_runtime_call(Entry entry, const vector<int> &args, location_t location);

bool is_variable(tree node);

// A construct of OpenMP or OpenACC; and one of those that apply to a loop.
bool is_construct(tree node);
bool is_loop_construct(tree node);

// Calls `visit` on the direct parts of a statement or expression, in the order in which they run.
// A construct has only its body.
void for_each_part(tree node, const std::function<void(tree *)> &visit);

// Whether the test holds for the node or for any part of it, however deep.
bool any_part(tree node, const std::function<bool(tree)> &test);

// The variable that an assignment or an increment writes as a whole, in part, or through; or null.
tree written_variable(tree node);

// The variable at which a reference or an address starts, or null.
tree root_variable(tree reference);

vector<tree> clauses_of(tree construct);
tree find_clause(tree construct, omp_clause_code code);

// The name of the function that a call names, less GCC's prefix; or empty.
string callee_name(tree call);

// Whether the call is a fence, as `omp flush` is.
bool is_flush(tree call);

// Whether it is a function of <omp.h> that may act otherwise in another team.
bool is_team_query(tree call);

bool mentions(tree node, tree variable);

// Whether it is a parallel construct with no clause on the number of its threads.
bool has_usual_team(tree node);

// Copies a statement of the current function, with the variables and labels that it declares.
class Copier {
public:
    explicit Copier(tree root);
    virtual ~Copier() = default;

    tree copy(tree node);

protected:
    std::map<tree, tree> replacements;

    // What stands for the node in the copy, or null for a plain copy.
    virtual tree translate(tree node) = 0;
    tree copy_plainly(tree node);

private:
    std::set<tree> saved_outside; // such as the length of an array that is declared there

    tree copy_declaration(tree decl);
    tree copy_type(tree type);
    tree copy_block(tree block);
    tree copy_expression(tree node);
};

} // namespace offload

#endif
