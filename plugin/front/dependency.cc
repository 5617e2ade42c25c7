// Tells build tools that an object depends on the plugin, as it does on a header.
//
// ccache looks at the file after -fplugin= only if that is a path, and then it sees just the
// loader.  But it watches every file that a line marker or a dependency list names, and it hashes
// the preprocessed text.
#include "front/c_front_end.h"
#include "md5.h"
#include "support/support.h"

#include <dlfcn.h>

namespace offload {
namespace {

string digest_of(const char *path)
{
    uint64_t digest[2] = {};
    FILE *file = fopen(path, "rb");
    if (!file || md5_stream(file, digest) != 0)
        fatal_error(UNKNOWN_LOCATION, "cannot read %qs: %m", path);
    fclose(file);
    return format("%016" PRIx64 "%016" PRIx64, digest[0], digest[1]);
}

// As GCC itself writes `# 0 "<built-in>"`, which comes next.
void write_line_marker(cpp_reader *reader, const string &name)
{
    const line_map *map = linemap_add(line_table, LC_RENAME, 0, xstrdup(name.c_str()), 0);
    cpp_get_callbacks(reader)->file_change(reader, linemap_check_ordinary(map));
    linemap_line_start(line_table, 0, 1);
}

} // namespace

void depend_on_plugin(cpp_reader *reader)
{
    Dl_info plugin;
    dladdr((void *)depend_on_plugin, &plugin);
    if (mkdeps *dependencies = cpp_get_deps(reader))
        deps_add_dep(dependencies, plugin.dli_fname);
    if (flag_preprocess_only) {
        write_line_marker(reader, plugin.dli_fname);
        write_line_marker(reader, "<offload " + digest_of(plugin.dli_fname) + ">");
    }
}

} // namespace offload
