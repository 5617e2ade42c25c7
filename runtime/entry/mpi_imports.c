/* Reads the relocations of the loaded objects.  Names are matched by their start and in any letter
 * case, which takes in the Fortran bindings and the forms with large counts. */
#include "entry/mpi_imports.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>

struct search {
    const char *const *names; /* up to a null */
    uintptr_t own;
    atomic_ullong *loads_searched; /* the process's count of loads, when nothing was last found */
    unsigned long long loads;
};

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

static bool table_names(const struct dl_phdr_info *object, long table_tag, long size_tag,
                        const char *const *names)
{
    const ElfW(Rela) *table = (const void *)dynamic_entry(object, table_tag, true);
    const ElfW(Sym) *symbols = (const void *)dynamic_entry(object, DT_SYMTAB, true);
    const char *strings = (const char *)dynamic_entry(object, DT_STRTAB, true);
    size_t count = table && symbols ? dynamic_entry(object, size_tag, false) / sizeof *table : 0;
    for (size_t k = 0; k < count; k++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[k].r_info)];
        if (symbol->st_shndx == SHN_UNDEF && starts_with_any(strings + symbol->st_name, names))
            return true;
    }
    return false;
}

static bool holds(const struct dl_phdr_info *object, uintptr_t address)
{
    for (int k = 0; k < object->dlpi_phnum; k++)
        if (object->dlpi_phdr[k].p_type == PT_LOAD &&
            address - object->dlpi_addr - object->dlpi_phdr[k].p_vaddr <
                object->dlpi_phdr[k].p_memsz)
            return true;
    return false;
}

/* 1 if it imports one of the names, and -1 to end the search. */
static int search_object(struct dl_phdr_info *object, size_t size, void *argument)
{
    static const char *const trusted[] = {"libmpi", "mca_", "liboffload", NULL};
    (void)size;
    struct search *search = argument;
    search->loads = object->dlpi_adds;
    if (search->loads == *search->loads_searched)
        return -1;
    return !starts_with_any(basename(object->dlpi_name), trusted) && !holds(object, search->own) &&
           (table_names(object, DT_JMPREL, DT_PLTRELSZ, search->names) ||
            table_names(object, DT_RELA, DT_RELASZ, search->names));
}

static bool is_imported(struct search search)
{
    bool found = dl_iterate_phdr(search_object, &search) > 0;
    if (!found)
        *search.loads_searched = search.loads;
    return found;
}

bool ofl_any_code_makes_windows(void)
{
    static const char *const names[] = {"MPI_Win_create", "MPI_Win_attach", "MPI_Win_allocate",
                                        NULL};
    static atomic_ullong loads_searched;
    return is_imported((struct search){names, 0, &loads_searched, 0});
}

bool ofl_other_code_frees_requests(const void *own)
{
    static const char *const names[] = {"MPI_Request_free", NULL};
    static atomic_ullong loads_searched;
    return is_imported((struct search){names, (uintptr_t)own, &loads_searched, 0});
}
