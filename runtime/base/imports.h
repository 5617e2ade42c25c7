/* What the loaded objects may call, as far as the symbols that they import tell. */
#ifndef OFL_IMPORTS_H
#define OFL_IMPORTS_H

#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Lists of names end in a null, and a name matches any that starts with it, in any letter case.
 *
 * The plugin makes some references weak.  Such a symbol is then imported strongly only if the
 * object also holds code without the plugin that uses it. */
enum ofl_import { OFL_NOT_IMPORTED, OFL_IMPORTED_WEAKLY, OFL_IMPORTED_STRONGLY };
enum ofl_import ofl_import_of(const struct dl_phdr_info *object, const char *const *names);

bool ofl_object_is_named(const struct dl_phdr_info *object, const char *const *names);
bool ofl_object_holds(const struct dl_phdr_info *object, const void *address);

/* Whether any loaded object passes the test.  `memo` starts as 0, and saves asking again until
 * another object is loaded. */
bool ofl_any_object(bool (*test)(const struct dl_phdr_info *object), atomic_ullong *memo);

#endif
