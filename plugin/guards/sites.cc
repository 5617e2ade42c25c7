// Numbers the places in the source that guards in machine code stand for.  The table is packed, and
// a mark at the end of each section of code leads to it.  So a section that the linker drops takes
// nothing else with it, and a guard needs no address of its own.  The numbers are symbols until
// then, since a sorted table packs better.
#include "guards/machine.h"
#include "support/packing.h"

namespace offload {
namespace {

bool precedes(const Site &a, const Site &b)
{
    return std::tie(a.file, a.remark, a.line) < std::tie(b.file, b.remark, b.line);
}

std::map<Site, unsigned, decltype(&precedes)> sites(precedes); // each with the number of its symbol
unsigned symbol_count;
vector<section *> sections; // GCC keeps each in a table of its own
bool has_new_guards;
unsigned table_count;

string symbol_for(unsigned number)
{
    return format(".Loffload.site.%u", number);
}

} // namespace

// A full table ends between two functions.
void reserve_sites(const vector<Needs> &needs)
{
    size_t count = 0;
    for (const Needs &one : needs)
        count += one.guards.size();
    if (sites.size() + count >= OFFLOAD_MOST_SITES)
        print_sites();
}

// If one function fills a table, the rest of it goes by its first line.
string site_field(const MachineGuard &guard)
{
    has_new_guards = true;
    bool is_full = sites.size() >= OFFLOAD_MOST_SITES - 1;
    location_t location = is_full ? DECL_SOURCE_LOCATION(current_function_decl) : guard.location;
    Site site = {file_of(location), is_full ? " (further on)" : guard.remark,
                 LOCATION_LINE(location)};
    auto [known, is_new] = sites.insert({site, symbol_count});
    symbol_count += is_new;
    return symbol_for(known->second);
}

void note_guarded_sections()
{
    if (!std::exchange(has_new_guards, false))
        return;
    sections.push_back(function_section(current_function_decl));
    if (crtl->has_bb_partition)
        sections.push_back(unlikely_text_section());
}

void print_sites()
{
    if (sites.empty())
        return;
    string label = format(".Loffload.sites.%u", table_count++);
    std::set<section *> marked;
    for (section *code : std::exchange(sections, {}))
        if (marked.insert(code).second) {
            switch_to_section(code);
            fprintf(asm_out_file, "\t.quad %#lx\n\t.long %s - .\n", OFFLOAD_SITES_MARK,
                    label.c_str());
        }
    vector<Site> sorted;
    for (const auto &[site, number] : sites) {
        offload_guard record = {};
        record.site = sorted.size();
        fprintf(asm_out_file, "\t.set %s, %#x\n", symbol_for(number).c_str(), bits_of(record));
        sorted.push_back(site);
    }
    sites.clear();
    string bytes = pack_sites(sorted);
    switch_to_section(readonly_data_section);
    assemble_align(POINTER_SIZE);
    fprintf(asm_out_file, "%s:\n", label.c_str());
    assemble_string(bytes.data(), (int)bytes.size());
}

} // namespace offload
