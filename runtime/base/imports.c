/* Reads the relocations of the loaded objects. */
#include "base/imports.h"

#include <string.h>

static bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && strncasecmp(text, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts;
}

/* The loader has relocated the addresses in a dynamic section, unless that is read-only. */
static uintptr_t dynamic_entry(const struct dl_phdr_info *object, long tag, bool is_address)
{
    for (int k = 0; k < object->dlpi_phnum; k++) {
        if (object->dlpi_phdr[k].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const void *)(object->dlpi_addr + object->dlpi_phdr[k].p_vaddr);
        bool is_relative = is_address && !(object->dlpi_phdr[k].p_flags & PF_W);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val + (is_relative ? object->dlpi_addr : 0);
    }
    return 0;
}

static enum ofl_import import_in_table(const struct dl_phdr_info *object, long table_tag,
                                       long size_tag, const char *const *names)
{
    const ElfW(Rela) *table = (const void *)dynamic_entry(object, table_tag, true);
    const ElfW(Sym) *symbols = (const void *)dynamic_entry(object, DT_SYMTAB, true);
    const char *strings = (const char *)dynamic_entry(object, DT_STRTAB, true);
    size_t count = table && symbols ? dynamic_entry(object, size_tag, false) / sizeof *table : 0;
    enum ofl_import found = OFL_NOT_IMPORTED;
    for (size_t k = 0; k < count && found != OFL_IMPORTED_STRONGLY; k++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[k].r_info)];
        bool is_copied = ELF64_R_TYPE(table[k].r_info) == R_X86_64_COPY;
        if (symbol->st_name && (symbol->st_shndx == SHN_UNDEF || is_copied) &&
            starts_with_any(strings + symbol->st_name, names))
            found = ELF64_ST_BIND(symbol->st_info) == STB_WEAK ? OFL_IMPORTED_WEAKLY
                                                               : OFL_IMPORTED_STRONGLY;
    }
    return found;
}

enum ofl_import ofl_import_of(const struct dl_phdr_info *object, const char *const *names)
{
    enum ofl_import by_calls = import_in_table(object, DT_JMPREL, DT_PLTRELSZ, names),
                    by_data = import_in_table(object, DT_RELA, DT_RELASZ, names);
    return by_calls > by_data ? by_calls : by_data;
}

bool ofl_object_is_named(const struct dl_phdr_info *object, const char *const *names)
{
    return starts_with_any(basename(object->dlpi_name), names);
}

bool ofl_object_holds(const struct dl_phdr_info *object, const void *address)
{
    for (int k = 0; k < object->dlpi_phnum; k++)
        if (object->dlpi_phdr[k].p_type == PT_LOAD &&
            (uintptr_t)address - object->dlpi_addr - object->dlpi_phdr[k].p_vaddr <
                object->dlpi_phdr[k].p_memsz)
            return true;
    return false;
}

/* A memo is twice the process's count of loads, plus the answer at that count. */
struct search {
    bool (*test)(const struct dl_phdr_info *object);
    unsigned long long memo, loads;
};

static int search_object(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    search->loads = object->dlpi_adds;
    return search->loads == search->memo / 2 ? -1 : search->test(object);
}

bool ofl_any_object(bool (*test)(const struct dl_phdr_info *object), atomic_ullong *memo)
{
    struct search search = {test, *memo, 0};
    int found = dl_iterate_phdr(search_object, &search);
    if (found < 0)
        return search.memo % 2;
    *memo = 2 * search.loads + found;
    return found;
}
