"""Which element an iteration writes, and which it reads."""

from dataclasses import dataclass

from .draft import MARGIN, Draft
from .tables import indices


@dataclass
class Spot:
    """`index` is below n.  Where there is a `cell`, it names the same element by row and column."""

    index: str
    cell: tuple[str, str] | None = None


Spots = tuple[Spot, Spot]


def in_grid(row: str, column: str) -> Spot:
    return Spot(f"({row}) * columns + ({column})", (row, column))


def own(draft: Draft) -> Spots:
    spot = in_grid("i", "j") if draft.is_grid else Spot("i")
    return spot, spot


def certain(draft: Draft) -> Spots:
    """Iterations meet whatever the data is, or only just miss each other."""
    dice, i, mine = draft.dice, draft.index, own(draft)[0]
    distance = dice.randint(1, MARGIN)
    if draft.is_grid and dice.chance(0.8):
        draft.needs_margin = True
        other = in_grid(*dice.choice([
            ("i - 1", "j"), ("i + 1", "j"), ("i", "j - 1"), ("i", "j + 1"), ("i - 1", "j + 1"), ("i - 1", "j - 1"),
            ("i", "1"), ("1", "j"), ("rows - 1 - i", "j"), ("i", "columns - 1 - j"), ("j % rows", "i % columns")]))
    elif dice.chance(0.4):
        draft.needs_margin = True
        other = Spot(f"{i} {dice.choice('+-')} {distance}")
    else:
        other = Spot(dice.choice([
            f"n - 1 - {i}", f"{i} / {distance + 1}", f"({i} + {distance}) % n", f"{i} * 2 % n", f"{i} & ~{distance}",
            f"({i} ^ 1) % n", f"{i} % {dice.number()}", str(dice.number()), "n - 1", f"{i} * {i} % n",
            f"(unsigned char)({i} * 8) % n", f"({i} ? {i} - 1 : 0)"]))
    return dice.choice([(mine, other), (mine, other), (other, mine), (other, other)])


def by_parameter(draft: Draft) -> Spots:
    """A number that the loop does not change decides whether iterations meet."""
    dice, i, mine = draft.dice, draft.index, own(draft)[0]
    if dice.chance(0.4):
        scaled = Spot(f"{i} * {draft.by_run([1], [0])}")
        return scaled, scaled
    if dice.chance(0.4) or draft.is_independent:
        return mine, Spot(f"({i} + {draft.by_run([0, draft.n], [1, 2, draft.n - 1, draft.n // 2])}) % n")
    draft.needs_margin = True
    return mine, Spot(f"{i} + {draft.by_run([0], [-MARGIN, -1, 1, MARGIN])}")


def by_data(draft: Draft) -> Spots:
    """Tables that the loop only reads decide."""
    dice, i, mine = draft.dice, draft.index, own(draft)[0]
    form = dice.choice(["scatter"] * 4 + ["gather", "gather-scatter", "gather-scatter", "nested", "chosen"])
    if form == "gather":
        other = Spot(f"{indices(draft, is_shuffled=False)}[{i}]")
        return dice.choice([(mine, other), (mine, other), (other, mine)])
    if form == "gather-scatter":
        sound, flawed = Spot(f"{indices(draft, has_flaws=False)}[{i}]"), Spot(f"{indices(draft)}[{i}]")
        return dice.choice([(sound, flawed), (flawed, sound)])
    if form == "nested":
        outer_is_flawed = dice.chance(0.5)
        spot = Spot(f"{indices(draft, has_flaws=outer_is_flawed)}[{indices(draft, has_flaws=not outer_is_flawed)}[{i}]]")
    elif form == "chosen":
        spot = Spot(f"({indices(draft, is_shuffled=False)}[{i}] == {i} ? {i} : {dice.choice(['n / 2', f'{i} / 2'])})")
    else:
        table = indices(draft)
        spot = Spot(dice.choice([f"{table}[{i}]"] * 3 + [f"n - 1 - {table}[{i}]", f"({table}[{i}] + 5) % n",
                                                          f"{table}[n - 1 - {i}]"]))
    return spot, spot


def by_written_data(draft: Draft) -> Spots:
    """The loop changes the table that gives its addresses."""
    dice, i, at = draft.dice, draft.index, draft.name("at")
    form = dice.choice(["advance", "compress", "redirect", "alias"])
    if form == "advance":
        table = indices(draft, is_written=True)
        draft.opening.append(f"long {at} = {table}[{i}]; {table}[{i}] = ({at} + {dice.number()}) % n;")
    elif form == "compress":
        table = indices(draft, is_shuffled=False, is_written=True)
        draft.opening.append(f"long {at} = {table}[{table}[{i}]]; {table}[{i}] = {at};")
    elif form == "redirect":
        table, where = indices(draft, has_flaws=False, is_written=True), indices(draft, is_shuffled=False)
        draft.opening.append(f"long {at} = {table}[{i}]; {table}[{where}[{i}]] = {draft.value()} % n;")
    else:  # in some runs, through a pointer that seems to lead elsewhere
        table, spare = draft.block("p", "int", "n"), draft.block("spare", "int", "n")
        draft.before_each_run.append(f"copy_on_host({table}, permutation(n, {dice.number()}), n);")
        either = draft.each_run("either", "int *", f"{draft.by_run([0], [1])} ? {table} : {spare}")
        draft.opening.append(f"long {at} = {table}[{i}]; {either}[({i} + {dice.number()}) % n] = {draft.value()} % n;")
    return Spot(at), Spot(at)


def by_late_data(draft: Draft) -> Spots:
    """An iteration that runs before the previous one finds an index far outside the array."""
    if draft.is_grid:
        return by_written_data(draft)
    draft.needs_every_step = True
    table, at, ahead = draft.block("late", "int", "(n + 1)"), draft.name("at"), draft.by_run([0], [1])
    draft.before_each_run.append(f"for (int i = 0; i <= n; i++) {table}[i] = i > {MARGIN} ? WILD : i;")
    draft.opening.append(f"{table}[i + {ahead}] = n - 1 - i; long {at} = {table}[i];")
    return Spot(at), Spot(at)
