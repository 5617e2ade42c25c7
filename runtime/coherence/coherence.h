/* Which bytes are current where, for one space.  coherence.c states the protocol.
 * The caller has entered the space. */
#ifndef OFL_COHERENCE_H
#define OFL_COHERENCE_H

#include "coherence/footprint.h"
#include "coherence/space.h"

enum ofl_state {
    OFL_RESIDENT = 1,
    OFL_DIRTY = 2,
    OFL_INEXACT = 4,
    OFL_TWIN = 8,
    OFL_POINTERS = 16,
    OFL_PROTECTED = 32,
    OFL_MAY_FAULT = 64 /* never a state: it marks a span of an upload */
};

/* A program may protect pages in order to learn of their footprint, and a kernel would not tell it.
 */
bool ofl_may_miss_fault(const ofl_footprints *footprints);

/* Makes the device ready for the footprints.  False, with ofl_device_error set, if it has no room,
 * or if the work may fault and the program handles that. */
bool ofl_device_acquire(struct ofl_space *space, const ofl_footprints *footprints);

/* Work with these footprints has been put on the compute stream. */
void ofl_device_commit(struct ofl_space *space, const ofl_footprints *footprints);

/* False if making the host ready for the footprint is sure to move nothing. */
bool ofl_needs_download(const struct ofl_space *space, const struct ofl_footprint *footprint);

/* Makes the host ready for the footprints. */
void ofl_host_acquire(struct ofl_space *space, const ofl_footprints *footprints);
void ofl_host_acquire_range(struct ofl_space *space, struct ofl_range range,
                            unsigned footprint_flags);

/* Starts to make the ranges current on the host.  While the space holds a staging ring, they are so
 * only after ofl_await_arrival. */
void ofl_start_downloads(struct ofl_space *space, const ofl_ranges *ranges);

/* From now on a change to a pointer in the range starts a new pointer epoch. */
void ofl_watch_pointers(struct ofl_space *space, struct ofl_range range);

/* Makes the pointers in the range current on the host, and watches them. */
void ofl_acquire_pointers(struct ofl_space *space, struct ofl_range range);

/* Drops the device's copy, current or not. */
void ofl_forget(struct ofl_space *space, struct ofl_range range);

/* Makes all host memory current.  Flushing also drops every device copy. */
void ofl_write_back(struct ofl_space *space);
void ofl_flush(struct ofl_space *space);

/* The same for a range, and for all that offload_retain has not named. */
void ofl_give_up(struct ofl_space *space, struct ofl_range range);
void ofl_flush_unretained(struct ofl_space *space);

/* Flushes if a file that is mapped may have changed under the device's copy.  It comes before work
 * on the device is planned. */
void ofl_check_mapped_files(struct ofl_space *space);

/* Whether nothing else can write the program's memory: no other thread, and no queue of I/O. */
bool ofl_is_alone(struct ofl_space *space);

/* Whether the states obey the invariants. */
bool ofl_states_are_valid(const struct ofl_space *space);

#endif
