/* The OFFLOAD_* environment variables. */
#ifndef OFL_SETTINGS_H
#define OFL_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "offload_abi.h"

enum { OFL_MAX_THREADS = 1024 };

enum ofl_chunking { OFL_CHUNKS_AUTO, OFL_CHUNKS_NONE, OFL_CHUNKS_EQUAL, OFL_CHUNKS_PROPORTIONAL };

struct ofl_settings {
    enum offload_device device;
    bool as_written; /* no loop runs as a region; the device is then the CPU */
    int threads;
    size_t memory_limit; /* SIZE_MAX if there is none */
    enum ofl_chunking chunking;
    bool promote;
    unsigned
        shuffle; /* for tests: if not 0, CPU threads take tiny groups in an order with this seed */
    bool verify;
    double verify_tolerance; /* negative if each type has its default */
    char *trace_path;        /* null if there is none */
    bool measures;           /* a report or a trace wants times and copies */
    bool report_table;
    char *report_path; /* null if there is none */
};

/* Reads the environment.  A value that makes no sense stops the program. */
struct ofl_settings ofl_read_settings(void);

/* What the environment said at the first call. */
const struct ofl_settings *ofl_settings(void);

/* The path with each %p replaced by the process id.  The caller frees it. */
char *ofl_expand_path(const char *path);

/* Writes the file at the expanded path, or says why not, naming the variable. */
void ofl_write_file(const char *variable, const char *pattern, void (*write)(FILE *out));

#endif
