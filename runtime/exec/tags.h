/* The tags of one run: which memory has them, and where they are.  offload_tags.h has their
 * footprint. */
#ifndef OFL_TAGS_H
#define OFL_TAGS_H

#include "exec/run.h"

enum ofl_tag_scope {
    OFL_TAG_UPDATES,  /* for a census */
    OFL_TAG_UNPROVED, /* for an inspector, while the region's hopes hold */
    OFL_TAG_TRACKED,  /* for an inspector or an audit, whatever they do */
    OFL_TAG_ALL       /* for speculation: callees write too, and all else is listed as read-only */
};

struct ofl_tags {
    OFL_ARRAY(struct offload_tagged_range) ranges;
    uint64_t granule_shift, count;
    struct ofl_range
        workspace; /* empty until they are set up; it starts with a struct offload_tags */
};

struct ofl_tags ofl_plan_tags(struct ofl_run *run, enum ofl_tag_scope scope);

/* Gives them a workspace, with the table of ranges in it.  False if there is no memory. */
bool ofl_set_up_tags(struct ofl_tags *tags);

/* Then they must be cleared on the side that uses them. */
void ofl_clear_tags_on_host(const struct ofl_tags *tags);

/* Appends what the device must acquire for them, and then what it only needs room for. */
void ofl_add_table_footprint(const struct ofl_tags *tags, ofl_footprints *footprints);
void ofl_add_room_for_tags(const struct ofl_tags *tags, ofl_footprints *footprints);
void ofl_clear_tags_on_device(struct ofl_space *space, const struct ofl_tags *tags);

void ofl_free_tags(struct ofl_run *run, struct ofl_tags *tags);

#endif
