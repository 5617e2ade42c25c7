/* The range map, as a treap ordered by address. */
#include "base/map.h"

enum { NODES_PER_SLAB = 1024 };

struct ofl_map_node {
    struct ofl_range range;
    unsigned value, priority;
    struct ofl_map_node *left, *right;
};

typedef struct ofl_map_node node;

static void recycle(struct ofl_map *map, node *tree)
{
    while (tree) {
        node *right = tree->right;
        recycle(map, tree->left);
        tree->right = map->spare;
        map->spare = tree;
        tree = right;
    }
}

static node *make_node(struct ofl_map *map, struct ofl_range range, unsigned value)
{
    if (!map->spare) {
        map->spare = ofl_map_pages(NODES_PER_SLAB * sizeof(node));
        for (int k = 0; k + 1 < NODES_PER_SLAB; k++)
            map->spare[k].right = &map->spare[k + 1];
    }
    node *made = map->spare;
    map->spare = made->right;
    map->seed = map->seed * 1664525U + 1013904223U;
    *made = (node){.range = range, .value = value, .priority = map->seed};
    return made;
}

/* Spans that start below `at` go left. */
static void split(node *tree, uintptr_t at, node **left, node **right)
{
    while (tree) {
        if (tree->range.lo < at) {
            *left = tree;
            left = &tree->right;
            tree = tree->right;
        } else {
            *right = tree;
            right = &tree->left;
            tree = tree->left;
        }
    }
    *left = *right = NULL;
}

static node *join(node *left, node *right)
{
    node *root, **link = &root;
    while (left && right) {
        if (left->priority > right->priority) {
            *link = left;
            link = &left->right;
            left = left->right;
        } else {
            *link = right;
            link = &right->left;
            right = right->left;
        }
    }
    *link = left ? left : right;
    return root;
}

static node *last_of(node *tree)
{
    while (tree && tree->right)
        tree = tree->right;
    return tree;
}

void ofl_map_set(struct ofl_map *map, struct ofl_range range, unsigned value)
{
    if (ofl_is_empty(range))
        return;
    map->changes++;
    bool joins = value && !map->keep_apart;
    node *left, *middle, *right;
    split(map->root, range.lo, &left, &right);
    split(right, range.hi + (joins && range.hi < UINTPTR_MAX), &middle, &right);

    node *before = last_of(left), *last = middle ? last_of(middle) : before;
    if (last && last->range.hi > range.hi) {
        struct ofl_range tail = {range.hi, last->range.hi};
        if (joins && last->value == value)
            range.hi = tail.hi;
        else
            right = join(make_node(map, tail, last->value), right);
    }
    recycle(map, middle);

    if (joins && before && before->range.hi >= range.lo && before->value == value) {
        before->range.hi = range.hi;
    } else {
        if (before)
            before->range.hi = ofl_min(before->range.hi, range.lo);
        if (value)
            left = join(left, make_node(map, range, value));
    }
    map->root = join(left, right);
}

static bool describe(const node *found, struct ofl_span *span)
{
    if (found)
        *span = (struct ofl_span){found->range, found->value};
    return found;
}

bool ofl_map_next(const struct ofl_map *map, uintptr_t at, struct ofl_span *span)
{
    const node *found = NULL;
    for (const node *tree = map->root; tree; tree = tree->range.hi > at ? tree->left : tree->right)
        if (tree->range.hi > at)
            found = tree;
    return describe(found, span);
}

bool ofl_map_previous(const struct ofl_map *map, uintptr_t at, struct ofl_span *span)
{
    const node *found = NULL;
    for (const node *tree = map->root; tree; tree = tree->range.hi > at ? tree->left : tree->right)
        if (tree->range.hi <= at)
            found = tree;
    return describe(found, span);
}

bool ofl_map_take(const struct ofl_map *map, struct ofl_range *rest, struct ofl_span *part)
{
    if (ofl_is_empty(*rest))
        return false;
    if (!ofl_map_next(map, rest->lo, part))
        *part = (struct ofl_span){*rest, 0};
    else if (part->range.lo > rest->lo)
        *part = (struct ofl_span){{rest->lo, part->range.lo}, 0};
    part->range = ofl_intersect(part->range, *rest);
    rest->lo = part->range.hi;
    return true;
}

bool ofl_map_any(const struct ofl_map *map, struct ofl_range range, unsigned bits)
{
    for (struct ofl_span part; ofl_map_take(map, &range, &part);)
        if (part.value & bits)
            return true;
    return false;
}

void ofl_map_clear(struct ofl_map *map)
{
    recycle(map, map->root);
    map->root = NULL;
    map->changes++;
}
