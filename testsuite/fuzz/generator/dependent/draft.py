"""A program in the making, to which each part adds what it needs."""

from dataclasses import dataclass

from ..arrays import KINDS, REALS, TYPES, Array
from ..dice import Dice
from ..values import Values

SIZES = [(5, 7), (5, 7), (6, 8), (4, 17), (9, 11), (13, 5), (7, 41)]  # the last fills more than a block
RUNS = 4
MARGIN = 3  # how far a neighbour may be


@dataclass
class Cell:
    """Something to assign to.  A real one holds a small whole number that is not negative."""

    text: str
    type: str = "unsigned"
    has_address: bool = True

    def read(self) -> str:
        return f"(unsigned){self.text}"

    def is_real(self) -> bool:
        return self.type in REALS

    def fit(self, value: str) -> str:
        return f"({value}) % 1000" if self.is_real() else value

    def assign(self, value: str) -> str:
        return f"{self.text} = {self.fit(value)};"


def element(array: Array, text: str) -> Cell:
    return Cell(text, "unsigned" if array.kind == "bits" else array.type, array.kind not in ("bits", "packed"))


class Draft:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.dice = dice = Dice(f"dependent {seed}")
        self.rows, self.columns = dice.choice(SIZES)
        self.n = self.rows * self.columns
        self.is_independent = dice.chance(0.08)
        self.is_grid = dice.chance(0.2)
        self.index = "(i * columns + j)" if self.is_grid else "i"

        # Whether the data of each run lets iterations meet.  Mostly a verdict of no comes before a yes.
        self.meets = [not self.is_independent and dice.chance(odds) for odds in (0.15, 0.35, 0.5, 0.4)]
        if not self.is_independent and not any(self.meets):
            self.meets[dice.randrange(1, RUNS)] = True
        self.shuffles = [dice.number(999)]  # the seed of each run's permutation
        for _ in range(1, RUNS):
            self.shuffles.append(dice.number(999) if dice.chance(0.2) else self.shuffles[-1])

        # What the parts ask of the loop.
        self.needs_margin = False  # the index stays MARGIN from both ends
        self.needs_every_step = False  # it rises by one, from MARGIN or less
        self.needs_function = False

        # The text, in the order of the program.
        self.functions: list[str] = []
        self.definitions: list[str] = []
        self.fills: list[str] = []  # for each i below n
        self.changes: list[list[str]] = [[] for _ in range(RUNS)]
        self.before_each_run: list[str] = []
        self.parameters: dict[str, str] = {}  # the declaration of each name that the loop uses
        self.before_loop: list[str] = []
        self.opening: list[str] = []  # of the body
        self.after_loop: list[str] = []
        self.hashed: list[str] = []  # for each i below n
        self.digests: list[str] = []

        self.names = 0
        self.values = Values(dice, [self.array("unsigned", ["heap"], is_written=False)], self.index)

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def function(self, stem: str) -> str:
        return f"{self.name(stem)}_{self.seed}"

    def value(self) -> str:
        """It reads nothing that the loop writes."""
        return self.values.make(self.dice.choice([0, 0, 1]))

    def fill(self, start: str, of: str, count: str) -> None:
        """By a call, since a loop and its guards take as long to compile as a region."""
        self.definitions.append(f"fill_{'reals' if of in REALS else 'wholes'}({start}, {count}, sizeof({of}));")

    def array(self, of: str = "", kinds: list[str] | None = None, is_written: bool = True) -> Array:
        dice = self.dice
        kinds = kinds or [kind for kind in KINDS if kind != "interior"]
        array = Array(self.name("a"), of or dice.choice(TYPES), dice.choice(kinds))
        self.definitions.append(array.definition(self.n))
        self.parameters[array.name] = array.pointer()
        if array.is_flat():
            self.fill(array.start(), array.type, "n")
            self.digests += [f"digest({array.start()}, n * sizeof({array.type}));"] * is_written
        else:
            self.fills.append(f"{array.at('i')} = (i * {dice.number(9999)}u + {dice.number()}) % 997;")
            self.hashed += [f"(unsigned){array.at('i')}"] * is_written
        return array

    def block(self, stem: str, of: str, count: str, is_hashed: bool = True) -> str:
        """Heap memory with arbitrary bytes."""
        name = self.name(stem)
        self.definitions.append(f"{of} *{name} = scrambled({count} * sizeof *{name});")
        self.parameters[name] = f"{of} *{name}"
        if is_hashed:
            self.digests.append(f"digest({name}, {count} * sizeof *{name});")
        return name

    def each_run(self, stem: str, of: str, value: str) -> str:
        name = self.name(stem)
        self.before_each_run.append(f"{of} {name} = {value};")
        self.parameters[name] = f"{of} {name}"
        return name

    def by_run(self, apart: list[int], meeting: list[int]) -> str:
        """A variable with one of the first values in the runs whose iterations must not meet."""
        same = self.dice.choice(apart)
        values = ", ".join(str(self.dice.choice(meeting) if meets else same) for meets in self.meets)
        return self.each_run("k", "int", f"(int[]){{{values}}}[t]")

    def output(self) -> Cell:
        """The iteration's own element, to show what it saw."""
        return Cell(f"{self.block('out', 'unsigned', 'n')}[{self.index}]")
