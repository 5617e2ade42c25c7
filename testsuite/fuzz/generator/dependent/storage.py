"""The memory in which an iteration's two elements lie."""

from dataclasses import dataclass

from ..arrays import REALS, TYPES
from .draft import Cell, Draft, element
from .spots import Spot, Spots
from .tables import Table

MEMBERS = {"struct mixed": {"tiny": "unsigned char", "other": "unsigned char", "half": "unsigned short",
                            "wide": "unsigned long", "low": "", "middle": "", "high": ""},
           "struct tight": {"tiny": "unsigned char", "whole": "", "half": "", "low": "", "high": ""},
           "union word": {"whole": "unsigned", "halves[0]": "", "halves[1]": "", "bytes[0]": "unsigned char",
                          "bytes[3]": "unsigned char"}}  # the type, where a pointer may reach the member


@dataclass
class Pair:
    """A statement writes `here`, and may read or write `there`."""

    here: Cell
    there: Cell
    around: str = "@"  # the code in which it takes the place of the sign


def in_array(draft: Draft, spots: Spots) -> Pair:
    array = draft.array()

    def cell(spot: Spot) -> Cell:
        return element(array, array.at_2d(*spot.cell) if spot.cell else array.at(spot.index))

    return Pair(cell(spots[0]), cell(spots[1]))


def member(draft: Draft, of: str, record: str) -> Cell:
    name, pointee = draft.dice.choice(list(MEMBERS[of].items()))
    return Cell(f"{record}.{name}", pointee or "unsigned", bool(pointee))


def in_members(draft: Draft, spots: Spots) -> Pair:
    of = draft.dice.choice(list(MEMBERS))
    records = draft.block("records", of, "n")
    return Pair(member(draft, of, f"{records}[{spots[0].index}]"), member(draft, of, f"{records}[{spots[1].index}]"))


def in_bytes(draft: Draft, spots: Spots) -> Pair:
    """One of the two is a byte of a wider element."""
    dice = draft.dice
    of, size = dice.choice([("unsigned short", 2), ("unsigned", 4), ("unsigned long", 8)])
    words = draft.block("words", of, "(n + 1)")
    within = draft.by_run(list(range(size)), [size, 2 * size - 1]) if dice.chance(0.5) else dice.randrange(size)
    wide, narrow = dice.sample(spots, 2)
    cells = [Cell(f"{words}[{wide.index}]", of),
             Cell(f"((unsigned char *){words})[({narrow.index}) * {size} + {within}]", "unsigned char")]
    here, there = dice.sample(cells, 2)
    return Pair(here, there)


def pool(draft: Draft, of: str, times: int) -> str:
    """A block of several times n elements."""
    name = draft.block("pool", of, f"{times} * n")
    draft.fill(name, of, f"{times} * n")
    return name


def behind_pointers(draft: Draft, spots: Spots) -> Pair:
    """Two pointers into one block, which overlap in some runs."""
    dice, n = draft.dice, draft.n
    of = dice.choice(TYPES)
    block = pool(draft, of, 3)
    gap = draft.by_run([n, -n] + [0] * (spots[0] == spots[1]), [0, 1, -1, 1, -1, 2, -3, n - 1, 1 - n, n // 2, draft.columns])
    to = draft.each_run("to", f"{of} *", f"{block} + n")
    here = Cell(f"{to}[{spots[0].index}]", of)
    if of not in REALS and of != "long" and not draft.is_independent and dice.chance(0.2):
        origin = draft.each_run("from", "unsigned char *", f"(unsigned char *)({block} + n + {gap})")
        return Pair(here, Cell(f"{origin}[{spots[1].index}]", "unsigned char"))
    origin = draft.each_run("from", f"{of} *", f"{block} + n + {gap}")
    return Pair(here, Cell(f"{origin}[{spots[1].index}]", of))


def in_rows(draft: Draft, spots: Spots) -> Pair:
    """A table of pointers to short rows, of which some repeat or overlap in some runs."""
    dice = draft.dice
    of, width = dice.choice(TYPES), dice.choice([1, 2, 3])
    block, table = pool(draft, of, width + 1), draft.block("table", f"{of} *", "n", is_hashed=False)
    Table(draft, table + "[{}]", f"{block} + {{}} * {width}", slack=width - 1).schedule()
    column = dice.choice(["c", "c", "0", f"{width - 1} - c"])
    return Pair(Cell(f"{table}[{spots[0].index}][c]", of), Cell(f"{table}[{spots[1].index}][{column}]", of),
                f"for (int c = 0; c < {width}{dice.choice(['', ' + zero'])}; c++) {{ @ }}")


def in_lists(draft: Draft, spots: Spots) -> Pair:
    """Lists of two nodes, which share a head or a tail in some runs.  The loop may relink them."""
    dice = draft.dice
    nodes, heads = draft.block("nodes", "struct node", "2 * n", False), draft.block("heads", "struct node *", "n", False)
    draft.hashed += [f"{nodes}[{k}].value + {nodes}[{k}].visits * 7 + !{nodes}[{k}].next" for k in ("i", "n + i")]
    head, ends = f"{heads}[{spots[0].index}]", f"for (int i = 0; i < n; i++) {nodes}[n + i].next = 0;"
    walk = f"for (struct node *node = {head}; node; node = node->next) {{ @ }}"
    around = dice.choice([
        walk, walk, f"{walk} {head}->next = 0;",
        f"struct node *previous = 0; for (struct node *node = {head}, *next; node; previous = node, node = next) "
        f"{{ next = node->next; node->next = previous; @ }} {head} = previous;"])
    (draft.definitions if around == walk else draft.before_each_run).append(ends)
    share_heads = dice.chance(0.5)
    Table(draft, heads + "[{}]", nodes + " + {}", has_flaws=share_heads, is_written=around != walk).schedule()
    Table(draft, nodes + "[{}].next", nodes + " + n + {}", has_flaws=not share_heads, is_written=around != walk).schedule()
    return Pair(Cell("node->value"), Cell(dice.choice(["node->value", "node->visits"])), around)


def in_scalar(draft: Draft, spots: Spots) -> Pair:
    """One variable for all iterations, beside an array."""
    dice, of, name = draft.dice, draft.dice.choice(TYPES), draft.name("carried")
    definition, scalar = dice.choice([
        (f"{of} {name} = 1;", name), (f"{of} {name} = 1;", name), (f"static {of} {name} = 1;", name),
        (f"struct {{ int other; {of} value; }} {name} = {{0, 1}};", f"{name}.value"),
        (f"{of} *{name} = calloc(1, sizeof *{name});", f"(*{name})")])
    draft.before_loop.append(definition)
    draft.after_loop.append(f"h = h * 31 + (unsigned){scalar};")
    cell = Cell(scalar, of)
    here, there = dice.sample([cell, cell if dice.chance(0.5) else in_array(draft, spots).here], 2)
    return Pair(cell, there) if dice.chance(0.6) else Pair(here, there)
