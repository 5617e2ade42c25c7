/* A stream itself tells what memory it uses, whoever gave it that, and whenever. */
#include "coherence/streams.h"

#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

#include "coherence/coherence.h"

enum { USER_BUFFER = 1 }; /* _IO_USER_BUF, a flag of glibc's binary interface */

static struct stat first_outputs[STDERR_FILENO + 1];

__attribute__((constructor(101))) static void note_outputs(void)
{
    fstat(STDOUT_FILENO, &first_outputs[STDOUT_FILENO]);
    fstat(STDERR_FILENO, &first_outputs[STDERR_FILENO]);
}

/* What the process was started with leads to none of its own threads.  So a program with threads,
 * as any under MPI is, can print its progress and keep its data on the device. */
static bool is_first_output(struct ofl_space *space, int file)
{
    struct stat status;
    if (file != STDOUT_FILENO && file != STDERR_FILENO)
        return false;
    if (!(space->first_outputs >> file & 1) && fstat(file, &status) == 0 &&
        status.st_ino == first_outputs[file].st_ino && status.st_dev == first_outputs[file].st_dev)
        space->first_outputs |= 1 << file;
    return space->first_outputs >> file & 1;
}

/* Negative if the stream has none: it then uses the program's memory, or calls its functions. */
static int file_of(FILE *stream)
{
    return stream ? fileno(stream) : -1;
}

/* Empty unless the program gave it.  An unbuffered stream has one byte of its own. */
static struct ofl_range buffer_of(FILE *stream)
{
    bool is_given = (stream->_flags & USER_BUFFER) && stream->_IO_buf_base != stream->_shortbuf;
    return ofl_range_at(stream->_IO_buf_base,
                        is_given ? stream->_IO_buf_end - stream->_IO_buf_base : 0);
}

/* Input that is not fully buffered flushes the standard output. */
static bool may_flush_stdout(FILE *stream)
{
    return stream != stdout && __freadable(stream) && (__flbf(stream) || __fbufsize(stream) <= 1);
}

bool ofl_stream_is_clear(struct ofl_space *space, FILE *stream)
{
    int file = file_of(stream);
    if (file < 0)
        return false;
    if (!is_first_output(space, file)) {
        space->has_synchronized = true;
        if (space->company != OFL_ALONE)
            return false;
    }
    return ofl_is_empty(buffer_of(stream)) &&
           (!may_flush_stdout(stream) || ofl_stream_is_clear(space, stdout));
}

void ofl_acquire_stream(struct ofl_space *space, FILE *stream)
{
    if (ofl_stream_is_clear(space, stream))
        return;
    int file = file_of(stream);
    if (file < 0 || (!is_first_output(space, file) && !ofl_is_alone(space))) {
        ofl_flush(space);
        return;
    }
    ofl_host_acquire_range(space, buffer_of(stream), OFL_FOOTPRINT_READ | OFL_FOOTPRINT_WRITE);
    if (may_flush_stdout(stream))
        ofl_acquire_stream(space, stdout);
}
