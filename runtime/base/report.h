/* What the program did, for OFFLOAD_REPORT.  Any thread may count. */
#ifndef OFL_REPORT_H
#define OFL_REPORT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum ofl_direction { OFL_TO_DEVICE, OFL_TO_HOST };

/* Why some of a region's runs happened where they did. */
struct ofl_reason_count {
    struct ofl_reason_count *next;
    const char *text;
    uint64_t runs;
};

/* Records last until the process ends, even if their code is unloaded. */
struct ofl_region_record {
    struct ofl_region_record *next;
    char *file, *site; /* the second is "file:line" */
    int line;
    _Atomic uint64_t runs, gpu_iterations, cpu_iterations;
    _Atomic uint64_t nanoseconds; /* that its callers waited; only while a report is asked for */
    _Atomic uint64_t launches;    /* one for each chunk */
    _Atomic uint64_t kernel_nanoseconds; /* complete only while a report is asked for */
    _Atomic uint64_t last_kernel_nanoseconds;
    _Atomic double kernel_rate;       /* operations a second on the GPU; 0 until measured */
    struct ofl_reason_count *reasons; /* in the order in which they first applied */
    bool is_optional;                 /* it has no row unless it has run */
    /* If set, it has no row of its own: its times, launches and reasons go to that one. */
    struct ofl_region_record *_Atomic part_of;
};

struct ofl_region_record *ofl_record_region(const char *file, int line);

/* Counts one run under a reason, which is a string literal. */
void ofl_record_reason(struct ofl_region_record *record, const char *reason);

/* `site` is the "file:line" that made the copies necessary. */
void ofl_record_copies(enum ofl_direction direction, size_t copies, size_t bytes, const char *site);

/* One submission of kernels to the device. */
void ofl_record_launch(void);
void ofl_record_wait(void);

void ofl_record_device(const char *name);
void ofl_record_device_bytes(size_t in_use);

#endif
