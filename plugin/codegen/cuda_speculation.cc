// Prints the tracking that comes before each access of a speculative run.
#include "codegen/cuda_printer.h"
#include "ir/graph.h"
#include "ir/library.h"

namespace offload {

// The length of a string that a library function takes, which is read on the way.
string Printer::speculate_on_string(const Value *call, size_t k, int site)
{
    char effect = call->library->effect(k);
    string limit = is_print(call)  ? use(call->args[k + 1])
                   : effect == 'n' ? use(call->args.back())
                                   : "~0ULL";
    return format("speculate_on_string(c, %s, %s, %d)", use(call->args[k]).c_str(), limit.c_str(),
                  site);
}

string Printer::speculate_on(const Access &access, unsigned mode, int site)
{
    const Value *value = access.value;
    string size = access.width.as_constant() ? format("%" PRId64, *access.width.as_constant())
                  : value->op == Op::library ? use(value->args.back())
                                             : use(value->args[2]);
    if (value->op == Op::library) {
        size_t k =
            std::find(value->args.begin(), value->args.end(), access.address) - value->args.begin();
        const string &name = value->library->device_name;
        char effect = access.writes() ? value->library->effect(0) : value->library->effect(k);
        if (!access.writes() && (effect == 's' || effect == 'S' ||
                                 (effect == 'n' && name != "c_memcmp" && name != "c_memchr")))
            return speculate_on_string(value, k, site) + "; ";
        if (effect == 'S' && name != "c_strncpy")
            size = (name == "c_strcat" ? speculate_on_string(value, 0, site) + " + " : "") +
                   speculate_on_string(value, 1, site) + " + 1";
    }
    if (access.base->is_heap)
        return format("speculate_in_local(c, %s, %s, arena_of(c), c.arena_used); ",
                      use(access.address).c_str(), size.c_str());
    if (access.is_local())
        return format("speculate_in_local(c, %s, %s, %s, %s); ", use(access.address).c_str(),
                      size.c_str(), use(access.base).c_str(), room_of(access.base).c_str());
    return format("speculate(c, %s, %s, %d, %u, %d); ", use(access.address).c_str(), size.c_str(),
                  std::min(granule_of(access), 8), mode, site);
}

bool needs_polling(ScalarEvolution &evolution, const Block *from, const Block *to)
{
    return is_header(to) && to->loop->contains(from) &&
           (!evolution.count(to->loop).known || evolution.is_from_data(evolution.index(to->loop)));
}

} // namespace offload
