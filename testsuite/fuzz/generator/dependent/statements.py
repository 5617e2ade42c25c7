"""What an iteration does with the element that it writes and the one that it reads."""

from .draft import Cell, Draft
from .storage import Pair


class Statements:
    def __init__(self, draft: Draft, pair: Pair) -> None:
        self.draft, self.dice, self.here, self.there = draft, draft.dice, pair.here, pair.there

    def blend(self, old: str) -> str:
        """A function of the old value in which the order of two steps shows."""
        value = self.draft.value()
        return self.dice.choice([f"{old} * 3 + {value}", f"{old} + {value}", f"mix({old}, {value})", f"{value} - {old}",
                                 f"{old} / 2 + {value}", f"({old} << 1 ^ {value})", f"{old} + 1"])

    def copy(self) -> str:
        return self.here.assign(self.blend(self.there.read()))

    def overwrite(self) -> str:
        store = self.here.assign(self.draft.value())
        return self.dice.one_of(lambda: store, lambda: store, lambda: f"{store} {self.there.assign(self.draft.value())}")

    def accumulate(self, cell: Cell) -> str:
        value = self.draft.value()
        if cell.is_real():
            return f"{cell.text} += {value} % 4;"
        return f"{cell.text} {self.dice.choice(['+=', '+=', '^=', '|=', '&='])} {value};"

    def nearly_commute(self) -> str:
        """Updates that look as if any order would do."""
        here, old, value = self.here, self.here.read(), self.draft.value()
        return self.dice.one_of(
            lambda: here.assign(self.blend(old)),
            lambda: f"{self.accumulate(here)} {self.accumulate(self.there)}",
            lambda: f"if ({value} % 2) {self.accumulate(here)} else {here.assign(f'{old} * 3')}",
            lambda: f"{self.accumulate(here)} {self.draft.output().assign(self.there.read())}",
            lambda: f"unsigned x = {value} % 300; if ({old} % 1000 + x <= 700) {here.text} += x;",
            lambda: f"unsigned x = {value} % 300; if ({old} >= x) {here.assign(f'{old} - x')}",
            lambda: f"unsigned x = {value} % 900; if (x > {old}) {here.assign('x / 2')}",
            lambda: f"if ({old} % 2) {here.assign(value)}",
            lambda: here.assign(f"({old} + {value}) % ({self.draft.value()} % 9 + 2)"),
            lambda: f"{here.text} += {self.there.read()} % 4;")

    def take_slot(self) -> str:
        draft, here = self.draft, self.here
        take = f"unsigned slot = {here.read()}; {here.assign('slot + 1')}"
        if here.type not in ("int", "long"):  # which could overflow
            take = self.dice.choice([take, f"unsigned slot = {here.text}++;", f"unsigned slot = ++{here.text};"])
        if draft.is_independent or self.dice.chance(0.6):
            return f"{take} {draft.output().assign('slot')}"
        return f"{take} {draft.block('slots', 'unsigned', 'n')}[slot % n] = {draft.index};"

    def keep_best(self) -> str:
        """A minimum or maximum in memory, with a payload."""
        relation = self.dice.choice(["<", "<=", ">", ">="])
        payload = self.there if self.there != self.here else self.draft.output()
        return (f"unsigned x = {self.draft.value()} % {self.dice.choice([4, 120, 999])}; if (x {relation} {self.here.read()}) "
                f"{{ {self.here.assign('x')} {payload.assign(self.draft.index)} }}")

    def remember(self) -> str:
        here = self.here
        return (f"if ({here.read()} % 4) {here.assign(self.draft.value() + ' * 4')} "
                + self.draft.output().assign(self.there.read()))

    def swap(self) -> str:
        return (f"unsigned x = {self.here.read()}; {self.here.assign(self.there.read() + ' + 1')} "
                + self.there.assign(self.blend("x")))

    def branch(self) -> str:
        """Control depends on what another iteration may write."""
        here, seen, value = self.here, self.there.read(), self.draft.value()
        return self.dice.choice([
            f"if ({seen} % 3) {here.assign(value)}",
            f"if ({seen} % 2) {here.assign(value)} else sum += {value};",
            f"switch ({seen} % 4) {{ case 0: {here.assign(value)} case 1: count++; break; default: {self.copy()} }}",
            f"unsigned s = 1; for (unsigned m = 0; m < {seen} % 5; m++) s = s * 3 + {value}; {here.assign('s')}",
            f"for (int m = 0; m < 4 && {seen} % 3; m++) {self.copy()}",
            f"{here.assign(self.draft.values.sources[0].at(f'{seen} % n') + ' + ' + value)}"])

    def print(self) -> str:
        seen = self.there.read()
        when = self.dice.choice([f"{self.draft.index} % 8 == 3", f"{seen} % 8 == 0"])
        return f'if ({when}) printf("%ld %u\\n", (long){self.draft.index}, {seen}); {self.copy()}'

    def call(self) -> str:
        draft, here, there = self.draft, self.here, self.there
        if not (here.has_address and there.has_address):
            return self.copy()
        places = f"&{here.text}, &{there.text}"
        if not here.is_real() and here.type != "long" and self.dice.chance(0.35):
            return f"far_stir((unsigned char *)&{here.text}, (unsigned char *)&{there.text}, {draft.value()});"
        name, to, origin = draft.function("step"), Cell("*to", here.type), Cell("*from", there.type)
        body = self.dice.choice([to.assign(f"{origin.read()} * 3 + by"), to.assign("by"), "*to += by % 4;",
                                 f"if ({origin.read()} % 3) {to.assign('by')}"])
        marks, again = self.dice.choice([("inline", ""), ("__attribute__((noinline))", ""),
                                         ("", f"if (by % 4) {name}(to, from, by - 1);")])
        draft.functions.append(f"static {marks} void {name}({here.type} *to, {there.type} *from, unsigned by)\n"
                               f"{{\n{body} {again}\n}}")
        return f"{name}({places}, {draft.value()});"

    def any(self) -> str:
        return self.dice.one_of(*[self.copy] * 4, *[self.nearly_commute] * 4, *[self.call] * 4, *[self.branch] * 2,
                                *[self.overwrite] * 2, *[self.take_slot] * 2, *[self.keep_best] * 2, self.remember,
                                self.swap, lambda: self.accumulate(self.here), *[self.print] * (not self.draft.is_independent))
