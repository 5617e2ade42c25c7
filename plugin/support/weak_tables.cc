// For the linker's garbage collection, a word starts as null.  A constructor fills it from an entry
// in a section to which only its keepers refer:
//
//     .section .data.rel.ro.offload, "aw", @progbits, unique, 7
//     .Loffload.entry.7: .long table + 16 - .; .long function - .
//     .reloc function, R_X86_64_NONE, .Loffload.entry.7
//
// The linker leaves the sections of one name in a file's order, between two that mark the ends.
// The link-time optimiser instead clears the words that lead to a symbol which nothing defines.
#include "support/weak_tables.h"

#include "opts.h"
#include "support/runtime.h"

namespace offload {
namespace {

const char weak_table[] = "offload weak table";
const char *const ends[] = {"offload.entries", "offload.entries.end"};

struct Section {
    string entries;
    std::set<string> keepers;
};

std::map<string, Section> sections; // by the sections of their keepers

string symbol_of(tree decl)
{
    return targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl)));
}

tree target_of(tree word)
{
    STRIP_NOPS(word);
    return TREE_CODE(word) == ADDR_EXPR && VAR_OR_FUNCTION_DECL_P(TREE_OPERAND(word, 0))
               ? TREE_OPERAND(word, 0)
               : NULL_TREE;
}

void renew_references(tree table)
{
    varpool_node::get(table)->remove_all_references();
    record_references_in_initializer(table, false);
}

// ---- Garbage collection ----

string section_of(tree keeper)
{
    bool is_alone = VAR_P(keeper) ? flag_data_sections : flag_function_sections;
    return is_alone || DECL_SECTION_NAME(keeper) || DECL_COMDAT(keeper) ? symbol_of(keeper) + " "
           : VAR_P(keeper)                                              ? "(data)"
                                                                        : "(text)";
}

tree address_of_end(const char *name)
{
    tree decl = build_decl(BUILTINS_LOCATION, VAR_DECL, get_identifier(name),
                           build_array_type(char_type_node, NULL_TREE));
    TREE_PUBLIC(decl) = DECL_EXTERNAL(decl) = TREE_ADDRESSABLE(decl) = DECL_ARTIFICIAL(decl) =
        DECL_IGNORED_P(decl) = DECL_VISIBILITY_SPECIFIED(decl) = 1;
    DECL_VISIBILITY(decl) = VISIBILITY_HIDDEN;
    SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
    mark_as_ours(decl);
    return build_fold_addr_expr(decl);
}

// GCC does not see the assembly that names it.
void keep_for_assembly(tree decl)
{
    symtab_node *node = symtab_node::get(decl);
    if (node && node->definition && !DECL_EXTERNAL(decl))
        node->force_output = true;
}

string if_defined(const string &symbol, const string &assembly)
{
    return "\t.ifdef " + symbol + "\n" + assembly + "\t.endif\n";
}

// A distance needs no relocation at load time, which is three times the size of an entry.
bool is_at_fixed_distance(tree decl)
{
    bool is_near = ix86_cmodel == CM_SMALL || ix86_cmodel == CM_SMALL_PIC;
    return is_near && !DECL_EXTERNAL(decl) && decl_binds_to_current_def_p(decl) &&
           (VAR_P(decl) || !(lookup_attribute("ifunc", DECL_ATTRIBUTES(decl)) ||
                             lookup_attribute("target_clones", DECL_ATTRIBUTES(decl)) ||
                             DECL_FUNCTION_VERSIONED(decl)));
}

void add_entry(tree table, size_t word, tree target, const vector<tree> &keepers)
{
    if (sections.empty()) // before the file's registration
        call_at_start(build_call_expr(runtime_decl(Entry::fill_tables), 2, address_of_end(ends[0]),
                                      address_of_end(ends[1])));
    std::set<string> homes;
    for (tree keeper : keepers)
        homes.insert(section_of(keeper));
    Section &section = sections[std::accumulate(homes.begin(), homes.end(), string())];
    bool is_direct = is_at_fixed_distance(target);
    string entry = format("\t.long %s+%zu-.\n\t.long %s%s\n", symbol_of(table).c_str(),
                          word * sizeof(void *) + (is_direct ? 0 : OFFLOAD_ENTRY_IN_GOT),
                          symbol_of(target).c_str(), is_direct ? "-." : "@GOTPCREL");
    for (tree decl : keepers)
        section.keepers.insert(symbol_of(decl));
    keep_for_assembly(table);
    if (VAR_P(target) && keepers == vector{target}) { // GCC too may find that nothing uses it
        section.entries += if_defined(symbol_of(target), entry);
        return;
    }
    section.entries += entry;
    std::for_each(keepers.begin(), keepers.end(), keep_for_assembly);
    keep_for_assembly(target);
}

void write_sections(void * /*unused*/, void * /*unused*/)
{
    if (sections.empty() || seen_error())
        return;
    int number = 0;
    auto write = [&](const string &label, const Section &section) {
        fprintf(
            asm_out_file,
            "\t.pushsection .data.rel.ro.offload,\"aw\",@progbits,unique,%d\n\t.balign 4\n%s:\n%s"
            "\t.popsection\n",
            number++, label.c_str(), section.entries.c_str());
        for (const string &keeper : section.keepers) {
            string reference =
                format("\t.reloc %s,R_X86_64_NONE,%s\n", keeper.c_str(), label.c_str());
            fputs(if_defined(keeper, reference).c_str(), asm_out_file);
        }
    };
    write(ends[0], {});
    for (const auto &[homes, section] : sections)
        write(format(".Loffload.entry.%d", number), section);
    write(ends[1], {});
}

// ---- Link-time optimisation ----

bool is_weak_table(const symtab_node *node)
{
    return lookup_attribute(weak_table, DECL_ATTRIBUTES(node->decl));
}

// GCC keeps the linker's resolutions only for definitions.  Each line of their file ends in a
// resolution and a symbol.
std::set<string> read_undefined_symbols()
{
    std::set<string> symbols;
    for (unsigned k = 0; k < save_decoded_options_count; k++) {
        const cl_decoded_option &option = save_decoded_options[k];
        FILE *file = option.opt_index == OPT_fresolution_ ? fopen(option.arg, "r") : nullptr;
        char *line = nullptr;
        for (size_t room = 0; file && getline(&line, &room, file) > 0;)
            if (vector<string> words = words_of(string(line, strcspn(line, "\n")));
                words.size() == 4 && words[2] == "UNDEF")
                symbols.insert(words[3]);
        free(line);
        if (file)
            fclose(file);
    }
    return symbols;
}

// Those symbols that cannot be linked as they stand.
std::set<tree> find_dangling()
{
    std::set<string> undefined = read_undefined_symbols();
    std::set<tree> found;
    vector<symtab_node *> waiting;
    symtab_node *node;
    FOR_EACH_SYMBOL(node)
    if (!node->definition && !DECL_WEAK(node->decl) && undefined.count(symbol_of(node->decl)))
        waiting.push_back(node);
    while (!waiting.empty()) {
        node = waiting.back();
        waiting.pop_back();
        if (is_weak_table(node) || !found.insert(node->decl).second)
            continue;
        ipa_ref *reference;
        for (unsigned k = 0; node->iterate_referring(k, reference); k++)
            waiting.push_back(reference->referring);
        if (auto *function = dyn_cast<cgraph_node *>(node))
            for (cgraph_edge *call = function->callers; call; call = call->next_caller)
                waiting.push_back(call->caller);
    }
    return found;
}

void clear_dangling_words(void * /*unused*/, void * /*unused*/)
{
    if (!in_lto_p || flag_ltrans || flag_shlib || flag_incremental_link ||
        strcmp(current_pass->name, "whole-program") != 0)
        return;
    std::set<tree> dangling = find_dangling();
    varpool_node *node;
    FOR_EACH_DEFINED_VARIABLE(node)
        if (!dangling.empty() && is_weak_table(node)) {
            for (constructor_elt &word : *CONSTRUCTOR_ELTS(node->get_constructor()))
                if (dangling.count(target_of(word.value)))
                    word.value = null_pointer_node;
            renew_references(node->decl);
        }
    if (!dangling.empty())
        symtab->remove_unreachable_nodes(nullptr);
}

} // namespace

void weaken_table(tree address, const std::function<vector<tree>(size_t word)> &keepers_of)
{
    if (!address)
        return;
    tree table = TREE_OPERAND(address, 0);
    if (flag_generate_lto) {
        DECL_ATTRIBUTES(table) =
            tree_cons(get_identifier(weak_table), NULL_TREE, DECL_ATTRIBUTES(table));
        return;
    }
    for (unsigned k = 0; k < CONSTRUCTOR_NELTS(DECL_INITIAL(table)); k++) {
        tree &word = CONSTRUCTOR_ELT(DECL_INITIAL(table), k)->value, target = target_of(word);
        if (vector<tree> keepers = target ? keepers_of(k) : vector<tree>(); !keepers.empty()) {
            add_entry(table, k, target, keepers);
            word = null_pointer_node;
        }
    }
    renew_references(table);
}

void register_weak_tables(const char *plugin)
{
    register_callback(plugin, PLUGIN_FINISH_UNIT, write_sections, nullptr);
    register_callback(plugin, PLUGIN_PASS_EXECUTION, clear_dangling_words, nullptr);
}

} // namespace offload
