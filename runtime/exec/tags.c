/* Lays out a run's tags. */
#include "exec/tags.h"

#include <stdlib.h>
#include <string.h>

#include "base/parts.h"
#include "exec/workspace.h"
#include "plan/shape.h"

enum { LARGEST_GRANULE = 16 };
enum { BRIDGED_GAP = 256 }; /* between small blocks, so that an inspector's table stays short */
#define CLEARED_AT_ONCE OFL_MIB

static void add_ranges(ofl_ranges *to, const ofl_ranges *from)
{
    for (size_t k = 0; k < from->count; k++)
        OFL_PUSH(to, from->items[k]);
}

static void add_ranges_of(struct ofl_run *run, const struct offload_access *access, ofl_ranges *to)
{
    if (access->base == OFFLOAD_NONE) {
        add_ranges(to, &ofl_closure_of(&run->frame, &run->state->program)->by_node[access->node]);
        return;
    }
    ofl_footprints footprints = {0};
    ofl_add_direct_footprints(&run->frame, access, &footprints);
    for (size_t k = 0; k < footprints.count; k++)
        OFL_PUSH(to, footprints.items[k].range);
    free(footprints.items);
}

static int granule_of_callees(const struct ofl_program *program)
{
    int granule = LARGEST_GRANULE;
    for (size_t part = 1; part < program->parts.count; part++) {
        const struct offload_summary *summary = program->parts.items[part].summary;
        for (int k = 0; k < summary->access_count; k++)
            if (summary->accesses[k].flags & OFFLOAD_WRITE)
                granule = (int)ofl_min(granule, summary->accesses[k].granule);
    }
    return granule;
}

/* Takes the lists, which are merged and do not meet. */
static void lay_out(struct ofl_tags *tags, ofl_ranges tagged, ofl_ranges read_only)
{
    for (size_t t = 0, r = 0; t < tagged.count || r < read_only.count;) {
        bool has_tags = r == read_only.count ||
                        (t < tagged.count && tagged.items[t].lo < read_only.items[r].lo);
        struct ofl_range range = has_tags ? tagged.items[t++] : read_only.items[r++];
        OFL_PUSH(&tags->ranges,
                 (struct offload_tagged_range){range.lo, range.hi,
                                               has_tags ? tags->count : OFFLOAD_READ_ONLY});
        if (has_tags)
            tags->count +=
                ((range.hi - 1) >> tags->granule_shift) - (range.lo >> tags->granule_shift) + 1;
    }
    free(tagged.items);
    free(read_only.items);
}

struct ofl_tags ofl_plan_tags(struct ofl_run *run, enum ofl_tag_scope scope)
{
    const struct offload_summary *summary = &run->region->summary;
    unsigned wanted = scope == OFL_TAG_UNPROVED  ? OFFLOAD_UNPROVED
                      : scope == OFL_TAG_UPDATES ? OFFLOAD_SHARED_UPDATE
                                                 : OFFLOAD_TRACKED;
    int granule = scope == OFL_TAG_ALL ? granule_of_callees(&run->state->program) : LARGEST_GRANULE;
    ofl_ranges written = {0}, pinned = {0}, listed = {0};
    for (int k = 0; k < summary->access_count; k++) {
        const struct offload_access *access = &summary->accesses[k];
        if (access->flags & OFFLOAD_PINNED)
            add_ranges_of(run, access, &pinned);
        if ((access->flags & OFFLOAD_WRITE) && (access->flags & wanted)) {
            if (access->base != OFFLOAD_NONE || scope != OFL_TAG_ALL)
                add_ranges_of(run, access, &written);
            granule = (int)ofl_min(granule, access->granule);
        }
    }
    add_ranges(&listed, &pinned);
    if (scope == OFL_TAG_ALL) {
        ofl_footprints footprints = {0};
        ofl_add_footprint(&run->frame, &run->state->program, NULL, &footprints);
        for (size_t k = 0; k < footprints.count; k++)
            OFL_PUSH(&listed, footprints.items[k].range);
        free(footprints.items);
        const ofl_footprints *reached =
            summary->node_count ? &ofl_closure_of(&run->frame, &run->state->program)->footprints
                                : NULL;
        for (size_t k = 0; reached && k < reached->count; k++)
            if (reached->items[k].flags & OFL_FOOTPRINT_WRITE)
                OFL_PUSH(&written, reached->items[k].range);
    }
    ofl_ranges_merge(&written, scope == OFL_TAG_ALL ? 0 : BRIDGED_GAP);
    ofl_ranges_merge(&pinned, 0);
    ofl_ranges_merge(&listed, 0);
    struct ofl_tags tags = {.granule_shift = __builtin_ctz(granule)};
    ofl_ranges tagged = ofl_ranges_without(&written, &pinned);
    lay_out(&tags, tagged, ofl_ranges_without(&listed, &tagged));
    free(written.items);
    free(pinned.items);
    free(listed.items);
    return tags;
}

static size_t table_bytes(const struct ofl_tags *tags)
{
    return sizeof(struct offload_tags) + tags->ranges.count * sizeof *tags->ranges.items;
}

/* They start on a page of their own, which no upload of the table can reach. */
static struct ofl_range range_of_tags(const struct ofl_tags *tags)
{
    uintptr_t start =
        ofl_widen((struct ofl_range){0, tags->workspace.lo + table_bytes(tags)}, OFL_PAGE).hi;
    return (struct ofl_range){start, start + tags->count * sizeof(uint64_t)};
}

bool ofl_set_up_tags(struct ofl_tags *tags)
{
    tags->workspace = ofl_take_workspace(range_of_tags(tags).hi);
    if (ofl_is_empty(tags->workspace))
        return false;
    struct offload_tags *table = (struct offload_tags *)tags->workspace.lo;
    *table = (struct offload_tags){tags->ranges.count, tags->granule_shift,
                                   range_of_tags(tags).lo - tags->workspace.lo};
    if (tags->ranges.count)
        memcpy(table + 1, tags->ranges.items, tags->ranges.count * sizeof *tags->ranges.items);
    return true;
}

static void clear(struct ofl_range part, void *unused)
{
    (void)unused;
    memset((void *)part.lo, 0, ofl_size(part));
}

void ofl_clear_tags_on_host(const struct ofl_tags *tags)
{
    ofl_for_parts(range_of_tags(tags), CLEARED_AT_ONCE, clear, NULL);
}

void ofl_add_table_footprint(const struct ofl_tags *tags, ofl_footprints *footprints)
{
    OFL_PUSH(footprints, (struct ofl_footprint){
                             .range = {tags->workspace.lo, tags->workspace.lo + table_bytes(tags)},
                             .flags = OFL_FOOTPRINT_READ});
}

void ofl_add_room_for_tags(const struct ofl_tags *tags, ofl_footprints *footprints)
{
    if (tags->count)
        OFL_PUSH(footprints, (struct ofl_footprint){.range = range_of_tags(tags)});
}

void ofl_clear_tags_on_device(struct ofl_space *space, const struct ofl_tags *tags)
{
    struct ofl_range range = range_of_tags(tags);
    if (tags->count)
        space->device->fill(space->compute_stream, ofl_mirror(space, range.lo), 0, ofl_size(range));
}

void ofl_free_tags(struct ofl_run *run, struct ofl_tags *tags)
{
    if (run->frame.space && !ofl_is_empty(tags->workspace))
        ofl_host_acquire_range(run->frame.space, tags->workspace,
                               OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_EXACT);
    ofl_return_workspace(tags->workspace);
    free(tags->ranges.items);
    *tags = (struct ofl_tags){0};
}
