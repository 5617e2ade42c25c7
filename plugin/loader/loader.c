/* offload.so: the file that GCC loads.  It passes control to the plugin proper, which lies beside
 * it under the name of the GCC release that it was built for.
 *
 * The plugin cannot check the version itself: in another release, loading it fails on the first of
 * GCC's symbols that has changed.  This file uses none of them.
 */
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The start of GCC's struct, which is the same in every release. */
struct plugin_gcc_version {
    const char *basever;
};

typedef int plugin_entry(void *arguments, struct plugin_gcc_version *version);
plugin_entry plugin_init;

int plugin_is_GPL_compatible;

/* clang takes -fplugin too, but would only load this file, and then ignore every pragma. */
__attribute__((constructor)) static void warn_in_clang(void)
{
    const char *name = program_invocation_short_name, *rest = name + strlen("clang");
    if (strncmp(name, "clang", strlen("clang")) == 0 && !rest[strspn(rest, "+-.0123456789")])
        fprintf(stderr,
                "offload: warning: %s cannot use this plugin, so every loop stays "
                "sequential; compile with GCC %s\n",
                name, BUILT_FOR);
}

int plugin_init(void *arguments, struct plugin_gcc_version *version)
{
    /* GCC's own check also compares how it was configured, which some distributions rewrite. */
    if (strcmp(version->basever, BUILT_FOR) != 0) {
        fprintf(stderr,
                "offload: this plugin was built for GCC %s, but this is GCC %s; compile with the "
                "former, or build offload again with CC set to the latter\n",
                BUILT_FOR, version->basever);
        return 1;
    }
    Dl_info self;
    char own_path[PATH_MAX], path[PATH_MAX + NAME_MAX];
    if (!dladdr(BUILT_FOR, &self) || !realpath(self.dli_fname, own_path)) {
        perror("offload: cannot find the plugin's folder");
        return 1;
    }
    snprintf(path, sizeof path, "%s/offload-gcc-%s.so", dirname(own_path), BUILT_FOR);
    void *plugin = dlopen(path, RTLD_NOW);
    if (!plugin) {
        fprintf(stderr, "offload: %s\n", dlerror());
        return 1;
    }
    plugin_entry *start = (plugin_entry *)dlsym(plugin, "plugin_init");
    return start(arguments, version);
}
