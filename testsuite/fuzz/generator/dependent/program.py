"""Puts a program with dependences together."""

from collections.abc import Callable

from ..loops import MarkedLoop
from ..values import COUNTERS, head
from . import specials, spots, storage
from .draft import MARGIN, RUNS, Draft
from .spots import Spots
from .statements import Statements


class DependentProgram:
    def __init__(self, seed: int) -> None:
        self.draft = Draft(seed)
        self.dice = self.draft.dice
        self.seen = "count"  # a value that the loop may write
        self.variables, self.show = "FEW_VARIABLES", "SHOW_FEW"

    def spots(self) -> Spots:
        makers = [spots.by_data] * 8 + [spots.by_parameter] * 2
        if not self.draft.is_independent:
            makers += [spots.certain] * 4 + [spots.by_written_data] * 3 + [spots.by_late_data]
        return self.dice.choice(makers)(self.draft)

    def pair(self) -> storage.Pair:
        draft, dice = self.draft, self.dice
        if dice.chance(0.6):  # the indices meet
            return dice.choice([storage.in_array] * 5 + [storage.in_members] * 2 + [storage.in_bytes])(draft, self.spots())
        makers = [storage.behind_pointers] * 4 + [storage.in_rows] * 2 + [storage.in_lists] * 2  # the memory does
        if draft.is_independent:
            return dice.choice(makers)(draft, spots.own(draft))
        return dice.choice(makers + [storage.in_scalar] * 2)(draft, spots.own(draft) if dice.chance(0.75) else self.spots())

    def product(self) -> str:
        pair = self.pair()
        if pair.around == "@":
            self.seen = pair.there.read()
        return pair.around.replace("@", Statements(self.draft, pair).any())

    def dependence(self) -> str:
        draft, dice = self.draft, self.dice
        makers: list[Callable[[], str]] = [self.product] * 26
        makers += [lambda: specials.whole_records(draft, self.spots())] * 3 + [lambda: specials.push(draft, self.spots())]
        if not draft.is_independent:
            makers += [lambda: specials.scratch(draft)] * 3 + [lambda: specials.hidden_state(draft)] * 2
            makers += [lambda: specials.extreme_of_reals(draft, spots.own(draft))] * 2 + [lambda: specials.stale_scalar(draft)]
        text = f"{{ {dice.one_of(*makers)} }}"
        if dice.chance(0.15):
            return f"if ({draft.value()} % 4) {text}"
        if dice.chance(0.08):
            return f"for (int pass = 0; pass < {dice.choice(['2', f'{draft.value()} % 3'])}; pass++) {text}"
        return text

    def bystander(self) -> str:
        """A statement that is parallel by itself, and whose effect must be neither lost nor doubled."""
        draft = self.draft
        if draft.is_independent or self.dice.chance(0.5):
            return self.dice.one_of(lambda: f"sum += {draft.value()};", lambda: f"{draft.output().text} += {draft.value()};")
        self.variables, self.show = "VARIABLES", "SHOW"
        return MarkedLoop(self.dice, draft.values.sources).idiom(draft.values)

    def body(self) -> str:
        dice, draft = self.dice, self.draft
        lines = [self.dependence() for _ in range(2 if dice.chance(0.1) else 1)]
        if dice.chance(0.3):
            lines.append(self.bystander())
        if not draft.is_independent and dice.chance(0.1):
            lines.append(specials.leave(draft, self.seen))
        dice.shuffle(lines)
        return "\n".join(["{", *draft.opening, *lines, "}"])

    def head(self, name: str, bound: str, margin: int) -> str:
        dice, draft = self.dice, self.draft
        if not draft.needs_margin:
            margin = 0
        rising = f"for ({dice.choice(COUNTERS)} {name} = {margin}; {name} < {bound} - {margin}; {name}++)".replace(" - 0;", ";")
        if draft.needs_every_step or dice.chance(0.7):
            return rising
        if margin or dice.chance(0.3):
            return f"for (int {name} = {bound} - {margin + 1}; {name} >= {margin}; {name}--)"
        return head(dice, name, bound)

    def loop(self) -> str:
        draft, body = self.draft, self.body()
        clauses = " independent" if draft.is_independent else ""
        if not draft.is_grid:
            return f"#pragma offload{clauses}\n{self.head('i', 'n', MARGIN)} {body}"
        clauses += " collapse(2)" if self.dice.chance(0.7) else ""
        return f"#pragma offload{clauses}\n{self.head('i', 'rows', 1)}\n{self.head('j', 'columns', 1)} {body}"

    def text(self) -> str:
        draft, dice, every = self.draft, self.dice, "for (int i = 0; i < n; i++)"
        loop = self.loop()
        run = "\n".join([f"{self.variables}({dice.number(4)});", *draft.before_loop, loop, *draft.after_loop, f"{self.show}();"])
        if draft.needs_function or dice.chance(0.5):
            name = draft.function("loop")
            draft.functions.append(f"static {dice.choice(['', '__attribute__((noinline)) '])}void {name}"
                                   f"(int zero, int rows, int columns, {', '.join(draft.parameters.values())})\n{{\n{run}\n}}")
            run = f"{name}(zero, rows, columns, {', '.join(draft.parameters)});"
        # What no host code reads between two runs stays on the device, and a rollback must keep it.
        looks = [f"t == {t}" for t in range(RUNS) if t == RUNS - 1 or dice.chance(0.5)]
        hashes = [f"{every} h = h * 31" + "".join(f" + ({value}) * {2 * dice.number() + 1}" for value in draft.hashed) + ";"]
        return "\n".join([
            *draft.functions,
            f"static __attribute__((noinline)) void program_{draft.seed}(int zero)\n{{",
            dice.choice([f"const int rows = {draft.rows}, columns = {draft.columns}, n = rows * columns;",
                         f"int rows = {draft.rows} + zero, columns = {draft.columns} + zero, n = rows * columns;"]),
            *draft.definitions, *([f"{every} {{", *draft.fills, "}"] if draft.fills else []),
            f"for (int t = 0; t < {RUNS}; t++) {{",
            *(f"if (t == {t}) {{ {' '.join(changes)} }}" for t, changes in enumerate(draft.changes) if changes),
            *draft.before_each_run, "{", run, "}",
            f"if ({' || '.join(looks)}) {{", *(hashes if draft.hashed else []), *draft.digests, 'printf("%u\\n", h);',
            "}\n}\n}\n"])
