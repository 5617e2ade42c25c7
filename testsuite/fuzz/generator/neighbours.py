"""Marked loops that follow each other and may be fused, and the host's loops between steps."""

from .arrays import Array
from .dice import Dice
from .values import head


class Neighbours:
    """Most have the same trips and touch the same element, and some nearly do."""

    def __init__(self, dice: Dice, arrays: list[Array]) -> None:
        self.dice, self.arrays = dice, arrays
        self.is_nest = dice.chance(0.4)
        self.heads = self.make_heads()

    def make_heads(self) -> str:
        dice = self.dice
        return head(dice, "i", "rows") + head(dice, "j", "columns") if self.is_nest else head(dice, "i", "n")

    def own_element(self, array: Array) -> str:
        return array.at_2d("i", "j") if self.is_nest else array.at("i")

    def read(self, sources: list[Array]) -> str:
        dice, array = self.dice, self.dice.choice(sources)
        others = ([array.at_2d("i", "0"), array.at_2d("1", "j"), array.at_2d("rows - 1 - i", "j")] if self.is_nest else
                  [array.at("n - 1 - i"), array.at("3"), f"(i > 0 ? {array.at('i - 1')} : 1)"])
        return "(unsigned)" + (dice.choice(others) if dice.chance(0.1) else self.own_element(array))

    def loop(self) -> str:
        dice, target = self.dice, self.dice.choice(self.arrays)
        sources = [array for array in self.arrays if array is not target]
        place = self.own_element(target)
        value = f"({self.read(sources)} * {dice.choice(['3', 'factor', 'scale'])} + {self.read(sources)})"
        body = dice.choice([
            f"{place} = {target.fit(value)};", f"{place} = {target.fit(f'(unsigned){place} + {value}')};",
            f"if ({value} % 3) {place} = {target.fit(value)};", f"sum += {value};", f"bits ^= {value};",
            f"{{ {place} = {target.fit(value)}; real += (unsigned){place} % 9; }}", f"if ({value} % 7 == 0) last = i;"])
        return f"#pragma offload\n{self.make_heads() if dice.chance(0.1) else self.heads} {body}"

    def between(self) -> str:
        dice = self.dice
        return dice.choice(["", "", "", "factor = factor * 3 + h;", "factor += sum;",
                            f"factor += (unsigned){dice.choice(self.arrays).at('5')};"])

    def text(self) -> str:
        loops = [f"{self.loop()}\n{self.between()}" for _ in range(self.dice.choice([2, 2, 3, 4]))]
        return "{\nunsigned factor = 5;\n" + "\n".join(loops) + "\n}"


def glue(dice: Dice, arrays: list[Array]) -> str:
    """A short loop of the host's that computes, and leaves nothing but what it stores."""
    array, other = dice.choice(arrays), dice.choice(arrays)
    edge, inner, fit = array.at_2d("i", "0"), other.at_2d("i", "1"), array.fit
    short = f"for (int i = 1; i < zero + {dice.number(30)}; i++)"
    before, own = array.at("i - 1"), array.at("i")
    return dice.choice([
        f"{head(dice, 'i', 'rows')} {edge} = {fit(f'2 * (unsigned){inner} - (unsigned)' + array.at_2d('i', '2'))};",
        f"{head(dice, 'i', 'rows')} if ((unsigned){inner} % 3) {edge} = {fit('h + i')};",
        f"{short} {own} = {fit(f'(unsigned){before} * 3 + (unsigned){own}')};",
        f"{{ unsigned carried = h; {short} {own} = {fit('carried += (unsigned)' + other.at('i'))}; }}",
        f"{short} {{ if ((unsigned){before} % 11 == 0) break; {own} = {fit(f'(unsigned){own} + 1')}; }}",
        f"{short} {array.at('(unsigned)' + other.at('i') + ' % n')} = {fit('i')};",
        f"{short} {array.at('0')} = {fit('(unsigned)((unsigned)' + array.at('0') + f' * 0.37 + (unsigned){own} / 3.0)')};",
    ])
