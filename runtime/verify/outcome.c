/* Compares outcomes: integers and pointers exactly, padding not at all, and floating-point numbers
 * to within tolerance * max(|a|, |b|, scale).  The scale allows for cancellation.  For a sum it is
 * the sum of the terms' magnitudes; for an array, see scale_of. */
#include "verify/outcome.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "exec/combine.h"
#include "exec/element.h"
#include "memory/peek.h"
#include "memory/stack.h"
#include "plan/shape.h"

/* About half of each type's digits. */
#define FLOAT_TOLERANCE 1e-4
#define DOUBLE_TOLERANCE 1e-9

enum { SAMPLES = 63 };

/* An access, and where it may have been. */
struct claim {
    const struct offload_access *access;
    struct ofl_range hull;
    uintptr_t base; /* 0 if it is not the same in all iterations */
    double typical; /* the median magnitude of its floating-point numbers that are not 0 */
    bool accumulates;
    const struct offload_function *function; /* that makes it, or null for the region itself */
};

struct comparison {
    struct ofl_run *run;
    OFL_ARRAY(struct claim) claims;
    double largest_typical;
    FILE *out;
};

static bool are_close(const struct ofl_run *run, enum offload_type type, double a, double b,
                      double scale, bool accumulates)
{
    double tolerance = ofl_settings()->verify_tolerance;
    if (tolerance < 0) {
        tolerance = type == OFFLOAD_F32 ? FLOAT_TOLERANCE : DOUBLE_TOLERANCE;
        if (accumulates) /* each of the terms may round once */
            tolerance += ofl_work(run) * (type == OFFLOAD_F32 ? FLT_EPSILON : DBL_EPSILON) / 2;
    }
    if (!isfinite(a) || !isfinite(b))
        return a == b || (isnan(a) && isnan(b));
    return fabs(a - b) <= tolerance * ofl_greater(ofl_greater(fabs(a), fabs(b)), scale);
}

static void print_values(FILE *out, struct ofl_element element, const void *a, const void *b)
{
    fputs(" is ", out);
    ofl_print_value(out, element, a);
    fputs(" in order, but ", out);
    ofl_print_value(out, element, b);
}

/* ---- Which array holds an address ---- */

static bool holds(struct ofl_range range, uintptr_t address)
{
    return range.lo <= address && address < range.hi;
}

/* Finds where the region reads the nearest pointer below the address, as in a table of rows. */
static const struct claim *find_row(const struct comparison *c, struct ofl_range allocation,
                                    uintptr_t address, uintptr_t *entry, uintptr_t *row)
{
    const struct claim *found = NULL;
    for (const struct claim *table = c->claims.items; table < c->claims.items + c->claims.count;
         table++) {
        struct ofl_array array = {table->access->layout, table->base};
        struct ofl_element element;
        if (!table->base || !ofl_element_at(array, table->hull.lo, &element, NULL) ||
            !element.is_pointer)
            continue;
        for (uintptr_t at = element.address, pointer; at + sizeof at <= table->hull.hi;
             at += sizeof at) {
            ofl_peek(&pointer, ofl_range_at((const void *)at, sizeof pointer));
            if (allocation.lo <= pointer && pointer <= address && (!found || pointer > *row)) {
                found = table;
                *entry = at;
                *row = pointer;
            }
        }
    }
    return found;
}

static struct ofl_array array_at(const struct claim *claim, uintptr_t address)
{
    struct ofl_allocation allocation = {{0, 0}, 0};
    if (!claim->base)
        ofl_allocation_at(address, &allocation);
    return (struct ofl_array){claim->access->layout,
                              claim->base ? claim->base : allocation.range.lo};
}

static void print_place(const struct comparison *c, const struct claim *claim, uintptr_t address)
{
    struct ofl_array array = array_at(claim, address);
    struct ofl_element element;
    uintptr_t entry = 0;
    const struct claim *table = claim->base
                                    ? NULL
                                    : find_row(c, (struct ofl_range){array.origin, address + 1},
                                               address, &entry, &array.origin);
    fputs((table ? table : claim)->access->layout->name, c->out);
    if (table)
        ofl_element_at(array_at(table, entry), entry, &element, c->out);
    ofl_element_at(array, address, &element, c->out);
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double sample_magnitude(const struct claim *claim, struct ofl_range range)
{
    double samples[SAMPLES];
    size_t count = 0;
    for (size_t k = 0; k < SAMPLES && !ofl_is_empty(range); k++) {
        uintptr_t address = range.lo + ofl_size(range) * k / SAMPLES;
        struct ofl_element element;
        if (ofl_element_at(array_at(claim, address), address, &element, NULL) &&
            ofl_is_floating(element.type) &&
            ofl_contains(range,
                         ofl_range_at((void *)element.address, ofl_type_size(element.type)))) {
            uint64_t bits[2];
            ofl_peek(bits, ofl_range_at((void *)element.address, ofl_type_size(element.type)));
            samples[count] = fabs(ofl_read_floating(element.type, bits));
            count += isnormal(samples[count]) != 0;
        }
    }
    qsort(samples, count, sizeof *samples, by_value);
    return count ? samples[count / 2] : 0;
}

static void add_claim(struct comparison *c, struct claim claim, struct ofl_range sampled)
{
    if (!claim.access->layout || (claim.access->flags & OFFLOAD_BY_VALUE))
        return;
    claim.typical = sample_magnitude(&claim, sampled);
    c->largest_typical = ofl_greater(c->largest_typical, claim.typical);
    OFL_PUSH(&c->claims, claim);
}

static void add_own_claims(struct comparison *c, const struct offload_access *access)
{
    struct ofl_run *run = c->run;
    struct claim claim = {.access = access, .accumulates = access->flags & OFFLOAD_INDIRECT};
    for (int k = 0; k < run->region->array_reduction_count; k++)
        claim.accumulates |=
            access == &run->region->summary.accesses[run->region->array_reductions[k].access];
    if (access->base != OFFLOAD_NONE) {
        claim.base = ofl_value(&run->frame, access->base).lo;
        claim.hull = ofl_hull(&run->frame, access);
        add_claim(c, claim, claim.hull);
    } else if (access->node != OFFLOAD_NONE) {
        ofl_ranges allocations =
            ofl_closure_of(&run->frame, &run->state->program)->by_node[access->node];
        if (allocations.count) {
            claim.hull = (struct ofl_range){allocations.items[0].lo,
                                            allocations.items[allocations.count - 1].hi};
            add_claim(c, claim, allocations.items[allocations.count / 2]);
        }
    }
}

/* A called function's accesses may be anywhere, so they come last. */
static void find_claims(struct comparison *c)
{
    const struct ofl_program *program = &c->run->state->program;
    for (size_t part = 0; part < program->parts.count; part++) {
        const struct offload_summary *summary = program->parts.items[part].summary;
        for (const struct offload_access *access = summary->accesses;
             access < summary->accesses + summary->access_count; access++)
            if (part == 0)
                add_own_claims(c, access);
            else
                add_claim(c,
                          (struct claim){access,
                                         {0, OFL_ADDRESS_END},
                                         0,
                                         1,
                                         false,
                                         program->parts.items[part].function},
                          (struct ofl_range){0, 0});
    }
}

/* ---- Memory ---- */

/* What is typical of the array.  An array of residuals is all rounding error, so it is at least
 * what is typical of any other, up to 1. */
static double scale_of(const struct comparison *c, const struct claim *claim)
{
    bool unknown = c->largest_typical == 0 || c->largest_typical > 1;
    return ofl_greater(claim->typical, unknown ? 1 : c->largest_typical);
}

/* Ranks the accesses that may have written the address.  Of a called function's variable, only
 * the size is known. */
static int likelihood(const struct claim *claim, uintptr_t address)
{
    struct ofl_allocation allocation;
    if (!claim->function)
        return 3;
    if (!claim->access->object_size)
        return 1;
    return ofl_allocation_at(address, &allocation) &&
                   ofl_size(allocation.range) == claim->access->object_size
               ? 2
               : 0;
}

/* `a` and `b` point to the two versions of the byte at `address`, within copies of `range`.
 * Returns the bytes from there on that are as good as equal; if there are none, prints why. */
static size_t excuse(const struct comparison *c, struct ofl_range range, uintptr_t address,
                     const unsigned char *a, const unsigned char *b)
{
    const struct claim *blamed = NULL;
    struct ofl_element element, wrong;
    for (const struct claim *claim = c->claims.items; claim < c->claims.items + c->claims.count;
         claim++) {
        if (!(claim->access->flags & OFFLOAD_WRITE) || !holds(claim->hull, address))
            continue;
        if (!ofl_element_at(array_at(claim, address), address, &element, NULL)) {
            if (!blamed)
                return 1;
            continue;
        }
        size_t size = ofl_type_size(element.type), back = address - element.address;
        if (!ofl_contains(range, ofl_range_at((void *)element.address, size)))
            continue;
        if (!((*a ^ *b) & ~element.unused_bits))
            return 1;
        if (ofl_is_floating(element.type)) {
            double x = ofl_read_floating(element.type, a - back),
                   y = ofl_read_floating(element.type, b - back);
            /* Small integers, read as floating-point numbers, are all close to 0. */
            bool may_be_integers = blamed && ofl_greater(fabs(x), fabs(y)) < FLT_MIN;
            if (!may_be_integers &&
                are_close(c->run, element.type, x, y, scale_of(c, claim), claim->accumulates))
                return size - back;
        }
        if (!blamed || likelihood(claim, address) > likelihood(blamed, address)) {
            blamed = claim;
            wrong = element;
        }
    }
    if (!blamed) {
        fprintf(c->out, "the byte at %p", (void *)address);
        print_values(c->out, (struct ofl_element){.type = OFFLOAD_U8}, a, b);
        return 0;
    }
    print_place(c, blamed, address);
    fprintf(c->out, ", written on line %d%s%s,", blamed->access->line,
            blamed->function ? " in " : "", blamed->function ? blamed->function->name : "");
    print_values(c->out, wrong, a - (address - wrong.address), b - (address - wrong.address));
    return 0;
}

static bool is_promoted(const struct ofl_run *run, uintptr_t address)
{
    for (int k = 0; k < run->region->result_count; k++) {
        const struct offload_result *result = &run->region->results[k];
        if (result->promoted != OFFLOAD_NONE &&
            address - (uintptr_t)ofl_promoted_scalar_of(run, result) < ofl_type_size(result->type))
            return true;
    }
    return false;
}

/* Bytes that the loop as written leaves alone may be another thread's.  Where the memory's owner is
 * not even known, only what both runs changed can be the region's. */
static bool compare_memory(struct comparison *c, const struct ofl_watched *watched,
                           const struct ofl_outcome *in_order, const struct ofl_outcome *other)
{
    const unsigned char *a = in_order->memory + watched->bytes, *b = other->memory + watched->bytes;
    size_t start = 0;
    for (const struct ofl_footprint *footprint = watched->footprints.items;
         footprint < watched->footprints.items + watched->footprints.count;
         start += ofl_size(footprint++->range)) {
        size_t size = ofl_size(footprint->range);
        if (memcmp(a + start, b + start, size) == 0)
            continue;
        if (!c->claims.count)
            find_claims(c);
        for (size_t at = start, step; at < start + size; at += step) {
            uintptr_t address = footprint->range.lo + (at - start);
            bool a_changed = a[at] != in_order->memory[at], b_changed = b[at] != other->memory[at];
            bool ours = footprint->flags & OFL_FOOTPRINT_LOOSE
                            ? a_changed && b_changed
                            : a_changed || (b_changed && watched->alone);
            step = a[at] == b[at] || !ours || is_promoted(c->run, address)
                       ? 1
                       : excuse(c, footprint->range, address, a + at, b + at);
            if (!step)
                return false;
        }
    }
    return true;
}

/* ---- Variables ---- */

static bool compare_results(const struct comparison *c, const struct ofl_outcome *in_order,
                            const struct ofl_outcome *other)
{
    const struct offload_region *region = c->run->region;
    bool assigned = true;
    for (const struct offload_result *result = region->results;
         result < region->results + region->result_count; result++) {
        if (result->combiner != OFFLOAD_PAYLOAD)
            assigned =
                result->position_word == OFFLOAD_NONE || other->totals[result->position_word];
        if (!result->name || (result->starts_undefined && !assigned))
            continue;
        struct ofl_element part = {.type = ofl_part_type(result->type)};
        size_t size = ofl_type_size(part.type);
        for (size_t at = 0; at < ofl_type_size(result->type); at += size) {
            const char *a = (const char *)&in_order->totals[result->word] + at,
                       *b = (const char *)&other->totals[result->word] + at;
            bool accumulates = result->combiner <= OFFLOAD_PRODUCT;
            if (ofl_is_floating(part.type)
                    ? are_close(c->run, part.type, ofl_read_floating(part.type, a),
                                ofl_read_floating(part.type, b),
                                ofl_greater(other->magnitudes[result->word],
                                            scale_of(c, &(struct claim){0})),
                                accumulates)
                    : memcmp(a, b, size) == 0)
                continue;
            fprintf(c->out, "%s%s", result->name, at ? " (the imaginary part)" : "");
            print_values(c->out, part, a, b);
            return false;
        }
    }
    return true;
}

char *ofl_find_difference(struct ofl_run *run, const struct ofl_watched *watched,
                          const struct ofl_outcome *in_order, const struct ofl_outcome *other)
{
    char *text = NULL;
    size_t length;
    struct comparison c = {.run = run, .out = open_memstream(&text, &length)};
    if (!c.out)
        ofl_die("out of host memory");
    bool same = compare_memory(&c, watched, in_order, other);
    if (same && run->region->result_count) {
        if (!c.claims.count)
            find_claims(&c);
        same = compare_results(&c, in_order, other);
    }
    fclose(c.out);
    free(c.claims.items);
    if (!same)
        return text;
    free(text);
    return NULL;
}
