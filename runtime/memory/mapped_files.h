/* Watches the files behind private mappings.  Linux shows a later write to such a file in the pages
 * that the program has not written, so a copy of them on the device goes stale. */
#ifndef OFL_MAPPED_FILES_H
#define OFL_MAPPED_FILES_H

#include <stdbool.h>

enum ofl_watching {
    OFL_WATCHED,
    OFL_NOT_YET,    /* it has only just changed, so the next change might leave the same time */
    OFL_UNWATCHABLE /* it has no name any more */
};

enum ofl_watching ofl_watch_file(const char *path);

/* Stops watching the files that the text does not name. */
void ofl_watch_only(const char *paths);

/* Looks at the watched files.  The result changes when one of them has. */
unsigned ofl_mapped_files_version(void);

#endif
