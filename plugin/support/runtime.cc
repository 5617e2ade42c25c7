// Declarations of the runtime's entry points, and static data.
#include "support/runtime.h"

namespace offload {
namespace {

const char prefix[] = "offload_v2_";

// In the order of Entry.  The result and then the parameters: v void, i int, u 64 bits, p pointer.
const struct {
    const char *name, *signature;
} entries[] = {
    {"register", "vp"},
    {"unregister", "vp"},
    {"fill_tables", "vpp"},
    {"run", "ipp"},
    {"track", "ippuiiu"},
    {"stop", "vpu"},
    {"overwrite", "vpppuu"},
    {"ran_as_written", "vp"},
    {"ran_on_host", "vpu"},
    {"update", "vpiiiu"},
    {"print", "vpup"},
    {"prepare", "ipip"},
    {"assign", "ipp"},
    {"is_far", "iuuuui"},
    {"touch", "vpuip"},
    {"copy", "ippup"},
    {"fill", "ipiup"},
    {"call", "vpp"},
    {"call_through", "ppp"},
    {"leave", "vp"},
    {"allocator", "vppp"},
    {"synchronize", "vp"},
    {"wait", "v"},
    {"forget", "vpu"},
    {"release_block", "vpip"},
    {"stack_enter", "vpu"},
    {"stack_depth", "u"},
    {"stack_cut", "vu"},
    {"stack_unwound", "v"},
    {"ostream", "vpp"},
    {"stream", "vpp"},
    {"standard_stream", "vip"},
    {"environment", "vp"},
    {"receive", "vpup"},
    {"format", "vppp"},
    {"exit", "vpp"},
    {"remap", "vpu"},
    {"mpi_call", "vpp"},
    {"mpi_request", "vppip"},
    {"tests_status", "vi"},
    {"settle_errno", "v"},
    {"reallocate", "pppuu"},
    {"release", "ipp"},
    {"release_all", "vp"},
    {"offset_pointer", "vpp"},
    {"await", "uu"},
    {"offer_cell", "vpp"},
    {"offer_future", "upiup"},
    {"take_cell", "pp"},
    {"take_future", "upi"},
    {"declines", "i"},
    {"run_alone", "ip"},
    {"end_construct", "vp"},
    {"open_team", "up"},
    {"join_team", "vu"},
    {"close_team", "vu"},
    {"offer_loop", "ip"},
    {"end_offer", "vi"},
    {"has_team", "ip"},
    {"initial_device", "ip"},
    {"team_size", "ip"},
    {"least_work", "u"},
    {"least_marked_work", "u"},
    {"resident", "p"},
    {"remaining", "u"},
    {"live_status", "i"},
    {"offers", "i"},
    {"callee", "p"},
};

tree decls[(int)Entry::count];

enum { AT_START, AT_END, TIMES };
tree calls[TIMES]; // for the constructor, and the destructor

tree type_for(char letter)
{
    return letter == 'v'   ? void_type_node
           : letter == 'i' ? integer_type_node
           : letter == 'u' ? long_unsigned_type_node
                           : ptr_type_node;
}

tree declare(Entry entry)
{
    const char *signature = entries[(int)entry].signature;
    string name = prefix + string(entries[(int)entry].name);
    tree decl;
    if (entry >= Entry::least_work) {
        decl = build_decl(BUILTINS_LOCATION, VAR_DECL, get_identifier(name.c_str()),
                          type_for(*signature));
        TREE_PUBLIC(decl) = DECL_EXTERNAL(decl) = DECL_ARTIFICIAL(decl) = 1;
        if (entry >= Entry::resident)
            set_decl_tls_model(decl, TLS_MODEL_INITIAL_EXEC);
    } else {
        vector<tree> parameters;
        std::transform(signature + 1, signature + strlen(signature), back_inserter(parameters),
                       type_for);
        decl = build_fn_decl(name.c_str(),
                             build_function_type_array(type_for(*signature), (int)parameters.size(),
                                                       parameters.data()));
        set_call_expr_flags(decl, entry == Entry::run ? ECF_NOTHROW : ECF_NOTHROW | ECF_LEAF);
    }
    SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl)); // whatever the language
    DECL_VISIBILITY_SPECIFIED(decl) = 1;            // whatever -fvisibility says
    mark_as_ours(decl);
    return decl;
}

// The assembler keeps a name like that of a label out of the symbol table.  The link-time optimiser
// may have to make it global.
tree declare_variable(tree type, bool writable)
{
    static unsigned count;
    string name = format("offload.data.%u", count++);
    tree decl = build_decl(BUILTINS_LOCATION, VAR_DECL, get_identifier(name.c_str()), type);
    SET_DECL_ASSEMBLER_NAME(decl, flag_generate_lto ? DECL_NAME(decl)
                                                    : get_identifier(("*.L" + name).c_str()));
    TREE_STATIC(decl) = TREE_ADDRESSABLE(decl) = DECL_ARTIFICIAL(decl) = DECL_IGNORED_P(decl) =
        DECL_USER_ALIGN(decl) = 1;
    TREE_READONLY(decl) = !writable;
    SET_DECL_ALIGN(decl, POINTER_SIZE);
    mark_as_ours(decl);
    return build_fold_addr_expr(decl);
}

tree initialize(tree address, tree initial)
{
    TREE_CONSTANT(initial) = TREE_STATIC(initial) = 1;
    DECL_INITIAL(TREE_OPERAND(address, 0)) = initial;
    varpool_node::add(TREE_OPERAND(address, 0));
    return address;
}

tree define_variable(tree type, tree initial, bool writable)
{
    return initialize(declare_variable(type, writable), initial);
}

} // namespace

tree runtime_decl(Entry entry)
{
    tree &decl = decls[(int)entry];
    return decl ? decl : decl = declare(entry);
}

tree runtime_version_of(tree function, const string &name)
{
    tree symbol = get_identifier((prefix + name).c_str());
    if (symtab_node *known = symtab_node::get_for_asmname(symbol))
        return known->decl;
    tree decl = build_fn_decl(IDENTIFIER_POINTER(symbol), TREE_TYPE(function));
    SET_DECL_ASSEMBLER_NAME(decl, symbol); // whatever the language
    DECL_VISIBILITY_SPECIFIED(decl) = 1;
    mark_as_ours(decl);
    return cgraph_node::get_create(decl)->decl;
}

bool is_runtime_function(tree decl)
{
    return name_of(decl).rfind(prefix, 0) == 0;
}

void register_runtime_roots(const char *plugin)
{
    static ggc_root_tab roots[] = {
        {decls, (size_t)Entry::count, sizeof(tree), &gt_ggc_mx_tree_node, &gt_pch_nx_tree_node},
        {calls, TIMES, sizeof(tree), &gt_ggc_mx_tree_node, &gt_pch_nx_tree_node},
        LAST_GGC_ROOT_TAB};
    register_callback(plugin, PLUGIN_REGISTER_GGC_ROOTS, nullptr, roots);
}

void mark_as_ours(tree decl)
{
    DECL_ATTRIBUTES(decl) =
        tree_cons(get_identifier("offload made"), NULL_TREE, DECL_ATTRIBUTES(decl));
}

bool is_ours(tree decl)
{
    return lookup_attribute("offload made", DECL_ATTRIBUTES(decl));
}

tree string_literal(const string &text)
{
    return build_string_literal(text.size() + 1, text.c_str());
}

tree own_address(tree function)
{
    symtab_node *own = cgraph_node::get(function);
    if (!decl_binds_to_current_def_p(function) && !(own = own->noninterposable_alias()))
        return NULL_TREE;
    return build_fold_addr_expr(own->decl);
}

// The assembler makes the symbol weak unless the program's own code still names it.  The link-time
// optimiser would part the directive from its users.
tree weak_reference_to(tree decl)
{
    if (!VAR_OR_FUNCTION_DECL_P(decl) || !DECL_EXTERNAL(decl) || DECL_ARTIFICIAL(decl) ||
        DECL_WEAK(decl) || is_ours(decl) || flag_generate_lto ||
        (VAR_P(decl) ? DECL_THREAD_LOCAL_P(decl) : is_system_function(decl)))
        return NULL_TREE;
    string target = targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl)));
    tree name = get_identifier(("offload.weak." + target).c_str());
    if (symtab_node *known = symtab_node::get_for_asmname(name))
        return known->decl;
    tree second = build_decl(BUILTINS_LOCATION, TREE_CODE(decl), name, TREE_TYPE(decl));
    TREE_PUBLIC(second) = DECL_EXTERNAL(second) = DECL_ARTIFICIAL(second) = 1;
    TREE_ADDRESSABLE(second) = DECL_VISIBILITY_SPECIFIED(second) = 1;
    DECL_WEAK(second) = VAR_P(second); // its address may be null, so it must come from the GOT
    SET_DECL_ASSEMBLER_NAME(second, name);
    if (VAR_P(second))
        varpool_node::get_create(second);
    else // a call's operands depend on whether its callee is pure, or returns
        set_call_expr_flags(cgraph_node::get_create(second)->decl, flags_from_decl_or_type(decl));
    string directive = format("\t.weakref %s, %s", IDENTIFIER_POINTER(name), target.c_str());
    symtab->finalize_toplevel_asm(build_string(directive.size() + 1, directive.c_str()));
    return second;
}

// It does not change while a region runs.
tree library_state()
{
    tree symbol = get_identifier((prefix + string("library")).c_str());
    if (symtab_node *known = symtab_node::get_for_asmname(symbol))
        return known->decl;
    tree decl = build_decl(
        BUILTINS_LOCATION, VAR_DECL, symbol,
        build_array_type_nelts(long_unsigned_type_node, sizeof(offload_library) / sizeof(long)));
    TREE_PUBLIC(decl) = DECL_EXTERNAL(decl) = DECL_ARTIFICIAL(decl) = TREE_ADDRESSABLE(decl) = 1;
    DECL_VISIBILITY_SPECIFIED(decl) = TREE_READONLY(decl) = 1;
    SET_DECL_ASSEMBLER_NAME(decl, symbol);
    return varpool_node::get_create(decl)->decl;
}

bool is_library_state(tree object)
{
    return name_of(object) == prefix + string("library");
}

void refer_weakly(tree function, const char *companion)
{
    if (DECL_WEAK(function) || cgraph_node::get(function)->address_taken)
        return;
    declare_weak(function);
    cgraph_node *known = cgraph_node::get_for_asmname(get_identifier(companion));
    tree anchor = known ? known->decl : build_fn_decl(companion, TREE_TYPE(function));
    DECL_VISIBILITY_SPECIFIED(anchor) = 1;
    tree pointer = TREE_OPERAND(
        define_variable(ptr_type_node, fold_convert(ptr_type_node, build_fold_addr_expr(anchor)),
                        false),
        0);
    varpool_node::get(pointer)->force_output = true;
}

// If only code that is optimised away names the symbol, no file need define it.
static tree weakened(tree address)
{
    tree inner = address;
    STRIP_NOPS(inner);
    tree weak = TREE_CODE(inner) == ADDR_EXPR ? weak_reference_to(TREE_OPERAND(inner, 0)) : nullptr;
    return weak ? build_fold_addr_expr(weak) : unshare_expr(address);
}

tree Data::emit_bytes(const void *bytes, size_t size)
{
    if (!size)
        return NULL_TREE;
    tree initial = build_string(size, (const char *)bytes);
    TREE_TYPE(initial) = build_array_type_nelts(char_type_node, size);
    return define_variable(TREE_TYPE(initial), initial, false);
}

// What stands for the address of something that is packed.
static tree packed_address(int kind, size_t number)
{
    return size_int((uint64_t)kind << 32 | number);
}

const char *Data::text(const string &text)
{
    if (form != packed)
        return point<const char>(string_literal(text));
    auto [known, is_new] = known_strings.insert({text, strings.size()});
    if (is_new)
        strings += text + '\0';
    return point<const char>(packed_address(OFFLOAD_WORD_STRING, known->second));
}

tree Data::emit_plain(const void *bytes, size_t size, size_t item_size)
{
    return form == packed && size ? pack_words(bytes, size, item_size, true)
                                  : emit_bytes(bytes, size);
}

static tree identity_of(tree address)
{
    return TREE_CODE(address) == ADDR_EXPR && DECL_P(TREE_OPERAND(address, 0))
               ? TREE_OPERAND(address, 0)
               : address;
}

void Data::add_outer(tree address)
{
    outer_numbers.insert({address ? identity_of(address) : NULL_TREE, outer.size()});
    outer.push_back(address);
}

// Equal arrays share their rows.
tree Data::pack_words(const void *bytes, size_t size, size_t item_size, bool is_plain)
{
    gcc_assert(item_size % sizeof(uint64_t) == 0);
    vector<uint64_t> words(size / sizeof(uint64_t));
    vector<int> kinds(words.size(), OFFLOAD_WORD_PLAIN);
    memcpy(words.data(), bytes, size);
    for (size_t k = 0; !is_plain && k < words.size(); k++) {
        if (words[k] - STAND_IN >= targets.size())
            continue;
        tree target = targets[words[k] - STAND_IN];
        bool is_inner = TREE_CODE(target) == INTEGER_CST;
        if (!is_inner && !outer_numbers.count(identity_of(target)))
            add_outer(target);
        words[k] = is_inner ? (uint32_t)tree_to_uhwi(target) : outer_numbers[identity_of(target)];
        kinds[k] = is_inner ? int(tree_to_uhwi(target) >> 32) : OFFLOAD_WORD_OUTER;
    }
    size_t width = item_size / sizeof(uint64_t);
    auto [number, is_first] = table_numbers.insert({{width, is_plain}, (int)tables.size()});
    if (is_first)
        tables.push_back({width});
    PackedTable &table = tables[number->second];
    auto [known, is_new] =
        known_rows.insert({{number->second, words, kinds}, table.words.size() / width});
    if (is_new) {
        table.words.insert(table.words.end(), words.begin(), words.end());
        table.kinds.insert(table.kinds.end(), kinds.begin(), kinds.end());
    }
    return packed_address(OFFLOAD_WORD_INNER + number->second, known->second);
}

std::pair<tree, vector<tree>> Data::emit_packed(tree root)
{
    tables.push_back({1, {(uint32_t)tree_to_uhwi(root)}, {int(tree_to_uhwi(root) >> 32)}});
    string packed = pack_records(tables, strings);
    return {emit_bytes(packed.data(), packed.size()), outer};
}

// Writable, so that the addresses in it are the true ones and not those of stubs.
tree Data::declare_words(size_t size)
{
    return declare_variable(build_array_type_nelts(ptr_type_node, size / sizeof(uintptr_t)), true);
}

tree Data::define_words(tree address, const void *bytes, size_t size)
{
    vec<constructor_elt, va_gc> *elements = nullptr;
    for (size_t at = 0; at < size; at += sizeof(uintptr_t)) {
        uintptr_t word;
        memcpy(&word, (const char *)bytes + at, sizeof word);
        tree value = word - STAND_IN < targets.size()
                         ? fold_convert(ptr_type_node, weakened(targets[word - STAND_IN]))
                         : build_int_cstu(ptr_type_node, word);
        CONSTRUCTOR_APPEND_ELT(elements, size_int(at / sizeof word), value);
    }
    return initialize(address, build_constructor(TREE_TYPE(TREE_TYPE(address)), elements));
}

tree Data::emit_words(const void *bytes, size_t size, size_t item_size)
{
    if (!size)
        return NULL_TREE;
    return form == packed ? pack_words(bytes, size, item_size, false)
                          : define_words(declare_words(size), bytes, size);
}

void Data::emit_registration(const offload_file &file)
{
    tree record = emit(file);
    varpool_node::get(TREE_OPERAND(record, 0))->force_output = true; // nothing refers to it yet
    call_at_start(build_call_expr(runtime_decl(Entry::register_file), 1, record));
    if (flag_shlib) // it may be unloaded
        append_to_statement_list(
            build_call_expr(runtime_decl(Entry::unregister_file), 1, unshare_expr(record)),
            &calls[AT_END]);
}

void call_at_start(tree call)
{
    append_to_statement_list(call, &calls[AT_START]);
}

void emit_constructor()
{
    for (int time : {AT_START, AT_END})
        if (tree body = std::exchange(calls[time], NULL_TREE))
            cgraph_build_static_cdtor(time == AT_START ? 'I' : 'D', body,
                                      MAX_RESERVED_INIT_PRIORITY);
}

} // namespace offload
