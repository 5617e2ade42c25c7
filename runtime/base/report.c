/* Counts what the program did, and writes it at exit as a table or as JSON. */
#include "base/report.h"
#include "base/lock.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/range.h"
#include "base/settings.h"

enum { SITES_IN_TABLE = 8 };

struct traffic {
    char *site;
    uint64_t copies[2], bytes[2]; /* by direction */
};

static _Atomic uint64_t launches, waits;

OFL_DEFINE_LOCK(lock); /* guards all below; taken last */
static struct ofl_region_record *regions, **regions_end = &regions;
static OFL_ARRAY(struct traffic) sites;
static struct traffic total;
static size_t peak_bytes;
static char device[128] = "cpu";

static char *copy_text(const char *text)
{
    return memcpy(ofl_allocate(strlen(text) + 1, 1), text, strlen(text) + 1);
}

struct ofl_region_record *ofl_record_region(const char *file, int line)
{
    struct ofl_region_record *record = ofl_allocate(1, sizeof *record);
    record->file = copy_text(file);
    record->line = line;
    if (asprintf(&record->site, "%s:%d", file, line) < 0)
        ofl_die("out of host memory");
    take_lock();
    *regions_end = record;
    regions_end = &record->next;
    drop_lock();
    return record;
}

static struct traffic *find_traffic(const char *site)
{
    for (size_t k = 0; k < sites.count; k++)
        if (strcmp(sites.items[k].site, site) == 0)
            return &sites.items[k];
    return NULL;
}

static struct ofl_reason_count *count_of(struct ofl_region_record *record, const char *reason)
{
    struct ofl_reason_count **at = &record->reasons;
    while (*at && strcmp((*at)->text, reason) != 0)
        at = &(*at)->next;
    if (!*at)
        (*at = ofl_allocate(1, sizeof **at))->text = reason;
    return *at;
}

void ofl_record_reason(struct ofl_region_record *record, const char *reason)
{
    if (!ofl_settings()->report_table && !ofl_settings()->report_path)
        return;
    take_lock();
    count_of(record, reason)->runs++;
    drop_lock();
}

static struct traffic *traffic_at(const char *site)
{
    struct traffic *known = find_traffic(site);
    if (known)
        return known;
    OFL_PUSH(&sites, (struct traffic){.site = copy_text(site)});
    return &sites.items[sites.count - 1];
}

static struct traffic traffic_of(const struct ofl_region_record *region)
{
    const struct traffic *known = find_traffic(region->site);
    return known ? *known : (struct traffic){0};
}

void ofl_record_copies(enum ofl_direction direction, size_t copies, size_t bytes, const char *site)
{
    if (!ofl_settings()->measures)
        return;
    take_lock();
    struct traffic *here = traffic_at(site);
    here->copies[direction] += copies;
    here->bytes[direction] += bytes;
    total.copies[direction] += copies;
    total.bytes[direction] += bytes;
    drop_lock();
}

void ofl_record_wait(void)
{
    atomic_fetch_add_explicit(&waits, 1, memory_order_relaxed);
}

void ofl_record_launch(void)
{
    atomic_fetch_add_explicit(&launches, 1, memory_order_relaxed);
}

void ofl_record_device(const char *name)
{
    take_lock();
    snprintf(device, sizeof device, "%s", name);
    drop_lock();
}

void ofl_record_device_bytes(size_t in_use)
{
    take_lock();
    peak_bytes = ofl_max(peak_bytes, in_use);
    drop_lock();
}

static int by_bytes_falling(const void *left, const void *right)
{
    const struct traffic *a = left, *b = right;
    uint64_t a_bytes = a->bytes[0] + a->bytes[1], b_bytes = b->bytes[0] + b->bytes[1];
    return (a_bytes < b_bytes) - (a_bytes > b_bytes);
}

static void write_traffic_keys(FILE *out, const struct traffic *traffic)
{
    fprintf(out,
            "\"bytes_to_device\": %" PRIu64 ", \"bytes_to_host\": %" PRIu64
            ", \"copies_to_device\": %" PRIu64 ", \"copies_to_host\": %" PRIu64,
            traffic->bytes[OFL_TO_DEVICE], traffic->bytes[OFL_TO_HOST],
            traffic->copies[OFL_TO_DEVICE], traffic->copies[OFL_TO_HOST]);
}

static void write_reasons_key(FILE *out, const struct ofl_region_record *region)
{
    fputs(", \"reasons\": {", out);
    for (const struct ofl_reason_count *reason = region->reasons; reason; reason = reason->next) {
        ofl_write_json_string(out, reason->text);
        fprintf(out, ": %" PRIu64 "%s", reason->runs, reason->next ? ", " : "");
    }
    fputc('}', out);
}

static const char *why_no_region_ran(void)
{
    return ofl_settings()->as_written
               ? "no region ran, because OFFLOAD_DEVICE is none"
               : "no region ran: the program reached no marked loop and found none worth a launch, "
                 "its OpenMP loops had no GPU to go to, or its files were compiled without the "
                 "plugin; -fplugin-arg-offload-report explains each loop";
}

static void write_json(FILE *out)
{
    fputs("{\"device\": ", out);
    ofl_write_json_string(out, device);
    fprintf(out, ", \"threads\": %d, \"launches\": %" PRIu64 ", \"waits\": %" PRIu64 ",\n ",
            ofl_settings()->threads, launches, waits);
    if (!regions)
        fprintf(out, "\"note\": \"%s\",\n ", why_no_region_ran());
    write_traffic_keys(out, &total);
    fprintf(out, ",\n \"peak_device_bytes\": %zu,\n \"regions\": [", peak_bytes);
    for (const struct ofl_region_record *region = regions; region; region = region->next) {
        fputs("\n  {\"file\": ", out);
        ofl_write_json_string(out, region->file);
        write_reasons_key(out, region);
        fprintf(out, ", \"seconds\": %" PRIu64 "e-9, ", region->nanoseconds);
        struct traffic traffic = traffic_of(region);
        write_traffic_keys(out, &traffic);
        fprintf(out,
                ", \"line\": %d, \"runs\": %" PRIu64 ", \"gpu_iterations\": %" PRIu64
                ", \"cpu_iterations\": %" PRIu64 ", \"launches\": %" PRIu64
                ", \"kernel_seconds\": %" PRIu64 "e-9}%s",
                region->line, region->runs, region->gpu_iterations, region->cpu_iterations,
                region->launches, region->kernel_nanoseconds, region->next ? "," : "");
    }
    fputs("],\n \"copy_sites\": [", out);
    for (size_t k = 0; k < sites.count; k++) {
        fputs(k ? ",\n  {\"site\": " : "\n  {\"site\": ", out);
        ofl_write_json_string(out, sites.items[k].site);
        fputs(", ", out);
        write_traffic_keys(out, &sites.items[k]);
        fputc('}', out);
    }
    fputs("]}\n", out);
}

static void write_size(FILE *out, int width, uint64_t bytes)
{
    static const char *const units[] = {"B  ", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = bytes ? (63 - __builtin_clzll(bytes)) / 10 : 0;
    fprintf(out, "%*.*f %s", width, unit > 0, (double)bytes / (double)(1ULL << 10 * unit),
            units[unit]);
}

static void write_region_row(FILE *out, const struct ofl_region_record *region)
{
    fprintf(out, "%8" PRIu64 " %10.4f %10.4f %14" PRIu64 " %14" PRIu64, region->runs,
            1e-9 * (double)region->nanoseconds, 1e-9 * (double)region->kernel_nanoseconds,
            region->gpu_iterations, region->cpu_iterations);
    write_size(out, 8, traffic_of(region).bytes[OFL_TO_DEVICE]);
    write_size(out, 8, traffic_of(region).bytes[OFL_TO_HOST]);
    fprintf(out, "  %s\n", region->site);
    for (const struct ofl_reason_count *reason = region->reasons; reason; reason = reason->next)
        fprintf(out, "%8" PRIu64 "   of these: %s\n", reason->runs, reason->text);
}

static void write_traffic_row(FILE *out, const struct traffic *traffic, const char *label)
{
    for (int direction = OFL_TO_DEVICE; direction <= OFL_TO_HOST; direction++) {
        write_size(out, 8, traffic->bytes[direction]);
        fprintf(out, " %8" PRIu64, traffic->copies[direction]);
    }
    fprintf(out, "  %s\n", label);
}

static void write_table(FILE *out)
{
    fprintf(out, "offload report: %s", device);
    if (peak_bytes) {
        fputs(", with at most ", out);
        write_size(out, 0, peak_bytes);
        fputs(" in use", out);
    }
    int threads = ofl_settings()->threads;
    fprintf(out, "; %d CPU thread%s\n", threads, threads == 1 ? "" : "s");
    if (regions)
        fprintf(out, "%8s %10s %10s %14s %14s %11s %11s  region\n", "runs", "seconds", "in kernels",
                "GPU iterations", "CPU iterations", "to device", "to host");
    else
        fprintf(out, "%s\n", why_no_region_ran());
    for (const struct ofl_region_record *region = regions; region; region = region->next)
        write_region_row(out, region);
    if (!sites.count)
        return;
    fprintf(out, "%12s %8s%12s %8s  caused by\n", "to device", "copies", "to host", "copies");
    for (size_t k = 0; k < sites.count && k < SITES_IN_TABLE; k++)
        write_traffic_row(out, &sites.items[k], sites.items[k].site);
    write_traffic_row(out, &total, "(all)");
}

/* Parts that give one reason mostly give it in the same runs. */
static void merge_part(struct ofl_region_record *whole, const struct ofl_region_record *part)
{
    whole->nanoseconds += part->nanoseconds;
    whole->kernel_nanoseconds += part->kernel_nanoseconds;
    whole->launches += part->launches;
    for (const struct ofl_reason_count *own = part->reasons; own; own = own->next) {
        struct ofl_reason_count *count = count_of(whole, own->text);
        count->runs = ofl_max(count->runs, own->runs);
    }
}

static void choose_rows(void)
{
    for (regions_end = &regions; *regions_end;) {
        struct ofl_region_record *record = *regions_end;
        if (record->part_of)
            merge_part(record->part_of, record);
        if (record->part_of || (record->is_optional && !record->runs))
            *regions_end = record->next;
        else
            regions_end = &record->next;
    }
}

__attribute__((constructor(101))) static void start_report(void)
{
    ofl_settings(); /* a bad value stops the program before it has done any work */
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

/* After the program's own destructors, which may run regions. */
__attribute__((destructor(101))) static void write_report(void)
{
    take_lock();
    choose_rows();
    if (sites.count)
        qsort(sites.items, sites.count, sizeof *sites.items, by_bytes_falling);
    if (ofl_settings()->report_table)
        write_table(stderr);
    if (ofl_settings()->report_path)
        ofl_write_file("OFFLOAD_REPORT", ofl_settings()->report_path, write_json);
    drop_lock();
}
