/* Collects the text that CPU threads print and the records that kernels leave. */
#include "exec/output.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "coherence/streams.h"

struct piece {
    uint64_t iteration;
    size_t number; /* orders the pieces of one iteration */
    FILE *stream;
    size_t start, size; /* in the text */
    bool flush;
};

struct ofl_printout {
    pthread_mutex_t lock; /* guards the rest while CPU threads run */
    OFL_ARRAY(struct piece) pieces;
    FILE *collector; /* writes the text; opened at the first call */
    char *text;
    size_t text_size;
    bool in_order; /* one CPU thread runs the region, and its callees print for themselves */
};

/* The x86-64 ABI's va_list, with no registers left, takes every argument from one array of words.
 */
static int print_words(FILE *stream, const char *format, const uint64_t *words)
{
    enum { INTEGER_REGISTERS_END = 48, REAL_REGISTERS_END = 176 };
    va_list arguments = {{INTEGER_REGISTERS_END, REAL_REGISTERS_END, (void *)words, NULL}};
    return vfprintf(stream, format, arguments); // NOLINT(clang-analyzer-valist.Uninitialized)
}

static FILE *stream_of(const uint64_t *words)
{
    return words[0] ? (FILE *)words[0] : stdout;
}

static void collect(struct ofl_printout *output, uint64_t iteration, const uint64_t *words)
{
    if (!output->collector &&
        !(output->collector = open_memstream(&output->text, &output->text_size)))
        ofl_die("out of host memory for a region's output");
    size_t start = ftell(output->collector);
    if (words[1] && print_words(output->collector, (const char *)words[1], words + 2) < 0 &&
        ferror(output->collector))
        ofl_die("out of host memory for a region's output");
    OFL_PUSH(&output->pieces, (struct piece){iteration, output->pieces.count, stream_of(words),
                                             start, ftell(output->collector) - start, !words[1]});
}

static int compare_pieces(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;
    return a->iteration != b->iteration
               ? (a->iteration > b->iteration) - (a->iteration < b->iteration)
               : (a->number > b->number) - (a->number < b->number);
}

static void write_pieces(struct ofl_printout *output)
{
    if (!output->collector)
        return;
    fclose(output->collector);
    qsort(output->pieces.items, output->pieces.count, sizeof(struct piece), compare_pieces);
    for (size_t k = 0; k < output->pieces.count; k++) {
        const struct piece *piece = &output->pieces.items[k];
        if (ofl_is_in_own_space())
            ofl_acquire_stream(ofl_own_space, piece->stream);
        fwrite(output->text + piece->start, 1, piece->size, piece->stream);
        if (piece->flush)
            fflush(piece->stream);
    }
    free(output->text);
    output->collector = NULL;
    output->pieces.count = 0;
}

void ofl_print(struct ofl_printout *output, uint64_t iteration, const uint64_t *words)
{
    pthread_mutex_lock(&output->lock);
    if (words)
        collect(output, iteration, words);
    if (!words || output->in_order)
        write_pieces(output);
    pthread_mutex_unlock(&output->lock);
}

/* A space's pinned memory for records.  Spaces are never freed, and neither is this. */
struct buffer {
    const struct ofl_space *space;
    struct buffer *next;
    struct offload_output counters; /* on their way to or from the device */
    char records[OFFLOAD_OUTPUT_BYTES];
};

static struct buffer *_Atomic buffers;

/* Null if the space has none yet, or can no longer use it. */
static struct buffer *buffer_of(const struct ofl_space *space)
{
    struct buffer *buffer = space && !space->is_closed ? buffers : NULL;
    while (buffer && buffer->space != space)
        buffer = buffer->next;
    return buffer;
}

static bool add_buffer(const struct ofl_space *space)
{
    uintptr_t on_device;
    struct buffer *buffer = space->device->pin(sizeof *buffer, &on_device);
    if (!buffer)
        return false;
    memset(buffer, 0, sizeof *buffer);
    buffer->space = space;
    buffer->counters.buffer = on_device + offsetof(struct buffer, records);
    space->device->upload(space->compute_stream,
                          space->scratch + offsetof(struct offload_scratch, output),
                          &buffer->counters, sizeof buffer->counters);
    while (!atomic_compare_exchange_weak(&buffers, &buffer->next, buffer)) {
    }
    return true;
}

/* Empties the buffer, into `output` unless that is null. */
static void collect_records(struct ofl_printout *output, struct ofl_space *space)
{
    const struct ofl_device *device = space->device;
    struct buffer *buffer = buffer_of(space);
    uintptr_t counters = space->scratch + offsetof(struct offload_scratch, output);
    device->download(space->compute_stream, &buffer->counters, counters, sizeof buffer->counters);
    device->fill(space->compute_stream, counters, 0, offsetof(struct offload_output, buffer));
    device->await_stream(space->compute_stream);

    size_t used = ofl_min(buffer->counters.used, OFFLOAD_OUTPUT_BYTES);
    struct offload_print *record;
    for (size_t at = 0;
         output && at + sizeof *record < used && (record = (void *)(buffer->records + at))->size;
         at += record->size) {
        uint64_t *words = (uint64_t *)(record + 1);
        for (unsigned strings = record->strings; strings; strings &= strings - 1)
            words[__builtin_ctz(strings)] += (uintptr_t)words;
        collect(output, record->iteration, words);
    }
    memset(buffer->records, 0, used);
    if (used)
        ofl_record_copies(OFL_TO_HOST, 1, used, space->site);
}

void ofl_open_output(struct ofl_run *run)
{
    if (!run->state->program.prints)
        return;
    run->output = ofl_allocate(1, sizeof *run->output);
    pthread_mutex_init(&run->output->lock, NULL);
    run->output->in_order = run->state->program.printing_callee;
    if (run->region->prints)
        run->kernel_args[run->region->output_arg] = (uintptr_t)run->output;
}

bool ofl_open_gpu_output(struct ofl_run *run)
{
    struct ofl_space *space = run->frame.space;
    return !run->state->program.prints || buffer_of(space) || add_buffer(space);
}

void ofl_discard_output(struct ofl_run *run)
{
    if (!run->state->program.prints)
        return;
    if (buffer_of(run->frame.space))
        collect_records(NULL, run->frame.space);
    run->output->pieces.count = 0;
}

void ofl_close_output(struct ofl_run *run)
{
    if (!run->state->program.prints)
        return;
    struct ofl_space *space = run->frame.space;
    if (buffer_of(space))
        collect_records(run->output, space);
    write_pieces(run->output);
    free(run->output->pieces.items);
    free(run->output);
}
