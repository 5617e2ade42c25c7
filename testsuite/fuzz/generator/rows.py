"""Iterations that take several steps over a row of their own, which threads may then share."""

from .arrays import Array
from .dice import Dice
from .values import Values, head


class RowSteps:
    """The body of a loop over i.  It touches only row i of the target, and its own s, u and w."""

    def __init__(self, dice: Dice, target: Array, sources: list[Array]) -> None:
        self.dice, self.target = dice, target
        self.of_row = Values(dice, sources, "i")
        self.of_cell = Values(dice, sources, "i * columns + j", ("i", "j"))

    def own(self, column: str) -> str:
        return self.target.at_2d("i", column)

    def scalar(self) -> str:
        column = self.dice.choice(["0", "1", "columns - 1", "s % columns"])
        return self.dice.choice(["s", "s", "u", f"w[{self.dice.choice(['1', 'u % 4'])}]",
                                 f"(unsigned){self.own(column)}", self.of_row.make(0)])

    def cell(self) -> str:
        return self.dice.choice([f"(unsigned){self.own('j')}", f"(unsigned){self.own('j')} + {self.scalar()}",
                                 self.of_cell.make(1), f"{self.of_cell.make(0)} * u"])

    def single(self) -> str:
        dice, value = self.dice, f"{self.scalar()} + {self.scalar()}"
        place = self.own(dice.choice(["0", "2", "columns - 1", "u % columns"]))
        return dice.choice([
            f"u = {value};", f"s = {value};", f"w[{dice.choice(['1', 's % 4'])}] += {value};",
            f"{place} = {self.target.fit(value)};", f"{place} = {self.target.fit(f'(unsigned){place} + {value}')};",
            f"sum += {value};", f"counters[({value}) % ITEMS]++;", f"if (({value}) % 7 == 0) last = i;"])

    def inner(self) -> str:
        dice, cell, place, fit = self.dice, self.cell(), self.own("j"), self.target.fit
        return dice.choice([
            f"s += {cell};", f"s += {cell};", f"s = larger(s, {cell});", f"if (({cell}) % 3) s++;",
            f"{place} = {fit(cell)};", f"{place} = {fit(cell)};", f"s ^= (unsigned)({place} = {fit(cell)});",
            f"{self.own('columns - 1 - j')} = {fit(cell)};", f"w[j % 4] += {cell};", f"bits ^= {cell};",
            f"bins[({cell}) % 13]++;", f"if (({cell}) % 5 == 0) u = j;", f"if (({cell}) % 61 == 0) break;"])

    def step(self, depth: int) -> str:
        dice = self.dice
        if depth and dice.chance(0.2):
            around = dice.choice([f"if ({self.scalar()} % 3)", "for (int pass = 0; pass < 2; pass++)"])
            return f"{around} {{\n{self.steps(depth - 1)}\n}}"
        if dice.chance(0.45):
            return self.single()
        return f"{head(dice, 'j', 'columns')} {{ {' '.join(self.inner() for _ in range(dice.choice([1, 1, 1, 2])))} }}"

    def steps(self, depth: int) -> str:
        return "\n".join(self.step(depth) for _ in range(self.dice.choice([2, 3, 4] if depth else [1, 2])))

    def loop(self) -> str:
        return (f"{head(self.dice, 'i', 'rows')} {{\nunsigned s = 0, u = 1, w[4] = {{0}};\n{self.steps(1)}\n"
                "real += (s + u + w[1]) % 100;\n}")
