"""Marked blocks, whose loops may or may not be parallel."""

from .arrays import Array
from .dice import Dice
from .rows import RowSteps


class MarkedBlock:
    """i, j and k stay one short of each edge, so that every access has neighbours."""

    def __init__(self, dice: Dice, arrays: list[Array]) -> None:
        self.dice = dice
        self.arrays = dice.sample(arrays, dice.choice([2, 3, len(arrays)]))
        self.rows = ["i"] * 8 + ["i - 1", "i + 1", "1", "rows - 1 - i"]
        self.columns = ["j"] * 8 + ["j - 1", "j + 1", "1", "j / 2"]

    def access(self, inner: bool) -> tuple[Array, str]:
        dice, array = self.dice, self.dice.choice(self.arrays)
        row, column = dice.choice(self.rows), dice.choice(self.columns) if inner else "0"
        if dice.chance(0.8):
            return array, array.at_2d(row, column)
        return array, array.at(dice.choice([
            f"({row}) * {dice.choice(['stride', 'side', 'zero'])} + {column}", row, column,
            f"(unsigned char)(({row}) * columns + {column})", f"({column}) * rows + {row}",
            f"(unsigned){dice.choice(self.arrays).at_2d(row, column)} % n"]))

    def statement(self, inner: bool) -> str:
        dice = self.dice
        target, place = self.access(inner)
        value = " + ".join(f"(unsigned){self.access(inner)[1]}" for _ in range(dice.number(3)))
        store = f"{place} = {target.fit(value)};"
        return dice.choice([
            store, store, store, f"{place} = {target.fit(f'(unsigned){place} + {value}')};",
            f"{place} += ({value}) % 2;" if target.is_real() else f"{place} += {value};",
            f"if (({value}) % 3) {store}", f"sum += {value};", f"temporary = {value};",
            f"{place} = {target.fit(dice.choice(['temporary', 'temporary', 'sum']))};",
            f"{{ temporary = {value}; {place} = {target.fit('temporary')}; }}",
            f"if (({value}) % 997 == 0) {dice.choice(['break', 'continue', 'last = i'])};"])

    def head(self, name: str, bound: str) -> str:
        counter = self.dice.choice(["int", "int", "long", "unsigned", "size_t"])
        return self.dice.choice([f"for ({counter} {name} = 1; {name} < {bound} - 1; {name}++)"] * 3 +
                                [f"for ({counter} {name} = {bound} - 2; {name} >= 1; {name}--)",
                                 f"for ({counter} {name} = 1; {name} < {bound} - 1; {name} += stride)"])

    def nest(self) -> str:
        dice = self.dice

        def inner(first: str) -> str:
            return first + "{\n" + "\n".join(self.statement(True) for _ in range(dice.choice([1, 1, 2, 3]))) + "\n}"

        if dice.chance(0.2):
            return RowSteps(dice, self.arrays[0], self.arrays[dice.choice([0, 1, 1]):]).loop()
        if dice.chance(0.25):
            return self.head("j", "columns") + inner(self.head("i", "rows"))
        heads = [self.head("j", "columns")] * 4 + ["for (int j = i; j < columns - 1; j++)"]
        parts = [inner(dice.choice(heads)) for _ in range(dice.choice([1, 1, 1, 2]))]
        parts += [self.statement(False) for _ in range(dice.choice([0, 0, 1]))]
        dice.shuffle(parts)
        return self.head("i", "rows") + "{\n" + "\n".join(parts) + "\n}"

    def text(self) -> str:
        dice, around = self.dice, ""
        if dice.chance(0.25):  # as in elimination and shortest paths
            around = "for (int k = 1; k < side - 1 && k < 4; k++)"
            self.rows += ["k"] * 4
            self.columns += ["k"] * 4
        alias = dice.choice(["", "", f"right = left + {dice.choice(['0', '1', 'columns'])};"])
        return f"saved = right; {alias}\n#pragma offload\n{{\n{around}{self.nest()}\n}}\nright = saved;"
