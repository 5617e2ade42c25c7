"""Unsigned expressions that read arrays, and the heads of loops."""

from dataclasses import dataclass

from .arrays import Array
from .dice import Dice

COUNTERS = ["int", "int", "int", "long", "unsigned", "size_t"]


@dataclass
class Values:
    """`index` is below n.  Where there is a `cell`, it names the same element by row and column."""

    dice: Dice
    sources: list[Array]
    index: str
    cell: tuple[str, str] | None = None

    def neighbour(self, source: Array, row: str, column: str) -> str:
        return self.dice.choice([
            source.at_2d(row, column), source.at_2d(row, column), source.at_2d(row, "0"), source.at_2d("1", column),
            f"({row} > 0 ? {source.at_2d(f'{row} - 1', column)} : 1)",
            f"({column} + 1 < columns ? {source.at_2d(row, f'{column} + 1')} : 2)",
            source.at_2d(f"({row} + 1) % rows", f"({column} + columns - 1) % columns"),
            source.at_2d(f"{row} + 1 < rows ? {row} + 1 : {row}", column),
            source.at(f"{column} * rows + {row}"),
        ])

    def read(self) -> str:
        dice, index = self.dice, f"({self.index})"
        source, other, shift = dice.choice(self.sources), dice.choice(self.sources), dice.number(5)
        if self.cell and dice.chance(0.7):
            return "(unsigned)" + self.neighbour(source, *self.cell)
        return "(unsigned)" + dice.choice([
            source.at(index), source.at(index), source.at(index),
            source.at(f"n - 1 - {index}"), source.at(f"{index} / {shift}"), source.at(f"{index} & ~{shift}"),
            source.at(str(dice.number(30))), source.at(f"({index} + {shift}) % n"),
            f"({index} >= {shift} ? {source.at(f'{index} - {shift}')} : 3)",
            f"({index} + {shift} < n ? {source.at(f'{index} + {shift}')} : 5)",
            source.at(f"(unsigned){other.at(index)} % n"),
        ])

    def make(self, depth: int = 2) -> str:
        dice = self.dice
        if depth == 0:
            return dice.choice([self.read()] * 4 + [f"(unsigned)({self.index})", "scale"])
        a, b = (self.make(dice.randrange(depth)) for _ in range(2))
        common = [f"({a} + {b})", f"({a} - {b})", f"({a} * {b})", f"({a} ^ {b} >> 2)", f"mix({a}, {b})",
                  f"({a} & 1 ? {b} : {dice.number()}u)", f"({a} / ({b} % 7 + 1))", f"({a} << {b} % 32)",
                  f"(unsigned)((int){a} / 3 >> 1)", f"(unsigned)((signed char){a} < (short){b})",
                  f"(unsigned)({a} * 0x9e3779b97f4a7c15 >> {dice.number(64)})",
                  f"(unsigned)({a} % 100 * 0.5 + {b} % 9)", f"primes[{a} % 8]"]
        rare = [f"depth({a} % 4, {b})", f"({a} + walk(items + {b} % ITEMS))", f"height(items + {a} % ITEMS)",
                f"choose({a}, {b})", f"ordered((struct pair){{{a}, {b}}}).first", f"steps({a})",
                f"(unsigned)__builtin_popcount({a})", f"(unsigned)sqrt({a} % 4096)", f"far_mix({a}, {b})",
                f"far_walk(items + {a} % ITEMS)"]
        lowered = [f"(unsigned)(isalnum({a} % 256) + toupper({b} % 200))", f"draw({a}, {b})",
                   f"(unsigned)((_Float16)({a} % 3000) * (_Float16)0.3 + (_Float16)({b} % 7))",
                   f"(unsigned)(((unsigned __int128){a} << {b} % 97) * 0x9e3779b97f4a7c15 % 0xffffffff00000001)",
                   f"(unsigned)((__int128)(int){a} * ((__int128){b} << 60) >> {dice.number(128)})",
                   f"across_lanes({a}, {b})", f"operations[{a} % 3]({a}, {b})", f"median({a}, {b})",
                   f"through_heap({a}, {b})"]
        return dice.choice(rare if dice.chance(0.2) else lowered if dice.chance(0.06) else common)


def head(dice: Dice, name: str, bound: str) -> str:
    """A loop over some of the numbers below the bound, which is 3 or more."""
    counter, margin = dice.choice(COUNTERS), dice.choice([0, 0, 1, 2])
    return "for (" + dice.choice([
        f"{counter} {name} = 0; {name} < {bound}; {name}++",
        f"{counter} {name} = 0; {name} < {bound}; ++{name}",
        f"{counter} {name} = {margin}; {name} < {bound} - {margin}; {name}++",
        f"{counter} {name} = 0; {name} != {bound}; {name}++",
        f"{counter} {name} = {margin}; {name} <= {bound} - 1; {name} += {dice.number(4)}",
        f"{counter} {name} = {margin}; {name} < {bound} / 2; {name} += stride",
        f"{counter} {name} = {bound} - 1; {name} > 0; {name}--",
        f"int {name} = {bound} - 1; {name} >= {margin}; {name} -= stride",
        f"long {name} = {bound}; {name}-- > {margin};",
        f"int {name} = 1; {name} < zero + {dice.number(4)}; {name}++" if dice.chance(0.3)
        else f"int {name} = {bound} / 3; {name} < {bound}; {name}++",
    ]) + ")"
