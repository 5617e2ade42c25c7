/* Walks a layout down to one number. */
#include "exec/element.h"

#include <inttypes.h>
#include <string.h>

#include "exec/combine.h"

enum offload_type ofl_part_type(enum offload_type type)
{
    return type == OFFLOAD_C32 ? OFFLOAD_F32 : type == OFFLOAD_C64 ? OFFLOAD_F64 : type;
}

static const struct offload_layout *member_at(const struct offload_layout *record, int64_t offset)
{
    for (const struct offload_layout *member = record->parts;
         member < record->parts + record->part_count; member++)
        if (offset >= member->offset && (!member->size || offset - member->offset < member->size))
            return member;
    return NULL;
}

/* Rounds down: a pointer may point into the middle of its array. */
static int64_t index_at(int64_t offset, int64_t size)
{
    return !size ? 0 : offset / size - (offset % size < 0);
}

bool ofl_element_at(struct ofl_array array, uintptr_t address, struct ofl_element *element,
                    FILE *path)
{
    const struct offload_layout *layout = array.layout;
    int64_t offset = (int64_t)(address - array.origin);
    const char *joint = ".";
    while (layout && layout->kind >= OFFLOAD_LAYOUT_ARRAY) {
        if (layout->kind == OFFLOAD_LAYOUT_ARRAY) {
            int64_t index = index_at(offset, layout->parts->size);
            if (!index && !layout->size && layout == array.layout &&
                layout->parts->kind == OFFLOAD_LAYOUT_RECORD)
                joint = "->";
            else if (path)
                fprintf(path, "[%" PRId64 "]", index);
            layout = layout->parts;
            offset -= index * layout->size;
        } else if ((layout = member_at(layout, offset))) {
            offset -= layout->offset;
            if (path && layout->name)
                fprintf(path, "%s%s", joint, layout->name);
            joint = layout->name ? "." : joint;
        }
    }
    if (!layout || offset < 0 || offset >= layout->size)
        return false;
    enum offload_type type = ofl_part_type(layout->type);
    int64_t size = (int64_t)ofl_type_size(type);
    if (path && size < layout->size)
        fputs(offset < size ? " (the real part)" : " (the imaginary part)", path);
    *element = (struct ofl_element){address - offset % size, type,
                                    layout->kind == OFFLOAD_LAYOUT_POINTER, layout->unused_bits};
    return true;
}

double ofl_read_floating(enum offload_type type, const void *bytes)
{
    float narrow;
    double wide;
    if (type == OFFLOAD_F32)
        return *(float *)memcpy(&narrow, bytes, sizeof narrow);
    return *(double *)memcpy(&wide, bytes, sizeof wide);
}

void ofl_print_value(FILE *out, struct ofl_element element, const void *bytes)
{
    size_t size = ofl_type_size(element.type), spare_bits = 64 - 8 * size;
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    bits &= ~(uint64_t)element.unused_bits;
    if (ofl_is_floating(element.type))
        fprintf(out, "%.*g", element.type == OFFLOAD_F32 ? 9 : 17,
                ofl_read_floating(element.type, bytes));
    else if (element.is_pointer)
        fprintf(out, "%#" PRIx64, bits);
    else if (element.type % 2) /* the unsigned types */
        fprintf(out, "%" PRIu64, bits);
    else
        fprintf(out, "%" PRId64, (int64_t)(bits << spare_bits) >> spare_bits);
}
