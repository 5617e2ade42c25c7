// Declarations of the runtime's entry points, and static data in the layout of offload_abi.h.
#ifndef OFFLOAD_RUNTIME_H
#define OFFLOAD_RUNTIME_H

#include "support/packing.h"

namespace offload {

enum class Entry {
    register_file,
    unregister_file,
    fill_tables,
    run,
    track,
    stop,
    overwrite,
    ran_as_written,
    ran_on_host,
    update,
    print,
    prepare,
    assign,
    is_far,
    touch,
    copy,
    fill,
    call,
    call_through,
    leave,
    allocator,
    synchronize,
    wait,
    forget,
    release_block,
    stack_enter,
    stack_depth,
    stack_cut,
    stack_unwound,
    ostream,
    stream,
    standard_stream,
    environment,
    receive,
    format,
    exit,
    remap,
    mpi_call,
    mpi_request,
    tests_status,
    settle_errno,
    reallocate,
    release,
    release_all,
    offset_pointer,
    await,
    offer_cell,
    offer_future,
    take_cell,
    take_future,
    declines,
    run_alone, // OpenMP's, as far as the variables
    end_construct,
    open_team,
    join_team,
    close_team,
    offer_loop,
    end_offer,
    has_team,
    initial_device,
    team_size,
    least_work, // the variables
    least_marked_work,
    resident,
    remaining,
    live_status,
    offers,
    callee, // the thread-local variables
    count
};

tree runtime_decl(Entry entry);
// A declaration of what the runtime puts in place of the C library's function of that name.
tree runtime_version_of(tree function, const string &name);
bool is_runtime_function(tree decl);
void register_runtime_roots(const char *plugin);

// What the plugin made: guards leave such functions and variables alone.
void mark_as_ours(tree decl);
bool is_ours(tree decl);

tree string_literal(const string &text);

// The address of a function that is defined here, even if another object overrides its name.
tree own_address(tree function);

// The symbol under a second name, which does not by itself make the linker need a definition.  Null
// unless it is one of the program's, from another file.
tree weak_reference_to(tree decl);

// Makes this file's references to a library's function weak.  In a linked object the symbol is then
// weak unless code without the plugin uses it too.  `companion` names another function of the same
// archive member or shared library, which keeps the linker from leaving that out.
void refer_weakly(tree function, const char *companion);

// The runtime's struct offload_library.
tree library_state();
bool is_library_state(tree object);

// A file has one constructor for the runtime's sake, which comes before any of the program's.
void call_at_start(tree call);
void emit_constructor();

// Static data.  The plugin and the program have the same ABI, so the plugin fills in the runtime's
// own structs.  It puts pointers to other data in them with `point`.
class Data {
public:
    enum Form {
        plain,
        packed // what it emits only has an address for its own use, until `emit_packed`
    };

    explicit Data(Form form = plain) : form(form) {}

    // Returns a stand-in, to be stored in a pointer member of a struct that is then emitted.
    template <class T = void> T *point(tree address)
    {
        if (!address)
            return nullptr;
        targets.push_back(address);
        return reinterpret_cast<T *>(STAND_IN + targets.size() - 1);
    }

    const char *text(const string &text);

    // Each returns the address of a new variable, or null if there are no items.
    template <class T> tree emit(const T &item)
    {
        return emit_words(&item, sizeof item, sizeof item);
    }
    template <class T> tree emit(const vector<T> &items)
    {
        return emit_words(items.data(), items.size() * sizeof(T), sizeof(T));
    }

    template <class T> const T *array(const vector<T> &items)
    {
        return point<const T>(emit(items));
    }

    // For data with no pointers, whose bytes could look like a stand-in.
    static tree emit_bytes(const void *bytes, size_t size);
    template <class T> const T *plain_array(const vector<T> &items)
    {
        return point<const T>(emit_plain(items.data(), items.size() * sizeof(T), sizeof(T)));
    }

    // Makes the address the next of the packed records' table.
    void add_outer(tree address);
    // All that has been emitted, as a struct offload_packed; and the table.
    std::pair<tree, vector<tree>> emit_packed(tree root);

    // A variable whose address is needed before its value is known.
    template <class T> static tree declare() { return declare_words(sizeof(T)); }
    template <class T> void define(tree address, const T &item)
    {
        define_words(address, &item, sizeof item);
    }

    // Has the constructor tell the runtime of the file.
    void emit_registration(const offload_file &file);

private:
    static constexpr uintptr_t STAND_IN =
        0x8badf00d00000000; // no index, size or mask looks like this
    vector<tree> targets;

    Form form;
    vector<PackedTable> tables;
    string strings;
    std::map<std::pair<size_t, bool>, int> table_numbers; // by width, and whether it is plain
    std::map<std::tuple<int, vector<uint64_t>, vector<int>>, size_t> known_rows;
    std::map<string, size_t> known_strings;
    vector<tree> outer;
    std::map<tree, size_t> outer_numbers; // by what the address is of

    tree pack_words(const void *bytes, size_t size, size_t item_size, bool is_plain);
    tree emit_plain(const void *bytes, size_t size, size_t item_size);
    static tree declare_words(size_t size);
    tree define_words(tree address, const void *bytes, size_t size);
    tree emit_words(const void *bytes, size_t size, size_t item_size);
};

} // namespace offload

#endif
